"""Finding the header below titles and export details."""

from collections.abc import Sequence
from statistics import multimode

from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.reading.tables.numbers import is_number
from evalstats.reading.tables.printed import first_number

Rows = Sequence[Sequence[str]]

SAMPLE_ROWS = 200


def find_header(name: str, rows: Rows) -> int:
    """The position of the header among the first rows of a table."""
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise EvalstatsError(f"{name} is empty. Check that it was saved in full.")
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
            "Add a row of column names."
        )
    return position


def title_findings(name: str, rows: Rows, header: int) -> tuple[Finding, ...]:
    lines = sum(map(any, rows[:header]))
    if not lines:
        return ()
    text = f"Left out {counted(lines, 'line')} above the header of {name}."
    return (Finding("title_left_out", text, {"table": name, "lines": lines}),)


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
