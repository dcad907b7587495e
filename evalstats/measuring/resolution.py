"""A metric's resolution: the most that one further row, of any kind, could move it.

Where rows have weights, that row is of the weight that is typical of its class by weight.
"""

from contextlib import suppress
from dataclasses import replace
from math import inf

import numpy as np

from evalstats.constants import COARSE_DOUBT, DOUBT
from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.formulas import confusion_cells, ratio
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.predictions import Predictions
from evalstats.measuring.label_sets import resolution_of_sets

MOST_COUNTS = 1_000_000


def resolution(predictions: Predictions, metric: Metric, model: str) -> float:
    """What one row does to a typical iteration, times the share of iterations that test it."""
    if predictions.target.sets is not None:
        return resolution_of_sets(predictions, metric, model)
    own, probe = predictions.by_model[model], _Probe(predictions, metric)
    if metric.is_share:
        return probe.largest_share
    if metric.needs == "item_values":
        return probe.largest_share * _range_of_items(metric, own)
    if metric.needs == "labels":
        largest = max(probe.one_mistake(DOUBT), probe.one_more_row(own))
    elif metric.built_in:
        largest = probe.one_mistake(_doubt(predictions, metric, own))
    else:
        # Some functions, such as a calibration slope, fail or run wild on a flawless model.
        moves = [probe.one_surprise(own)]
        with suppress(EvalstatsError):
            moves.append(probe.one_mistake(_doubt(predictions, metric, own)))
        largest = min((move for move in moves if move > 1e-12), default=0.0)
    return largest * probe.share_tested


class _Probe:
    """Tries single rows on test sets like a typical iteration's."""

    def __init__(self, predictions: Predictions, metric: Metric) -> None:
        self.predictions, self.metric, self.truth = predictions, metric, predictions.truth
        self.iterations = len(predictions.edges_for(metric)) - 1
        self.share_tested = len(predictions.rows) / self.iterations / predictions.row_count
        # By class: the weight of a typical row, and how many such rows make up the class.
        self.row_weights: FloatArray = np.ones(len(predictions.class_counts))
        self.counts: FloatArray = predictions.class_counts.astype(float)
        if self.truth.weights is not None:
            tested = predictions.target.take(np.flatnonzero(np.bincount(predictions.rows)))
            assert tested.weights is not None
            totals, squares = (np.bincount(tested.codes, tested.weights**power, len(self.counts)) for power in (1, 2))
            self.row_weights, self.counts = ratio(squares, totals, 0), ratio(totals**2, squares, 0)

    @property
    def largest_share(self) -> float:
        """The share of all weight that one row has."""
        return float(self.row_weights.max() / (self.row_weights @ self.counts))

    def one_mistake(self, doubt: float) -> float:
        """The most that a flawless model loses by getting one row wrong."""
        present = np.flatnonzero(self.counts)
        true, predicted = self._weightiest_rows()
        true, predicted = true[true != predicted], predicted[true != predicted]
        times = _each_added(np.maximum(np.rint(self.counts[present] * self.share_tested), 1).astype(int), len(true))
        times[np.arange(1, len(times)), np.searchsorted(present, true)] -= 1
        return self._largest_move(np.append(present, true), np.append(present, predicted), times, doubt)

    def one_more_row(self, own: ModelPredictions) -> float:
        """The most that a row adds to a model's confusion matrix. Precision hangs on the few rows called positive."""
        true, predicted, totals = confusion_cells(self.truth, own, self.truth.weights)
        rows = np.rint(ratio(totals, self.iterations * self.row_weights[true], 0)).astype(int)
        true, predicted, rows = true[rows > 0], predicted[rows > 0], rows[rows > 0]
        if not 0 < len(true) * len(self.truth.classes) <= MOST_COUNTS:  # among so many, no one row weighs much
            return 0.0
        new_true, new_predicted = self._weightiest_rows()
        times = _each_added(rows, len(new_true))
        return self._largest_move(np.append(true, new_true), np.append(predicted, new_predicted), times, DOUBT)

    def one_surprise(self, own: ModelPredictions) -> float:
        """The most that a row adds to a model's first iteration, if it scores like the other classes' median row."""
        rows = np.arange(self.predictions.edges_for(self.metric)[1])
        true = np.unique(self._weightiest_rows()[0])
        copied = []
        for label in true:
            others = rows[self.truth.codes[rows] != label]
            others = others if len(others) else rows
            copied.append(others[np.argsort(own.ranking(label)[others], kind="stable")[len(others) // 2]])
        weights = None if self.truth.weights is None else np.append(self.truth.weights[rows], self.row_weights[true])
        target = replace(self.truth, codes=np.append(self.truth.codes[rows], true), weights=weights)
        times = _each_added(np.ones(len(rows), dtype=int), len(true))
        return _largest_change(self.metric.formula.weighted(target, own.take(np.append(rows, copied)), times))

    def _weightiest_rows(self) -> tuple[IntArray, IntArray]:
        """True and predicted classes of the rows that could matter most."""
        counts, present = self.counts, np.flatnonzero(self.counts)
        weighty = {int(present[counts[present].argmin()]), int(counts.argmax()), self.truth.scored_class, 0}
        weighty.add(int(self.row_weights.argmax()))
        true, predicted = np.array([(true, predicted) for true in weighty for predicted in weighty if counts[true]]).T
        return true, predicted

    def _largest_move(self, true: IntArray, predicted: IntArray, times: IntArray, doubt: float) -> float:
        weights = None if self.truth.weights is None else self.row_weights[true]
        target = replace(self.truth, codes=true, weights=weights)
        if self.metric.needs == "labels":
            own = ModelPredictions(predicted)
        else:
            own = ModelPredictions.nearly_sure(predicted, len(target.classes), doubt)
        return _largest_change(self.metric.formula.weighted(target, own, times))


def _each_added(counts: IntArray, added: int) -> IntArray:
    """How often each row counts: as it is, then with each further row in turn."""
    return np.hstack([np.tile(counts, (added + 1, 1)), np.eye(added + 1, added, k=-1, dtype=int)])


def _largest_change(values: FloatArray) -> float:
    return float(np.fmax.reduce(np.abs(values - values[0]), initial=0))


def _doubt(predictions: Predictions, metric: Metric, own: ModelPredictions) -> float:
    """The probability that the model might give to the true class of a row that it gets wrong."""
    assert own.scores is not None
    if metric.needs != "probabilities" or metric.traits.doubt != DOUBT:
        return min(metric.traits.doubt, DOUBT)
    if not own.scores.all():
        return COARSE_DOUBT
    if len(np.unique(own.scores[:, 0])) >= len(own.scores) / 2:
        return DOUBT
    # Retrained, a model with few distinct probabilities can come to give 0. A fitted one has shown its lowest.
    return COARSE_DOUBT if predictions.iterations > 1 else min(float(own.scores.min()), DOUBT)


def _range_of_items(metric: Metric, own: ModelPredictions) -> float:
    """How far apart two items' values can be. Without bounds, the values that were seen must do."""
    assert own.item_values is not None
    span = metric.bounds[1] - metric.bounds[0]
    if span < inf:
        return span
    return float(np.ptp(own.item_values) or abs(own.item_values[0]))
