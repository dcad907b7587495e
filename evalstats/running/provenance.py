"""What is needed to repeat a run: the data's fingerprint and the libraries' versions."""

import json
import platform
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from evalstats.core.source import fingerprint
from evalstats.running.data import Data
from evalstats.running.describing import describe
from evalstats.running.parts import libraries

ALWAYS = ["numpy", "scipy", "sklearn", "pandas"]
PIECE = 250_000  # values hashed at a time; a change would change every fingerprint


def versions(models: Any) -> dict[str, str]:
    found = {"python": platform.python_version(), "evalstats": _own_version()}
    for name in [*ALWAYS, *sorted(libraries(models) - {*ALWAYS, *found, *sys.stdlib_module_names})]:
        if number := getattr(sys.modules.get(name), "__version__", None):
            found["scikit-learn" if name == "sklearn" else name] = str(number)
    return found


@cache
def _own_version() -> str:
    return version("evalstats-classifiers")


def start_fingerprint(data: Data) -> Callable[[], str]:
    """A function that gives the fingerprint. A large array is hashed in a thread, while the first fits run."""
    if type(data.X) is np.ndarray and data.X.dtype.kind in "biuf" and data.X.size > PIECE:
        pool = ThreadPoolExecutor(1)
        future = pool.submit(data_fingerprint, data)
        pool.shutdown(wait=False)
        return future.result
    digest = data_fingerprint(data)
    return lambda: digest


def data_fingerprint(data: Data) -> str:
    """Of the values alone: an array and a DataFrame that hold the same ones agree."""
    groups: Any = [] if data.groups is None else data.groups
    optional = {"time": data.time, "weights": data.target.weights}
    named = [part for name, column in optional.items() if column is not None for part in ([name], column)]
    pieces = chain(_pieces(data.X), [data.target.classes, data.target.codes, groups], named)
    return fingerprint(part for piece in pieces for part in _bytes(piece))


def _pieces(X: Any) -> Iterator[Any]:
    """A few columns at a time, so that dense data are never copied whole."""
    if issparse(X):
        canonical = csr_array(X, copy=True)
        canonical.sum_duplicates()
        canonical.eliminate_zeros()
        yield from (canonical.shape, canonical.indptr, canonical.indices, canonical.data)
    elif isinstance(X, list | tuple):
        yield pd.Series(X, dtype=object)
    else:
        table = X if isinstance(X, pd.DataFrame) else np.asarray(X).reshape(X.shape[0], -1)
        width = max(1, PIECE // len(table))
        for start in range(0, table.shape[1], width):
            yield getattr(table, "iloc", table)[:, start : start + width]


def _bytes(piece: Any) -> Iterator[bytes | memoryview]:
    types = piece.dtypes if isinstance(piece, pd.DataFrame) else [np.asarray(piece).dtype]
    if all(isinstance(each, np.dtype) and each.kind in "biuf" for each in types):
        numbers = np.array(piece, dtype="<f8", order="F").ravel("F")
        numbers[np.isnan(numbers)] = np.nan  # processors differ in the bits of a NaN
        yield numbers.data
        if (np.abs(numbers) >= 2**53).any():  # there, a double no longer holds every whole number
            yield from (column.astype("<u8").data for column in _columns(piece) if column.dtype.kind in "iu")
        return
    for column in _columns(piece):
        if column.dtype.kind in "biuf":
            yield from _bytes(column)
        elif column.dtype.kind in "mM":
            yield column.astype(f"<{column.dtype.kind}8[ns]").tobytes()
        else:
            items = np.where(pd.isna(column), np.array(None), column.astype(object)).tolist()
            yield json.dumps([item if isinstance(item, str) else [describe(item)] for item in items]).encode()


def _columns(piece: Any) -> Iterator[NDArray[Any]]:
    if isinstance(piece, pd.DataFrame):
        return (np.asarray(column) for _, column in piece.items())
    return iter(np.asarray(piece).reshape(len(piece), -1).T)
