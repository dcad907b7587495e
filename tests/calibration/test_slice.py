"""A slice of the study, small enough for CI. Its limits allow for the Monte Carlo error of so few samples."""

import pandas as pd
import pytest

import evalstats as es
from evalstats.core.metrics.table import METRICS
from tests.calibration import gate_study, tables
from tests.calibration.cells import DEFAULT, Cell
from tests.calibration.fixed_models import FixedCell
from tests.calibration.scoring import score
from tests.samples import findings, fold_scores


def rates(cell, samples, *metrics):
    """The rates for the pairs, and those for each model's own score."""
    found = score(cell, samples, [METRICS[name] for name in metrics]).set_index(["test", "metric"]).sort_index()
    return found[found["b"] != ""], found[found["b"] == ""]


def test_the_halves_cover_the_learning_methods_where_the_guard_covers_only_these_rows():
    pairs, _ = rates(Cell(DEFAULT, "even flags", 300, "lda bayes"), 150, "error")
    pairs = pairs.droplevel("metric")
    assert pairs.loc["default", "miss_mean"] <= 0.12 < pairs.loc["guarded_t", "miss_mean"]
    assert pairs.loc["default", "width"] <= 1.45
    assert pairs.loc["guarded_t", "miss_fitted"] <= 0.06
    assert pairs.loc["paired_t", "miss_mean"] > 0.3


def test_one_test_set_with_a_rare_class_is_covered():
    found = pd.concat(rates(FixedCell("one test set", "rare tails", 150, "lda bayes"), 200, "f1", "roc_auc"))
    assert found["miss_fitted"].max() <= 0.08


@pytest.mark.parametrize("metric", ["error", "f1_macro"])
def test_the_gate_does_not_pass_on_a_lack_of_disagreements(metric):
    found = gate_study.false_passes("almost never disagree", metric, 200, samples=200)
    assert found["gate"] <= 0.06 < found["plain"]


def test_rows_needed_gives_about_80_percent_power():
    assert 0.7 <= gate_study.power_at_rows_needed("common errors", "error", 200, samples=200)["gate"] <= 0.9


def test_the_docs_and_the_note_on_scores_quote_the_studys_results():
    assert [path.name for path, text in tables.pages() if path.read_text("utf-8") != text] == []
    results = pd.read_csv(tables.RESULTS)
    k_fold = results[(results["design"] == DEFAULT) | results["design"].str.endswith("fold")]
    quoted = findings(es.compare(fold_scores()))["scores_only"].values["worst_miss"]
    assert 0 <= quoted - k_fold.loc[k_fold["test"] == "corrected_t", "miss_mean"].max() < 0.01
