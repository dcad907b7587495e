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

    def by_iteration(self, target: Target, output: ModelPredictions, edges: IntArray) -> FloatArray:
        return np.add.reduceat(self.per_row(target, output), edges[:-1]) / np.diff(edges)

    def weighted(self, target: Target, output: ModelPredictions, weights: IntArray) -> FloatArray:
        return weights @ self.per_row(target, output) / weights.sum(axis=1)

    def without_each(self, target: Target, output: ModelPredictions) -> FloatArray:
        values = self.per_row(target, output)
        return ratio(values.sum() - values, np.array(len(values) - 1))


def wrong(target: Target, output: ModelPredictions) -> FloatArray:
    return np.asarray(output.labels != target.codes, dtype=float)


def right(target: Target, output: ModelPredictions) -> FloatArray:
    return np.asarray(output.labels == target.codes, dtype=float)


def log_loss(target: Target, output: ModelPredictions) -> FloatArray:
    assert output.scores is not None
    tiny = np.finfo(output.scores.dtype).eps
    return -np.log(np.clip(_true_class_scores(target, output), tiny, 1 - tiny).astype(float))


def brier(target: Target, output: ModelPredictions) -> FloatArray:
    assert output.scores is not None
    if len(target.classes) == 2:
        return (output.scores[:, target.scored_class].astype(float) - (target.codes == target.scored_class)) ** 2
    misses = output.scores.astype(float)
    misses[np.arange(len(misses)), target.codes] -= 1
    return np.einsum("ij,ij->i", misses, misses)


def _true_class_scores(target: Target, output: ModelPredictions) -> FloatArray:
    assert output.scores is not None
    return output.scores[np.arange(len(target.codes)), target.codes]
