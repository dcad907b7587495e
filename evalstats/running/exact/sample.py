"""The input and the result of every closed form."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray

# Taking a row out of a sum loses digits. Where less than this share of the sum is left, the row is refitted.
LEAST_LEFT = 1e-4
NEAR_TIE = 1e-6  # relative to the scores' size
BLOCK = 250_000  # numbers in a working array


@dataclass(frozen=True, eq=False)
class Sample:
    X: FloatArray  # centred, without its constant columns
    offsets: FloatArray  # the means of those columns
    constants: FloatArray  # the value of each constant column
    codes: IntArray
    scaled: bool  # a StandardScaler comes before the classifier

    @cached_property
    def counts(self) -> IntArray:
        return np.bincount(self.codes)

    @cached_property
    def variances(self) -> FloatArray:
        """For each row, the variance of each column over the other rows."""
        rows, squares = len(self.X), self.X**2
        total = squares.sum(axis=0)
        return np.maximum(total - squares * rows / (rows - 1), total * LEAST_LEFT / 2) / (rows - 1)

    @property
    def fragile(self) -> BoolArray:
        """Rows without which a class is gone, or a column nearly constant."""
        return (self.counts[self.codes] == 1) | (self.variances < LEAST_LEFT * self.X.var(axis=0)).any(axis=1)

    def blocks(self, numbers_per_row: int) -> Iterator[slice]:
        size = max(16, BLOCK // numbers_per_row)
        return (slice(start, start + size) for start in range(0, len(self.X), size))


@dataclass(frozen=True, eq=False)
class LeftOut:
    """Each row's class scores from the model fitted on all other rows."""

    scores: FloatArray
    probabilities: bool
    unsure: BoolArray  # rounding could matter, so only a real fit will do
    decision_values: FloatArray | None = None


def margin(scores: FloatArray) -> FloatArray:
    """How far each row's highest score is ahead of the next."""
    ordered = np.sort(scores, axis=1)
    return ordered[:, -1] - ordered[:, -2]


def near_tie(scores: FloatArray) -> BoolArray:
    return ~(margin(scores) > NEAR_TIE * (1 + np.abs(scores.max(axis=1))))
