"""evalstats gate --to-label"""

import pandas as pd
import pytest

from tests.inference.test_few_labels import table

GATE = "gate predictions.csv --candidate new --baseline old --margin 0.01 --unlabelled random"


@pytest.fixture
def truth(cli):
    whole = table().assign(id=lambda rows: rows["id"].map("{:06}".format))
    whole.drop(columns="truth").to_csv("predictions.csv", index=False)
    return whole.set_index("id")["truth"]


def test_from_no_labels_to_a_pass(cli, truth):
    assert cli(f"{GATE} --to-label next.csv")[0] == 3
    rows = pd.read_csv("next.csv", dtype=str)
    assert 50 < len(rows) < 200
    rows.join(truth, on="id", validate="one_to_one").to_csv("next.csv", index=False)
    assert cli(f"{GATE} --truth next.csv")[0] == 0


@pytest.mark.parametrize(
    "flags",
    [
        "--to-label predictions.csv",
        "--truth labels.csv --to-label labels.csv",
        "--to-label labels.csv",
        "--to-label same.csv -o same.csv",
    ],
)
def test_nothing_is_overwritten(cli, truth, tmp_path, flags):
    truth.head(10).to_csv("labels.csv")
    before = {name: (tmp_path / name).read_bytes() for name in ("labels.csv", "predictions.csv")}
    assert cli(f"{GATE} {flags}")[0] == 2
    assert before == {name: (tmp_path / name).read_bytes() for name in before}
