"""Metrics that follow from three counts per class: rows in it, predictions of it, and right ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray, owners
from evalstats.core.metrics.formula import Formula
from evalstats.core.outcomes import ModelPredictions, Target


class Counts(NamedTuple):
    """Each has a line per sample and a column per class."""

    right: FloatArray
    true: FloatArray
    predicted: FloatArray


Summary = Callable[[Counts, int | None], FloatArray]


def count(target: Target, predictions: ModelPredictions, samples: IntArray | None = None) -> Counts:
    """The counts for each sample; `samples` says which one each row is in. By default all rows are one."""
    assert predictions.labels is not None
    samples = np.zeros(len(target.codes), dtype=int) if samples is None else samples
    shape = (int(samples.max()) + 1, len(target.classes))
    true, predicted = samples * shape[1] + target.codes, samples * shape[1] + predictions.labels
    cells = (true[true == predicted], true, predicted)
    return Counts(*(np.bincount(c, minlength=shape[0] * shape[1]).reshape(shape).astype(float) for c in cells))


def confusion(target: Target, predictions: ModelPredictions) -> IntArray:
    """Counts with a line per true class and a column per predicted class."""
    classes = len(target.classes)
    return np.bincount(cell_of_each(target, predictions), minlength=classes**2).reshape(classes, classes)


def cell_of_each(target: Target, predictions: ModelPredictions) -> IntArray:
    assert predictions.labels is not None
    return target.codes.astype(np.intp) * len(target.classes) + predictions.labels


@dataclass(frozen=True)
class FromCounts(Formula):
    summary: Summary

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        return self.summary(count(target, predictions, owners(edges)), target.positive)

    def weighted(self, target: Target, predictions: ModelPredictions, weights: IntArray) -> FloatArray:
        each_row = count(target, predictions, np.arange(len(target.codes)))
        return self.summary(Counts(*(weights.astype(float) @ part for part in each_row)), target.positive)

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        classes = len(target.classes)
        # Rows in one cell of the confusion matrix all have the same effect.
        cell_of_row = cell_of_each(target, predictions)
        cells = np.flatnonzero(np.bincount(cell_of_row))
        totals = count(target, predictions)
        values = np.empty(cells[-1] + 1)
        for batch in np.array_split(cells, 1 + len(cells) * classes // 1_000_000):
            one = count(
                Target(target.classes, batch // classes), ModelPredictions(batch % classes), np.arange(len(batch))
            )
            rest = Counts(*(total - part for total, part in zip(totals, one, strict=True)))
            values[batch] = self.summary(rest, target.positive)
        return values[cell_of_row]
