"""What a gate's report says."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import evalstats as es
from tests.reporting.contents import blocks, table, texts, verdict
from tests.reporting.studies import DESIGNS, REGIONS, answers, predictions, right
from tests.samples import disagreeing


def gated(harm=0.0, margin=0.01, **options):
    return es.gate(predictions(harm=harm), "new", "old", margin=margin, **options)


def cells(result, key):
    found = table(result, key)
    return [dict(zip(found.titles, texts(row), strict=True)) for row in found.rows]


def sentences(result):
    return [item for block in blocks(result) if block.kind in ("alerts", "items") for item in block.items]


@pytest.mark.parametrize(
    ("wrong", "status", "overall"),
    [
        ((60, 10), "PASS", ["better"]),
        ((20, 22), "PASS", []),
        ((0, 10), "PASS", ["worse"]),
        ((10, 90), "FAIL", ["worse"]),
    ],
)
def test_whether_the_candidate_wins_is_told_apart_from_whether_it_passes(wrong, status, overall):
    decision = es.gate(es.read_predictions(disagreeing(*wrong, 1000)), "new", "old", margin=0.03)
    assert verdict(decision).headline.startswith(status)
    assert re.findall(r"Overall, new is significantly (\w+)", str(decision)) == overall


@pytest.mark.parametrize(("metric", "sign", "allowed"), [("error", -1, "below +0.5"), ("accuracy", 1, "above −0.5")])
def test_the_first_screen_has_the_outcome_and_then_each_metrics_change(metric, sign, allowed):
    decision = es.gate(es.read_predictions(disagreeing(20, 22, 1000)), "new", "old", margin=0.005, metric=metric)
    assert [block.kind for block in blocks(decision)[:3]] == ["verdict", "table", "alerts"]
    check, (row,) = decision.checks.iloc[0], cells(decision, "checks")
    assert list(row) == ["Metric", "Baseline", "Candidate", "Change", "Allowed", "Status"]
    change = [float(each) for each in re.findall(r"-?[\d.]+", row["Change"].replace("−", "-"))]
    assert change == pytest.approx([-0.2 * sign, *sorted([100 * sign * check.low, 100 * sign * check.high])], abs=0.05)
    assert (row["Candidate"], row["Allowed"]) == (f"{100 * check.candidate_score:.1f}", f"change {allowed}")
    assert "confidence interval" not in str(decision)


def test_the_comment_holds_the_table_and_what_blocks_and_nothing_that_passed_quietly(tmp_path):
    passed, failed = (
        es.report(gated(harm=harm, by="region"), tmp_path / "gate.md").read_text("utf-8") for harm in (0, 0.6)
    )
    for comment in (passed, failed):
        assert comment.startswith("<!-- evalstats gate -->\n## ") and comment.count("| Status |") == 1
        assert "north" not in comment and "###" not in comment
    assert "south" not in passed and "Error on region = south" in failed


def test_a_slice_that_fails_on_one_metric_is_not_also_called_inconclusive():
    decision = gated(harm=0.6, margin={"error": 0.01, "f1": 0.01}, by="region", slice_margin={"f1": 0.12})
    south = decision.checks[decision.checks["slice"] == "south"]
    assert south["status"].tolist() == ["fail", "inconclusive"]
    assert "in error on region = south. 1 of 4 slices is inconclusive" in verdict(decision).headline
    assert [line for line in sentences(decision) if "nconclusive" in line] == ["Inconclusive in error: region = west."]


def test_each_slice_has_its_positives_and_both_scores_in_percent():
    south = REGIONS == "south"
    row = cells(gated(harm=0.6, by="region"), "slice-checks-1")[0]
    assert (row["Region"], row["Rows"]) == ("south", "450")
    assert int(row["Positives"]) == answers()["truth"][: len(south)][south].sum()
    for title, model in (("Baseline", "old"), ("Candidate", "new")):
        assert row[title] == f"{100 * np.mean(~right(model, harm=0.6)[south]):.1f}"


def test_the_figure_is_in_the_units_of_the_table():
    decision = gated()
    ax = es.plots.checks(decision)
    assert ax.get_xlabel() == "Reduction in error (points)"
    assert [line.get_xdata()[0] for line in ax.lines[1:]] == pytest.approx([100 * decision.checks["gain"][0], -1])


def test_the_rows_needed_come_with_their_range():
    decision = es.gate(es.read_predictions(disagreeing(20, 22, 1000)), "new", "old", margin=0.005)
    assert re.search(r"About [\d,]+ rows \(range: [\d,]+ or more\)", str(decision))
    assert int(cells(decision, "rows-needed")[0]["Rows needed"].replace(",", "")) >= decision.checks["rows_needed"][0]


@pytest.mark.parametrize("metric", ["error", "f1", "roc_auc"])
def test_rows_that_are_newly_wrong_do_not_depend_on_the_metric(metric):
    listed = [int(row["Row"]) for row in cells(gated(metric=metric), "newly-wrong")]
    assert listed == np.flatnonzero(right("old") & ~right("new"))[:25].tolist()


def test_items_that_are_newly_wrong_are_listed():
    results = predictions(items=True)
    listed = [int(row["Item"]) for row in cells(es.gate(results, "new", "old", margin=0.01), "newly-wrong")]
    assert listed == np.flatnonzero(right("old") & ~right("new"))[:25].tolist()


@pytest.mark.parametrize(
    ("design", "words"),
    [
        ("one test set", ["1,800 rows with 2 classes, using one test set", "Tango"]),
        ("seeds", ["3 to 5 training seeds per model", "crossed t-test"]),
        ("folds", ["5-fold cross-validation", "guarded t-test"]),
        ("items in groups", ["2 models by accuracy on 1,800 items in 450 groups"]),
        ("tasks and seeds", ["3 data sets (x, y and z)", "3 to 5 training seeds", "mean over the data sets"]),
        ("time", ["from 2026-01-01 to 2026-06-29", "serial t-test"]),
        ("weights", ["rows were weighted"]),
    ],
)
def test_the_methods_describe_the_design(design, words, tmp_path):
    decision = es.gate(predictions(**DESIGNS[design]), "new", "old", margin=0.01, by="region")
    text = " ".join(block.text for block in blocks(decision) if block.kind == "paragraph")
    assert [each for each in words if each not in text] == []
    assert "Positives" in table(decision, "slice-checks-1").titles or "items" in design
    assert len(ElementTree.parse(es.report(decision, tmp_path / "gate.xml")).findall("*/testcase")) == 5


def test_a_one_sided_pass_is_not_contradicted_by_the_two_sided_test():
    decision = es.gate(es.read_predictions(disagreeing(60, 41, 1000)), "new", "old", min_gain=0)
    found = verdict(decision)
    assert (
        found.headline == "PASS: new is significantly better than old." and 0.05 < decision.overall["p_value"][0] < 0.1
    )
    assert "Overall" not in str(decision)


def test_a_range_whose_ends_round_alike_is_left_out():
    decision = es.gate(es.read_predictions(disagreeing(20, 22, 1000)), "new", "old", margin=0.005)
    checks = decision.checks.assign(rows_needed=1_050_000, rows_needed_low=1_010_000, rows_needed_high=1_090_000)
    assert "About 1,100,000 rows would decide it with 80% power; there are 1,000." in str(
        replace(decision, checks=checks)
    )
