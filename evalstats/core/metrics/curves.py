"""Areas under the ROC and precision-recall curves. Many classes take the mean of one against the rest."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray, compact, owners
from evalstats.core.metrics.formula import Formula, ratio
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


def orderings(target: Target, output: ModelPredictions, edges: IntArray | None = None) -> Iterator[Ordering]:
    """An ordering for the positive class of two, or for each of many."""
    edges = np.array([0, len(target.codes)]) if edges is None else edges
    for label in [target.scored_class] if len(target.classes) == 2 else range(len(target.classes)):
        scores = -output.ranking(label)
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

    def by_iteration(self, target: Target, output: ModelPredictions, edges: IntArray) -> FloatArray:
        return np.mean([self.area(rows.levels()) for rows in orderings(target, output, edges)], axis=0)

    def weighted(self, target: Target, output: ModelPredictions, weights: IntArray) -> FloatArray:
        return np.mean([self.area(rows.levels(weights))[:, 0] for rows in orderings(target, output)], axis=0)

    def without_each(self, target: Target, output: ModelPredictions) -> FloatArray:
        total, curves = np.zeros(len(target.codes)), 0
        for rows in orderings(target, output):
            level = owners(np.append(rows.firsts, len(total)))
            less_positive, less_negative = self.area_without(rows.levels())
            total[rows.order] += np.where(rows.positive, less_positive[level], less_negative[level])
            curves += 1
        return total / curves


class RocAuc(Curve):
    def area(self, levels: Levels) -> FloatArray:
        positives, negatives, _ = levels
        ordered_pairs = levels.total(negatives * (levels.so_far(positives) - positives / 2))
        return ratio(ordered_pairs, levels.total(positives) * levels.total(negatives))

    def area_without(self, levels: Levels) -> tuple[FloatArray, FloatArray]:
        positives, negatives, _ = levels
        all_positives, all_negatives = positives.sum(), negatives.sum()
        positives_above = positives.cumsum() - positives / 2
        negatives_below = all_negatives - negatives.cumsum() + negatives / 2
        ordered_pairs = (negatives * positives_above).sum()
        return (
            ratio(ordered_pairs - negatives_below, (all_positives - 1) * all_negatives),
            ratio(ordered_pairs - positives_above, all_positives * (all_negatives - 1)),
        )


class AveragePrecision(Curve):
    def area(self, levels: Levels) -> FloatArray:
        positives, negatives, _ = levels
        precision = ratio(levels.so_far(positives), levels.so_far(positives + negatives), 0)
        areas = ratio(levels.total(positives * precision), levels.total(positives))
        return np.where(levels.total(negatives) > 0, areas, np.nan)

    def area_without(self, levels: Levels) -> tuple[FloatArray, FloatArray]:
        positives, negatives, _ = levels
        found, called = positives.cumsum(), (positives + negatives).cumsum()
        terms = positives * found / called
        # Removing a row changes the precision at its level and below, and nothing above.
        above = terms.cumsum() - terms
        less_positive, less_negative = ratio(found - 1, called - 1, 0), ratio(found, called - 1, 0)
        return (
            ratio(above + _from_here_on(positives * less_positive) - less_positive, found[-1] - 1),
            ratio(above + _from_here_on(positives * less_negative), found[-1]),
        )


def _from_here_on(values: FloatArray) -> FloatArray:
    return values[::-1].cumsum()[::-1]
