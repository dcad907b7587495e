"""The values of the columns that hold no results: keys, slices, weights and times."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.spelling import folded
from evalstats.reading.labels import merge_spellings
from evalstats.reading.names import BIRTH, CLOCKS, PARTS, split_number
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.numbers import is_number
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, plain, quoted, words

BLANK = "(blank)"  # the slice of rows that have no value

_YEAR_FIRST = re.compile(r"(1[89]|2[01])\d\d([-/.]\d\d?[-/.]\d\d?([T ].*)?|-(0\d|1[0-2]))")
_YEAR_LAST = re.compile(r"\d\d?([-/.])\d\d?\1(\d\d|\d{4})( .*)?")
_MONTH_NAMED = re.compile(r"(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ ,\d-]+\d\d.*", re.I)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_FEWEST_TIMES = 10
_LEAST_UNIX_TIME = 1e8  # in 1973; no duration in seconds or milliseconds is as long


def read_key(each: Input, role: Role) -> Text:
    """A key's value on each line of a table. It is '' where the table has no such key.

    'Fold03' and 3.0 are both '3', and 'Iris' and 'iris' are one data set.
    """
    if role not in each.roles:
        value = each.keys.get(role, "")
        number = None if role in (Role.MODEL, Role.DATASET) else split_number(value)
        return Text.constant(str(number[1]) if number else value, len(each.table))
    header = each.roles[role]
    if role in (Role.MODEL, Role.DATASET, Role.METRIC):
        return _one_spelling(each.table.filled(header))
    # A model may have no seeds.
    return _numbered(each, role, each.table.text(header) if role == Role.SEED else each.table.filled(header))


def _one_spelling(text: Text) -> Text:
    """Two names that differ in letter case stay apart only if each has as many lines as any other name."""
    counts = dict(zip(text.values, text.counts, strict=True))
    most, usual = max(counts.values()), dict[str, str]()
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        usual.setdefault(folded(name), name)
    is_complete = len(usual) > 1 or len(text.values) == 2
    return text.map(lambda name: name if counts[name] == most and is_complete else usual[folded(name)])


def _numbered(each: Input, role: Role, text: Text) -> Text:
    table, header = each.table, each.roles[role]
    if sum(plain(value) in PARTS for value in text.values) > 1:
        raise which_part(table, header)
    numbered = {value: found for value in text.values if (found := split_number(value))}
    if len(numbered) == np.count_nonzero(text.values) and len({prefix for prefix, _ in numbered.values()} - {""}) <= 1:
        return text.map(lambda value: value and str(numbered[value][1]))
    other = text.where(lambda value: value and value not in numbered)
    if 0 < other.mean() < 0.5:
        raise EvalstatsError(
            f"The {role} on {table.place(first(other))} is {text.at(first(other))!r}, while the others are numbered. "
            "Correct it, or leave the row out if it is a summary.",
            code="bad_key",
            offers=[{"where": {f"{header}!": list(text[other].values)}}],
        )
    return text


def which_part(table: Table, header: str) -> EvalstatsError:
    """The error for a column with values such as 'train' and 'test'. It never offers the training rows."""
    parts = table.text(header).values
    return EvalstatsError(
        f"{table.name} holds results on {listing(quoted(parts))}. Keep only the held-out ones.",
        code="training_results",
        offers=[{"where": {header: part}} for part in parts if part and PARTS.get(plain(part)) != "training"],
    )


def as_slices(text: Text, header: str) -> tuple[pd.Categorical, tuple[Finding, ...]]:
    merged, findings = merge_spellings(text, header)
    return merged.map(lambda value: value or BLANK).categorical(), findings


def read_weights(table: Table, header: str) -> FloatArray:
    weights = table.numbers(header)
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        raise EvalstatsError(
            f"{table.cell(header, first(bad))}. A weight is a number from 0 up: correct it.", code="bad_weights"
        )
    if not weights.any():
        raise EvalstatsError(
            f"All the weights in {header!r} are 0. Name another column with weights= (--weights).", code="bad_weights"
        )
    return weights


def holds_dates(table: Table, header: str) -> bool:
    """Whether a column holds real dates, also as 20240131. A date of birth does not say when a row was observed."""
    if not BIRTH.isdisjoint(words(header)) or table.has_fractions(header):
        return False
    column = table.columns[header]
    head = [
        value for value in (column if isinstance(column, Text) else Text.of(column.ravel()[:20])).values[:20] if value
    ]
    forms = (_YEAR_FIRST, _YEAR_LAST, _MONTH_NAMED)
    dated = sum(any(form.fullmatch(value) for form in forms) for value in head)
    return dated > len(head) / 2 or (bool(head) and all(map(_COMPACT_DATE.fullmatch, head)))


def is_numbered_clock(table: Table, header: str) -> bool:
    """Whether many numbers under a name such as 'day' say when a row happened. Under fit_time, they are durations."""
    parts = words(header)
    if not {*CLOCKS, "month", "time", "at", "ts"} & set(parts[-1:]) or not BIRTH.isdisjoint(parts):
        return False
    values = table.parsed(header).values
    if np.isnan(values).any() or table.distinct(header) < _FEWEST_TIMES:
        return False
    is_plain = plain(header) in CLOCKS and not table.has_fractions(header)
    return bool(is_plain or values.min() >= _LEAST_UNIX_TIME or (np.diff(values) >= 0).all())


def read_times(table: Table, header: str) -> NDArray[Any]:
    """Numbers, or dates as datetime64 in UTC."""
    text = table.text(header)
    if text.blank.any():
        raise _bad_time(header, f"{header!r} is empty on {table.place(first(text.blank))}. Fill it in")
    if all(map(is_number, text.values[:20])):
        numbers = table.numbers(header)
        if not np.isfinite(numbers).all():
            raise EvalstatsError(
                f"{table.cell(header, first(~np.isfinite(numbers)))}, which is no time. Correct it.", code="bad_time"
            )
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
        cell = table.cell(header, first(np.isnat(dates)[text.codes]))
        raise _bad_time(header, f"{cell}, which is no date or number. Write dates as 2024-12-31")
    return dates[text.codes]


def _day_and_month(table: Table, header: str, text: Text) -> NDArray[Any]:
    """Dates such as 31/12/2024 or 12/31/2024, where some date shows which comes first."""
    parts = [re.split(r"[-/.]", value) for value in text.values if _YEAR_LAST.fullmatch(value)]
    day_first, month_first = (any(int(part[i]) > 12 for part in parts) for i in (0, 1))
    if day_first == month_first:
        raise _bad_time(
            header, f"{table.cell(header, 0)}, whose day and month could be swapped. Write dates as 2024-12-31"
        )
    return _dates(text, format="mixed", dayfirst=day_first)


def _dates(text: Text, **options: Any) -> NDArray[Any]:
    return pd.to_datetime(text.values, errors="coerce", utc=True, **options).tz_localize(None).to_numpy()


def _bad_time(header: str, problem: str) -> EvalstatsError:
    offers = [{"drop": [header], "time": None}]
    return EvalstatsError(f"{problem}, or leave the column out.", code="bad_time", offers=offers)
