"""The paired, the corrected and Welch's t-test."""

from math import nan, sqrt

import numpy as np

from evalstats.stats.estimate import Floats, StudentT

# Scores often pass through single precision or six decimals. A spread below this share of them is rounding.
ROUNDING = 2e-7


def corrected_t(a: Floats, b: Floats, test_train_ratio: float) -> StudentT:
    """The mean difference, with Nadeau and Bengio's (2003) variance for overlapping training sets."""
    mean, variance = moments(a - b, noise(a, b))
    return from_spread(mean, variance * (1 / len(a) + test_train_ratio), df=len(a) - 1)


def paired_t(a: Floats, b: Floats) -> StudentT:
    """The textbook test, which takes the iterations to be independent."""
    return corrected_t(a, b, test_train_ratio=0)


def welch_t(a: Floats, b: Floats) -> StudentT:
    shares = [moments(scores, noise(a, b))[1] / len(scores) for scores in (a, b)]
    spread = shares[0] ** 2 / (len(a) - 1) + shares[1] ** 2 / (len(b) - 1)
    df = sum(shares) ** 2 / spread if spread else len(a) + len(b) - 2
    difference = float(a.mean() - b.mean())
    return from_spread(difference if abs(difference) > noise(a, b) else 0.0, sum(shares), df)


def same_scores(a: Floats, b: Floats) -> bool:
    """Equal but for rounding, in every iteration or as one constant."""
    if len(a) != len(b):
        return welch_t(a, b).scale == 0
    return paired_t(a, b).scale == 0


def noise(a: Floats, b: Floats) -> float:
    return ROUNDING * float(max(np.abs(a).max(), np.abs(b).max()))


def moments(values: Floats, noise: float) -> tuple[float, float]:
    """The mean and the sample variance, so that rounding noise becomes neither."""
    mean = float(values.sum()) / len(values)
    deviations = values - mean
    variance = float(deviations @ deviations) / (len(values) - 1)
    if variance > noise**2:
        return mean, variance
    return mean if abs(mean) > noise else 0.0, 0.0


def from_spread(value: float, variance: float, df: float) -> StudentT:
    """A difference that never varies says nothing of its own uncertainty, unless it is zero."""
    return StudentT(value, sqrt(variance) if variance or not value else nan, df)
