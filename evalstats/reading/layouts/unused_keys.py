"""Stopping where a column without a role seems to say which scores belong together."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from evalstats.core.errors import listing
from evalstats.core.metrics.table import recognise
from evalstats.reading.identifiers import counts_rows
from evalstats.reading.layouts.headers import metric_in, names_a_model, names_items, suggested_role
from evalstats.reading.layouts.records import holds_numbers
from evalstats.reading.layouts.request import ask, column_flag
from evalstats.reading.roles import unsettled
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain, quoted


def refuse_repeats(table: Table, roles: Mapping[str, str], shown: Mapping[str, str]) -> None:
    """Refuse rows with the same keys, if another column tells them apart. `shown` has each column's role in words."""
    keys = [header for role, header in roles.items() if role != "value"]
    if not keys or not (repeats := _count_repeats(table, keys)):
        return
    # A column of scores tells rows apart too, so those with the fewest values come first.
    others = [header for header in table.columns if header not in roles.values() and not metric_in(header)]
    sizes = {header: len(table.text(header).values) for header in others}
    others = sorted((header for header in others if sizes[header] <= len(table) / 2), key=sizes.__getitem__)
    settings = _telling_columns(table, keys, [header for header in others if sizes[header] <= len(table) / 4])
    if len(settings) > 1 and ("model" in roles or not all(holds_numbers(table, header) for header in settings)):
        problem = f"Rows of {table.name} have the same keys, and {listing(quoted(settings))} together tell them apart."
        names = [roles["model"], *settings] if "model" in roles else settings
        choices = {
            column_flag("model", "+".join(names)): "if they describe the models",
            "--column ROLE=NAME": "for one that is a key",
        }
        raise ask(table, problem, {**shown, **dict.fromkeys(settings, "in doubt")}, choices)
    for header in (*settings, *others):
        if repeats >= len(table) / 4 and _count_repeats(table, [*keys, header]) < repeats / 2:
            problem = f"Rows of {table.name} have the same keys, and {header!r} tells them apart."
            raise ask(table, problem, {**shown, header: "in doubt"}, key_choices(table, header, roles))


def _count_repeats(table: Table, headers: Sequence[str]) -> int:
    return int(pd.DataFrame({header: table.text(header).codes for header in headers}).duplicated().sum())


def _telling_columns(table: Table, keys: Sequence[str], headers: list[str]) -> list[str]:
    """Those of `headers` that beside the keys tell all rows apart, without needless later ones; or else none."""
    if _count_repeats(table, [*keys, *headers]):
        return []
    for header in reversed(headers):
        rest = [other for other in headers if other != header]
        if not _count_repeats(table, [*keys, *rest]):
            headers = rest
    return [header for header in table.columns if header in headers]


def refuse_unknown_key(
    table: Table, roles: Mapping[str, str], headers: Sequence[str], shown: Mapping[str, str]
) -> None:
    """Refuse to pair a long table by position if one of `headers` has each of its values once for every model."""
    series = [table.text(roles[role]).codes for role in ("model", "metric") if role in roles]
    count = len(set(zip(*series, strict=True))) if series else 1
    for header in headers:
        text = table.text(header)
        once_each = len(text.values) * count == len(table) == len(set(zip(*series, text.codes, strict=True)))
        whole = not recognise(header) and not table.parsed(header).has_fractions
        plainly = count > 1 or counts_rows(table, header) or not holds_numbers(table, header)
        if once_each and whole and plainly and len(text.values) > 1:
            problem = f"{header!r} in {table.name} seems to say which scores belong together."
            raise ask(
                table, problem, {**shown, header: "in doubt"}, key_choices(table, header, roles, may_be_model=False)
            )


def refuse_checkpoints(table: Table, shown: Mapping[str, str]) -> None:
    """Refuse a table without keys that has a row per epoch. Its rows are one training run, and no repeats."""
    for header in table.columns:
        if plain(header) in ("epoch", "step", "globalstep") and holds_numbers(table, header):
            steps = np.diff(np.unique(table.parsed(header).values))
            if len(steps) > 1 and np.ptp(steps) == 0:
                raise unsettled(
                    f"The rows of {table.name} seem to be checkpoints of one training run, which cannot be tested.",
                    table,
                    {**shown, header: "checkpoint"},
                    "Give each model's final score for several seeds or folds, or its predictions (--truth).",
                )


def key_choices(table: Table, header: str, roles: Mapping[str, str], *, may_be_model: bool = True) -> dict[str, str]:
    """The flags for each key that a column could be."""
    if names_items(header):
        return {f"--items {column_flag('id', header)}": "if each row is one test item (read_items)"}
    choices = {}
    if may_be_model and "model" in roles:
        choices[column_flag("model", f"{roles['model']}+{header}")] = "if it is a setting of the models"
    elif may_be_model and not holds_numbers(table, header):
        choices[column_flag("model", header)] = "if it names the models"
    names = table.text(header).values
    if suggested_role(header) == "setting" or table.parsed(header).has_fractions or all(map(names_a_model, names)):
        return choices
    cases = {
        "dataset": "if it names data sets",
        "fold": "if it numbers the folds of a cross-validation",
        "repeat": "if it numbers repeats, each with its own splits",
        "seed": "if it numbers retrainings on the same splits",
    }
    if not holds_numbers(table, header) and not any(name[-1:].isdigit() for name in names):
        cases = {role: cases[role] for role in ("dataset", "fold")} | {"fold": "if each was held out in turn"}
    return choices | {column_flag(role, header): case for role, case in cases.items() if role not in roles}
