"""DataFrames, and Parquet files through them."""

from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.errors import EvalstatsError
from evalstats.reading.tables.limits import check_cells
from evalstats.reading.tables.table import Column, Table, build
from evalstats.reading.tables.text import Text, spell


def read_frame(name: str, frame: pd.DataFrame) -> Table:
    check_cells(name, *frame.shape)
    if frame.columns.nlevels > 1:
        raise EvalstatsError(f"{name} has several levels of column names. Select one level, or join them into one.")
    headers = [spell(header) for header in frame.columns]
    cells = [column for _, column in frame.items()]
    nominal = frozenset(header for header, column in zip(headers, cells, strict=True) if column.dtype == "category")
    index = frame.index
    if index.name is not None or not index.equals(pd.RangeIndex(len(frame))):
        levels = [i for i, level in enumerate(index.names) if spell(level) not in headers]
        headers = [spell(index.names[i]) for i in levels] + headers
        cells = [index.get_level_values(i) for i in levels] + cells
    return build(name, headers, [*map(column_of, cells)], 1 + np.arange(len(frame)), unit="row", nominal=nominal)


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


def read_parquet(name: str, data: bytes) -> Table:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise EvalstatsError(
            f"Reading {name} needs pyarrow. Install it with `pip install pyarrow`, or save the table as CSV."
        ) from None
    try:
        file = parquet.ParquetFile(BytesIO(data))
        check_cells(name, file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas()
    except (ArrowException, OSError) as error:
        raise EvalstatsError(f"{name} is not a readable Parquet file ({error}). Save it again.") from None
    return read_frame(name, frame)


def column_of(cells: pd.Series | pd.Index | NDArray[Any]) -> Column:
    series = pd.Series(cells, dtype=cells.dtype).infer_objects() if cells.dtype == object else pd.Series(cells)
    if series.dtype.kind == "f":
        return series.to_numpy(dtype=float, na_value=np.nan)
    if series.dtype.kind in "iu" and not series.hasnans:
        return np.asarray(series, dtype=getattr(series.dtype, "numpy_dtype", series.dtype))
    # Cells of mixed types may be unhashable, and True would be taken for 1.
    mixed = series.dtype == object and pd.api.types.infer_dtype(series) != "string"
    return Text.of(series.map(spell) if mixed else series)
