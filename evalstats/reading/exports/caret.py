"""caret: `resamples(models)$values`, `model$resample` and `model$pred`."""

import re
from dataclasses import replace
from functools import partial

from evalstats.core.design import Design
from evalstats.core.findings import Finding
from evalstats.reading.exports.columns import has, header_of, present, stack_models, unclaimed
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.models import find_keys, name_models
from evalstats.reading.exports.resamples import prefix_of, read_splits
from evalstats.reading.layouts.extras import without_summaries
from evalstats.reading.tables.table import Table

_REPEATED = re.compile(r"(Fold\d+)\.(Rep\d+)", re.IGNORECASE)
_GAINS = [
    "accuracy", "kappa", "roc", "sens", "spec", "auc", "prauc", "precision", "recall", "f", "f1", "sensitivity",
    "specificity", "pos_pred_value", "neg_pred_value", "detection_rate", "balanced_accuracy",
]  # fmt: skip
_HIGHER_IS_BETTER = {f"{mean}{name}": True for name in _GAINS for mean in ("", "mean_")} | {"logloss": False}


def read(table: Table, given: Roles) -> Export | None:
    if has(table, "pred", "obs", "rowIndex"):
        return _predictions(table, given)
    if not has(table, "Resample"):
        return None
    by_model: dict[str, dict[str, str]] = {}
    for header in table.columns:
        model, _, metric = header.rpartition("~")
        if model:
            by_model.setdefault(model, {})[metric] = header
    if by_model:
        metrics = list(dict.fromkeys(metric for own in by_model.values() for metric in own))
        return _scores(stack_models(table, by_model), {"model": "model", **given}, metrics)
    if has(table, "Accuracy", "Kappa") or has(table, "ROC", "Sens", "Spec"):
        metrics = [header for header in table.columns if header.casefold() in _HIGHER_IS_BETTER]
        return _scores(table, given, metrics)
    return None


def _scores(table: Table, given: Roles, metrics: list[str]) -> Export:
    table, roles, design, findings = _splits(without_summaries(table, present(table, iteration="Resample")))
    others = unclaimed(table, roles, ["Resample", *metrics])
    table, roles, settings = name_models(table, find_keys(table, others, {**roles, **given}), others)
    names = {header: header for header in metrics}
    if "AUC" in names and "F" in names:  # prSummary's AUC is the area under the precision-recall curve
        names["prAUC"] = names.pop("AUC")
    return Export(
        "caret",
        "scores",
        table,
        roles,
        metrics=names,
        higher_is_better=_HIGHER_IS_BETTER,
        design=design,
        searched=bool(settings),
        findings=findings,
    )


def _predictions(table: Table, given: Roles) -> Export:
    table, roles, design, findings = _splits(table)
    roles |= present(table, truth="obs", prediction="pred", id="rowIndex")
    classes = {label.casefold(): label for role in ("truth", "prediction") for label in table.text(roles[role]).values}
    probabilities = {classes[key]: header for header in table.columns if (key := header.casefold()) in classes}
    others = unclaimed(table, roles, ["Resample", "weights", *probabilities.values()])
    if "fold" not in roles and "iteration" not in roles:  # only leave-one-out has no Resample column
        roles["fold"], design = roles["id"], Design("loo")
    table, roles, settings = name_models(table, find_keys(table, others, {**roles, **given}), others)
    return Export(
        "caret",
        "predictions",
        table,
        roles,
        probabilities,
        design=design,
        positive=next(iter(probabilities)) if len(probabilities) == 2 else None,
        searched=bool(settings),
        findings=findings,
    )


def _splits(table: Table) -> tuple[Table, dict[str, str], Design | None, tuple[Finding, ...]]:
    header = header_of(table, "Resample")
    if header is None:
        return table, {}, None, ()
    names = table.text(header)
    if all(map(_REPEATED.fullmatch, names.values)):
        parts = {"fold": names.map(partial(_REPEATED.sub, r"\1")), "repeat": names.map(partial(_REPEATED.sub, r"\2"))}
        others = {name: cells for name, cells in table.columns.items() if name != header}
        table = replace(table, columns=others | parts)
        return table, *read_splits(table, "fold", "repeat"), ()
    findings: tuple[Finding, ...] = ()
    if prefix_of(table, header) == "resample":
        text = (
            f"caret gives the names in {table.name} both to bootstrap draws, its default, and to random splits. "
            'The tests here are for random splits or folds: after a bootstrap, train again with method="repeatedcv".'
        )
        findings = (Finding("maybe_bootstrap", text, in_verdict=True),)
    return table, *read_splits(table, header), findings
