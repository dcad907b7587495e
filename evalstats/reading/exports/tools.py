"""The tools whose exports are known.

A tool is a module of this package, named in `TOOLS`. Its `read(table, given)` gives an `Export`, or None for a table
without the tool's signature. If its files are no plain tables, it also has a pattern `START` that finds them by their
first lines, and `parse(name, text)`, which makes a table of one.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from evalstats.reading.exports import inspect_ai
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.tables.read import decode, is_path, read_bytes, read_table
from evalstats.reading.tables.table import Table

TOOLS = [
    "amlb",
    "caret",
    "inspect_ai",
    "lm_eval",
    "mlflow",
    "mlr3",
    "openml",
    "optuna",
    "orange",
    "pycaret",
    "tidymodels",
    "tsml",
    "wandb",
    "weka",
]
_MODULES = [import_module(f"{__package__}.{name}") for name in TOOLS]
_START_LENGTH = 2**16


def recognise_export(table: Table, given: Roles) -> Export | None:
    """The table as a known tool's export, if it is one. The user's roles, in `given`, overrule the tool's."""
    given = {role: table.require(name, "column") for role, name in given.items()}
    for tool in _MODULES:
        export: Export | None = tool.read(table, given)
        if export:
            kept = {role: header for role, header in export.columns.items() if header not in given.values()}
            return replace(export, columns={**kept, **given})
    return None


def load_table(
    source: object,
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
    as_typed: Collection[str] = (),
    name: str = "the DataFrame",
) -> Table:
    """A table as `read_table` gives it, or from a file in one of the tools' own formats."""
    if is_path(source):
        name = os.fsdecode(source)
        path = Path(name).expanduser()
        if path.suffix.casefold() == ".eval":
            return replace(inspect_ai.unpack(name, read_bytes(name, path)), path=path.absolute())
        start = _start(path, encoding)
        for tool in _MODULES:
            if hasattr(tool, "START") and tool.START.search(start):
                table: Table = tool.parse(name, decode(name, read_bytes(name, path), encoding))
                return replace(table, path=path.absolute())
    return read_table(source, encoding=encoding, sheet=sheet, as_typed=as_typed, name=name)


def _start(path: Path, encoding: str) -> str:
    """Nothing for a pipe, which can be read only once, or for a file whose fault `read_table` will name."""
    with suppress(OSError, LookupError, UnicodeError):
        if path.is_file():
            with path.open(encoding=encoding, errors="replace") as stream:
                return stream.read(_START_LENGTH).removeprefix("\ufeff")
    return ""
