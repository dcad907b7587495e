"""What training adds to the variance of a resampled estimate, and the bootstrap's .632 estimates."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from evalstats.constants import EXPLAINED_WEIGHT, HALF_SAMPLE_WEIGHT, IGNORED_RESOLUTIONS
from evalstats.stats.estimate import Floats, StudentT, Variance, satterthwaite


class Halves(NamedTuple):
    """How the answers on pairs of disjoint halves stand to each other, and to the answer on all rows."""

    pairs: int
    spread: float  # a quarter of the mean squared gap within a pair, which estimates the variance at full size
    size_effect: float  # the answer on all rows, less the halves' mean answer

    @classmethod
    def of(cls, value: float, by_pair: Floats) -> "Halves":
        """From the answer on all rows, and a table with a row per pair and a column per half."""
        gaps = by_pair[:, 0] - by_pair[:, 1]
        return cls(len(by_pair), float(np.mean(gaps**2)) / 4, value - float(by_pair.mean()))


def half_sample_t(jackknife: StudentT, halves: Halves, test_variance: float, allowance: float = 0.0) -> StudentT:
    """The jackknife's estimate, with the variance from training where the halves differ by more than test rows explain.

    `test_variance` is the spread that the test rows alone would give, and `allowance` adds to the rows' variance.
    An effect of the training size can be a sign of an unstable learner, or a steady learning curve, so it is capped.
    """
    resolution = jackknife.resolution
    rows = HALF_SAMPLE_WEIGHT * jackknife.variance.total + allowance
    seen = halves.spread + HALF_SAMPLE_WEIGHT * min(halves.size_effect**2, halves.spread)
    explained = EXPLAINED_WEIGHT * test_variance + (IGNORED_RESOLUTIONS * resolution) ** 2
    excess = HALF_SAMPLE_WEIGHT * max(seen - explained, 0)
    df = satterthwaite(rows + resolution**2 + excess, [(rows + resolution**2, jackknife.df), (excess, halves.pairs)])
    return StudentT(jackknife.value, Variance(rows, training=excess), df, resolution)


def change_with_size(halves: Halves, resolution: float) -> StudentT:
    """The effect of doubling the training rows, with the spread as a conservative measure of its variance."""
    return StudentT(halves.size_effect, Variance(halves.spread), halves.pairs, resolution)


def guarded_training_variance(
    values: Floats, shifts: Floats, scatter: Floats, test_train_ratio: float, weight: float
) -> float:
    """An allowance from the spread of the iterations, or more where their models plainly differ.

    Shifts beyond two standard errors of test noise come from training; over the ratio, that is a delete-d jackknife.
    """
    allowance = weight * sqrt(test_train_ratio) * float(values.var(ddof=1))
    noise = float(scatter @ scatter) * (1 + 2 * sqrt(2 / (len(values) - 1)))
    return max(allowance, (float(np.mean(shifts**2)) - noise) / test_train_ratio)


def no_information_rate(true_shares: Floats, predicted_shares: Floats) -> float:
    """The error rate if these predictions had nothing to do with the truth."""
    return float(true_shares @ (1 - predicted_shares))


def point632(apparent: float, out_of_bag: float) -> float:
    """The .632 estimate of Efron and Tibshirani (1997)."""
    return 0.368 * apparent + 0.632 * out_of_bag


def point632_plus(apparent: float, out_of_bag: float, no_information: float) -> float:
    """Their equation 32: the no-information rate caps the correction, so this is never below the .632 estimate."""
    capped = min(out_of_bag, no_information)
    overfitting = (capped - apparent) / (no_information - apparent) if capped > apparent else 0.0
    extra_weight = 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return point632(apparent, out_of_bag) + extra_weight * (capped - apparent)
