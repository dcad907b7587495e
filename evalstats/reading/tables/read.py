"""Reading a file, a DataFrame or an array as a `Table`."""

import gzip
import os
import zlib
from collections.abc import Collection
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike
from evalstats.core.label_sets import as_sparse, is_sparse
from evalstats.reading.tables.arff import read_arff
from evalstats.reading.tables.delimited import read_delimited
from evalstats.reading.tables.frames import (
    column_of,
    is_other_frame,
    read_frame,
    read_json_lines,
    read_other_frame,
    read_parquet,
)
from evalstats.reading.tables.limits import MAX_BYTES, check_bytes, check_cells
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text
from evalstats.reading.tables.workbook import read_workbook

VALUES = "values"


class ArrowTable(Protocol):
    """A table of polars, pyarrow or another library that follows Arrow's interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


TableSource: TypeAlias = PathLike | pd.DataFrame | ArrowTable

_OTHER_FORMATS = {".xls", ".ods", ".numbers", ".json", ".pkl", ".pickle", ".npy", ".npz", ".zip"}


def read_table(
    source: object,
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
    as_typed: Collection[str] = (),
    name: str = "the DataFrame",
    header_rows: int = 1,
) -> Table:
    """A file or a DataFrame. The columns in `as_typed` stay text even where they look like fractions."""
    if isinstance(source, pd.DataFrame):
        return read_frame(name, source)
    if is_other_frame(source):
        return read_other_frame(name, source)
    if not is_path(source):
        raise EvalstatsError(
            f"Cannot read a table from a {type(source).__name__}. Pass a path or a DataFrame.", code="bad_source"
        )
    name = os.fsdecode(source)
    path = Path(name).expanduser()
    suffix = Path(path.name.casefold().removesuffix(".gz")).suffix
    if suffix == ".evalstats":
        raise EvalstatsError(
            f"{name} is a saved run, not a table. Give it to evalstats compare, or open it with load.",
            code="bad_source",
        )
    if suffix in _OTHER_FORMATS:
        raise EvalstatsError(
            f"{name} is a {suffix} file. Save the table as CSV, TSV, xlsx, ARFF, Parquet or JSON Lines.",
            code="format_not_supported",
        )
    data = path if path.is_dir() and any(path.rglob("*.parquet")) else read_bytes(name, path)
    if isinstance(data, Path) or suffix in (".parquet", ".pq"):
        table = read_parquet(name, data)
    elif suffix in (".xlsx", ".xlsm"):
        table = read_workbook(name, data, sheet, header_rows)
    elif suffix in (".jsonl", ".ndjson"):
        table = read_json_lines(name, decode(name, data, encoding))
    elif suffix == ".arff":
        table = read_arff(name, decode(name, data, encoding), as_typed)
    else:
        table = read_delimited(name, decode(name, data, encoding), as_typed, header_rows)
    return replace(table, path=path.absolute())


def is_table(source: object) -> bool:
    return is_path(source) or isinstance(source, pd.DataFrame) or is_other_frame(source)


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def read_bytes(name: str, path: Path) -> bytes:
    try:
        size = path.stat().st_size
        check_bytes(name, size)
        with path.open("rb") as stream:
            data = stream.read(size or MAX_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise EvalstatsError(f"Cannot read {name}: {error.strerror}. Check the path.", code="unreadable_file") from None
    check_bytes(name, len(data))
    if path.suffix.casefold() != ".gz":
        return data
    unpacked = BytesIO()
    try:
        with gzip.open(BytesIO(data)) as packed:
            while chunk := packed.read(2**24):
                check_bytes(f"Unpacked, {name}", unpacked.tell() + len(chunk))
                unpacked.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise EvalstatsError(f"{name} is not a whole gzip file ({error}). Save it again.", code="bad_format") from None
    return unpacked.getvalue()


def decode(name: str, data: bytes, encoding: str) -> str:
    remedy = "Save it as UTF-8, or name its encoding with encoding= (--encoding), such as cp1252 or utf-16."
    offers = [{"encoding": "cp1252"}, {"encoding": "utf-16"}]
    try:
        text = TextIOWrapper(BytesIO(data), encoding).read().removeprefix("\ufeff")
    except LookupError:
        raise EvalstatsError(
            f"There is no text encoding {encoding!r}. Correct encoding= (--encoding).", code="wrong_encoding"
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        message = f"{name} is not {encoding} text (line {line}). {remedy}"
        raise EvalstatsError(message, code="wrong_encoding", offers=offers) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        message = f"{name} has a NUL character on line {line}, so it is not plain {encoding} text. {remedy}"
        raise EvalstatsError(message, code="wrong_encoding", offers=offers)
    return text


def is_array(source: object) -> bool:
    """Whether something is a .npy file, a list, or no table but convertible to an array, as a tensor is."""
    if is_path(source):
        return os.fsdecode(source).casefold().endswith(".npy")
    return not is_table(source) and (
        hasattr(source, "__array__") or is_sparse(source) or isinstance(source, list | tuple | range)
    )


def as_array(source: Any) -> NDArray[Any]:
    """Lists of labels, which may differ in length, stay lists."""
    rows = source if isinstance(source, list | tuple) else ()
    if rows and all(isinstance(row, list | tuple | set | frozenset) for row in rows):
        are_numbers = not any(
            isinstance(row, set | frozenset) or any(isinstance(x, str) for x in row) for row in rows[:100]
        )
        if len(lengths := set(map(len, rows))) > 1 or not (are_numbers or lengths == {1}) or lengths == {0}:
            return pd.Series([*map(list, rows)], dtype=object).to_numpy()
    return np.asarray(source)


def read_array(source: object, name: str) -> Table:
    """A table with the one column `VALUES`, and with the index of a Series."""
    if is_sparse(source):
        sparse = as_sparse(source)
        return Table(name, {VALUES: sparse}, np.arange(1, sparse.shape[0] + 1, dtype=np.int32), unit="row")
    path = None
    try:
        if is_path(source):
            name = os.fsdecode(source)
            path = Path(name).expanduser().absolute()
            array = np.lib.format.read_array(BytesIO(read_bytes(name, path)), allow_pickle=False)
        else:
            array = as_array(source)
    except EvalstatsError:
        raise
    except (ValueError, TypeError, RuntimeError, MemoryError) as error:
        raise EvalstatsError(
            f"Cannot read {name} as an array ({error}). Give numbers or text: a pickled array of objects is never "
            "opened, and a tensor needs .detach().cpu().",
            code="bad_array",
        ) from None
    if array.ndim not in (1, 2) or not array.size or array.dtype.kind in "cV":
        raise EvalstatsError(
            f"{name} has the shape {array.shape} and the type {array.dtype}. Give a value per row, or a row of class "
            "scores; for several seeds, a mapping of seed to array.",
            code="bad_array",
        )
    matrix = array.reshape(len(array), -1)
    check_cells(name, *matrix.shape)
    cells = matrix.astype(str) if matrix.dtype.kind == "S" else matrix
    if cells.shape[1] > 1 and cells.dtype.kind not in "biuf":
        raise EvalstatsError(
            f"{name} has several columns of text. Give a value per row, or a row of class scores.", code="bad_array"
        )
    columns = {VALUES: cells if cells.shape[1] > 1 else column_of(cells[:, 0])}
    index = None
    if isinstance(source, pd.Series) and not source.index.equals(pd.RangeIndex(len(source))):
        index = Text.of(source.index.to_series())
    return Table(name, columns, np.arange(1, len(array) + 1, dtype=np.int32), unit="row", index=index, path=path)
