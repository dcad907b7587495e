"""Other tools' files, as they are, against the numbers that those tools computed."""

import json

import pytest
from sklearn.metrics import roc_auc_score

import evalstats as es


@pytest.fixture(scope="module")
def expected(reference):
    return json.loads((reference / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["weka_experimenter_10x10.csv", "weka_experimenter_10x10.arff"])
def test_weka(reference, expected, name):
    scores = es.read_scores(reference / name)
    assert (scores.design.folds, scores.design.repeats, scores.designs, scores.table().metric.scale) == (
        10,
        10,
        {},
        100,
    )
    for pair in expected[name]["corrected_t"]["pairs"]:
        folds = scores.table().values.loc[pair["dataset"]]
        differences = folds[pair["a"]] - folds[pair["b"]]
        assert (differences.mean(), differences.std()) == pytest.approx((pair["mean_diff"], pair["sd_diff"]))


def test_benavoli(reference, expected):
    scores = es.read_scores(reference / "benavoli_long.csv")
    assert (scores.design.folds, scores.design.repeats) == (10, 10)
    means = scores.table().values.groupby("dataset").mean()
    datasets = expected["benavoli_long.csv"]["corrected_t_nbc_vs_aode"]["datasets"]
    assert means["nbc"].to_dict() == pytest.approx({name: each["mean_a"] for name, each in datasets.items()})


def test_grid_search(reference, expected):
    means = es.read_scores(reference / "gridsearch_moons_10x10.csv", folds=10).table().values.mean()
    assert list(means.index) == ["kernel=linear", "degree=2, kernel=poly", "degree=3, kernel=poly", "kernel=rbf"]
    assert list(means) == pytest.approx(list(expected["gridsearch_moons_10x10.csv"]["design"]["mean_score"].values()))


def test_proc(reference, expected):
    predictions = es.read_predictions(reference / "proc_aSAH.csv", truth="outcome", positive="Poor")
    for model, answer in expected["proc_aSAH.csv"]["auc"]["models"].items():
        auc = roc_auc_score(predictions.target.codes, predictions.by_model[model].scores[:, 1])
        assert auc == pytest.approx(answer["auc"])


@pytest.mark.parametrize(
    ("tool", "file", "metric"),
    [
        ("caret", "caret_resamples.csv", "accuracy"),
        ("tidymodels", "tidymodels_metrics.csv", "accuracy"),
        ("mlflow", "mlflow_runs.csv", "roc_auc"),
    ],
)
def test_files_that_the_tools_wrote_give_the_tools_figures(reference, tool, file, metric):
    expected = json.loads((reference / "tools/expected.json").read_text())[tool]
    scores = es.read_scores(reference / "tools" / file, metric=metric)
    means = scores.table().values.mean().to_dict()
    assert len(means) == 2
    assert means == pytest.approx({model: expected[model] for model in means})
    if tool == "caret":
        assert es.compare(scores).pairs["p_value"].item() == pytest.approx(expected["corrected_p"])
    if tool == "tidymodels":
        assert scores.table("roc_auc").values["plain_glm"].mean() == pytest.approx(expected["auc_plain_glm"])


def test_tunes_wide_form(reference):
    means = es.read_scores(reference / "tools/tune_wide.csv", metric="accuracy").table().values.mean()
    assert means.to_dict() == pytest.approx({"tree_depth=1": 0.64, "tree_depth=3": 0.64})


def test_pycarets_weighted_means(reference):
    paths = [reference / f"tools/pycaret_{model}.csv" for model in ("lr", "dt")]
    table = es.read_scores(paths, metric="f1_weighted").table()
    assert table.values.mean().iloc[0] == pytest.approx(0.8858, abs=1e-4)


def test_oranges_random_sampling(reference):
    predictions = es.read_predictions(reference / "tools/orange_random_sampling.csv", test_size=0.34)
    assert es.compare(predictions, metric="accuracy").pairs["p_value"].item() == pytest.approx(0.182, abs=5e-4)
