"""Seeds and rows together: retrainings that were all scored on one test set."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan, sqrt

import numpy as np

from evalstats.constants import FEW_SEEDS_ALLOWANCE
from evalstats.stats.estimate import Floats, StudentT, Variance, satterthwaite


@dataclass(frozen=True)
class SeedSpread:
    """How a method's mean score varies with its seeds."""

    deviations: Mapping[Hashable, float]  # by seed; their squares add up to the variance of the mean
    interaction: float  # the part of that variance which is only seeds being right on different rows
    df: float

    @classmethod
    def of(cls, seeds: Sequence[Hashable], scores: Floats, interaction: float = 0.0) -> "SeedSpread":
        """From the scores of two or more seeds."""
        deviations = seed_deviations(scores[:, None])[:, 0]
        return cls(dict(zip(seeds, deviations.tolist(), strict=True)), interaction, len(seeds) - 1)

    @property
    def variance(self) -> float:
        return sum(deviation**2 for deviation in self.deviations.values())

    def scaled(self, factor: float) -> "SeedSpread":
        """With `factor` times the variance."""
        deviations = {seed: deviation * sqrt(factor) for seed, deviation in self.deviations.items()}
        return SeedSpread(deviations, self.interaction * factor, self.df)

    def with_single_seed_rival(self) -> "SeedSpread":
        """With the variance of a rival that was trained once, whose seeds are assumed to vary as much as these."""
        return self.scaled(1 + len(self.deviations))


def seed_deviations(scores: Floats) -> Floats:
    """Each seed's distance from its data set's mean, scaled so that the squares add up to the variance of that mean.

    The last two axes are seeds and data sets. NaN marks a seed that a data set lacks.
    """
    seeds = np.count_nonzero(~np.isnan(scores), axis=-2, keepdims=True)
    distances = np.nan_to_num(scores - np.nansum(scores, axis=-2, keepdims=True) / seeds)
    return distances / np.sqrt(np.maximum(seeds * (seeds - 1), 1))


def pool_influences(influences: Iterable[Floats]) -> tuple[Floats, float]:
    """The rows' influence on the mean over seeds, and the interaction, from each seed's jackknife influences.

    Seeds are taken one at a time (Welford's update), so memory does not grow with their number.
    """
    remaining = iter(influences)
    mean = np.array(next(remaining), dtype=float)
    squares, seeds = 0.0, 1
    for seeds, influence in enumerate(remaining, start=2):
        gap = influence - mean
        squares += float(gap @ gap) * (seeds - 1) / seeds
        mean += gap / seeds
    return mean, squares * (1 - 1 / len(mean)) / max(seeds * (seeds - 1), 1)


@dataclass(frozen=True, kw_only=True)
class CrossedEstimate(StudentT):
    rows: StudentT  # the same value, with the variance from the test rows alone
    spreads: Mapping[Hashable, SeedSpread]  # of each method that has several seeds

    @property
    def seed_share(self) -> float:
        """The share of the variance that no number of test rows would remove. The rest is the rows'."""
        return self.variance.seeds / self.scale**2 if self.scale else 0.0

    def grown(self, factor: float, seeds: float = 1) -> "CrossedEstimate":
        """The same finding from `factor` times as many rows and `seeds` times as many seeds."""
        total = self.rows.variance.total
        interaction = min(sum(each.interaction for each in self.spreads.values()), total)
        kept = 1 - interaction * (1 - 1 / seeds) / total if total else 1  # more seeds average the interaction away
        rows = replace(self.rows, variance=self.rows.variance.scaled(kept)).grown(factor)
        return crossed_t(rows, {method: _grown(spread, factor, seeds) for method, spread in self.spreads.items()})


def crossed_t(rows: StudentT, spreads: Mapping[Hashable, SeedSpread]) -> CrossedEstimate:
    """Add the variance between seeds to `rows`, the estimate for the methods' averages over their seeds.

    Both count the interaction, so it comes off once. Paired seeds give one spread, that of their differences.
    """
    variance = _total(rows, spreads.values())
    cautious = [
        replace(spread.scaled(1 + FEW_SEEDS_ALLOWANCE / spread.df**2), interaction=spread.interaction)
        for spread in spreads.values()
    ]
    parts = [(rows.variance.total, rows.df), *((spread.variance, spread.df) for spread in cautious)]
    df = satterthwaite(_total(rows, cautious).total, parts)
    # Scores that never vary, on rows that are unknown, say nothing of a difference's uncertainty.
    untested = rows.value and not variance.total and not rows.resolution
    return CrossedEstimate(
        rows.value, Variance(nan) if untested else variance, df, rows.resolution, rows=rows, spreads=spreads
    )


def _total(rows: StudentT, spreads: Iterable[SeedSpread]) -> Variance:
    return rows.variance._replace(seeds=max(sum(spread.variance - spread.interaction for spread in spreads), 0))


def _grown(spread: SeedSpread, rows: float, seeds: float) -> SeedSpread:
    interaction = spread.interaction / rows / seeds
    variance = max(spread.variance - spread.interaction, 0) / seeds + interaction
    deviations = spread.scaled(variance / spread.variance).deviations if spread.variance else spread.deviations
    return SeedSpread(deviations, interaction, max((spread.df + 1) * seeds - 1, 1))
