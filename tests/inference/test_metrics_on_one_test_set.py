"""Weights, items and the metrics of decisions, through compare and gate."""

import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import evalstats as es
from tests.calibration.metrics_study import CUSTOM, calibration_slope
from tests.samples import refused
from tests.weighted_rows import risks, weighted_items

NEW = ["specificity", "npv", "quadratic_kappa", "top_k:1", "net_benefit:0.3", "cost:1:5"]
NEW += ["recall_at_specificity:0.9", "recall_at_precision:0.8"]


def scored(rows=400, weights=None, seed=0):
    random = np.random.default_rng(seed)
    log_odds = random.normal(-0.8, 2, rows)
    truth = random.random(rows) < expit(log_odds)
    return risks(truth, {"old": expit(log_odds + random.normal(size=rows)), "new": expit(log_odds)}, weights)


def skewed(rows=400):
    return np.random.default_rng(1).lognormal(0, 1.5, rows)


def bounds(predictions, metric=None):
    comparison = es.compare(predictions, metric=metric)
    return np.append(comparison.pairs[["ci_low", "ci_high"]], comparison.summary[["ci_low", "ci_high"]])


@pytest.mark.parametrize("metric", ["error", "roc_auc", "f1", "average_precision", *NEW])
def test_the_unit_of_the_weights_and_rows_of_no_weight_change_nothing(metric):
    weights = skewed() * (np.arange(400) % 9 > 0)
    predictions = scored(weights=weights)
    assert es.compare(predictions, metric=metric).test == "paired_bootstrap"
    expected = bounds(predictions.take(np.flatnonzero(weights)), metric)
    assert bounds(scored(weights=1e6 * weights), metric) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("metric", ["error", "f1", "log_loss", "recall_at_specificity:0.9"])
def test_equal_weights_give_about_what_no_weights_do(metric):
    assert bounds(scored(2000, np.full(2000, 3.0)), metric) == pytest.approx(bounds(scored(2000), metric), abs=1e-3)


@pytest.mark.parametrize(("test", "metric"), [("mcnemar", "error"), ("delong", "roc_auc")])
def test_the_tests_of_equal_rows_refuse_weights(test, metric):
    with refused("unsuitable_test"):
        es.compare(scored(weights=skewed()), metric=metric, test=test)


def test_one_row_with_most_of_the_weight_decides_nothing():
    truth, old = np.ones(500), np.full(500, 0.9)
    truth[250:], old[250:], old[0] = 0, 0.1, 0.1
    predictions = risks(truth, {"old": old, "new": 0.1 + 0.8 * truth}, np.append(1e4, np.ones(499)))
    assert es.compare(predictions).pairs["better"][0] is None


def test_a_custom_metric_gets_the_weights_and_the_interval_of_its_built_in_twin():
    predictions, mine = scored(weights=skewed()), es.Metric("mine", sk.f1_score, True, bounds=(0, 1))
    expected = sk.f1_score(predictions.target.codes, predictions.by_model["new"].labels, sample_weight=skewed())
    assert es.compare(predictions, metric=mine).summary["mean"]["new"] == pytest.approx(expected)
    assert bounds(predictions, mine) == pytest.approx(bounds(predictions, "f1"), abs=1e-3)


def test_a_custom_metric_that_takes_no_weights_is_refused():
    with pytest.raises(es.EvalstatsError, match="sample_weight=None"):
        es.compare(scored(weights=skewed()), metric=es.Metric("mine", lambda truth, said: np.mean(truth == said), True))


@pytest.mark.parametrize("metric", NEW)
def test_a_new_metric_is_compared_and_gated_whatever_the_order_of_the_rows(metric):
    predictions = scored()
    shuffled = predictions.take(np.random.default_rng(0).permutation(400))
    assert bounds(shuffled, metric) == pytest.approx(bounds(predictions, metric))
    assert es.gate(predictions, "new", "old", margin={metric: 0.3}).status == "pass"


def test_a_saved_run_keeps_metrics_with_parameters(tmp_path):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    models = {"linear": LogisticRegression(), "bayes": GaussianNB()}
    run = es.evaluate(models, X, X[:, 0] > random.logistic(size=200), metrics=NEW, strategy=es.KFold(4), progress=False)
    loaded = es.load(run.save(tmp_path / "run.evalstats"))
    assert [metric.name for metric in loaded.metrics] == NEW
    assert bounds(loaded, NEW[-1]) == pytest.approx(bounds(run, NEW[-1]))


@pytest.mark.parametrize("metric", ["recall", "precision", "specificity", "npv", "top_k:1"])
def test_a_proportion_gets_wilsons_interval(metric):
    predictions = scored()
    (tn, fp), (fn, tp) = sk.confusion_matrix(predictions.target.codes, predictions.by_model["old"].labels)
    right, wrong = {
        "recall": (tp, fn),
        "precision": (tp, fp),
        "specificity": (tn, fp),
        "npv": (tn, fn),
        "top_k:1": (tp + tn, fp + fn),
    }[metric]
    expected = stats.binomtest(right, right + wrong).proportion_ci(method="wilson")
    summary = es.compare(predictions, metric=metric).summary
    assert tuple(summary.loc["old", ["ci_low", "ci_high"]]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("metric", "function"),
    [(CUSTOM["custom slope"], calibration_slope), ("brier", lambda truth, risk: np.mean((truth - risk) ** 2))],
)
def test_one_models_interval_is_about_as_wide_as_scipys_bootstrap(metric, function):
    predictions = scored(1000).select_models(["new"])
    data = predictions.target.codes, predictions.by_model["new"].scores[:, 1]
    options = {"paired": True, "vectorized": False, "n_resamples": 1000, "method": "percentile", "rng": 0}
    expected = np.ptp(stats.bootstrap(data, function, **options).confidence_interval)
    own = es.compare(predictions, metric=metric).summary.loc["new"]
    assert own["ci_high"] - own["ci_low"] == pytest.approx(expected, rel=0.1)


def test_a_custom_metric_of_labels_takes_few_calls():
    random, calls = np.random.default_rng(0), []
    table = pd.DataFrame(random.choice(list("abcde"), (1000, 3)), columns=["truth", "old", "new"])

    def macro_f1(truth, said):
        calls.append(1)
        return sk.f1_score(truth, said, average="macro")

    found = bounds(es.read_predictions(table), es.Metric("mine", macro_f1, True, bounds=(0, 1)))
    assert len(calls) < 200
    assert found == pytest.approx(bounds(es.read_predictions(table), "f1_macro"))


def test_items_that_are_right_or_wrong_get_mcnemars_test():
    right = np.random.default_rng(0).random((2, 300)) < [[0.7], [0.8]]
    comparison = es.compare(weighted_items({"a": right[0] * 1.0, "b": right[1] * 1.0}))
    only_a = np.sum(right[0] & ~right[1])
    assert comparison.pairs["p_value"][0] == pytest.approx(stats.binomtest(only_a, np.sum(right[0] != right[1])).pvalue)
    assert comparison.pairs["only_b_wrong"][0] == only_a


@pytest.mark.parametrize("rows", [300, 3000])
def test_items_of_any_number_get_about_the_paired_t_interval(rows):
    a, b = np.random.default_rng(0).normal(50, 20, (2, rows))
    expected = stats.ttest_rel(a, b).confidence_interval()
    assert np.ptp(bounds(weighted_items({"a": a, "b": b}))[:2]) == pytest.approx(np.ptp(expected), rel=0.06)


def test_a_gate_on_items_does_not_depend_on_their_unit():
    old = np.random.default_rng(0).random(200)
    new = old + 0.5 * (np.arange(200) == 0)

    def low(unit):
        predictions = weighted_items({"old": unit * old, "new": unit * new})
        return es.gate(predictions, "new", "old", margin=0.01 * unit).checks["low"][0] / unit

    assert low(1000) == pytest.approx(low(1))
    assert low(1) < -0.01  # 200 items cannot rule out that one in a hundred collapses


@pytest.mark.parametrize("metric", ["error", "accuracy"])
def test_mcnemar_on_all_pairs_at_once_equals_each_on_its_own(metric):
    random = np.random.default_rng(0)
    truth = np.arange(60) % 2
    by_model = {f"m{n}": np.where(random.random(60) < n / 7, 1 - truth, truth) * 1.0 for n in range(8)}
    predictions = risks(truth, by_model | {"copy": by_model["m3"]})
    options = {"metric": metric, "alpha": 0.02, "rope": 0.1}
    together = es.compare(predictions, **options).pairs
    each = [
        es.compare(predictions.select_models(pair), **options).pairs for pair in combinations(predictions.models, 2)
    ]
    columns = ["ci_low", "ci_high", "statistic", "p_value", "p_equivalent", "only_a_wrong", "only_b_wrong"]
    assert together[columns].to_numpy(float) == pytest.approx(pd.concat(each)[columns].to_numpy(float))


def test_a_total_on_the_halves_is_in_the_units_of_the_main_folds():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    run = es.evaluate({"bayes": GaussianNB()}, X, X[:, 0] > random.logistic(size=200), progress=False)
    total = es.Metric("mistakes", lambda truth, said: np.sum(truth != said), False)
    in_rows, as_share = (
        es.compare(run, metric=metric).evidence.refit_values("halves", "bayes", None) for metric in (total, "error")
    )
    assert in_rows.mean() == pytest.approx(40 * as_share.mean(), rel=0.02)


def test_a_comparison_loads_no_slow_library():
    script = (
        "import sys, pandas as pd, evalstats as es\n"
        "table = pd.DataFrame({'truth': [0, 1, 1, 0], 'p': [0, 1, 0, 0], 'q': [1, 1, 0, 0], 'r': [0, 1, 1, 1]})\n"
        "[es.compare(es.read_predictions(table), metric=metric) for metric in ('error', 'recall', 'f1')]\n"
        "print([name for name in ('scipy.stats', 'scipy.optimize', 'statsmodels', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
