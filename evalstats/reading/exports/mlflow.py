"""MLflow: the table of `search_runs()`, and the CSV that its web page downloads."""

import numpy as np
import pandas as pd

from evalstats.reading.exports.columns import has, header_of, prefixed, with_columns
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.runs import Runs, read_runs, sort_columns
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text

_WEB = ["Start Time", "Duration", "Run ID", "Name", "Source Type", "Source Name", "User", "Status"]
_PARENT = "parent run"


def read(table: Table, given: Roles) -> Export | None:
    if has(table, "Run ID", "Source Type"):
        runs = Runs(*sort_columns(table, _WEB), name=header_of(table, "Name"), state=header_of(table, "Status"))
        return read_runs("MLflow", table, runs, given)
    metrics = prefixed(table, "metrics.")
    if not metrics or not (has(table, "run_id") or prefixed(table, "params.")):
        return None
    tags = [header for name, header in prefixed(table, "tags.").items() if not name.casefold().startswith("mlflow.")]
    settings = [*prefixed(table, "params.").values(), *tags]
    name = header_of(table, "tags.mlflow.runName")
    table = _with_parents(table, settings, name)
    runs = Runs(settings, metrics, name, header_of(table, "status"), header_of(table, _PARENT))
    return read_runs("MLflow", table, runs, given)


def _with_parents(table: Table, settings: list[str], name: str | None) -> Table:
    """Nested runs, such as a model's folds, take from their parent its name and the settings that they lack."""
    run, parent = header_of(table, "run_id"), header_of(table, "tags.mlflow.parentRunId")
    if not (run and parent and table.text(run).unique):
        return table
    parents = pd.Index(table.text(run).cells).get_indexer(pd.Index(table.text(parent).cells))
    nested = parents >= 0
    columns = {}
    for header in settings:
        cells = table.text(header).cells
        columns[header] = Text.of(np.where(nested & (cells == ""), cells[parents], cells))
    if name:
        columns[_PARENT] = Text.of(np.where(nested, table.text(name).cells[parents], ""))
    return with_columns(table, columns)
