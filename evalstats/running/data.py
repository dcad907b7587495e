"""The user's features, target, groups, times and weights, checked once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import _safe_indexing

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.outcomes import Target
from evalstats.running.columns import read_time, read_weights
from evalstats.running.labels import read_groups, read_target
from evalstats.running.units import Units


@dataclass(frozen=True, eq=False)
class Data:
    X: Any
    target: Target
    groups: IntArray | None
    series: pd.Series | None  # y, if it was given as a Series
    group_names: NDArray[Any] | None = None
    time: NDArray[Any] | None = None
    copies: IntArray | None = None  # a number that a row shares with its copies, if the data hold any
    regrouped: bool = False  # the groups were made or joined to hold the copies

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
        return cls(X, target, numbers, series, names, read_time(time, rows))

    @property
    def rows(self) -> int:
        return len(self.target.codes)

    @property
    def features(self) -> int | None:
        shape: tuple[int, ...] = getattr(self.X, "shape", ())
        return int(shape[1]) if len(shape) == 2 else None

    @property
    def units(self) -> Units:
        return Units(self.target.codes, self.groups, self.copies if self.regrouped else None, self.time)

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
