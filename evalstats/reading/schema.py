"""What each column of a table is, and who says so."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

import pandas as pd

from evalstats.core.errors import Offer
from evalstats.core.findings import Finding
from evalstats.core.source import Source
from evalstats.reading.exports.export import Export
from evalstats.reading.tables.table import Table


class Role(StrEnum):
    # Keys, which say which results belong together:
    MODEL = "model"
    DATASET = "dataset"
    REPEAT = "repeat"
    FOLD = "fold"
    SEED = "seed"
    ITERATION = "iteration"
    SAMPLE = "sample"
    METRIC = "metric"
    ID = "id"
    # Facts about a test row:
    TRUTH = "truth"
    GROUPS = "groups"
    TIME = "time"
    WEIGHTS = "weights"
    KEPT = "kept"
    # A model's results:
    VALUE = "value"
    PREDICTION = "prediction"
    SCORE = "score"
    PROBABILITY = "probability"
    LOGIT = "logit"
    CONFIDENCE = "confidence"
    DECISION = "decision"

    __repr__ = str.__repr__  # errors offer roles as the user would type them


LEVELS = (Role.DATASET, Role.REPEAT, Role.FOLD, Role.SEED, Role.ITERATION)  # what tells one model's runs apart
RUN_KEYS = (Role.MODEL, *LEVELS)
SPLIT_KEYS = (Role.REPEAT, Role.FOLD, Role.ITERATION)
RESULTS = (Role.VALUE, Role.PREDICTION, Role.SCORE, Role.PROBABILITY, Role.LOGIT, Role.CONFIDENCE, Role.DECISION)


class Origin(StrEnum):
    DECLARED = "declared"
    TOOL = "from the tool"
    INFERRED = "inferred"


@dataclass(frozen=True)
class Column:
    header: str
    role: Role
    origin: Origin = Origin.INFERRED
    keys: Mapping[Role, str] = field(default_factory=dict)  # those that its header gives, such as its model and seed
    label: str | None = None  # the class that it scores

    def __str__(self) -> str:
        about = [f"{role} {value}" for role, value in self.keys.items()]
        about += [] if self.label is None else [f"class {self.label}"]
        return f"{self.role} of {', '.join(about)}" if about else str(self.role)


@dataclass(frozen=True)
class Schema:
    """The roles of one table's columns. A column may have several, as when the folds are slices too."""

    table: str
    headers: tuple[str, ...]
    columns: tuple[Column, ...]
    selected: tuple[str, ...] = ()  # the headers as the source has them; a rule may since have split or joined some
    tool: str | None = None

    @property
    def used(self) -> list[str]:
        """The source's columns that bear on the results."""
        unused = set(self.headers) - {column.header for column in self.columns}
        return [header for header in self.selected if header not in unused]


@dataclass(frozen=True)
class ReadSource(Source):
    """A source that also says what each column was taken for."""

    schemas: tuple[Schema, ...] = field(default=(), compare=False)

    @property
    def datasets_are_declared(self) -> bool:
        columns = [column for schema in self.schemas for column in schema.columns]
        return not any(
            Role.DATASET in each.keys or (each.role == Role.DATASET and each.origin != Origin.DECLARED)
            for each in columns
        )

    def inferred_roles(self) -> dict[Role, str]:
        """The column for each role that a rule gave to the same one in all tables."""
        headers: dict[Role, set[str]] = {}
        for schema in self.schemas:
            for column in schema.columns:
                is_whole = not column.keys and column.label is None
                in_source = column.header == "index" or set(column.header.split("+")) <= set(schema.selected)
                is_pinned = is_whole and in_source and column.origin == Origin.INFERRED
                headers.setdefault(column.role, set()).add(column.header if is_pinned else "")
        return {role: min(own) for role, own in headers.items() if len(own) == 1 and min(own)}


@dataclass(frozen=True, eq=False)
class Input:
    """One table, and what is known of it so far. Each step of reading returns a new one."""

    table: Table
    name: str = ""  # from its file's name: the model, unless something else names that
    keys: Mapping[Role, str] = field(default_factory=dict)  # those that hold for all its lines
    is_array: bool = False
    only_truth: bool = False  # it holds the true classes and no results
    index: pd.Index | None = None  # of a Series or a DataFrame, as it was given
    export: Export | None = None
    metric: str | None = None  # what a table of items says that its scores measure
    selected: tuple[str, ...] = ()  # as in `Schema`
    columns: tuple[Column, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def schema(self) -> Schema:
        tool = self.export.name if self.export else None
        return Schema(self.table.name, tuple(self.table.columns), self.columns, self.selected, tool)

    @cached_property
    def roles(self) -> dict[Role, str]:
        """The header for each role that one column has for the whole table."""
        whole = (column for column in self.columns if not column.keys and column.label is None)
        return {column.role: column.header for column in whole if column.role != Role.KEPT}

    @property
    def results(self) -> list[Column]:
        return [column for column in self.columns if column.role in RESULTS]

    @cached_property
    def free(self) -> list[str]:
        """The headers that have no role yet."""
        used = {column.header for column in self.columns}
        return [header for header in self.table.columns if header not in used]

    def has(self, *roles: Role) -> bool:
        """Whether a column or the table's name gives any of these keys."""
        return any(role in self.roles or role in self.keys for role in roles)

    def add(self, *columns: Column) -> Self:
        return replace(self, columns=(*self.columns, *columns))

    def without(self, role: Role) -> Self:
        return replace(self, columns=tuple(column for column in self.columns if column.role != role))

    def assume(self, code: str, statement: str, remedy: str, **values: object) -> Self:
        """With a finding that reports show beside the verdict."""
        return self.note(Finding(code, statement, values, remedy=remedy, level="assumption"))

    def note(self, *findings: Finding) -> Self:
        return replace(self, findings=(*self.findings, *findings))

    def headers(self, *roles: Role) -> list[str]:
        """The columns that have these roles."""
        return [self.roles[role] for role in roles if role in self.roles]

    def count(self, roles: Iterable[Role], *headers: str) -> int:
        """The number of combinations of values in these roles and further columns."""
        return self.table.distinct(*self.headers(*roles), *headers)

    def determines(self, roles: Sequence[Role], header: str) -> bool:
        """Whether lines with the same values in these roles have the same value in a column."""
        return self.count(roles, header) == self.count(roles)

    def varies(self, role: Role) -> bool:
        """Whether a column has this role and more than one value."""
        return self.count([role]) > 1

    @property
    def names_models(self) -> bool:
        """Whether it is known whose each line is, so that the columns cannot be models."""
        return Role.MODEL in self.keys or self.varies(Role.MODEL)

    def role_offers(self, header: str, roles: Sequence[Role]) -> list[Offer]:
        """Those of the roles that are still open, for a column that must be a key. Models are seldom numbered."""
        if self.table.holds_numbers(header):
            roles = sorted(roles, key=lambda role: role == Role.MODEL)
        return [{"columns": {role: header}} for role in roles if role not in self.roles]


def source_of(layout: str, inputs: Iterable[Input]) -> ReadSource:
    inputs = list(inputs)
    paths = tuple(each.table.path for each in inputs if each.table.path)
    return ReadSource(layout, paths, tuple(each.schema for each in inputs))
