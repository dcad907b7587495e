"""Which columns of a wide table are models.

A column is a model if neither its name nor its values speak against it, and is left out if both do. Where only one
does, there are two readings, and the user must choose.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.metrics.table import plain_name
from evalstats.reading.identifiers import counts_rows
from evalstats.reading.layouts.extras import is_bookkeeping, is_summary
from evalstats.reading.layouts.headers import metric_in, names_a_model, suggested_role
from evalstats.reading.layouts.records import holds_numbers
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain, words

MODEL = "model"
_MOST_RATIO = 4  # between typical scores, beyond which a column is out of line
_FEWEST_TO_CORRELATE = 8


@dataclass(frozen=True)
class Sorted:
    roles: dict[str, str]  # by header, in words
    doubts: dict[str, str]  # by header, why it may be no model

    @property
    def models(self) -> list[str]:
        return [header for header, role in self.roles.items() if role == MODEL]


def sort_columns(table: Table, headers: Sequence[str], *, by_dataset: bool) -> Sorted:
    roles = {header: role for header in headers if (role := plainly_no_model(table, header))}
    numbers = {header: table.parsed(header).values for header in headers if header not in roles}
    hints = _hints(list(numbers))
    usual = {header: values for header, values in numbers.items() if header not in hints}
    doubts = {}
    for header, values in numbers.items():
        others = [each for other, each in usual.items() if other != header]
        oddity = _oddity(values, others, by_dataset=by_dataset)
        hint = hints.get(header)
        redundant = hint == "summary" and others and _sums_up(values, others)
        if hint and others and (oddity or redundant or _counts(values, others)):
            roles[header] = hint
        elif hint:
            doubts[header] = f"is named like a {hint}, but its values could be a model's"
        elif oddity and len(others) > 1 and not names_a_model(header):
            doubts[header] = oddity
        else:
            roles[header] = MODEL
    return Sorted({header: roles.get(header, "in doubt") for header in headers}, doubts)


def plainly_no_model(table: Table, header: str) -> str | None:
    """What a column is, if it can be no model whatever the others hold."""
    if is_bookkeeping(header):
        return "time or count"
    if plain(header) in ("diff", "difference", "delta"):
        return "summary"
    spread = re.fullmatch(r"(.+?)[\W_]+(?:std|sd|stdev|se|sem|var)\W*", header, re.IGNORECASE)
    if spread and any(other != header and other.startswith(spread[1]) for other in table.columns):
        return "spread"
    held_out = (re.sub("train(ing)?", part, header.casefold()) for part in ("test", "val", "valid", "validation"))
    if "train" in header.casefold() and any(map(table.find, held_out)):
        return "size" if _are_whole(table.parsed(header).values) else "training score"
    if not holds_numbers(table, header):
        # A model whose cells cannot be read must not just drop out.
        unread = table.text(header).where(re.compile(r"\W*\d*[.,]\d+[^.\d]").match).mean() > 0.5
        return None if unread or names_a_model(header) else "text"
    if len(table) > 2 and counts_rows(table, header) and table.parsed(header).values.min() in (0, 1):
        return "row number"
    return None


def _hints(headers: Sequence[str]) -> dict[str, str]:
    """What each name suggests. In 'forest_auc, knn_auc', a metric that all share suggests nothing."""
    parts = {header: found for header in headers if (found := metric_in(header)) and found[0]}
    hints = {}
    for header in headers:
        if is_summary(header):
            hints[header] = "summary"
        elif "train" in words(header):
            hints[header] = "training score"
        elif (role := suggested_role(header)) and not _is_lettered(header, headers):
            hints[header] = role
    unmarked = [header for header in headers if header not in hints]
    if len(parts) > 1 and not unmarked and len({plain_name(metric) for _, metric in parts.values()}) == 1:
        return {header: hint for header, hint in hints.items() if header not in parts or hint != "metric"}
    return hints


def _is_lettered(header: str, headers: Sequence[str]) -> bool:
    """C after A and B is a model, and on its own the parameter of an SVM."""
    return len(header) == 1 and chr(ord(header) - 1) in headers


def _oddity(values: FloatArray, others: Sequence[FloatArray], *, by_dataset: bool) -> str | None:
    """How a column's values are out of line with the other columns'."""
    values_only = values[np.isfinite(values)]
    others = [each for each in others if np.isfinite(each).any()]
    if not others or not len(values_only):
        return None
    typical = float(np.median(np.abs(values_only)))
    sizes = np.array([np.median(np.abs(each[np.isfinite(each)])) for each in others])
    near = (sizes <= typical * _MOST_RATIO) & (typical <= sizes * _MOST_RATIO)
    if near.mean() < 0.5:
        return f"is mostly near {typical:.3g}, and the others near {np.median(sizes):.3g}"
    fixed = len(values_only) > 2 and np.ptp(values_only) == 0 and typical not in (0, 1, 100)
    if fixed and all(np.nanmax(each) > np.nanmin(each) for each in others):
        return "has the same value in every row"
    if by_dataset and len(others) > 1 and not _follows(values, others):
        return "does not rise and fall with the others from one data set to the next"
    return None


def _follows(values: FloatArray, others: Sequence[FloatArray]) -> bool:
    """Hard data sets are hard for every model. Judged only where the other columns show that clearly."""
    matrix = np.array([values, *others])
    matrix = matrix[:, np.isfinite(matrix).all(axis=0)]
    if matrix.shape[1] < _FEWEST_TO_CORRELATE or (np.ptp(matrix, axis=1) == 0).any():
        return True
    with np.errstate(invalid="ignore", divide="ignore"):
        own, *rest = (np.corrcoef(row, np.median(matrix[1:], axis=0))[0, 1] for row in matrix)
    return not (own < 0.2 and np.median(rest) > 0.95)


def _counts(values: FloatArray, others: Sequence[FloatArray]) -> bool:
    return _are_whole(values) and not any(map(_are_whole, others))


def _are_whole(values: FloatArray) -> bool:
    return not (values[np.isfinite(values)] % 1).any()


def _sums_up(values: FloatArray, others: Sequence[FloatArray]) -> bool:
    """Whether a column is a statistic of the others, but for rounding. An ensemble called 'mean' is not."""
    table = pd.DataFrame(np.array(others))
    decimals = next((digits for digits in range(6) if np.allclose(values, values.round(digits), 0, 1e-9, True)), 6)
    statistics = [table.mean(), table.median(), table.min(), table.max(), table.sum(), table.std(), table.std(ddof=0)]
    return any(np.allclose(values, each, 0, 10.0**-decimals, equal_nan=True) for each in statistics)


def by_model_and_metric(headers: Sequence[str]) -> Mapping[str, tuple[str, str]] | None:
    """The model and the metric of each column, if the columns are every model with each of several metrics."""
    parts = {header: found for header in headers if (found := metric_in(header)) and found[0]}
    models, metrics = ({part[i] for part in parts.values()} for i in (0, 1))
    if len(metrics) > 1 and len(models) > 1 and len(models) * len(metrics) == len(parts) == len(headers):
        return parts
    return None
