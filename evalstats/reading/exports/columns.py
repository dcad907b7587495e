"""Finding, adding and stacking the columns of an export."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.reading.exports.export import Roles
from evalstats.reading.tables.table import Column, Table
from evalstats.reading.tables.text import Text


def header_of(table: Table, name: str) -> str | None:
    """The header `name` in any letter case and spacing. Unlike in `Table.find`, '.metric' is not 'metric'."""
    if name in table.columns:
        return name
    return next((header for header in table.columns if _loose(header) == _loose(name)), None)


def _loose(header: str) -> str:
    return re.sub(r"[\s_]+", "", header.casefold())


def has(table: Table, *names: str) -> bool:
    return all(header_of(table, name) for name in names)


def present(table: Table, **names: str) -> dict[str, str]:
    """The header for each role whose column the table has."""
    return {role: header for role, name in names.items() if (header := header_of(table, name))}


def prefixed(table: Table, prefix: str) -> dict[str, str]:
    """The headers that start with `prefix`, by what follows it."""
    return {header[len(prefix) :]: header for header in table.columns if header.casefold().startswith(prefix)}


def unclaimed(table: Table, roles: Roles, others: Iterable[str] = ()) -> list[str]:
    """The headers that have no role and are not among `others`."""
    taken = {_loose(header) for header in (*roles.values(), *others)}
    return [header for header in table.columns if _loose(header) not in taken]


def varies(table: Table, header: str) -> bool:
    return len(set(table.text(header).values) - {""}) > 1


def constant(value: str, rows: int) -> Text:
    return Text(np.zeros(rows, dtype=int), np.array([value], dtype=object))


def with_columns(table: Table, columns: Mapping[str, Column]) -> Table:
    return replace(table, columns={**table.columns, **columns})


def stack_models(table: Table, headers: Mapping[str, Mapping[str, str]]) -> Table:
    """A row per model, from columns per model. `headers[model]` gives the old header for each new one."""
    stacked = table.take(np.tile(np.arange(len(table)), len(headers)))
    moved = {old for own in headers.values() for old in own.values()}
    columns = {header: column for header, column in stacked.columns.items() if header not in moved}
    columns["model"] = Text.of(pd.Series(list(headers)).repeat(len(table)))
    for new in dict.fromkeys(new for own in headers.values() for new in own):
        parts = [table.text(own[new]) if new in own else constant("", len(table)) for own in headers.values()]
        columns[new] = Text.of(np.concatenate([part.cells for part in parts]))
    return replace(stacked, columns=columns)
