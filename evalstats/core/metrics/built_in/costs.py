"""What false alarms and misses cost, per row."""

from functools import partial

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.metrics.class_counts import against_the_rest
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.metrics.row_means import RowMean
from evalstats.core.outcomes import ModelPredictions, Target

ROUNDING = 1e-12  # 1 − 0.9 is a risk of 0.1


def cost(name: str, false_alarm: float, miss: float) -> Metric:
    return Metric(
        name,
        RowMean(partial(_cost, false_alarm, miss)),
        higher_is_better=False,
        bounds=(0, max(false_alarm, miss)),
        label=f"cost ({false_alarm:g} per false alarm, {miss:g} per miss)",
        traits=Traits(about_positive=True, training_weight=1.7),
    )


def net_benefit(name: str, threshold: float) -> Metric:
    """Vickers and Elkin's (2006): acting from this risk on, true positives less false ones at its odds."""
    odds = threshold / (1 - threshold)
    return Metric(
        name,
        RowMean(partial(_benefit, threshold, odds)),
        higher_is_better=True,
        needs="probabilities",
        bounds=(-odds, 1),
        label=f"net benefit at a risk of {100 * threshold:g}%",
        traits=Traits(about_positive=True, doubt=min(threshold, 1 - threshold) / 2, training_weight=1.0),
    )


def _cost(false_alarm: float, miss: float, target: Target, predictions: ModelPredictions) -> FloatArray:
    positive, called = target.codes == target.positive, against_the_rest(target, predictions).labels == target.positive
    return np.where(positive == called, 0.0, np.where(positive, miss, false_alarm))


def _benefit(threshold: float, odds: float, target: Target, predictions: ModelPredictions) -> FloatArray:
    assert predictions.scores is not None
    acted = predictions.scores[:, target.scored_class] >= threshold - ROUNDING
    return np.where(acted, np.where(target.codes == target.positive, 1.0, -odds), 0.0)
