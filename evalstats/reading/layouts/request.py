"""What the user has said of a score table, and the error that asks for more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.reading.roles import KEY_ROLES, flag, unsettled
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text

SCORE_ROLES = (*KEY_ROLES, "metric", "value")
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
    return flag("column", f"{role}={header}")


def ask(table: Table, problem: str, taken_for: Mapping[str, str], choices: Mapping[str, str]) -> EvalstatsError:
    """The error for a table with several readings. `choices` has the case that each flag is for."""
    offers = "; or ".join(f"{each} {case}" for each, case in choices.items())
    remedy = f"Pass {offers}." if choices else "If a column was misread, give its role with --column ROLE=NAME."
    return unsettled(problem, table, taken_for, remedy)
