"""Metrics that follow from three counts per class: rows in it, predictions of it, and right ones.

Each is a function of a few sums over the classes. Leaving a row out changes the terms of two classes only, so the
jackknife takes time and memory in proportion to the rows plus the classes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray, owners
from evalstats.core.metrics.formula import Formula, row_weights
from evalstats.core.outcomes import ModelPredictions, Target


class Counts(NamedTuple):
    """Each has a line per sample and a column per class. Rows count by their weight."""

    right: FloatArray
    true: FloatArray
    predicted: FloatArray


# What each class adds to each sum, from its counts and its position in the target's classes.
Terms = Callable[[Counts, IntArray, Target], Sequence[FloatArray | BoolArray]]


def count(target: Target, predictions: ModelPredictions, samples: IntArray | None = None, size: int = 0) -> Counts:
    """The counts for each of `size` samples; `samples` says which one each row is in. By default all rows are one."""
    assert predictions.labels is not None
    shape = (1 if samples is None else size or int(samples.max()) + 1, len(target.classes))
    true, predicted, weights = target.codes, predictions.labels, target.weights
    if samples is not None and shape[0] > 1:
        true, predicted = samples * shape[1] + true, samples * shape[1] + predicted

    def total(cells: IntArray, weights: FloatArray | None) -> FloatArray:
        return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).astype(float)

    right = true == predicted
    return Counts(
        total(true[right], None if weights is None else weights[right]), total(true, weights), total(predicted, weights)
    )


def against_the_rest(target: Target, predictions: ModelPredictions) -> ModelPredictions:
    """For the positive class against all others: an answer that is no class is a false alarm on a negative row."""
    if target.invalid is None:
        return predictions
    assert predictions.labels is not None
    false_alarm = (predictions.labels == target.invalid) & (target.codes != target.positive)
    return replace(predictions, labels=np.where(false_alarm, target.scored_class, predictions.labels))


def cell_of_each(target: Target, predictions: ModelPredictions) -> IntArray:
    assert predictions.labels is not None
    return target.codes.astype(np.intp) * len(target.classes) + predictions.labels


def confusion_cells(
    target: Target, predictions: ModelPredictions, weights: FloatArray | None
) -> tuple[IntArray, IntArray, FloatArray]:
    """The true class, predicted class and total weight of each cell of the confusion matrix that holds a row."""
    cells, cell_of_row = _occupied_cells(target, predictions)
    true, predicted = np.divmod(cells, len(target.classes))
    return true, predicted, np.bincount(cell_of_row, weights).astype(float)


def _occupied_cells(target: Target, predictions: ModelPredictions) -> tuple[IntArray, IntArray]:
    """The cells that hold a row, in order, and each row's position among them."""
    cell_of_row = cell_of_each(target, predictions)
    if len(target.classes) ** 2 > len(cell_of_row):
        return np.unique(cell_of_row, return_inverse=True)
    occupied = np.bincount(cell_of_row) > 0  # with few classes, counting is faster than sorting
    return np.flatnonzero(occupied), (np.cumsum(occupied) - 1)[cell_of_row]


@dataclass(frozen=True)
class FromCounts(Formula):
    terms: Terms
    summary: Callable[..., FloatArray]  # the metric, from the sums of the terms over the classes
    relabel: Callable[[Target, ModelPredictions], ModelPredictions] = lambda _, predictions: predictions

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        counts = count(target, self.relabel(target, predictions), owners(edges) if len(edges) > 2 else None)
        return self.summary(*self._sums(counts, target))

    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        samples, rows = np.nonzero(times)
        drawn = replace(target, codes=target.codes[rows], weights=row_weights(target, times)[samples, rows])
        counts = count(drawn, self.relabel(target, predictions).take(rows), samples, len(times))
        return self.summary(*self._sums(counts, target))

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        predictions = self.relabel(target, predictions)
        assert predictions.labels is not None
        totals = count(target, predictions)
        if target.weights is not None:
            return self._less_each(totals, target, target.codes, predictions.labels, target.weights)
        # Rows in one cell of the confusion matrix all have the same effect.
        cells, cell_of_row = _occupied_cells(target, predictions)
        true, predicted = np.divmod(cells, len(target.classes))
        return self._less_each(totals, target, true, predicted, np.ones(len(cells)))[cell_of_row]

    def _less_each(
        self, totals: Counts, target: Target, true: IntArray, predicted: IntArray, weights: FloatArray
    ) -> FloatArray:
        """The metric on the totals less each of these rows."""
        right, wrong, nothing = weights * (true == predicted), weights * (true != predicted), np.zeros(len(weights))
        sums = self._sums(totals, target)
        for labels, removed in ((true, Counts(right, weights, right)), (predicted, Counts(nothing, nothing, wrong))):
            before = Counts(*(total[0, labels] for total in totals))
            after = Counts(*(total - part for total, part in zip(before, removed, strict=True)))
            sums = sums + (self._terms(after, labels, target) - self._terms(before, labels, target))
        return self.summary(*sums)

    def _sums(self, counts: Counts, target: Target) -> FloatArray:
        """A line per sum and a column per sample."""
        return self._terms(counts, np.arange(len(target.classes)), target).sum(axis=-1)

    def _terms(self, counts: Counts, labels: IntArray, target: Target) -> FloatArray:
        return np.array(self.terms(counts, labels, target), dtype=float)
