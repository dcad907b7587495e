"""An estimate with its uncertainty. The p-value, every bound and the posterior all come from it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, isnan, nan, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

Floats = NDArray[np.floating[Any]]


class Variance(NamedTuple):
    """The variance of an estimate, by source. A test that cannot separate training from the rows counts it as rows."""

    rows: float = 0.0  # from the sample of test rows or groups
    training: float = 0.0  # from the sample of training rows
    seeds: float = 0.0  # between retrainings on the same rows
    time: float = 0.0  # between periods, which includes the sampling variance within them

    @property
    def total(self) -> float:
        return sum(self)

    def scaled(self, factor: float) -> "Variance":
        return Variance(*(factor * component for component in self))

    def plus(self, *others: "Variance") -> "Variance":
        """Added component by component."""
        return Variance(*map(sum, zip(self, *others, strict=True)))


class Estimate(ABC):
    value: float
    standard_error: float
    df: float

    @property
    @abstractmethod
    def statistic(self) -> float: ...

    @property
    @abstractmethod
    def p_value(self) -> float:
        """Two-sided, for a true value of zero."""

    @abstractmethod
    def bounds(self, tail: float) -> tuple[float, float]:
        """A lower and an upper bound, each of which errs with probability `tail`."""

    @abstractmethod
    def below(self, x: float) -> float:
        """The probability that the true value is below x, under a flat prior."""

    @abstractmethod
    def grown(self, factor: float) -> "Estimate":
        """The same finding from `factor` times as many rows."""


@dataclass(frozen=True)
class StudentT(Estimate):
    """A value with a t distribution. A variance of zero stands for identical scores, and NaN for untestable ones."""

    value: float
    variance: Variance
    df: float
    resolution: float = 0.0  # the most that one further row could move the value; its square adds to the variance

    @property
    def standard_error(self) -> float:  # type: ignore[override]
        return sqrt(self.variance.total)

    @property
    def scale(self) -> float:
        return sqrt(self.variance.total + self.resolution**2)

    @property
    def statistic(self) -> float:
        return self.value / self.scale if self.scale else 0.0

    @property
    def p_value(self) -> float:
        return 2 * float(stdtr(self.df, -abs(self.statistic)))

    def bounds(self, tail: float) -> tuple[float, float]:
        half_width = -float(stdtrit(self.df, tail)) * self.scale
        return self.value - half_width, self.value + half_width

    def below(self, x: float) -> float:
        if self.scale == 0:
            return float(np.heaviside(x - self.value, 0.5))
        return float(stdtr(self.df, (x - self.value) / self.scale))

    def grown(self, factor: float) -> "StudentT":
        return replace(self, variance=self.variance.scaled(1 / factor), resolution=self.resolution / factor)


UNTESTED = StudentT(nan, Variance(nan), nan)


class Widest(Estimate):
    """The most cautious of several estimates of one value: the largest p-value and the widest bounds."""

    def __init__(self, *parts: Estimate) -> None:
        self.parts = [part for part in parts if not isnan(part.standard_error)]
        self.decisive = max(self.parts, key=lambda part: part.p_value)
        self.value, self.df = self.decisive.value, self.decisive.df
        self.standard_error = max(part.standard_error for part in self.parts)

    @property
    def statistic(self) -> float:
        return self.decisive.statistic

    @property
    def p_value(self) -> float:
        return self.decisive.p_value

    def bounds(self, tail: float) -> tuple[float, float]:
        lows, highs = zip(*(part.bounds(tail) for part in self.parts), strict=True)
        return min(lows), max(highs)

    def below(self, x: float) -> float:
        return min((part.below(x) for part in self.parts), key=lambda probability: abs(probability - 0.5))

    def grown(self, factor: float) -> "Widest":
        return Widest(*(part.grown(factor) for part in self.parts))


class Biased(Estimate):
    """An estimate that may be too high by up to `over`, or too low by up to `under`. Each side assumes its worst."""

    def __init__(self, plain: Estimate, over: float, under: float) -> None:
        self.plain, self.over, self.under = plain, over, under
        self.value, self.standard_error, self.df = plain.value, plain.standard_error, plain.df

    @property
    def statistic(self) -> float:
        beyond_bias = self.value - min(max(self.value, -self.under), self.over)
        return self.plain.statistic * (beyond_bias / self.value if beyond_bias else 0.0)

    @property
    def p_value(self) -> float:
        return max(self.plain.p_value, 2 * min(self.below(0), 1 - self.below(0)))

    def bounds(self, tail: float) -> tuple[float, float]:
        low, high = self.plain.bounds(tail)
        return low - self.over, high + self.under

    def below(self, x: float) -> float:
        return min(max(self.plain.below(x - self.under), 0.5), self.plain.below(x + self.over))

    def grown(self, factor: float) -> "Biased":
        return Biased(self.plain.grown(factor), self.over / sqrt(factor), self.under / sqrt(factor))


def rope_probabilities(estimate: Estimate, rope: float) -> tuple[float, float, float]:
    """The probabilities of a true value above, within and below the region of practical equivalence."""
    under, not_over = estimate.below(-rope), estimate.below(rope)
    return 1 - not_over, not_over - under, under


class Estimates:
    """Each member gives what `Estimate` does, with an entry per pair. A test can replace it with a faster kind."""

    def __init__(self, parts: Sequence[Estimate]) -> None:
        self._parts = parts

    @property
    def standard_error(self) -> Floats:
        return np.array([part.standard_error for part in self._parts], dtype=float)

    @property
    def df(self) -> Floats:
        return np.array([part.df for part in self._parts], dtype=float)

    @property
    def statistic(self) -> Floats:
        return np.array([part.statistic for part in self._parts])

    @property
    def p_value(self) -> Floats:
        return np.array([part.p_value for part in self._parts], dtype=float)

    def bounds(self, tail: float) -> tuple[Floats, Floats]:
        low, high = np.array([part.bounds(tail) for part in self._parts], dtype=float).reshape(-1, 2).T
        return low, high

    def below(self, x: float) -> Floats:
        return np.array([part.below(x) for part in self._parts], dtype=float)


def satterthwaite(total: float, parts: Sequence[tuple[float, float]]) -> float:
    """The degrees of freedom of a variance whose uncertainty comes from these (variance, degrees of freedom) pairs."""
    uncertainty = sum(variance**2 / df for variance, df in parts)
    if uncertainty > 0:
        return max(total**2 / uncertainty, min(df for _, df in parts))
    return min((df for _, df in parts), default=inf)
