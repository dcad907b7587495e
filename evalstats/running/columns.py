"""The times, the weights and the columns to slice by, checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.reading.row_values import as_slices
from evalstats.reading.tables.frames import column_of
from evalstats.reading.tables.text import Text, spell
from evalstats.running.labels import check_length, one_column

TIME, WEIGHTS = "time= (--time)", "weights= (--weights)"


def read_time(time: Any, rows: int) -> NDArray[Any] | None:
    """Numbers, or datetime64 in UTC."""
    if time is None:
        return None
    if isinstance(getattr(time, "dtype", None), pd.PeriodDtype):
        time = pd.PeriodIndex(time).to_timestamp()
    column = _filled(time, TIME, rows)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "iuf":
        _refuse(np.isinf(column.to_numpy()), f"{TIME} is infinite")
        return column.to_numpy(copy=True)
    dates = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
    if dates.hasnans:
        raise EvalstatsError(
            f"{TIME} holds {column[dates.isna()].tolist()[0]!r}. Give numbers, dates, or text such as '2024-03-31'. "
            "pandas.to_datetime reads other forms."
        )
    return dates.dt.tz_localize(None).to_numpy(copy=True)


def read_weights(weights: Any, rows: int) -> FloatArray | None:
    if weights is None:
        return None
    column = _filled(weights, WEIGHTS, rows)
    if column.dtype.kind not in "biuf":
        raise EvalstatsError(f"{WEIGHTS} holds values such as {column.tolist()[0]!r}. Give a number per row.")
    values = column.to_numpy(dtype=float, copy=True)
    _refuse(np.isinf(values) | (values < 0), f"{WEIGHTS} is negative or infinite")
    if not values.any():
        raise EvalstatsError(f"{WEIGHTS} is 0 in every row. Give some rows a weight, or leave it out.")
    return values


def read_kept(keep: Any, rows: int) -> tuple[dict[str, pd.Categorical], list[Finding]]:
    """Each column as slices, spelled as they would be if read from a table of predictions."""
    if keep is None:
        return {}, []
    if isinstance(keep, pd.Series) and keep.name is not None:
        keep = keep.to_frame()
    if not isinstance(keep, pd.DataFrame | Mapping):
        raise EvalstatsError(
            f"keep= is of type {type(keep).__name__}. Give a DataFrame, such as X[['region']], "
            "or a mapping of names to columns."
        )
    kept = {}
    findings: list[Finding] = []
    for header, values in keep.items():
        name, argument = spell(header), f"The column {header!r} of keep="
        if not name or name in kept:
            raise EvalstatsError(f"{argument} has an empty or repeated name. Give each column its own.")
        cells = one_column(values, argument)
        check_length(cells, argument, rows)
        column = column_of(cells)
        kept[name], merged = as_slices(column if isinstance(column, Text) else Text.of(column), name)
        findings += merged
    return kept, findings


def _filled(values: Any, argument: str, rows: int) -> pd.Series:
    column = pd.Series(one_column(values, argument))
    check_length(column, argument, rows)
    _refuse(column.isna().to_numpy(), f"{argument} is missing")
    return column.infer_objects()


def _refuse(bad: BoolArray, problem: str) -> None:
    if len(rows := np.flatnonzero(bad)):
        raise EvalstatsError(
            f"{problem} in {counted(len(rows), 'row')} (counting from 0: {listing(rows, 5)}). "
            "Correct or drop those rows."
        )
