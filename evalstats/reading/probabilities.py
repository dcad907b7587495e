"""A model's proba_CLASS columns."""

import re
from collections.abc import Sequence

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.reading.labels import Classes
from evalstats.reading.raw_predictions import read_score
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import first

PROBABILITY = re.compile(r"proba[_ ](.+)", re.IGNORECASE)


def probability_columns(headers: Sequence[str], classes: Classes) -> list[str]:
    """proba_cat and proba_dog are one model's; proba_forest and proba_knn are two models."""
    found = {header: match[1] for header in headers if (match := PROBABILITY.fullmatch(header))}
    return list(found) if any(label in classes for label in found.values()) else []


def read_probabilities(table: Table, headers: Sequence[str], classes: Classes) -> dict[str, FloatArray]:
    columns = {PROBABILITY.sub(r"\1", header): read_score(table, header) for header in headers}
    if len(set(map(classes.key, columns))) < len(headers):
        raise EvalstatsError(f"{table.name} has two proba_ columns for one class. Remove one.")
    for header, values in zip(headers, columns.values(), strict=True):
        if (outside := (values < 0) | (values > 1 + 1e-6)).any():
            raise EvalstatsError(f"{table.cell(header, first(outside))}. A probability lies between 0 and 1.")
    if len(columns) == 1 and len(classes) == 2:
        return columns
    keys = set(map(classes.key, columns))
    lacking = [f"proba_{label}" for key, label in classes.spellings.items() if key not in keys]
    if lacking:
        raise EvalstatsError(f"{table.name} lacks {listing(lacking)}. Give a column for each of {classes}.")
    matrix = np.column_stack(list(columns.values()))
    sums = matrix.sum(axis=1)
    if (wrong := np.abs(sums - 1) > _rounding(matrix)).any():
        raise EvalstatsError(
            f"The probabilities on {table.place(first(wrong))} sum to {sums[first(wrong)]:.4g}, not 1. "
            "Give every class's probability, not logits or the top few."
        )
    return columns


def _rounding(matrix: FloatArray) -> float:
    """How far a row's sum may be from 1, given the decimals that were kept. Half precision needs 0.005."""
    decimals = next((d for d in (2, 3, 4) if np.allclose(matrix, matrix.round(d), rtol=0, atol=1e-7)), 5)
    return min(max(matrix.shape[1] * 0.5 * 10.0**-decimals, 0.005), 0.1) + 1e-9
