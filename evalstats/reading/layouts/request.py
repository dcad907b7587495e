"""What the user has said of a score table, and the error that asks for more."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, quoted

SCORE_ROLES = ("model", "dataset", "repeat", "fold", "seed", "iteration", "metric", "value")
_INDEX = "index"  # what the user calls the column without a header


@dataclass(frozen=True)
class Request:
    columns: Mapping[str, str] = field(default_factory=dict)  # the header for each role; "" if no column has it
    models: Sequence[str] = ()
    metric: str | None = None
    split_rows: bool = False  # folds= or test_size= says that the rows are splits

    @property
    def roles(self) -> dict[str, str]:
        """The roles that were given to a column."""
        return {role: header for role, header in self.columns.items() if header}

    def resolve(self, table: Table) -> tuple[Table, Self]:
        """The table with every column that was named, and the request with their headers as they are spelled."""
        columns = {}
        for role, name in self.columns.items():
            if name and not table.find(name):
                table = _with_column(table, name)
            columns[role] = (table.find(name) or name) if name else ""
        headers = list(filter(None, columns.values()))
        if twice := [header for header in headers if headers.count(header) > 1]:
            raise EvalstatsError(f"{twice[0]!r} is given two roles in columns= (--column). Give it one.")
        return table, replace(self, columns=columns)


def _with_column(table: Table, name: str) -> Table:
    """'index' is the column without a header, and 'model+depth' joins two columns."""
    if name.casefold() == _INDEX and table.index is not None:
        return replace(table, columns={name: table.index, **table.columns}, index=None)
    parts = []
    for part in name.split("+"):
        if (header := table.find(part)) is None:
            raise EvalstatsError(f"{table.name}: {unknown('column', part, table.columns)} Correct columns= (--column).")
        parts.append(header)
    rows = zip(*(table.text(part).cells for part in parts), strict=True)
    joined = Text.of(np.array([", ".join(filter(None, row)) for row in rows], dtype=object))
    rest = {header: cells for header, cells in table.columns.items() if header not in parts}
    return replace(table, columns={name: joined, **rest})


def column_flag(role: str, header: str) -> str:
    return f"--column {shlex.quote(f'{role}={header}')}"


def models_flag(models: Iterable[str]) -> str:
    return f"--models {shlex.quote(','.join(models))}"


def unsettled(table: Table, problem: str, roles: Mapping[str, str], choices: Mapping[str, str]) -> EvalstatsError:
    """The error for a table with several readings.

    `roles` has what each column was taken for, by header, and `choices` the case that each flag is for.
    """
    by_role: dict[str, list[str]] = {}
    for header in table.columns:
        by_role.setdefault(roles.get(header, "unused"), []).append(header)
    lines = [problem, "The columns were read as:"]
    lines += [f"  {role}: {listing(quoted(headers), 12)}" for role, headers in by_role.items()]
    if choices:
        lines.append("Add what applies (in Python, models= or columns=):")
        lines += [f"  {flag}   {case}" for flag, case in choices.items()]
    return EvalstatsError("\n".join(lines))
