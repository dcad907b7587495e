"""Finding the header below titles and export details, and joining a header of several rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from statistics import multimode

from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.reading.tables.numbers import first_number, is_number

Rows = Sequence[Sequence[str]]

SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Header:
    names: Sequence[str]
    end: int  # the position of the first row of data
    findings: tuple[Finding, ...] = ()
    levels: dict[str, dict[str, str]] = field(default_factory=dict)


def read_header(name: str, rows: Rows, header_rows: int) -> Header:
    """The header among the first rows of a table. Without one, the columns are called 1, 2, ..."""
    if header_rows == 0:
        return Header([str(number + 1) for number in range(max(map(len, rows), default=1))], 0)
    below_title = next((i for i, row in enumerate(rows) if any(row[1:])), 0)
    top = _find_header(name, rows) if header_rows == 1 else below_title
    findings: tuple[Finding, ...] = ()
    if lines := sum(map(any, rows[:top])):
        text = f"Left out {counted(lines, 'line')} above the header of {name}."
        findings = (Finding("title_left_out", text, {"table": name, "lines": lines}),)
    if header_rows == 1:
        return Header(rows[top], top + 1, findings)
    return _of_several_rows(name, rows, top, header_rows, findings)


def _of_several_rows(name: str, rows: Rows, top: int, count: int, findings: tuple[Finding, ...]) -> Header:
    end, width = top + count, max(map(len, rows), default=0)
    if end >= len(rows):
        raise EvalstatsError(f"{name} has no data below {count} header rows. Lower header_rows=.", code="bad_header")
    head = [[*row, *[""] * (width - len(row))] for row in rows[top:end]]
    # pandas writes the levels' names in the first column, and the index's names in one more row.
    index_names = [cell for cell in rows[end] if cell]
    if len(index_names) < width - 1 and list(rows[end][: len(index_names)]) == index_names:
        end += 1
    else:
        index_names = [""] if all(row[0] for row in head) else [" ".join(row[0] for row in head).strip()]
    level_names = [row[0] for row in head] if all(row[0] for row in head) else None
    parts = [row[len(index_names) :] for row in head]
    # A merged cell has its text in its first column only.
    filled = [list(accumulate(row, _or_left)) for row in parts[:-1]]
    levels = join_levels(list(zip(*filled, parts[-1], strict=True)), level_names)
    return Header([*index_names, *levels], end, findings, levels)


def _or_left(left: str, cell: str) -> str:
    return cell or left


def join_levels(columns: Sequence[Sequence[str]], names: Sequence[str] | None) -> dict[str, dict[str, str]]:
    """For each column's joined header, its part at each level. Levels without names are called 1, 2, ..."""
    names = names or [str(number + 1) for number in range(len(columns[0]))]
    levels = {" ".join(filter(None, parts)): dict(zip(names, parts, strict=False)) for parts in columns}
    if len(levels) < len(columns):
        message = "Several columns have the same header. Give each column its own name."
        raise EvalstatsError(message, code="bad_header", offers=[{"header_rows": len(columns[0]) + 1}])
    return levels


def _find_header(name: str, rows: Rows) -> int:
    """The position of the header among the first rows of a table."""
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise EvalstatsError(f"{name} is empty. Check that it was saved in full.", code="empty_table")
    width = usual([count for count in filled if count])
    start = _after_details(rows, filled) if width <= 2 else 0
    position = next(i for i in range(start, len(rows)) if filled[i] >= width)
    if not _looks_like_data(rows, position):
        return position
    # A header may be shorter than its rows, as over an index. Taking it for a title would lose a row.
    above = next((i for i in reversed(range(start, position)) if filled[i]), None)
    if above is not None and not is_numbering(rows[position][1:]) and (filled[above] > 1 or not rows[above][0]):
        return above
    if _is_data(rows, position):
        raise EvalstatsError(
            f"{name} has no header: its first row starts with {', '.join(rows[position][:4])}. "
            "Add a row of column names, or call the columns 1, 2, ... with header_rows=0.",
            code="no_header",
            offers=[{"header_rows": 0}],
        )
    return position


def usual(counts: Sequence[int]) -> int:
    """The most common count; the largest of those that tie."""
    return max(multimode(counts))


def is_numbering(cells: Sequence[str]) -> bool:
    """0, 1, 2, ... or 1, 2, 3, ..., as in a header of numbered resamples."""
    cells = [cell for cell in cells if cell]
    return len(cells) > 2 and any(cells == [str(i + start) for i in range(len(cells))] for start in (0, 1))


def _after_details(rows: Rows, filled: Sequence[int]) -> int:
    """The first row below export details such as 'Exported,today', which end with an empty row; else 0."""
    for i in range(1, min(len(rows) - 1, 12)):
        if filled[i - 1] == 0 and filled[i] >= 2:
            fresh = not _looks_like_data(rows, i) and rows[i] not in rows[:i]
            return i if fresh and not any(is_number(row[0]) for row in rows[:i] if row) else 0
    return 0


def _looks_like_data(rows: Rows, position: int) -> bool:
    return any(map(_is_value, rows[position])) or bool(_recurring(rows, position))


def _is_value(cell: str) -> bool:
    return is_number(first_number(cell))


def _is_data(rows: Rows, position: int) -> bool:
    cells = [cell for cell in rows[position] if cell]
    if is_numbering(cells) or is_numbering(cells[:-1]) or is_numbering(cells[1:]):
        return False
    labels = [cell for cell in _recurring(rows, position) if not _is_value(cell)]
    numbers = sum(map(_is_value, cells))
    return numbers == len(cells) or bool(numbers and labels) or len(labels) == len(cells) > 1


def _recurring(rows: Rows, position: int) -> list[str]:
    """The row's cells that occur again further down their column, other than in a repeated header."""
    below = [row for row in rows[position + 1 :] if row != rows[position]]
    return [cell for i, cell in enumerate(rows[position]) if cell and any(row[i : i + 1] == [cell] for row in below)]
