"""Lining up the models' scores by their keys."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.reading.names import LEVELS
from evalstats.reading.tables.limits import check_cells
from evalstats.reading.tables.text import first, natural


@dataclass(frozen=True, eq=False)
class Pairing:
    """Where each record lies in a table with a row per key and a column per model."""

    keys: pd.DataFrame
    index: pd.Index
    models: pd.Index
    rows: IntArray
    columns: IntArray

    @classmethod
    def of(cls, keys: pd.DataFrame, *, paired: bool) -> Self:
        levels = [level for level in LEVELS if level in keys]
        repeated = keys.duplicated(["model", *levels]).to_numpy()
        if repeated.any():
            record = keys.iloc[first(repeated)]
            raise EvalstatsError(
                f"{record['model']!r} has {describe(record)} twice{place(record)}. "
                "Remove one, or name the column that tells them apart, as in --column dataset=NAME.",
                code="repeated_score",
            )
        columns, models = pd.factorize(keys["model"])
        rows = pd.DataFrame({level: _ranks(keys[level]) for level in levels}).groupby(levels).ngroup().to_numpy()
        distinct = keys[levels].iloc[np.unique(rows, return_index=True)[1]]
        check_cells("The table of scores", len(distinct), len(models))
        pairing = cls(keys, distinct.set_index(levels).index, pd.Index(models.tolist()), rows, columns)
        if paired:
            pairing._refuse_gaps(pairing._spread(np.ones(len(keys))))
        return pairing

    def table(self, numbers: FloatArray, metric: str) -> pd.DataFrame:
        """One metric's values. A score may be missing only where a model lacks a whole data set."""
        values = self._spread(numbers)
        bad = np.isinf(numbers) | (np.isnan(numbers) & self._required(values)[self.rows, self.columns])
        if bad.any():
            row = first(bad)
            problem = f"no {metric}" if np.isnan(numbers[row]) else f"an infinite {metric}"
            raise EvalstatsError(
                f"{self.keys['model'].iloc[row]!r} has {problem} in {self.where(row)}. "
                "Fill in the score, or remove that split for all models.",
                code="missing_score",
            )
        return values.dropna(how="all")

    def where(self, row: int) -> str:
        return describe(self.keys.iloc[row]) + place(self.keys.iloc[row])

    def _spread(self, numbers: FloatArray) -> pd.DataFrame:
        cells = np.full((len(self.index), len(self.models)), np.nan)
        cells[self.rows, self.columns] = numbers
        return pd.DataFrame(cells, self.index, self.models)

    def _required(self, values: pd.DataFrame) -> BoolArray:
        """The cells that need a score: all, except where a model lacks a whole data set and has others."""
        if "dataset" not in self.index.names:
            return np.ones(values.shape, dtype=bool)
        present = values.notna()
        return present.groupby(level="dataset").transform("any").to_numpy() | ~present.any().to_numpy()

    def _refuse_gaps(self, present: pd.DataFrame) -> None:
        gaps = self._required(present) & present.isna().to_numpy()
        if not gaps.any():
            return
        column = first(gaps.any(axis=0))
        lacking = self.index[gaps[:, column]].to_frame()
        names = [describe(key) for _, key in lacking.head(3).iterrows()]
        if len(lacking) > 3:
            names.append(f"{len(lacking) - 3:,} more")
        holder = self.models[first(present.notna().to_numpy()[first(gaps[:, column])])]
        message = (
            f"{self.models[column]!r} lacks {listing(names)}, which "
            f"{holder!r} has. Scores are compared in pairs: add what is missing, or remove it for all models."
        )
        if list(self.index.names) == ["iteration"]:
            message += " If no column numbers the splits, add one: a missing row may be any, and shifts all after it."
        raise EvalstatsError(message, code="missing_score")


def describe(key: pd.Series) -> str:
    """'fold 3', or 'data set iris, repeat 2, fold 3'."""
    return ", ".join(f"{level.replace('dataset', 'data set')} {key[level]}" for level in LEVELS if level in key)


def place(record: pd.Series) -> str:
    """' (line 4 of scores.csv)' for a row of `keys`."""
    return f" ({record['file'].replace('{}', str(record['line']), 1)})"


def _ranks(column: pd.Series) -> IntArray:
    codes, distinct = pd.factorize(column)
    if column.dtype.kind in "iu":
        return np.asarray(column)
    order = sorted(range(len(distinct)), key=lambda i: natural(str(distinct[i])))
    return np.argsort(order)[codes]
