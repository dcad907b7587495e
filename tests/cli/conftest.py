import pandas as pd
import pytest

from evalstats.cli.main import main
from tests.samples import FOREST, KNN, cancer, dataset_table, disagreeing


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command line among a few sample files, and returns its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    X, y = cancer(60)
    data = pd.DataFrame(X[:, :3], columns=["a", "b", "c"])
    data.assign(patient_id=range(60), tumour=pd.Series(y).map({0: "bad", 1: "good"})).to_csv("data.csv", index=False)
    pd.DataFrame({"fold": range(10), "forest": FOREST, "knn": KNN}).to_csv("scores.csv", index=False)
    disagreeing(30, 20, 1000).assign(region=["north", "south"] * 500, comment="text").to_csv("labels.csv", index=False)
    dataset_table().to_csv("many.csv", index=False)
    (tmp_path / "empty.csv").touch()

    def run(line):
        return main(line.split()), *capsys.readouterr()

    return run
