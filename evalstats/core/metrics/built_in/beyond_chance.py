"""Metrics of labels on which guessing scores the same, whatever the classes' shares."""

from functools import partial

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.metrics.class_counts import Counts, FromCounts
from evalstats.core.metrics.formula import ratio
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import Target


def _recall_terms(counts: Counts, labels: IntArray, target: Target) -> list[FloatArray | BoolArray]:
    return [ratio(counts.right, counts.true, 0), counts.true > 0]


def _balanced_accuracy(recalls: FloatArray, classes: FloatArray) -> FloatArray:
    return np.where(classes > 1, ratio(recalls, classes), np.nan)


def _kappa_terms(counts: Counts, labels: IntArray, target: Target) -> list[FloatArray | BoolArray]:
    return [counts.true > 0, counts.true, counts.right, counts.true * counts.predicted]


def _cohen_kappa(classes: FloatArray, rows: FloatArray, right: FloatArray, chance: FloatArray) -> FloatArray:
    return np.where(classes > 1, ratio(right * rows - chance, rows**2 - chance), np.nan)


def _matthews_terms(counts: Counts, labels: IntArray, target: Target) -> list[FloatArray | BoolArray]:
    return [*_kappa_terms(counts, labels, target), counts.predicted > 0, counts.true**2, counts.predicted**2]


def _matthews_corrcoef(*sums: FloatArray) -> FloatArray:
    classes, rows, right, chance, predicted_classes, true_squares, predicted_squares = sums
    # With a single class on either side the spread is 0, which rounding would miss where rows have weights.
    spread = (rows**2 - true_squares) * (rows**2 - predicted_squares) * (classes > 1) * (predicted_classes > 1)
    return np.where(classes > 1, ratio(right * rows - chance, np.sqrt(spread), 0), np.nan)


_score = partial(Metric, higher_is_better=True, bounds=(-1, 1))
_BALANCED = Traits("balancedaccuracy bacc balacc bal_acc bal_accuracy balanced_acc classif_bacc")
METRICS = [
    _score("balanced_accuracy", FromCounts(_recall_terms, _balanced_accuracy), label="balanced accuracy",
           traits=_BALANCED, bounds=(0, 1), percent=True),
    _score("matthews_corrcoef", FromCounts(_matthews_terms, _matthews_corrcoef), label="Matthews correlation",
           traits=Traits("mcc")),
    _score("cohen_kappa", FromCounts(_kappa_terms, _cohen_kappa), label="Cohen's kappa",
           traits=Traits("kap kappa kappa_statistic")),
]  # fmt: skip
