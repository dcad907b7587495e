"""Metrics that are the mean of a value per row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.metrics.formula import Formula, ratio
from evalstats.core.outcomes import ModelPredictions, Target


@dataclass(frozen=True)
class RowMean(Formula):
    per_row: Callable[[Target, ModelPredictions], FloatArray]

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        return np.add.reduceat(self.per_row(target, predictions), edges[:-1]) / np.diff(edges)

    def weighted(self, target: Target, predictions: ModelPredictions, weights: IntArray) -> FloatArray:
        return weights @ self.per_row(target, predictions) / weights.sum(axis=1)

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        values = self.per_row(target, predictions)
        return ratio(values.sum() - values, np.array(len(values) - 1))
