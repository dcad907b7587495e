"""Metrics that follow from three counts per class: rows in it, predictions of it, and right ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray, owners
from evalstats.core.metrics.formula import Formula, ratio
from evalstats.core.outcomes import ModelPredictions, Target


class Counts(NamedTuple):
    """Each has a line per sample and a column per class."""

    right: FloatArray
    true: FloatArray
    predicted: FloatArray


PerClass = Callable[[Counts], FloatArray]
Summary = Callable[[Counts, int | None], FloatArray]


def count(target: Target, output: ModelPredictions, samples: IntArray | None = None) -> Counts:
    """The counts for each sample; `samples` says which one each row is in. By default all rows are one."""
    assert output.labels is not None
    samples = np.zeros(len(target.codes), dtype=int) if samples is None else samples
    shape = (int(samples.max()) + 1, len(target.classes))
    true, predicted = samples * shape[1] + target.codes, samples * shape[1] + output.labels
    cells = (true[true == predicted], true, predicted)
    return Counts(*(np.bincount(c, minlength=shape[0] * shape[1]).reshape(shape).astype(float) for c in cells))


def confusion(target: Target, output: ModelPredictions) -> IntArray:
    """Counts with a line per true class and a column per predicted class."""
    classes = len(target.classes)
    return np.bincount(cell_of_each(target, output), minlength=classes**2).reshape(classes, classes)


def cell_of_each(target: Target, output: ModelPredictions) -> IntArray:
    assert output.labels is not None
    return target.codes.astype(np.intp) * len(target.classes) + output.labels


@dataclass(frozen=True)
class FromCounts(Formula):
    summary: Summary

    def by_iteration(self, target: Target, output: ModelPredictions, edges: IntArray) -> FloatArray:
        return self.summary(count(target, output, owners(edges)), target.positive)

    def weighted(self, target: Target, output: ModelPredictions, weights: IntArray) -> FloatArray:
        each_row = count(target, output, np.arange(len(target.codes)))
        return self.summary(Counts(*(weights.astype(float) @ part for part in each_row)), target.positive)

    def without_each(self, target: Target, output: ModelPredictions) -> FloatArray:
        classes = len(target.classes)
        # Rows in one cell of the confusion matrix all have the same effect.
        cell_of_row = cell_of_each(target, output)
        cells = np.flatnonzero(np.bincount(cell_of_row))
        totals = count(target, output)
        values = np.empty(cells[-1] + 1)
        for batch in np.array_split(cells, 1 + len(cells) * classes // 1_000_000):
            one = count(
                Target(target.classes, batch // classes), ModelPredictions(batch % classes), np.arange(len(batch))
            )
            rest = Counts(*(total - part for total, part in zip(totals, one, strict=True)))
            values[batch] = self.summary(rest, target.positive)
        return values[cell_of_row]


def precision(counts: Counts) -> FloatArray:
    return ratio(counts.right, counts.predicted, 0)


def recall(counts: Counts) -> FloatArray:
    return ratio(counts.right, counts.true, 0)


def f1(counts: Counts) -> FloatArray:
    return ratio(2 * counts.right, counts.true + counts.predicted, 0)


def of_positive(per_class: PerClass, counts: Counts, positive: int | None) -> FloatArray:
    return np.where(counts.true[:, positive] > 0, per_class(counts)[:, positive], np.nan)


def macro(per_class: PerClass, counts: Counts, positive: int | None) -> FloatArray:
    return ratio(per_class(counts).sum(axis=1), (counts.true + counts.predicted > 0).sum(axis=1))


def weighted(per_class: PerClass, counts: Counts, positive: int | None) -> FloatArray:
    return ratio((per_class(counts) * counts.true).sum(axis=1), counts.true.sum(axis=1))


def balanced_accuracy(counts: Counts, positive: int | None) -> FloatArray:
    return _given_two_classes(counts, ratio(recall(counts).sum(axis=1), (counts.true > 0).sum(axis=1)))


def matthews_corrcoef(counts: Counts, positive: int | None) -> FloatArray:
    squared_rows = counts.true.sum(axis=1) ** 2
    spread = (squared_rows - (counts.true**2).sum(axis=1)) * (squared_rows - (counts.predicted**2).sum(axis=1))
    return _given_two_classes(counts, ratio(_beyond_chance(counts), np.sqrt(spread), 0))


def cohen_kappa(counts: Counts, positive: int | None) -> FloatArray:
    room = counts.true.sum(axis=1) ** 2 - (counts.true * counts.predicted).sum(axis=1)
    return _given_two_classes(counts, ratio(_beyond_chance(counts), room))


def _beyond_chance(counts: Counts) -> FloatArray:
    return counts.right.sum(axis=1) * counts.true.sum(axis=1) - (counts.true * counts.predicted).sum(axis=1)


def _given_two_classes(counts: Counts, values: FloatArray) -> FloatArray:
    return np.where((counts.true > 0).sum(axis=1) > 1, values, np.nan)
