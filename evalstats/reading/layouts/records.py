"""What every layout yields: a row per model and split, not yet checked or paired."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import quoted

UNNAMED = "score"  # the metric of a source that does not say what it measures
UNUSED = "not used"


@dataclass(frozen=True, eq=False)
class Values:
    """One metric's score for each record."""

    numbers: FloatArray  # NaN where a score is missing
    percent: bool = False  # written with percent signs
    problem: str | None = None  # why they cannot be read, which matters only if they are asked for
    higher_is_better: bool | None = None  # where the tool that wrote them defines it

    @classmethod
    def read(cls, table: Table, header: str) -> "Values":
        parsed = table.parsed(header)
        try:
            return cls(table.numbers(header, parsed), bool(parsed.percent.any()))
        except EvalstatsError as error:
            return cls(parsed.values, problem=str(error))

    @classmethod
    def joined(cls, parts: Sequence["Values"]) -> "Values":
        problem = next((part.problem for part in parts if part.problem), None)
        percent = all(part.percent for part in parts)
        return cls(np.concatenate([part.numbers for part in parts]), percent, problem, parts[0].higher_is_better)


@dataclass(frozen=True, eq=False)
class Records:
    layout: str  # in words, such as "long table"
    keys: pd.DataFrame  # `model`, the levels that apply, and the `file` and `line` that a row came from, if any
    metrics: Mapping[str, Values]
    findings: tuple[Finding, ...] = ()
    default: str | None = None  # the metric that the source itself puts first
    designs: Mapping[str | None, Design] = field(default_factory=dict)  # those that it states, by data set
    maximised: bool = False  # scikit-learn's rule holds: higher is better, and losses are negated
    searched: bool = False  # the models are the candidates of a search
    from_weka: bool = False
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by table, each header's role in words

    def take(self, rows: BoolArray | IntArray) -> "Records":
        metrics = {name: replace(values, numbers=values.numbers[rows]) for name, values in self.metrics.items()}
        return replace(self, keys=self.keys.iloc[rows].reset_index(drop=True), metrics=metrics)


def by_metric(records: Records) -> Records:
    """Where a key `metric` says what each score measures, spread the scores over those metrics."""
    if "metric" not in records.keys:
        return records
    (values,) = records.metrics.values()
    codes, names = pd.factorize(records.keys["metric"])
    keys = records.keys.drop(columns="metric")
    levels = [level for level in keys if level not in ("file", "line")]
    # A repeated score gets a row of its own, so that pairing reports it.
    occurrence = keys.groupby([*levels, codes]).cumcount()
    rows = keys.groupby([*levels, occurrence], sort=False).ngroup().to_numpy()
    spread = np.full((len(names), rows.max() + 1), np.nan)
    spread[codes, rows] = values.numbers
    metrics = {name: replace(values, numbers=numbers) for name, numbers in zip(names, spread, strict=True)}
    return replace(records, keys=keys[~pd.Index(rows).duplicated()].reset_index(drop=True), metrics=metrics)


def described(table: Table, roles: Mapping[str, str], scores: Iterable[str]) -> dict[str, str]:
    """What each column was taken for, by header."""
    keys = {header: role for role, header in roles.items()}
    return dict.fromkeys(table.columns, UNUSED) | keys | dict.fromkeys(scores, "scores")


def located(keys: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The keys with the `file` and `line` of each row, for messages."""
    return keys.assign(file=f"{table.unit} {{}} of {table.name}", line=table.lines)


def place(record: pd.Series) -> str:
    """' (line 4 of scores.csv)' for a row of `keys`."""
    return f" ({record['file'].replace('{}', str(record['line']), 1)})" if pd.notna(record.get("line")) else ""


def stacked(keys: pd.DataFrame, role: str, labels: Sequence[object]) -> pd.DataFrame:
    """The keys once for each of several columns, whose `labels` fill `role`."""
    repeated = keys.iloc[np.tile(np.arange(len(keys)), len(labels))].reset_index(drop=True)
    return repeated.assign(**{role: pd.Series(labels).repeat(len(keys)).to_numpy()})


def left_out(table: Table, headers: Sequence[str]) -> tuple[Finding, ...]:
    """The table's own findings, and one on the columns that hold no scores."""
    has_index = table.index is not None
    names = ["the index", *quoted(headers)] if has_index else quoted(headers)
    if not names:
        return table.findings
    text = f"Left out of {table.name}, as not being scores: {listing(names)}."
    values = {"table": table.name, "columns": list(headers), "index": has_index}
    return (*table.findings, Finding("columns_left_out", text, values))


def holds_numbers(table: Table, header: str) -> bool:
    parsed = table.parsed(header)
    return bool((~np.isnan(parsed.values) | parsed.ambiguous).any())
