"""The distinct rows that the tables speak of, and what the tables say of each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import IntArray, compact
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.spelling import loose
from evalstats.reading.labels import merge_spellings
from evalstats.reading.layouts.keys import read_keys
from evalstats.reading.per_row.inputs import Input
from evalstats.reading.roles import KEY_ROLES, unsettled
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, natural


@dataclass(frozen=True, eq=False)
class Key:
    """A key that several tables share: its values, and for each table the position of every line's value."""

    values: NDArray[np.object_]
    codes: Mapping[Input, IntArray]

    @classmethod
    def of(cls, texts: Mapping[Input, Text], *, ordered: bool = False) -> Self:
        """The values are in natural order if `ordered`, and otherwise in the order in which they first occur."""
        values, *others = (text.values for text in texts.values())
        if not all(np.array_equal(values, other) for other in others):
            values = pd.unique(np.concatenate([values, *others]))
        if ordered:
            values = np.array(sorted(values, key=natural), dtype=object)
        codes = {}
        for each, text in texts.items():
            same = values is text.values or np.array_equal(values, text.values)
            positions = np.arange(len(values)) if same else pd.Index(values, dtype=object).get_indexer(text.values)
            codes[each] = compact(positions, len(values))[text.codes]
        return cls(values, codes)


def read_key(each: Input, role: str) -> Text:
    """A table's column for a key, in which 'Fold03' and 3.0 are both '3'. Without one, every line has ''."""
    if role not in each.roles:
        return Text(np.zeros(len(each.table), dtype=np.int8), np.array([""], dtype=object))
    header = each.roles[role]
    text = each.table.text(header) if role == "seed" else each.table.filled(header)  # a model may have no seeds
    if role in ("model", "dataset"):
        merged, findings = merge_spellings(text, header)
        each.findings += findings
        return merged
    firsts = pd.Series(text.codes).drop_duplicates().index.to_numpy()
    firsts = firsts[text.values[text.codes[firsts]] != ""]
    if not len(firsts):
        return text
    keys = read_keys(replace(each.table, columns={header: text}, index=None).take(firsts), {role: header}).astype(str)
    names = keys[role] if len(keys.columns) == 1 else keys["repeat"] + "." + keys["fold"]
    return text.map({"": "", **dict(zip(text.values[text.codes[firsts]], names, strict=True))}.__getitem__)


@dataclass(frozen=True, eq=False)
class Rows:
    """The distinct rows, numbered from 0."""

    count: int
    of_lines: Mapping[Input, IntArray]  # for each table, the row of every line
    ids: NDArray[Any] | None  # None where rows pair by position
    positions: IntArray  # among the ids, or else in the tables
    datasets: pd.Categorical | None

    @classmethod
    def of(cls, inputs: Sequence[Input], *, ordered: bool) -> Self:
        """Rows are told apart by their data set and id. Without ids, their position takes its place."""
        if (numbers := _distinct_numbers(inputs)) is not None:
            positions = np.arange(len(numbers))
            return cls(len(numbers), {inputs[0]: positions}, numbers, positions, None)
        ids = None
        if all("id" in each.roles for each in inputs):
            key = Key.of({each: each.table.filled(each.roles["id"]) for each in inputs}, ordered=ordered)
            ids, codes = key.values, dict(key.codes)
        else:
            codes = {each: _positions(each) for each in inputs}
        count = max(int(own.max()) for own in codes.values()) + 1
        datasets = Key.of({each: read_key(each, "dataset") for each in inputs}, ordered=True)
        if len(set(datasets.values) - {""}) < 2:
            return cls(count, codes, ids, np.arange(count), None)
        for each in inputs:
            if "dataset" not in each.roles:
                remedy = "Give every table the column, or choose one data set with dataset= (--dataset)."
                raise unsettled(f"{each.table.name} does not say its data set.", each.table, each.taken_for, remedy)
        pairs = {each: datasets.codes[each] * np.int64(count) + codes[each] for each in inputs}
        distinct = np.unique(np.concatenate([pd.unique(own) for own in pairs.values()]))
        codes = {each: compact(np.searchsorted(distinct, own), len(distinct)) for each, own in pairs.items()}
        names = pd.Categorical.from_codes(distinct // count, pd.Index(datasets.values, dtype=object))
        return cls(len(distinct), codes, ids, distinct % count, names)

    def describe(self, row: int) -> str:
        """Such as "id '007'" or "row 8 of the data set sst2"."""
        position = self.positions[row]
        name = f"row {position + 1}" if self.ids is None else f"id {str(self.ids[position])!r}"
        return name if self.datasets is None else f"{name} of the data set {self.datasets[row]}"

    def text(self, headers: Mapping[Input, str], read: Callable[[Table, str], Text] = Table.text) -> Text:
        """Each row's text in a column. The tables that have the column must agree on it, apart from spelling."""
        key = Key.of({each: read(each.table, header) for each, header in headers.items()})
        once = sum(len(each.table) for each in headers) == self.count
        meanings = pd.factorize(np.array([] if once else [*map(loose, key.values)], dtype=object))[0]
        codes = self._gather(headers, key.codes, None if once else compact(meanings, len(meanings)).__getitem__)
        declared = any(each.table.text(header).declared for each, header in headers.items())
        text = Text(codes.astype(np.intp), key.values, declared)
        return text if once else text[np.arange(self.count)]

    def numbers(self, headers: Mapping[Input, str], read: Callable[[Table, str], NDArray[Any]]) -> NDArray[Any]:
        """Each row's number or date in a column. The tables that have the column must agree on it."""
        values = {each: read(each.table, header) for each, header in headers.items()}
        if len({own.dtype.kind for own in values.values()}) > 1:
            raise EvalstatsError(f"{next(iter(headers.values()))!r} holds dates in some tables only. Make them alike.")
        return self._gather(headers, values, np.asarray)

    def _gather(
        self,
        headers: Mapping[Input, str],
        values: Mapping[Input, NDArray[Any]],
        meaning: Callable[[NDArray[Any]], NDArray[Any]] | None,
    ) -> NDArray[Any]:
        """`meaning` gives what lines of one row must agree on. It is None where each row has one line."""
        gathered = np.zeros(self.count, dtype=next(iter(values.values())).dtype)
        known = np.zeros(self.count, dtype=bool)
        for each in reversed(list(headers)):  # so that the first line that has a row gives its value
            gathered[self.of_lines[each][::-1]] = values[each][::-1]
            known[self.of_lines[each]] = True
        if not known.all():
            each, header = next(iter(headers.items()))
            raise EvalstatsError(
                f"{each.table.name} has no {header!r} for {self.describe(first(~known))}, which has a prediction. "
                "Score every model on the same rows."
            )
        if meaning is None:
            return gathered
        for each in headers:
            differ = meaning(gathered)[self.of_lines[each]] != meaning(values[each])
            if differ.any():
                raise self._disagreement(headers, each, first(differ), int(differ.sum()))
        return gathered

    def _disagreement(self, headers: Mapping[Input, str], each: Input, line: int, lines: int) -> EvalstatsError:
        row = int(self.of_lines[each][line])
        other = next(other for other in headers if (self.of_lines[other] == row).any())
        remedy = "Score every model on the same test set."
        if self.ids is None:
            remedy = "Without ids, rows pair by their position. Add a column of ids, or name it with id= (--id)."
        if headers[each] == each.roles.get("time"):
            remedy = "If the column only says when each line was written, pass --column time= to leave it out."
        return EvalstatsError(
            f"The tables disagree on {self.describe(row)}: "
            f"{other.table.cell(headers[other], first(self.of_lines[other] == row))}, but "
            f"{each.table.cell(headers[each], line)} ({counted(lines, 'line')} in all). {remedy}"
        )


def _distinct_numbers(inputs: Sequence[Input]) -> IntArray | None:
    """The ids of a single table with a line per row, if they are whole numbers. Spelling a million takes long."""
    each = inputs[0]
    if len(inputs) > 1 or "id" not in each.roles or each.roles.keys() & set(KEY_ROLES):
        return None
    column = each.table.columns[each.roles["id"]]
    return (
        column if isinstance(column, np.ndarray) and column.dtype.kind == "i" and pd.Index(column).is_unique else None
    )


def _positions(each: Input) -> IntArray:
    """Each line's position among those of its model, seed, data set and repeat."""
    roles = [role for role in ("model", "seed", "dataset", "repeat", "sample") if role in each.roles]
    if not roles:
        return np.arange(len(each.table))
    keys = pd.DataFrame({role: compact(codes := read_key(each, role).codes, int(codes.max()) + 1) for role in roles})
    return compact(keys.groupby(roles, sort=False).cumcount().to_numpy(), len(each.table))
