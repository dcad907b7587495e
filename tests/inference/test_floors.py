"""A level that the candidate itself must meet."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evalstats as es
from tests.reporting.studies import DESIGNS, predictions
from tests.samples import FOREST, cancer_run, disagreeing, fold_scores, noisy_scores, refused


def wrong_on(wrong, rows):
    truth = np.arange(rows) % 2
    return pd.DataFrame({"truth": truth, "new": truth ^ (np.arange(rows) < wrong)})


def gated(table, **options):
    return es.gate(es.read_predictions(table, keep=[*{"region"} & set(table)]), "new", **options)


@pytest.mark.parametrize(("wrong", "rows"), [(0, 60), (2, 200), (40, 500), (300, 1000)])
def test_the_bound_on_a_proportion_is_clopper_and_pearsons(wrong, rows):
    checks = gated(wrong_on(wrong, rows), require={"error": 0.5, "accuracy": 0.5, "recall": 0.5}).checks
    most = stats.binomtest(wrong, rows, alternative="less").proportion_ci().high
    most_missed = stats.binomtest(wrong // 2, rows // 2, alternative="less").proportion_ci().high
    assert checks["low"].tolist() == pytest.approx([0.5 - most, 0.5 - most, 0.5 - most_missed])
    assert checks["gain"][0] == pytest.approx(0.5 - wrong / rows) and checks["baseline_score"].isna().all()


@pytest.mark.parametrize(
    ("error", "status"), [(0.13, "pass"), (0.11, "inconclusive"), (0.09, "inconclusive"), (0.07, "fail")]
)
def test_the_bound_decides_and_not_the_score(error, status):
    table = wrong_on(100, 1000)
    assert gated(table, require=error).status == gated(table, require={"accuracy": 1 - error}).status == status


def test_a_table_of_scores_has_the_corrected_t_bound():
    error = np.sqrt(np.var(FOREST, ddof=1) * (1 / 10 + 1 / 9))
    check = es.gate(fold_scores(), "forest", require=0.5).checks.iloc[0]
    assert 0.5 + check["low"] == pytest.approx(np.mean(FOREST) - stats.t.ppf(0.95, 9) * error)


def test_a_floor_and_a_margin_must_both_hold():
    results = es.read_predictions(disagreeing(5, 5, 3000, both_wrong=600))
    assert es.gate(results, "new", "old", margin=0.01, require={"accuracy": 0.7})
    decision = es.gate(results, "new", "old", margin=0.01, require={"error": 0.1})
    assert decision.checks["status"].tolist() == ["pass", "fail"] and decision.deciding_check["floor"] == 0.1
    assert es.gate(results, "new", "old", min_gain=0.01, require={"accuracy": 0.7}).status == "fail"


def test_a_slice_below_the_floor_fails_and_an_undecided_one_blocks_on_request():
    parts = {"north": wrong_on(60, 3000), "south": wrong_on(60, 200), "east": wrong_on(0, 6)}
    table = pd.concat([part.assign(region=name) for name, part in parts.items()], ignore_index=True)
    decision = gated(table, require=0.1, by="region")
    assert gated(table, require=0.1) and decision.deciding_check[["slice", "status"]].tolist() == ["south", "fail"]
    rest = table.query("region != 'south'")
    assert gated(rest, require=0.1, by="region") and not gated(rest, require=0.1, by="region", require_slices=True)


def test_an_absent_class_does_not_fail_a_slice_and_slices_by_truth_hold_each_recall():
    table = wrong_on(20, 2000)
    table["region"] = np.where((table["truth"] == 0) & (table.index > 1500), "healthy", "mixed")
    assert gated(table, require={"f1": 0.9, "f1_macro": 0.9, "recall": 0.9}, by="region")
    table.loc[table["region"] == "healthy", "new"] = 1
    decision = gated(table, require={"recall": 0.9}, by="truth")
    assert decision.checks["status"].tolist() == ["pass", "fail", "pass"]


def test_a_few_faultless_groups_do_not_meet_a_floor():
    table = wrong_on(0, 3000).assign(site=np.arange(3000) // 300)
    assert not es.gate(es.read_predictions(table, groups="site"), "new", require=0.05)


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_takes_a_floor_with_no_narrower_bounds_than_compare(design):
    results = predictions(**DESIGNS[design])
    own = es.compare(results, metric="accuracy", alpha=0.1).summary.loc["new"]
    decision = es.gate(results, "new", require={"accuracy": 0.5})
    assert decision and 0.5 + decision.checks["low"][0] <= own["ci_low"] + 1e-12
    assert es.gate(results, "new", require={"accuracy": 0.995}, by="region").status == "fail"
    assert es.plan(results, require={"accuracy": 0.5}, models=["new"]).rows < decision.checks["rows"][0]


def test_a_saved_run_gives_the_same_checks(tmp_path):
    cancer_run().save(tmp_path / "run.evalstats")
    first, second = (
        es.gate(run, "lda", require={"roc_auc": 0.9, "log_loss": 0.9, "ece": 0.5})
        for run in (cancer_run(), es.load(tmp_path / "run.evalstats"))
    )
    pd.testing.assert_frame_equal(first.checks, second.checks)
    assert first.checks["status"][0] == "pass" and first.checks["low"].notna().all()


def test_every_format_reports_floors(tmp_path):
    results = es.read_predictions(noisy_scores(600).assign(region=np.arange(600) // 300), keep="region")
    alone = es.gate(results, "new", require={"roc_auc": 0.6}, by="region")
    both = es.gate(results, "new", "old", margin={"roc_auc": 0.01}, require={"roc_auc": 0.6})
    for suffix in (".html", ".md", ".tex"):
        assert "at least 0.6" in es.report([alone, both], tmp_path / f"r{suffix}").with_name(
            "r-body.tex" if suffix == ".tex" else f"r{suffix}"
        ).read_text("utf-8")
    assert json.loads(es.report(alone, tmp_path / "r.json").read_text())["baseline"] is None
    assert pd.read_csv(es.report(alone, tmp_path / "r.csv"))["floor"].tolist() == [0.6] * 3
    names = [case.get("name") for case in ElementTree.parse(es.report(both, tmp_path / "r.xml")).iter("testcase")]
    assert len(set(names)) == 2


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"require": {"accuracy": 70}}, "out_of_range"),
        ({"require": float("nan")}, "bad_argument"),
        ({"require": {}}, "no_margin"),
        ({"require": {"error": 0.1}, "metric": "f1"}, "no_margin"),
        ({"margin": 0.01}, "no_baseline"),
        ({"require": 0.1, "by": "truth", "slice_margin": 0.1}, "argument_does_not_apply"),
    ],
)
def test_bad_floors_are_refused(options, code):
    with refused(code):
        gated(wrong_on(5, 100), **options)


@pytest.mark.parametrize(("wrong", "floor"), [(40, 0.1), (100, 0.25), (5, 0.02)])
def test_a_planned_test_set_passes_the_floor_four_times_in_five(wrong, floor):
    plan = es.plan(es.read_predictions(wrong_on(wrong, 500)), require={"error": floor})
    most_wrong = stats.binom.ppf(0.05, plan.rows, floor) - 1  # that the exact test lets pass
    assert stats.binom.cdf(most_wrong, plan.rows, wrong / 500) == pytest.approx(0.8, abs=0.06)
    assert plan.rows_low < plan.rows < (plan.rows_high or np.inf) and plan.floor == floor


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"require": 0.05}, "floor_not_met"),
        ({"require": 0.2, "difference": 0.01}, "bad_argument"),
        ({"require": {"error": 0.2, "f1": 0.5}}, "bad_argument"),
        ({}, "bad_argument"),
    ],
)
def test_a_plan_needs_one_floor_that_the_pilot_meets(options, code):
    with refused(code):
        es.plan(es.read_predictions(wrong_on(50, 500)), **options)
