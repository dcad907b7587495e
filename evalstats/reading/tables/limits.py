"""How large a table may be."""

from evalstats.core.errors import EvalstatsError

MAX_BYTES = 2**30
MAX_CELLS = 200_000_000


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise EvalstatsError(
            f"{name} holds more than {MAX_BYTES / 2**30:g} GiB, the limit for one file. "
            "Keep only the columns that are needed, or pass a DataFrame.",
            code="too_large",
        )


def check_cells(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise EvalstatsError(
            f"{name} spans {rows:,} rows and {columns:,} columns; the limit is {MAX_CELLS:,} cells. "
            "Keep only the rows and columns that are needed.",
            code="too_large",
        )
