"""The arguments that have a value per row, checked: the target, groups, times, weights and columns to slice by."""

from collections.abc import Mapping, Sized
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import BoolArray, FloatArray, IntArray, compact
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import Target, find_positive
from evalstats.reading.label_cells import holds_label_lists, likely_separator
from evalstats.reading.row_values import as_slices
from evalstats.reading.tables.frames import column_of
from evalstats.reading.tables.text import Text, spell
from evalstats.running.label_sets import as_label_matrix, read_label_sets

TARGET, GROUPS = "y (--target)", "groups= (--groups)"
MANY_CLASSES = 50  # from here on, values that mostly occur once are taken for measurements or ids
_AS_MATRIX = " For multi-label data, give evaluate a matrix of zeros and ones, as MultiLabelBinarizer makes."
TIME, WEIGHTS = "time= (--time)", "weights= (--weights)"


def read_target(y: Any, positive: object = None) -> Target:
    if (matrix := as_label_matrix(y)) is not None:
        return read_label_sets(matrix, positive)
    classes, codes = _encode(y, TARGET)
    if classes.dtype.kind not in "biufU":
        raise EvalstatsError(f"{TARGET} holds values of type {classes.dtype}. Give each class as text or a number.")
    if len(classes) < 2:
        raise EvalstatsError(
            f"{TARGET} holds a single class, {classes.tolist()[0]!r}. Give rows of at least two classes."
        )
    if classes.dtype.kind == "U" and not isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        _refuse_sets(Text(codes, classes.astype(object)))
    _check_discrete(classes, np.bincount(codes))
    if np.ndim(positive):  # type: ignore[arg-type]
        raise EvalstatsError(f"positive= (--positive) is {positive!r}. Name one class.")
    return Target(classes, codes, find_positive(classes, positive))


def _refuse_sets(text: Text) -> None:
    if holds_label_lists(text) or likely_separator(text):
        raise EvalstatsError(
            f"{TARGET} seems to hold several labels in a cell, as in {max(text.values, key=len)!r}.{_AS_MATRIX} "
            "If each value is one class, give y as a pandas Categorical, or number the classes.",
            code="sets_of_labels",
        )


def read_groups(groups: Any, rows: int) -> tuple[IntArray | None, NDArray[Any] | None]:
    """Each row's group, numbered in the sorted order of the names; and those names."""
    if groups is None:
        return None, None
    names, codes = _encode(groups, GROUPS)
    _check_length(codes, GROUPS, rows)
    if len(names) < 2:
        raise EvalstatsError(
            f"{GROUPS} holds a single group, which cannot be split. Give two or more, or leave it out."
        )
    # A saved run holds the names as text or as finite numbers.
    plain = names.dtype.kind in "biuU" or (names.dtype.kind == "f" and np.isfinite(names).all())
    return codes, names if plain else np.array(pd.Index(names).astype(str).tolist())


def _check_length(column: Sized, argument: str, rows: int) -> None:
    if len(column) != rows:
        raise EvalstatsError(f"{argument} has {counted(len(column), 'value')} but y has {rows:,}. Give one per row.")


def _encode(values: Any, argument: str) -> tuple[NDArray[Any], IntArray]:
    """The sorted distinct values, and each row's position among them."""
    column = _one_column(values, argument)
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise EvalstatsError(
            f"{argument} holds lists or the like. Give one label per row.{_AS_MATRIX * (argument == TARGET)}"
        ) from None
    _refuse(codes < 0, f"{argument} is missing")
    names, order = np.unique(_typed(distinct, argument) if distinct.dtype == object else distinct, return_inverse=True)
    return names, compact(order, len(names))[codes]


def _typed(items: NDArray[Any], argument: str) -> NDArray[Any]:
    """Python objects as an array of numbers or text. A group may be named by anything, such as a date."""
    if len({isinstance(item, str) for item in items}) > 1:
        raise EvalstatsError(f"{argument} mixes text with other values: {listing(map(repr, items), 5)}. Use one type.")
    if all(isinstance(item, str | Real | np.bool_) for item in items):
        return np.array(items.tolist())
    if argument == TARGET:
        raise EvalstatsError(f"{TARGET} holds values such as {items[0]!r}. Give each class as text or a number.")
    return np.array([str(item) for item in items])


def _one_column(values: Any, argument: str) -> NDArray[Any]:
    # As objects, or numpy would turn a list's 1 and "1", or NaN and "nan", into the same text.
    column = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if column.ndim == 0:
        given = repr(values) if values is None or isinstance(values, str) else f"a {type(values).__name__}"
        raise EvalstatsError(f"{argument} is {given}. Give its values, one per row, as a list, array or Series.")
    if not column.size:
        raise EvalstatsError(f"{argument} is empty. Give one value per row.")
    if column.size != len(column):
        raise EvalstatsError(f"{argument} has the shape {column.shape}. Give a single column, with one label per row.")
    return column.ravel()


def _check_discrete(classes: NDArray[Any], counts: IntArray) -> None:
    fractions = classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == classes.round())).all()
    lone = np.count_nonzero(counts == 1)
    if classes.dtype.kind == "U":
        if len(classes) > MANY_CLASSES and lone > counts.sum() / 2:
            raise EvalstatsError(
                f"{TARGET} looks like an id or free text: {lone:,} of its {counts.sum():,} values occur only once. "
                "Choose the column that holds the classes."
            )
    elif fractions or (len(classes) > MANY_CLASSES and lone > len(classes) / 4):
        raise EvalstatsError(
            f"{TARGET} looks continuous: it has {len(classes):,} different numbers, such as {listing(classes[:3])}. "
            "Classifiers need classes: choose another target, cut this one into ranges, or give its classes as text."
        )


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
        cells = _one_column(values, argument)
        _check_length(cells, argument, rows)
        column = column_of(cells)
        kept[name], merged = as_slices(column if isinstance(column, Text) else Text.of(column), name)
        findings += merged
    return kept, findings


def _filled(values: Any, argument: str, rows: int) -> pd.Series:
    column = pd.Series(_one_column(values, argument))
    _check_length(column, argument, rows)
    _refuse(column.isna().to_numpy(), f"{argument} is missing")
    return column.infer_objects()


def _refuse(bad: BoolArray, problem: str) -> None:
    if len(rows := np.flatnonzero(bad)):
        raise EvalstatsError(
            f"{problem} in {counted(len(rows), 'row')} (counting from 0: {listing(rows, 5)}). "
            "Fill in, correct or drop those rows."
        )
