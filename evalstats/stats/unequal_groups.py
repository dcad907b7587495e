"""Where a few groups hold most rows, a sample usually lacks the largest, and its variance cannot show that."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalstats.stats.estimate import Floats

# Ours, not from a paper: tuned by simulation on lognormal sizes other than those of the gate's study.
EVEN_ENOUGH = 0.5  # the squared coefficient of variation of the sizes, up to which nothing is added
TREND_WEIGHT = 3
MOST_LARGEST_GROUPS = 5


def unseen_group_variance(influence: Floats, sizes: Floats) -> float:
    """An allowance for large groups that were not drawn: one more of the most telling, or more if size matters.

    `influence` is by group, or by block of groups, which hides how it goes with size.
    """
    unevenness = float(np.clip(sizes.var() / sizes.mean() ** 2 - EVEN_ENOUGH, 0, 1))
    largest = float(np.abs(influence).max())
    trend = abs(float(influence @ sizes)) / sizes.max() if len(influence) == len(sizes) else largest
    return (unevenness * float(np.clip(TREND_WEIGHT * trend, largest, MOST_LARGEST_GROUPS * largest))) ** 2


def size_factor(sizes: NDArray[np.integer[Any]]) -> float:
    """How many times the mean size a gate should take an unseen group to be: 1 where all are equal.

    It is the geometric mean of the mean size and of the size of a typical row's group. The latter alone would leave a
    few hundred unequal groups unable to pass any usual margin.
    """
    return float(np.sqrt(np.mean(sizes.astype(float) ** 2)) / sizes.mean())
