"""Which columns of a table hold which model's scores on the items."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import plain_name, recognise
from evalstats.reading.column_names import (
    LABELS,
    RIGHT_OR_WRONG,
    named_like_bookkeeping,
    named_like_truth,
    named_like_truth_or_metric,
)
from evalstats.reading.per_row.alignment import Block
from evalstats.reading.per_row.inputs import Input, Request
from evalstats.reading.per_row.wide import refuse_doubtful, wide_blocks
from evalstats.reading.roles import flag, unsettled
from evalstats.reading.tables.numbers import is_number
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, plain, quoted

_UNNAMED = ("score", "scores", "value", "result")
_METRIC_OF = dict.fromkeys(["correct", "iscorrect", "right", "passed", "success"], "accuracy")
_METRIC_OF |= dict.fromkeys(["incorrect", "wrong"], "error")


def could_score(table: Table, header: str) -> bool:
    """Whether a column holds right and wrong, or fractions, as no key does."""
    parsed = _numbers(table, header).parsed(header)
    return bool(np.isin(parsed.values, (0, 1)).all()) or parsed.has_fractions


def read_values(block: Block) -> FloatArray:
    header = block.columns["value"]
    table = _numbers(block.table(), header)
    values = table.fractions(header)
    if not np.isfinite(values).all():
        raise EvalstatsError(
            f"{block.who} has no finite score on {table.place(first(~np.isfinite(values)))}. "
            "Fill it in, or remove the item for all models."
        )
    return values


def _numbers(table: Table, header: str) -> Table:
    """The table with 1 and 0 for words such as 'correct' and 'False'."""
    column = table.columns[header]
    if not isinstance(column, Text) or len(column.values) > 100:
        return table
    return replace(table, columns={header: column.map(lambda value: RIGHT_OR_WRONG.get(value.casefold(), value))})


def find_item_blocks(each: Input, request: Request, metric: str | None) -> tuple[list[Block], str | None]:
    """The table's blocks, and the metric's name: the one that was given, or else the one that the table gives."""
    if each.is_array:
        if len(each.table.columns) > 1:
            raise EvalstatsError(f"{each.table.name} has several columns. Give each item's mean over its samples.")
        return [Block(each, {"value": "0"}, each.model, each.seed)], metric
    metric = _select_metric_lines(each, metric)
    named = [h for h in each.free if _METRIC_OF.get(plain(h)) or recognise(h) or plain(h) in _UNNAMED]
    has_models = any(map(each.table.find, request.models)) or len(each.free) > len(named)
    if each.alone and has_models and not (each.export or each.roles.keys() & {"model", "value"}):
        return _column_per_model(each, request), metric
    header, metric = _value_column(each, metric)
    each.assign("value", header)
    return [Block(each, {"value": header}, each.model, each.seed)], metric


def _select_metric_lines(each: Input, metric: str | None) -> str | None:
    """Of a table with a column that names the metric, keep the lines of one."""
    header = each.roles.get("metric") or next((h for h in each.free if plain(h) == "metric"), None)
    if header is None:
        return metric
    each.assign("metric", header)
    names = each.table.filled(header)
    chosen = _choose(each, {name: name for name in names.values}, metric)
    each.table = each.table.take(names.where(chosen.__eq__))
    return metric or chosen


def _value_column(each: Input, metric: str | None) -> tuple[str, str | None]:
    if "value" in each.roles:
        header = each.roles["value"]
        return header, metric or _metric_of(header)
    if each.export:
        name = _choose(each, {name: name for name in each.export.metrics}, metric or each.export.default_metric)
        return each.export.metrics[name], metric or name
    headers = [header for header in each.free if _holds_numbers(each.table, header)]
    if metric is None or not any(plain_name(header) == plain_name(metric) for header in headers):
        headers = [h for h in headers if not (named_like_bookkeeping(h) or _is_label(h))]
    if not headers:
        raise unsettled(f"{each.table.name} has no scores.", each.table, each.taken_for, "Pass --column value=NAME.")
    names = {header: _metric_of(header) or header for header in headers}
    unnamed = [header for header in headers if _metric_of(header) is None]
    if len(unnamed) == 1 and (len(headers) == 1 or (metric and not _matches(names, metric))):
        return unnamed[0], metric
    header = _choose(each, names, metric)
    return header, metric or names[header]


def _metric_of(header: str) -> str | None:
    return None if plain(header) in _UNNAMED else _METRIC_OF.get(plain(header), header)


def _matches(names: Mapping[str, str], metric: str) -> list[str]:
    exact = [key for key in names if plain(key) == plain(metric)]
    return exact or [key for key, name in names.items() if plain_name(name) == plain_name(metric)]


def _choose(each: Input, names: Mapping[str, str], metric: str | None) -> str:
    """The key of `names` whose metric is the one asked for, or else the only one."""
    found = list(names) if metric is None else _matches(names, metric)
    if len(found) == 1:
        return found[0]
    problem = f"{each.table.name} holds several metrics: {listing(quoted(found))}."
    if not found:
        problem = str(unknown("metric", metric, names))
    remedy = "Choose with metric= (--metric), or name the column of scores with --column value=NAME."
    raise unsettled(problem, each.table, each.taken_for, remedy)


def _holds_numbers(table: Table, header: str) -> bool:
    column = _numbers(table, header).columns[header]
    return not isinstance(column, Text) or fmean(map(is_number, column.values[:100])) >= 0.5


def _may_be_scores(table: Table, header: str) -> bool:
    """Whether a column holds any number, or so few words that they may be grades."""
    column = _numbers(table, header).columns[header]
    return not isinstance(column, Text) or len(column.values) <= 3 or any(map(is_number, column.values[:100]))


def _is_label(header: str) -> bool:
    return named_like_truth(header) or plain(header) in (*LABELS, "label", "answer")


def _column_per_model(each: Input, request: Request) -> list[Block]:
    table = each.table
    numeric = [header for header in each.free if _may_be_scores(table, header) or header in request.models]
    for header in numeric:
        if _is_label(header) and header not in request.models and could_score(table, header):
            problem = f"{header!r} is named like the truth, so the other columns may be labels and not scores."
            remedy = f"If they are, pass {flag('truth', header)} in place of --items; if not, {flag('keep', header)}."
            raise unsettled(problem, table, each.taken_for, remedy)
    if texts := [header for header in each.free if header not in numeric and not request.models]:
        text = f"Left out of {table.name}, as not being scores: {listing(quoted(texts))}."
        each.findings.append(Finding("columns_left_out", text, {"table": table.name, "columns": texts}))
    blocks = wide_blocks(each, [Block(each, {"value": header}, header) for header in numeric], request)
    if not request.models:
        refuse_doubtful(each, blocks, _doubts(table, numeric))
    return blocks


def _doubts(table: Table, headers: list[str]) -> dict[str, str]:
    """Why a column may be no model, by its header."""
    doubts, kinds = {}, {}
    for header in headers:
        values = _numbers(table, header).parsed(header).values
        values = values[np.isfinite(values)]
        # rf_correct is a model's column where all are named so, and not beside rf.
        is_odd_mark = named_like_truth_or_metric(header) and not all(map(named_like_truth_or_metric, headers))
        if (
            is_odd_mark
            or named_like_bookkeeping(header)
            or recognise(header)
            or plain(header) in (*_METRIC_OF, *_UNNAMED)
        ):
            doubts[header] = "is named like a metric, a parameter, a time or a size"
        elif not len(values):
            doubts[header] = "holds no numbers"
        elif np.isin(values, (0, 1)).all():
            kinds[header] = "ones and zeros"
        else:
            kinds[header] = "fractions" if values.min() >= 0 and values.max() <= 1 else "other numbers"
    usual = max(dict.fromkeys(kinds.values()), key=list(kinds.values()).count, default="")
    return doubts | {header: f"holds {kind}, and others {usual}" for header, kind in kinds.items() if kind != usual}
