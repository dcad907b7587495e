"""The tools whose exports are known, and the formats of their own that are no plain tables."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.reading.exports import benchmarks, language_models, r, scikit_learn, trackers, weka, workbenches
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.tables.read import decode, is_path, read_bytes, read_table
from evalstats.reading.tables.table import Table

# The first that matches reads the table.
SPECS = [
    spec
    for family in (benchmarks, r, language_models, weka, trackers, workbenches, scikit_learn)
    for spec in family.SPECS
]
# What a file's first lines look like, and the function that makes a table of it.
_FORMATS = {
    language_models.INSPECT_START: language_models.parse_inspect,
    language_models.HARNESS_START: language_models.parse_harness,
    benchmarks.TSML_START: benchmarks.parse_tsml,
    weka.START: weka.parse_predictions,
}
_START_LENGTH = 2**16


def recognise_export(table: Table, given: Roles, tool: str | None = None) -> Export | None:
    """The table as a known tool's export, if it is one. The user's roles, in `given`, overrule the tool's.

    With `tool`, the short name of a spec, it must be that tool's.
    """
    given = {role: table.require(name, "column") for role, name in given.items()}
    specs = [spec for spec in SPECS if tool in (None, spec.name)]
    if not specs:
        raise unknown("tool", tool, sorted({spec.name for spec in SPECS}))
    export = next(filter(None, (spec.read(table, given) for spec in specs)), None)
    if tool and not export:
        raise EvalstatsError(f"{table.name} lacks the columns that {specs[0].tool} writes.", code="not_this_tool")
    return export


def load_table(
    source: object,
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
    as_typed: Collection[str] = (),
    name: str = "the DataFrame",
    header_rows: int = 1,
) -> Table:
    """A table as `read_table` gives it, or from a file in one of the tools' own formats."""
    if is_path(source):
        name = os.fsdecode(source)
        path = Path(name).expanduser()
        if path.suffix.casefold() == ".eval":
            return replace(language_models.unpack_inspect(name, read_bytes(name, path)), path=path.absolute())
        start = _start(path, encoding)
        for pattern, parse in _FORMATS.items():
            if pattern.search(start):
                return replace(parse(name, decode(name, read_bytes(name, path), encoding)), path=path.absolute())
    table = read_table(source, encoding=encoding, sheet=sheet, as_typed=as_typed, name=name, header_rows=header_rows)
    return trackers.unpack_wandb(table)


def _start(path: Path, encoding: str) -> str:
    """Nothing for a pipe, which can be read only once, or for a file whose fault `read_table` will name."""
    with suppress(OSError, LookupError, UnicodeError):
        if path.is_file():
            with path.open(encoding=encoding, errors="replace") as stream:
                return stream.read(_START_LENGTH).removeprefix("\ufeff")
    return ""
