"""Metrics of the ROC and precision-recall curves. Many classes take the mean of one against the rest."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray, compact, owners
from evalstats.core.metrics.formula import Formula, row_weights
from evalstats.core.outcomes import ModelPredictions, Target


class Levels(NamedTuple):
    """The weight of the positive and the negative rows at each distinct score, highest first, along the last axis."""

    positives: FloatArray
    negatives: FloatArray
    starts: IntArray  # the first level of each iteration

    def total(self, values: FloatArray) -> FloatArray:
        return np.add.reduceat(values, self.starts, axis=-1)

    def so_far(self, values: FloatArray) -> FloatArray:
        """The running total within each iteration."""
        running = values.cumsum(axis=-1)
        if len(self.starts) == 1:
            return running
        lengths = np.diff(self.starts, append=values.shape[-1])
        return running - np.repeat((running - values)[..., self.starts], lengths, axis=-1)


@dataclass(frozen=True)
class Ordering:
    """Rows by iteration, then by falling score."""

    order: IntArray
    positive: BoolArray  # in that order
    weights: FloatArray  # in that order
    firsts: IntArray  # the first position of each level
    starts: IntArray

    @property
    def level(self) -> IntArray:
        """The level of each row, in that order."""
        return owners(np.append(self.firsts, len(self.order)))

    def levels(self, times: IntArray | None = None) -> Levels:
        ordered = self.weights if times is None else times[:, self.order] * self.weights
        positives = ordered * self.positive
        parts = (positives, ordered - positives)
        if len(self.firsts) < len(self.order):
            parts = tuple(np.add.reduceat(part, self.firsts, axis=-1) for part in parts)  # type: ignore[assignment]
        return Levels(*parts, self.starts)


def ordering(target: Target, predictions: ModelPredictions, label: int, edges: IntArray | None = None) -> Ordering:
    """For one class against the rest."""
    edges = np.array([0, len(target.codes)]) if edges is None else edges
    scores = -predictions.ranking(label)
    order = np.argsort(scores)
    if len(edges) > 2:
        order = order[np.argsort(compact(owners(edges), len(edges))[order], kind="stable")]
    scores = scores[order]
    begins = np.append(True, scores[1:] != scores[:-1])
    begins[edges[:-1]] = True
    firsts = np.flatnonzero(begins)
    weights = row_weights(target) if target.weights is None else target.weights[order]
    return Ordering(order, target.codes[order] == label, weights, firsts, np.searchsorted(firsts, edges[:-1]))


def orderings(target: Target, predictions: ModelPredictions, edges: IntArray | None = None) -> Iterator[Ordering]:
    """An ordering for the positive class of two, or for each of many."""
    for label in [target.scored_class] if len(target.classes) == 2 else target.real_classes:
        yield ordering(target, predictions, label, edges)


class Curve(Formula):
    @abstractmethod
    def value(self, levels: Levels) -> FloatArray:
        """The metric in each iteration."""

    @abstractmethod
    def value_without(self, rows: Ordering) -> FloatArray:
        """The metric without each row, in the ordering's order."""

    def curves(self, target: Target, predictions: ModelPredictions, edges: IntArray | None) -> Iterator[Ordering]:
        """Those that the metric is the mean of."""
        return orderings(target, predictions, edges)

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        return np.mean([self.value(rows.levels()) for rows in self.curves(target, predictions, edges)], axis=0)

    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        curves = self.curves(target, predictions, None)
        return np.mean([self.value(rows.levels(times))[:, 0] for rows in curves], axis=0)

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        total, curves = np.zeros(len(target.codes)), 0
        for rows in self.curves(target, predictions, None):
            total[rows.order] += self.value_without(rows)
            curves += 1
        return total / curves
