from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.tree import DecisionTreeClassifier

import evalstats as es
from tests.samples import refused

X, Y = make_classification(150, 6, flip_y=0.2, random_state=4)
MODELS = {"bayes": GaussianNB(), "stump": DecisionTreeClassifier(max_depth=1, random_state=0)}
WRONG = es.Metric("wrong", lambda truth, said: np.mean(truth != said), higher_is_better=False)


@pytest.fixture(scope="module")
def run():
    return es.evaluate(MODELS, X, Y, metrics=["error", WRONG], progress=False)


def codes(result):
    return {finding.code: finding for finding in result.findings}


def reach(comparison):
    return (comparison.pairs["ci_high"] - comparison.pairs["difference"])[0]


def test_the_interval_follows_the_documented_formula_from_scikit_learns_fits(run):
    rows, losses = len(Y), np.zeros((5, len(Y)))
    for iteration, (train, test) in enumerate(run.splits):
        first, second = (model.fit(X[train], Y[train]).predict(X[test]) != Y[test] for model in MODELS.values())
        losses[iteration // 5, test] = first.astype(float) - second
    first, second = (cross_val_score(model, X, Y, cv=list(run.refits["halves"].splits)) for model in MODELS.values())
    halves = (second - first).reshape(10, 2, 5).mean(axis=2)
    spread, size_effect = np.mean(np.diff(halves) ** 2) / 4, losses.mean() - halves.mean()
    squares = ((losses.mean(axis=0) - losses.mean()) / rows) ** 2
    row_variance, row_df = 1.7 * squares.sum() + 1 / rows**2, 2 * squares.sum() ** 2 / (rows * squares.var())
    excess = 1.7 * (spread + 1.7 * min(size_effect**2, spread) - 2.25 * losses.var() / rows - 4 / rows**2)
    assert excess > 0  # or the halves would play no part in this check
    df = (row_variance + excess) ** 2 / (row_variance**2 / row_df + excess**2 / 10)
    expected = stats.t.ppf(0.975, df) * np.sqrt(row_variance + excess)
    comparison = es.compare(run)
    assert comparison.test == "half_sample_t"
    assert reach(comparison) == pytest.approx(expected, rel=0.005)
    assert comparison.pairs["df"][0] == pytest.approx(df, rel=0.005)


def test_reports_and_json_name_the_formulas_version(run, tmp_path):
    for result in (es.compare(run), es.gate(run, "bayes", "stump", margin=0.1)):
        assert result.to_dict()["formula_versions"] == {"half_sample_t": 2}
        es.report(result, tmp_path / "report.html")
        assert "formula version 2" in (tmp_path / "report.html").read_text("utf-8")
    assert es.compare(replace(run, refits={})).to_dict()["formula_versions"] == {}


def test_accuracy_a_custom_error_and_swapped_models_give_the_same_answer(run, tmp_path):
    expected = es.compare(run).pairs.iloc[0]
    saved = es.load(run.save(tmp_path / "run.evalstats"))
    swapped = run.select_models(["stump", "bayes"])
    for other in (es.compare(run, metric="accuracy"), es.compare(saved, metric="wrong"), es.compare(swapped)):
        assert other.test == "half_sample_t"
        assert other.pairs["p_value"][0] == pytest.approx(expected["p_value"], rel=0.02)


def test_a_custom_metric_of_scores_gets_about_the_built_in_ones_width(run):
    custom = es.Metric("squared", brier_score_loss, higher_is_better=False, needs="probabilities")
    assert reach(es.compare(run, metric=custom)) == pytest.approx(reach(es.compare(run, metric="brier")), rel=0.25)


def test_more_rows_narrow_the_estimate(run):
    estimate = es.compare(run).method.difference("bayes", "stump")
    assert 0.45 < np.ptp(estimate.grown(4).bounds(0.025)) / np.ptp(estimate.bounds(0.025)) <= 0.5


def test_the_claim_follows_the_halves_and_names_the_training_size(run):
    with_halves, without = es.compare(run), es.compare(replace(run, refits={}))
    assert (with_halves.claim, without.claim) == ("learning_methods", "these_rows")
    assert "120 rows" in str(with_halves)
    assert "120 rows" in str(without)
    with refused("unsuitable_test"):
        es.compare(replace(run, refits={}), test="half_sample_t")


def test_a_slice_keeps_the_halves_until_too_few_define_the_metric(run):
    assert es.compare(run.take(np.arange(30)), metric="recall").test == "half_sample_t"
    one_positive = np.append(np.flatnonzero(Y == 0)[:20], np.flatnonzero(Y == 1)[0])
    comparison = es.compare(run.take(np.sort(one_positive)), metric="recall")
    assert (comparison.test, comparison.claim) == ("guarded_t", "these_rows")
    assert codes(comparison)["halves_undefined"].in_verdict


def test_a_lead_that_changes_with_training_size_is_said(run):
    random = np.random.default_rng(0)
    y = np.arange(250) % 2
    wide = random.normal(size=(250, 90)) + 0.4 * y[:, None]
    models = {"lda": LinearDiscriminantAnalysis(), "centroid": NearestCentroid()}
    finding = codes(es.compare(es.evaluate(models, wide, y, progress=False)))["lead_changes_with_size"]
    assert finding.values["training_rows"] == [100, 200]
    assert finding.values["leads"][0] > finding.values["leads"][1] > 0
    assert "lead_changes_with_size" not in codes(es.compare(run))


def test_a_score_at_the_end_of_its_range_keeps_the_variance_that_the_halves_show(run):
    never = replace(run.by_model["stump"], labels=np.zeros_like(run.by_model["stump"].labels))
    own = es.compare(replace(run, by_model={"stump": never}), metric="recall").summary.iloc[0]
    assert own["mean"] == own["ci_low"] == 0
    assert own["ci_high"] > 2 * stats.binomtest(0, Y.sum()).proportion_ci(method="wilson").high


@pytest.mark.parametrize("halves", [10, 0])
def test_a_threshold_that_small_folds_flatter_is_allowed_for(halves):
    random = np.random.default_rng(0)
    noise, y = random.normal(size=(200, 3)), np.arange(200) % 2
    strategy = es.KFold(20, repeats=2, halves=halves)
    run = es.evaluate({"logistic": LogisticRegression()}, noise, y, strategy=strategy, progress=False)
    own = es.compare(run, metric="recall_at_precision:0.8").summary.iloc[0]
    assert own["mean"] > 0.08  # where no threshold on noise truly reaches that precision
    assert own["ci_low"] < own["mean"] / 4


def test_the_claim_is_that_of_the_test_that_was_asked_for():
    X, y = make_classification(200, random_state=0)
    run = es.evaluate({"tree": DecisionTreeClassifier(max_depth=2), "logistic": LogisticRegression()}, X, y)
    claims = [es.compare(run, test=test).claim for test in ("half_sample_t", "guarded_t", "paired_t")]
    assert claims == ["learning_methods", "these_rows", None]
