"""Quadratic kappa, for classes in an order, where a near miss is less wrong than a far one."""

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.metrics.formula import Formula, ratio, row_weights
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import ModelPredictions, Target


class QuadraticKappa(Formula):
    """One less the mean squared distance between true and predicted place, over what guessing would give."""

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
                "quadratic_kappa cannot say how far off an answer is that is no class. "
                "Replace those answers with a class, or use cohen_kappa."
            )
        if len(target.classes) > 2 and _as_numbers(target) is None:
            raise EvalstatsError(
                f"quadratic_kappa needs the classes' order, which {listing(map(repr, target.classes.tolist()))} "
                "do not give. Number them in order, or use cohen_kappa."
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
METRICS = [Metric("quadratic_kappa", QuadraticKappa(), True, bounds=(-1, 1), label="quadratic kappa", traits=_KAPPA)]
