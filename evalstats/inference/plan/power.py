"""The ways in which a pilot can grow, and what each would let it detect."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import ceil, inf, isfinite, sqrt

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from evalstats.core.arrays import FloatArray
from evalstats.inference.gate.floor import Floor
from evalstats.inference.methods.method import Method
from evalstats.stats.dataset_mean import as_t
from evalstats.stats.estimate import Biased, StudentT, Variance, Widest
from evalstats.stats.sample_size import (
    MOST_ROWS,
    RANGE_TAIL,
    detectable,
    detectable_over_datasets,
    pilot_allowance,
    sample_sizes,
    spread_factors,
)
from evalstats.stats.seeds import CrossedEstimate

MOST_OTHERS = 10_000  # seeds, data sets, or times the pilot
FEWEST = {"rows": 20, "seeds": 2, "datasets": 2, "times": 1}
CURVE_POINTS = 40
_POWERS = ("power", "power_low", "power_high")


@dataclass(frozen=True)
class Growth:
    unit: str  # "rows", "seeds", "datasets", or "times" the whole pilot
    size: int  # the pilot's
    detectable: Callable[[float, float], float]  # from a factor on the size, and the power
    df: float  # of the pilot's variance
    alpha: float
    doubt: float = 0.0  # how far off the difference may be, where it is the pilot's own

    def least(self, factor: float, power: float) -> float:
        """What `factor` times the size would detect, allowing for error in the pilot's variance."""
        return self.detectable(factor, power) * pilot_allowance(self.df, self.alpha, power)

    def needed(self, difference: float, power: float) -> dict[str, float | None]:
        """The size that would do, and its range, under their names in `Plan`."""
        most = MOST_ROWS if self.unit == "rows" else MOST_OTHERS
        ends = (self.unit + end for end in ("", "_low", "_high"))
        distances = dict(zip(ends, self._distances(difference, power), strict=True))
        sizes = sample_sizes(
            lambda factor: self.detectable(factor, power), distances, self.size, FEWEST[self.unit], most
        )
        return {name: None if size is None else self._rounded(size) for name, size in sizes.items()}

    def curve(self, difference: float, power: float, needed: float | None) -> pd.DataFrame:
        """The power at sizes around the pilot's and the needed one."""
        ends = self.size, needed or 30 * self.size
        grid = np.geomspace(max(min(ends) / 2, FEWEST[self.unit]), 3 * max(ends), CURVE_POINTS)
        sizes = np.unique([self._rounded(size) for size in grid])
        powers = {
            name: [self._power(size / self.size, distance) for size in sizes]
            for name, distance in zip(
                ("power", "power_high", "power_low"), self._distances(difference, power), strict=True
            )
        }
        return pd.DataFrame({"unit": self.unit, "size": sizes, **{key: powers[key] for key in _POWERS}})

    def _distances(self, difference: float, power: float) -> tuple[float, float, float]:
        """The difference as the pilot's variance would see it: as planned, at best and at worst."""
        low, high = spread_factors(self.df)
        planned = difference / pilot_allowance(self.df, self.alpha, power)
        return planned, (difference + self.doubt) / low, (difference - self.doubt) / high

    def _power(self, factor: float, difference: float) -> float:
        """What is detectable is about linear in the power's normal quantile, so two points give the curve."""
        even, likely = self.detectable(factor, 0.5), self.detectable(factor, float(ndtr(1)))
        if not isfinite(even) or likely == even:
            return float(difference > even)
        return float(ndtr((difference - even) / (likely - even)))

    def _rounded(self, size: float) -> float:
        return ceil(10 * size) / 10 if self.unit == "times" else ceil(size - 1e-9)


def growths(method: Method, a: str, b: str, difference: float, alpha: float) -> Iterator[Growth]:
    """For a pilot that `compare` takes."""
    evidence, found = method.evidence, method.difference(a, b)
    # One model's bias can hide some of a difference, and the bound then allows for the other's.
    bias, found = (found.over + found.under, found.plain) if isinstance(found, Biased) else (0.0, found)
    estimate = as_t(found)
    if evidence.design.ordered and isinstance(found, Widest):  # the cosine components stay few, however many rows
        estimate = replace(estimate, df=min(part.df for part in found.parts))
    rows = evidence.rows or 0
    counts_rows = bool(rows and evidence.metric.traits.share_of and evidence.one_test_set)
    of_labels = evidence.metric.needs == "labels" and evidence.metric.bounds == (0, 1)
    # Models that differ by so much must disagree on about that share of the rows, or more.
    if counts_rows or (rows and of_labels):
        least = sqrt(difference * (1 - difference) / rows)
        if estimate.standard_error < least:
            estimate = replace(estimate, variance=Variance(least**2), df=max(estimate.df, 2 * difference * rows))
    # A variance that comes from folds or cosines keeps its degrees of freedom, however many rows there are.
    fixed_df = evidence.resampled or evidence.design.ordered

    def detectable_with(row_factor: float, seed_factor: float, power: float) -> float:
        if isinstance(estimate, CrossedEstimate):
            grown: StudentT = estimate.grown(row_factor, seeds=seed_factor)
        elif evidence.design.over_seeds:
            added = (seed_factor - 1) * (1 if evidence.design.paired else 2)
            grown = replace(estimate.grown(seed_factor), df=max(estimate.df * seed_factor + added, 1))
        else:
            grown = replace(
                estimate.grown(row_factor), df=estimate.df if fixed_df else max(estimate.df * row_factor, 1)
            )
        half_width = grown.bounds(alpha / 2)[1] - grown.value + bias / sqrt(row_factor)
        # An exact test of counts needs one row's worth more than its interval suggests.
        return detectable(half_width + (grown.resolution if counts_rows else 0), grown.standard_error, power)

    if rows:
        yield Growth("rows", rows, lambda factor, power: detectable_with(factor, 1, power), estimate.df, alpha)
    if evidence.design.over_seeds:
        seeds = evidence.predictions.keys.seed if evidence.predictions else evidence.values
        size = max(len(seeds[a]), len(seeds[b]))
        yield Growth("seeds", size, lambda factor, power: detectable_with(1, factor, power), estimate.df, alpha)
    if bool(rows) == evidence.design.over_seeds:  # rows and seeds together, or scores from an unknown number of rows
        yield Growth("times", 1, lambda factor, power: detectable_with(factor, factor, power), estimate.df, alpha)


def toward_floor(check: Floor) -> Growth:
    """For a gate's floor. The pilot's own score is taken to be the true one, and the range allows for its error."""
    evidence = check.evidence
    unit, size = ("rows", evidence.rows) if evidence.rows else ("times", 1)
    if not evidence.rows and evidence.design.over_seeds:
        unit, size = "seeds", len(evidence.values[check.candidate])
    doubt = -float(ndtri(RANGE_TAIL)) * check.estimate.standard_error
    return Growth(unit, size, lambda factor, power: check.detectable(factor, 1, power), inf, check.low_tail, doubt)


def over_datasets(differences: FloatArray, alpha: float) -> Growth:
    """For a pilot that `rank` takes."""
    size, spread = len(differences), float(differences.std(ddof=1))
    return Growth(
        "datasets",
        size,
        lambda factor, power: detectable_over_datasets(spread, factor * size, alpha, power),
        size - 1,
        alpha,
    )
