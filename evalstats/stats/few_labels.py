"""The difference of two models from many rows and few labels: double sampling, stratified by the two predictions."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import copysign, nan, sqrt
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainc, gammaincinv, ndtr, poch

from evalstats.stats.estimate import Estimate, Floats

_ORDERS = np.array([[1], [2], [3]])  # of the moments
_LEAST_VARIANCE, _LEAST_SKEW = 1e-100, 1e-3  # as good as none, and they spare a division by zero


@dataclass(frozen=True, eq=False)
class DoubleSample(Estimate):
    """The mean of a value that is 0 where the models agree, and known for a random sample of each stratum elsewhere.

    The bounds meld Clopper and Pearson's for the strata's shares of the rows with those for the mean of each stratum.
    """

    rows: float  # with those on which the models agree
    sizes: Floats  # the rows of each stratum, labelled or not
    values: Floats  # by stratum, the three values that a row can have: the least, 0 and the greatest
    counts: Floats  # by stratum, the labelled rows that have each of these values
    span: float  # no row's value, seen or not, is further from 0

    @cached_property
    def labels(self) -> Floats:
        return self.counts.sum(axis=1)

    @property
    def unlabelled(self) -> float:
        return float((self.sizes - self.labels).sum())

    @cached_property
    def shares(self) -> Floats:
        """Of each value in each stratum. A stratum without labels is taken to favour neither model."""
        least, _, greatest = self.values.T
        even = np.column_stack([greatest, 0 * least, -least]) / (greatest - least)[:, None]
        return np.divide(self.counts, self.labels[:, None], out=even, where=self.labels[:, None] > 0)

    @property
    def value(self) -> float:  # type: ignore[override]
        if len(self.sizes) and not self.labels.any():
            return nan
        return float(self.sizes @ (self.shares * self.values).sum(axis=1) / self.rows)

    @property
    def standard_error(self) -> float:  # type: ignore[override]
        weights, means = self.sizes / self.rows, (self.shares * self.values).sum(axis=1)
        within = (self.shares * (self.values - means[:, None]) ** 2).sum(axis=1) / self.labels.clip(1)
        return sqrt(weights**2 @ within + max(weights @ means**2 - (weights @ means) ** 2, 0) / self.rows)

    @property
    def statistic(self) -> float:
        return nan

    @property
    def p_value(self) -> float:
        return min(1.0, 2 * self._lower.below(0), 2 * self.mirrored._lower.below(0))

    def bounds(self, tail: float) -> tuple[float, float]:
        return self._lower_bound(tail), -self.mirrored._lower_bound(tail)

    def below(self, x: float) -> float:
        return float(np.clip(0.5, 1 - self.mirrored._lower.below(-x), self._lower.below(x)))

    def grown(self, factor: float) -> Self:
        return replace(self, rows=self.rows * factor, sizes=self.sizes * factor, counts=self.counts * factor)

    def with_labels(self, more: float) -> Self:
        """The same finding after so many of the unlabelled rows in the strata, drawn at random, get a label."""
        added = (self.sizes - self.labels) * (more / self.unlabelled if more else 0)
        return replace(self, counts=self.counts + added[:, None] * self.shares)

    def _lower_bound(self, tail: float) -> float:
        # Labels cannot make it worse than a loss on every disagreement, though the approximation could.
        unlabelled = replace(self, counts=0 * self.counts)
        return max(self._lower.quantile(tail), unlabelled._lower.quantile(tail), -self.span)

    @cached_property
    def mirrored(self) -> Self:
        return replace(self, values=-self.values[:, ::-1], counts=self.counts[:, ::-1])

    @cached_property
    def _lower(self) -> "_PearsonIII":
        """The mean under Dirichlet weights, with one more row, and one more label per stratum, at the least value.

        Such weights are gamma variables over their sum, which is independent of them, so the moments are exact.
        """
        counts, factorials = self.counts + np.array([1, 0, 0]), np.array([[1], [1], [2]])
        mean = (self.sizes @ ((counts * self.values).sum(axis=1) / (self.labels + 1)) - self.span) / (self.rows + 1)
        # About the mean, since rounding would otherwise swallow a small variance.
        sums = factorials * (counts * (self.values - mean) ** _ORDERS[..., None]).sum(axis=2)
        means = _moments(sums) / poch(self.labels + 1, _ORDERS)
        total = _cumulants(means * poch(self.sizes, _ORDERS)).sum(axis=1, keepdims=True)
        total += factorials * ((-self.span - mean) ** _ORDERS + (self.rows - self.sizes.sum()) * (-mean) ** _ORDERS)
        _, variance, third = (_moments(total) / poch(self.rows + 1, _ORDERS)).ravel().tolist()
        skew = third / variance**1.5 if variance > 0 else 0.0
        return _PearsonIII(
            float(mean), sqrt(max(variance, _LEAST_VARIANCE)), copysign(max(abs(skew), _LEAST_SKEW), skew)
        )


class _PearsonIII(NamedTuple):
    """The shifted gamma distribution that has three given moments."""

    mean: float
    deviation: float
    skew: float

    def quantile(self, tail: float) -> float:
        shape = 4 / self.skew**2
        gamma = gammaincinv(shape, tail if self.skew > 0 else 1 - tail)
        return float(self.mean + self.deviation * (gamma - shape) * self.skew / 2)

    def below(self, x: float) -> float:
        shape = 4 / self.skew**2
        share = float(gammainc(shape, max(shape + (x - self.mean) / self.deviation * 2 / self.skew, 0)))
        return share if self.skew > 0 else 1 - share


def _moments(cumulants: Floats) -> Floats:
    first, second, third = cumulants
    return np.array([first, second + first**2, third + 3 * second * first + first**3])


def _cumulants(moments: Floats) -> Floats:
    first, second, third = moments
    return np.array([first, second - first**2, third - 3 * second * first + 2 * first**3])


def p_of_coming_first(flags: NDArray[np.bool_]) -> float:
    """The chance that randomly placed flags stand as early as these do: Wilcoxon's rank-sum test, one-sided."""
    size, count = len(flags), int(flags.sum())
    if count in (0, size):
        return 1.0
    excess = np.flatnonzero(flags).sum() - count * (size - 1) / 2
    return float(ndtr(excess / sqrt(count * (size - count) * (size + 1) / 12)))
