"""Multi-label data: a set of labels for each row, held as a sparse matrix with a column per label."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import BoolArray, FloatArray, IntArray

Sparse: TypeAlias = Any  # a csr_array of scipy.sparse, which only multi-label data need to import


@dataclass(frozen=True, eq=False)
class LabelSets:
    """The true labels of each row."""

    names: NDArray[Any]
    matrix: Sparse  # as `indicators` gives it
    known: int  # the first so many labels are the data's own; the others only occur in predictions
    is_slice: bool = False  # a mean over labels then leaves out those that these rows lack

    def take(self, rows: IntArray | BoolArray | slice) -> Self:
        return replace(self, matrix=self.matrix[rows])

    def counts(self, weights: FloatArray | None = None) -> FloatArray:
        """The number of rows that have each label, or their weight."""
        return (np.ones(self.matrix.shape[0]) if weights is None else weights) @ self.matrix

    def hashes(self) -> NDArray[np.uint64]:
        """A number for each row that is the same for the same labels, in any data set."""
        return self.matrix.astype(np.uint64) @ pd.util.hash_array(self.names.astype(str).astype(object))

    def lists(self, matrix: Sparse) -> list[list[Any]]:
        """The names of the labels in each row of a matrix with these columns."""
        names = self.names[matrix.indices].tolist()
        return [names[start:end] for start, end in pairwise(matrix.indptr.tolist())]


def is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def as_sparse(*arguments: Any, **options: Any) -> Sparse:
    from scipy.sparse import csr_array

    return csr_array(*arguments, **options)


def indicators(matrix: Any) -> Sparse | None:
    """A dense or sparse matrix of zeros and ones as a sparse one that stores only its ones. None for other values."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        return None
    if not is_sparse(matrix):
        ones = matrix == 1
        return as_sparse(ones).astype(np.int8) if np.count_nonzero(ones) == np.count_nonzero(matrix) else None
    own = as_sparse(matrix, copy=True)
    own.sum_duplicates()
    own.eliminate_zeros()
    return own.astype(np.int8, copy=False) if (own.data == 1).all() else None


def is_one_hot(matrix: Sparse) -> bool:
    """Whether each row has exactly one label, which makes the labels ordinary classes."""
    return bool((np.diff(matrix.indptr) == 1).all())


def stacked(parts: Sequence[Any]) -> Any:
    """Matrices one below the other; sparse if any of them is."""
    from scipy.sparse import vstack

    if len(parts) == 1:
        return parts[0]
    return vstack([*map(as_sparse, parts)], format="csr") if any(map(is_sparse, parts)) else np.vstack(parts)


def by_column(matrix: Any) -> Any:
    """The same matrix, in a form from which `column` takes quickly."""
    return matrix.tocsc() if is_sparse(matrix) else matrix


def column(matrix: Any, label: int) -> NDArray[Any]:
    """One column of what `by_column` gave, as a dense vector."""
    if not is_sparse(matrix):
        return matrix[:, label]
    values, cells = np.zeros(matrix.shape[0], matrix.dtype), slice(*matrix.indptr[label : label + 2])
    values[matrix.indices[cells]] = matrix.data[cells]
    return values


def differences(one: Sparse, other: Sparse) -> IntArray:
    """For each row, the number of labels that only one of the two has."""
    return np.diff((one != other).indptr)


def packed(matrix: Sparse) -> dict[str, IntArray]:
    """As plain arrays, for a file."""
    return {"label_edges": matrix.indptr, "label_positions": matrix.indices}


def unpacked(arrays: Any, labels: int) -> Sparse:
    """The reverse of `packed`. Arrays that are no such matrix raise ValueError."""
    edges, positions = arrays["label_edges"], arrays["label_positions"]
    matrix = as_sparse((np.ones(len(positions), np.int8), positions, edges), shape=(len(edges) - 1, labels))
    matrix.check_format()
    if not matrix.has_canonical_format:
        raise ValueError("a row's labels repeat or are out of order")
    return matrix
