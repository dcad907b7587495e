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
from evalstats.reading.layouts.headers import metric_in, names_a_model, names_metric, suggested_role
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
    numbers = pd.DataFrame({header: table.parsed(header).values for header in headers if header not in roles})
    numbers = numbers.replace([np.inf, -np.inf], np.nan)
    hints = name_hints(list(numbers))
    for header in numbers:
        # Logistic regression, unless the values are as small as learning rates.
        if plain(header) == "lr" and (header.isupper() or numbers[header].median() > 0.1):
            del hints[header]
    usual = numbers.drop(columns=list(hints))
    oddities = _oddities(numbers, usual, by_dataset=by_dataset)
    fractions = not (usual.fillna(0) % 1 == 0).all().any()
    doubts = {}
    for header in numbers:
        hint, oddity = hints.get(header), oddities.get(header)
        if hint is None:
            if oddity and usual.shape[1] > 2 and not names_a_model(header):
                doubts[header] = oddity
            else:
                roles[header] = MODEL
            continue
        values = numbers[header].to_numpy()
        redundant = hint == "summary" and _sums_up(values, usual)
        if not usual.empty and (oddity or redundant or (fractions and _are_whole(values))):
            roles[header] = hint
        else:
            doubts[header] = f"is named like a {hint}, but its values could be a model's"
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
    tested = re.sub(r"(?<![a-z])(validation|valid|val|dev)(?![a-z])", "test", header.casefold())
    if tested != header.casefold() and table.find(tested):
        return "validation score"
    if not holds_numbers(table, header):
        # A model whose cells cannot be read must not just drop out.
        unread = table.text(header).where(re.compile(r"\W*\d*[.,]\d+[^.\d]").match).mean() > 0.5
        return None if unread or names_a_model(header) else "text"
    if len(table) > 2 and counts_rows(table, header) and table.parsed(header).values.min() in (0, 1):
        return "row number"
    return None


def name_hints(headers: Sequence[str]) -> dict[str, str]:
    """What each name suggests. In 'forest_auc, knn_auc', a metric that all share suggests nothing."""
    hints = {}
    for header in headers:
        if is_summary(header):
            hints[header] = "summary"
        elif "train" in words(header):
            hints[header] = "training score"
        elif (role := suggested_role(header)) and not _is_lettered(header, headers):
            hints[header] = role
    marked = [header for header, hint in hints.items() if hint == "metric" and not names_metric(header)]
    if len(hints) == len(headers) and shared_metric(marked):
        return {header: hint for header, hint in hints.items() if header not in marked}
    return hints


def shared_metric(headers: Sequence[str]) -> str | None:
    """The metric that several names all have, beside something else."""
    parts = [metric_in(header) for header in headers]
    metrics = {plain_name(part[1]) if part and part[0] else None for part in parts}
    return metrics.pop() if len(metrics) == 1 and len(headers) > 1 else None


def _is_lettered(header: str, headers: Sequence[str]) -> bool:
    """C after A and B is a model, and on its own the parameter of an SVM."""
    return len(header) == 1 and chr(ord(header) - 1) in headers


def _oddities(numbers: pd.DataFrame, usual: pd.DataFrame, *, by_dataset: bool) -> dict[str, str]:
    """How each odd column's values are out of line with those of the columns that have `usual` names."""
    sizes = numbers.abs().median().dropna()
    usual_sizes = sizes[sizes.index.isin(usual.columns)]
    fixed = (numbers.count() > 2) & (numbers.max() == numbers.min())
    fixed_usual = int(fixed[usual.columns].sum())
    unrelated = _unrelated(numbers, usual) if by_dataset else []
    oddities = {}
    for header, size in sizes.items():
        others = usual_sizes.to_numpy()[usual_sizes.index != header]
        if not len(others):
            continue
        if ((others <= size * _MOST_RATIO) & (size <= others * _MOST_RATIO)).mean() < 0.5:
            oddities[header] = f"is mostly near {size:.3g}, and the others near {np.median(others):.3g}"
        elif fixed[header] and size not in (0, 1, 100) and fixed_usual == int(header in usual):
            oddities[header] = "has the same value in every row"
        elif header in unrelated:
            oddities[header] = "does not rise and fall with the others from one data set to the next"
    return oddities


def _unrelated(numbers: pd.DataFrame, usual: pd.DataFrame) -> list[str]:
    """Hard data sets are hard for every model. Judged only where most columns show that clearly."""
    difficulty = usual.median(axis=1)
    varying = numbers.loc[:, numbers.nunique() > 1]
    if len(numbers) < _FEWEST_TO_CORRELATE or usual.shape[1] < 2 or difficulty.nunique() < 2:
        return []
    with np.errstate(invalid="ignore", divide="ignore"):
        agreement = varying.loc[:, varying.count() >= _FEWEST_TO_CORRELATE].corrwith(difficulty)
    if not agreement[agreement.index.isin(usual.columns)].median() > 0.95:
        return []
    return list(agreement.index[agreement < 0.2])


def _are_whole(values: FloatArray) -> bool:
    return not (values[np.isfinite(values)] % 1).any()


def _sums_up(values: FloatArray, others: pd.DataFrame) -> bool:
    """Whether a column is a statistic of the others, but for rounding. An ensemble called 'mean' is not."""
    table = others.T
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
