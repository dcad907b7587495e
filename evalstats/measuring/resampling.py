"""The paired bootstrap of one test set: every model is scored on the same resamples."""

from functools import lru_cache

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions

RESAMPLES = 2000
SEED = 0
# With more distinct outcomes or groups than this, the bootstrap's variance has settled on the jackknife's.
MOST_DISTINCT = 1000


def resample(predictions: Predictions, metric: Metric) -> dict[str, FloatArray] | None:
    """Each model's value in each resample, or None where the test set is too large to need them or has seeds.

    Rows with the same outcome are interchangeable, so counts of outcomes are drawn rather than rows.
    """
    if stored := predictions.stored(metric):
        return {model: each.resamples for model, each in stored.items() if each.resamples is not None} or None
    if predictions.keys.seed:
        return None
    if predictions.unit_count > MOST_DISTINCT and (
        predictions.grouped or metric.needs != "labels" or not metric.built_in
    ):
        return None
    firsts, outcome_of_row = _distinct_outcomes(predictions, metric)
    if len(firsts) > MOST_DISTINCT:
        return None
    if predictions.grouped:
        contents = np.zeros((predictions.unit_count, len(firsts)))
        np.add.at(contents, (predictions.units, outcome_of_row), 1)
        weights = (_draw((1,) * predictions.unit_count) @ contents).astype(int)
    else:
        weights = _draw(tuple(np.bincount(outcome_of_row).tolist()))
    target = predictions.truth.take(firsts)
    return {
        name: metric.formula.weighted(target, own.take(firsts), weights) for name, own in predictions.by_model.items()
    }


@lru_cache(maxsize=2)  # drawing takes longer than scoring, and metrics of one test set share their draws
def _draw(counts: tuple[int, ...]) -> IntArray:
    return np.random.default_rng(SEED).multinomial(sum(counts), np.divide(counts, sum(counts)), size=RESAMPLES)


def _distinct_outcomes(predictions: Predictions, metric: Metric) -> tuple[IntArray, IntArray]:
    """A row of each outcome, and each row's outcome, in an order that no shuffle of rows or models changes."""
    outcome: IntArray = predictions.truth.codes.astype(np.int64)
    size = len(predictions.truth.classes)
    for name in sorted(predictions.by_model):
        own = predictions.by_model[name]
        if metric.needs == "labels":
            assert own.labels is not None
            column, levels = own.labels, len(predictions.truth.classes)
        else:
            assert own.scores is not None
            parts = [own.scores] if own.decision_values is None else [own.scores, own.decision_values]
            distinct, column = np.unique(np.column_stack(parts), axis=0, return_inverse=True)
            levels = len(distinct)
        outcome, size = _renumber(outcome * levels + column.ravel(), size * levels)
    firsts = np.empty(size, dtype=int)
    firsts[outcome] = np.arange(len(outcome))
    return firsts, outcome


def _renumber(codes: IntArray, size: int) -> tuple[IntArray, int]:
    if size > 10 * len(codes):
        distinct, codes = np.unique(codes, return_inverse=True)
        return codes, len(distinct)
    numbers = np.cumsum(np.bincount(codes, minlength=size) > 0)
    return numbers[codes] - 1, int(numbers[-1])
