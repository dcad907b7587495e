"""Slices, classes, the scorecard and calibration."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import calibration_curve

import evalstats as es
from tests.samples import findings


def codes(result):
    return {finding.code: finding for finding in result.findings}


def regions(seed, south_error, slices=4, rows=8000):
    random = np.random.default_rng(seed)
    truth, region = random.integers(2, size=rows), np.arange(rows) % slices
    old = truth ^ (random.random(rows) < 0.15)
    new = truth ^ (random.random(rows) < np.where(region == 0, south_error, 0.08))
    names = np.where(region == 0, "south", region.astype(str))
    return pd.DataFrame({"truth": truth, "old": old, "new": new, "region": names})


def test_a_winner_that_is_worse_in_one_slice_is_told_so_first():
    table = regions(0, 0.23)
    comparison = es.compare(es.read_predictions(table, keep="region"), by="region")
    south = table[table["region"] == "south"]
    worst = comparison.slices.iloc[0]
    assert comparison.pairs["better"][0] == "new"
    assert (worst["slice"], worst["rows"], worst["better"]) == ("south", 2000, "old")
    assert worst["mean_b"] == pytest.approx(1 - metrics.accuracy_score(south["truth"], south["new"]))
    assert codes(comparison)["worse_slice"].values["where"] == ["region = south"]
    assert "region = south" in str(comparison)


def test_fifty_slices_of_equal_models_seldom_raise_an_alarm():
    alarms, plain = 0, 0
    for seed in range(20):
        table = regions(seed, 0.08, slices=50, rows=10_000)
        table["old"] = table["truth"] ^ (np.random.default_rng([seed, 1]).random(10_000) < 0.08)
        slices = es.compare(es.read_predictions(table, keep="region"), by="region").slices
        alarms, plain = alarms + slices["better"].notna().any(), plain + (slices["p_value"] < 0.05).any()
    assert alarms <= 2 and plain >= 10


def test_a_class_that_got_worse_is_named():
    random = np.random.default_rng(0)
    truth = (random.random(4000) < 0.3).astype(int)
    old = truth ^ (random.random(4000) < 0.2)
    new = truth ^ (random.random(4000) < np.where(truth, 0.35, 0.02))
    comparison = es.compare(es.read_predictions(pd.DataFrame({"truth": truth, "old": old, "new": new})))
    assert codes(comparison)["worse_class"].values == {"model": "new", "rival": "old", "where": ["class 1"]}


@pytest.fixture
def risks():
    random = np.random.default_rng(0)
    risk = expit(random.normal(-1, 1.5, 2000))
    return pd.DataFrame({"truth": (random.random(2000) < risk).astype(int), "fair": risk, "third": risk / 3})


def test_the_scorecard_and_calibration_equal_other_libraries(risks):
    comparison = es.compare(es.read_predictions(risks))
    card = comparison.scorecard.set_index(["model", "metric"]).loc["third"]
    logits, family = logit(risks["third"]), sm.families.Binomial()
    slope = sm.GLM(risks["truth"], sm.add_constant(logits), family).fit(cov_type="HC0")
    intercept = sm.GLM(risks["truth"], np.ones(2000), family, offset=logits).fit()
    assert card.loc["brier", "value"] == pytest.approx(metrics.brier_score_loss(risks["truth"], risks["third"]))
    assert card.loc["calibration_intercept", "value"] == pytest.approx(intercept.params.iloc[0])
    expected = [slope.params.iloc[1], *slope.conf_int().iloc[1]]
    assert card.loc["calibration_slope"].tolist() == pytest.approx(expected, abs=1e-3)
    observed, predicted = calibration_curve(risks["truth"], risks["fair"], n_bins=10, strategy="quantile")
    curve = comparison.calibration.query("model == 'fair'")
    assert [*curve["observed"], *curve["predicted"]] == pytest.approx([*observed, *predicted])
    assert ((curve["low"] < curve["observed"]) & (curve["observed"] < curve["high"])).all()


def test_probabilities_divided_by_three_are_remarked_and_fair_ones_are_not(risks):
    poor = [each for each in es.compare(es.read_predictions(risks)).findings if each.code == "poor_calibration"]
    assert [each.values["model"] for each in poor] == ["third"] and poor[0].values["intercept"] > 0


def test_calibration_equals_rms(reference):
    expected = json.loads((reference / "tools" / "expected.json").read_text())["risks"]
    card = es.compare(es.read_predictions(reference / "tools" / "risks.csv")).scorecard.set_index("metric")["value"]
    for name in ("calibration_slope", "calibration_intercept", "brier"):
        assert card[name] == pytest.approx(expected[name], abs=1e-7)


def test_the_majority_rate_is_mentioned_only_under_a_metric_that_it_describes():
    truth = (np.arange(400) < 20).astype(int)
    predictions = es.read_predictions(pd.DataFrame({"truth": truth, "old": truth * 0, "new": np.roll(truth, 10)}))
    assert "majority_rate" in codes(es.compare(predictions))
    assert "majority_rate" not in findings(es.compare(predictions, metric="f1"))


def test_probabilities_of_0_and_1_have_no_slope_and_are_remarked(risks):
    comparison = es.compare(es.read_predictions(risks[["truth"]].assign(tree=risks["fair"].clip(0.4, 0.6) * 5 - 2)))
    certain = ((risks["fair"] <= 0.4) & (risks["truth"] == 1)) | ((risks["fair"] >= 0.6) & (risks["truth"] == 0))
    assert f"{certain.mean():.1%}" in codes(comparison)["poor_calibration"].text
    assert abs(comparison.scorecard.set_index("metric").loc["calibration_intercept", "value"]) < 1
