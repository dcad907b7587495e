"""The highest recall among the thresholds that reach a given specificity or precision on the test rows."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.metrics.curves import Curve, Levels, Ordering, ordering
from evalstats.core.metrics.formula import ratio
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import ModelPredictions, Target

ROUNDING = 1e-12  # 9 of 10 reaches 0.9
# Equally likely amounts of luck, in standard errors.
LUCK = np.array([NormalDist().inv_cdf((number + 0.5) / 40) for number in range(40)])


@dataclass(frozen=True)
class RecallAt(Curve):
    """A threshold qualifies where its surplus, a sum over the rows, is not below zero."""

    required: float

    @abstractmethod
    def surplus(self, found: FloatArray, false: FloatArray, negatives: FloatArray) -> FloatArray:
        """From the weight of the positives called positive, of the negatives called so, and of all negatives."""

    @abstractmethod
    def surplus_variance(self, rows: Ordering) -> FloatArray:
        """At each level, if it only just qualified."""

    def curves(self, target: Target, predictions: ModelPredictions, edges: IntArray | None) -> Iterator[Ordering]:
        yield ordering(target, predictions, target.scored_class, edges)

    def value(self, levels: Levels) -> FloatArray:
        found = np.where(self._surpluses(levels) >= 0, levels.so_far(levels.positives), 0)
        recall = ratio(np.maximum.reduceat(found, levels.starts, axis=-1), levels.total(levels.positives))
        return np.where(levels.total(levels.negatives) > 0, np.minimum(recall, 1), np.nan)

    def value_without(self, rows: Ordering) -> FloatArray:
        """As a smooth curve would give it.

        Leaving one row out moves the threshold by a whole row or not at all, so a plain jackknife never settles on
        the right variance. Instead, each row takes its part of what the luck of the threshold does to recall.
        """
        levels, level = rows.levels(), rows.level
        positives, recall = levels.positives.sum(), self.value(levels)[0]
        if np.isnan(recall):
            return np.full(len(level), np.nan)
        reached = self._levels_called(rows, np.append(0, LUCK))
        recalls = np.append(0, levels.positives.cumsum())[reached[1:]] / positives
        spread = recalls @ LUCK / (LUCK @ LUCK)  # the recall that one standard error of luck is worth

        own = rows.weights * rows.positive
        at_threshold = ratio(own * ((level < reached[0]) - recall), positives - own, 0)
        parts = self._parts_of_surplus(rows, level < reached[0])
        if not reached[0] or not parts.any():
            parts = self._parts_of_surplus(rows, level < max(reached.max(), 1))
        return recall - at_threshold - spread * ratio(parts, np.sqrt(parts @ parts), 0)

    def jump(self, target: Target, predictions: ModelPredictions) -> float:
        """Rows of equal score qualify all together or not at all."""
        rows = ordering(target, predictions, target.scored_class)
        levels = rows.levels()
        if np.isnan(self.value(levels)[0]):
            return 0.0
        tied = levels.positives - np.maximum.reduceat(rows.weights * rows.positive, rows.firsts)
        fewest, most = self._levels_called(rows, LUCK[[0, -1]])
        return float(tied[fewest:most].max(initial=0) / levels.positives.sum())

    def _levels_called(self, rows: Ordering, luck: FloatArray) -> IntArray:
        """For each amount of luck, the number of levels that the lowest qualifying threshold calls positive."""
        margins = ratio(self._surpluses(rows.levels()), np.sqrt(self.surplus_variance(rows)), 0)
        best_from_here = np.maximum.accumulate(margins[::-1])[::-1]
        return np.searchsorted(-best_from_here, luck, side="right")

    def _surpluses(self, levels: Levels) -> FloatArray:
        lengths = np.diff(levels.starts, append=levels.negatives.shape[-1])
        negatives = np.repeat(levels.total(levels.negatives), lengths, axis=-1)
        found, false = levels.so_far(levels.positives), levels.so_far(levels.negatives)
        return self.surplus(found, false, negatives) + ROUNDING * (found + negatives)

    def _parts_of_surplus(self, rows: Ordering, called: BoolArray) -> FloatArray:
        positive, negative = rows.weights * rows.positive, rows.weights * ~rows.positive
        parts = self.surplus(positive * called, negative * called, negative)
        counted = rows.weights * (parts != 0)
        centred = parts - counted * ratio(parts.sum(), counted.sum(), 0)
        # Where all rows that count are alike, only the sign of their part is known.
        return centred if np.abs(centred).sum() > 1e-9 * np.abs(parts).sum() else parts


class RecallAtSpecificity(RecallAt):
    def surplus(self, found: FloatArray, false: FloatArray, negatives: FloatArray) -> FloatArray:
        return (1 - self.required) * negatives - false

    def surplus_variance(self, rows: Ordering) -> FloatArray:
        return np.full(len(rows.firsts), self.required * (1 - self.required) * (rows.weights**2 @ ~rows.positive))


class RecallAtPrecision(RecallAt):
    def surplus(self, found: FloatArray, false: FloatArray, negatives: FloatArray) -> FloatArray:
        return (1 - self.required) * found - self.required * false

    def surplus_variance(self, rows: Ordering) -> FloatArray:
        called = np.add.reduceat(rows.weights, rows.firsts).cumsum()
        positive, negative = (_typical(rows.weights[side]) for side in (rows.positive, ~rows.positive))
        precision = self.required
        return called * precision * (1 - precision) * ((1 - precision) * positive + precision * negative)


def _typical(weights: FloatArray) -> float:
    return float(weights @ weights / weights.sum())


def recall_at_specificity(name: str, specificity: float) -> Metric:
    return _metric(name, RecallAtSpecificity(specificity), "specificity")


def recall_at_precision(name: str, precision: float) -> Metric:
    return _metric(name, RecallAtPrecision(precision), "precision")


def _metric(name: str, formula: RecallAt, fixed: str) -> Metric:
    traits = Traits(about_positive=True, picks_threshold=True, training_weight=1.0)
    label = f"recall at {100 * formula.required:g}% {fixed}"
    return Metric(name, formula, True, needs="scores", bounds=(0, 1), label=label, traits=traits)
