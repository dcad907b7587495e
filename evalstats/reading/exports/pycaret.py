"""PyCaret: the scores per fold from `pull()`, and the table of `predict_model`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.reading.exports.columns import has, header_of, prefixed, present, unclaimed, with_columns
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.models import find_keys
from evalstats.reading.layouts.extras import without_summaries
from evalstats.reading.layouts.records import holds_numbers
from evalstats.reading.tables.table import Table


def read(table: Table, given: Roles) -> Export | None:
    if has(table, "prediction_label"):
        return _predictions(table, given)
    if has(table, "Accuracy", "AUC", "Recall", "Prec.", "F1", "Kappa"):
        return _scores(table, given)
    return None


def _scores(table: Table, given: Roles) -> Export:
    if split := header_of(table, "Split"):
        training = table.text(split).where(lambda name: name.casefold() in ("cv-train", "train"))
        if training.any():
            table = table.take(~training, Finding("training_scores", f"Left out the training scores in {table.name}."))
    if (
        not has(table, "Fold") and not has(table, "Model") and table.index is not None
    ):  # older versions leave it unnamed
        table = replace(table, columns={"Fold": table.index, **table.columns}, index=None)
    roles = present(table, fold="Fold", model="Model")
    roles = find_keys(table, unclaimed(table, roles, ["Split"]), {**roles, **given})
    if not roles.keys() - {"model"}:
        raise EvalstatsError(
            f"{table.name} holds one mean per model, and a test needs each fold's score. "
            "Save pull() after create_model for each model, and pass those files."
        )
    table = without_summaries(table, roles)
    metrics = {header: header for header in unclaimed(table, roles, ["TT (Sec)"]) if holds_numbers(table, header)}
    return Export(
        "PyCaret", "scores", _without_false_auc(table, roles), roles, metrics=metrics, higher_is_better={"prec.": True}
    )


def _without_false_auc(table: Table, roles: Roles) -> Table:
    """PyCaret writes an AUC of 0 for a model that gives no probabilities."""
    header = table.require("AUC", "metric")
    auc = pd.Series(table.parsed(header).values)
    models = table.text(roles["model"]).codes if "model" in roles else np.zeros(len(table))
    unscored = (auc == 0).groupby(models).transform("all")
    return with_columns(table, {header: auc.mask(unscored).to_numpy()}) if unscored.any() else table


def _predictions(table: Table, given: Roles) -> Export:
    """The features come first, then the true class if it was given, then the predictions."""
    roles = present(
        table, prediction="prediction_label", confidence="prediction_score", id="id", fold="fold", repeat="repeat"
    )
    headers = list(table.columns)
    before = (
        list(present(table, target="target", truth="truth").values())
        or headers[: headers.index(roles["prediction"])][-1:]
    )
    predicted = set(table.text(roles["prediction"]).values)
    findings: tuple[Finding, ...] = ()
    if "truth" not in given and before and before[0] not in roles.values():
        values = set(table.text(before[0]).values)
        if predicted <= values and len(values) <= max(len(table) / 2, 2):
            roles["truth"] = before[0]
            text = f"The true classes were taken from {before[0]!r}. If that is a feature, name them with --truth."
            findings = (Finding("assumed_truth", text, {"column": before[0]}, in_verdict=True),)
    if "id" not in roles and table.index is not None and table.index.unique:
        table, roles["id"] = with_columns(table, {"row index": table.index}), "row index"
    return Export("PyCaret", "predictions", table, roles, prefixed(table, "prediction_score_"), findings=findings)
