"""Weighted rows, of which a few may carry most of the weight."""

from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalstats.stats.estimate import Floats, StudentT
from evalstats.stats.row_level import degrees_of_freedom
from evalstats.stats.sums import satterthwaite


def effective_rows(weights: Floats) -> float:
    """Kish's (1965) number of equally weighted rows that would say as much."""
    return float(weights.sum() ** 2 / (weights @ weights))


def weighted_t(
    value: float, falls: Floats, weights: Floats, classes: NDArray[np.integer[Any]], step: float
) -> StudentT:
    """`falls` is how far the value falls without each row, not centred. All weights are positive.

    The jackknife is too sure of itself when the heavy rows happen to be ones on which the models agree. So the
    variance is at least what it would be if they behaved like the other rows of their class, as many metrics
    depend on one class only. `step` is for a row of the weight that is typical by weight, Σw² / Σw.
    """
    classes = np.unique(classes, return_inverse=True)[1]
    totals, squares = np.bincount(classes, weights), np.bincount(classes, weights**2)
    if_alike = squares / totals * np.bincount(classes, falls**2 / weights)
    variance = max(float(falls @ falls), float(if_alike.sum())) - float(falls.sum()) ** 2 / len(falls)
    by_weight = satterthwaite(float(if_alike.sum()), list(zip(if_alike, totals**2 / squares, strict=True)))
    # The second is small where few rows differ, whatever their weights.
    df = min(by_weight, degrees_of_freedom(falls / weights * (squares / totals)[classes]))
    return StudentT(value, sqrt(max(variance, 0) * (1 - 1 / len(falls))), df, step)
