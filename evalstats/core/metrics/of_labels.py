"""The built-in metrics of predicted labels. `METRICS`, at the end, lists those without parameters."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from evalstats.constants import (
    TRAINING_WEIGHT_AVERAGED_F1,
    TRAINING_WEIGHT_ERROR,
    TRAINING_WEIGHT_F1,
    TRAINING_WEIGHT_RECALL,
)
from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.metrics.formulas import Counts, Formula, FromCounts, RowMean, against_the_rest, ratio, row_weights
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import ModelPredictions, Target

PerClass = Callable[[Counts], FloatArray]


# Error and accuracy.


def wrong(target: Target, predictions: ModelPredictions) -> FloatArray:
    return np.asarray(predictions.labels != target.codes, dtype=float)


def right(target: Target, predictions: ModelPredictions) -> FloatArray:
    return np.asarray(predictions.labels == target.codes, dtype=float)


_ERROR = "err error_rate misclassification misclassification_rate zero_one_loss percent_incorrect classif_ce"
_ACCURACY = (
    "acc top1 top_1 top1_accuracy top_1_accuracy percent_correct classif_acc "
    "mean_accuracy mean_acc cv_accuracy cv_acc acc1 acc_1"
)
_SHARES = [
    Metric("error", RowMean(wrong), False, bounds=(0, 1), percent=True, traits=Traits(_ERROR, share_of="wrong")),
    Metric("accuracy", RowMean(right), True, bounds=(0, 1), percent=True, traits=Traits(_ACCURACY, share_of="right")),
]


# Metrics on which guessing scores the same, whatever the classes' shares.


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
_CHANCE_CORRECTED = [
    _score("balanced_accuracy", FromCounts(_recall_terms, _balanced_accuracy), label="balanced accuracy",
           traits=_BALANCED, bounds=(0, 1), percent=True),
    _score("matthews_corrcoef", FromCounts(_matthews_terms, _matthews_corrcoef), label="Matthews correlation",
           traits=Traits("mcc")),
    _score("cohen_kappa", FromCounts(_kappa_terms, _cohen_kappa), label="Cohen's kappa",
           traits=Traits("kap kappa kappa_statistic")),
]  # fmt: skip


# Precision, recall and F1: of the positive class, and averaged over the classes.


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


_PRECISION = Traits("ppv", among=called_positive, zero_if_unpredicted=True, training_weight=TRAINING_WEIGHT_F1)
_RECALL = Traits("sensitivity tpr", among=positives, training_weight=TRAINING_WEIGHT_RECALL)
_F1 = Traits("f_meas fscore", zero_if_unpredicted=True, training_weight=TRAINING_WEIGHT_F1)
_OF_POSITIVES = [
    *_with_averages(
        "precision", precision, _PRECISION, averaged_weight=TRAINING_WEIGHT_AVERAGED_F1, weka="ir_precision"
    ),
    *_with_averages("recall", recall, _RECALL, averaged_weight=TRAINING_WEIGHT_ERROR, weka="ir_recall"),
    *_with_averages("F1", f1, _F1, averaged_weight=TRAINING_WEIGHT_AVERAGED_F1, weka="f_measure"),
]


def f_beta(name: str, beta: float) -> Metric:
    """Recall counts beta times as much as precision."""
    weight = TRAINING_WEIGHT_RECALL if beta > 1 else TRAINING_WEIGHT_F1
    traits = Traits(about_positive=True, zero_if_unpredicted=True, training_weight=weight)
    formula = FromCounts(partial(_of_positive, partial(_f_beta, beta)), ratio)
    return Metric(name, formula, True, bounds=(0, 1), label=f"F{beta:g}", traits=traits)


def _f_beta(beta: float, counts: Counts) -> FloatArray:
    return ratio((1 + beta**2) * counts.right, beta**2 * counts.true + counts.predicted, 0)


# Specificity and the negative predictive value: the recall and precision of all classes but the positive one.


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
_SPECIFICITY = Traits("tnr", among=negatives, about_positive=True, training_weight=TRAINING_WEIGHT_RECALL)
_NPV = Traits(
    "negative_predictive_value", among=called_negative, about_positive=True, training_weight=TRAINING_WEIGHT_F1
)
_OF_NEGATIVES = [
    _share("specificity", FromCounts(_specificity_terms, _specificity, against_the_rest), traits=_SPECIFICITY),
    _share("npv", FromCounts(_npv_terms, _npv, against_the_rest), label="negative predictive value", traits=_NPV),
]


# Quadratic kappa, for ordered classes, where a prediction close to the true class is less wrong.


class QuadraticKappa(Formula):
    """1 − the mean squared distance between true and predicted class, over its value for guessing."""

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        return _kappa(np.add.reduceat(_terms(target, predictions), edges[:-1], axis=1))

    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        return _kappa(_terms(target, predictions) @ times.T)

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        terms = _terms(target, predictions)
        return _kappa(terms.sum(axis=1, keepdims=True) - terms)

    def check_target(self, target: Target) -> None:
        if target.invalid is not None:
            raise EvalstatsError(
                "quadratic_kappa cannot score an answer that is not one of the classes. "
                "Replace those answers with a class, or use cohen_kappa.",
                code="invalid_answers",
                offers=[{"metric": "cohen_kappa"}],
            )
        if len(target.classes) > 2 and _as_numbers(target) is None:
            raise EvalstatsError(
                f"quadratic_kappa needs the classes' order, which {listing(map(repr, target.classes.tolist()))} "
                "do not give. Number them in order, or use cohen_kappa.",
                code="unordered_classes",
                offers=[{"metric": "cohen_kappa"}],
            )


def _terms(target: Target, predictions: ModelPredictions) -> FloatArray:
    """A line for each sum that kappa needs, and a column per row."""
    numbers = _as_numbers(target)
    places = np.arange(len(target.classes)) if numbers is None else numbers.argsort().argsort()
    true, predicted = places[target.codes], places[predictions.labels]
    return row_weights(target) * np.array(
        [np.ones(len(true)), true, predicted, true**2, predicted**2, true * predicted]
    )


def _kappa(sums: FloatArray) -> FloatArray:
    true, predicted, true_squared, predicted_squared, product = ratio(sums[1:], sums[0])
    kappa = ratio(2 * (product - true * predicted), true_squared + predicted_squared - 2 * true * predicted)
    two_classes = true_squared - true**2 > 1e-12 * (1 + true_squared)
    return np.where(two_classes, kappa, np.nan)


def _as_numbers(target: Target) -> FloatArray | None:
    try:
        return target.classes.astype(float)
    except (TypeError, ValueError):
        return None


_KAPPA = Traits("qwk quadratic_weighted_kappa")
_ORDINAL = [Metric("quadratic_kappa", QuadraticKappa(), True, bounds=(-1, 1), label="quadratic kappa", traits=_KAPPA)]


# The mean cost of false alarms and misses.


def cost(name: str, false_alarm: float, miss: float) -> Metric:
    return Metric(
        name,
        RowMean(partial(_cost, false_alarm, miss)),
        higher_is_better=False,
        bounds=(0, max(false_alarm, miss)),
        label=f"cost ({false_alarm:g} per false alarm, {miss:g} per miss)",
        traits=Traits(about_positive=True, training_weight=TRAINING_WEIGHT_RECALL),
    )


def _cost(false_alarm: float, miss: float, target: Target, predictions: ModelPredictions) -> FloatArray:
    positive, called = target.codes == target.positive, against_the_rest(target, predictions).labels == target.positive
    return np.where(positive == called, 0.0, np.where(positive, miss, false_alarm))


METRICS = [*_SHARES, *_CHANCE_CORRECTED, *_OF_POSITIVES, *_OF_NEGATIVES, *_ORDINAL]
