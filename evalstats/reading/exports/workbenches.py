"""Tools that train and test models in one step: PyCaret, Orange, and evalstats' own `Run.predictions`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.reading.exports import steps
from evalstats.reading.exports.export import Export, Roles, Spec, has, present, stack, varies
from evalstats.reading.schema import LEVELS
from evalstats.reading.tables.table import match_lines
from evalstats.reading.tables.text import plain

_AVERAGED = {"recall": "Recall", "precision": "Prec.", "f1": "F1"}
# A key's name ends in an underscore where a model has that name.
_RUN_KEYS = {"groups": ["group", "group_"], "time": ["time", "time_"], "weights": ["weight", "weight_"]}


def _pycaret_scores(export: Export, given: Roles) -> Export:
    for split in present(export.table, ["Split"]):
        training = export.table.text(split).where(lambda name: name.casefold() in ("cv-train", "train"))
        if training.all():
            raise steps.only_training(export.table.name)
        text = f"Left out the training scores in {export.table.name}."
        export = export.without(training, Finding("training_scores", text))
    table = export.table
    if not has(table, "Fold|Model") and table.index is not None:  # older versions leave the folds unnamed
        export = replace(export, table=replace(table, index=None)).with_columns({"Fold": table.index})
        export = export.with_roles(fold="Fold")
    export = steps.find_keys(export, export.others("Split"))
    if not export.columns.keys() & set(LEVELS):
        raise steps.only_means(export, "Save pull() after create_model for each model, and pass those files.")
    export = steps.with_metrics(steps.drop_summaries(export), export.others("TT (Sec)"))
    table, (auc, accuracy, recall) = export.table, present(export.table, ["AUC", "Accuracy", "Recall"])
    # PyCaret writes an AUC of 0 for a model that gives no probabilities.
    areas = pd.Series(table.parsed(auc).values)
    models = table.combined([header for role, header in export.columns.items() if role == "model"])
    if (unscored := (areas == 0).groupby(models).transform("all")).any():
        export = export.with_columns({auc: areas.mask(unscored).to_numpy()})
    # Whether it averages over classes depends on its version and the labels. Weighted recall equals accuracy.
    if not np.array_equal(table.parsed(recall).values, table.parsed(accuracy).values):
        return export
    averaged = dict(zip(_AVERAGED, present(table, _AVERAGED.values()), strict=True))
    weighted = {f"{name}_weighted": table.columns[header] for name, header in averaged.items()}
    export = replace(export, metrics={**export.metrics, **{name: name for name in weighted}}).with_columns(weighted)
    if (table.parsed(accuracy).values == 1).all():  # without an error, both readings hold
        return export
    return replace(
        export,
        metrics={name: header for name, header in export.metrics.items() if header not in averaged.values()},
        not_for={
            name: f"PyCaret's {header} in {table.name} is a mean over the classes. Ask for {name}_weighted."
            for name, header in averaged.items()
        },
    )


def _pycaret_predictions(export: Export, given: Roles) -> Export | None:
    """The features come first, then the true class if it was given, then the predictions."""
    table, label = export.table, export.table.require("prediction_label", "column")
    headers, predicted = list(table.columns), set(table.text(label).values)

    def holds_classes(header: str) -> bool:
        values = set(table.text(header).values)
        return predicted <= values and len(values) <= max(len(table) / 2, 2)

    before = headers[: headers.index(label)][-1:]
    # Without scores only the layout shows the tool, and other columns of labels would be other models.
    if not has(table, "prediction_score*"):
        truths = [given["truth"]] if "truth" in given else [h for h in export.others() if holds_classes(h)]
        if headers[-1] != label or truths != before:
            return None
    truth = next(iter(present(table, ["target|truth"]) or before), None)
    if "truth" not in given and truth and truth in export.others() and holds_classes(truth):
        text = f"The true classes were taken from {truth!r}."
        remedy = "If that is a feature, name them with --truth."
        finding = Finding("assumed_truth", text, {"column": truth}, remedy=remedy, level="assumption")
        export = export.with_roles(truth=truth).with_finding(finding)
    if "id" not in export.columns and table.index is not None and table.index.unique:
        return export.with_columns({"row index": table.index}).with_roles(id="row index")
    return export


def _orange(export: Export, given: Roles) -> Export | None:
    """Two more header rows give each column's type and role. A model's column has the type of the class."""
    table = export.table
    if len(table) < 3 or table.lines[1] > 10:
        return None
    top = table.take(np.arange(2))
    kinds, flags = ({header: top.text(header).at(row) for header in table.columns} for row in (0, 1))
    truths = [header for header, flag in flags.items() if flag == "class"]
    metas = [header for header, flag in flags.items() if flag == "meta"]
    models = [header for header in metas if len(truths) == 1 and plain(kinds[header]) == plain(kinds[truths[0]])]
    if not models:
        return None
    text = f"Left out the rows of types and roles in {table.name}."
    finding = Finding("header_rows_left_out", text, {"table": table.name})
    export = export.with_roles(truth=truths[0]).without(np.arange(len(table)) < 2, finding)
    if (fold := export.columns.get("fold")) and "fold" not in given and varies(export.table, fold):
        export = _orange_splits(export, fold, [header for header in table.columns if header not in metas])
    classes = export.table.text(truths[0]).values
    blocks = {
        model: {"prediction": model} | {f"proba_{c}": f"{model} ({c})" for c in classes if f"{model} ({c})" in flags}
        for model in models
    }
    table = stack(export.table, "model", blocks)
    probabilities = {label: f"proba_{label}" for label in classes if f"proba_{label}" in table.columns}
    return replace(export, table=table, probabilities=probabilities).with_roles(model="model", prediction="prediction")


def _orange_splits(export: Export, fold: str, data: list[str]) -> Export:
    """`Fold` also numbers the holdouts of "Random sampling", which have one size and test the same rows again."""
    table, folds = export.table, export.table.text(fold)
    # k holdouts of 1/k each test at most 3/4 as many distinct rows as they have lines. For smaller ones, k-fold is the
    # more cautious reading.
    if np.ptp(folds.counts) > 0 or table.distinct(*data) > 0.75 * len(table):
        return export
    ids = match_lines(table.combined(data), folds.codes)
    export = export.with_columns({"row": ids if len(data) > 1 else np.arange(len(table))})
    return replace(export, design=Design("holdout", repeats=len(folds.values))).with_roles(iteration=fold, id="row")


def _own_run(export: Export, given: Roles) -> Export | None:
    table = export.table
    keys = {"iteration": "iteration", "id": "row", "truth": "truth"}
    if not set(keys.values()) <= table.columns.keys():
        return None
    keys |= {role: name for role, names in _RUN_KEYS.items() for name in names if name in table.columns}
    rows, iterations = table.text(keys["id"]), table.text(keys["iteration"])
    if any("train" in table.text(header).values for header in present(table, ["split"])):
        raise steps.only_training(table.name)
    export = replace(export, columns=keys, wide=True).with_roles(**given)
    if len(iterations.values) == 1 or not rows.unique or "fold" in given:
        return export
    if table.parsed(keys["id"]).values.max() > len(table):  # rows that were never tested
        return replace(export, design=Design("unknown", ordered=True))
    groups = export.columns.get("groups")
    if groups and table.distinct(groups, keys["iteration"]) == table.distinct(groups) == len(iterations.values):
        raise EvalstatsError(
            f"{table.name} holds leave-one-group-out predictions, whose test needs more than a table shows. "
            "Compare the run itself, or score each group as a fold.",
            code="leave_one_out",
            offers=[{"columns": {"fold": keys["iteration"]}}],
        )
    return export


SPECS = [
    Spec("orange", "Orange", "predictions", [], _orange, {"fold": "Fold"}),
    Spec(
        "pycaret",
        "PyCaret",
        "predictions",
        ["prediction_label"],
        _pycaret_predictions,
        {
            "id": "id",
            "repeat": "repeat",
            "fold": "fold",
            "prediction": "prediction_label",
            "confidence": "prediction_score",
        },
        probabilities="prediction_score_",
    ),
    Spec(
        "pycaret",
        "PyCaret",
        "scores",
        ["Accuracy", "AUC", "Recall", "Prec.", "F1", "Kappa"],
        _pycaret_scores,
        {"fold": "Fold", "model": "Model"},
        higher_is_better={"prec.": True},
    ),
    Spec("evalstats", "evalstats", "predictions", [], _own_run),
]
