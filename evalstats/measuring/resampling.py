"""The paired bootstrap of one test set: every model is scored on the same resamples."""

from functools import lru_cache

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.predictions import Predictions
from evalstats.measuring.jackknife import goes_by_block

RESAMPLES = 2000
SEED = 0
# From this many rows or groups on, the bootstrap's variance has settled on the jackknife's.
MOST_UNITS = 1000
# For a custom metric each resample is a call, and one of labels has an exact jackknife in a few dozen.
MOST_UNITS_FOR_CALLS = 200
# The jackknife of a custom metric of scores is rougher, so up to this many rows it gets fewer resamples instead.
MOST_ROWS_IN_BLOCKS, FEWER_RESAMPLES = 10_000, 500


def resample(predictions: Predictions, metric: Metric) -> dict[str, FloatArray] | None:
    """Each model's value in each resample, or None where the jackknife serves as well.

    Rows with the same outcome are interchangeable, so counts of outcomes are drawn rather than rows.
    """
    if stored := predictions.stored(metric):
        return {model: each.resamples for model, each in stored.items() if each.resamples is not None} or None
    if not _needs_resamples(predictions, metric):
        return None
    firsts, outcome_of_row = _distinct_outcomes(predictions, metric)
    resamples = RESAMPLES if max(len(firsts), predictions.unit_count) <= MOST_UNITS else FEWER_RESAMPLES
    if not predictions.grouped:
        times = _draw(tuple(np.bincount(outcome_of_row).tolist()), resamples)
    elif len(firsts) <= MOST_UNITS:
        contents = np.zeros((predictions.unit_count, len(firsts)))
        np.add.at(contents, (predictions.units, outcome_of_row), 1)
        times = (_draw((1,) * predictions.unit_count, resamples) @ contents).astype(int)
    else:
        return None
    target = predictions.truth.take(firsts)
    return {
        name: metric.formula.weighted(target, own.take(firsts), times) for name, own in predictions.by_model.items()
    }


def _needs_resamples(predictions: Predictions, metric: Metric) -> bool:
    if predictions.keys.seed or predictions.target.sets is not None:  # resamples would lose rare labels
        return False
    if not metric.built_in:
        if goes_by_block(predictions, metric):
            return predictions.unit_count <= MOST_ROWS_IN_BLOCKS
        if predictions.unit_count > MOST_UNITS_FOR_CALLS:
            return False
    # Where a few rows carry the weight, resamples vary too little. A threshold's variance is in the influences.
    plain = predictions.truth.weights is None and not metric.traits.picks_threshold
    return plain and predictions.unit_count < MOST_UNITS


@lru_cache(maxsize=2)  # drawing takes longer than scoring, and metrics of one test set share their draws
def _draw(counts: tuple[int, ...], resamples: int) -> IntArray:
    drawn = np.random.default_rng(SEED).multinomial(sum(counts), np.divide(counts, sum(counts)), size=resamples)
    return drawn.astype(np.int32)


def _distinct_outcomes(predictions: Predictions, metric: Metric) -> tuple[IntArray, IntArray]:
    """A row of each outcome, and each row's outcome, in an order that no shuffle of rows or models changes."""
    outcome: IntArray = predictions.truth.codes.astype(np.int64)
    size = max(len(predictions.truth.classes), 1)
    columns = [_outputs(predictions.by_model[name], metric) for name in sorted(predictions.by_model)]
    for column in columns if predictions.truth.weights is None else [*columns, predictions.truth.weights]:
        distinct, codes = np.unique(column, axis=0 if column.ndim > 1 else None, return_inverse=True)
        outcome, size = _renumber(outcome * len(distinct) + codes.ravel(), size * len(distinct))
    firsts = np.empty(size, dtype=int)
    firsts[outcome] = np.arange(len(outcome))
    return firsts, outcome


def _outputs(own: ModelPredictions, metric: Metric) -> FloatArray | IntArray:
    """What the metric sees of a model's predictions."""
    if metric.needs in ("labels", "item_values"):
        outputs = own.labels if metric.needs == "labels" else own.item_values
        assert outputs is not None
        return outputs if own.item_samples is None else np.column_stack([outputs, own.item_samples]).astype(float)
    assert own.scores is not None
    return own.scores if own.decision_values is None else np.column_stack([own.scores, own.decision_values])


def _renumber(codes: IntArray, size: int) -> tuple[IntArray, int]:
    if size > 10 * len(codes):
        distinct, codes = np.unique(codes, return_inverse=True)
        return codes, len(distinct)
    numbers = np.cumsum(np.bincount(codes, minlength=size) > 0)
    return numbers[codes] - 1, int(numbers[-1])
