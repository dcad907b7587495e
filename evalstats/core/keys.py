"""The keys that say what each prediction is about."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import BoolArray, IntArray


@dataclass(frozen=True, eq=False, kw_only=True)
class Keys:
    """A key that the results lack is None."""

    # With a value per row:
    row: NDArray[Any] | pd.Index | None = None  # its id as typed; without one, rows are numbered from 0
    group: IntArray | None = None  # numbered in the sorted order of the names, so that row order cannot matter
    time: NDArray[Any] | None = None  # numbers or datetime64
    dataset: pd.Categorical | None = None
    item: IntArray | None = None  # equal where data sets share a row; inference fills it in
    # With a value per iteration, numbered from 0:
    repeat: IntArray | None = None
    fold: IntArray | None = None
    # By model: the seeds whose predictions stand end to end in its arrays.
    seed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    group_names: NDArray[Any] | None = None  # by the group's number

    def take(self, rows: IntArray, iterations: BoolArray | slice = slice(None)) -> Self:
        selections = dict.fromkeys(["row", "group", "time", "dataset", "item"], rows)
        selections |= dict.fromkeys(["repeat", "fold"], iterations)  # type: ignore[arg-type]
        keys = {name: getattr(self, name) for name in selections}
        return replace(self, **{name: key[selections[name]] for name, key in keys.items() if key is not None})


def rows_by_value(column: pd.Categorical) -> dict[str, IntArray]:
    """The rows that hold each value, for the values that some row holds."""
    counts = np.bincount(column.codes, minlength=len(column.categories))
    parts = np.split(np.argsort(column.codes, kind="stable"), counts.cumsum()[:-1])
    return {str(value): rows for value, rows in zip(column.categories, parts, strict=True) if len(rows)}
