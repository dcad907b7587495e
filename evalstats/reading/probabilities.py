"""A model's scores, as one column or as a column per class."""

from collections.abc import Mapping, Sequence

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.reading.labels import Classes, Truth, translate
from evalstats.reading.schema import Column
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, natural, quoted


def read_score(table: Table, header: str) -> FloatArray:
    values = table.fractions(header)
    if not np.isfinite(values).all():
        raise EvalstatsError(
            f"{table.cell(header, first(~np.isfinite(values)))}, which is not a finite score. "
            "Correct it, or remove the row for all models.",
            code="missing_prediction",
        )
    return _as_typed(values)


def _as_typed(values: FloatArray) -> FloatArray:
    """A float32 0.7 is 0.69999999, and would miss a threshold of 0.7 that a float64 0.7 reaches."""
    with np.errstate(over="ignore"):
        if (values[:1000] != values[:1000].astype(np.float32)).any():
            return values
        rounded = values.round(6)
        return np.where(rounded.astype(np.float32) == values, rounded, values)


def read_class_scores(
    table: Table, columns: Sequence[Column], truth: Truth, labels: Mapping[str, str]
) -> tuple[list[str], FloatArray]:
    """Some classes, and a column of scores for each. They must include every true class, unless there are two."""
    classes, header = truth.classes, columns[0].header
    if (matrix := table.matrix(header)) is not None:
        if not np.isfinite(matrix).all():
            place = table.place(first(~np.isfinite(matrix).all(axis=1)))
            raise EvalstatsError(f"A score on {place} is not finite. Correct it.", code="missing_prediction")
        matrix = matrix.astype(float, copy=False)
        return _classes_in_order(table, matrix.shape[1], classes), _as_typed(matrix) if len(classes) == 2 else matrix
    named = Text.of(np.array([column.label for column in columns], dtype=object))
    scored = list(translate(named, labels).cells)
    keys = set(map(classes.key, scored))
    if len(keys) < len(columns):
        raise EvalstatsError(f"{table.name} has two columns of scores for one class. Remove one.", code="bad_header")
    present = np.bincount(truth.codes, minlength=len(classes)) > 0
    lacking = [name for (key, name), n in zip(classes.spellings.items(), present, strict=True) if n and key not in keys]
    if lacking and not (len(columns) == 1 and len(classes) == 2):
        in_order = dict(zip(sorted(named.values, key=natural), classes.spellings.values(), strict=False))
        # Beside columns that are named after classes, one more name is a further class, and no other code for one.
        is_other_code = all(map(str.isdecimal, named.values)) or keys.isdisjoint(classes.spellings)
        raise EvalstatsError(
            f"{table.name} has columns such as {header!r}, but none for the class {listing(quoted(lacking))}.",
            code="unknown_labels",
            offers=[{"labels": in_order}] if is_other_code and len(columns) == len(classes) else [],
        )
    return scored, np.column_stack([read_score(table, column.header) for column in columns])


def check_probabilities(table: Table, matrix: FloatArray) -> None:
    if (outside := (matrix.min(axis=1) < 0) | (matrix.max(axis=1) > 1 + 1e-6)).any():
        message = f"A probability on {table.place(first(outside))} does not lie between 0 and 1. Correct it."
        raise EvalstatsError(message, code="out_of_range")
    sums = matrix.sum(axis=1)
    if matrix.shape[1] > 1 and (wrong := np.abs(sums - 1) > _rounding(matrix)).any():
        raise EvalstatsError(
            f"The probabilities on {table.place(first(wrong))} sum to {sums[first(wrong)]:.4g}, not 1. "
            "Give every class's probability, not logits or the top few.",
            code="out_of_range",
        )


def softmax(logits: FloatArray) -> FloatArray:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _classes_in_order(table: Table, count: int, classes: Classes) -> list[str]:
    """The columns of an array are the sorted classes, or the classes 0, 1, 2, ..."""
    if count == len(classes):
        return list(classes.spellings.values())
    numbers = [str(number) for number in range(count)]
    if count > len(classes) and set(classes.spellings) <= set(numbers):
        return numbers
    raise EvalstatsError(
        f"{table.name} has {count} scores for each row, but the truth holds {classes}. Give one per class, in sorted "
        "order; for several seeds, a mapping of seed to array.",
        code="unknown_labels",
    )


def _rounding(matrix: FloatArray) -> float:
    """How far a row's sum may be from 1, given the decimals that were kept. Half precision needs 0.005."""
    head = matrix[:1000]
    decimals = next((d for d in (2, 3, 4) if np.allclose(head, head.round(d), rtol=0, atol=1e-7)), 5)
    return min(max(matrix.shape[1] * 0.5 * 10.0**-decimals, 0.005), 0.1) + 1e-9
