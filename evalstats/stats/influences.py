"""Variances and degrees of freedom from the rows' influences, also for unequal groups and weighted rows."""

from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalstats.constants import EVEN_ENOUGH, MOST_LARGEST_GROUPS, SIZE_TREND_WEIGHT
from evalstats.stats.estimate import Floats, StudentT, Variance, Widest, satterthwaite

NEGLIGIBLE = 1e-9  # of the mean weight; so light a row's fall is lost in rounding


def degrees_of_freedom(influence: Floats) -> float:
    """Satterthwaite's: rows − 1 for normal data, and far fewer where a few rows make up the variance."""
    squares = influence**2
    total, rows = float(squares.sum()), len(influence)
    unevenness = float(squares @ squares) - total**2 / rows
    return min(rows - 1.0, 2 * total**2 / unevenness) if unevenness > 0 and total > 1e-24 else rows - 1.0


def delong(value: float, influence: Floats, classes: NDArray[np.integer[Any]], floor: float) -> Widest:
    """A ROC AUC, or a difference between two, with the variance of DeLong, DeLong and Clarke-Pearson (1988).

    Leaving a row out moves the AUC by its placement over (rows in its class − 1), so this is a jackknife.
    Where only a few rows are misranked the variance is far too small, so `floor` is the least standard error.
    """
    rows = np.bincount(classes)
    centred = influence - (np.bincount(classes, influence) / np.maximum(rows, 1))[classes]
    variance = np.bincount(classes, centred**2) @ (1 - 1 / np.maximum(rows, 1))
    return Widest(
        StudentT(value, Variance(float(variance)), df=inf), StudentT(value, Variance(), df=inf, resolution=floor)
    )


def unseen_group_variance(influence: Floats, sizes: Floats) -> float:
    """An allowance for large groups that were not drawn: one more of the most telling, or more if size matters.

    `influence` is by group, or by block of groups, which hides how it goes with size.
    """
    unevenness = float(np.clip(sizes.var() / sizes.mean() ** 2 - EVEN_ENOUGH, 0, 1))
    largest = float(np.abs(influence).max())
    trend = abs(float(influence @ sizes)) / sizes.max() if len(influence) == len(sizes) else largest
    return (unevenness * float(np.clip(SIZE_TREND_WEIGHT * trend, largest, MOST_LARGEST_GROUPS * largest))) ** 2


def size_factor(sizes: NDArray[np.integer[Any]]) -> float:
    """How many times the mean size a gate should take an unseen group to be: 1 where all are equal.

    It is the geometric mean of the mean size and of the size of a typical row's group. The latter alone would leave a
    few hundred unequal groups unable to pass any usual margin.
    """
    return float(np.sqrt(np.mean(sizes.astype(float) ** 2)) / sizes.mean())


class HeavyRows(NamedTuple):
    variance: float  # to add to the jackknife's
    df: float


def effective_rows(weights: Floats) -> float:
    """Kish's (1965) number of equally weighted rows that would say as much."""
    return float(weights.sum() ** 2 / (weights @ weights))


def heavy_rows(falls: Floats, weights: Floats, classes: NDArray[np.integer[Any]]) -> HeavyRows:
    """`falls` is how far the value falls without each row, not centred.

    The jackknife variance is too small when the heavy rows happen to be ones on which the models agree. So the
    variance is at least what it would be if they behaved like the other rows of their class, as many metrics
    depend on one class only.
    """
    counted = weights > NEGLIGIBLE * weights.mean()
    falls, weights, classes = falls[counted], weights[counted] / weights.mean(), classes[counted]
    classes = (np.cumsum(np.bincount(classes) > 0) - 1)[classes]
    totals, squares = np.bincount(classes, weights), np.bincount(classes, weights**2)
    if_alike = squares / totals * np.bincount(classes, falls**2 / weights)
    variance = float(if_alike.sum())
    by_weight = satterthwaite(variance, list(zip(if_alike, totals**2 / squares, strict=True)))
    # The second is small where few rows differ, whatever their weights.
    df = min(by_weight, degrees_of_freedom(falls / weights * (squares / totals)[classes]))
    return HeavyRows(max(variance - float(falls @ falls), 0), max(df, 1))
