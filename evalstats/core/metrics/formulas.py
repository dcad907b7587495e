"""How each kind of metric is computed: a mean over rows, counts by class, a curve, or a user's function.

NaN means that the true classes leave the metric undefined. Every formula honours the target's weights, as scikit-learn
does `sample_weight`, so a row of weight 0 is as good as absent.
"""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray, compact, owners
from evalstats.core.errors import EvalstatsError
from evalstats.core.outcomes import ModelPredictions, Selection, Target

SHARES_OF_HEAVIEST = (0.001, 0.3, 1)


class Formula(ABC):
    @abstractmethod
    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        """The metric on each run of rows between `edges`."""

    @abstractmethod
    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        """The metric once for each line of `times`, which says how often each row counts."""

    @abstractmethod
    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        """The metric on all rows but one, for each row."""

    def jump(self, target: Target, predictions: ModelPredictions) -> float:
        """The largest jump in the value that sampling variation could cause. Most metrics move smoothly."""
        return 0.0

    def bias(self, target: Target, predictions: ModelPredictions, edges: IntArray, units: IntArray) -> FloatArray:
        """In each iteration, how far sampling error could have raised the value. `units` were drawn independently."""
        return np.zeros(len(edges) - 1)

    def check_target(self, target: Target) -> None:
        """Refuse classes or weights that it cannot be computed on."""
        return

    def check_predictions(self, model: str, predictions: ModelPredictions) -> None:
        """Refuse predictions that it cannot be computed on."""
        return

    def overall(self, target: Target, predictions: ModelPredictions) -> float:
        return float(self.by_iteration(target, predictions, np.array([0, len(target.codes)]))[0])


def row_weights(target: Target, times: IntArray | None = None) -> FloatArray:
    """How much each row counts; with `times`, in each of its lines."""
    if target.weights is None:
        return np.ones(len(target.codes)) if times is None else times.astype(float)
    return target.weights if times is None else times * target.weights


def ratio(above: FloatArray | IntArray, below: FloatArray | IntArray, otherwise: float = np.nan) -> FloatArray:
    """above / below, with `otherwise` where that divides by zero."""
    result = np.full(np.broadcast_shapes(np.shape(above), np.shape(below)), otherwise, dtype=float)
    return np.divide(above, below, out=result, where=below != 0)


# Metrics that are the mean of a value per row.


@dataclass(frozen=True)
class RowMean(Formula):
    per_row: Callable[[Target, ModelPredictions], FloatArray]

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        values, starts = self.per_row(target, predictions), edges[:-1]
        if target.weights is None:
            return np.add.reduceat(values, starts) / np.diff(edges)
        return ratio(np.add.reduceat(values * target.weights, starts), np.add.reduceat(target.weights, starts))

    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        weights = row_weights(target, times)
        return ratio(weights @ self.per_row(target, predictions), weights.sum(axis=1))

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        values = self.per_row(target, predictions)
        if target.weights is None:
            return ratio(values.sum() - values, np.array(len(values) - 1))
        values = values * target.weights
        return ratio(values.sum() - values, target.weights.sum() - target.weights)


# Metrics that follow from three counts per class: its rows, its predictions and its right predictions. Each is a
# function of a few sums over the classes. Leaving a row out changes the terms of two classes only, so the jackknife
# takes time and memory in proportion to the rows plus the classes.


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


# Metrics of the ROC and precision-recall curves. With many classes, they are the mean of each against the rest.


class Levels(NamedTuple):
    """The weight of the positive and the negative rows at each distinct score, highest first, along the last axis."""

    positives: FloatArray
    negatives: FloatArray
    starts: IntArray  # the first level of each iteration

    def total(self, values: FloatArray) -> FloatArray:
        return np.add.reduceat(values, self.starts, axis=-1)

    def total_at_each(self, values: FloatArray) -> FloatArray:
        """At each level, the total of its iteration."""
        return np.repeat(self.total(values), np.diff(self.starts, append=values.shape[-1]), axis=-1)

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


# A user's metric, which is only a function of the true and the predicted values.


@dataclass(frozen=True)
class Custom(Formula):
    name: str
    function: Callable[..., float]
    takes_labels: bool
    takes_ranking: bool = False  # scores that need not be probabilities

    def by_iteration(self, target: Target, output: ModelPredictions, edges: IntArray) -> FloatArray:
        return np.array([self.on(target, output, slice(start, end)) for start, end in pairwise(edges)])

    def weighted(self, target: Target, output: ModelPredictions, times: IntArray) -> FloatArray:
        rows = np.arange(len(target.codes))
        return np.array([self.on(target, output, np.repeat(rows, each)) for each in times])

    def without_each(self, target: Target, output: ModelPredictions) -> FloatArray:
        rows = np.arange(len(target.codes))
        if self.takes_labels and target.weights is not None:
            return self._without_each_weighted(target, output, target.weights)
        # Rows in one cell of the confusion matrix all have the same effect.
        kinds = cell_of_each(target, output) if self.takes_labels else rows
        _, examples, kind_of_row = np.unique(kinds, return_index=True, return_inverse=True)
        return np.array([self.on(target, output, rows != row) for row in examples])[kind_of_row]

    def check_target(self, target: Target) -> None:
        if target.weights is None:
            return
        try:
            inspect.signature(self.function).bind_partial(sample_weight=None)
        except TypeError:
            raise EvalstatsError(
                f"The rows have weights, and the function of the metric {self.name!r} takes none. "
                "Write it as function(y_true, y_pred, sample_weight=None), and use them in it.",
                code="metric_takes_no_weights",
            ) from None

    def _without_each_weighted(self, target: Target, output: ModelPredictions, weights: FloatArray) -> FloatArray:
        """Within a cell of the confusion matrix, the influence per unit of weight changes slowly with the weight.

        So it is measured on a few rows of each cell, the heaviest among them, and interpolated for the others.
        """
        whole, cells, rows = self.overall(target, output), cell_of_each(target, output), np.arange(len(weights))
        values = np.full(len(rows), whole)
        for cell in np.unique(cells[weights > 0]):
            members = np.flatnonzero((cells == cell) & (weights > 0))
            distinct, firsts = np.unique(weights[members], return_index=True)
            picked = np.unique(np.searchsorted(distinct, distinct[-1] * np.array(SHARES_OF_HEAVIEST)))
            falls = np.array([whole - self.on(target, output, rows != row) for row in members[firsts[picked]]])
            values[members] -= weights[members] * np.interp(
                weights[members], distinct[picked], falls / distinct[picked]
            )
        return values

    def on(self, target: Target, output: ModelPredictions, rows: Selection) -> float:
        target, output = target.take(rows), output.take(rows)
        if target.weights is not None and not target.weights.any():
            return np.nan
        options = {} if target.weights is None else {"sample_weight": target.weights.copy()}
        try:
            # Thousands of resamples would repeat the same warning; what matters of them becomes a note.
            with warnings.catch_warnings(action="ignore"):
                value = float(self.function(target.classes[target.codes], self._predictions(target, output), **options))
        except Exception as error:
            if not target.has_every_class:
                return np.nan
            raise EvalstatsError(
                f"The metric {self.name!r} failed: {type(error).__name__}: {error}. "
                "Its function must take (y_true, y_pred) and return one number.",
                code="metric_failed",
            ) from error
        return value if np.isfinite(value) else np.nan

    def _predictions(self, target: Target, output: ModelPredictions) -> Any:
        if self.takes_labels:
            return target.classes[output.labels]
        assert output.scores is not None
        if len(target.classes) != 2:
            return output.scores.copy()
        if self.takes_ranking:
            return output.ranking(target.scored_class).copy()
        return output.scores[:, target.scored_class].copy()
