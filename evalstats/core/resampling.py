"""The paired bootstrap of one test set: every model is scored on the same resamples."""

from functools import lru_cache

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.metrics.metric import Metric
from evalstats.core.trial import Trial

RESAMPLES = 2000
SEED = 0
# With more distinct outcomes or groups than this, the bootstrap's variance has settled on the jackknife's.
MOST_DISTINCT = 1000


def resample(trial: Trial, metric: Metric) -> dict[str, FloatArray] | None:
    """Each model's value in each resample, or None where the test set is too large to need them.

    Rows with the same outcome are interchangeable, so counts of outcomes are drawn rather than rows.
    """
    if trial.unit_count > MOST_DISTINCT and (trial.grouped or metric.needs != "labels" or not metric.built_in):
        return None
    firsts, outcome_of_row = _distinct_outcomes(trial, metric)
    if len(firsts) > MOST_DISTINCT:
        return None
    if trial.grouped:
        contents = np.zeros((trial.unit_count, len(firsts)))
        np.add.at(contents, (trial.units, outcome_of_row), 1)
        weights = (_draw((1,) * trial.unit_count) @ contents).astype(int)
    else:
        weights = _draw(tuple(np.bincount(outcome_of_row).tolist()))
    target = trial.target.take(firsts)
    return {
        name: metric.formula.weighted(target, output.take(firsts), weights) for name, output in trial.outputs.items()
    }


@lru_cache(maxsize=2)  # drawing takes longer than scoring, and metrics of one test set share their draws
def _draw(counts: tuple[int, ...]) -> IntArray:
    return np.random.default_rng(SEED).multinomial(sum(counts), np.divide(counts, sum(counts)), size=RESAMPLES)


def _distinct_outcomes(trial: Trial, metric: Metric) -> tuple[IntArray, IntArray]:
    """A row of each outcome, and each row's outcome, in an order that no shuffle of rows or models changes."""
    outcome: IntArray = trial.target.codes.astype(np.int64)
    size = len(trial.target.classes)
    for name in sorted(trial.outputs):
        output = trial.outputs[name]
        if metric.needs == "labels":
            assert output.labels is not None
            column, levels = output.labels, len(trial.target.classes)
        else:
            assert output.scores is not None
            parts = [output.scores] if output.decision_values is None else [output.scores, output.decision_values]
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
