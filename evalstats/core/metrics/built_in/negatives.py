"""Specificity and the negative predictive value: the recall and precision of all classes but the positive one."""

from functools import partial

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.metrics.class_counts import Counts, FromCounts, against_the_rest, count
from evalstats.core.metrics.formula import ratio
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import ModelPredictions, Target


def specificity(counts: Counts, positive: int | None) -> FloatArray:
    false_alarms = (counts.predicted - counts.right)[:, positive]
    return np.clip(1 - ratio(false_alarms, _of_others(counts.true, positive)), 0, 1)


def npv(counts: Counts, positive: int | None) -> FloatArray:
    """As with precision, it is 0 for a model that calls no row negative."""
    misses = (counts.true - counts.right)[:, positive]
    values = np.clip(1 - ratio(misses, _of_others(counts.predicted, positive), 1), 0, 1)
    return np.where(_of_others(counts.true, positive) > 0, values, np.nan)


def negatives(target: Target, predictions: ModelPredictions) -> BoolArray:
    return np.asarray(target.codes != target.positive)


def called_negative(target: Target, predictions: ModelPredictions) -> BoolArray:
    return np.asarray(against_the_rest(target, predictions).labels != target.positive)


def _count(target: Target, predictions: ModelPredictions, samples: IntArray | None) -> Counts:
    return count(target, against_the_rest(target, predictions), samples)


def _of_others(counts: FloatArray, positive: int | None) -> FloatArray:
    assert positive is not None
    return np.delete(counts, positive, axis=1).sum(axis=1)


_share = partial(Metric, higher_is_better=True, bounds=(0, 1))
_SPECIFICITY = Traits("tnr", among=negatives, about_positive=True, training_weight=1.7)
_NPV = Traits("negative_predictive_value", among=called_negative, about_positive=True, training_weight=1.0)
METRICS = [
    _share("specificity", FromCounts(specificity, _count), traits=_SPECIFICITY),
    _share("npv", FromCounts(npv, _count), label="negative predictive value", traits=_NPV),
]
