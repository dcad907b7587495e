"""Benchmarks' results: the AutoML benchmark, OpenML and tsml."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.reading.exports import steps
from evalstats.reading.exports.export import Export, Roles, Spec, header_of, present, varies
from evalstats.reading.rules.summaries import without_totals
from evalstats.reading.tables.delimited import Body, read_body
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, spell

_AMLB = dict.fromkeys(["acc", "auc", "auc_ovo", "auc_ovr", "balacc", "f1", "pr_auc", "r2"], True) | dict.fromkeys(
    ["logloss", "max_pce", "mean_pce", "mae", "mse", "msle", "rmse", "rmsle"], False
)
_OPENML = dict.fromkeys(["predictive_accuracy", "area_under_roc_curve", "kb_relative_information_score"], True)
_OPENML_WEIGHTED = {"f_measure": "weighted F1", "precision": "weighted precision", "recall": "weighted recall"}
# Data set, classifier, split, resample and time unit; a line of parameters; a line that starts with the accuracy.
TSML_START = re.compile(
    r"""^(?P<dataset>[^\n,;\t|]*) (?P<mark>[,;\t|]) (?P<model>[^\n]{0,200}?) (?P=mark)
    ["\ ]* (?P<split>test|train|no\ split) ["\ ]* (?P=mark) ["\ ]* (?P<resample>\d+|none) (?:\.0)? ["\ ]* (?P=mark)
    ["\ ]* (?:[a-z]*seconds|n/a) .*\n
    (?:[,;\t|\ ]*\n)* .*\n
    (?:[,;\t|\ ]*\n)* ["\ ]* -?\d .*\n""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_TSML_MODEL = "tsml classifier"


def _amlb(export: Export, given: Roles) -> Export:
    """Every run has its own seed, which is no key. `result` repeats the metric that its task was tuned for."""
    export, _ = steps.name_models(steps.drop_summaries(export), present(export.table, ["constraint", "version"]))
    table, result = export.table, export.table.require("result", "metric")
    metrics, values = {name: header for name in _AMLB if (header := header_of(table, name))}, table.numbers(result)
    scored = ~np.isnan(values)
    same = pd.DataFrame({name: np.isclose(np.abs(values), np.abs(table.numbers(h))) for name, h in metrics.items()})
    if only := next((name for name in metrics if same[name][scored].all()), None):
        return _without_failed_tasks(replace(export, metrics=metrics, default_metric=only), scored)
    export = replace(export, metrics={**metrics, "result": result}, default_metric="result")
    counts = same.groupby(table.text(table.require("task", "column")).codes).transform("sum") if metrics else same
    if column := header_of(table, "metric"):  # later versions name it, and negate losses under names like neg_logloss
        naming = table.text(column)
    elif metrics and counts[scored].any(axis=1).all():  # a run that reports another metric than its task's has failed
        naming = Text.of(counts.idxmax(axis=1))
        scored = same.to_numpy()[np.arange(len(table)), counts.to_numpy().argmax(axis=1)]
    else:
        return _without_failed_tasks(export, scored)
    gains = np.where(scored, np.where(naming.where(_is_loss), -values, values), np.nan)
    export = replace(export, higher_is_better={**_AMLB, "result": True}).with_columns({result: gains})
    export = _without_failed_tasks(export, scored)
    if len(names := sorted(set(naming[scored].values) - {""})) < 2:
        return export
    text = (
        f"'result' is {listing(names, last='or')}, by task, with losses negated. Ranks do not depend on that, "
        "but means and differences over tasks mix these scales."
    )
    return export.with_finding(Finding("mixed_metrics", text, {"metric": "result", "holds": names}, level="assumption"))


def _is_loss(name: str) -> bool:
    known = recognise(name)
    return not (known.higher_is_better if known else _AMLB.get(name, True))


def _without_failed_tasks(export: Export, scored: BoolArray) -> Export:
    """Frameworks run out of time or memory. One that has only some folds of a task is taken to lack that task."""
    keys = {role: header for role, header in export.columns.items() if role in ("model", "dataset", "fold")}
    runs = pd.DataFrame({role: export.table.text(header).cells for role, header in keys.items()})
    if len(keys) < 3 or runs["dataset"].nunique() < 2:
        return export
    needed = runs.groupby("dataset")["fold"].transform("nunique")
    runs["fold"] = runs["fold"].where(scored)
    done = runs.groupby(["model", "dataset"])["fold"].transform("nunique")
    partial = ((done > 0) & (done < needed)).to_numpy()
    failed = [f"{model} on {task}" for model, task in runs[partial][["model", "dataset"]].drop_duplicates().to_numpy()]
    text = (
        f"Left out {counted(len(failed), 'result')} with folds that failed or are missing: {listing(failed, 3)}. "
        "A model whose bad runs failed looks better than it is."
    )
    return export.without(partial, Finding("failed_folds", text, {"results": failed}, level="assumption"))


def _openml_evaluations(export: Export, given: Roles) -> Export:
    return replace(steps.name_models(export, present(export.table, ["setup_id"]))[0], labels=_OPENML_WEIGHTED)


def _openml_predictions(export: Export, given: Roles) -> Export:
    table = export.table
    if (sample := header_of(table, "sample")) and varies(table, sample):
        raise EvalstatsError(
            f"{table.name} holds a learning curve: each {sample!r} is another amount of training data. Read one.",
            code="unequal_training",
            offers=[{"where": {sample: table.text(sample).categorical().categories[-1]}}],
        )
    fold, repeat = present(table, ["fold", "repeat"])
    if not varies(table, fold):  # a holdout task
        return export.with_roles(fold=None, iteration=repeat)
    folds, repeats = len(table.text(fold).values), len(table.text(repeat).values)
    return replace(export, design=Design("kfold", folds=folds, repeats=repeats))


def parse_tsml(name: str, text: str) -> Table:
    """testResample0.csv has three lines about the run, and then a prediction per line."""
    start = TSML_START.search(text)
    if start is None:
        raise EvalstatsError(f"{name} lacks tsml's first three lines. Save it again.", code="broken_export")
    if start["split"].casefold() == "train":
        raise steps.only_training(name)
    body = Body(name, text[start.end() :].encode(), text.count("\n", 0, start.end()) + 1, {"delimiter": start["mark"]})
    width = max((i + 1 for row in body.sample() for i, cell in enumerate(row) if cell), default=0)
    headers = ["actual", "predicted", "", *(f"proba_{label}" for label in range(width - 3))]
    table = without_totals(read_body(body, headers[: max(width, 2)], ()), "actual")
    facts = {_TSML_MODEL: start["model"], "dataset": start["dataset"], "resample": start["resample"]}
    return table.with_columns(
        {header: Text.constant(spell(fact.strip('"')), len(table)) for header, fact in facts.items()}
    )


def _tsml(export: Export, given: Roles) -> Export:
    table, model = export.table, export.table.text(_TSML_MODEL).at(0)
    right = table.parsed("actual").values == table.parsed("predicted").values
    row = table.take(np.arange(1)).with_columns({"accuracy": np.array([right.mean()])})
    keys = {"dataset": "dataset", "iteration": "resample"}
    scores = Export(export.name, export.tool, "scores", row, keys, metrics={"accuracy": "accuracy"}, model=model)
    return replace(export, model=model, as_scores=scores)


SPECS = [
    Spec(
        "amlb",
        "the AutoML benchmark",
        "scores",
        ["task", "framework", "fold", "result"],
        _amlb,
        {"model": "framework", "dataset": "task", "fold": "fold"},
        higher_is_better=_AMLB,
    ),
    Spec(
        "openml",
        "OpenML",
        "predictions",
        ["repeat", "fold", "row_id", "prediction", "correct|confidence.*"],
        _openml_predictions,
        {
            "model": "model",
            "repeat": "repeat",
            "fold": "fold",
            "id": "row_id",
            "truth": "correct|truth",
            "prediction": "prediction",
        },
        probabilities="confidence.",
    ),
    Spec(
        "openml",
        "OpenML",
        "scores",
        ["flow_name", "data_name", "function", "value"],
        _openml_evaluations,
        {"model": "flow_name", "dataset": "data_name", "metric": "function", "value": "value"},
        higher_is_better=_OPENML,
    ),
    Spec(
        "tsml",
        "tsml",
        "predictions",
        [_TSML_MODEL, "actual", "predicted"],
        _tsml,
        {"truth": "actual", "prediction": "predicted", "dataset": "dataset", "iteration": "resample"},
        probabilities="proba_",
    ),
]
