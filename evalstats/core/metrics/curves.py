"""Areas under the ROC and precision-recall curves. Many classes take the mean of one against the rest."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray, compact, owners
from evalstats.core.metrics.formula import Formula
from evalstats.core.outcomes import ModelPredictions, Target


class Levels(NamedTuple):
    """Positive and negative rows at each distinct score, highest first, along the last axis."""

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
    firsts: IntArray  # the first position of each level
    starts: IntArray

    def levels(self, weights: IntArray | None = None) -> Levels:
        ordered = np.ones(len(self.order)) if weights is None else weights[:, self.order].astype(float)
        positives = ordered * self.positive
        parts = (positives, ordered - positives)
        if len(self.firsts) < len(self.order):
            parts = tuple(np.add.reduceat(part, self.firsts, axis=-1) for part in parts)  # type: ignore[assignment]
        return Levels(*parts, self.starts)


def orderings(target: Target, predictions: ModelPredictions, edges: IntArray | None = None) -> Iterator[Ordering]:
    """An ordering for the positive class of two, or for each of many."""
    edges = np.array([0, len(target.codes)]) if edges is None else edges
    for label in [target.scored_class] if len(target.classes) == 2 else range(len(target.classes)):
        scores = -predictions.ranking(label)
        order = np.argsort(scores)
        if len(edges) > 2:
            order = order[np.argsort(compact(owners(edges), len(edges))[order], kind="stable")]
        scores = scores[order]
        begins = np.append(True, scores[1:] != scores[:-1])
        begins[edges[:-1]] = True
        firsts = np.flatnonzero(begins)
        yield Ordering(order, target.codes[order] == label, firsts, np.searchsorted(firsts, edges[:-1]))


class Curve(Formula):
    @abstractmethod
    def area(self, levels: Levels) -> FloatArray: ...

    @abstractmethod
    def area_without(self, levels: Levels) -> tuple[FloatArray, FloatArray]:
        """The area without one positive row, and without one negative row, of each level."""

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        return np.mean([self.area(rows.levels()) for rows in orderings(target, predictions, edges)], axis=0)

    def weighted(self, target: Target, predictions: ModelPredictions, weights: IntArray) -> FloatArray:
        return np.mean([self.area(rows.levels(weights))[:, 0] for rows in orderings(target, predictions)], axis=0)

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        total, curves = np.zeros(len(target.codes)), 0
        for rows in orderings(target, predictions):
            level = owners(np.append(rows.firsts, len(total)))
            less_positive, less_negative = self.area_without(rows.levels())
            total[rows.order] += np.where(rows.positive, less_positive[level], less_negative[level])
            curves += 1
        return total / curves
