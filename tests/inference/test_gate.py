import json

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import evalstats as es
from tests.samples import (
    FOREST,
    cancer,
    cancer_run,
    disagreeing,
    fold_scores,
    noisy_labels,
    noisy_scores,
    refused,
)


def gated(table, **options):
    keep = [column for column in ("region", "site") if column in table]
    return es.gate(es.read_predictions(table, keep=keep), "new", "old", **options)


def regions():
    """The new model gains in the north, collapses in the south, and the east is tiny."""
    parts = {"north": disagreeing(200, 20, 3000), "south": disagreeing(0, 40, 200), "east": disagreeing(0, 0, 4)}
    return pd.concat(parts, names=["region", None]).reset_index(level=0).reset_index(drop=True)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"margin": 0}, "pass"),
        ({"min_gain": 0.009}, "pass"),
        ({"min_gain": 0.02}, "inconclusive"),
        ({"min_gain": 0.05}, "fail"),
    ],
)
def test_one_sided_bounds_decide(options, status):
    decision = es.gate(fold_scores(), "forest", "knn", **options)
    assert decision.checks.loc[0, ["gain", "low", "high"]].tolist() == pytest.approx(
        [0.027, 0.009671, 0.044330], abs=1e-6
    )
    assert (decision.status, bool(decision)) == (status, status == "pass")
    assert json.loads(json.dumps(decision.to_dict(), allow_nan=False))["checks"][0]["rows_needed"] is None


@pytest.mark.parametrize(("rows", "status"), [(100, "inconclusive"), (298, "inconclusive"), (299, "pass")])
def test_models_that_never_disagree_pass_a_margin_of_one_point_from_299_rows(rows, status):
    twins = {name: DecisionTreeClassifier(random_state=0) for name in ("new", "old")}  # its scores are 0 or 1
    table = disagreeing(0, 0, rows, both_wrong=9)
    for decision in (
        gated(table, margin=0.01),
        es.gate(es.read_predictions(table.assign(patient=range(rows)), groups="patient"), "new", "old", margin=0.01),
        es.gate(es.evaluate(twins, *cancer(rows)), "new", "old", margin=0.01),
    ):
        assert decision.status == status
        # A second look has a tail of 0.01, which the exact bound meets from 459 rows, and Tango's from 536.
        assert status == "pass" or 459 <= decision.checks["rows_needed"][0] <= 540


def test_each_metric_has_its_own_direction_and_all_must_pass():
    decision = gated(noisy_scores(3000), margin={"roc_auc": 0.01, "log_loss": 0.01, "brier": 0.01})
    assert decision.checks["metric"].tolist() == ["roc_auc", "log_loss", "brier"]
    assert decision and (decision.checks["gain"] > 0).all()
    assert gated(noisy_scores(3000), min_gain={"roc_auc": 0.01, "brier": 0.2}).status == "fail"


def test_a_collapse_on_one_slice_fails_a_model_that_gains_overall():
    assert gated(regions(), margin=0.01)
    decision = gated(regions(), margin=0.01, by="region")
    statuses = dict(zip(decision.checks["slice"].fillna("all"), decision.checks["status"], strict=True))
    assert statuses == {"all": "pass", "north": "pass", "south": "fail", "east": "inconclusive"}
    assert decision.status == "fail"


def test_an_undecided_slice_is_named_and_blocks_only_on_request():
    lenient = gated(regions(), margin=0.01, by="region", slice_margin=0.3)
    assert lenient and "region = east" in str(lenient)
    assert gated(regions(), margin=0.01, by="region", slice_margin=0.3, require_slices=True).status == "inconclusive"


def test_a_slice_with_one_class_has_no_auc_and_is_kept():
    table = noisy_scores(2000)
    table["site"] = np.where((table["truth"] == 0) & (table.index < 50), "healthy", "mixed")
    check = gated(table, margin=0.01, by="site").checks.set_index("slice").loc["healthy"]
    assert check["status"] == "inconclusive" and np.isnan(check["gain"])


def test_a_slice_by_true_class_is_judged_on_its_recall():
    table = noisy_labels(900)[["truth", "old", "new"]]
    table.loc[(table["truth"] == 2) & (table.index % 2 == 0), "new"] = 0
    checks = gated(table, margin=0.3, metric="f1_macro", by="truth", slice_margin=0.05).checks.set_index("slice")
    rows = table[table["truth"] == 2]
    assert checks.loc["2", ["metric", "status"]].tolist() == ["recall", "fail"]
    assert checks.loc["2", "gain"] == pytest.approx((rows["new"] == 2).mean() - (rows["old"] == 2).mean())


@pytest.mark.parametrize("metric", ["f1", "f1_macro", "balanced_accuracy"])
def test_a_collapse_on_a_slice_with_one_class_fails_on_any_metric_of_labels(metric):
    table = disagreeing(0, 0, 20_000).assign(site="large")
    table.loc[table.index[table["truth"] == 0][:100], ["site", "new"]] = "healthy", 1
    decision = gated(table, margin={metric: 0.05}, by="site")
    assert decision.status == "fail" and decision.deciding_check[["metric", "slice"]].tolist() == ["recall", "healthy"]
    unchanged = gated(table.assign(new=table["old"]), margin={metric: 0.05}, by="site")
    assert unchanged and unchanged.checks["low"].isna().any()


def test_recall_does_not_borrow_a_margin_from_another_scale():
    cost = es.Metric("cost", lambda truth, said: 100 * np.mean(truth != said), higher_is_better=False)
    checks = gated(disagreeing(5, 5, 60), margin={cost: 5, "error": 0.01}, by="truth").checks
    assert checks["threshold"].tolist() == [-5, -0.01, -0.01, -0.01]


def test_several_columns_are_all_sliced():
    decision = gated(regions(), margin=0.01, by=["region", "truth"])
    assert decision.checks["by"].value_counts().to_dict() == {"region": 3, "truth": 2}
    assert decision.deciding_check[["metric", "slice", "status"]].tolist() == ["error", "south", "fail"]


def test_the_upper_bound_allows_for_the_number_of_checks():
    alone, among = (gated(regions(), margin=0.01, **options).checks.iloc[0] for options in ({}, {"by": "region"}))
    assert among["low"] == alone["low"]
    assert among["high"] == pytest.approx(gated(regions(), margin=0.01, alpha=0.05 / 4).checks["high"][0])


def test_no_number_of_rows_decides_a_gain_that_sits_on_the_threshold():
    assert gated(disagreeing(10, 10, 200), margin=0).checks["rows_needed"].isna().all()


def test_a_constant_difference_is_inconclusive():
    decision = es.gate(fold_scores({"a": FOREST, "b": np.round(np.array(FOREST) - 0.02, 2)}), "a", "b", margin=0.01)
    assert decision.status == "inconclusive" and decision.checks["low"].isna().all()


def test_a_failed_assertion_shows_the_verdict_and_the_numbers():
    with pytest.raises(AssertionError, match=r"FAIL.*new.*5\.0"):
        assert gated(disagreeing(10, 60, 1000), margin=0.01)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, "no_margin"),
        ({"margin": 0.01, "min_gain": 0}, "no_margin"),
        ({"margin": 1}, "out_of_range"),
        ({"margin": float("nan")}, "bad_argument"),
        ({"margin": -0.01}, "bad_argument"),
        ({"margin": {}}, "no_margin"),
        ({"margin": {"error": 0.01}, "metric": "f1"}, "no_margin"),
        ({"margin": 0.01, "require_slices": True}, "argument_does_not_apply"),
        ({"margin": 0.01, "by": "region"}, "unknown_column"),
    ],
)
def test_bad_arguments_are_refused(options, code):
    with refused(code):
        es.gate(cancer_run(), "lda", "bayes", **options)


def test_what_cannot_be_judged_is_an_error_and_never_a_pass():
    with refused("resubstitution"):
        es.gate(cancer_run(es.Resubstitution()), "lda", "bayes", margin=0.1)
    with pytest.raises(es.EvalstatsError):
        gated(noisy_scores().query("truth == 0"), margin=0.1)
