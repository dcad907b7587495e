"""Other tools' files, as they are, against the numbers that those tools computed."""

import json

import pytest
from sklearn.metrics import roc_auc_score

from evalstats.core.design import Design
from evalstats.reading.predictions import read_predictions
from evalstats.reading.scores import read_scores


@pytest.fixture(scope="module")
def expected(reference):
    return json.loads((reference / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["weka_experimenter_10x10.csv", "weka_experimenter_10x10.arff"])
def test_weka(reference, expected, name):
    scores = read_scores(reference / name)
    assert (scores.design, scores.designs, scores.table().metric.scale) == (Design("kfold", 10, 10), {}, 100)
    for pair in expected[name]["corrected_t"]["pairs"]:
        folds = scores.table().values.loc[pair["dataset"]]
        differences = folds[pair["a"]] - folds[pair["b"]]
        assert (differences.mean(), differences.std()) == pytest.approx((pair["mean_diff"], pair["sd_diff"]))


def test_benavoli(reference, expected):
    scores = read_scores(reference / "benavoli_long.csv")
    assert scores.design == Design("kfold", 10, 10)
    means = scores.table().values.groupby("dataset").mean()
    datasets = expected["benavoli_long.csv"]["corrected_t_nbc_vs_aode"]["datasets"]
    assert means["nbc"].to_dict() == pytest.approx({name: each["mean_a"] for name, each in datasets.items()})


def test_grid_search(reference, expected):
    means = read_scores(reference / "gridsearch_moons_10x10.csv", folds=10).table().values.mean()
    assert list(means.index) == ["kernel=linear", "degree=2, kernel=poly", "degree=3, kernel=poly", "kernel=rbf"]
    assert list(means) == pytest.approx(list(expected["gridsearch_moons_10x10.csv"]["design"]["mean_score"].values()))


def test_proc(reference, expected):
    predictions = read_predictions(reference / "proc_aSAH.csv", truth="outcome", positive="Poor")
    for model, answer in expected["proc_aSAH.csv"]["auc"]["models"].items():
        auc = roc_auc_score(predictions.target.codes, predictions.by_model[model].scores[:, 1])
        assert auc == pytest.approx(answer["auc"])
