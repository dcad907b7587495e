"""Rows and columns that sum up the others. The arithmetic or the magnitudes must confirm it: SD can be a state."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.names import AVERAGES, names_summary, split_number
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, quoted, words

_LAST = 4  # the number of places at the end in which an average without a known name is looked for
_BY_CHANCE = 0.001  # how rarely a real row may come so near the mean
_NEAR = 0.05  # in standard deviations, for a row whose name says that it is the mean


def without_summaries(table: Table, roles: Mapping[Any, str]) -> Table:
    """Leave out rows such as 'Mean' and 'Std'. `roles` has the header of each key."""
    keys = {role: table.text(header) for role, header in roles.items() if role != "value"}
    numeric = [header for header in table.columns if table.has_fractions(header)]
    if not keys.keys() - {"model", "metric"}:
        texts = [column for header, column in table.columns.items() if not table.has_fractions(header)]
        labels = [text for text in (table.index, *texts) if isinstance(text, Text) and text not in keys.values()]
        keys |= {"row": labels[0]} if labels else {}
    has_blank_key = np.any([text.blank for text in keys.values()], axis=0)
    summary, names = np.zeros(len(table), dtype=bool), []
    for role, text in keys.items():
        others = [other for other in keys.values() if other is not text]
        rows = _summary_rows(table, text, others, numeric, numbered=role not in ("model", "dataset", "metric"))
        if len(keys) > 1 and has_blank_key.any():  # a row that lacks a key is no split
            rows |= has_blank_key & text.where(names_summary)
        summary |= rows
        names += list(text[rows].values)
    if not summary.any():
        return table
    if summary.all():
        message = f"{table.name} holds only summaries, such as means. Give the score of each split."
        raise EvalstatsError(message, code="only_summaries")
    message = f"Left out the summary rows of {table.name}: {listing(quoted(names))}."
    return table.take(~summary, Finding("summary_rows_left_out", message, {"table": table.name, "rows": names}))


def _summary_rows(table: Table, text: Text, others: list[Text], numeric: list[str], *, numbered: bool) -> BoolArray:
    is_numbered = np.array([bool(split_number(value)) for value in text.values])
    if numbered and is_numbered.all():
        return np.zeros(len(table), dtype=bool)
    found = np.zeros(len(text.values), dtype=bool)
    if numbered and is_numbered.any():  # among numbered splits, a word is none; the quartiles are from describe()
        found = ~is_numbered & [names_summary(value) or value in ("25%", "50%", "75%") for value in text.values]
    cells = np.zeros(len(table), dtype=np.int64)
    for other in others:
        cells = np.unique(cells * len(other.values) + other.codes, return_inverse=True)[1]
    # Unless the keys are crossed, no row sums up others, and the matrix below would be mostly empty.
    if numeric and len(text.values) * (cells.max() + 1) <= 4 * len(table):
        matrix = np.full((len(text.values), cells.max() + 1, len(numeric)), np.nan)
        matrix[text.codes, cells] = np.column_stack([table.parsed(header).values for header in numeric])
        order = np.argsort(np.unique(text.codes, return_index=True)[1])
        found[order] |= find_summaries(matrix.reshape(len(matrix), -1)[order], list(text.values[order]))
    return (found & ~(is_numbered & numbered))[text.codes]


def find_summaries(matrix: FloatArray, names: Sequence[str], *, are_columns: bool = False) -> BoolArray:
    """Which rows of a matrix sum up the other rows. Where they `are_columns` of a table, only the arithmetic counts."""
    named = np.array([names_summary(name) for name in names])
    found = np.zeros(len(names), dtype=bool)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)  # a column may have no numbers
        for row in range(max(len(names) - _LAST, 3), len(names)):
            if _is_mean(matrix[row], matrix[:row]):
                found[row] = True
                found[row + 1 :] = [_is_statistic(later, matrix[:row]) for later in matrix[row + 1 :]]
                break
        if len(names) > 3 and _is_mean(matrix[0], matrix[1:][~found[1:]]):
            found[0] = True
        rest = matrix[~named & ~found]
        for row in np.flatnonzero(named & ~found).tolist() if len(rest) > 1 else ():
            found[row] = _is_statistic(matrix[row], rest)
            found[row] |= not are_columns and _has_other_magnitudes(matrix[row], rest)
    return found


def doubtful_averages(names: Sequence[str], role: str) -> list[Finding]:
    """A weighted mean cannot be checked, so it stays. The reader must know."""
    doubtful = [name for name in names if not AVERAGES.isdisjoint(words(name))]
    if not doubtful:
        return []
    text = f"{listing(quoted(doubtful))} is not the mean of the others, so it was read as a {role}."
    remedy = "If it is a summary, leave it out with --drop or --where."
    return [Finding("average_kept", text, {"names": doubtful}, remedy=remedy, level="assumption")]


def _last_decimal(values: FloatArray) -> float:
    exact = (digits for digits in range(9) if np.allclose(values, values.round(digits), 0, 1e-10, equal_nan=True))
    return 10.0 ** -next(exact, 9)


def _is_mean(row: FloatArray, rest: FloatArray) -> bool:
    """Whether a row is the mean of the others, but for rounding, and too exactly for that to be chance."""
    known = np.isfinite(row) & np.isfinite(rest).any(axis=0)
    row, rest = row[known], rest[:, known]
    if not known.any() or len(rest) < 3:
        return False
    unit, distance = _last_decimal(row), np.abs(row - np.nanmean(rest, axis=0)).max()
    if not distance <= unit * 1.001:
        return False
    # Hard data sets are hard for all models, so the columns after the first only add what is their own.
    levels = np.nanmean(rest, axis=1, keepdims=True)
    spreads = np.array([np.nanstd(levels), *np.nanstd(rest - levels, axis=0)[1:]])
    return bool(np.minimum(max(distance, unit / 2) / spreads, 1).prod() < _BY_CHANCE)


def _is_statistic(row: FloatArray, rest: FloatArray) -> bool:
    known = np.isfinite(row) & np.isfinite(rest).any(axis=0)
    row, rest = row[known], rest[:, known]
    if not known.any():
        return False
    sd = np.nanstd(rest, axis=0, ddof=1)
    if not (sd > 1e-12).any():
        return False
    statistics = [each(rest, axis=0) for each in (np.nanmean, np.nanmedian, np.nanmin, np.nanmax, np.nansum, np.nanstd)]
    statistics.append(np.exp(np.nanmean(np.log(rest), axis=0)))  # the geometric mean
    tolerance = np.fmax(min(_last_decimal(row), _last_decimal(rest)) * 1.001, _NEAR * sd)
    return any((np.abs(row - each) <= tolerance).all() for each in (*statistics, sd, sd / np.sqrt(len(rest))))


def _has_other_magnitudes(row: FloatArray, rest: FloatArray) -> bool:
    """True for spreads, mean ranks, counts of wins, and cells that are no numbers."""
    own = row[np.isfinite(row)]
    are_ranks = len(own) > 1 and abs(own.sum() - len(own) * (len(own) + 1) / 2) <= 0.01 * len(own) and own.min() >= 1
    are_counts = _last_decimal(own) == 1 > _last_decimal(rest)
    low, high = np.nanmin(np.abs(rest)), np.nanmax(np.abs(rest))
    return bool(are_ranks or are_counts or ((np.abs(own) < low / 2) | (np.abs(own) > high * 2)).all())


def without_totals(table: Table, truth: str | None = None) -> Table:
    """Leave out a last row of totals. It has no class like the other rows' or, without a `truth`, it sums them up."""
    last = len(table) - 1
    for column in (table.index, *table.columns.values()):
        if not isinstance(column, Text) or plain(column.at(last)) not in (
            "total",
            "totals",
            "grandtotal",
            "sum",
            "mean",
        ):
            continue
        is_total = _ends_uniquely(table.text(truth)) if truth else any(_ends_in_total(table, h) for h in table.columns)
        if last and is_total and _ends_uniquely(column):
            text = f"Left out the summary row {column.at(last)!r} of {table.name}."
            finding = Finding("summary_rows_left_out", text, {"table": table.name, "rows": [column.at(last)]})
            return table.take(np.arange(last), finding)
    return table


def _ends_uniquely(text: Text) -> bool:
    return bool(text.counts[text.codes[-1]] == 1)


def _ends_in_total(table: Table, header: str) -> bool:
    values = table.parsed(header).values[:, np.newaxis]
    if len(values) < 4 or not np.isfinite(values).all() or values[-1] in values[:-1]:
        return False
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return _is_statistic(values[-1], values[:-1])
