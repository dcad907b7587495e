"""Columns that describe each row: its slice, its time and its weight."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.reading.labels import merge_spellings
from evalstats.reading.tables.numbers import is_number
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, words

BLANK = "(blank)"  # the slice of rows that have no value

_YEAR_FIRST = re.compile(r"(1[89]|2[01])\d\d([-/.]\d\d?[-/.]\d\d?([T ].*)?|-(0\d|1[0-2]))")
_YEAR_LAST = re.compile(r"\d\d?([-/.])\d\d?\1(\d\d|\d{4})( .*)?")
_MONTH_NAMED = re.compile(r"(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ ,\d-]+\d\d.*", re.I)
_NAMES_OF_NUMBERED_TIMES = (["date"], ["day"], ["week"], ["period"], ["timestamp"], ["datetime"])
_NOT_WHEN_OBSERVED = {"birth", "birthdate", "birthday", "born", "dob", "expiry"}


def read_slices(table: Table, header: str) -> tuple[pd.Categorical, tuple[Finding, ...]]:
    return as_slices(table.text(header), header)


def as_slices(text: Text, header: str) -> tuple[pd.Categorical, tuple[Finding, ...]]:
    merged, findings = merge_spellings(text, header)
    return merged.map(lambda value: value or BLANK).categorical(), findings


def read_weights(table: Table, header: str) -> FloatArray:
    weights = table.numbers(header)
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        raise EvalstatsError(f"{table.cell(header, first(bad))}. A weight is a number from 0 up: correct it.")
    if not weights.any():
        raise EvalstatsError(f"All the weights in {header!r} are 0. Name another column with weights= (--weights).")
    return weights


def is_time_column(table: Table, header: str) -> bool:
    """Whether a column holds dates, or numbers under a name such as 'day'. A date of birth does not count."""
    column = table.columns[header]
    if _NOT_WHEN_OBSERVED & set(words(header)):
        return False
    named = words(header) in _NAMES_OF_NUMBERED_TIMES
    if not isinstance(column, Text):
        return named
    sample = [value for value in column.values[:20] if value]
    dated = sum(any(form.fullmatch(value) for form in (_YEAR_FIRST, _YEAR_LAST, _MONTH_NAMED)) for value in sample)
    return dated > len(sample) / 2 or (named and all(map(is_number, sample)))


def read_times(table: Table, header: str) -> NDArray[Any]:
    """Numbers, or dates as datetime64 in UTC."""
    text = table.filled(header)
    if all(map(is_number, text.values[:20])):
        numbers = table.numbers(header)
        if not np.isfinite(numbers).all():
            raise EvalstatsError(f"{table.cell(header, first(~np.isfinite(numbers)))}, which is no time. Correct it.")
        if not (numbers.min() >= 19_000_101 and numbers.max() <= 21_001_231):
            return numbers
        dates = _dates(text, format="%Y%m%d")
        return numbers if np.isnat(dates).any() else dates[text.codes]
    if _YEAR_LAST.fullmatch(text.values[0]):
        dates = _day_and_month(table, header, text)
    else:
        dates = _dates(text, format="ISO8601")
        if np.isnat(dates).any() and _MONTH_NAMED.fullmatch(text.values[0]):
            dates = _dates(text, format="mixed")
    if np.isnat(dates).any():
        raise EvalstatsError(
            f"{table.cell(header, first(np.isnat(dates)[text.codes]))}, which is no date or number. "
            "Write dates as 2024-12-31."
        )
    return dates[text.codes]


def _day_and_month(table: Table, header: str, text: Text) -> NDArray[Any]:
    """Dates such as 31/12/2024 or 12/31/2024, where some date shows which comes first."""
    parts = [re.split(r"[-/.]", value) for value in text.values if _YEAR_LAST.fullmatch(value)]
    day_first, month_first = (any(int(part[i]) > 12 for part in parts) for i in (0, 1))
    if day_first == month_first:
        raise EvalstatsError(
            f"{table.cell(header, 0)}, and the column does not show whether the day or the month comes first. "
            "Write dates as 2024-12-31."
        )
    return _dates(text, format="mixed", dayfirst=day_first)


def _dates(text: Text, **options: Any) -> NDArray[Any]:
    return pd.to_datetime(text.values, errors="coerce", utc=True, **options).tz_localize(None).to_numpy()
