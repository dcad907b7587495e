"""Weighted rows, of which a few may carry most of the weight."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalstats.stats.estimate import Floats
from evalstats.stats.row_level import degrees_of_freedom
from evalstats.stats.sums import satterthwaite

NEGLIGIBLE = 1e-9  # of the mean weight; so light a row's fall is lost in rounding


class HeavyRows(NamedTuple):
    variance: float  # to add to the jackknife's
    df: float


def effective_rows(weights: Floats) -> float:
    """Kish's (1965) number of equally weighted rows that would say as much."""
    return float(weights.sum() ** 2 / (weights @ weights))


def heavy_rows(falls: Floats, weights: Floats, classes: NDArray[np.integer[Any]]) -> HeavyRows:
    """`falls` is how far the value falls without each row, not centred.

    The jackknife is too sure of itself when the heavy rows happen to be ones on which the models agree. So the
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
