"""Splitting a table into floats and wrapping its cells, since longtable does not work in two columns."""

from dataclasses import dataclass
from math import ceil

from evalstats.reporting.document import Cell, Column, ReportTable
from evalstats.reporting.formats.latex.text import LONG_WORD

# In characters and lines at the tables' type size.
COLUMN_WIDTH, WRAP_AT, TITLE_WRAP_AT = 78, 28, 12
FLOAT_LINES, CAPTION_LINES = 40, 6


@dataclass(frozen=True)
class Layout:
    wide: bool
    wraps: list[int | None]  # for each column, the width in characters at which its cells wrap
    title_wraps: list[int | None]
    parts: list[list[tuple[Cell, ...]]]  # the rows of each float
    lines: int


def layout(table: ReportTable) -> Layout:
    wraps = [WRAP_AT if column.width > WRAP_AT and not column.numeric else None for column in table.columns]
    title_wraps = [_title_wrap(column) for column in table.columns]
    widths = [
        max(wrap or column.width, title_wrap or len(column.title))
        for column, wrap, title_wrap in zip(table.columns, wraps, title_wraps, strict=True)
    ]
    heights = [max(_lines(cell) if wrap else 1 for cell, wrap in zip(row, wraps, strict=True)) for row in table.rows]
    even_share = sum(heights) / ceil(sum(heights) / FLOAT_LINES)
    parts: dict[int, list[tuple[Cell, ...]]] = {}
    above = 0
    for row, height in zip(table.rows, heights, strict=True):
        parts.setdefault(int(above / even_share), []).append(row)
        above += height
    wide = sum(widths) + 2 * len(widths) > COLUMN_WIDTH
    return Layout(wide, wraps, title_wraps, list(parts.values()), above + CAPTION_LINES * len(parts))


def _lines(cell: Cell) -> int:
    return ceil(len(cell.text) / (WRAP_AT - 4)) if len(cell.text) > WRAP_AT else 1


def _title_wrap(column: Column) -> int | None:
    longest_word = min(max(map(len, column.title.split(" "))), LONG_WORD)
    room = min(max(column.width, TITLE_WRAP_AT, longest_word), WRAP_AT)
    return room if len(column.title) > room else None
