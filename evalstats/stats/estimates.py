"""The estimates of many pairs at once, as arrays."""

from collections.abc import Sequence

import numpy as np

from evalstats.stats.estimate import Estimate, Floats


class Estimates:
    """Each member gives what `Estimate` does, with an entry per pair. A test can replace it with a faster kind."""

    def __init__(self, parts: Sequence[Estimate]) -> None:
        self._parts = parts

    def __getitem__(self, position: int) -> Estimate:
        return self._parts[position]

    @property
    def value(self) -> Floats:
        return np.array([part.value for part in self._parts], dtype=float)

    @property
    def standard_error(self) -> Floats:
        return np.array([part.standard_error for part in self._parts], dtype=float)

    @property
    def df(self) -> Floats:
        return np.array([part.df for part in self._parts], dtype=float)

    @property
    def statistic(self) -> Floats:
        return np.array([part.statistic for part in self._parts])

    @property
    def p_value(self) -> Floats:
        return np.array([part.p_value for part in self._parts], dtype=float)

    def bounds(self, tail: float) -> tuple[Floats, Floats]:
        low, high = np.array([part.bounds(tail) for part in self._parts], dtype=float).reshape(-1, 2).T
        return low, high

    def below(self, x: float) -> Floats:
        return np.array([part.below(x) for part in self._parts], dtype=float)
