"""DataFrames, and Parquet and JSON Lines files through them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.errors import EvalstatsError
from evalstats.reading.tables.header import join_levels
from evalstats.reading.tables.limits import check_cells
from evalstats.reading.tables.table import Column, Table, build
from evalstats.reading.tables.text import Text, spell


def read_frame(name: str, frame: pd.DataFrame) -> Table:
    check_cells(name, *frame.shape)
    headers, parts = [spell(header) for header in frame.columns], {}
    if frame.columns.nlevels > 1:
        names = [spell(level) for level in frame.columns.names]
        parts = join_levels([[*map(spell, header)] for header in frame.columns], names if all(names) else None)
        headers = list(parts)
    cells = [column for _, column in frame.items()]
    nominal = frozenset(header for header, column in zip(headers, cells, strict=True) if column.dtype == "category")
    index = frame.index
    if index.name is not None or not index.equals(pd.RangeIndex(len(frame))):
        levels = [i for i, level in enumerate(index.names) if spell(level) not in headers]
        headers = [spell(index.names[i]) for i in levels] + headers
        cells = [index.get_level_values(i) for i in levels] + cells
    lines = 1 + np.arange(len(frame))
    return build(name, headers, [*map(column_of, cells)], lines, unit="row", nominal=nominal, levels=parts)


def is_other_frame(source: object) -> bool:
    """Whether something is a table of polars, pyarrow or their like."""
    if isinstance(source, pd.DataFrame) or not hasattr(source, "columns"):
        return False
    import narwhals

    return narwhals.dependencies.is_into_dataframe(source)


def read_other_frame(name: str, source: Any) -> Table:
    import narwhals

    frame = narwhals.from_native(source, eager_only=True)
    check_cells(name, *frame.shape)
    # Column by column, since converting a whole polars table to pandas would need pyarrow.
    columns = {}
    for column in frame.iter_columns():
        columns[column.name] = column.to_numpy() if column.dtype.is_numeric() else column.to_list()
    return read_frame(name, pd.DataFrame(columns, copy=False))


def read_parquet(name: str, data: bytes | Path) -> Table:
    """One file's bytes, or a folder of parts as Spark and Dask write them."""
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise EvalstatsError(
            f"Reading {name} needs pyarrow. Install it with `pip install pyarrow`, or save the table as CSV.",
            code="missing_package",
        ) from None
    try:
        parts = [BytesIO(data)] if isinstance(data, bytes) else sorted(data.rglob("*.parquet"))
        sizes = [parquet.read_metadata(part) for part in parts]
        check_cells(name, sum(size.num_rows for size in sizes), sizes[0].num_columns)
        whole = parquet.ParquetFile(parts[0]).read() if isinstance(data, bytes) else parquet.read_table(data)
        frame = whole.to_pandas()
    except (ArrowException, OSError) as error:
        raise EvalstatsError(
            f"{name} is not a readable Parquet file ({error}). Save it again.", code="bad_format"
        ) from None
    return read_frame(name, frame)


def column_of(cells: pd.Series | pd.Index | NDArray[Any]) -> Column:
    series = pd.Series(cells, dtype=cells.dtype).infer_objects() if cells.dtype == object else pd.Series(cells)
    if series.dtype.kind == "f":
        return series.to_numpy(dtype=float, na_value=np.nan)
    if series.dtype.kind in "iu" and not series.hasnans:
        return np.asarray(series, dtype=getattr(series.dtype, "numpy_dtype", series.dtype))
    if series.dtype == object and (matrix := _stacked(series)) is not None:
        return matrix
    # Cells of mixed types may be unhashable, and True would be taken for 1.
    mixed = series.dtype == object and pd.api.types.infer_dtype(series) != "string"
    return Text.of(series.map(_spelled) if mixed else series)


def _spelled(cell: object) -> str:
    """numpy would print a long array with a gap, and a set has no order."""
    if isinstance(cell, set | frozenset):
        cell = sorted(cell, key=str)
    if isinstance(cell, list) or (isinstance(cell, np.ndarray) and cell.ndim):
        cell = [each.item() if isinstance(each, np.generic) else each for each in cell]
    return spell(cell)


def _stacked(series: pd.Series) -> NDArray[Any] | None:
    """Cells that are lists of fractions, or Spark's dense vectors, as a matrix."""
    if not len(series) or not isinstance(series.iloc[0], list | tuple | dict | np.ndarray):
        return None
    try:
        matrix = np.array([cell["values"] if isinstance(cell, dict) else cell for cell in series])
    except (KeyError, ValueError):
        return None
    return matrix if matrix.ndim == 2 and matrix.shape[1] > 1 and matrix.dtype.kind == "f" else None


def read_json_lines(name: str, text: str) -> Table:
    """The fields of a nested object become columns such as 'meta.topic'."""
    records = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                records[number] = json.loads(line)
            except (ValueError, RecursionError):
                records[number] = None
            if not isinstance(records[number], dict):
                raise EvalstatsError(
                    f"Line {number} of {name} is not a whole JSON object. Write one on each line.", code="bad_format"
                )
    return read_records(name, records)


def read_records(name: str, records: Mapping[int, dict[str, Any]]) -> Table:
    """A table of the objects on these lines."""
    check_cells(name, len(records), len({field for record in records.values() for field in record}))
    table = read_frame(name, pd.json_normalize(list(records.values())))
    return replace(table, lines=np.array(list(records))[table.lines - 1], unit="line")
