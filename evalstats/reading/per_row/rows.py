"""The distinct rows that the tables speak of, and what the tables say of each."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import IntArray, compact
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.spelling import loose
from evalstats.reading.row_values import read_key
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, natural


@dataclass(frozen=True, eq=False)
class Key:
    """A key that several tables share: its values, and for each table the position of every line's value."""

    values: NDArray[Any]
    codes: Mapping[Input, IntArray]

    @classmethod
    def of(cls, texts: Mapping[Input, Text], *, ordered: bool = False) -> Self:
        """The values are in natural order if `ordered`, and otherwise in the order in which they first occur."""
        values, *others = (text.values for text in texts.values())
        positions = [np.arange(len(values))] * len(texts)
        if not all(np.array_equal(values, other) for other in others):
            edges = np.cumsum([len(text.values) for text in texts.values()])[:-1]
            joint, values = pd.factorize(np.concatenate([values, *others]))
            positions = np.split(joint, edges)
        if ordered:
            order = sorted(range(len(values)), key=lambda position: natural(str(values[position])))
            values, ranks = values[order], np.argsort(order)
            positions = [ranks[own] for own in positions]
        own = zip(texts.items(), positions, strict=True)
        return cls(values, {each: compact(places, len(values))[text.codes] for (each, text), places in own})

    @classmethod
    def of_ids(cls, inputs: Sequence[Input], *, ordered: bool) -> Self:
        """Whole numbers stay numbers, since spelling a million takes long."""
        columns = [each.table.columns[each.roles[Role.ID]] for each in inputs]
        numbers = [column for column in columns if isinstance(column, np.ndarray) and column.dtype.kind == "i"]
        if len(numbers) < len(inputs):
            return cls.of({each: each.table.filled(each.roles[Role.ID]) for each in inputs}, ordered=ordered)
        if len(inputs) == 1 and not ordered and inputs[0].table.distinct(inputs[0].roles[Role.ID]) == len(numbers[0]):
            return cls(numbers[0], {inputs[0]: np.arange(len(numbers[0]))})
        codes, values = pd.factorize(np.concatenate(numbers), sort=ordered)
        parts = np.split(compact(codes, len(values)), np.cumsum([len(own) for own in numbers])[:-1])
        return cls(values, dict(zip(inputs, parts, strict=True)))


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
        ids = None
        if all(Role.ID in each.roles for each in inputs):
            key = Key.of_ids(inputs, ordered=ordered)
            ids, codes = key.values, dict(key.codes)
        else:
            codes = _positions(inputs)
        count = max(int(own.max()) for own in codes.values()) + 1
        if not any(each.has(Role.DATASET) for each in inputs):
            return cls(count, codes, ids, np.arange(count), None)
        datasets = Key.of({each: read_key(each, Role.DATASET) for each in inputs}, ordered=True)
        if len(set(datasets.values) - {""}) < 2:
            return cls(count, codes, ids, np.arange(count), None)
        for each in inputs:
            if not each.has(Role.DATASET):
                message = f"{each.table.name} does not say its data set. Give every table the column, or choose one."
                raise EvalstatsError(message, code="unlike_keys", offers=[{"dataset": datasets.values[-1]}])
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
            raise EvalstatsError(
                f"{next(iter(headers.values()))!r} holds dates in some tables only. Make them alike.", code="bad_time"
            )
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
                "Score every model on the same rows.",
                code="missing_rows",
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
        is_inferred_time = headers[each] == each.roles.get(Role.TIME)
        if is_inferred_time:
            remedy = "If the column only says when each line was written, leave it out."
        return EvalstatsError(
            f"The tables disagree on {self.describe(row)}: "
            f"{other.table.cell(headers[other], first(self.of_lines[other] == row))}, but "
            f"{each.table.cell(headers[each], line)} ({counted(lines, 'line')} in all). {remedy}",
            code="tables_disagree",
            offers=[{"drop": [headers[each]], "time": None}] if is_inferred_time else [],
        )


def _positions(inputs: Sequence[Input]) -> dict[Input, IntArray]:
    """Each line's position among those of its model, seed, data set and repeat. Files of folds count on."""
    roles = (Role.MODEL, Role.SEED, Role.DATASET, Role.REPEAT, Role.SAMPLE)
    positions, counted_so_far = {}, Counter[tuple[object, ...]]()
    for each in inputs:
        run = (each.only_truth, *(read_key(each, role).at(0) for role in roles))
        start = counted_so_far[run] if Role.FOLD in each.keys else 0
        counted_so_far[run] += len(each.table)
        own = np.arange(len(each.table))
        if any(role in each.roles for role in roles):
            keys = pd.DataFrame({role: read_key(each, role).codes for role in roles if role in each.roles})
            own = keys.groupby(list(keys), sort=False).cumcount().to_numpy()
        positions[each] = compact(own + start, start + len(each.table))
    return positions
