"""A model's scores, as one column or as a column per class."""

from collections.abc import Mapping

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.reading.labels import Classes, Truth
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import first


def read_score(table: Table, header: str) -> FloatArray:
    values = table.fractions(header)
    if not np.isfinite(values).all():
        raise EvalstatsError(
            f"{table.cell(header, first(~np.isfinite(values)))}, which is not a finite score. "
            "Correct it, or remove the row for all models."
        )
    return values


def read_class_scores(table: Table, headers: Mapping[str, str], truth: Truth) -> FloatArray:
    """A column for each of the classes in `headers`, which must include every true one unless there are two."""
    classes, keys = truth.classes, set(map(truth.classes.key, headers))
    if len(keys) < len(headers):
        raise EvalstatsError(f"{table.name} has two columns of scores for one class. Remove one.")
    present = np.bincount(truth.codes, minlength=len(classes)) > 0
    lacking = [
        label for (key, label), n in zip(classes.spellings.items(), present, strict=True) if n and key not in keys
    ]
    if lacking and not (len(headers) == 1 and len(classes) == 2):
        label, header = next(iter(headers.items()))
        names = [header.removesuffix(label) + each for each in lacking]
        raise EvalstatsError(f"{table.name} lacks {listing(names)}. Give a column for each of {classes}.")
    return np.column_stack([read_score(table, header) for header in headers.values()])


def check_probabilities(table: Table, headers: Mapping[str, str], matrix: FloatArray) -> None:
    for header, values in zip(headers.values(), matrix.T, strict=True):
        if (outside := (values < 0) | (values > 1 + 1e-6)).any():
            raise EvalstatsError(f"{table.cell(header, first(outside))}. A probability lies between 0 and 1.")
    sums = matrix.sum(axis=1)
    if len(headers) > 1 and (wrong := np.abs(sums - 1) > _rounding(matrix)).any():
        raise EvalstatsError(
            f"The probabilities on {table.place(first(wrong))} sum to {sums[first(wrong)]:.4g}, not 1. "
            "Give every class's probability, not logits or the top few."
        )


def softmax(logits: FloatArray) -> FloatArray:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def classes_of_array(table: Table, classes: Classes) -> dict[str, str]:
    """The header for each class, of an array whose columns are the sorted classes or the classes 0, 1, 2, ..."""
    headers = list(table.columns)
    if len(headers) == len(classes):
        return dict(zip(classes.spellings.values(), headers, strict=True))
    if len(headers) > len(classes) and set(classes.spellings) <= set(headers):
        return dict(zip(headers, headers, strict=True))
    raise EvalstatsError(
        f"{table.name} has {len(headers)} columns, but the truth holds {classes}. Give a column per class, in sorted "
        "order; for several seeds, a mapping of seed to array."
    )


def _rounding(matrix: FloatArray) -> float:
    """How far a row's sum may be from 1, given the decimals that were kept. Half precision needs 0.005."""
    head = matrix[:1000]
    decimals = next((d for d in (2, 3, 4) if np.allclose(head, head.round(d), rtol=0, atol=1e-7)), 5)
    return min(max(matrix.shape[1] * 0.5 * 10.0**-decimals, 0.005), 0.1) + 1e-9
