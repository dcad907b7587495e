"""What a reader learns without scrolling: which model is ahead, and where it is worse."""

from dataclasses import replace
from itertools import takewhile

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.dummy import DummyClassifier

import evalstats as es
from tests.reporting.contents import blocks, tables, values
from tests.reporting.designs import answers, of_cancer, sliced
from tests.samples import FOREST, KNN, cancer, cancer_run, disagreeing, fold_scores, learners, noisy_scores


def first_screen(result):
    return list(takewhile(lambda block: block.kind != "heading", blocks(result)))


def words(result):
    verdict, *rest = first_screen(result)
    alerts = [item for block in rest if block.kind == "alerts" for item in block.items]
    return " ".join([verdict.headline, *verdict.lines, *alerts])


def shown(result):
    """The codes of the findings on the first screen."""
    text = words(result)
    return {finding.code for finding in result.findings if finding.text in text}


def columns(result, key):
    return tables(result)[key]


def test_it_names_the_winner_and_where_it_is_worse():
    verdict, alerts, picture, *_ = first_screen(sliced())
    assert (verdict.kind, alerts.kind, picture.key) == ("verdict", "alerts", "slices")
    assert verdict.answer == "Winner by error: new, but not everywhere"
    (warning,) = (finding for finding in sliced().findings if finding.level == "warning")
    assert (warning.code, alerts.items[0]) == ("worse_slice", warning.text)
    assert [label.get_text() for label in es.plots.slices(sliced()).get_yticklabels()][:2] == ["all rows", "west"]
    assert warning.text in str(sliced()) and warning.text in sliced()._repr_html_()


def test_the_level_of_a_finding_decides_where_it_stands():
    levels = ["note", "detail", "assumption", "warning"]
    findings = tuple(es.Finding("made_up", f"The {level}.", remedy="Act.", level=level) for level in levels)
    found = blocks(es.compare(replace(es.read_predictions(disagreeing(60, 20, 1000)), findings=findings)))
    assert "The detail. Act." in found[0].lines
    assert found[1].items == ["The warning. Act.", "The assumption. Act."]
    assert [block.items for block in found if block.kind == "items"] == [["The note. Act."]]


def test_it_says_so_where_no_slice_is_worse():
    comparison = es.compare(es.read_predictions(answers().query("region != 'west'"), keep="region"), by="region")
    assert first_screen(comparison)[0].answer == "Winner by error: new"
    assert "new is not significantly worse than old in any slice (4 tested)." in words(comparison)


def test_each_model_has_its_own_interval_in_each_slice():
    cells, west = columns(sliced(), "slice-scores"), answers().query("region == 'west'")
    wrong = int((west["new"] != west["truth"]).sum())
    low, high = binomtest(wrong, len(west)).proportion_ci(method="wilson")
    assert cells["Slice"][-1].text == "west"
    assert cells["new"][-1].interval == f" ({100 * low:.1f} to {100 * high:.1f})"


def test_slices_that_cannot_be_tested_give_no_reassurance():
    table = noisy_scores().assign(outcome=lambda table: table["truth"].map({0: "well", 1: "ill"}))
    text = words(es.compare(es.read_predictions(table, keep="outcome"), by="outcome"))
    assert "No slice has enough data for a test" in text and "not significantly worse" not in text


def test_a_slice_that_trails_without_proof_is_named():
    comparison = es.compare(es.read_predictions(answers(300), keep="region"), by="region")
    assert "not significantly worse than old in any slice (5 tested). It trails most on west" in words(comparison)


@pytest.mark.parametrize("order", [["old", "new"], ["new", "old"]])
@pytest.mark.parametrize("metric", ["error", "accuracy"])
def test_slices_are_told_from_the_leaders_side_whatever_the_order_and_the_metric(order, metric):
    table = answers()[["truth", "region", *order]]
    cells = columns(es.compare(es.read_predictions(table, keep="region"), metric=metric, by="region"), "slices")
    west = table[table["region"] == "west"]
    right = {model: 100 * (west[model] == west["truth"]).mean() for model in order}
    assert (cells["Slice"][0].text, cells["Significantly better"][0].text) == ("west", "old")
    assert values(cells["Gain (points)"])[0] == pytest.approx(right["new"] - right["old"])
    assert values(cells["new"])[0] == pytest.approx(right["new"] if metric == "accuracy" else 100 - right["new"])


def test_no_interval_that_excludes_zero_stands_beside_a_difference_that_is_not_significant():
    comparison = es.compare(fold_scores({"forest": FOREST, "knn": KNN, "tree": KNN[::-1], "svm": FOREST[::-1]}))
    assert (comparison.pairs["ci_low"] > 0).any() and comparison.pairs["better"].isna().all()
    assert first_screen(comparison)[0].answer == "No clear winner by accuracy"
    cells = columns(comparison, "pairs")
    assert max(values(cells["95% CI low"])) <= 0 and "†" in [cell.mark for cell in cells["95% CI high"]]
    ax = es.plots.differences(comparison, all_pairs=False)
    assert all(left <= 0 for lines in ax.collections for (left, _), _ in lines.get_segments())


def test_a_lead_that_does_not_matter_wins_nothing():
    comparison = es.compare(es.read_predictions(disagreeing(60, 20, 20_000)), rope=0.01)
    assert comparison.pairs["better"].notna().all()
    verdict = first_screen(comparison)[0]
    assert "better" not in verdict.headline and "Winner" not in verdict.answer
    assert words(comparison).count("practically equivalent") == 1 and "conservative" in words(comparison)


def test_a_rare_class_and_the_majority_rate_stop_the_reader():
    X, y = cancer(569)
    keep = (y == 1) | (np.cumsum(y == 0) <= 60)
    run = es.evaluate({"dummy": DummyClassifier(), "stump": learners()["stump"]}, X[keep, 1:2], y[keep])
    assert {"rare_class", "majority_rate"} <= shown(es.compare(run))
    assert "majority_rate" not in shown(es.compare(run, metric="roc_auc"))
    assert "rare_class" not in shown(of_cancer())


def test_probabilities_divided_by_three_stop_the_reader():
    table = noisy_scores(2000)
    results = es.read_predictions(table.assign(old=table["old"] / 3, new=table["new"] / 3))
    assert "poor_calibration" in shown(es.compare(results, metric="brier"))


def test_the_scorecard_and_the_picked_interval_are_the_comparisons():
    comparison = of_cancer()
    best, cells = comparison.order[0], columns(comparison, "scorecard")
    assert [cell.bold for cell in cells["Metric"]] == [name == "error" for name in comparison.scorecard_metrics]
    row = list(comparison.scorecard_metrics).index("roc_auc")
    assert values(cells[best])[row] == pytest.approx(cancer_run().scores("roc_auc")[best].mean())
    low, high = comparison.summary.loc[best, ["picked_low", "picked_high"]]
    assert f"{best} is {low:.1%} to {high:.1%}" in str(comparison)


def test_the_table_of_iterations_holds_the_error_vectors():
    cells, errors = columns(of_cancer(), "iterations"), cancer_run().errors()
    for model in errors:
        assert values(cells[model]) == pytest.approx(list(100 * errors[model]))


@pytest.mark.parametrize("suffix", [".html", ".pdf", ".md", ".tex", ".json", ".csv"])
def test_a_plan_prints_and_goes_into_a_report(suffix, tmp_path):
    plan = es.plan(es.read_predictions(disagreeing(30, 25, 500)), difference=0.02)
    assert plan.headline in str(plan) and plan.headline in repr(plan)
    assert es.report(plan, tmp_path / f"plan{suffix}").stat().st_size
    size, power = es.plots.power(plan).lines[0].get_data()
    assert np.interp(plan.rows, size, power) == pytest.approx(0.8, abs=0.02)
