"""The AutoML benchmark's results.csv."""

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.reading.exports.columns import has, header_of, present, with_columns
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.models import name_models
from evalstats.reading.layouts.extras import without_summaries
from evalstats.reading.tables.table import Table

_HIGHER_IS_BETTER = dict.fromkeys(["acc", "auc", "auc_ovo", "auc_ovr", "balacc", "f1", "pr_auc"], True) | dict.fromkeys(
    ["logloss", "max_pce", "mean_pce"], False
)


def read(table: Table, given: Roles) -> Export | None:
    if not has(table, "task", "framework", "fold", "result"):
        return None
    # Every run has its own seed, which is no key.
    roles = {**present(table, model="framework", dataset="task", fold="fold"), **given}
    table = without_summaries(table, roles)
    table, roles, _ = name_models(table, roles, list(present(table, limits="constraint", version="version").values()))
    table, findings = _without_failed_tasks(table, roles)
    metrics = {name: header for name in _HIGHER_IS_BETTER if (header := header_of(table, name))}
    result, naming = table.require("result", "metric"), header_of(table, "metric")
    values = table.numbers(result)
    directions = dict(_HIGHER_IS_BETTER)
    default = next(
        (
            name
            for name, header in metrics.items()
            if np.array_equal(np.abs(values), table.numbers(header), equal_nan=True)
        ),
        None,
    )
    if default is None:
        default, metrics["result"] = "result", result
    if default == "result" and naming:
        # Later versions negate losses in `result`, and call them neg_logloss or neg_rmse. Earlier ones do not.
        losses = table.text(naming).where(_is_loss)
        table, directions["result"] = with_columns(table, {result: np.where(losses, -values, values)}), True
        if len(names := sorted(set(table.text(naming).values) - {""})) > 1:
            text = (
                f"'result' is {listing(names, last='or')}, by task, with losses negated. Ranks do not depend on "
                "that, but means and differences over tasks mix these scales."
            )
            findings.append(Finding("mixed_metrics", text, {"metric": "result", "holds": names}, in_verdict=True))
    return Export(
        "the AutoML benchmark",
        "scores",
        table,
        roles,
        metrics=metrics,
        higher_is_better=directions,
        default_metric=default,
        findings=tuple(findings),
    )


def _without_failed_tasks(table: Table, roles: Roles) -> tuple[Table, list[Finding]]:
    """Frameworks run out of time or memory. One that has only some folds of a task is taken to lack that task."""
    runs = pd.DataFrame(
        {role: table.text(roles[role]).cells for role in ("model", "dataset", "fold") if roles.get(role)}
    )
    if len(runs.columns) < 3 or runs["dataset"].nunique() < 2:
        return table, []
    needed = runs.groupby("dataset")["fold"].transform("nunique")
    runs["fold"] = runs["fold"].where(~np.isnan(table.numbers(table.require("result", "metric"))))
    scored = runs.groupby(["model", "dataset"])["fold"].transform("nunique")
    partial = ((scored > 0) & (scored < needed)).to_numpy()
    if not partial.any() or partial.all():
        return table, []
    failed = [f"{model} on {task}" for model, task in runs[partial][["model", "dataset"]].drop_duplicates().to_numpy()]
    text = (
        f"Left out {counted(len(failed), 'result')} with folds that failed or are missing: {listing(failed, 3)}. "
        "A model whose bad runs failed looks better than it is."
    )
    return table.take(~partial), [Finding("failed_folds", text, {"results": failed}, in_verdict=True)]


def _is_loss(name: str) -> bool:
    known = recognise(name)
    return not (known.higher_is_better if known else _HIGHER_IS_BETTER.get(name, name not in ("msle", "rmsle")))
