"""What multi-label data need beside the jackknife: the resolution, and the bias from rare labels."""

from itertools import pairwise

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.metrics.formulas import row_weights
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.of_label_sets import LabelSetMetric
from evalstats.core.predictions import Predictions


def resolution_of_sets(predictions: Predictions, metric: Metric, model: str) -> float:
    """What a flawless model loses by getting one row wholly wrong: a row that is typical by its labels."""
    assert isinstance(metric, LabelSetMetric)
    tested = predictions.target
    if predictions.splits is not None:
        tested = tested.take(np.flatnonzero(np.bincount(predictions.rows)))
    truth, weights, given = tested.label_sets, row_weights(tested), predictions.by_model[model].sets
    weight = _typical(weights)
    size = max(_typical(np.diff(truth.matrix.indptr).astype(float)), 1)
    match metric.average:
        case "samples":
            return weight / float(weights.sum())
        case "cells":
            return weight / float(weights.sum()) * min(2 * size / truth.known, 1)
        case "macro":
            # In an iteration, a label has at least the one row that is tried.
            iterations = predictions.row_count * (len(predictions.edges_for(metric)) - 1) / len(predictions.rows)
            shares = 1 / np.maximum(truth.counts(weights) / weight, iterations)
            return float(max(_typical(truth.matrix @ shares), shares.max())) / truth.known
    labels = truth.counts(weights).sum()
    if metric.of_label == "precision":  # it hangs on the labels that are given, which may be few
        labels = min(labels, given.nnz / len(predictions.rows) * weights.sum())
    return min(size * weight / max(float(labels), weight), 1)


def _typical(sizes: FloatArray) -> float:
    """Their mean, where each counts by its size."""
    return float(sizes @ sizes / (sizes.sum() or 1))


def rare_label_bias(predictions: Predictions, metric: Metric, model: str) -> float:
    """Quenouille's jackknife estimate of the bias of a mean over labels, averaged over the iterations or seeds.

    The score of a label with few rows is biased. A mean over many such labels keeps that bias, and loses its variance.
    """
    own, biases = predictions.of_model(model), []
    for start, end in pairwise(own.edges_for(metric)):
        truth, output = own.truth.take(slice(start, end)), own.by_model[model].take(slice(start, end))
        rises = metric.formula.without_each(truth, output) - metric.formula.overall(truth, output)
        biases.append(np.nansum(rises) * (1 - 1 / (end - start)))
    return float(np.mean(biases))
