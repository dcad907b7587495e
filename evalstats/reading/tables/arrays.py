"""Arrays and .npy files, as tables."""

import os
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.reading.tables.frames import column_of
from evalstats.reading.tables.limits import check_cells
from evalstats.reading.tables.read import is_path, is_table, read_bytes
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text

VALUES = "values"


def is_array(source: object) -> bool:
    """Whether something is a .npy file, a list, or no table but convertible to an array, as a tensor is."""
    if is_path(source):
        return os.fsdecode(source).casefold().endswith(".npy")
    return not is_table(source) and (hasattr(source, "__array__") or isinstance(source, list | tuple | range))


def read_array(source: object, name: str) -> Table:
    """A table with the one column `VALUES`, and with the index of a Series."""
    path = None
    try:
        if is_path(source):
            name = os.fsdecode(source)
            path = Path(name).expanduser().absolute()
            array = np.lib.format.read_array(BytesIO(read_bytes(name, path)), allow_pickle=False)
        else:
            array = np.asarray(source)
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
