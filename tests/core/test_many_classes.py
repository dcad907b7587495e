"""Metrics of labels need memory in proportion to the rows and the classes, never to their product."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evalstats as es

REFERENCES = {
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1_macro": lambda *labels, **options: metrics.f1_score(*labels, average="macro", **options),
    "matthews_corrcoef": metrics.matthews_corrcoef,
    "cohen_kappa": metrics.cohen_kappa_score,
}


def labels(rows, classes):
    random, truth = np.random.default_rng(0), np.arange(rows) % classes
    models = {name: np.where(random.random(rows) < 0.7, truth, random.integers(classes, size=rows)) for name in "ab"}
    return pd.DataFrame({"truth": truth, **models}).map("c{}".format)


@pytest.mark.parametrize("metric", REFERENCES)
def test_a_comparison_of_many_classes_builds_no_square_array(metric):
    predictions = es.read_predictions(labels(12_000, 4_000), truth="truth")
    es.compare(es.read_predictions(labels(60, 3), truth="truth"), metric=metric).to_dict()  # imports come first
    tracemalloc.start()
    try:
        es.compare(predictions, metric=metric).to_dict()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4_000**2 * 8 / 4


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("metric", REFERENCES)
def test_leaving_each_row_out_equals_scikit_learn(metric, weighted):
    table = labels(40, 25)  # some classes have a single row
    weights = np.random.default_rng(1).uniform(0.1, 3, 40) if weighted else np.ones(40)
    options = {"weights": "w"} if weighted else {}
    read = es.read_predictions(table.assign(w=weights), truth="truth", models=["a", "b"], **options)
    others = ~np.eye(40, dtype=bool)
    expected = [REFERENCES[metric](table.truth[kept], table.a[kept], sample_weight=weights[kept]) for kept in others]
    assert read.find_metric(metric).formula.without_each(read.truth, read.by_model["a"]) == pytest.approx(expected)
