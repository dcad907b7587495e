"""What a strategy moves between training and testing: single rows, or whole groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from evalstats.core.arrays import BoolArray, IntArray, owners


@dataclass(frozen=True, eq=False)
class Units:
    codes: IntArray  # each row's class
    groups: IntArray | None
    copies: IntArray | None = None  # as in `Data`, if the groups were made or joined to hold them
    time: NDArray[Any] | None = None

    @property
    def rows(self) -> int:
        return len(self.codes)

    @property
    def grouped(self) -> bool:
        return self.groups is not None

    @property
    def noun(self) -> str:
        return "group" if self.grouped else "row"

    @cached_property
    def count(self) -> int:
        return self.rows if self.groups is None else int(self.groups.max()) + 1

    def by_row(self, values: IntArray) -> IntArray:
        """One value per row, from one per unit."""
        return values if self.groups is None else values[self.groups]

    def per_class(self) -> IntArray:
        """How many units hold each class."""
        return np.bincount(self.codes if self.groups is None else self._shares().indices)

    def shuffled(self, random: np.random.Generator, stratify: bool) -> IntArray:
        """The units in random order. If stratified, class by class, so that evenly spaced picks keep the shares."""
        order = random.permutation(self.count)
        return order[np.argsort(self._strata[order], kind="stable")] if stratify else order

    def folds(self, k: int, random: np.random.Generator, stratify: bool) -> IntArray:
        """Each row's fold, from one shuffle."""
        folds = np.empty(self.count, dtype=int)
        folds[self.shuffled(random, stratify)] = np.arange(self.count) % k
        return self.by_row(folds)

    def take(self, rows: BoolArray) -> "Units":
        """The classes and groups of these rows, numbered afresh."""
        groups = None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        return Units(self.codes[rows], groups)

    @cached_property
    def _strata(self) -> IntArray:
        """A group counts for the class of which it holds the largest share, so that rare classes are spread."""
        if self.groups is None:
            return self.codes
        shares = self._shares()
        largest_first = np.lexsort((-shares.data, owners(shares.indptr)))  # scipy's argmax loops in Python
        return shares.indices[largest_first[shares.indptr[:-1]]]

    def _shares(self) -> csr_array:
        """The share of each class (a column) that each group (a row) holds."""
        return csr_array((1 / np.bincount(self.codes)[self.codes], (self.groups, self.codes)))
