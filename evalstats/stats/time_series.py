"""Rows in time order: the equal-weighted cosine variance (Lazarus, Lewis, Stock and Watson 2018)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from evalstats.constants import DAYS_PER_COMPONENT, DRIFT_DF_WEIGHT, FEWEST_COMPONENTS, MOST_COMPONENTS
from evalstats.stats.estimate import Floats, StudentT, Variance, satterthwaite

Integers = NDArray[np.integer[Any]]

TREND_LEVEL = 0.03  # how often a steady record is said to change
MOST_STRETCHES = 1024  # finer periods than these add nothing to such low frequencies


@dataclass(frozen=True, eq=False)
class Timeline:
    """When each row was seen. All models and metrics of a record can share one."""

    stretches: Integers  # each row's: its period, or a run of short periods
    cosines: Floats  # a line per component, lowest frequency first, and a column per stretch

    @classmethod
    def of(
        cls, periods: Integers, days: float = 0, weights: Floats | None = None, most: int = MOST_STRETCHES
    ) -> "Timeline":
        """`periods` numbers two or more periods in order, without gaps. `days` is their span, if they are dates.

        Time is counted in rows (or weight), so a busy period takes as much of a cosine as it does of the metric.
        """
        sizes = np.bincount(periods, weights).astype(float)
        stretches = join_periods(sizes, most)[periods]
        sizes = np.bincount(stretches, weights).astype(float)
        wanted = np.clip(min(days, len(sizes)) // DAYS_PER_COMPONENT, FEWEST_COMPONENTS, MOST_COMPONENTS)
        count = min(int(wanted), len(sizes) - 1)
        roots = np.sqrt(sizes / sizes.sum())[:, None]
        cosines = np.cos(np.pi * np.outer(_middles(sizes), np.arange(count + 1)))
        # Made orthonormal over the rows, which with equal periods they already are.
        return cls(stretches, (np.linalg.qr(roots * cosines)[0] / roots).T[1:])

    @property
    def components(self) -> int:
        return len(self.cosines)

    def powers(self, influence: Floats) -> Floats:
        """Each component's squared amplitude in the stretches' influence. Each estimates the variance of the mean."""
        return (self.cosines @ influence) ** 2


def from_drift(rows: StudentT, influence: Floats, timeline: Timeline, lasting: float = 0.0) -> StudentT:
    """The value of `rows`, the estimate that ignores time, with the variance of the stretches' `influence`.

    A trend counts as noise, which only widens the interval.
    """
    drift = float(timeline.powers(influence).mean())
    weighted = DRIFT_DF_WEIGHT * drift
    df = satterthwaite(weighted + lasting, [(weighted, timeline.components), (lasting, rows.df)])
    return StudentT(rows.value, Variance(rows=lasting, time=drift), df, rows.resolution)


def shows_trend(variance: float, influence: Floats, timeline: Timeline) -> bool:
    """Whether the components are larger than `variance`, the mean's sampling variance, explains."""
    return bool(timeline.powers(influence).sum() > variance * chdtri(timeline.components, TREND_LEVEL))


def lasting_variance(influence: Floats, stretches: Integers, groups: Integers) -> float:
    """What groups add by returning in other periods, which no cosine shows (Cameron, Gelbach and Miller 2011)."""
    by_group, by_visit = np.bincount(groups, influence), np.bincount(visits(stretches, groups), influence)
    return max(float(by_group @ by_group - by_visit @ by_visit), 0)


def visits(stretches: Integers, groups: Integers) -> Integers:
    """A number for each row, equal for those of one group in one stretch."""
    return np.unique(groups.astype(np.int64) * (int(stretches.max()) + 1) + stretches, return_inverse=True)[1]


def join_periods(sizes: Floats, most: int) -> Integers:
    """Each period's stretch: neighbours are joined into at most this many, of about equal size."""
    if len(sizes) <= most:
        return np.arange(len(sizes))
    return np.unique((_middles(sizes) * most).astype(int), return_inverse=True)[1]


def _middles(sizes: Floats) -> Floats:
    return (np.cumsum(sizes) - sizes / 2) / sizes.sum()
