"""The tools whose exports are known."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evalstats.reading.exports import (
    amlb,
    caret,
    inspect_ai,
    lm_eval,
    mlflow,
    mlr3,
    openml,
    optuna,
    orange,
    pycaret,
    tidymodels,
    tsml,
    wandb,
    weka,
)
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.tables.read import _decode, _read_bytes, is_path, read_table
from evalstats.reading.tables.table import Table

# Each gives None for a table that lacks its tool's signature.
READERS: list[Callable[[Table, Roles], Export | None]] = [
    amlb.read,
    caret.read,
    inspect_ai.read,
    lm_eval.read,
    mlflow.read,
    mlr3.read,
    openml.read,
    optuna.read,
    orange.read,
    pycaret.read,
    tidymodels.read,
    tsml.read,
    wandb.read,
    weka.read,
]

# Text that is no plain table: how to tell it by its start, and how to make a table of it.
FORMATS: list[tuple[Callable[[str], object], Callable[[str, str], Table]]] = [
    (inspect_ai.START.match, inspect_ai.parse),
    (lm_eval.START.match, lm_eval.parse),
    (tsml.START.match, tsml.parse),
    (weka.START.search, weka.parse),
]
_START_LENGTH = 2**16


def recognise_export(table: Table, given: Roles) -> Export | None:
    """The table as a known tool's export, if it is one. The user's roles, in `given`, overrule the tool's."""
    given = {role: table.require(name, "column") for role, name in given.items()}
    for read in READERS:
        if export := read(table, given):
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
            return replace(inspect_ai.unpack(name, _read_bytes(name, path)), path=path.absolute())
        start = _start(path, encoding)
        for matches, parse in FORMATS:
            if matches(start):
                return replace(parse(name, _decode(name, _read_bytes(name, path), encoding)), path=path.absolute())
    return read_table(source, encoding=encoding, sheet=sheet, as_typed=as_typed, name=name)


def _start(path: Path, encoding: str) -> str:
    """Nothing for a pipe, which can be read only once, or for a file whose fault `read_table` will name."""
    with suppress(OSError, LookupError, UnicodeError):
        if path.is_file():
            with path.open(encoding=encoding, errors="replace") as stream:
                return stream.read(_START_LENGTH).removeprefix("\ufeff")
    return ""
