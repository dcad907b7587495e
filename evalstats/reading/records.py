"""Tables of scores, whatever their layout, as a row per model and split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.reading.keys import read_key
from evalstats.reading.metrics import UNNAMED
from evalstats.reading.names import LEVELS
from evalstats.reading.schema import RUN_KEYS, Column, Input, Role
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text


@dataclass(frozen=True, eq=False)
class Values:
    """One metric's score for each record."""

    numbers: FloatArray  # NaN where a score is missing
    percent: bool = False  # written with percent signs
    problem: EvalstatsError | None = None  # why they cannot be read, which matters only if they are asked for

    @classmethod
    def read(cls, table: Table, header: str) -> Self:
        parsed = table.parsed(header)
        try:
            return cls(table.numbers(header, parsed), bool(parsed.percent.any()))
        except EvalstatsError as error:
            return cls(parsed.values, problem=error)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        problem = next((part.problem for part in parts if part.problem), None)
        return cls(np.concatenate([part.numbers for part in parts]), all(part.percent for part in parts), problem)


@dataclass(frozen=True, eq=False)
class Records:
    keys: pd.DataFrame  # `model`, the levels that apply, and the `file` and `line` that a row came from
    metrics: Mapping[str, Values]

    @classmethod
    def of(cls, inputs: Sequence[Input]) -> "Records":
        parts = [_by_metric(_of_table(each, order)) for each, order in zip(inputs, _orders(inputs), strict=True)]
        levels = [[level for level in LEVELS if level in part.keys] for part in parts]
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
        return Values(np.full(len(self.keys), np.nan), problem=EvalstatsError(message, code="missing_score"))

    def take(self, rows: BoolArray | IntArray) -> "Records":
        metrics = {name: replace(values, numbers=values.numbers[rows]) for name, values in self.metrics.items()}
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
    if not set(LEVELS) & set(keys) or (
        set(LEVELS) & set(keys) == {"dataset"}
        and not each.export
        and Role.DATASET in each.keys
        and frame.duplicated().any()
    ):
        counted = frame.groupby(list(frame), sort=False).cumcount() if order is None else np.tile(order, len(stacks))
        frame["iteration"] = counted + 1
    frame["file"], frame["line"] = f"{table.unit} {{}} of {table.name}", np.tile(table.lines, len(stacks))
    absent = Values(np.full(lines, np.nan))
    metrics = {
        name: Values.joined(
            [Values.read(table, own[name].header) if name in own else absent for own in stacks.values()]
        )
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
    # A repeated score gets a row of its own, so that pairing reports it.
    occurrence = keys.groupby([*levels, codes]).cumcount()
    rows = keys.groupby([*levels, occurrence], sort=False).ngroup().to_numpy()
    spread = np.full((len(names), rows.max() + 1), np.nan)
    spread[codes, rows] = values.numbers
    metrics = {name: replace(values, numbers=numbers) for name, numbers in zip(names, spread, strict=True)}
    return Records(keys[~pd.Index(rows).duplicated()].reset_index(drop=True), metrics)
