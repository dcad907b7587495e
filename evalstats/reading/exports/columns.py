"""Finding, adding and stacking the columns of an export."""

import ast
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from evalstats.core.arrays import IntArray
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text


def header_of(table: Table, pattern: str) -> str | None:
    """The first header that matches, in any letter case and spacing. `*` is any text, and `a|b` is a, or else b."""
    for name in pattern.split("|"):
        if name in table.columns:
            return name
        wanted = _loose(name)
        for header in table.columns:
            if fnmatchcase(header.casefold(), name.casefold()) if "*" in name else _loose(header) == wanted:
                return header
    return None


def _loose(header: str) -> str:
    """Unlike in `plain`, punctuation counts: '.metric' is not 'metric'."""
    return "".join(header.casefold().replace("_", "").split())


def has(table: Table, *patterns: str) -> bool:
    return all(header_of(table, pattern) for pattern in patterns)


def present(table: Table, patterns: Iterable[str]) -> list[str]:
    return [header for pattern in patterns if (header := header_of(table, pattern))]


def prefixed(table: Table, prefix: str) -> dict[str, str]:
    """The headers that start with `prefix`, by what follows it."""
    return {header[len(prefix) :]: header for header in table.columns if header.casefold().startswith(prefix)}


def varies(table: Table, header: str) -> bool:
    return len(set(table.text(header).values) - {""}) > 1


def combinations(table: Table, headers: Iterable[str]) -> IntArray:
    """A number from 0 up for each combination of the columns' values."""
    codes = np.zeros(len(table), dtype=int)
    for text in map(table.text, headers):
        codes = pd.factorize(codes * len(text.values) + text.codes)[0]
    return codes


def stack(table: Table, key: str, blocks: Mapping[str, Mapping[str, str]]) -> Table:
    """The rows once per block of columns, whose name goes in `key`. A block has the old header for each new one."""
    moved = [old for block in blocks.values() for old in block.values()]
    rest = table.with_columns({}, without=moved)
    columns = {key: Text.of(pd.Series(list(blocks)).repeat(len(table)))}
    for new in dict.fromkeys(new for block in blocks.values() for new in block):
        parts = [table.text(block[new]) if new in block else Text.constant("", len(table)) for block in blocks.values()]
        columns[new] = Text.of(np.concatenate([part.cells for part in parts]))
    return rest.take(np.tile(np.arange(len(table)), len(blocks))).with_columns(columns)


def parse_dictionary(text: str, *, flatten: bool = False) -> dict[str, str] | None:
    """The entries of a printed dictionary, which is parsed and never run. `flatten` names inner ones as 'a.b'."""
    try:
        node = ast.parse(re.sub(r"<function (\w+) at \w+>", r"\1", " ".join(text.split())), mode="eval").body
        return _entries(node, flatten) if isinstance(node, ast.Dict) else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _entries(node: ast.Dict, flatten: bool) -> dict[str, str]:
    entries: dict[str, str] = {}
    for key, value in zip(node.keys, node.values, strict=True):
        if key and flatten and isinstance(value, ast.Dict):
            entries |= {f"{_source(key)}.{name}": text for name, text in _entries(value, flatten).items()}
        elif key:
            entries[_source(key)] = _source(value)
    return entries


def _source(node: ast.expr) -> str:
    if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("np.") and len(node.args) == 1:
        return _source(node.args[0])
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
