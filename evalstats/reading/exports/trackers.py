"""Experiment trackers, which have a row per run with its settings and last scores: MLflow, W&B and Optuna."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.reading.exports import steps
from evalstats.reading.exports.export import (
    Export,
    Roles,
    Spec,
    has,
    header_of,
    parse_dictionary,
    prefixed,
    present,
    varies,
)
from evalstats.reading.schema import LEVELS
from evalstats.reading.tables.frames import column_of
from evalstats.reading.tables.table import Column, Table
from evalstats.reading.tables.text import Text, quoted, words

_MLFLOW_OWN = ["Start Time", "Duration", "Run ID", "Name", "Source Type", "Source Name", "User", "Status"]
_WANDB_SIGNS = ["State", "Notes", "User", "Tags", "Created", "Runtime", "Sweep"]
_WANDB_OWN = [
    *_WANDB_SIGNS, "Name", "ID", "Group", "Job Type", "Updated", "End Time", "Hostname", "Description", "Commit",
    "GitHub", "GPU Count", "GPU Type",
]  # fmt: skip
_PROGRESS = {"time", "seconds", "duration", "runtime", "timestamp", "date", "epoch", "step"}


def _mlflow_search(export: Export, given: Roles) -> Export:
    table = export.table
    tags = [header for name, header in prefixed(table, "tags.").items() if not name.casefold().startswith("mlflow.")]
    settings = [*prefixed(table, "params.").values(), *tags]
    name, run, parent = (header_of(table, h) for h in ("tags.mlflow.runName", "run_id", "tags.mlflow.parentRunId"))
    if run and parent and table.text(run).unique:
        # Nested runs, such as a model's folds, take from their parent its name and the settings that they lack.
        parents = pd.Index(table.text(run).cells).get_indexer(pd.Index(table.text(parent).cells))
        for header in settings:
            cells = table.text(header).cells
            inherited = np.where((parents >= 0) & (cells == ""), cells[parents], cells)
            export = export.with_columns({header: Text.of(inherited)})
        if name:
            names = np.where(parents >= 0, table.text(name).cells[parents], "")
            export = export.with_columns({"parent run": Text.of(names)})
    export = replace(export, metrics=prefixed(table, "metrics."))
    return _runs(export, given, settings, name, "status", "parent run")


def _mlflow_download(export: Export, given: Roles) -> Export:
    export, settings = _sort_columns(export, _MLFLOW_OWN)
    return _runs(export, given, settings, header_of(export.table, "Name"), "Status")


def _wandb(export: Export, given: Roles) -> Export | None:
    table = export.table
    # A table of customers may have a Name, a State, Notes and Tags too.
    finished = any("finished" in table.text(header).values for header in present(table, ["State"]))
    signs = len(present(table, _WANDB_SIGNS)) >= 3 and (finished or has(table, "Runtime|Sweep"))
    if not signs and "_wandb" not in table.columns:
        return None
    export, settings = _sort_columns(export, _WANDB_OWN)
    return _runs(export, given, settings, header_of(table, "Name"), "State", "Group")


def unpack_wandb(table: Table) -> Table:
    """In the table that W&B's manual builds from `api.runs`, make a column of each entry of the dictionaries."""
    packed = present(table, ["summary", "config"])
    if len(packed) < 2 or not has(table, "name") or not all(table.text(h).at(0).startswith("{") for h in packed):
        return table
    columns: dict[str, Column] = {"_wandb": Text.constant("", len(table))}
    for header in packed:
        rows = [parse_dictionary(cell or "{}", flatten=True) for cell in table.text(header).cells]
        if None in rows:
            problem = f"{table.cell(header, rows.index(None))}, which is not a dictionary. Export the runs again."
            raise EvalstatsError(problem, code="broken_export")
        columns |= {str(name): column_of(cells) for name, cells in pd.DataFrame(rows).items()}
    return replace(table, columns=columns | {h: cells for h, cells in table.columns.items() if h not in packed})


def _sort_columns(export: Export, own: Sequence[str]) -> tuple[Export, list[str]]:
    """The metrics and the settings of an export that does not mark them. `own` are the tracker's own columns."""
    table = export.table

    def is_metric(header: str) -> bool:
        # A measured number is new in most runs, while a setting recurs.
        measured = table.parsed(header).has_fractions and len(table.text(header).values) > len(table) / 2
        return measured or any(map(recognise, [header, *words(header)]))

    headers = [h for h in export.others(*own) if not h.startswith("_") and _PROGRESS.isdisjoint(words(h)[-1:])]
    export = steps.with_metrics(export, list(filter(is_metric, headers)))
    return export, [header for header in headers if header not in export.metrics]


def _runs(export: Export, given: Roles, settings: Sequence[str], name: str | None, state: str, *groups: str) -> Export:
    """`groups` name the model where no setting does."""
    for header in present(export.table, [state]):
        export = _finished(export, header, name or header)
    export = _keys_in_names(steps.find_keys(export, settings), name, present(export.table, groups))
    table, keys = export.table, [header for role, header in export.columns.items() if role in LEVELS]
    if not keys:
        numbered = [h for h in settings if h not in export.columns.values() and table.holds_numbers(h)]
        likely = [(role, h) for h in numbered for role in ("fold", "seed") if role in h.casefold() and varies(table, h)]
        raise EvalstatsError(
            f"The runs in {table.name} have no fold, seed or data set, and one score per model cannot be tested. "
            "If a column says it, give that column its role.",
            code="only_means",
            offers=[{"columns": {role: header}} for role, header in likely],
        )
    keyless = np.all([table.text(header).blank for header in keys], axis=0)
    text = f"Left out {counted(int(keyless.sum()), 'run')} of {table.name} without {listing(quoted(keys), last='or')}."
    export = export.without(keyless, Finding("runs_without_keys", text, {"runs": int(keyless.sum())}))
    export, used = steps.name_models(steps.held_out(export), [] if "model" in given else settings)
    if not used:
        return export
    text = f"The runs were sorted into models by {listing(quoted(used))}."
    remedy = f"If that is a data set or a repeat, say so, as in --column dataset={used[0]}."
    return export.with_finding(
        Finding("models_from_settings", text, {"columns": used}, remedy=remedy, level="assumption")
    )


def _finished(export: Export, state: str, name: str) -> Export:
    """A run that stopped early has the scores of a half-trained model."""
    table = export.table
    stopped = table.text(state).where(lambda value: value.casefold() not in ("finished", ""))
    if stopped.all():
        raise EvalstatsError(f"No run in {table.name} has finished. Export them when they have.", code="unfinished")
    names = table.text(name).cells[stopped].tolist()
    text = (
        f"Left out {counted(len(names), 'run')} that did not finish: {listing(quoted(names), 4)}. "
        "A model whose bad runs failed looks better than it is."
    )
    return export.without(stopped, Finding("unfinished_runs", text, {"runs": names}, level="assumption"))


def _keys_in_names(export: Export, name: str | None, groups: list[str]) -> Export:
    """Take the keys that no setting gives from run names such as 'forest-fold3'."""
    if name:
        names = export.table.text(name)
        for role in ("repeat", "fold", "seed"):
            pattern = re.compile(rf"[\W_]*(?<![a-z]){role}[\W_]?(\d+)", re.IGNORECASE)
            if names.where(pattern.search).mean() > 0.5:
                if role not in export.columns:
                    numbers, header = names.map(partial(_number, pattern)), f"{role} in {name}"
                    export = export.with_columns({header: numbers}).with_roles(**{role: header})
                names = names.map(partial(pattern.sub, "")).map(lambda rest: rest.strip("-_ /"))
        export, groups = export.with_columns({f"model in {name}": names}), [*groups, f"model in {name}"]
    # Made-up names, which are new in every run, are no models.
    recurring = [h for h in groups if 1 < len(set(export.table.text(h).values) - {""}) <= len(export.table) / 2]
    return export.with_roles(model=recurring[0]) if recurring and "model" not in export.columns else export


def _number(pattern: re.Pattern[str], name: str) -> str:
    found = pattern.search(name)
    return found[1] if found else ""


SPECS = [
    Spec("mlflow", "MLflow", "scores", ["Run ID", "Source Type"], _mlflow_download),
    Spec("mlflow", "MLflow", "scores", ["metrics.*", "run_id|params.*"], _mlflow_search),
    Spec("wandb", "Weights & Biases", "scores", ["Name"], _wandb),
    Spec(
        "optuna",
        "Optuna",
        "scores",
        ["number", "value*", "params_*"],
        steps.refuse_means("Score the best few trials on the same folds, with evaluate or cross_validate."),
    ),
]
