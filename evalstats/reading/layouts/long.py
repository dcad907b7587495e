"""A row per model and split, with a column per metric or a column that names the metric."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.reading.identifiers import counts_rows
from evalstats.reading.layouts.extras import AVERAGES, is_bookkeeping, is_summary, without_summaries
from evalstats.reading.layouts.keys import find_roles, read_keys, with_named_rows
from evalstats.reading.layouts.records import Records, Values, holds_numbers, left_out, located
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain, quoted, words


def matches(table: Table) -> bool:
    return "model" in find_roles(table)


def read(table: Table, model: str | None = None) -> Records:
    """`model` names the one model of a table that does not."""
    table = with_named_rows(without_summaries(table, find_roles(table)))
    roles = find_roles(table)
    keys = located(read_keys(table, roles), table)
    if model:
        keys["model"] = model
    metric_column = next(
        (header for header in table.columns if plain(header) in ("metric", "metricname", "measure")), None
    )
    others = [header for header in table.columns if header not in (*roles.values(), metric_column)]
    scores = [header for header in others if _is_metric(table, header)]
    if not scores:
        raise EvalstatsError(
            f"{table.name} has no column of scores among {listing(quoted(table.columns))}. "
            "Add one that is named after its metric and holds a plain number per row."
        )
    findings = left_out(table, [header for header in others if header not in scores])
    if not roles.keys() - {"model"}:
        if not model:
            text = f"{table.name} has no fold column, so each model's scores pair in their order."
            findings += (Finding("paired_by_order", text, {"table": table.name}, in_verdict=True),)
        _refuse_unknown_key(table, keys["model"], others)
        series = ["model", table.text(metric_column).codes] if metric_column else ["model"]
        keys["iteration"] = keys.groupby(series).cumcount() + 1
    records = Records("long table", keys, {header: Values.read(table, header) for header in scores}, findings)
    return _by_metric(records, table, metric_column) if metric_column else records


def _is_metric(table: Table, header: str) -> bool:
    if recognise(header):
        return True
    spread = is_summary(header) and AVERAGES.isdisjoint(words(header))
    return not (is_bookkeeping(header) or spread) and holds_numbers(table, header)


def _refuse_unknown_key(table: Table, models: pd.Series, headers: list[str]) -> None:
    """Refuse to pair by position if a column of an unknown name seems to be the key."""
    for header in headers:
        text, count = table.text(header), models.nunique()
        once_per_model = len(text.values) * count == len(table) == len(set(zip(models, text.codes, strict=True)))
        whole = not recognise(header) and not table.parsed(header).has_fractions
        if once_per_model and whole and (count > 1 or counts_rows(table, header) or not holds_numbers(table, header)):
            raise EvalstatsError(
                f"{header!r} in {table.name} seems to say which scores belong together. "
                "Rename it to dataset, repeat, fold or seed, whichever it is. For predictions, pass --truth."
            )


def _by_metric(records: Records, table: Table, metric_column: str) -> Records:
    """Spread a column of values over the metrics that the column `metric_column` gives them."""
    headers = [header for header in records.metrics if plain(header) in ("value", "score", "estimate", "result")]
    headers = headers or list(records.metrics)
    if len(headers) > 1:
        raise EvalstatsError(
            f"{table.name} has a column {metric_column!r}. Rename the column of its scores to 'value'."
        )
    values, names = records.metrics[headers[0]], table.filled(metric_column)
    keys = [role for role in records.keys if role not in ("file", "line")]
    # A repeated score gets a row of its own, so that pairing reports it.
    occurrence = records.keys.groupby([*keys, names.codes]).cumcount()
    rows = records.keys.groupby([*keys, occurrence], sort=False).ngroup().to_numpy()
    spread = np.full((len(names.values), rows.max() + 1), np.nan)
    spread[names.codes, rows] = values.numbers
    metrics = {name: replace(values, numbers=numbers) for name, numbers in zip(names.values, spread, strict=True)}
    return replace(records, keys=records.keys[~pd.Index(rows).duplicated()].reset_index(drop=True), metrics=metrics)
