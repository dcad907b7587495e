"""A slice of the study, small enough for CI. Its limits allow for the Monte Carlo error of so few samples."""

import pandas as pd
import pytest

from evalstats.core.metrics.table import METRICS
from evalstats.inference.methods.corrected_t import WORST_MISS
from tests.calibration import gate_study, tables
from tests.calibration.cells import Cell
from tests.calibration.fixed_models import FixedCell
from tests.calibration.scoring import score


def rates(cell, samples, *metrics):
    return score(cell, map(cell.run, range(samples)), [METRICS[name] for name in metrics]).set_index(["test", "metric"])


def test_the_guard_covers_where_the_published_tests_do_not_and_stays_narrow():
    found = rates(Cell("5 × 5-fold", "rings", 50, "bayes stump"), 200, "error", "recall")
    assert found.loc[["default", "own"], "miss"].max() <= 0.08
    assert found.loc[("default", "error"), "width"] <= 1.35
    assert found.loc["corrected_t", "miss"].max() > 0.08  # so the first check would fail without the guard
    assert found.loc["paired_t", "miss"].min() > 0.3


def test_one_test_set_with_a_rare_class_is_covered():
    found = rates(FixedCell("one test set", "rare tails", 150, "lda bayes"), 200, "f1", "roc_auc")
    assert found["miss"].max() <= 0.08


@pytest.mark.parametrize("metric", ["error", "f1_macro"])
def test_the_gate_does_not_pass_on_a_lack_of_disagreements(metric):
    found = gate_study.false_passes("almost never disagree", metric, 200, samples=200)
    assert found["gate"] <= 0.06 < found["plain"]


def test_rows_needed_gives_about_80_percent_power():
    assert 0.7 <= gate_study.power_at_rows_needed("common errors", "error", 200, samples=200)["gate"] <= 0.9


def test_the_docs_and_the_note_on_scores_quote_the_studys_results():
    assert [path.name for path, text in tables.pages() if path.read_text("utf-8") != text] == []
    results = pd.read_csv(tables.RESULTS)
    assert round(results.query("test == 'corrected_t' and design.str.endswith('fold')")["miss"].max(), 2) == WORST_MISS
