"""CSV and TSV. A sample of rows gives the separator, the header and the types; pandas' C parser reads the rest."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO, TextIOWrapper
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.spelling import PLAIN_NUMBER
from evalstats.reading.tables.header import SAMPLE_ROWS, Rows, read_header, usual
from evalstats.reading.tables.limits import check_cells
from evalstats.reading.tables.numbers import decimal_marks, is_number
from evalstats.reading.tables.table import Column, Table, blank, build
from evalstats.reading.tables.text import Text, plain, quoted, spell

SEPARATORS = "\t;|,"  # a comma loses a tie, because it may be a decimal mark
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")
_SWAP_MARKS = str.maketrans(",.", ".,")
WEKA_QUOTING = {"quotechar": "'", "escapechar": "\\"}


@dataclass(frozen=True)
class Body:
    """The rows under a header, as UTF-8 with plain line ends."""

    name: str
    data: bytes
    first_line: int
    dialect: dict[str, Any]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row, with the number of the line on which it ends."""
        reader = csv.reader(TextIOWrapper(BytesIO(self.data), "utf-8"), skipinitialspace=True, **self.dialect)
        try:
            for row in reader:
                yield self.first_line + reader.line_num - 1, row
        except csv.Error:
            raise _open_quote(self.name, self.first_line + reader.line_num - 1) from None

    def sample(self) -> list[list[str]]:
        return [[spell(cell) for cell in row] for _, row in islice(self.rows(), SAMPLE_ROWS)]

    def after(self, rows: int) -> "Body":
        line, _ = next(islice(self.rows(), rows - 1, None))
        rest = self.data.split(b"\n", line - self.first_line + 1)[line - self.first_line + 1 :]
        return Body(self.name, b"".join(rest), line + 1, self.dialect)


def read_delimited(name: str, text: str, as_typed: Collection[str], header_rows: int = 1) -> Table:
    weka = "Key_Scheme" in text[:1000] and re.search(r"[,;\t]'", text) and not re.search(r"[,;\t]\"", text)
    data = text.encode()
    options = [Body(name, data, 1, {"delimiter": mark, **(WEKA_QUOTING if weka else {})}) for mark in SEPARATORS]
    whole = max(options, key=_count_even_rows)
    header = read_header(name, whole.sample(), header_rows)
    body = whole.after(header.end) if header.end else whole
    return read_body(body, header.names, as_typed, findings=header.findings, levels=header.levels)


def read_body(body: Body, headers: Sequence[str], as_typed: Collection[str], **facts: Any) -> Table:
    sample = body.sample()
    width = max([len(headers), *map(len, sample)])
    check_cells(body.name, body.data.count(b"\n"), width)
    decimal = table_mark(sample) or ("," if body.dialect["delimiter"] == ";" else None)
    verbatim = {plain(header) for header in as_typed}
    padded = [*headers, *[""] * (width - len(headers))]
    cells = ([row[i] for row in sample if i < len(row)] for i in range(width))
    types = [
        _column_type(column, None if plain(header) in verbatim else decimal or ".")
        for header, column in zip(padded, cells, strict=True)
    ]
    if int in types and _has_leading_zeros(body):
        types = [str if kind is int else kind for kind in types]
    columns = _parse(body, types, len(headers), decimal or ".")
    last = max(i for i, header in enumerate(headers) if header)
    if blank(columns[last]).any() or not all(blank(column).all() for column in columns[len(headers) :]):
        _check_widths(body, last + 1, len(headers))
    lines = body.first_line + np.arange(len(columns[0]))
    table = build(body.name, padded, columns[:width], lines, decimal=decimal, **facts)
    if not table.empty_lines:
        return table
    written = body.data.split(b"\n")  # a blank line has no cells, not even empty ones
    return replace(table, empty_lines=[line for line in table.empty_lines if written[line - body.first_line].strip()])


def table_mark(rows: Rows) -> str | None:
    marks = decimal_marks({cell for row in rows for cell in row[:100]})
    return "," if "," in marks else next(iter(marks), None)


def _count_even_rows(body: Body) -> int:
    """How many of the first rows a separator splits into the same number of cells."""
    widths = []
    with suppress(EvalstatsError):  # under the wrong separator, a long line is one overlong cell
        for _, row in islice(body.rows(), SAMPLE_ROWS):
            if len(row) > 1:
                widths.append(len(row))
    return widths.count(usual(widths)) if widths else 0


def _column_type(cells: list[str], decimal: str | None) -> Any:
    """The quickest type that loses nothing."""
    if len(cells) < SAMPLE_ROWS // 2:
        return object
    if all(map(_WHOLE_NUMBER.fullmatch, cells)):
        return int
    distinct = set(cells) - {""}
    numbers = [cell.translate(_SWAP_MARKS) for cell in distinct] if decimal == "," else distinct
    if decimal and all(map(PLAIN_NUMBER.fullmatch, numbers)) and any(float(number) % 1 for number in numbers):
        return float
    if len(distinct) < len(cells) / 2:
        return "category"
    # pandas is quicker with text that it finds by itself.
    return str if all(is_number(cell) or cell.casefold() == "nan" for cell in distinct) else None


def _has_leading_zeros(body: Body) -> bool:
    """Whether any cell starts as 007 does, which a column of numbers could not tell from 7."""
    data = np.frombuffer(body.data, dtype=np.uint8)
    delimiter = body.dialect["delimiter"].encode()
    is_padded = b" " in body.data and delimiter + b" " in body.data  # one byte is quicker to look for
    starts = set(delimiter + (b'\n" ' if is_padded else b'\n"'))
    for offset in range(0, len(data), 2**18):
        part = data[offset : offset + 2**18 + 2]
        before = part[:-2]
        found = before <= ord(",")  # a quick first look: line ends, quotes, spaces, tabs and commas
        if delimiter > b",":
            found |= before == ord(delimiter)
        found &= part[1:-1] == ord("0")
        found &= part[2:] - np.uint8(ord("0")) < 10
        if found.any() and not starts.isdisjoint(before[found].tobytes()):
            return True
    return False


def _parse(body: Body, types: list[Any], headers: int, decimal: str) -> list[Column]:
    # A first row of the full width keeps pandas from taking its width from a blank or ragged line.
    first_row = body.dialect["delimiter"].join(map(str, range(len(types)))).encode()
    try:
        frame = pd.read_csv(
            BytesIO(first_row + b"\n" + body.data),
            dtype={i: kind for i, kind in enumerate(types) if kind is not None},
            decimal=decimal,
            keep_default_na=False,
            na_values={i: [""] for i, kind in enumerate(types) if kind is float},
            low_memory=False,  # read in chunks, a long row that starts a chunk would be cut short unseen
            skip_blank_lines=False,
            skipinitialspace=True,
            **body.dialect,
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"starting at row (\d+)", str(error)):
            raise _open_quote(body.name, body.first_line + int(found[1]) - 1) from None
        _check_widths(body, 1, headers)
        return _parse(body, types + [object] * _spare_cells(body, len(types), error), headers, decimal)
    except (ValueError, OverflowError):
        # Something other than a number lies past the sample. As text it can be read, or named in a message.
        failed = int if int in types else float
        if failed not in types:
            raise
        return _parse(body, [object if kind is failed else kind for kind in types], headers, decimal)
    return [cells.to_numpy() if cells.dtype.kind in "iuf" else Text.of(cells) for _, cells in frame.items()]


def _spare_cells(body: Body, width: int, error: Exception) -> int:
    """How many empty cells trail the longest row."""
    longest = max(len(row) for _, row in body.rows())
    if longest <= width:
        raise EvalstatsError(
            f"Cannot read {body.name} as a table ({str(error).strip()}). Save it again as CSV.", code="bad_format"
        )
    check_cells(body.name, body.data.count(b"\n"), longest)
    return longest - width


def _check_widths(body: Body, least: int, most: int) -> None:
    for line, row in body.rows():
        if (len(row) < least and "".join(row).strip()) or "".join(row[most:]).strip():
            raise EvalstatsError(
                f"Line {line} of {body.name} has {counted(len(row), 'cell')} where the header has {most}: "
                f"{quoted([body.dialect['delimiter'].join(row)])[0]}. "
                "Give every row a cell per column, and put quotes around a cell that holds the separator.",
                code="ragged_row",
            )


def _open_quote(name: str, line: int) -> EvalstatsError:
    return EvalstatsError(
        f"{name} has a quote that never closes, or an overlong cell, near line {line}. Correct it.", code="bad_format"
    )
