"""JSON and CSV, with numbers at full precision."""

import json
from collections.abc import Sequence

import pandas as pd

from evalstats.inference.comparison import Comparison
from evalstats.inference.decision import Decision
from evalstats.inference.planned import Plan
from evalstats.inference.ranking import Ranking
from evalstats.inference.result import Result
from evalstats.reporting.document import ReportTable
from evalstats.reporting.escaping import spreadsheet
from evalstats.reporting.formats.request import Files, Request


def as_json(results: Sequence[Result], many: bool) -> str:
    values = [result.to_dict() for result in results]
    return json.dumps(values if many else values[0], indent=2, allow_nan=False)


def render_json(request: Request) -> Files:
    return {request.path: f"{as_json(request.results, request.many)}\n".encode()}


def render_csv(request: Request) -> Files:
    return {request.path: to_csv(pd.concat([_main_table(result) for result in request.results]))}


def table_csv(table: ReportTable) -> bytes:
    """Numbers are unrounded. An interval or a standard deviation beside them gets a column, as it is printed."""
    columns = []
    for column in table.columns:
        values = [cell.value if column.numeric or cell.value else cell.text for cell in column.cells]
        columns.append(pd.Series(values, name=column.title))
        if column.has_intervals:
            spreads = [cell.interval.strip() for cell in column.cells]
            columns.append(pd.Series(spreads, name=f"{column.title}: spread"))
    return to_csv(pd.concat(columns, axis="columns"))


def _main_table(result: Result) -> pd.DataFrame:
    """A row per check, pair or planned size, each with what is needed to read it alone."""
    if isinstance(result, Decision):
        return result.checks.assign(candidate=result.candidate, baseline=result.baseline)
    if isinstance(result, Plan):
        return result.curve.assign(metric=result.metric, difference=result.difference, alpha=result.alpha)
    assert isinstance(result, Comparison | Ranking)
    table = result.summary.reset_index()
    if len(result.pairs):
        table = result.pairs.join(result.summary.add_suffix("_a"), on="a").join(result.summary.add_suffix("_b"), on="b")
    table = table.assign(metric=result.metric, test=result.test)
    if isinstance(result, Ranking):
        collection = result.collection
        return table.assign(
            higher_is_better=collection.metric.higher_is_better, left_out="; ".join(collection.left_out)
        )
    understood = result.evidence.input_facts()
    return table.assign(**{key: understood[key] for key in ("higher_is_better", "positive", "design")})


def to_csv(table: pd.DataFrame) -> bytes:
    safe = table.astype(object).map(spreadsheet).rename(columns=spreadsheet)
    return safe.to_csv(index=False, lineterminator="\n").encode()
