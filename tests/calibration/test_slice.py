"""A slice of the study, small enough for CI. Its limits allow for the Monte Carlo error of so few samples."""

from dataclasses import replace

import pandas as pd
import pytest

import evalstats as es
from evalstats.core.metrics.table import find_metric
from evalstats.core.outcomes import ModelPredictions
from tests.calibration import gate_study, tables
from tests.calibration.cells import DEFAULT, Cell
from tests.calibration.fixed_models import FixedCell
from tests.calibration.scoring import score
from tests.samples import findings, fold_scores


def rates(cell, *metrics):
    """The rates for the pairs, and those for each model's own score."""
    found = score(cell, [find_metric(name) for name in metrics]).set_index(["test", "metric"]).sort_index()
    return found[found["b"] != ""], found[found["b"] == ""]


def test_the_halves_cover_the_learning_methods_where_the_guard_covers_only_these_rows():
    pairs, _ = rates(Cell(DEFAULT, "even flags", 300, "lda bayes", samples=150), "error")
    pairs = pairs.droplevel("metric")
    assert pairs.loc["default", "mean"] >= 0.88 > pairs.loc["guarded_t", "mean"]
    assert pairs.loc["default", "width"] <= 1.45
    assert pairs.loc["guarded_t", "fitted"] >= 0.94
    assert pairs.loc["paired_t", "mean"] < 0.7


def test_one_test_set_with_a_rare_class_is_covered():
    found = pd.concat(rates(FixedCell("one test set", "rare tails", 150, "lda bayes", samples=200), "f1", "roc_auc"))
    assert found["fitted"].min() >= 0.92


def test_a_sample_without_an_interval_is_not_covered():
    _, own = rates(Cell(DEFAULT, "gaussians", 100, "lda stump", samples=3), "recall_at_specificity:0.9")
    stump = own[own["a"] == "stump"]
    assert list(stump["no_interval"]) == [1, 1]
    assert list(stump["mean"]) == [0, 0]


@pytest.mark.parametrize("metric", ["error", "f1_macro"])
def test_the_gate_does_not_pass_on_a_lack_of_disagreements(metric):
    scenario = "almost never disagree"
    margin, passes, no_worse = -gate_study.gain(gate_study.pool(scenario), metric), 0, 0
    for sample in gate_study.draws(scenario, 200, samples=200):
        # Identical scores pass by rule, as an unchanged model's, so the bounds are tried on the labels.
        labels = replace(sample, by_model={name: ModelPredictions(own.labels) for name, own in sample.by_model.items()})
        passes += bool(es.gate(labels, "new", "old", margin={metric: margin}))
        no_worse += gate_study.gain(labels, metric) >= 0
    assert passes / 200 <= 0.06 < no_worse / 200


def test_rows_needed_gives_about_80_percent_power():
    assert 0.7 <= gate_study.power_at_rows_needed("common errors", "error", 200, samples=200)["gate"] <= 0.9


def test_the_docs_and_the_note_on_scores_quote_the_studys_results():
    assert [path.name for path, text in tables.pages() if path.read_text("utf-8") != text] == []
    results = pd.read_csv(tables.RESULTS)
    k_fold = results[(results["design"] == DEFAULT) | results["design"].str.endswith("fold")]
    quoted = findings(es.compare(fold_scores()))["scores_only"].values["worst_miss"]
    assert quoted == pytest.approx(1 - k_fold.loc[k_fold["test"] == "corrected_t", "mean"].min(), abs=0.0051)
