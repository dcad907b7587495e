"""What a report holds by default, its named sections and display names, and when it warns."""

import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from evalstats.cli.main import main
from tests.core.errors import refused
from tests.reporting import designs
from tests.reporting.contents import blocks
from tests.reporting.studies import DESIGNS, predictions, seeded_scores
from tests.samples import cancer_run, dataset_table, fold_scores, noisy_scores, ranked


def keys(result, **options):
    return {block.key for block in blocks(result, **options) if block.kind in ("table", "figure")}


def said(result, **options):
    """Each sentence of the verdicts, warnings and notes, as often as it stands there."""
    found = blocks(result, **options)
    return [text for block in found for text in [*vars(block).get("lines", ()), *vars(block).get("items", ())]]


def finding(result, code):
    return next(each for each in result.findings if each.code == code)


def test_a_ranking_leaves_out_what_repeats_its_tables():
    ranking = ranked(dataset_table(), rope=0.01)
    assert keys(ranking, full=False) == {"critical-difference", "models", "pairs", "rope", "datasets"}
    assert {"matrix", "simplex", "profile", "improvement"} <= keys(ranking, full=True)
    assert {"profile", "improvement"} <= keys(es.rank(seeded_scores()), full=False)


def test_curves_follow_the_metric():
    curves = {"roc", "calibration", "decision-curve"}
    expected = {"error": set(), "roc_auc": {"roc"}, "brier": curves - {"roc"}}
    for metric, own in expected.items():
        comparison = es.compare(predictions(), metric=metric)
        assert keys(comparison, full=False) & curves == own and curves <= keys(comparison, full=True)


def test_only_a_full_report_has_the_parameters(tmp_path):
    cancer_run().save(tmp_path / "run.evalstats")
    for flags in ([], ["--full"]):
        assert main(["compare", str(tmp_path / "run.evalstats"), "-o", str(tmp_path / "r.md"), *flags]) == 0
        assert ("Model " + cancer_run().models[0] in (tmp_path / "r.md").read_text("utf-8")) == bool(flags)


def test_no_heading_is_left_without_its_section():
    found = blocks(designs.of_cancer(), full=False)
    assert [block.text for block in found if block.kind == "heading"][-2:] == ["Methods", "Provenance"]
    assert all(after.kind != "heading" for block, after in pairwise(found) if block.kind == "heading")


def test_four_models_share_one_scorecard():
    table = designs.answers().drop(columns="region")
    table = table.assign(third=designs.answers(seed=1)["old"], fourth=designs.answers(seed=2)["old"])
    assert {key for key in keys(es.compare(es.read_predictions(table))) if "scorecard" in key} == {"scorecard"}


def folds(gap):
    noise = np.random.default_rng(0).normal(0.8, 0.01, (2, 10))
    return es.compare(es.read_scores({"a": noise[0] + gap, "b": noise[1]}, metric="accuracy", folds=10))


def test_the_warning_on_fold_scores_stands_only_beside_a_claim():
    level, apart = folds(0), folds(0.1)
    text = finding(level, "scores_only").text
    assert text in said(apart, full=False) and text in said(level, full=True)
    assert text not in said(level, full=False) and text not in str(level)


def test_poor_calibration_is_a_warning_only_for_a_metric_of_probabilities():
    table = noisy_scores()
    results = es.read_predictions(table.assign(new=table["new"] / 3, old=table["old"] / 3))
    for metric, warns in {"roc_auc": False, "brier": True}.items():
        comparison = es.compare(results, metric=metric)
        assert (finding(comparison, "poor_calibration").text in said(comparison, full=False)) == warns


def test_a_warning_that_several_results_share_stands_once():
    results = {"One": folds(0.1), "Two": folds(0.15), "Three": folds(0)}
    assert said(results, full=False).count(finding(results["One"], "scores_only").text) == 1


def test_a_class_that_got_worse_is_shown_with_the_one_that_got_better():
    truth, row = np.repeat(["cat", "dog"], 1000), np.arange(2000)
    old = np.where((row < 300), "dog", truth)
    new = np.where(row >= 1900, "cat", truth)
    comparison = es.compare(es.read_predictions(pd.DataFrame({"truth": truth, "old": old, "new": new})))
    text = finding(comparison, "worse_class").text
    assert "dog (90.0% against 100.0%)" in text and "cat (100.0% against 70.0%)" in text


def test_a_pairs_sentence_has_its_difference_interval_and_p_value():
    scores = {
        "SVM": [0.9, 0.92, 0.91, 0.93, 0.9],
        "k-NN": [0.88, 0.89, 0.89, 0.9, 0.875],
        "tree": [0.8, 0.83, 0.8, 0.8, 0.8],
    }
    comparison = es.compare(es.read_scores(scores, metric="accuracy", folds=5))
    pair = comparison.pairs.iloc[0]
    numbers = f"95% CI {100 * pair.ci_low:.1f} to {100 * pair.ci_high:.1f}, Holm-adjusted p = {pair.p_adjusted:.3f}"
    assert f"SVM had higher accuracy than k-NN (difference 2.5 points, {numbers})." in said(comparison)


@pytest.mark.parametrize(
    ("design", "test"),
    [("folds", "corrected_t"), ("seeds", "welch_t"), ("time", "mcnemar"), ("tasks and seeds", "welch_t")],
)
def test_the_published_test_stands_beside_ours(design, test):
    results = predictions(**DESIGNS[design])
    comparison, expected = es.compare(results), es.compare(results, test=test).pairs["p_value"][0]
    assert comparison.to_dict()["published"] == [{"a": "old", "b": "new", "test": test, "p_value": expected}]
    pairs = next(block for block in blocks(comparison, full=False) if vars(block).get("key") == "pairs")
    assert float(pairs.rows[0][pairs.titles.index("Published p")].value) == expected


def test_a_published_test_needs_none_beside_it():
    assert designs.of_folds().published is None and designs.sliced().published is None


def test_a_mapping_names_the_sections(tmp_path):
    results = {"Main results": ranked(dataset_table()), "Ablation": designs.of_folds()}
    assert [block.text for block in blocks(results) if block.kind == "heading" and block.part] == list(results)
    written = json.loads(es.report(results, tmp_path / "r.json").read_text())
    assert written == [result.to_dict() for result in results.values()]


def values(result, **options):
    """Every number of every table, in an order that does not depend on the names."""
    tables = [block for block in blocks(result, **options) if block.kind == "table"]
    cells = [cell.value for table in tables for row in table.rows for cell in row]
    return sorted(float(value) for value in cells if value.lstrip("-")[:1].isdigit())


NAMED = {
    **{design: lambda own=own: es.compare(predictions(**own), baseline="OLD") for design, own in DESIGNS.items()},
    "gate": designs.passed_gate,
    "plan": lambda: es.plan(predictions(), difference=0.01, models=["old", "new"]),
    "ranking": lambda: es.rank(seeded_scores(("new", "old", "x")), rope=0.01, baseline="old"),
    "table": lambda: es.table(es.compare(predictions())),
}


@pytest.mark.parametrize("case", NAMED)
def test_display_names_change_no_number(case):
    result, names = NAMED[case](), {"old": "Zebra", "new": "Aardvark", "set 0": "zoo", "absent": "Unused"}
    assert values(result, names=names) == pytest.approx(values(result), rel=1e-9)
    assert "Aardvark" in str(blocks(result, names=names))


def test_a_display_name_leaves_the_words_around_it_alone():
    comparison = es.compare(fold_scores({"had": [0.9, 0.92, 0.91, 0.93, 0.9], "than": [0.8, 0.83, 0.8, 0.8, 0.8]}))
    assert blocks(comparison, names={"had": "than", "than": "B"})[0].headline.startswith(
        "than had higher accuracy than B"
    )


def test_markup_in_a_name_reaches_latex_alone(tmp_path):
    names = {"forest": es.Latex(r"\textsc{Wood}", text="Wood"), "knn": "$k$"}
    es.report(designs.of_folds(), tmp_path / "r.tex", names=names)
    body, macros = ((tmp_path / f"r-{name}.tex").read_text("utf-8") for name in ("body", "macros"))
    assert r"\textsc{Wood}" in body and "$k$" not in body.partition(r"\section")[2]
    assert r"{\rBestModel}{\textsc{Wood}}" in macros and r"\rMeanForest" in macros
    assert "\nWood," in (tmp_path / "r-table-models.csv").read_text("utf-8")


@pytest.mark.parametrize("names", [{"forest": "knn"}, {"forest": 1}, ["forest"]])
def test_names_must_be_distinct_strings(names, tmp_path):
    with refused("bad_argument"):
        es.report(designs.of_folds(), tmp_path / "r.md", names=names)


def test_an_appendix_still_writes_the_files_that_its_body_leaves_out(tmp_path):
    es.report(ranked(dataset_table()), tmp_path / "r.tex")
    assert "figure-matrix" not in (tmp_path / "r-body.tex").read_text("utf-8")
    assert (tmp_path / "r-figure-matrix.pdf").exists() and (tmp_path / "r-table-improvement.csv").exists()
