"""A table of named columns that remembers where each row came from."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.findings import Finding
from evalstats.core.spelling import match_name
from evalstats.reading.tables.numbers import Numbers, parse
from evalstats.reading.tables.text import Text, first, quoted, spell

Column = Text | NDArray[Any]  # an array holds numbers, with NaN for a blank cell, or a row of numbers for each cell
_SAMPLE_ROWS = 5000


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
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # each header's parts, if it has several rows
    empty_lines: Sequence[int] = ()  # those that were left out, since all their cells are empty
    _known: dict[tuple[str, str], Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        """Where a row is, such as 'line 4 of scores.csv'."""
        return f"{self.unit} {self.lines[row]} of {self.name}"

    def find(self, name: object) -> str | None:
        """The header that `name` means."""
        return match_name(spell(name), self.columns)

    def require(self, name: object, argument: str) -> str:
        header = self.find(name)
        if header is None:
            error = unknown("column", name, self.columns, None if argument == "column" else argument)
            message = f"{self.name}: {error.message} Name it with {argument}= (--{argument})."
            raise EvalstatsError(message, code="unknown_column", offers=error.offers)
        return header

    def _once(self, what: str, header: str, compute: Callable[[], Any]) -> Any:
        if (what, header) not in self._known:
            self._known[what, header] = compute()
        return self._known[what, header]

    def text(self, header: str) -> Text:
        column = self.columns[header]
        if isinstance(column, Text):
            return column
        cells = column if column.ndim == 1 else pd.Series(column.tolist()).map(str)
        return self._once("text", header, lambda: Text.of(cells))

    def codes(self, header: str) -> IntArray:
        """A number for each distinct value. It is quicker than `text`, which has to spell them."""
        column = self.columns[header]
        if isinstance(column, Text):
            return column.codes
        cells = column if column.ndim == 1 else column[:, 0]
        return self._once("codes", header, lambda: _factorized(cells))

    def combined(self, headers: Iterable[str]) -> IntArray:
        """A number for each combination of the columns' values, without gaps."""
        codes = None
        for header in headers:
            own = self.codes(header)
            codes = own if codes is None else pd.factorize(codes * np.int64(self.distinct(header)) + own)[0]
        return np.zeros(len(self), dtype=np.int8) if codes is None else codes

    def distinct(self, *headers: str) -> int:
        """The number of values in a column, or of their combinations in several."""
        return self._once("distinct", repr(headers), lambda: int(self.combined(headers).max()) + 1)

    def sample(self) -> Self:
        """Up to a few thousand rows, in their order, by which to judge what a column holds."""
        if len(self) <= _SAMPLE_ROWS:
            return self
        draw = np.random.default_rng(0).integers
        return self._once("sample", "", lambda: self.take(np.unique(draw(len(self), size=_SAMPLE_ROWS))))

    def holds_numbers(self, header: str) -> bool:
        parsed = self.sample().parsed(header)
        return bool((~np.isnan(parsed.values) | parsed.ambiguous).any())

    def has_fractions(self, header: str) -> bool:
        return self.sample().parsed(header).has_fractions

    def holds_lists(self, header: str) -> bool:
        return self.sample().matrix(header) is not None

    def counts_rows(self, header: str) -> bool:
        """Whether a column holds whole numbers without a gap or a repeat, in any order."""
        if not self.holds_numbers(header) or self.has_fractions(header) or self.distinct(header) < len(self):
            return False
        return bool(np.ptp(self.parsed(header).values) == len(self) - 1)

    def matrix(self, header: str) -> NDArray[Any] | None:
        """A row of numbers for each cell, if the cells are lists such as [0.2, 0.8] of one length."""
        column = self.columns[header]
        if isinstance(column, Text):
            return self._once("matrix", header, lambda: _lists(column))
        return column if column.ndim == 2 else None

    def filled(self, header: str) -> Text:
        """A column in which no cell may be blank."""
        text = self.text(header)
        if text.blank.any():
            raise EvalstatsError(
                f"{header!r} is empty on {self.place(first(text.blank))}. Fill it in or remove the row.",
                code="empty_cell",
            )
        return text

    def parsed(self, header: str) -> Numbers:
        column = self.columns[header]
        if isinstance(column, Text):
            return self._once("parsed", header, lambda: parse(column.values, self.decimal))[column.codes]
        none = np.zeros(len(self), dtype=bool)
        if column.ndim == 2:
            return Numbers(np.full(len(self), np.nan), ~none, none, none)
        return Numbers(column.astype(float, copy=False), none, none, none)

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
                raise EvalstatsError(f"{self.cell(header, first(rows))}, {problem}.", code="not_a_number")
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

    def with_columns(self, columns: Mapping[str, Column], without: Sequence[str] = ()) -> Self:
        """The table with these columns added or replaced."""
        kept = {header: column for header, column in self.columns.items() if header not in without}
        return replace(self, columns={**kept, **columns})


def blank(column: Column) -> BoolArray:
    if isinstance(column, Text):
        return column.blank
    return np.isnan(column if column.ndim == 1 else column[:, 0])


def _factorized(numbers: NDArray[Any]) -> IntArray:
    if (numbers[1:] > numbers[:-1]).all():  # as ids mostly do, which spares the hashing
        return np.arange(len(numbers))
    return pd.factorize(numbers, use_na_sentinel=False)[0]


def _lists(text: Text) -> FloatArray | None:
    if not all(value[:1] == "[" and value[-1:] == "]" for value in text.values):
        return None
    try:
        lists = np.array([value[1:-1].replace(",", " ").split() for value in text.values], dtype=float)
    except ValueError:
        return None
    return lists[text.codes] if lists.shape[1] > 1 else None


def build(name: str, headers: Sequence[str], columns: Sequence[Column], lines: IntArray, **facts: Any) -> Table:
    """A table without its empty rows, and without the empty columns that have no header."""
    filled = np.zeros(len(lines), dtype=bool)
    for column in columns:
        filled |= ~blank(column)
        if filled.all():
            break
    if not filled.any():
        raise EvalstatsError(f"{name} has no rows of data. Check that it was saved in full.", code="empty_table")
    named = [(header, column) for header, column in zip(headers, columns, strict=True) if _is_name(header)]
    table = Table(name, dict(named), lines, **facts)
    for header, count in Counter(header for header, _ in named).items():
        if count > 1:
            message = f"The header of {name} has {header!r} {count} times. Give each column its own name."
            raise EvalstatsError(message, code="bad_header", offers=[{"header_rows": 2}])
    for position, (header, column) in enumerate(zip(headers, columns, strict=True)):
        if _is_name(header) or blank(column).all() or (header and table.index is not None):
            continue
        text = column if isinstance(column, Text) else Text.of(column)
        if table.index is not None or (position > 0 and text.blank[filled].any()):
            row = first(~text.blank)
            raise EvalstatsError(
                f"Column {position + 1} has no header but holds {quoted([text.at(row)])[0]} on {table.place(row)}. "
                "Name the column or remove it.",
                code="bad_header",
                offers=[{"header_rows": 2}],
            )
        table = replace(table, index=text)
    return table if filled.all() else replace(table.take(filled), empty_lines=lines[~filled].tolist())


def _is_name(header: str) -> bool:
    return not re.fullmatch(r"|Unnamed: [\d.]+|\.\.\.\d+", header)


def match_lines(keys: IntArray, blocks: IntArray) -> IntArray:
    """A row for each line, which lines of different blocks share if they have the same key.

    A key that repeats within a block gets a further row, so that the repeat is not lost.
    """
    lines = pd.Series(keys)
    return lines.groupby([keys, lines.groupby([keys, blocks]).cumcount()], sort=False).ngroup().to_numpy()
