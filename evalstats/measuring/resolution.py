"""A metric's resolution: the most that one further row, of any kind, could move it."""

import numpy as np

from evalstats.core.arrays import IntArray
from evalstats.core.metrics.class_counts import confusion
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import DOUBT, ModelPredictions, Target
from evalstats.core.predictions import Predictions

# Trees and neighbours give shares of a few rows as probabilities, and so can be wrong with no doubt at all.
COARSE_DOUBT = 1e-15
MOST_COUNTS = 1_000_000


def resolution(predictions: Predictions, metric: Metric, model: str) -> float:
    """What one row does to a typical iteration, times the share of iterations that test it."""
    if metric.traits.share_of:
        return 1 / predictions.row_count
    own, iterations = predictions.by_model[model], len(predictions.edges_for(metric)) - 1
    rows_tested = len(predictions.rows) / iterations
    counts = np.maximum(
        np.rint(predictions.class_counts * rows_tested / predictions.row_count), predictions.class_counts > 0
    )
    doubt = COARSE_DOUBT if metric.needs == "probabilities" and _is_coarse(own) else DOUBT
    largest = _one_mistake(predictions, metric, counts.astype(int), doubt)
    if metric.needs == "labels":
        typical = np.rint(confusion(predictions.truth, own) / iterations).astype(int)
        largest = max(largest, _one_more_row(predictions, metric, typical))
    return largest * rows_tested / predictions.row_count


def _one_mistake(predictions: Predictions, metric: Metric, counts: IntArray, doubt: float) -> float:
    """The most that a flawless model loses by getting one row wrong."""
    present = np.flatnonzero(counts)
    true, predicted = _weightiest_rows(predictions)
    true, predicted = true[true != predicted], predicted[true != predicted]
    weights = _each_added(counts[present], len(true))
    weights[np.arange(1, len(weights)), np.searchsorted(present, true)] -= 1
    return _largest_move(predictions, metric, np.append(present, true), np.append(present, predicted), weights, doubt)


def _one_more_row(predictions: Predictions, metric: Metric, matrix: IntArray) -> float:
    """The most that a row adds to this confusion matrix. Precision, for one, hangs on the few rows called positive."""
    true, predicted = np.nonzero(matrix)
    if not 0 < len(true) * len(matrix) <= MOST_COUNTS:  # among so many classes, no one row weighs much
        return 0.0
    new_true, new_predicted = _weightiest_rows(predictions)
    weights = _each_added(matrix[true, predicted], len(new_true))
    return _largest_move(
        predictions, metric, np.append(true, new_true), np.append(predicted, new_predicted), weights, DOUBT
    )


def _weightiest_rows(predictions: Predictions) -> tuple[IntArray, IntArray]:
    """True and predicted classes of the rows that could matter most."""
    counts = predictions.class_counts
    present = np.flatnonzero(counts)
    weighty = {int(present[counts[present].argmin()]), int(counts.argmax()), predictions.truth.scored_class, 0}
    true, predicted = np.array([(true, predicted) for true in weighty for predicted in weighty if counts[true]]).T
    return true, predicted


def _each_added(counts: IntArray, added: int) -> IntArray:
    """Weights: the counts as they are, then with each further row in turn."""
    return np.hstack([np.tile(counts, (added + 1, 1)), np.eye(added + 1, added, k=-1, dtype=int)])


def _largest_move(
    predictions: Predictions, metric: Metric, true: IntArray, predicted: IntArray, weights: IntArray, doubt: float
) -> float:
    target = Target(predictions.truth.classes, true, predictions.truth.positive)
    values = metric.formula.weighted(
        target, ModelPredictions.nearly_sure(predicted, len(target.classes), doubt), weights
    )
    return float(np.fmax.reduce(np.abs(values - values[0]), initial=0))


def _is_coarse(own: ModelPredictions) -> bool:
    assert own.scores is not None
    return not own.scores.all() or len(np.unique(own.scores[:, 0])) < len(own.scores) / 2
