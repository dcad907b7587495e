"""Results that come one model at a time: files, DataFrames, vectors, or what cross_validate returns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.metrics.table import recognise
from evalstats.reading.exports.tools import recognise_export
from evalstats.reading.layouts import across, exported, long
from evalstats.reading.layouts.cells import with_plain_numbers
from evalstats.reading.layouts.extras import without_training_rows
from evalstats.reading.layouts.keys import LEVELS, ROLES, find_roles
from evalstats.reading.layouts.records import UNNAMED, Records, Values, by_metric
from evalstats.reading.layouts.request import Request
from evalstats.reading.tables.frames import read_frame
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, words


def read(tables: Mapping[str, Table], request: Request, layout: str, suffix: str | None = None) -> Records:
    """`suffix` is the end that the files' names share, which may name the metric; None if the user named the models."""
    parts = {
        model: _read_one(model, table, request, named=suffix is None)
        for model, table in _by_index(tables, request).items()
    }
    levels = {model: [level for level in LEVELS if level in part.keys] for model, part in parts.items()}
    first_model = next(iter(parts))
    for model in parts:
        if levels[model] != levels[first_model]:
            raise EvalstatsError(
                f"The scores of {first_model!r} go by {listing(levels[first_model])}, but those of {model!r} by "
                f"{listing(levels[model])}. Give every model the same key columns."
            )
    names = {name.casefold(): name for part in reversed(parts.values()) for name in part.metrics}
    metrics = {name: _gather(name, parts) for name in names.values()}
    if list(metrics) == [UNNAMED]:
        metrics = {_metric_in(suffix or ""): metrics[UNNAMED]}
    keys = pd.concat([part.keys for part in parts.values()], ignore_index=True)
    findings = tuple(dict.fromkeys(finding for part in parts.values() for finding in part.findings))
    columns = {name: roles for part in parts.values() for name, roles in part.columns.items()}
    maximised = all(map(_test_columns, tables.values()))
    return replace(
        parts[first_model],
        layout=layout,
        keys=keys,
        metrics=metrics,
        findings=findings,
        maximised=maximised,
        columns=columns,
    )


def as_table(model: str, results: object) -> Table:
    """A vector of scores, or a mapping of metric to vector."""
    name = f"the scores of {model!r}"
    vectors = dict(results) if isinstance(results, Mapping) else {UNNAMED: results}
    vectors = {key: vector for key, vector in vectors.items() if key not in ("estimator", "indices")}
    try:
        frame = pd.DataFrame(vectors)
    except (ValueError, TypeError):
        raise EvalstatsError(f"Cannot read {name}. Give one vector of numbers, with a score per split.") from None
    # Spelled out, a missing score is not dropped as an empty row.
    return read_frame(name, frame.astype(object).where(frame.notna(), "NaN"))


def _is_keyed(table: Table) -> bool:
    return any(ROLES.get(plain(header), "model") != "model" for header in table.columns) or across.has_split_columns(
        table
    )


def _by_index(tables: Mapping[str, Table], request: Request) -> Mapping[str, Table]:
    """Rows without keys pair by their index if all models have the same one, as in pandas, and else by position."""
    indexes = [Text.of(np.arange(len(table))) if table.index is None else table.index for table in tables.values()]
    shared = all(index.unique and set(index.values) == set(indexes[0].values) for index in indexes)
    keyed = request.roles.keys() & set(LEVELS) or any(map(_is_keyed, tables.values()))
    if keyed or not shared:
        return tables
    return {
        model: table.take(np.argsort(index.categorical().codes))
        for (model, table), index in zip(tables.items(), indexes, strict=True)
    }


def _read_one(model: str, table: Table, request: Request, *, named: bool) -> Records:
    table, request = replace(request, models=()).resolve(table)
    if export := recognise_export(table, request.roles):
        return exported.read(export, request, model if named else export.model or model)
    table = with_plain_numbers(without_training_rows(table), request)
    header = find_roles(table, request).get("model")
    if header and len(table.text(header).values) > 1:
        raise EvalstatsError(
            f"{table.name} holds several models, but each of several files must hold one. "
            "Join the files into one table with the columns model and dataset."
        )
    layout = across if across.has_split_columns(table) else long
    records = by_metric(layout.read(table, request, model))
    if tested := _test_columns(table):
        metrics = {
            header.removeprefix("test_"): records.metrics[header] for header in tested if header in records.metrics
        }
        return replace(records, metrics=metrics, findings=() if table.path is None else records.findings)
    return records


def _test_columns(table: Table) -> Sequence[str]:
    """The test scores among the results of cross_validate."""
    return [header for header in table.columns if header.startswith("test_")] if "fit_time" in table.columns else []


def _gather(metric: str, parts: Mapping[str, Records]) -> Values:
    def of(model: str, part: Records) -> Values:
        names = [name for name in part.metrics if name.casefold() == metric.casefold()]
        problem = f"{model!r} has no {metric!r}, only {listing(part.metrics)}. Give every model the same metrics."
        return part.metrics[names[0]] if names else Values(np.full(len(part.keys), np.nan), problem=problem)

    return Values.joined([of(model, part) for model, part in parts.items()])


def _metric_in(suffix: str) -> str:
    """The longest end of the suffix that names a metric."""
    parts = words(suffix)
    return next(filter(recognise, ("_".join(parts[i:]) for i in range(len(parts)))), UNNAMED)
