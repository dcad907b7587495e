"""The areas under the ROC curve and the precision-recall curve."""

from functools import partial

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.metrics.curves import Curve, Levels
from evalstats.core.metrics.formula import ratio
from evalstats.core.metrics.metric import Metric, Traits


class RocAuc(Curve):
    def area(self, levels: Levels) -> FloatArray:
        positives, negatives, _ = levels
        ordered_pairs = levels.total(negatives * (levels.so_far(positives) - positives / 2))
        return ratio(ordered_pairs, levels.total(positives) * levels.total(negatives))

    def area_without(self, levels: Levels) -> tuple[FloatArray, FloatArray]:
        positives, negatives, _ = levels
        all_positives, all_negatives = positives.sum(), negatives.sum()
        positives_above = positives.cumsum() - positives / 2
        negatives_below = all_negatives - negatives.cumsum() + negatives / 2
        ordered_pairs = (negatives * positives_above).sum()
        return (
            ratio(ordered_pairs - negatives_below, (all_positives - 1) * all_negatives),
            ratio(ordered_pairs - positives_above, all_positives * (all_negatives - 1)),
        )


class AveragePrecision(Curve):
    def area(self, levels: Levels) -> FloatArray:
        positives, negatives, _ = levels
        precision = ratio(levels.so_far(positives), levels.so_far(positives + negatives), 0)
        areas = ratio(levels.total(positives * precision), levels.total(positives))
        return np.where(levels.total(negatives) > 0, areas, np.nan)

    def area_without(self, levels: Levels) -> tuple[FloatArray, FloatArray]:
        positives, negatives, _ = levels
        found, called = positives.cumsum(), (positives + negatives).cumsum()
        terms = positives * found / called
        # Removing a row changes the precision at its level and below, and nothing above.
        above = terms.cumsum() - terms
        less_positive, less_negative = ratio(found - 1, called - 1, 0), ratio(found, called - 1, 0)
        return (
            ratio(above + _from_here_on(positives * less_positive) - less_positive, found[-1] - 1),
            ratio(above + _from_here_on(positives * less_negative), found[-1]),
        )


def _from_here_on(values: FloatArray) -> FloatArray:
    return values[::-1].cumsum()[::-1]


_area = partial(Metric, higher_is_better=True, needs="scores", bounds=(0, 1))
_ROC = Traits("auc auroc rocauc auc_roc roc_auc_ovr classif_auc", share_of_pairs=True)
_PRECISION = Traits("auprc pr_auc", about_positive=True)
METRICS = [
    _area("roc_auc", RocAuc(), label="ROC AUC", traits=_ROC),
    _area("average_precision", AveragePrecision(), label="average precision", traits=_PRECISION),
]
