"""The names that caret and rsample give to splits: 'Fold03', 'Repeat2', 'Bootstrap07'."""

import re

from evalstats.core.design import Design
from evalstats.reading.tables.table import Table


def prefix_of(table: Table, header: str) -> str | None:
    """The word that all of a column's values have before their number."""
    matches = [re.fullmatch(r"([a-z]+)\d+", value.casefold()) for value in table.text(header).values]
    prefixes = {match[1] if match else None for match in matches}
    return prefixes.pop() if len(prefixes) == 1 else None


def read_splits(table: Table, split: str, repeat: str | None = None) -> tuple[dict[str, str], Design | None]:
    """The roles of the columns that name the splits, and the design that those names state."""
    prefix, names = prefix_of(table, split), table.text(split).values
    if prefix == "fold":
        folds = max(int(name[len(prefix) :]) for name in names)
        repeats = len(table.text(repeat).values) if repeat else 1
        roles = {"fold": split, "repeat": repeat} if repeat else {"fold": split}
        return roles, Design("kfold", folds=folds, repeats=repeats) if folds > 1 else None
    roles = {"iteration": split, "repeat": repeat} if repeat else {"iteration": split}
    if prefix == "bootstrap":
        return roles, Design("bootstrap", repeats=len(names))
    if prefix in ("slice", "training"):  # windows that move forward in time
        return roles, Design("unknown", ordered=True)
    return roles, None
