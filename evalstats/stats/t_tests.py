"""The paired, the corrected and Welch's t-test, and the tests for five repeats of 2-fold cross-validation."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
from scipy.special import fdtrc, fdtri

from evalstats.stats.estimate import Floats, StudentT, Variance

# Scores often pass through single precision or six decimals. A spread below this share of them is rounding.
ROUNDING = 2e-7


def corrected_t(a: Floats, b: Floats, test_train_ratio: float) -> StudentT:
    """The mean difference, with Nadeau and Bengio's (2003) variance for overlapping training sets."""
    mean, variance = moments(a - b, noise(a, b))
    return from_spread(mean, Variance(variance / len(a), training=variance * test_train_ratio), df=len(a) - 1)


def paired_t(a: Floats, b: Floats, over_seeds: bool = False) -> StudentT:
    """The textbook test, which takes the iterations or seeds to be independent."""
    mean, variance = moments(a - b, noise(a, b))
    return from_spread(
        mean, Variance(seeds=variance / len(a)) if over_seeds else Variance(variance / len(a)), len(a) - 1
    )


def welch_t(a: Floats, b: Floats) -> StudentT:
    shares = [moments(scores, noise(a, b))[1] / len(scores) for scores in (a, b)]
    spread = shares[0] ** 2 / (len(a) - 1) + shares[1] ** 2 / (len(b) - 1)
    df = sum(shares) ** 2 / spread if spread else len(a) + len(b) - 2
    difference = float(a.mean() - b.mean())
    return from_spread(difference if abs(difference) > noise(a, b) else 0.0, Variance(seeds=sum(shares)), df)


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


def from_spread(value: float, variance: Variance, df: float) -> StudentT:
    """A difference that never varies says nothing of its own uncertainty, unless it is zero."""
    return StudentT(value, variance if variance.total or not value else Variance(nan), df)


def five_by_two_t(a: Floats, b: Floats) -> StudentT:
    """Dietterich (1998), on scores that come repeat by repeat. It estimates the difference by the first fold alone."""
    variance = _within_repeats(a, b)
    return from_spread(float(a[0] - b[0]) if variance else moments(a - b, noise(a, b))[0], Variance(variance), df=5)


@dataclass(frozen=True)
class CombinedF(StudentT):
    """Alpaydin (1999). Its interval holds the differences that it would not reject."""

    scatter: float = 0.0  # of the ten differences around their mean

    @property
    def statistic(self) -> float:
        return (self.value**2 + self.scatter) / self.scale**2

    @property
    def p_value(self) -> float:
        return float(fdtrc(10, 5, self.statistic))

    def bounds(self, tail: float) -> tuple[float, float]:
        room = float(fdtri(10, 5, 1 - 2 * tail)) * self.scale**2 - self.scatter
        half_width = sqrt(room) if room >= 0 else nan
        return self.value - half_width, self.value + half_width


def five_by_two_f(a: Floats, b: Floats) -> StudentT:
    variance = _within_repeats(a, b)
    if not variance:
        return five_by_two_t(a, b)
    return CombinedF(float((a - b).mean()), Variance(variance), df=5, scatter=float((a - b).var()))


def _within_repeats(a: Floats, b: Floats) -> float:
    return sum(moments(repeat, noise(a, b))[1] for repeat in (a - b).reshape(5, 2)) / 5
