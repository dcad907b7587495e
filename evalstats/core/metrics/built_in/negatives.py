"""Specificity and the negative predictive value: the recall and precision of all classes but the positive one."""

from functools import partial

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.metrics.class_counts import Counts, FromCounts, against_the_rest
from evalstats.core.metrics.formula import ratio
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import ModelPredictions, Target


def _specificity_terms(counts: Counts, labels: IntArray, target: Target) -> list[FloatArray]:
    positive = labels == target.positive
    return [(counts.predicted - counts.right) * positive, counts.true * ~positive]


def _specificity(false_alarms: FloatArray, negative_rows: FloatArray) -> FloatArray:
    return np.clip(1 - ratio(false_alarms, negative_rows), 0, 1)


def _npv_terms(counts: Counts, labels: IntArray, target: Target) -> list[FloatArray]:
    positive = labels == target.positive
    return [(counts.true - counts.right) * positive, counts.predicted * ~positive, counts.true * ~positive]


def _npv(misses: FloatArray, negative_calls: FloatArray, negative_rows: FloatArray) -> FloatArray:
    """As with precision, it is 0 for a model that calls no row negative."""
    return np.where(negative_rows > 0, np.clip(1 - ratio(misses, negative_calls, 1), 0, 1), np.nan)


def negatives(target: Target, predictions: ModelPredictions) -> BoolArray:
    return np.asarray(target.codes != target.positive)


def called_negative(target: Target, predictions: ModelPredictions) -> BoolArray:
    return np.asarray(against_the_rest(target, predictions).labels != target.positive)


_share = partial(Metric, higher_is_better=True, bounds=(0, 1))
_SPECIFICITY = Traits("tnr", among=negatives, about_positive=True, training_weight=1.7)
_NPV = Traits("negative_predictive_value", among=called_negative, about_positive=True, training_weight=1.0)
METRICS = [
    _share("specificity", FromCounts(_specificity_terms, _specificity, against_the_rest), traits=_SPECIFICITY),
    _share("npv", FromCounts(_npv_terms, _npv, against_the_rest), label="negative predictive value", traits=_NPV),
]
