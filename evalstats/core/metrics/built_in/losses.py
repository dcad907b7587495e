"""Losses of predicted probabilities."""

from functools import partial
from math import inf

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.metrics.row_means import RowMean
from evalstats.core.outcomes import ModelPredictions, Target


def log_loss(target: Target, predictions: ModelPredictions) -> FloatArray:
    tiny = least_probability(predictions)
    return -np.log(np.clip(_true_class_scores(target, predictions), tiny, 1 - tiny).astype(float))


def least_probability(predictions: ModelPredictions) -> float:
    """What log loss takes a probability of 0 for, as scikit-learn does."""
    assert predictions.scores is not None
    return float(np.finfo(predictions.scores.dtype).eps)


def brier(target: Target, predictions: ModelPredictions) -> FloatArray:
    assert predictions.scores is not None
    if len(target.classes) == 2:
        return (predictions.scores[:, target.scored_class].astype(float) - (target.codes == target.scored_class)) ** 2
    misses = predictions.scores.astype(float)
    misses[np.arange(len(misses)), target.codes] -= 1
    return np.einsum("ij,ij->i", misses, misses)


def _true_class_scores(target: Target, predictions: ModelPredictions) -> FloatArray:
    assert predictions.scores is not None
    return predictions.scores[np.arange(len(target.codes)), target.codes]


_loss = partial(Metric, higher_is_better=False, needs="probabilities")
_LOG_LOSS = Traits("logloss cross_entropy nll classif_logloss", punishes_confidence=True)
METRICS = [
    _loss("log_loss", RowMean(log_loss), bounds=(0, inf), label="log loss", traits=_LOG_LOSS),
    _loss("brier", RowMean(brier), bounds=(0, 2), label="Brier score", traits=Traits("brier_score_loss")),
]
