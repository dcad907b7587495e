"""Summaries of scores over many data sets, after Agarwal et al. (2021), with closed-form intervals, not a bootstrap.

Scores have a line per run and a column per data set; higher is better, and NaN marks a run that a data set lacks.
Leading axes, such as one for several models, are broadcast.
With `new_datasets` an interval is about other data sets like these, and runs may be anything. Without it, it is
about new seeds on these data sets, each of which needs two seeds or more.
A seed's effect may carry across data sets.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from evalstats.stats.estimate import Floats, StudentT, Variance
from evalstats.stats.multiplicity import holm
from evalstats.stats.seeds import seed_deviations
from evalstats.stats.t_tests import ROUNDING, from_spread


class Shares(NamedTuple):
    value: Floats
    low: Floats
    high: Floats


def mean_score(scores: Floats, new_datasets: bool) -> StudentT:
    value, variance, df = _mean([scores], new_datasets)
    return from_spread(
        float(value), Variance(float(variance)) if new_datasets else Variance(seeds=float(variance)), float(df)
    )


def mean_p_value(a: Floats, b: Floats, new_datasets: bool) -> Floats:
    """For equal means: the paired t-test over new data sets, and Welch's over seeds. NaN where nothing varies."""
    difference = _mean_of_runs(a) - _mean_of_runs(b)
    _, variance, df = _mean([difference[..., None, :]] if new_datasets else [a, b], new_datasets)
    rounding = ROUNDING * np.nanmax(np.abs(a))
    error = np.where(variance > rounding**2, np.sqrt(variance), np.nan)
    return 2 * stdtr(df, -np.abs(difference.mean(axis=-1)) / error)


def correlated_p_value(differences: Floats, covariance: Floats) -> Floats:
    """The paired t-test over data sets that covary, which their spread cannot show. Each pair has a line."""
    datasets = differences.shape[-1]
    spread = differences.var(axis=-1, ddof=1) / datasets
    variance = np.maximum(spread + covariance, np.finfo(float).tiny)
    df = (datasets - 1) / np.maximum(spread / variance, 1e-3) ** 2  # Satterthwaite's; the covariance rests on many rows
    return 2 * stdtr(df, -np.abs(differences.mean(axis=-1)) / np.sqrt(variance))


def probability_of_improvement(a: Floats, b: Floats, alpha: float, new_datasets: bool) -> Shares:
    """The chance that a run of a beats a run of b on one of the data sets. A tie counts half.

    Its variance comes from each run's share of wins, as in Brunner and Munzel's (2000) test.
    """
    return _shares([_wins(a, b)] if new_datasets else [_wins(a, b), 1 - _wins(b, a)], alpha, new_datasets)


def performance_profile(scores: Floats, thresholds: Floats, alpha: float, new_datasets: bool) -> Shares:
    """The share of runs that score above each threshold. Every data set counts equally, and each bound stands alone."""
    above = np.where(np.isnan(scores), np.nan, scores > thresholds[:, None, None])
    return _shares([above], alpha, new_datasets)


def rank_bounds(gains: Floats, p_values: Floats, alpha: float) -> tuple[int, int]:
    """The best and worst rank that a model may truly have, from its gain over each other model and its p-value.

    These are Mogstad et al.'s (2024) marginal bounds, with Holm's correction. A NaN p-value shows nothing.
    """
    significant = holm(np.nan_to_num(p_values, nan=1)) < alpha
    return 1 + int(np.sum(significant & (gains < 0))), len(gains) + 1 - int(np.sum(significant & (gains > 0)))


def _wins(a: Floats, b: Floats) -> Floats:
    """For each run of a, the share of b's runs on the same data set that it beats."""
    if a.shape[-2] == b.shape[-2] == 1:  # then neither is missing
        return np.add(a > b, a >= b, dtype=float) / 2
    beaten = np.zeros(np.broadcast_shapes(a.shape, b[..., :1, :].shape))
    for run in range(b.shape[-2]):
        rival = b[..., [run], :]
        beaten += (a > rival) + 0.5 * (a == rival)
    return np.where(np.isnan(a), np.nan, beaten / _runs(b)[..., None, :])


def _shares(sides: Sequence[Floats], alpha: float, new_datasets: bool) -> Shares:
    value, variance, df = _mean(sides, new_datasets)
    # A share can fail to vary by chance, so one more data set or run that goes the other way is allowed for.
    runs = 1 if new_datasets else np.min([_runs(side).min(axis=-1) for side in sides], axis=0)
    resolution = 1 / (runs * sides[0].shape[-1])
    # Wilson's interval, on the number of independent runs that would give this variance.
    count = np.maximum(value * (1 - value), resolution) / (variance + resolution**2)
    pull = stdtrit(df, alpha / 2) ** 2 / count
    centre, half_width = value + pull / 2, np.sqrt(pull * value * (1 - value) + pull**2 / 4)
    return Shares(
        value, np.maximum((centre - half_width) / (1 + pull), 0), np.minimum((centre + half_width) / (1 + pull), 1)
    )


def _mean(sides: Sequence[Floats], new_datasets: bool) -> tuple[Floats, Floats, Floats]:
    """The first side's mean over data sets, with the variance from all sides' runs and its degrees of freedom."""
    by_dataset = _mean_of_runs(sides[0])
    value, datasets = by_dataset.mean(axis=-1), by_dataset.shape[-1]
    if new_datasets:
        return value, by_dataset.var(axis=-1, ddof=1) / datasets, np.array(datasets - 1.0)
    variances = [(seed_deviations(side).mean(axis=-1) ** 2).sum(axis=-1) for side in sides]
    dfs = [1 / np.mean(1 / (_runs(side) - 1), axis=-1) for side in sides]
    variance = sum(variances[1:], variances[0])
    uncertainty = sum(each**2 / df for each, df in zip(variances, dfs, strict=True))
    return (
        value,
        variance,
        np.maximum(variance**2 / np.where(uncertainty > 0, uncertainty, np.inf), reduce(np.minimum, dfs)),
    )


def _mean_of_runs(scores: Floats) -> Floats:
    return scores[..., 0, :] if scores.shape[-2] == 1 else np.nanmean(scores, axis=-2)


def _runs(scores: Floats) -> Floats:
    return np.count_nonzero(~np.isnan(scores), axis=-2).astype(float)
