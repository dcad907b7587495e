"""What each column is: the user's `columns=`, and the error for a table that leaves it open."""

import shlex
from collections.abc import Collection, Iterable, Mapping

from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import quoted, spell

KEY_ROLES = ("model", "dataset", "repeat", "fold", "seed", "iteration")


def check_columns(columns: Mapping[str, str] | None, roles: Collection[str]) -> dict[str, str]:
    """The argument `columns=`, as a column's name for each role. `roles` are those that the reader knows."""
    if columns is None:
        return {}
    if not isinstance(columns, Mapping):
        raise EvalstatsError("columns= takes a mapping of role to column, such as {'model': 'pipeline'}.")
    given = {str(role).strip().casefold(): spell(name) for role, name in columns.items()}
    for role, name in given.items():
        if role not in roles:
            raise EvalstatsError(f"{unknown('role', role, roles)} Write --column ROLE=NAME, or columns={{ROLE: NAME}}.")
        if name and list(given.values()).count(name) > 1:
            raise EvalstatsError(f"columns= (--column) gives {name!r} two roles. Give it one.")
    return given


def unsettled(problem: str, table: Table, taken_for: Mapping[str, str], remedy: str) -> EvalstatsError:
    """An error that says what would settle it, and shows what each column was taken for so far."""
    columns = [f"{quoted([header])[0]} ({taken_for.get(header, '?')})" for header in table.columns]
    return EvalstatsError(f"{problem} {remedy} The columns of {table.name} were read as {listing(columns, 24)}.")


def flag(name: str, values: str | Iterable[str]) -> str:
    """A flag as it would be typed, such as --models old,new."""
    return f"--{name} {shlex.quote(values if isinstance(values, str) else ','.join(values))}"
