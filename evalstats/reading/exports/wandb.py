"""Weights & Biases: the CSV of a table of runs, and the table that its manual builds from `api.runs`."""

import ast
from dataclasses import replace

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.reading.exports.columns import has, header_of
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.runs import Runs, read_runs, sort_columns
from evalstats.reading.tables.frames import column_of
from evalstats.reading.tables.table import Column, Table

_SIGNS = ["State", "Notes", "User", "Tags", "Created", "Runtime", "Sweep"]
_OWN = [
    *_SIGNS, "Name", "ID", "Group", "Job Type", "Updated", "End Time", "Hostname", "Description", "Commit", "GitHub",
    "GPU Count", "GPU Type",
]  # fmt: skip


def read(table: Table, given: Roles) -> Export | None:
    if has(table, "summary", "config", "name"):
        table = _unpacked(table)
    elif not has(table, "Name") or not (has(table, "_wandb") or sum(has(table, sign) for sign in _SIGNS) >= 3):
        return None
    name, state, group = (header_of(table, header) for header in ("Name", "State", "Group"))
    return read_runs("Weights & Biases", table, Runs(*sort_columns(table, _OWN), name, state, group), given)


def _unpacked(table: Table) -> Table:
    """A column for each entry of the dictionaries in `config` and `summary`."""
    packed = [header for name in ("summary", "config") if (header := header_of(table, name))]
    columns: dict[str, Column] = {}
    for header in packed:
        entries = pd.DataFrame([_entries(table, header, row) for row in range(len(table))])
        columns |= {str(name): column_of(cells) for name, cells in entries.items()}
    return replace(table, columns=columns | {h: cells for h, cells in table.columns.items() if h not in packed})


def _entries(table: Table, header: str, row: int) -> dict[str, str]:
    """The dictionary is parsed, never run."""
    try:
        node = ast.parse(table.text(header).at(row) or "{}", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        node = None
    if not isinstance(node, ast.Dict):
        raise EvalstatsError(f"{table.cell(header, row)}, which is not a dictionary. Export the runs again.")
    return {_text(key): _text(value) for key, value in zip(node.keys, node.values, strict=True) if key}


def _text(node: ast.expr) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
