"""A column per split, as in 'fold 1, fold 2, ...' or '0, 1, ...', and a row per model or data set."""

from dataclasses import replace

from evalstats.core.errors import EvalstatsError
from evalstats.reading.layouts.extras import without_summaries
from evalstats.reading.layouts.keys import ROLES, find_roles, read_keys, split_number
from evalstats.reading.layouts.records import (
    UNNAMED,
    Records,
    Values,
    described,
    holds_numbers,
    left_out,
    located,
    stacked,
)
from evalstats.reading.layouts.request import Request
from evalstats.reading.tables.table import Table


def matches(table: Table, request: Request) -> bool:
    return "model" in find_roles(table, request) and has_split_columns(table)


def has_split_columns(table: Table) -> bool:
    return len(_split_columns(table)) > 1


def read(table: Table, request: Request, model: str | None = None) -> Records:
    """`model` names the one model of a table whose rows are data sets."""
    splits = _split_columns(table)
    roles = find_roles(table, request)
    if model and "dataset" not in roles:
        table = _with_datasets(table, [header for header in table.columns if header not in splits])
        roles = find_roles(table, request)
    # Here a row called 'Mean' is a summary even under `model`, since it has no other key to lack.
    table = without_summaries(table, {role.replace("model", "row"): header for role, header in roles.items()})
    kinds = {role for role, _ in splits.values()}
    if len(kinds) > 1 or kinds & roles.keys():
        raise EvalstatsError(f"{table.name} numbers its splits in more than one way. Give it a row per split instead.")
    keys = located(read_keys(table, roles), table)
    if model:
        keys["model"] = model
    keys = stacked(keys, kinds.pop(), [number for _, number in splits.values()])
    values = Values.joined([Values.read(table, header) for header in splits])
    findings = left_out(table, [header for header in table.columns if header not in (*splits, *roles.values())])
    shown = described(table, roles, splits)
    return Records("table with a column per split", keys, {UNNAMED: values}, findings, columns={table.name: shown})


def _split_columns(table: Table) -> dict[str, tuple[str, int]]:
    numbered = {header: found for header in table.columns if (found := split_number(header))}
    roles = {**ROLES, "": "iteration"}
    return {
        header: (roles[prefix], number)
        for header, (prefix, number) in numbered.items()
        if roles.get(prefix, "model") not in ("model", "dataset")
    }


def _with_datasets(table: Table, others: list[str]) -> Table:
    """The names of the data sets stand under any header, such as aeon's 'Resamples:', or under none."""
    if table.index is not None:
        return replace(table, columns={"dataset": table.index, **table.columns}, index=None)
    for name in others:
        if name == next(iter(table.columns)) or not holds_numbers(table, name):
            columns = {"dataset" if header == name else header: cells for header, cells in table.columns.items()}
            return replace(table, columns=columns)
    return table
