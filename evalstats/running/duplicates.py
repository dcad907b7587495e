"""Duplicate rows, which must not fall on both sides of a split."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, sqrt
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array, issparse
from scipy.sparse.csgraph import connected_components

from evalstats.core.arrays import BoolArray, FloatArray, IntArray, compact, owners
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.running.data import Data, canonical_sparse
from evalstats.running.estimators.description import describe
from evalstats.running.planning.planner import GROUPING_OPT_OUT

Hashes = NDArray[np.uint64]
BLOCKS = 16  # neighbouring columns are hashed together, into at most this many blocks
MIN_DISTINCT = 20  # fewer distinct rows are taken for the levels of a category
BEYOND_CHANCE = 5  # duplicates must outnumber the repeats expected by chance this many times
TYPICAL_ROWS = 20  # this many rows made only of common values may repeat in any data
SIGNIFICANCE_LEVEL = 0.001  # of the test that repeated rows agree in class more often than neighbouring ones
HEAD = 30  # rows that show most columns to be no ids
CHUNK = 100_000  # values hashed at a time


def with_duplicates_grouped(data: Data) -> tuple[Data, list[Finding]]:
    """The data with each row's duplicates in its group, and a finding if that changed anything."""
    table = _as_table(data.X)
    ids = _id_columns(table)
    if ids:
        table = getattr(table, "iloc", table)[:, np.delete(np.arange(table.shape[1]), ids)]
    originals = _find_duplicates(table, data.target.kinds)
    if originals is None:
        return data, []
    distinct = int(originals.max()) + 1
    groups = originals
    if data.groups is not None:
        groups = _merged(data.groups, originals)
        if groups.max() == data.groups.max():
            return replace(data, duplicates=originals), []
    count = int(groups.max()) + 1
    if count == 1:
        raise EvalstatsError(
            "Duplicate rows link all the groups, so every split would leak test rows into training. "
            f"Remove the duplicates. {GROUPING_OPT_OUT}"
        )
    apart = f" apart from {counted(len(ids), 'column')} of ids" if ids else ""
    text = (
        f"The {data.rows:,} rows hold only {distinct:,} different ones{apart}, far fewer than chance explains. "
        f"Duplicates were kept on one side of each split, which leaves {count:,} independent groups."
    )
    values = {"rows": data.rows, "distinct_rows": distinct, "groups": count}
    grouped = replace(data, groups=compact(groups, count), group_names=None, duplicates=originals, regrouped=True)
    return grouped, [Finding("duplicate_rows", text, values, remedy=GROUPING_OPT_OUT, level="assumption")]


def _id_columns(table: Any) -> list[int]:
    """The positions of the columns of whole numbers that never repeat, unless there are no others."""
    if issparse(table):
        return []
    ids = [
        position
        for position, column in _numeric_columns(table)
        if _distinct_whole_numbers(column[:HEAD]) and _distinct_whole_numbers(column)
    ]
    return ids if len(ids) < table.shape[1] else []


def _distinct_whole_numbers(column: NDArray[Any]) -> bool:
    if not float(column[0]).is_integer():
        return False
    numbers = np.sort(column)
    return bool((numbers[1:] > numbers[:-1]).all() and (numbers == np.floor(numbers)).all())


def _numeric_columns(table: Any) -> Iterator[tuple[int, NDArray[Any]]]:
    """Those of a dense table, with their positions."""
    if not isinstance(table, pd.DataFrame):
        yield from enumerate(table.T)
        return
    for position, (_, column) in enumerate(table.items()):
        if column.dtype.kind in "iuf":
            yield position, column.to_numpy()


def _find_duplicates(table: Any, classes: IntArray) -> IntArray | None:
    """A number for each row that its duplicates share, or None if the repeats are few or could be chance."""
    rows, columns = table.shape
    # Fewer duplicates move an error rate by a small part of its standard error, at most 0.5 / sqrt(rows).
    fewest = max(4, 0.1 * sqrt(rows))
    if not issparse(table):  # a few columns usually show that all rows differ
        sample = getattr(table, "iloc", table)[:, :: ceil(columns / 4)]
        if _repeats_in_first_column(sample) < fewest:
            return None
        if rows - len(pd.unique(_block_hashes(sample).sum(axis=0))) < fewest:
            return None
    hashes = _block_hashes(table)
    originals = pd.factorize(hashes.sum(axis=0))[0]
    counts = np.bincount(originals)
    if len(counts) < MIN_DISTINCT or rows - len(counts) < fewest:
        return None
    one_of_each = np.empty(len(counts), dtype=np.intp)
    one_of_each[originals] = np.arange(rows)
    mixed = np.bincount(originals, weights=classes != classes[one_of_each][originals]) > 0
    repeated = (counts > 1) & ~mixed

    # Chance repeats may differ in class, whereas duplicates never do.
    same_class = float(np.sum((np.bincount(classes) / rows) ** 2))
    if repeated.sum() <= BEYOND_CHANCE * mixed.sum() * same_class / (1 - same_class):
        return None
    if _beyond_chance(hashes[:, one_of_each], repeated):
        return originals
    # That test compares columns with one another, so it misses duplicates that only one column shows.
    for _, column in () if issparse(table) else _numeric_columns(table):
        if _too_fine_to_repeat(column[one_of_each], classes[one_of_each], repeated):
            return originals
    return None


def _too_fine_to_repeat(values: NDArray[Any], classes: IntArray, repeated: BoolArray) -> bool:
    """Whether these distinct rows repeat too often for one column's fineness, and agree in class beyond chance."""
    order = np.argsort(values)
    order = order[np.isfinite(values[order])]
    ordered = values[order].astype(float)
    gaps = np.diff(ordered)
    if values.dtype.kind == "f":  # 0.1 + 0.2 and 0.3 are one value
        gaps[gaps < 8 * np.finfo(values.dtype).eps * np.abs(ordered).max(initial=0)] = 0
    if np.count_nonzero(gaps) < MIN_DISTINCT:
        return False
    # The smallest gap is the column's step. Chance hits a value again about as often as it hits the next step.
    step = gaps[gaps > 0].min()
    below, above = np.append(gaps[0], gaps), np.append(gaps, gaps[-1])
    rates = step / np.maximum((below + above) / 2, step)
    rates[(below == 0) | (above == 0)] = 1  # rows that differ share this value
    repeats = np.count_nonzero(repeated[order])
    if repeats <= BEYOND_CHANCE * rates.sum():
        return False
    # Where the column determines the class, neighbouring values agree as well as equal ones.
    neighbours_agree = np.mean(np.diff(classes[order].astype(int)) == 0)
    return bool(neighbours_agree**repeats < SIGNIFICANCE_LEVEL)


def _repeats_in_first_column(table: Any) -> int:
    """An upper bound on the rows that repeat an earlier one. Sorting is several times as fast as hashing."""
    column = _as_numbers(table.iloc[:, 0]) if isinstance(table, pd.DataFrame) else table[:, 0]
    ordered = np.sort(column)
    return len(ordered) - 1 - int(np.count_nonzero(ordered[1:] > ordered[:-1]))


def _beyond_chance(hashes: Hashes, repeated: BoolArray) -> bool:
    """Whether more of these distinct rows are repeated than the coarseness of their features explains."""
    # Where columns are strongly correlated, a few typical rows, such as all zeros, repeat without near misses.
    has_own_value = np.any([_occurrences(block) == 1 for block in hashes], axis=0)
    typical = min(int(np.count_nonzero(repeated & ~has_own_value)), TYPICAL_ROWS)
    unexplained = np.count_nonzero(repeated) - typical
    return all(unexplained > BEYOND_CHANCE * -np.expm1(-rates).sum() for rates in _chance_rates(hashes))


def _chance_rates(hashes: Hashes) -> Iterator[FloatArray]:
    """Estimates of how often chance would repeat each distinct row.

    The first takes the columns to be independent. The others allow for correlation: features coarse enough to
    repeat a row also give near misses, rows that differ from it in only a few columns.
    """
    blocks, rows = hashes.shape
    independent = np.full(rows, float(rows))
    for block in hashes:
        independent *= _occurrences(block) / rows
    yield independent
    whole = hashes.sum(axis=0)
    for parts in sorted({min(parts, blocks) for parts in (2, 4, BLOCKS)}):
        for part in np.array_split(hashes, parts):
            inside = part.sum(axis=0)
            near_misses, alike = _occurrences(whole - inside) - 1, _occurrences(inside)
            yield near_misses * alike / np.maximum(rows - alike, 1)


def _occurrences(hashes: Hashes) -> IntArray:
    codes = pd.factorize(hashes)[0]
    return np.bincount(codes)[codes]


def _merged(groups: IntArray, originals: IntArray) -> IntArray:
    """Each row's group, once groups that hold duplicates of the same row are joined."""
    first_original = int(groups.max()) + 1
    nodes = first_original + int(originals.max()) + 1
    links = coo_array((np.ones(len(groups)), (groups, first_original + originals)), shape=(nodes, nodes))
    return np.asarray(connected_components(links, directed=False)[1])[groups]


def _as_table(X: Any) -> Any:
    """A sparse matrix, a two-dimensional array of numbers or a DataFrame."""
    if issparse(X):
        return X
    if isinstance(X, list | tuple):
        is_table = all(isinstance(row, list | tuple) and len(row) == len(X[0]) for row in X)
        X = pd.DataFrame(X) if is_table else pd.Series(X, dtype=object).to_frame()
    elif not isinstance(X, pd.DataFrame):
        X = np.asarray(X).reshape(X.shape[0], -1)
        if X.dtype.kind in "biuf":
            return X
        X = pd.DataFrame(X)
    if X.shape[1] == 1 and isinstance(X.iloc[0, 0], str | dict | list | tuple | np.ndarray):
        # A document or a record is no category. The two halves of its text stand in for columns.
        texts = (cell if isinstance(cell, str) else describe(cell) for cell in X.iloc[:, 0])
        return pd.DataFrame([(text[: len(text) // 2], text[len(text) // 2 :]) for text in texts])
    return X


def _block_hashes(table: Any) -> Hashes:
    """An array of blocks by rows. The sum over some blocks is a hash of their columns."""
    rows, columns = table.shape
    blocks = min(columns, BLOCKS)
    block_of = np.arange(columns) * blocks // columns
    salts = np.random.default_rng(0).integers(2**64, size=columns, dtype=np.uint64)
    hashes = np.zeros((blocks, rows), dtype=np.uint64)
    if issparse(table):
        table = canonical_sparse(table)
        np.add.at(hashes, (block_of[table.indices], owners(table.indptr)), _hashed(table.data, salts[table.indices]))
    elif isinstance(table, pd.DataFrame):
        for position, (_, column) in enumerate(table.items()):
            hashes[block_of[position]] += _hashed(_as_numbers(column), salts[position])
    else:
        starts, step = np.searchsorted(block_of, np.arange(blocks)), max(1, CHUNK // columns)
        for row in range(0, rows, step):
            hashes[:, row : row + step] = np.add.reduceat(_hashed(table[row : row + step], salts), starts, axis=1).T
    return hashes


def _as_numbers(column: pd.Series) -> NDArray[Any]:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    try:
        return pd.factorize(column)[0]
    except TypeError:  # cells such as lists and dictionaries
        return pd.factorize(column.map(describe))[0]


def _hashed(numbers: NDArray[Any], salts: Hashes | np.uint64) -> Hashes:
    if numbers.dtype.kind == "f":
        numbers = (numbers.astype(float) + 0.0).view(np.uint64)  # adding 0.0 turns -0.0 into 0.0
    bits = numbers.astype(np.uint64, copy=False)
    return np.asarray(pd.util.hash_array((bits ^ salts).ravel())).reshape(bits.shape)
