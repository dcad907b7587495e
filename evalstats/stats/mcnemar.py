"""Error rates on one test set: exact McNemar with Tango's (1998) interval, and Cochran's Q."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, chdtrc, ndtr, ndtri

from evalstats.stats.estimate import Estimate, Estimates, Floats

# One number or an array. The formulas below take either, since numpy is slow on single numbers.
Numbers = Any
HALVINGS = 50
ROWS_AT_ONCE = 16_384


@dataclass(frozen=True)
class McNemar(Estimate):
    """The difference between two shares of the same rows, from the rows that count for one side only."""

    only_a: float
    only_b: float
    rows: float
    df = nan

    @property
    def value(self) -> float:  # type: ignore[override]
        return (self.only_a - self.only_b) / self.rows

    @property
    def standard_error(self) -> float:  # type: ignore[override]
        return float(_standard_error(self.only_a, self.only_b, self.rows))

    @property
    def statistic(self) -> float:
        return min(self.only_a, self.only_b)

    @property
    def p_value(self) -> float:
        return float(_exact_p_value(self.only_a, self.only_b))

    def bounds(self, tail: float) -> tuple[float, float]:
        return _bounds(self.only_a, self.only_b, self.rows, tail)

    def below(self, x: float) -> float:
        return float(_below(self.only_a, self.only_b, self.rows, x))

    def grown(self, factor: float) -> "McNemar":
        return McNemar(self.only_a * factor, self.only_b * factor, self.rows * factor)


class ManyMcNemars(Estimates):
    def __init__(self, only_a: NDArray[np.integer[Any]], only_b: NDArray[np.integer[Any]], rows: int) -> None:
        self.only_a, self.only_b, self.rows = only_a, only_b, rows
        # Many pairs share their two counts, so each distinct two are solved once.
        distinct, self._kind = np.unique(only_a * (rows + 1) + only_b, return_inverse=True)
        self._counts = tuple(each.astype(float) for each in np.divmod(distinct, rows + 1))

    @property
    def standard_error(self) -> Floats:
        return np.asarray(_standard_error(self.only_a, self.only_b, self.rows))

    @property
    def df(self) -> Floats:
        return np.full(len(self.only_a), nan)

    @property
    def statistic(self) -> Floats:
        return np.asarray(np.minimum(self.only_a, self.only_b))

    @property
    def p_value(self) -> Floats:
        return np.asarray(_exact_p_value(*self._counts))[self._kind]

    def bounds(self, tail: float) -> tuple[Floats, Floats]:
        only_a, only_b = self._counts
        low, high = _bounds(only_a, only_b, self.rows, tail)
        return low[self._kind], high[self._kind]

    def below(self, x: float) -> Floats:
        return np.asarray(_below(self.only_a, self.only_b, self.rows, x))


def wrong_together(wrong: Sequence[NDArray[np.bool_]]) -> NDArray[np.int64]:
    """For each two models, the number of rows that both get wrong."""
    together = np.zeros((len(wrong), len(wrong)), dtype=np.int64)
    for start in range(0, len(wrong[0]), ROWS_AT_ONCE):
        part = np.array([each[start : start + ROWS_AT_ONCE] for each in wrong], dtype=np.float32)
        together += (part @ part.T).astype(np.int64)
    return together


def cochran_q(wrong: NDArray[np.bool_]) -> dict[str, float]:
    """Whether any models differ; `wrong` has a line per row and a column per model."""
    models = wrong.shape[1]
    by_model, by_row = wrong.sum(axis=0), wrong.sum(axis=1)
    disputed = int(by_row @ (models - by_row))
    q = models**2 * (models - 1) * float(by_model.var()) / disputed if disputed else 0.0
    return {"q": q, "df": models - 1, "p_value": float(chdtrc(models - 1, q))}


def _standard_error(only_a: Numbers, only_b: Numbers, rows: float) -> Numbers:
    return abs(only_a + only_b - (only_a - only_b) ** 2 / rows) ** 0.5 / rows


def _exact_p_value(only_a: Numbers, only_b: Numbers) -> Numbers:
    """Twice the binomial probability of so uneven a split."""
    fewer, more = np.minimum(only_a, only_b), np.maximum(only_a, only_b)
    return np.where(more > fewer, np.minimum(2 * betainc(more, fewer + 1, 0.5), 1), 1.0)


def _bounds(only_a: Numbers, only_b: Numbers, rows: float, tail: float) -> tuple[Numbers, Numbers]:
    z = -float(ndtri(tail))
    return _lower(only_a, only_b, rows, z), -_lower(only_b, only_a, rows, z)


def _lower(only_a: Numbers, only_b: Numbers, rows: float, z: float) -> Numbers:
    """The true difference at which Tango's statistic is z, by bisection."""
    low, width = -1.0, (only_a - only_b) / rows + 1
    for _ in range(HALVINGS):
        width = width / 2
        excess, spread = _score(only_a, only_b, rows, low + width)
        low = low + width * (excess > z * spread)
    return low


def _below(only_a: Numbers, only_b: Numbers, rows: float, x: float) -> Numbers:
    excess, spread = _score(only_a, only_b, rows, min(max(x, -1), 1))
    if abs(x) > 1:
        return np.full(np.shape(excess), float(x > 0))
    return ndtr(-excess / np.maximum(spread, 1e-100))


def _score(only_a: Numbers, only_b: Numbers, rows: float, difference: Numbers) -> tuple[Numbers, Numbers]:
    """The top and bottom of Tango's statistic, with the variance at its most likely value given this true difference.

    `abs` keeps rounding from taking a root's argument below zero.
    """
    linear = difference * (2 * rows - only_a + only_b) - only_a - only_b
    product = difference * (1 - difference)
    share_b = (abs(linear**2 + 8 * rows * only_b * product) ** 0.5 - linear) / (4 * rows)
    return only_a - only_b - rows * difference, abs(rows * (2 * share_b + product)) ** 0.5
