"""What a strategy works with: the units that it samples, the limits on its size, and the plan that it gives."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from evalstats.core.arrays import BoolArray, IntArray, owners
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.fitting import Refit
from evalstats.core.splits import Splits

MAX_SPLITS = 1_000_000
MAX_SCORES = 2_000_000_000  # per model: 16 GB
REMEDY = "Lower repeats= (--repeats) or iterations= (--iterations), or sample the rows."


@dataclass(frozen=True, eq=False)
class SamplingUnits:
    codes: IntArray  # each row's class
    groups: IntArray | None
    duplicates: IntArray | None = None  # as in `Data`, if the groups were made or joined to hold them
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

    def take(self, rows: BoolArray) -> "SamplingUnits":
        """The classes and groups of these rows, numbered afresh."""
        groups = None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        return SamplingUnits(self.codes[rows], groups)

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


@dataclass(frozen=True)
class SizeLimit:
    classes: int
    models: int

    def check(self, splits: int, predictions: int) -> None:
        """Refuse a run that makes this many splits, and this many predictions per model."""
        if predictions * self.classes > MAX_SCORES:
            raise EvalstatsError(
                f"Each model would keep {predictions:,} predictions of {self.classes:,} class scores, and the limit "
                f"is {MAX_SCORES:,} scores. {REMEDY}"
            )
        if splits > MAX_SPLITS:
            raise EvalstatsError(f"strategy= would make {splits:,} splits, and the limit is {MAX_SPLITS:,}. {REMEDY}")
        # Eight bytes for each score, and about as many for the row numbers in the splits.
        needed, memory = 8 * predictions * (self.classes * self.models + 1), _memory()
        if needed > memory:
            raise EvalstatsError(
                f"The predictions of {counted(self.models, 'model')} would take {needed / 1e9:,.1f} GB, and the limit "
                f"is this computer's {memory / 1e9:,.1f} GB of memory. {REMEDY}"
            )


def _memory() -> float:
    if not hasattr(os, "sysconf"):  # Windows
        return inf
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


@dataclass(frozen=True, eq=False)
class SplitPlan:
    """Fits are numbered through the main splits, then each refit's, then those of the halves."""

    design: Design
    splits: Splits
    refits: Mapping[str, Refit] = field(default_factory=dict)  # with no predictions yet
    halves: Refit | None = None  # the one refit that a run can do without
    repeat: IntArray | None = None  # of each main split
    fold: IntArray | None = None
    time: NDArray[Any] | None = None  # of each row, where the splits go forward in time
    findings: tuple[Finding, ...] = ()

    @property
    def needed_splits(self) -> list[Splits]:
        """Those on which a failed fit stops the run."""
        return [self.splits, *(refit.splits for refit in self.refits.values())]

    @property
    def all_splits(self) -> list[Splits]:
        return self.needed_splits if self.halves is None else [*self.needed_splits, self.halves.splits]

    @property
    def needed_fits(self) -> int:
        """Fits per model, without the halves."""
        return sum(map(len, self.needed_splits))

    @property
    def size(self) -> int:
        """Fits per model."""
        return sum(map(len, self.all_splits))

    def is_half(self, number: int) -> bool:
        return number >= self.needed_fits

    def locate(self, number: int) -> tuple[Splits, int]:
        """The splits that a fit belongs to, and its position there."""
        for splits in self.all_splits:
            if number < len(splits):
                break
            number -= len(splits)
        return splits, number

    def name(self, number: int) -> str:
        splits, position = self.locate(number)
        if splits is self.splits:
            return f"iteration {position}"
        return "the extra fit on all rows" if len(splits) == 1 else f"fold {position} of the extra k-fold run"


class NoHalvesError(EvalstatsError):
    """The halves cannot be split or fitted. The message is a clause that says why."""
