"""Whether predicted probabilities come true as often as they say. `units` numbers what was drawn independently."""

from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from evalstats.stats.estimate import UNTESTED, Floats, StudentT, Variance

Units = NDArray[np.integer[Any]]
MOST_STEPS = 50
WARM_START_ROWS = 20_000
MOST_BINS, ROWS_PER_BIN = 10, 20


def slope(probabilities: Floats, outcomes: Floats, weights: Floats, units: Units) -> StudentT:
    """Cox's (1958) slope of the outcomes on the logits. Below 1, the probabilities are too extreme."""
    logits, weights = _logits(probabilities, weights)
    columns = np.array([logits, np.ones(len(logits))])
    return _first_coefficient(columns, np.zeros(len(logits)), outcomes, weights, units)


def intercept(probabilities: Floats, outcomes: Floats, weights: Floats, units: Units) -> StudentT:
    """The intercept with the slope held at 1. Above 0, the probabilities are too low."""
    logits, weights = _logits(probabilities, weights)
    return _first_coefficient(np.ones((1, len(outcomes))), logits, outcomes, weights, units)


def curve(probabilities: Floats, outcomes: Floats, weights: Floats, units: Units) -> list[tuple[float, float, float]]:
    """For bins of equally many rows: the mean probability, the observed share, and the effective number of rows."""
    count = int(np.clip((units.max() + 1) // ROWS_PER_BIN, 2, MOST_BINS))
    bins = np.searchsorted(np.quantile(probabilities, np.arange(1, count) / count), probabilities)
    points = []
    for inside in (np.flatnonzero(bins == number) for number in range(count)):
        if not weights[inside].any():
            continue
        shares = weights[inside] / weights[inside].sum()
        observed = float(shares @ outcomes[inside])
        # Kish's number takes a unit's rows to act as one. The variance shows where they do not.
        rows = 1 / float((np.bincount(units[inside], shares) ** 2).sum())
        variance = float((np.bincount(units[inside], shares * (outcomes[inside] - observed)) ** 2).sum())
        if variance > 1e-18:
            rows = min(observed * (1 - observed) / variance, 1 / float(shares @ shares))
        points.append((float(shares @ probabilities[inside]), observed, rows))
    return points


def _logits(probabilities: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A probability of 0 or 1 has no logit, so its row gets no weight, as in R's rms."""
    uncertain = (probabilities > 0) & (probabilities < 1)
    return logit(np.where(uncertain, probabilities, 0.5).astype(float)), weights * uncertain


def _first_coefficient(columns: Floats, offset: Floats, outcomes: Floats, weights: Floats, units: Units) -> StudentT:
    """Of a logistic regression, with the sandwich variance over units. statsmodels takes too long to import."""
    start: Floats = np.zeros(len(columns))
    if (stride := len(outcomes) // WARM_START_ROWS) > 1:
        rough = _newton(columns[:, ::stride], offset[::stride], outcomes[::stride], weights[::stride], start)
        start = start if rough is None else rough
    coefficients = _newton(columns, offset, outcomes, weights, start)
    if coefficients is None:
        return UNTESTED
    fitted = expit(offset + coefficients @ columns)
    information = (columns * weights * fitted * (1 - fitted)) @ columns.T
    influence = np.bincount(units, np.linalg.inv(information)[0] @ columns * weights * (outcomes - fitted))
    df = len(influence) - 1
    return StudentT(float(coefficients[0]), Variance(float(influence @ influence) * (df + 1) / df if df else nan), df)


def _newton(columns: Floats, offset: Floats, outcomes: Floats, weights: Floats, start: Floats) -> Floats | None:
    """None where there is no maximum, as when the probabilities part the classes perfectly or never vary."""
    coefficients = start
    for _ in range(MOST_STEPS):
        fitted = expit(offset + coefficients @ columns)
        information = (columns * weights * fitted * (1 - fitted)) @ columns.T
        if not information.any() or np.linalg.cond(information) > 1e12:
            return None
        step = np.linalg.solve(information, columns @ (weights * (outcomes - fitted)))
        # A full step can overshoot where most probabilities are near 0 or 1.
        coefficients = coefficients + step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-5:
            return coefficients
    return None
