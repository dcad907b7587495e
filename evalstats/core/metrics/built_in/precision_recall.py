"""Precision, recall and F1: of the positive class, and averaged over the classes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.metrics.class_counts import Counts, FromCounts
from evalstats.core.metrics.formula import ratio
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import ModelPredictions, Target

PerClass = Callable[[Counts], FloatArray]


def precision(counts: Counts) -> FloatArray:
    return ratio(counts.right, counts.predicted, 0)


def recall(counts: Counts) -> FloatArray:
    return ratio(counts.right, counts.true, 0)


def f1(counts: Counts) -> FloatArray:
    return ratio(2 * counts.right, counts.true + counts.predicted, 0)


def positives(target: Target, predictions: ModelPredictions) -> BoolArray:
    return np.asarray(target.codes == target.positive)


def called_positive(target: Target, predictions: ModelPredictions) -> BoolArray:
    return np.asarray(predictions.labels == target.positive)


def _of_positive(per_class: PerClass, counts: Counts, labels: IntArray, target: Target) -> list[FloatArray]:
    counted = (labels == target.positive) & (counts.true > 0)
    return [per_class(counts) * counted, counted]


def _macro(per_class: PerClass, counts: Counts, labels: IntArray, target: Target) -> list[FloatArray]:
    counted = (labels != target.invalid) & (counts.true + counts.predicted > 0)
    return [per_class(counts) * counted, counted]


def _weighted(per_class: PerClass, counts: Counts, labels: IntArray, target: Target) -> list[FloatArray]:
    return [per_class(counts) * counts.true, counts.true]


def _with_averages(label: str, per_class: PerClass, traits: Traits, averaged_weight: float, weka: str) -> list[Metric]:
    name, score = label.lower(), partial(Metric, higher_is_better=True, bounds=(0, 1))
    averaged = replace(traits, training_weight=averaged_weight, among=None)
    macro = replace(averaged, synonyms=f"macro_{name}")
    weighted = replace(averaged, synonyms=f"weighted_{name} weighted_avg_{weka}")
    one_class = replace(traits, about_positive=True, has_averages=True)
    return [
        score(name, FromCounts(partial(_of_positive, per_class), ratio), label=label, traits=one_class),
        score(f"{name}_macro", FromCounts(partial(_macro, per_class), ratio), label=f"macro {label}", traits=macro),
        score(
            f"{name}_weighted",
            FromCounts(partial(_weighted, per_class), ratio),
            label=f"weighted {label}",
            traits=weighted,
        ),
    ]


_PRECISION = Traits("ppv", among=called_positive, zero_if_unpredicted=True, training_weight=1.0)
_RECALL = Traits("sensitivity tpr", among=positives, training_weight=1.7)
_F1 = Traits("f_meas fscore", zero_if_unpredicted=True, training_weight=1.0)
METRICS = [
    *_with_averages("precision", precision, _PRECISION, averaged_weight=0.6, weka="ir_precision"),
    *_with_averages("recall", recall, _RECALL, averaged_weight=0.3, weka="ir_recall"),
    *_with_averages("F1", f1, _F1, averaged_weight=0.6, weka="f_measure"),
]
