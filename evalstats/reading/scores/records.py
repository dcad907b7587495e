"""Tables of scores, whatever their layout, as a record per model and split, and those records paired by their keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.reading.row_values import read_key
from evalstats.reading.rules.metrics import UNNAMED
from evalstats.reading.schema import LEVELS, RUN_KEYS, Column, Input, Origin, Role
from evalstats.reading.tables.limits import check_cells
from evalstats.reading.tables.numbers import is_failure, is_not_run
from evalstats.reading.tables.table import Table, match_lines
from evalstats.reading.tables.text import Text, first, natural


@dataclass(frozen=True, eq=False)
class Values:
    """One metric's score for each record."""

    numbers: FloatArray  # NaN where a score is missing
    failures: NDArray[np.object_]  # the text, such as 'OOM', that stands in place of a score; otherwise None
    percent: bool = False  # written with percent signs
    problem: EvalstatsError | None = None  # why they cannot be read, which matters only if they are asked for

    @classmethod
    def absent(cls, size: int, problem: EvalstatsError | None = None) -> Self:
        return cls(np.full(size, np.nan), np.full(size, None), problem=problem)

    @classmethod
    def read(cls, table: Table, column: Column) -> Self:
        header = column.header
        parsed, failures = table.parsed(header), np.full(len(table), None)
        if parsed.foreign.any():
            text = table.text(header)
            failed = text.where(is_failure) & (text.cells != header)  # and no repeated header
            is_guessed = Role.MODEL in column.keys and column.origin == Origin.INFERRED
            if is_guessed and len(set(text.codes[failed])) > np.isfinite(parsed.values).sum():
                failed[:] = False  # remarks, of which a few are numbers
            failures[failed] = text.cells[failed]
            parsed = replace(parsed, foreign=parsed.foreign & ~failed & ~text.where(is_not_run))
        try:
            return cls(table.numbers(header, parsed), failures, bool(parsed.percent.any()))
        except EvalstatsError as error:
            return cls(parsed.values, failures, problem=error)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        problem = next((part.problem for part in parts if part.problem), None)
        numbers, failures = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("numbers", "failures")
        )
        return cls(numbers, failures, all(part.percent for part in parts), problem)

    def take(self, rows: BoolArray | IntArray) -> Self:
        return replace(self, numbers=self.numbers[rows], failures=self.failures[rows])


@dataclass(frozen=True, eq=False)
class Records:
    keys: pd.DataFrame  # `model`, the levels that apply, and the `file` and `line` that a row came from
    metrics: Mapping[str, Values]

    @classmethod
    def of(cls, inputs: Sequence[Input]) -> "Records":
        parts = [_by_metric(_of_table(each, order)) for each, order in zip(inputs, _orders(inputs), strict=True)]
        levels = [levels_in(part.keys) for part in parts]
        for each, own in zip(inputs, levels, strict=True):
            if own != levels[0]:
                raise EvalstatsError(
                    f"The scores in {inputs[0].table.name} go by {listing(levels[0])}, but those in {each.table.name} "
                    f"by {listing(own)}. Give every table the same key columns.",
                    code="unlike_keys",
                )
        keys = pd.concat([part.keys for part in parts], ignore_index=True)
        for level in levels[0]:
            codes, values = pd.factorize(keys[level])
            if level != Role.DATASET and all(value.removeprefix("-").isdecimal() for value in map(str, values)):
                keys[level] = np.array([int(value) for value in values])[codes]
        names = {name.casefold(): name for part in reversed(parts) for name in reversed(list(part.metrics))}
        metrics = {name: Values.joined([part._metric(name) for part in parts]) for name in reversed(names.values())}
        return cls(keys, metrics)

    def _metric(self, name: str) -> Values:
        for own, values in self.metrics.items():
            if own.casefold() == name.casefold():
                return values
        message = f"{self.keys['model'].iloc[0]!r} has no {name!r}, only {listing(self.metrics)}."
        return Values.absent(len(self.keys), EvalstatsError(message, code="missing_score"))

    def take(self, rows: BoolArray | IntArray) -> "Records":
        metrics = {name: values.take(rows) for name, values in self.metrics.items()}
        return Records(self.keys.iloc[rows].reset_index(drop=True), metrics)


def _orders(inputs: Sequence[Input]) -> list[IntArray | None]:
    """Rows without keys pair by their index if all tables have the same one, as in pandas."""
    indexes = [Text.of(np.arange(len(each.table))) if each.table.index is None else each.table.index for each in inputs]
    if len(inputs) > 1 and all(index.unique and set(index.values) == set(indexes[0].values) for index in indexes):
        return [index.categorical().codes for index in indexes]
    return [None] * len(inputs)


def _of_table(each: Input, order: IntArray | None) -> Records:
    """The columns that share their keys, and differ only in the metric, stand side by side. The others are stacked."""
    table, lines = each.table, len(each.table)
    stacks: dict[tuple[tuple[Role, str], ...], dict[str, Column]] = {}
    for column in each.results:
        own = tuple((role, value) for role, value in column.keys.items() if role != Role.METRIC)
        stacks.setdefault(own, {})[column.keys.get(Role.METRIC, UNNAMED)] = column
    keys = {
        str(role): np.tile(read_key(each, role).cells, len(stacks))
        for role in (*RUN_KEYS, Role.METRIC)
        if each.has(role)
    }
    for role in dict.fromkeys(role for own in stacks for role, _ in own):
        keys[str(role)] = np.array([dict(own).get(role, "") for own in stacks], dtype=object).repeat(lines)
    frame = pd.DataFrame(keys, dtype=object)
    levels = levels_in(frame)
    only_file_is_key = levels == ["dataset"] and Role.DATASET in each.keys and not each.export
    if not levels or (only_file_is_key and frame.duplicated().any()):
        counted = frame.groupby(list(frame), sort=False).cumcount() if order is None else np.tile(order, len(stacks))
        frame["iteration"] = counted + 1
    frame["file"], frame["line"] = f"{table.unit} {{}} of {table.name}", np.tile(table.lines, len(stacks))
    absent = Values.absent(lines)
    metrics = {
        name: Values.joined([Values.read(table, own[name]) if name in own else absent for own in stacks.values()])
        for name in dict.fromkeys(name for own in stacks.values() for name in own)
    }
    return Records(frame, metrics)


def _by_metric(records: Records) -> Records:
    """Where a key `metric` says what each score measures, spread the scores over those metrics."""
    if "metric" not in records.keys:
        return records
    (values,) = records.metrics.values()
    codes, names = pd.factorize(records.keys["metric"])
    keys = records.keys.drop(columns="metric")
    levels = [level for level in keys if level not in ("file", "line")]
    rows = match_lines(keys.groupby(levels).ngroup().to_numpy(), codes)
    places = np.full((len(names), rows.max() + 1), -1)  # of each metric's records; the last is an absent one
    places[codes, rows] = np.arange(len(rows))
    padded = replace(Values.joined([values, Values.absent(1)]), percent=values.percent)
    metrics = {name: padded.take(own) for name, own in zip(names, places, strict=True)}
    return Records(keys[~pd.Index(rows).duplicated()].reset_index(drop=True), metrics)


@dataclass(frozen=True, eq=False)
class Pairing:
    """Where each record lies in a table with a row per key and a column per model."""

    keys: pd.DataFrame
    index: pd.Index
    models: pd.Index
    rows: IntArray
    columns: IntArray

    @classmethod
    def of(cls, keys: pd.DataFrame, failed: BoolArray, *, paired: bool) -> Self:
        """A model need not have every split of a data set on which it has a record that `failed`."""
        levels = levels_in(keys)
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
            pairing._refuse_gaps(pairing._spread(np.where(pairing._on_failed_dataset(failed), np.nan, 1)))
        return pairing

    def failures(self, values: Values) -> dict[str, dict[str, str]]:
        """By data set and model, the first text in place of a score. Only a ranking over data sets can use them."""
        found: dict[str, dict[str, str]] = {}
        for row in np.flatnonzero(pd.notna(values.failures)).tolist():
            record, text = self.keys.iloc[row], values.failures[row]
            if "dataset" not in record:
                raise EvalstatsError(
                    f"{record['model']!r} has {text!r} in {self.where(row)}, which is not a number. "
                    "Correct the cell, or leave the model out.",
                    code="not_a_number",
                    offers=[{"models": others}] if len(others := list(self.models.drop(record["model"]))) > 1 else [],
                )
            found.setdefault(record["dataset"], {}).setdefault(record["model"], text)
        return found

    def table(self, read: Values, metric: str) -> pd.DataFrame:
        """One metric's values. A score may be missing only where a model lacks a whole data set, or failed on it."""
        failed = self._on_failed_dataset(pd.notna(read.failures))
        numbers = np.where(failed, np.nan, read.numbers)
        values = self._spread(numbers)
        bad = np.isinf(numbers) | (np.isnan(numbers) & self._required(values)[self.rows, self.columns] & ~failed)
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

    def _on_failed_dataset(self, failed: BoolArray) -> BoolArray:
        """A model that failed in one split has failed on that data set: its other splits alone would flatter it."""
        if "dataset" not in self.keys or not failed.any():
            return np.zeros(len(failed), dtype=bool)
        return pd.Series(failed).groupby([self.keys["dataset"].to_numpy(), self.columns]).transform("any").to_numpy()

    def _required(self, values: pd.DataFrame) -> BoolArray:
        """The cells that need a score: all, except where a model lacks a whole data set and has others."""
        if "dataset" not in self.index.names:
            return np.ones(values.shape, dtype=bool)
        present = values.notna()
        return present.groupby(level="dataset").transform("any").to_numpy() | ~present.any().to_numpy()

    def _refuse_gaps(self, present: pd.DataFrame) -> None:
        gaps = self._required(present) & present.isna().to_numpy() & present.notna().any().to_numpy()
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


def levels_in(keys: pd.DataFrame) -> list[str]:
    return [str(level) for level in LEVELS if level in keys]
