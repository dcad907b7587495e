"""The user's features and per-row arguments, checked once, and their fingerprint."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse
from sklearn.utils import _safe_indexing

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.label_sets import packed
from evalstats.core.outcomes import Target
from evalstats.core.source import fingerprint
from evalstats.running.columns import read_groups, read_target, read_time, read_weights
from evalstats.running.estimators.description import describe
from evalstats.running.label_sets import as_label_matrix
from evalstats.running.planning.split_plan import SamplingUnits

PIECE = 250_000  # values hashed at a time; a change would change every fingerprint


@dataclass(frozen=True, eq=False)
class Data:
    X: Any
    target: Target
    groups: IntArray | None
    series: pd.Series | None  # y, if it was given as a Series
    group_names: NDArray[Any] | None = None
    time: NDArray[Any] | None = None
    duplicates: IntArray | None = None  # a number that a row shares with its duplicates, if the data hold any
    regrouped: bool = False  # the groups were made or joined to hold the duplicates
    label_matrix: Any = None  # y, for multi-label data

    @classmethod
    def of(cls, X: Any, y: Any, groups: Any, positive: object, time: Any = None, weights: Any = None) -> Self:
        target = read_target(y, positive)
        rows = len(target.codes)
        _check_features(X, rows)
        if issparse(X) and X.format not in ("csr", "csc"):
            X = X.tocsr()  # the other formats give rows slowly or not at all
        target = replace(target, weights=read_weights(weights, rows))
        numbers, names = read_groups(groups, rows)
        series = y.infer_objects() if isinstance(y, pd.Series) else None
        return cls(X, target, numbers, series, names, read_time(time, rows), label_matrix=as_label_matrix(y))

    @property
    def rows(self) -> int:
        return len(self.target.codes)

    @property
    def features(self) -> int | None:
        shape: tuple[int, ...] = getattr(self.X, "shape", ())
        return int(shape[1]) if len(shape) == 2 else None

    @property
    def units(self) -> SamplingUnits:
        return SamplingUnits(self.target.codes, self.groups, self.duplicates if self.regrouped else None, self.time)

    @cached_property
    def finite(self) -> bool:
        return is_finite(self.X)

    def take(self, rows: IntArray, columns: IntArray | None = None) -> Any:
        """A copy of these rows of X, in X's own type. A precomputed kernel is cut to `columns` too."""
        if columns is not None:
            return (self.X if issparse(self.X) else np.asarray(self.X))[np.ix_(rows, columns)]
        if type(self.X) is np.ndarray and self.X.flags.c_contiguous:
            return self.X.take(rows, axis=0)  # faster than indexing, with the same layout
        return _safe_indexing(self.X, rows)

    def findings(self) -> list[Finding]:
        if self.series is None or not isinstance(self.X, pd.DataFrame | pd.Series):
            return []
        x_index, y_index = self.X.index, self.series.index
        if x_index.equals(y_index) or x_index.nlevels != y_index.nlevels or not x_index.isin(y_index).all():
            return []
        text = "X and y have the same index in different orders. Their rows were paired by position, not by index."
        return [Finding("index_order", text)]


def is_finite(X: Any) -> bool:
    """Whether this is an array that is finite even in single precision. scikit-learn's own check costs far more."""
    return bool(type(X) is np.ndarray and X.dtype.kind == "f" and X.size and -1e38 < X.min() <= X.max() < 1e38)


def canonical_sparse(X: Any) -> csr_array:
    """A copy in which equal rows are stored alike."""
    canonical = csr_array(X, copy=True)
    canonical.sum_duplicates()
    canonical.eliminate_zeros()
    return canonical


def _check_features(X: Any, rows: int) -> None:
    shape = getattr(X, "shape", None) or ((len(X),) if isinstance(X, list | tuple) else ())
    if not shape:
        raise EvalstatsError(
            f"X is of type {type(X).__name__}. Give an array, a DataFrame, a sparse matrix or a list of texts."
        )
    if shape[0] != rows:
        raise EvalstatsError(f"X has {counted(shape[0], 'row')} but y has {rows:,}. Give one label per row.")
    if 0 in shape:
        raise EvalstatsError("X has no columns. Give at least one feature beside the target.")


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
    if sets := data.target.sets:
        named += [sets.names, *packed(sets.matrix).values()]
    pieces = chain(_pieces(data.X), [data.target.classes, data.target.codes, groups], named)
    return fingerprint(part for piece in pieces for part in _bytes(piece))


def _pieces(X: Any) -> Iterator[Any]:
    """A few columns at a time, so that dense data are never copied whole."""
    if issparse(X):
        canonical = canonical_sparse(X)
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
