"""What describes a tool's export, what reading one yields, and how its columns are found."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray
from evalstats.core.design import Design
from evalstats.core.findings import Finding
from evalstats.reading.tables.table import Column, Table
from evalstats.reading.tables.text import Text

Roles: TypeAlias = Mapping[str, str]  # the header of the column that has each role
Holds: TypeAlias = Literal["scores", "predictions", "items"]


@dataclass(frozen=True, eq=False)
class Export:
    """A known tool's results, with a row per model and split, and per id where they hold predictions or items.

    Columns without a role are neither models nor keys. They stay in the table, so that the user can name them.
    """

    name: str  # the spec's short name
    tool: str
    holds: Holds
    table: Table
    columns: Roles
    probabilities: Mapping[str, str] = field(default_factory=dict)  # the header for each class
    metrics: Mapping[str, str] = field(default_factory=dict)  # the header for each metric
    higher_is_better: Mapping[str, bool] = field(default_factory=dict)  # for metrics that the tool defines
    default_metric: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)  # what reports call a metric whose name would mislead
    not_for: Mapping[str, str] = field(default_factory=dict)  # by a metric's plain name, why no column holds it
    maximised: bool = False  # scikit-learn's rule holds: higher is better, and losses are negated
    model: str | None = None  # the tool's name for the one model of a table without a model column
    wide: bool = False  # the columns without a role are inferred as in any table
    design: Design | None = None
    designs: Mapping[str, Design] = field(default_factory=dict)  # by data set, where they may differ
    positive: str | None = None  # the class that the tool takes for the positive one
    searched: bool = False  # the models are the candidates of a tuning run
    findings: tuple[Finding, ...] = ()
    as_scores: "Export | None" = None  # the scores of these predictions, where the tool's users compare those

    def direction(self, metric: str) -> bool | None:
        """Whether higher is better, for a metric that the tool defines."""
        return {name.casefold(): higher for name, higher in self.higher_is_better.items()}.get(metric.casefold())

    def others(self, *known: str) -> list[str]:
        """The headers that have no use yet, and are not among the `known` ones."""
        used = {*self.columns.values(), *self.probabilities.values(), *self.metrics.values()}
        used.update(present(self.table, known))
        return [header for header in self.table.columns if header not in used]

    def with_roles(self, **roles: str | None) -> Self:
        """With these headers in these roles, and in no others. None takes a role away."""
        kept = {role: header for role, header in self.columns.items() if header not in roles.values()}
        return replace(self, columns={role: header for role, header in (kept | roles).items() if header})

    def with_columns(self, columns: Mapping[str, Column]) -> Self:
        return replace(self, table=self.table.with_columns(columns))

    def with_finding(self, finding: Finding) -> Self:
        return replace(self, findings=(*self.findings, finding))

    def without(self, rows: BoolArray, finding: Finding) -> Self:
        """Without these rows, of which the finding tells. It stays whole if they are none or all."""
        if rows.all() or not rows.any():
            return self
        return replace(self, table=self.table.take(~rows)).with_finding(finding)


@dataclass(frozen=True)
class Spec:
    """One kind of export. Columns are given as patterns for `header_of`."""

    name: str
    tool: str
    holds: Holds
    signature: Sequence[str]  # the columns that every such table has
    # Takes the export as the other fields describe it, and the user's roles. None says that it is not this tool's.
    hook: Callable[[Export, Roles], Export | None]
    columns: Mapping[str, str] = field(default_factory=dict)  # by role; any may be absent
    probabilities: str | None = None  # what stands before each class in the header of its probability
    higher_is_better: Mapping[str, bool] = field(default_factory=dict)

    def read(self, table: Table, given: Roles) -> Export | None:
        if not has(table, *self.signature):
            return None
        roles = {role: header for role, pattern in self.columns.items() if (header := header_of(table, pattern))}
        classes = prefixed(table, self.probabilities) if self.probabilities else {}
        classes = {label: header for label, header in classes.items() if header not in roles.values()}
        export = Export(self.name, self.tool, self.holds, table, roles, classes, {}, self.higher_is_better)
        found = self.hook(export.with_roles(**given), given)
        return found.with_roles(**given) if found else None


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


@lru_cache(maxsize=2**12)  # every tool asks about every header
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
