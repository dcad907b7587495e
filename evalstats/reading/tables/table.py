"""A table of named columns that remembers where each row came from."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.source import Source
from evalstats.reading.tables.numbers import Numbers, parse
from evalstats.reading.tables.text import Text, first, plain, quoted, spell

Column = Text | NDArray[Any]  # an array holds numbers, with NaN for a blank cell


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # what messages call it
    columns: Mapping[str, Column]
    lines: IntArray
    unit: str = "line"  # what `lines` counts
    index: Text | None = None  # the column without a header that pandas and R write
    decimal: str | None = None  # the decimal mark, where the table shows it
    nominal: frozenset[str] = frozenset()  # columns that the source declares to be categories
    path: Path | None = None
    findings: tuple[Finding, ...] = ()
    _texts: dict[str, Text] = field(default_factory=dict, init=False, repr=False)  # columns of numbers, as text

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        """Where a row is, such as 'line 4 of scores.csv'."""
        return f"{self.unit} {self.lines[row]} of {self.name}"

    def find(self, name: object) -> str | None:
        """The header that `name` means, whatever its letter case and spacing."""
        name = spell(name)
        if name in self.columns:
            return name
        matches = [header for header in self.columns if plain(header) == plain(name)]
        if len(matches) > 1:
            raise EvalstatsError(
                f"{name!r} could mean {listing(quoted(matches), last='or')} in {self.name}. Rename one."
            )
        return matches[0] if matches else None

    def require(self, name: object, argument: str) -> str:
        header = self.find(name)
        if header is None:
            error = unknown("column", name, self.columns)
            raise EvalstatsError(f"{self.name}: {error} Name it with {argument}= (--{argument}).")
        return header

    def text(self, header: str) -> Text:
        column = self.columns[header]
        if isinstance(column, Text):
            return column
        if header not in self._texts:
            self._texts[header] = Text.of(column)
        return self._texts[header]

    def filled(self, header: str) -> Text:
        """A column in which no cell may be blank."""
        text = self.text(header)
        if text.blank.any():
            raise EvalstatsError(
                f"{header!r} is empty on {self.place(first(text.blank))}. Fill it in or remove the row."
            )
        return text

    def parsed(self, header: str) -> Numbers:
        column = self.columns[header]
        if not isinstance(column, Text):
            none = np.zeros(len(self), dtype=bool)
            return Numbers(column.astype(float, copy=False), none, none, none)
        distinct = parse(column.values, self.decimal)
        rows = column.codes
        return Numbers(distinct.values[rows], distinct.foreign[rows], distinct.ambiguous[rows], distinct.percent[rows])

    def numbers(self, header: str, parsed: Numbers | None = None) -> FloatArray:
        """A column in which every cell is a number or missing (NaN)."""
        parsed = parsed or self.parsed(header)
        bare = ~parsed.percent & (np.abs(parsed.values) > 0) & parsed.percent.any()
        for rows, problem in [
            (parsed.foreign, "which is not a number. Correct the cell"),
            (parsed.ambiguous, "which could be a fraction or thousands. Save plain numbers, comma-separated"),
            (bare, "while other cells have a percent sign. Write them all in one way"),
        ]:
            if rows.any():
                raise EvalstatsError(f"{self.cell(header, first(rows))}, {problem}.")
        return parsed.values

    def fractions(self, header: str) -> FloatArray:
        """The same as `numbers`, with 5% as 0.05."""
        parsed = self.parsed(header)
        values = self.numbers(header, parsed)
        return values / 100 if parsed.percent.any() else values

    def cell(self, header: str, row: int) -> str:
        """The start of a message about one cell."""
        return f"{header!r} has {quoted([self.text(header).at(row)])[0]} on {self.place(row)}"

    def take(self, rows: IntArray | BoolArray, *findings: Finding) -> Self:
        return replace(
            self,
            columns={header: column[rows] for header, column in self.columns.items()},
            lines=self.lines[rows],
            index=None if self.index is None else self.index[rows],
            findings=(*self.findings, *findings),
        )


def blank(column: Column) -> BoolArray:
    return column.blank if isinstance(column, Text) else np.isnan(column)


@dataclass(frozen=True)
class ReadSource(Source):
    """A source that also says what each column was taken for: by table and header."""

    roles: Mapping[str, Mapping[str, str]] = field(default_factory=dict, compare=False)


def source_of(layout: str, tables: Iterable[Table], taken_for: Iterable[Mapping[str, str]] = ()) -> Source:
    """`taken_for` has, for each table, the role of each column that was used."""
    tables = list(tables)
    roles = {
        table.name: {header: used.get(header, "not used") for header in table.columns}
        for table, used in zip(tables, taken_for, strict=False)
    }
    return ReadSource(layout, tuple(table.path for table in tables if table.path), roles)


def build(name: str, headers: Sequence[str], columns: Sequence[Column], lines: IntArray, **facts: Any) -> Table:
    """A table without its empty rows, and without the empty columns that have no header."""
    filled = np.zeros(len(lines), dtype=bool)
    for column in columns:
        filled |= ~blank(column)
        if filled.all():
            break
    if not filled.any():
        raise EvalstatsError(f"{name} has no rows of data. Check that it was saved in full.")
    named = [(header, column) for header, column in zip(headers, columns, strict=True) if _is_name(header)]
    table = Table(name, dict(named), lines, **facts)
    for header, count in Counter(header for header, _ in named).items():
        if count > 1:
            raise EvalstatsError(f"The header of {name} has {header!r} {count} times. Give each column its own name.")
    for position, (header, column) in enumerate(zip(headers, columns, strict=True)):
        if _is_name(header) or blank(column).all() or (header and table.index is not None):
            continue
        text = column if isinstance(column, Text) else Text.of(column)
        if table.index is not None or (position > 0 and text.blank[filled].any()):
            row = first(~text.blank)
            raise EvalstatsError(
                f"Column {position + 1} has no header but holds {quoted([text.at(row)])[0]} on {table.place(row)}. "
                "Name the column or remove it."
            )
        table = replace(table, index=text)
    return table if filled.all() else table.take(filled)


def _is_name(header: str) -> bool:
    return not re.fullmatch(r"|Unnamed: [\d.]+|\.\.\.\d+", header)
