"""Metrics of labels on which guessing scores the same, whatever the classes' shares."""

from functools import partial

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.metrics.class_counts import Counts, FromCounts
from evalstats.core.metrics.formula import ratio
from evalstats.core.metrics.metric import Metric, Traits


def balanced_accuracy(counts: Counts, positive: int | None) -> FloatArray:
    recalls = ratio(counts.right, counts.true, 0)
    return _given_two_classes(counts, ratio(recalls.sum(axis=1), (counts.true > 0).sum(axis=1)))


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


_score = partial(Metric, higher_is_better=True, bounds=(-1, 1))
_BALANCED = Traits("balancedaccuracy bacc balacc bal_acc bal_accuracy balanced_acc classif_bacc")
METRICS = [
    _score("balanced_accuracy", FromCounts(balanced_accuracy), label="balanced accuracy", traits=_BALANCED,
           bounds=(0, 1), percent=True),
    _score("matthews_corrcoef", FromCounts(matthews_corrcoef), label="Matthews correlation",
           traits=Traits("mcc")),
    _score("cohen_kappa", FromCounts(cohen_kappa), label="Cohen's kappa", traits=Traits("kap kappa kappa_statistic")),
]  # fmt: skip
