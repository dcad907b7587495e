"""Stopping at a column that looks like a seed, a fold or a time but has no role. Ignored, it gives a wrong test."""

import re

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.reading.layouts.keys import split_number
from evalstats.reading.per_row.inputs import Input
from evalstats.reading.roles import flag, unsettled
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, words

_NUMBERING = {"id", "no", "nr", "num", "number", "idx", "index"}
_ROLE_OF_LAST_WORD = {
    "seed": "seed", "run": "seed",
    "fold": "fold", "kfold": "fold", "cv": "fold", "split": "fold",
    "repeat": "repeat", "repetition": "repeat",
}  # fmt: skip
_CALENDAR = {"year", "quarter", "month", "week", "day", "date", "period", "timestamp", "datetime", "created", "updated"}
_NOT_A_CLOCK = {"birth", "born", "dob", "expiry", "of", "per"}  # as in year_born and day_of_week
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_LEAST_UNIX_TIME = 1e8  # in 1973; no duration in seconds or milliseconds is as long
_FEWEST_CHANGES = 10  # from row to row, for a pattern to be no accident
_IF_IT_IS = {
    "seed": "If each is a retraining",
    "fold": "If each is a fold of a cross-validation",
    "repeat": "If each is a repeat of a cross-validation",
    "time": "If it puts the rows in time order",
}


def likely_role(table: Table, header: str) -> str | None:
    """'seed', 'fold', 'repeat' or 'time', for a column such as train_seed, outer_fold, cv_repeat or month."""
    parts = words(header)
    if len(parts) > 1 and parts[-1] in _NUMBERING:
        parts.pop()
    if not parts:
        return None
    role = "seed" if parts[-2:] == ["random", "state"] else _ROLE_OF_LAST_WORD.get(parts[-1])
    column = table.columns[header]
    head = (column if isinstance(column, Text) else Text.of(column[:20])).values[:20]
    if role:
        return role if all(split_number(value) for value in head if value) else None
    if _NOT_A_CLOCK & set(parts):
        return None
    if all(map(_COMPACT_DATE.fullmatch, head)):
        return "time"
    return "time" if parts[-1] in (*_CALENDAR, "time", "ts", "at") and _is_clock(table, header, parts) else None


def _is_clock(table: Table, header: str, parts: list[str]) -> bool:
    """Whether numbers say when a row happened. Under a name such as fit_time, they mostly say how long it took."""
    parsed = table.parsed(header)
    values = parsed.values[~np.isnan(parsed.values)]
    if parsed.foreign.any() or not len(values):
        return False
    if values.min() >= _LEAST_UNIX_TIME or parts[0] in ("event", "created", "updated"):
        return True
    if parts[-1] in _CALENDAR:  # last_month may be a model, with scores or labels
        return not parsed.has_fractions and (len(parts) == 1 or values.max() > 1)
    steps = np.diff(values)
    return bool((steps >= 0).all() and np.count_nonzero(steps) >= _FEWEST_CHANGES)


def stacks_test_sets(each: Input, header: str) -> bool:
    """Whether the lines of each value of a column have the same truths in the same order."""
    column = each.table.columns[header]
    if "truth" not in each.roles or (not isinstance(column, Text) and column.dtype.kind == "f"):
        return False
    codes = column.codes if isinstance(column, Text) else pd.factorize(column)[0]
    counts = np.bincount(codes)
    if len(counts) < 2 or np.ptp(counts) or counts[0] <= _FEWEST_CHANGES:
        return False
    truths = each.table.text(each.roles["truth"]).codes[np.argsort(codes, kind="stable")].reshape(len(counts), -1)
    changes = np.flatnonzero(np.diff(truths[0]))
    # Classes that are sorted or take turns can repeat by design.
    is_irregular = len(changes) >= _FEWEST_CHANGES and len(np.unique(np.diff(changes))) > 2
    return is_irregular and bool((truths == truths[0]).all())


def role_flag(role: str, header: str) -> str:
    """The flag that gives a column this role."""
    return flag("time", header) if role == "time" else flag("column", f"{role}={header}")


def ask_about_key(each: Input, header: str, role: str) -> EvalstatsError:
    problem = f"{header!r} in {each.table.name} seems to give each line's {role}, which changes the test."
    remedy = f"{_IF_IT_IS[role]}, pass {role_flag(role, header)}."
    if role in each.roles:
        remedy = f"The {role} is already {each.roles[role]!r}; if both count, join them in one column."
    if each.alone and "model" not in each.roles:
        remedy += " If it holds a model's predictions, name it in --models."
    remedy += f" Only if the rows are independent whatever it says, pass {flag('keep', header)} (keep=)."
    return unsettled(problem, each.table, each.taken_for | {header: "?"}, remedy)


def ask_about_stack(each: Input, header: str) -> EvalstatsError:
    problem = f"Each {header!r} in {each.table.name} has the same truths in the same order, as if on one test set."
    remedy = (
        f"{_IF_IT_IS['seed']}, pass {role_flag('seed', header)}; if a model, {role_flag('model', header)}; if a task, "
        f"{role_flag('dataset', header)}. If the rows are different ones all the same, add a column of ids."
    )
    return unsettled(problem, each.table, each.taken_for | {header: "?"}, remedy)
