"""What a gate's report says."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import evalstats as es
from evalstats.reporting.sections.assemble import assemble, verdict_of
from tests.reporting.studies import DESIGNS, REGIONS, predictions
from tests.samples import disagreeing


def gated(harm=0.0, margin=0.01, **options):
    return es.gate(predictions(harm=harm), "new", "old", margin=margin, **options)


def cells(result, key):
    table = next(table for table in assemble([result]).tables if table.key == key)
    return [{column.title: cell.text for column, cell in zip(table.columns, row, strict=True)} for row in table.rows]


@pytest.mark.parametrize(
    ("wrong", "status", "overall"),
    [
        ((60, 10), "PASS", "new wins in error: new has 1.0% and old 6.0% (gain +5.0 points, two-sided 95% interval"),
        ((20, 22), "PASS", "neither is shown to win in error: new has 2.2% and old 2.0%"),
        ((0, 10), "PASS", "new loses in error"),
        ((10, 90), "FAIL", "new loses in error"),
    ],
)
def test_whether_the_candidate_wins_is_told_apart_from_whether_it_passes(wrong, status, overall):
    verdict = verdict_of(es.gate(es.read_predictions(disagreeing(*wrong, 1000)), "new", "old", margin=0.03))
    assert verdict.headline.startswith(status)
    assert "one-sided bounds" in verdict.lines[0] and "a threshold of −3 points" in verdict.lines[0]
    assert verdict.lines[1].startswith(f"Overall, {overall}")


def test_a_slice_that_fails_on_one_metric_is_not_also_called_undecided():
    decision = gated(harm=0.6, margin={"error": 0.01, "f1": 0.01}, by="region", slice_margin={"f1": 0.12})
    south = decision.checks[decision.checks["slice"] == "south"]
    assert south["status"].tolist() == ["fail", "inconclusive"]
    verdict = verdict_of(decision)
    assert verdict.headline.endswith("in error on region = south. 1 of 4 slices is undecided.")
    assert [line for line in verdict.lines[1:] if "region" in line] == [
        "Failed in error: region = south.",
        "Too small or too close to decide in error: region = west.",
    ]


def test_each_slice_has_its_positives_and_both_scores_in_percent():
    results, south = predictions(harm=0.6), np.asarray(REGIONS == "south")
    truth = results.target.codes[south]
    row = cells(gated(harm=0.6, by="region"), "slice-checks-1")[0]
    assert (row["Region"], row["Rows"], row["Positives"]) == ("south", "450", str(truth.sum()))
    for title, model in (("Baseline", "old"), ("Candidate", "new")):
        assert row[title] == f"{100 * np.mean(results.by_model[model].labels[south] != truth):.1f}"


def test_the_figure_is_in_the_units_of_the_table():
    decision = gated()
    ax = es.plots.checks(decision)
    assert ax.get_xlabel() == "Gain in error (points)"
    assert [line.get_xdata()[0] for line in ax.lines[1:]] == pytest.approx([100 * decision.checks["gain"][0], -1])


def test_the_rows_needed_come_with_their_range():
    decision = es.gate(es.read_predictions(disagreeing(20, 22, 1000)), "new", "old", margin=0.005)
    assert re.search(r"About [\d,]+ rows would decide it \(from [\d,]+, with no upper end\)", str(decision))
    assert int(cells(decision, "rows-needed")[0]["Rows needed"].replace(",", "")) >= decision.checks["rows_needed"][0]


@pytest.mark.parametrize("metric", ["error", "f1", "roc_auc"])
def test_rows_that_are_newly_wrong_do_not_depend_on_the_metric(metric):
    results = predictions()
    old, new = (results.by_model[model].labels == results.target.codes for model in ("old", "new"))
    listed = [int(row["Row"]) for row in cells(gated(metric=metric), "newly-wrong")]
    assert listed == np.flatnonzero(old & ~new)[:25].tolist()


def test_items_that_are_newly_wrong_are_listed():
    results = predictions(items=True)
    old, new = (results.by_model[model].item_values for model in ("old", "new"))
    listed = [int(row["Item"]) for row in cells(es.gate(results, "new", "old", margin=0.01), "newly-wrong")]
    assert listed == np.flatnonzero(old > new)[:25].tolist()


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
    methods = next(section for section in assemble([decision]).sections if getattr(section[0], "text", "") == "Methods")
    text = "".join(part for block in methods[1:] for part in block.parts if isinstance(part, str))
    assert [each for each in words if each not in text] == []
    assert "| Positives |" in es.report(decision, tmp_path / "gate.md").read_text() or "items" in design
    assert len(ElementTree.parse(es.report(decision, tmp_path / "gate.xml")).findall("*/testcase")) == 5


def test_a_one_sided_pass_is_not_contradicted_by_the_two_sided_test():
    decision = es.gate(es.read_predictions(disagreeing(60, 41, 1000)), "new", "old", min_gain=0)
    verdict = verdict_of(decision)
    assert verdict.headline == "PASS: new is better than old." and 0.05 < decision.overall["p_value"][0] < 0.1
    assert verdict.lines[1].startswith("Overall, the gap in error is clear one-sided, but too narrow for the stricter")


def test_a_range_whose_ends_round_alike_is_left_out():
    decision = es.gate(es.read_predictions(disagreeing(20, 22, 1000)), "new", "old", margin=0.005)
    checks = decision.checks.assign(rows_needed=1_050_000, rows_needed_low=1_010_000, rows_needed_high=1_090_000)
    assert "About 1,100,000 rows would decide it; there are 1,000." in str(replace(decision, checks=checks))
