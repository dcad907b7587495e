"""What training adds to the variance of a cross-validation, read from its repeats on disjoint halves of the rows."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from evalstats.stats.estimate import Floats, StudentT

# Ours, not from a paper: tuned on the calibration study's tuning populations, and the same for every metric.
ROW_WEIGHT = 1.6
EXCESS_WEIGHT = 2.0
LUCK_WEIGHT = 1.25
IGNORED_STEPS = 2.0
FEWEST_PAIRS = 5


class Halves(NamedTuple):
    """How the answers on pairs of disjoint halves stand to each other, and to the answer on all rows."""

    pairs: int
    spread: float  # a quarter of the mean squared gap within a pair, which estimates the variance at full size
    drift: float  # the answer on all rows, less the halves' mean answer

    @classmethod
    def of(cls, value: float, by_pair: Floats) -> "Halves":
        """From the answer on all rows, and a table with a row per pair and a column per half."""
        gaps = by_pair[:, 0] - by_pair[:, 1]
        return cls(len(by_pair), float(np.mean(gaps**2)) / 4, value - float(by_pair.mean()))


def variance(halves: Halves, row_variance: float, test_luck: float, step: float) -> float:
    """The variance from the draw of the rows, and more where the halves differ beyond the luck of their test rows.

    `test_luck` is the spread that this luck alone would give. Drift is a sign of a learner that is about to change
    its ways. It may also be a steady learning curve, so it counts for no more than the spread itself.
    """
    seen = halves.spread + min(halves.drift**2, halves.spread)
    explained = LUCK_WEIGHT * test_luck + (IGNORED_STEPS * step) ** 2
    return ROW_WEIGHT * row_variance + EXCESS_WEIGHT * max(seen - explained, 0)


def change_with_size(halves: Halves, step: float) -> StudentT:
    """The drift, with the spread as a cautious measure of its variance."""
    return StudentT(halves.drift, sqrt(halves.spread), halves.pairs, step)
