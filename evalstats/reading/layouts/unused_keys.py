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
    keys = [table.text(header).codes for role, header in roles.items() if role != "value"]
    if not keys or not pd.MultiIndex.from_arrays(keys).has_duplicates:
        return
    repeats = pd.MultiIndex.from_arrays(keys).duplicated().sum()
    for header in table.columns:
        text = table.text(header)
        if header in roles.values() or recognise(header) or len(text.values) > len(table) / 2:
            continue
        if (
            repeats >= len(table) / 4
            and pd.MultiIndex.from_arrays([*keys, text.codes]).duplicated().sum() < repeats / 2
        ):
            problem = f"Rows of {table.name} have the same keys, and {header!r} tells them apart."
            raise ask(table, problem, {**shown, header: "in doubt"}, key_choices(table, header, roles))
    if "model" in roles and (settings := _telling_settings(table, roles)):
        problem = f"Rows of {table.name} have the same keys, and {listing(quoted(settings))} together tell them apart."
        joined = column_flag("model", "+".join([roles["model"], *settings]))
        choices = {joined: "if they are settings of the models", "--column ROLE=NAME": "for one that is a key"}
        raise ask(table, problem, {**shown, **dict.fromkeys(settings, "in doubt")}, choices)


def _telling_settings(table: Table, roles: Mapping[str, str]) -> list[str]:
    """Columns with few values that tell all rows apart beside the keys, none of them needless; or else none."""
    keys = [header for role, header in roles.items() if role != "value"]

    def are_enough(headers: Sequence[str]) -> bool:
        return pd.MultiIndex.from_arrays([table.text(header).codes for header in (*keys, *headers)]).is_unique

    settings = [
        header
        for header in table.columns
        if header not in roles.values() and not metric_in(header) and len(table.text(header).values) <= len(table) / 4
    ]
    if not are_enough(settings):
        return []
    for header in reversed(settings):
        if are_enough(rest := [other for other in settings if other != header]):
            settings = rest
    return settings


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
