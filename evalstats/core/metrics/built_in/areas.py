"""The areas under the ROC curve and the precision-recall curve."""

from functools import partial

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.metrics.curves import Curve, Levels, Ordering
from evalstats.core.metrics.formula import ratio
from evalstats.core.metrics.metric import Metric, Traits

LIGHT, SERIES_TERMS = 0.1, 9  # the series errs by at most 0.1⁹ of its sum
TINY_SHARE = 1e-30  # keeps its powers finite


class RocAuc(Curve):
    def value(self, levels: Levels) -> FloatArray:
        positives, negatives, _ = levels
        ordered_pairs = levels.total(negatives * (levels.so_far(positives) - positives / 2))
        return ratio(ordered_pairs, levels.total(positives) * levels.total(negatives))

    def value_without(self, rows: Ordering) -> FloatArray:
        (positives, negatives, _), level = rows.levels(), rows.level
        all_positives, all_negatives = positives.sum(), negatives.sum()
        positives_above = positives.cumsum() - positives / 2
        negatives_below = all_negatives - negatives.cumsum() + negatives / 2
        own_pairs = rows.weights * np.where(rows.positive, negatives_below[level], positives_above[level])
        pairs = np.where(
            rows.positive,
            (all_positives - rows.weights) * all_negatives,
            all_positives * (all_negatives - rows.weights),
        )
        return ratio(negatives @ positives_above - own_pairs, pairs)


class AveragePrecision(Curve):
    def value(self, levels: Levels) -> FloatArray:
        positives, negatives, _ = levels
        precision = ratio(levels.so_far(positives), levels.so_far(positives + negatives), 0)
        areas = ratio(levels.total(positives * precision), levels.total(positives))
        return np.where(levels.total(negatives) > 0, areas, np.nan)

    def value_without(self, rows: Ordering) -> FloatArray:
        (positives, negatives, _), level = rows.levels(), rows.level
        found, false = positives.cumsum(), negatives.cumsum()
        called = found + false
        terms = positives * ratio(found, called, 0)
        # Removing a row changes the precision at its level and below, and nothing above.
        values = (terms.cumsum() - terms)[level]
        at, weights = level[~rows.positive], rows.weights[~rows.positive]
        values[~rows.positive] += _over_fewer(positives * found, called, at, weights)
        at, weights = level[rows.positive], rows.weights[rows.positive]
        own_term = weights * (1 - ratio(false[at], called[at] - weights, 0))
        lower_terms = _from_here_on(positives)[at] - _over_fewer(positives * false, called, at, weights)
        values[rows.positive] += lower_terms - own_term
        return ratio(values, found[-1] - rows.weights * rows.positive)


def _over_fewer(terms: FloatArray, called: FloatArray, level: IntArray, weights: FloatArray) -> FloatArray:
    """For each row, the sum of terms / (called − its weight) from its level on.

    That takes a pass over the levels for each distinct weight. So light rows share the passes of a geometric
    series, and only the few that are a large part of all rows above them get their own.
    """
    if not len(weights) or weights.min() == weights.max():
        return _from_here_on(ratio(terms, called - weights.max(initial=0), 0))[level]
    unit = called[-1]
    shares, inverse = weights / unit, 1 / np.maximum(called / unit, TINY_SHARE)
    sums, scaled, powers = np.zeros(len(weights)), terms / unit, np.ones(len(weights))
    for _ in range(SERIES_TERMS):
        scaled = scaled * inverse
        sums += powers * _from_here_on(scaled)[level]
        powers *= shares
    for row in np.flatnonzero(shares * inverse[level] > LIGHT):
        sums[row] = ratio(terms[level[row] :], called[level[row] :] - weights[row], 0).sum()
    return sums


def _from_here_on(values: FloatArray) -> FloatArray:
    return values[::-1].cumsum()[::-1]


_area = partial(Metric, higher_is_better=True, needs="scores", bounds=(0, 1))
_ROC = Traits("auc auroc rocauc auc_roc roc_auc_ovr classif_auc", share_of_pairs=True)
_PRECISION = Traits("auprc pr_auc", about_positive=True, mean_of_many_classes=True)
METRICS = [
    _area("roc_auc", RocAuc(), label="ROC AUC", traits=_ROC),
    _area("average_precision", AveragePrecision(), label="average precision", traits=_PRECISION),
]
