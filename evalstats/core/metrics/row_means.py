"""Metrics that are the mean of a value per row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.metrics.formula import Formula, ratio, row_weights
from evalstats.core.outcomes import ModelPredictions, Target


@dataclass(frozen=True)
class RowMean(Formula):
    per_row: Callable[[Target, ModelPredictions], FloatArray]

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        values, starts = self.per_row(target, predictions), edges[:-1]
        if target.weights is None:
            return np.add.reduceat(values, starts) / np.diff(edges)
        return ratio(np.add.reduceat(values * target.weights, starts), np.add.reduceat(target.weights, starts))

    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        weights = row_weights(target, times)
        return ratio(weights @ self.per_row(target, predictions), weights.sum(axis=1))

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        values = self.per_row(target, predictions)
        if target.weights is None:
            return ratio(values.sum() - values, np.array(len(values) - 1))
        values = values * target.weights
        return ratio(values.sum() - values, target.weights.sum() - target.weights)
