"""The splits on which each model is fitted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from evalstats.core.arrays import IntArray
from evalstats.core.design import Design
from evalstats.core.findings import Finding
from evalstats.core.fitting import Refit
from evalstats.core.splits import Splits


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
