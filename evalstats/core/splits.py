"""Train and test rows for each iteration, stored so that leave-one-out takes O(n) memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, overload

import numpy as np

from evalstats.core.arrays import BoolArray, IntArray, compact, owners
from evalstats.core.source import fingerprint

Split = tuple[IntArray, IntArray]


@dataclass(frozen=True, eq=False, repr=False)
class Splits(Sequence[Split]):
    """A sequence of (train, test) index arrays. An empty stored training set means all other rows."""

    rows: int
    test_rows: IntArray
    test_edges: IntArray
    train_rows: IntArray
    train_edges: IntArray

    @classmethod
    def of(cls, rows: int, pairs: Iterable[tuple[IntArray | None, IntArray]]) -> Self:
        """From (train, test) pairs; a train of None stands for all rows outside the test set."""
        trains, tests = [], []
        for train, test in pairs:
            if train is None or np.array_equal(train, _others(rows, test)):
                train = np.empty(0, dtype=int)
            trains.append(compact(train, rows))
            tests.append(compact(test, rows))
        return cls(rows, np.concatenate(tests), _edges(tests), np.concatenate(trains), _edges(trains))

    def restricted(self, rows: IntArray) -> tuple[Self, BoolArray, BoolArray]:
        """The splits of only these rows, numbered afresh; and which test rows and which splits remain."""
        number = np.full(self.rows, -1)
        number[rows] = np.arange(len(rows))
        test, train = number[self.test_rows], number[self.train_rows]
        test_sizes = np.bincount(owners(self.test_edges)[test >= 0], minlength=len(self))
        remaining = test_sizes > 0
        trained = (train >= 0) & remaining[owners(self.train_edges)]
        train_sizes = np.bincount(owners(self.train_edges)[trained], minlength=len(self))
        test_edges, train_edges = (np.append(0, sizes[remaining].cumsum()) for sizes in (test_sizes, train_sizes))
        return type(self)(len(rows), test[test >= 0], test_edges, train[trained], train_edges), test >= 0, remaining

    def __len__(self) -> int:
        return len(self.test_edges) - 1

    @overload
    def __getitem__(self, index: int) -> Split: ...
    @overload
    def __getitem__(self, index: slice) -> list[Split]: ...
    def __getitem__(self, index: int | slice) -> Split | list[Split]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        i = range(len(self))[index]
        test = self.test_rows[self.test_edges[i] : self.test_edges[i + 1]].astype(np.intp)
        train = self.train_rows[self.train_edges[i] : self.train_edges[i + 1]].astype(np.intp)
        return train if len(train) else _others(self.rows, test), test

    def __iter__(self) -> Iterator[Split]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self)} splits of {self.rows} rows>"

    @cached_property
    def test_train_ratio(self) -> float:
        """Test rows per distinct training row, on average."""
        train_sizes = self.rows - np.diff(self.test_edges)
        for i in np.flatnonzero(np.diff(self.train_edges)):
            train_sizes[i] = np.count_nonzero(np.bincount(self[int(i)][0]))
        return len(self.test_rows) / max(int(train_sizes.sum()), 1)

    @cached_property
    def fingerprint(self) -> str:
        arrays = (self.test_rows, self.test_edges, self.train_rows, self.train_edges)
        return fingerprint(array.astype("<i8").data for array in arrays)


def _others(rows: int, test: IntArray) -> IntArray:
    outside = np.ones(rows, dtype=bool)
    outside[test] = False
    return np.flatnonzero(outside)


def _edges(parts: list[IntArray]) -> IntArray:
    return np.cumsum([0, *map(len, parts)])
