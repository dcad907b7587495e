"""F-beta, partial AUC, the metrics at a fixed recall, and the expected calibration error."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import evalstats as es
from tests.samples import cancer, cancer_run, learners, noisy_scores, refused

NAMES = ["f_beta:2", "partial_auc:0.2", "specificity_at_recall:0.8", "precision_at_recall:0.8", "ece"]


def value(truth, scores, metric, **options):
    predictions = es.read_predictions({"model": np.array(scores)}, truth=np.array(truth), **options)
    return es.compare(predictions, metric=metric).summary.loc["model", "mean"]


def calibrated(rows, seed=0):
    """Both "sharp" and "flat" are perfectly calibrated, and "bold" is overconfident."""
    random = np.random.default_rng(seed)
    risk = random.random(rows)
    table = pd.DataFrame({"truth": (random.random(rows) < risk).astype(int), "sharp": risk})
    return table.assign(flat=0.5 + 0.001 * (risk - 0.5) + 1e-9, bold=risk**3 / (risk**3 + (1 - risk) ** 3))


@pytest.mark.parametrize(
    ("truth", "scores", "metric", "expected"),
    [
        ([0, 1, 1, 0], [0, 0.5, 0.7, 0.8], "precision_at_recall:0.5", 2 / 3),
        ([0, 1, 1, 1], [0, 0.5, 0.4, 0.1], "specificity_at_recall:0.5", 1),
        ([0, 0, 1, 1, 1], [0.25, 0.25, 0.55, 0.75, 0.75], "ece", 0.29),  # each gap has one sign within their 2 bins
    ],
)
def test_the_values_in_the_documentation_of_torchmetrics(truth, scores, metric, expected):
    assert value(truth, scores, metric) == pytest.approx(expected)


def test_ece_follows_from_the_calibration_curve_of_scikit_learn():
    table = noisy_scores(2000)
    observed, predicted = calibration_curve(table["truth"], table["old"], n_bins=15)
    rows = np.histogram(table["old"], np.linspace(0, 1, 16))[0]
    assert value(table["truth"], table["old"], "ece") == pytest.approx(rows @ abs(observed - predicted) / 2000)


def test_partial_auc_is_about_the_positive_class():
    table = noisy_scores()
    expected = sk.roc_auc_score(table["truth"] == 0, 1 - table["old"], max_fpr=0.1)
    words = np.where(table["truth"], "well", "ill")
    assert value(words, 1 - table["old"], "partial_auc:0.1", positive="ill") == pytest.approx(expected)


@pytest.mark.parametrize("name", ["f_beta:0", "f_beta", "partial_auc:1.5", "precision_at_recall:90"])
def test_numbers_out_of_range_are_refused(name):
    with refused("bad_metric_parameters"):
        es.compare(es.read_predictions(noisy_scores()), metric=name)


def in_design(design):
    table = noisy_scores(600).assign(id=range(600))
    options = {design: "key"} if design in ("weights", "groups", "time") else {}
    if options:
        table["key"] = np.arange(600) // 6 + 1
    elif design == "seed":
        table = pd.concat([table.assign(seed=seed, new=table["new"] ** (1 + seed / 20)) for seed in range(3)])
    else:
        table[design] = np.arange(600) % 5
    return es.read_predictions(table, threshold=0.5, **options)


@pytest.mark.parametrize("design", ["weights", "groups", "time", "fold", "seed", "dataset"])
@pytest.mark.parametrize("name", NAMES)
def test_each_is_compared_gated_and_planned_in_every_design(name, design):
    predictions = in_design(design)
    comparison = es.compare(predictions, metric=name)
    own, pair = comparison.summary.loc["new"], comparison.pairs.iloc[0]
    assert own["ci_low"] < own["mean"] < own["ci_high"]
    assert pair["ci_low"] < pair["difference"] < pair["ci_high"]
    assert ("biased_metric" in [finding.code for finding in comparison.findings]) == (name == "ece")
    assert es.gate(predictions, "new", "old", margin={name: 0.4}).status == "pass"
    assert es.gate(predictions, "new", require={name: own["mean"]}).status == "inconclusive"
    assert es.plan(predictions, metric=name, difference=0.1).detectable > 0


@pytest.mark.parametrize("name", NAMES)
def test_a_saved_run_gives_the_same_comparison(name, tmp_path):
    cancer_run().save(tmp_path / "run.evalstats")
    before, after = (es.compare(run, metric=name) for run in (cancer_run(), es.load(tmp_path / "run.evalstats")))
    pd.testing.assert_frame_equal(before.pairs, after.pairs)


def test_a_function_of_ones_own_may_still_be_called_ece():
    own = es.Metric("ece", lambda truth, said: np.mean(truth != said), higher_is_better=False)
    run = es.evaluate(learners(), *cancer(), strategy=es.Holdout(), metrics=[own, "error"])
    assert es.compare(run).summary["mean"].equals(es.compare(run, metric="error").summary["mean"])


def test_of_two_calibrated_models_the_one_with_fewer_bins_does_not_win():
    predictions = es.read_predictions(calibrated(1000), models=["sharp", "flat"])
    comparison = es.compare(predictions, metric="ece")
    assert comparison.summary.loc["sharp", "mean"] > 0.025
    assert comparison.summary["ci_low"].tolist() == [0, 0]
    assert comparison.pairs["better"].isna().all()
    assert es.gate(predictions, "flat", "sharp", min_gain={"ece": 0.0}).status == "inconclusive"


def test_overconfidence_is_found_and_fails_a_gate():
    predictions = es.read_predictions(calibrated(3000), models=["sharp", "bold"])
    comparison = es.compare(predictions, metric="ece")
    assert comparison.pairs["better"].tolist() == ["sharp"]
    assert comparison.summary.loc["bold", "ci_low"] > 0.08
    assert es.gate(predictions, "bold", "sharp", margin={"ece": 0.02}).status == "fail"


@pytest.mark.parametrize("rows", [100, 300, 1000])
def test_the_p_value_of_ece_agrees_with_its_interval(rows):
    predictions = es.read_predictions(calibrated(rows), models=["sharp", "bold"])
    p_value = es.compare(predictions, metric="ece").pairs.loc[0, "p_value"]
    if 1e-9 < p_value < 0.5:
        pair = es.compare(predictions, metric="ece", alpha=p_value).pairs.iloc[0]
        assert min(abs(pair["ci_low"]), abs(pair["ci_high"])) == pytest.approx(0, abs=1e-8)
    pair = es.compare(predictions, metric="ece").pairs.iloc[0]
    assert (p_value < 0.05) == (pair["ci_low"] > 0 or pair["ci_high"] < 0)


def test_a_calibrated_model_does_not_fail_a_floor_that_its_measured_ece_misses():
    predictions = es.read_predictions(calibrated(1000), models=["sharp", "bold"])
    assert es.gate(predictions, "sharp", require={"ece": 0.005}).status == "inconclusive"
    assert es.gate(predictions, "bold", require={"ece": 0.005}).status == "fail"


def test_ece_has_no_posterior():
    with refused("argument_does_not_apply"):
        es.compare(es.read_predictions(calibrated(300)), metric="ece", rope=0.01)


def test_models_are_not_ranked_by_their_measured_ece():
    table = calibrated(1200).assign(dataset=np.arange(1200) % 8)
    with refused("biased_metric"):
        es.rank(es.read_predictions(table), metric="ece")
    with refused("biased_metric"):
        es.plan(
            {name: es.read_predictions(own.drop(columns="dataset")) for name, own in table.groupby("dataset")},
            metric="ece",
            difference=0.01,
        )
