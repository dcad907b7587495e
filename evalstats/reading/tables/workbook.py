"""Excel workbooks."""

import re
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.spelling import find_name
from evalstats.reading.tables.delimited import table_mark
from evalstats.reading.tables.frames import column_of
from evalstats.reading.tables.header import SAMPLE_ROWS, read_header
from evalstats.reading.tables.limits import check_bytes, check_cells
from evalstats.reading.tables.table import Table, build
from evalstats.reading.tables.text import quoted, spell


def read_workbook(name: str, data: bytes, sheet: str | None, header_rows: int) -> Table:
    try:
        _check_size(name, data)
        rows = _rows(name, CalamineWorkbook.from_filelike(BytesIO(data)), sheet)
    except (BadZipFile, ZlibError, CalamineError) as error:
        raise EvalstatsError(
            f"{name} is not a readable xlsx workbook ({error}). Save it again, without a password, or as CSV.",
            code="bad_format",
        ) from None
    sample = [[spell(cell) for cell in row] for row in rows[:SAMPLE_ROWS]]
    header = read_header(name, sample, header_rows)
    cells = np.array(rows, dtype=object)[header.end :]
    cells[cells == ""] = None
    # Only cells of text can be in doubt about their decimal mark.
    decimal = table_mark([[cell for cell in row if isinstance(cell, str)] for row in cells[:SAMPLE_ROWS]])
    lines = header.end + 1 + np.arange(len(cells))
    facts = {"unit": "row", "decimal": decimal, "findings": header.findings, "levels": header.levels}
    return build(name, header.names, [*map(column_of, cells.T)], lines, **facts)


def _rows(name: str, book: CalamineWorkbook, sheet: str | None) -> list[list[Any]]:
    titles = book.sheet_names
    if sheet is not None:
        titles = [find_name("sheet", sheet, titles, "sheet")]
    sheets = [each for title in titles if (each := book.get_sheet_by_name(title, load_merged_cells=False)).height]
    if len(sheets) > 1:
        names = listing(quoted(each.name for each in sheets))
        raise EvalstatsError(
            f"{name} has the sheets {names}. Choose one.",
            code="several_sheets",
            offers=[{"sheet": each.name} for each in sheets],
        )
    return sheets[0].to_python(skip_empty_area=False) if sheets else []


def _check_size(name: str, data: bytes) -> None:
    """Refuse a workbook that unpacks past the limit, or in which a stray cell makes a sheet too large."""
    with ZipFile(BytesIO(data)) as archive:
        check_bytes(f"Unpacked, {name}", sum(part.file_size for part in archive.infolist()))
        for part in archive.namelist():
            with archive.open(part) as stream:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096))
            if corner:
                columns = sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(corner[1])))
                check_cells(name, int(corner[2]), columns)
