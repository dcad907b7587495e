"""What one model's predictions look like: its confusion matrix and its curves. No test rests on these.

All of them weigh the rows, and count a row once however many repeats or seeds predicted it.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.metrics.formulas import Counts, confusion_cells, orderings
from evalstats.core.metrics.of_labels import f1, precision, recall
from evalstats.core.predictions import Predictions

MOST_POINTS = 400
Curve = tuple[FloatArray, FloatArray]


def confusions(predictions: Predictions, model: str) -> tuple[IntArray, IntArray, FloatArray]:
    """The true class, predicted class and count of each cell that holds a row, for one pass over the tested rows."""
    own = predictions.of_model(model)
    return confusion_cells(own.truth, own.by_model[model], _weights_per_pass(own))


def confusion_matrix(predictions: Predictions, model: str) -> FloatArray:
    """For a few classes: a line per true class and a column per predicted class."""
    true, predicted, counts = confusions(predictions, model)
    matrix = np.zeros((len(predictions.target.classes),) * 2)
    matrix[true, predicted] = counts
    return matrix


def class_scores(predictions: Predictions, model: str) -> pd.DataFrame:
    """By class: precision, recall and F1 for one pass over the tested rows. NaN for a class without rows."""
    own, classes = predictions.of_model(model), len(predictions.target.classes)
    truth, labels, weights = own.truth.codes, own.by_model[model].labels, _weights_per_pass(own)
    assert labels is not None
    parts = ((truth, weights * (truth == labels)), (truth, weights), (labels, weights))
    counts = Counts(*(np.bincount(codes, each, classes).astype(float)[None] for codes, each in parts))
    scores = {"precision": precision, "recall": recall, "f1": f1}
    return pd.DataFrame({name: np.where(counts.true > 0, score(counts), np.nan)[0] for name, score in scores.items()})


def class_shares(predictions: Predictions) -> FloatArray:
    """Each class's share of the tested rows."""
    totals = np.bincount(predictions.truth.codes, _weights_per_pass(predictions), len(predictions.target.classes))
    return totals / totals.sum()


def has_curves(predictions: Predictions) -> bool:
    """Whether the test rows of some iteration hold every class."""
    return bool(_complete_iterations(predictions))


def roc_curve(predictions: Predictions, model: str) -> Curve:
    """False and true positive rates. The area under the curve is the mean ROC AUC."""

    def points(true_positives: FloatArray, false_positives: FloatArray) -> Curve:
        return np.append(0, false_positives / false_positives[-1]), np.append(0, true_positives / true_positives[-1])

    false_positive_rates, true_positive_rates = _mean_curve(predictions, model, points)
    return np.append(0, false_positive_rates), np.append(0, true_positive_rates)


def precision_recall_curve(predictions: Predictions, model: str) -> Curve:
    """Recall and precision, in steps. The area under the curve is the mean average precision."""

    def points(true_positives: FloatArray, false_positives: FloatArray) -> Curve:
        recalls = np.repeat(true_positives / true_positives[-1], 2)
        return np.append(0, recalls[:-1]), np.repeat(true_positives / (true_positives + false_positives), 2)

    return _mean_curve(predictions, model, points)


def net_benefits(predictions: Predictions, model: str, thresholds: FloatArray) -> FloatArray:
    """For two classes: the net benefit of acting on the rows whose probability reaches each rising threshold."""
    own, positive = predictions.of_model(model), predictions.target.scored_class
    scores, weights = own.by_model[model].scores, _weights_per_pass(own)
    assert scores is not None
    reached = np.searchsorted(thresholds, scores[:, positive], side="right")
    true_positives, false_positives = (
        np.bincount(reached, weights * rows, len(thresholds) + 1)[:0:-1].cumsum()[::-1] / weights.sum()
        for rows in (own.truth.codes == positive, own.truth.codes != positive)
    )
    return _net_benefit(true_positives, false_positives, thresholds)


def net_benefits_of_all(predictions: Predictions, thresholds: FloatArray) -> FloatArray:
    """The net benefit of acting on every row."""
    share = class_shares(predictions)[predictions.target.scored_class]
    return _net_benefit(share, 1 - share, thresholds)


def _net_benefit(true_positives: FloatArray, false_positives: FloatArray, thresholds: FloatArray) -> FloatArray:
    return true_positives - false_positives * thresholds / (1 - thresholds)


def _weights_per_pass(predictions: Predictions) -> FloatArray:
    """Each prediction's part of its row's weight."""
    parts = 1 / np.bincount(predictions.rows)[predictions.rows]
    return parts if predictions.truth.weights is None else parts * predictions.truth.weights


def _complete_iterations(predictions: Predictions) -> list[slice]:
    """The iterations that hold every class. Leave-one-out's predictions count as one."""
    edges = predictions.edges[[0, -1]] if predictions.leaves_one_out else predictions.edges
    iterations = (slice(start, end) for start, end in pairwise(edges))
    return [rows for rows in iterations if predictions.truth.take(rows).has_every_class]


def _mean_curve(predictions: Predictions, model: str, points: Callable[[FloatArray, FloatArray], Curve]) -> Curve:
    """The mean height of the curves of all iterations and classes.

    Each iteration has a curve of its own, because the scores of separate fits are not on one scale.
    """
    own, grid = predictions.of_model(model), np.linspace(0, 1, MOST_POINTS)
    heights = []
    for rows in _complete_iterations(own):
        for ordering in orderings(own.truth.take(rows), own.by_model[model].take(rows)):
            positives, negatives, _ = ordering.levels()
            weighty = positives + negatives > 0
            x, y = points(positives[weighty].cumsum(), negatives[weighty].cumsum())
            heights.append(np.interp(grid, x, y))
    if len(heights) == 1 and len(x) <= MOST_POINTS:
        return x, y
    return grid, np.mean(heights, axis=0)
