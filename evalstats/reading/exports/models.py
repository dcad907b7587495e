"""Telling models apart by their settings, in exports that have a column per parameter."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, listing
from evalstats.reading.exports.columns import varies, with_columns
from evalstats.reading.exports.export import Roles
from evalstats.reading.layouts.keys import LEVELS, ROLES
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, quoted, words

# As parameters, these count the steps of training or the trials of a search.
_NO_KEYS = {"iteration", "iter", "trial", "run", "runid"}


def find_keys(table: Table, headers: Sequence[str], known: Roles) -> dict[str, str]:
    """The `known` roles, and those that the names of the other `headers` give, such as 'params.fold'."""
    claims: dict[str, list[str]] = {}
    for header in headers:
        name = plain(short_name(header))
        if name in ROLES and name not in _NO_KEYS and header not in known.values() and varies(table, header):
            claims.setdefault(ROLES[name], []).append(header)
    roles = dict(known)
    for role, rivals in claims.items():
        rivals = [header for header in rivals if plain(short_name(header)) == role] or rivals
        if (
            role not in known
            and role != "model"
            and _codes(table, rivals).value_counts().size > _count(table, rivals[0])
        ):
            raise EvalstatsError(
                f"{listing(quoted(rivals))} in {table.name} could each be the {role}. "
                f"Choose one, as in --column {role}={rivals[0]}."
            )
        roles.setdefault(role, rivals[0])
    return roles


def name_models(table: Table, roles: Roles, settings: Sequence[str]) -> tuple[Table, dict[str, str], list[str]]:
    """Where a model has a split twice, add to its name the settings that differ. Also gives those settings."""
    keys = [roles[role] for role in ("model", *LEVELS, "id", "metric") if role in roles]
    groups = _codes(table, keys)
    if not groups.duplicated().any():
        return table, dict(roles), []
    splits = _codes(table, [roles[role] for role in LEVELS if role in roles])
    used: list[str] = []
    for header in settings:
        finer = _codes(table, [*keys, *used, header])
        # A setting holds over several splits. A path or a time, which is new in every run, does not.
        recurs = splits.nunique() == 1 or splits.groupby(table.text(header).codes).nunique().median() > 1
        if header not in roles.values() and recurs and finer.nunique() > groups.nunique():
            used, groups = [*used, header], finer
    if not used:
        return table, dict(roles), []
    for header in used:
        if {"seed", "fold", "split"} & set(words(header)[-1:]) and "samples" not in words(header):
            raise EvalstatsError(
                f"{header!r} in {table.name} tells runs apart, and seems to be no setting of a model. If it drew the "
                f"splits, pass --column repeat={header}; if it only seeded the training, --column seed={header}."
            )
    model = roles.get("model")
    header = "+".join([model, *used] if model else used)
    return with_columns(table, {header: _names(table, model, used)}), {**roles, "model": header}, used


def short_name(header: str) -> str:
    """'params.fold' and 'config/fold' are both 'fold'."""
    return re.sub(r"^(params|tags|config|args|cfg|hparams)[./]", "", header, flags=re.IGNORECASE)


def _names(table: Table, model: str | None, settings: Sequence[str]) -> Text:
    codes = _codes(table, [model, *settings] if model else settings).to_numpy()
    texts = {short_name(header): table.text(header) for header in settings}
    names = []
    for row in np.unique(codes, return_index=True)[1]:
        parts = [f"{name}={text.at(row)}" for name, text in texts.items() if text.at(row) not in ("", "NA")]
        names.append(", ".join([table.text(model).at(row), *parts] if model else parts) or "default")
    return Text.of(np.array(names, dtype=object)[codes])


def _codes(table: Table, headers: Sequence[str]) -> pd.Series:
    """A number for each combination of the columns' values."""
    codes = np.zeros(len(table), dtype=int)
    for text in map(table.text, headers):
        codes = pd.factorize(codes * len(text.values) + text.codes)[0]
    return pd.Series(codes)


def _count(table: Table, header: str) -> int:
    return len(table.text(header).values)
