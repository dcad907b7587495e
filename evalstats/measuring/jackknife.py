"""What each row, group and iteration does to a metric, from leaving predictions out. Nothing is refitted."""

from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from evalstats.core.arrays import FloatArray, owners
from evalstats.core.metrics.formulas import ratio
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.predictions import Predictions

# A function of scores, or of many classes, is called about this often per model, on blocks of rows.
CALLS = 1000
FEWEST_BLOCKS, MOST_BLOCKS = 20, 200


class Effects(NamedTuple):
    """The fields of the same names in `Measurement`."""

    influence: FloatArray
    design_effect: float
    shifts: FloatArray
    scatter: FloatArray
    mean_fall: float


def jackknife(predictions: Predictions, metric: Metric, model: str, values: FloatArray) -> Effects:
    own = predictions.by_model[model]
    if metric.built_in:
        return _by_row(predictions, metric, own)
    if goes_by_block(predictions, metric):
        return _by_block(predictions, metric, own, values)
    return _by_row(predictions, metric, own, 1 / len(values) if adds_up(predictions, metric, model, values) else 1)


def goes_by_block(predictions: Predictions, metric: Metric) -> bool:
    """Whether a custom metric has too many kinds of row to leave out one of each."""
    return metric.needs != "labels" or len(predictions.truth.classes) ** 2 > MOST_BLOCKS


def adds_up(predictions: Predictions, metric: Metric, model: str, values: FloatArray) -> bool:
    """Whether it is a total, such as a cost, that is as many times larger on pooled rows as there are iterations."""
    if len(values) == 1:
        return False
    return bool(np.isclose(metric.formula.overall(predictions.truth, predictions.by_model[model]), np.nansum(values)))


def _by_row(predictions: Predictions, metric: Metric, own: ModelPredictions, scale: float = 1) -> Effects:
    """All iterations are pooled, so that a fold with one rare row still says what that row does."""
    falls = _falls(predictions, metric, own)
    if predictions.splits is None and not predictions.grouped:
        influence = falls
    else:
        falls *= scale * _worth_of_iterations(predictions, metric)
        influence = np.bincount(predictions.units, falls).astype(float)
    design_effect, mean = 1.0, float(influence.mean())
    if predictions.grouped:
        apart, size = float((np.bincount(predictions.rows, falls) ** 2).sum()), predictions.group_size
        design_effect = float(np.clip(influence @ influence / apart, 1, size)) if apart > 1e-24 else size
    return Effects(influence - mean, design_effect, *_between_iterations(predictions, falls), mean)


def _falls(predictions: Predictions, metric: Metric, own: ModelPredictions) -> FloatArray:
    """How far the metric falls without each prediction; 0 where it would be undefined."""
    without = metric.formula.without_each(predictions.truth, own)
    known = ~np.isnan(without)
    if predictions.truth.weights is not None:  # a row of no weight must fall by nothing
        return np.nan_to_num(metric.formula.overall(predictions.truth, own) - without)
    if known.all():
        return without.mean() - without
    return np.where(known, without[known].mean() - without, 0) if known.any() else np.zeros(len(without))


def _worth_of_iterations(predictions: Predictions, metric: Metric) -> FloatArray:
    """For each prediction, the factor that makes iterations count equally, whatever their size or weight."""
    edges, weights = predictions.edges_for(metric), predictions.truth.weights
    sizes = np.diff(edges) if weights is None else np.add.reduceat(weights, edges[:-1])
    return np.repeat(ratio(np.asarray(sizes.mean()), sizes, 0), np.diff(edges))


def _between_iterations(predictions: Predictions, falls: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each iteration's shift from the mean, and a scatter whose squares add up to what test rows alone would shift."""
    if predictions.iterations == 1 or predictions.leaves_one_out:
        return np.zeros(1), np.zeros(1)
    repeated = len(falls) - predictions.row_count
    if repeated >= len(falls) / 4:  # each row's own mean comes off, which leaves what the models do differently
        means = np.bincount(predictions.rows, falls) / np.maximum(np.bincount(predictions.rows), 1)
        falls = (falls - means[predictions.rows]) * sqrt(len(falls) / repeated)
    shifts = np.add.reduceat(falls, predictions.edges[:-1]) * predictions.iterations
    if predictions.grouped:
        cells = np.unique(owners(predictions.edges) * predictions.unit_count + predictions.units, return_inverse=True)[
            1
        ]
        falls = np.bincount(cells, falls).astype(float)
    return shifts, (falls * sqrt(predictions.iterations)).astype(np.float32)


def _by_block(predictions: Predictions, metric: Metric, own: ModelPredictions, values: FloatArray) -> Effects:
    """A custom metric is too slow to call without each row, so random blocks of rows or groups are left out."""
    count = min(predictions.unit_count, int(np.clip(CALLS // len(values), FEWEST_BLOCKS, MOST_BLOCKS)))
    blocks = np.random.default_rng(0).permutation(predictions.unit_count)[predictions.units] % count
    falls = np.zeros((len(values), count))
    for fall, value, (start, end) in zip(falls, values, pairwise(predictions.edges_for(metric)), strict=True):
        rows = slice(start, end)
        present = np.unique(blocks[rows])
        if len(present) > 1:
            kept = (blocks[rows] != present[:, None]).view(np.int8)
            fall[present] = value - metric.formula.weighted(predictions.truth.take(rows), own.take(rows), kept)
    defined = ~np.isnan(values)
    iterations = max(int(defined.sum()), 1)
    influence = np.nan_to_num(falls).sum(axis=0) / iterations
    shifts = np.where(defined, values - values[defined].sum() / iterations, 0)
    scatter, mean = np.nan_to_num(falls).ravel() / sqrt(iterations), float(influence.mean())
    return Effects(influence - mean, predictions.group_size, shifts, scatter, mean)
