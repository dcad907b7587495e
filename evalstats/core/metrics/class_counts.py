"""Metrics that follow from three counts per class: rows in it, predictions of it, and right ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray, owners
from evalstats.core.metrics.formula import Formula
from evalstats.core.outcomes import ModelPredictions, Target

COUNTS_AT_ONCE = 200_000


class Counts(NamedTuple):
    """Each has a line per sample and a column per class. Rows count by their weight."""

    right: FloatArray
    true: FloatArray
    predicted: FloatArray


Summary = Callable[[Counts, int | None], FloatArray]


def count(target: Target, predictions: ModelPredictions, samples: IntArray | None = None) -> Counts:
    """The counts for each sample; `samples` says which one each row is in. By default all rows are one."""
    assert predictions.labels is not None
    shape = (1 if samples is None else int(samples.max()) + 1, len(target.classes))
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


def confusion(target: Target, predictions: ModelPredictions) -> IntArray:
    """Numbers of rows, with a line per true class and a column per predicted class."""
    classes = len(target.classes)
    return np.bincount(cell_of_each(target, predictions), minlength=classes**2).reshape(classes, classes)


def cell_of_each(target: Target, predictions: ModelPredictions) -> IntArray:
    assert predictions.labels is not None
    return target.codes.astype(np.intp) * len(target.classes) + predictions.labels


@dataclass(frozen=True)
class FromCounts(Formula):
    summary: Summary
    count: Callable[[Target, ModelPredictions, IntArray | None], Counts] = count

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        return self.summary(self.count(target, predictions, owners(edges) if len(edges) > 2 else None), target.positive)

    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        each_row = self.count(target, predictions, np.arange(len(target.codes)))
        return self.summary(Counts(*(times.astype(float) @ part for part in each_row)), target.positive)

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        totals = self.count(target, predictions, None)
        if target.weights is not None:
            return self._less_each(totals, target, predictions)
        # Rows in one cell of the confusion matrix all have the same effect.
        classes, cell_of_row = len(target.classes), cell_of_each(target, predictions)
        cells = np.flatnonzero(np.bincount(cell_of_row))
        values = np.empty(cells[-1] + 1)
        values[cells] = self._less_each(
            totals, replace(target, codes=cells // classes), ModelPredictions(cells % classes)
        )
        return values[cell_of_row]

    def _less_each(self, totals: Counts, target: Target, predictions: ModelPredictions) -> FloatArray:
        """The metric on the totals less each of these rows."""
        values, batch = np.empty(len(target.codes)), 1 + COUNTS_AT_ONCE // len(target.classes)
        for start in range(0, len(values), batch):
            rows = slice(start, start + batch)
            one = self.count(target.take(rows), predictions.take(rows), np.arange(len(values[rows])))
            rest = Counts(*(total - part for total, part in zip(totals, one, strict=True)))
            values[rows] = self.summary(rest, target.positive)
        return values
