"""What each row, group and iteration does to a metric, from leaving predictions out. Nothing is refitted."""

from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from evalstats.core.arrays import FloatArray, owners
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.trial import Trial

# A function of scores, or of many classes, is called about this often per model, on blocks of rows.
CALLS = 1000
FEWEST_BLOCKS, MOST_BLOCKS = 20, 200


class Effects(NamedTuple):
    influence: FloatArray  # how far the value falls without each row, group or block
    together: float  # how many rows of a group act as one: Kish's design effect
    shifts: FloatArray  # how far each iteration's model scores from the others, on the same rows where it can
    scatter: FloatArray  # its sum of squares is the variance of a shift that is only the luck of the test rows


def jackknife(trial: Trial, metric: Metric, model: str, values: FloatArray) -> Effects:
    output = trial.outputs[model]
    if metric.built_in:
        return _by_row(trial, metric, output)
    if metric.needs != "labels" or len(trial.target.classes) ** 2 > MOST_BLOCKS:
        return _by_block(trial, metric, output, values)
    # A metric that adds up, such as a total cost, is as many times larger on pooled rows as there are iterations.
    adds_up = np.isclose(metric.formula.overall(trial.target, output), np.nansum(values))
    return _by_row(trial, metric, output, scale=1 / len(values) if adds_up else 1)


def _by_row(trial: Trial, metric: Metric, output: ModelPredictions, scale: float = 1) -> Effects:
    """All iterations are pooled, so that a fold with one rare row still says what that row does."""
    without = metric.formula.without_each(trial.target, output)
    known = ~np.isnan(without)
    falls = np.where(known, without[known].mean() - without, 0) if known.any() else np.zeros(len(without))
    sizes = np.diff(trial.edges_for(metric))
    falls *= np.repeat(scale * sizes.mean() / sizes, sizes)  # iterations count equally, whatever their size
    influence = np.bincount(trial.units, falls).astype(float)
    apart = float((np.bincount(trial.rows, falls) ** 2).sum()) if trial.grouped else 0
    together = np.clip(influence @ influence / apart, 1, trial.group_size) if apart > 1e-24 else trial.group_size
    return Effects(influence - influence.mean(), float(together), *_between_iterations(trial, falls))


def _between_iterations(trial: Trial, falls: FloatArray) -> tuple[FloatArray, FloatArray]:
    if trial.iterations == 1 or trial.leave_one_out:
        return np.zeros(1), np.zeros(1)
    repeated = len(falls) - trial.row_count
    if repeated >= len(falls) / 4:  # each row's own mean comes off, which leaves what the models do differently
        means = np.bincount(trial.rows, falls) / np.maximum(np.bincount(trial.rows), 1)
        falls = (falls - means[trial.rows]) * sqrt(len(falls) / repeated)
    shifts = np.add.reduceat(falls, trial.edges[:-1]) * trial.iterations
    if trial.grouped:
        cells = np.unique(owners(trial.edges) * trial.unit_count + trial.units, return_inverse=True)[1]
        falls = np.bincount(cells, falls).astype(float)
    return shifts, (falls * sqrt(trial.iterations)).astype(np.float32)


def _by_block(trial: Trial, metric: Metric, output: ModelPredictions, values: FloatArray) -> Effects:
    count = min(trial.unit_count, int(np.clip(CALLS // len(values), FEWEST_BLOCKS, MOST_BLOCKS)))
    blocks = np.random.default_rng(0).permutation(trial.unit_count)[trial.units] % count
    falls = np.zeros((len(values), count))
    for fall, value, (start, end) in zip(falls, values, pairwise(trial.edges_for(metric)), strict=True):
        rows = slice(start, end)
        present = np.unique(blocks[rows])
        if len(present) > 1:
            kept = (blocks[rows] != present[:, None]).view(np.int8)
            fall[present] = value - metric.formula.weighted(trial.target.take(rows), output.take(rows), kept)
    defined = ~np.isnan(values)
    iterations = max(int(defined.sum()), 1)
    influence = np.nan_to_num(falls).sum(axis=0) / iterations
    shifts = np.where(defined, values - values[defined].sum() / iterations, 0)
    return Effects(
        influence - influence.mean(), trial.group_size, shifts, np.nan_to_num(falls).ravel() / sqrt(iterations)
    )
