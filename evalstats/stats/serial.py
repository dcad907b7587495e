"""Rows in time order: the variance from a series' slowest cosine waves (Lazarus, Lewis, Stock and Watson 2018)."""

from dataclasses import dataclass
from functools import cache
from math import isnan, nan, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from evalstats.stats.estimate import Estimate, Floats, StudentT, Widest
from evalstats.stats.sums import satterthwaite

Integers = NDArray[np.integer[Any]]

# Ours, from simulation. More waves give a narrower interval, and miss more of a slow drift.
FEWEST_WAVES, MOST_WAVES, DAYS_PER_WAVE = 4, 12, 90
# The drift's speed is judged from this many waves. A variance likely to be this many times too small is not used.
JUDGED_WAVES, MOST_UNDERSTATEMENT = 48, 3.5
DRIFT_LEVEL = 0.03  # how often a steady record is taken to drift
MOST_STRETCHES = 1024  # finer periods than these add nothing to such slow waves


@dataclass(frozen=True, eq=False)
class Timeline:
    """When each row was seen. All models and metrics of a record can share one."""

    stretches: Integers  # each row's: its period, or a run of short periods
    waves: Floats  # a line per wave, slowest first, and a column per stretch
    used: int  # the waves that give the variance

    @classmethod
    def of(
        cls, periods: Integers, days: float = 0, weights: Floats | None = None, most: int = MOST_STRETCHES
    ) -> "Timeline":
        """`periods` numbers two or more periods in order, without gaps. `days` is their span, if they are dates.

        Time is counted in rows (or weight), so that a busy period takes as much of a wave as it does of the metric.
        """
        sizes = np.bincount(periods, weights).astype(float)
        stretches = join_periods(sizes, most)[periods]
        sizes = np.bincount(stretches, weights).astype(float)
        count = min(JUDGED_WAVES, len(sizes) - 1)
        roots = np.sqrt(sizes / sizes.sum())[:, None]
        cosines = np.cos(np.pi * np.outer(_middles(sizes), np.arange(count + 1)))
        # Made orthonormal over the rows, which with equal periods they already are.
        waves = (np.linalg.qr(roots * cosines)[0] / roots).T[1:]
        wanted = np.clip(min(days, len(sizes)) // DAYS_PER_WAVE, FEWEST_WAVES, MOST_WAVES)
        return cls(stretches, waves, min(int(wanted), count))

    def powers(self, influence: Floats) -> Floats:
        """Each wave's squared amplitude in the stretches' influence. For a wave slower than the drift, a variance."""
        return (self.waves @ influence) ** 2


def from_drift(rows: StudentT, influence: Floats, timeline: Timeline, lasting: float = 0.0) -> StudentT:
    """The value of `rows`, the estimate that ignores time, with the variance of the stretches' `influence`.

    Where the record is too short for its drift, the standard error is NaN.
    """
    powers = timeline.powers(influence)
    if understatement(powers, timeline.used) > MOST_UNDERSTATEMENT:
        return StudentT(rows.value, nan, nan)
    drift = float(powers[: timeline.used].mean())
    # Waves that happen to be small would otherwise earn the groups' many degrees of freedom.
    df = satterthwaite(2 * drift + lasting, [(2 * drift, timeline.used), (lasting, rows.df)])
    return StudentT(rows.value, sqrt(drift + lasting), df, rows.step)


def shows_drift(rows: StudentT, influence: Floats, timeline: Timeline) -> bool:
    """Whether the slowest waves are larger than the luck of the rows explains."""
    powers = timeline.powers(influence)[: timeline.used]
    return bool(powers.sum() > rows.scale**2 * chdtri(timeline.used, DRIFT_LEVEL))


def serial_t(rows: Estimate, drift: StudentT) -> Estimate:
    """So few waves can be small by chance, so the result is never surer than `rows`, which ignores time."""
    return drift if isnan(drift.standard_error) else Widest(rows, drift)


def understatement(powers: Floats, used: int) -> float:
    """How many times too small the variance from the first waves is likely to be.

    The series is taken to be autoregressive drift plus noise, and the ratio is averaged over Whittle's likelihood.
    """
    if powers.sum() < 1e-24:
        return 1.0
    spectra = _spectra(len(powers))
    of_mean, of_waves = spectra[:, 0], spectra[:, 1:]
    log_likelihood = -(len(powers) * np.log((powers / of_waves).sum(axis=1)) + np.log(of_waves).sum(axis=1)) / 2
    likelihood = np.exp(log_likelihood - log_likelihood.max())
    return float(np.average(of_mean / of_waves[:, :used].mean(axis=1), weights=likelihood))


@cache
def _spectra(waves: int) -> Floats:
    """A line per kind of series, with the variance of its mean and of each wave, up to a common factor."""
    speed = np.geomspace(1, 300, 12)[:, None]  # the record's length over the time in which the drift fades to 1/e
    noise = np.geomspace(1e-3, 30, 14)[:, None, None]
    wave = np.arange(waves + 1)
    damping = speed / (speed**2 + (np.pi * wave) ** 2)
    ends = np.where(wave > 0, 4, 2) * damping**2 * (1 - (-1.0) ** wave * np.exp(-speed))
    drift = 2 * damping - ends  # exact for an Ornstein-Uhlenbeck process
    return (drift / drift[:, [1]] + noise).reshape(-1, waves + 1)


def lasting_variance(influence: Floats, stretches: Integers, groups: Integers) -> float:
    """What groups add by returning in other periods, which no wave shows (Cameron, Gelbach and Miller 2011)."""
    visits = np.unique(groups.astype(np.int64) * (int(stretches.max()) + 1) + stretches, return_inverse=True)[1]
    by_group, by_visit = np.bincount(groups, influence), np.bincount(visits, influence)
    return max(float(by_group @ by_group - by_visit @ by_visit), 0)


def join_periods(sizes: Floats, most: int) -> Integers:
    """Each period's stretch: neighbours are joined into at most this many, of about equal size."""
    if len(sizes) <= most:
        return np.arange(len(sizes))
    return np.unique((_middles(sizes) * most).astype(int), return_inverse=True)[1]


def _middles(sizes: Floats) -> Floats:
    return (np.cumsum(sizes) - sizes / 2) / sizes.sum()
