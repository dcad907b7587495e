"""The variance that comes from the draw of the rows, which the spread of the folds leaves out."""

from math import sqrt

import numpy as np

from evalstats.stats.estimate import Floats

# Ours, not from a paper: tuned on the calibration study's tuning populations.
ROW_WEIGHT = 1.3
# A model's own score feels all of its training's luck, much of which cancels in a difference.
OWN_FOLD_FACTOR = 3
# DeLong's standard error is never taken below this many steps.
FEWEST_STEPS = 1.9


def from_rows(influence: Floats) -> float:
    """A row also changes the models that train on it, which the weight allows for."""
    return ROW_WEIGHT * float(influence @ influence)


def from_training(values: Floats, shifts: Floats, scatter: Floats, test_train_ratio: float, weight: float) -> float:
    """An allowance from the spread of the iterations, or more where their models plainly differ.

    Shifts beyond two standard errors of test noise come from training; over the ratio, that is a delete-d jackknife.
    """
    allowance = weight * sqrt(test_train_ratio) * float(values.var(ddof=1))
    noise = float(scatter @ scatter) * (1 + 2 * sqrt(2 / (len(values) - 1)))
    return max(allowance, (float(np.mean(shifts**2)) - noise) / test_train_ratio)


def degrees_of_freedom(influence: Floats) -> float:
    """Satterthwaite's: rows − 1 for normal data, and far fewer where a few rows make up the variance."""
    squares = influence**2
    total, rows = float(squares.sum()), len(influence)
    unevenness = float(squares @ squares) - total**2 / rows
    return min(rows - 1.0, 2 * total**2 / unevenness) if unevenness > 0 and total > 1e-24 else rows - 1.0
