"""R's tools: caret, tidymodels and mlr3."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.exports import steps
from evalstats.reading.exports.export import Export, Roles, Spec, has, header_of, present, stack, varies
from evalstats.reading.schema import LEVELS

_REPEATED = re.compile(r"(Fold\d+)\.(Rep\d+)", re.IGNORECASE)
_CARET_GAINS = (
    "accuracy kappa roc sens spec auc prauc precision recall f f1 sensitivity specificity pos_pred_value "
    "neg_pred_value detection_rate balanced_accuracy"
)
_CARET = {f"{mean}{name}": True for name in _CARET_GAINS.split() for mean in ("", "mean_")} | {"logloss": False}
_YARDSTICK = dict.fromkeys(
    ["sens", "spec", "j_index", "gain_capture", "roc_aunp", "roc_aunu", "pr_auc", "bal_accuracy"], True
) | dict.fromkeys(["mn_log_loss", "brier_class", "classification_cost"], False)
_MLR3_LOSSES = "bbrier ce costs fdr fn fnr fomr fp fpr logloss mbrier"
_MLR3_GAINS = (
    "acc auc bacc dor fbeta mauc_au1p mauc_au1u mauc_aunp mauc_aunu mauc_mu mcc npv ppv prauc precision recall "
    "sensitivity specificity tn tnr tp tpr"
)
_MLR3 = {f"classif.{name}": names is _MLR3_GAINS for names in (_MLR3_GAINS, _MLR3_LOSSES) for name in names.split()}
_UNSUMMARISED = "Export it with summarize = FALSE."


def _prefix(export: Export, header: str) -> str | None:
    """The word that all of a column's values have before their number, as in 'Fold03' or 'Bootstrap07'."""
    matches = [re.fullmatch(r"([a-z]+)\d+", value.casefold()) for value in export.table.text(header).values]
    prefixes = {match[1] if match else None for match in matches}
    return prefixes.pop() if len(prefixes) == 1 else None


def _with_splits(export: Export, split: str, repeat: str | None = None) -> Export:
    """The roles and the design that the names of caret's and rsample's splits state."""
    prefix, names = _prefix(export, split), export.table.text(split).values
    design = None
    if prefix == "fold" and (folds := max(int(name[len(prefix) :]) for name in names)) > 1:
        design = Design("kfold", folds=folds, repeats=len(export.table.text(repeat).values) if repeat else 1)
    elif prefix == "bootstrap":
        design = Design("bootstrap", repeats=len(names))
    elif prefix in ("slice", "training"):  # windows that move forward in time
        design = Design("unknown", ordered=True)
    export = export.with_roles(iteration=None, repeat=repeat or export.columns.get("repeat"))
    return replace(export, design=design).with_roles(**{"fold" if prefix == "fold" else "iteration": split})


def _with_candidates(export: Export, settings: Sequence[str]) -> Export:
    export, used = steps.name_models(steps.find_keys(export, settings), settings)
    return replace(export, searched=bool(used))


def _first_is_positive(export: Export) -> Export:
    return replace(export, positive=next(iter(export.probabilities))) if len(export.probabilities) == 2 else export


def _caret_splits(export: Export) -> Export:
    header = export.table.require("Resample", "column")
    names = export.table.text(header)
    if all(map(_REPEATED.fullmatch, names.values)):
        parts = {"fold": names.map(partial(_REPEATED.sub, r"\1")), "repeat": names.map(partial(_REPEATED.sub, r"\2"))}
        return _with_splits(export.with_columns(parts), "fold", "repeat")
    if _prefix(export, header) == "resample":
        text = f"The splits in {export.table.name} may be bootstrap draws, caret's default, or random splits."
        remedy = 'The tests here do not apply to a bootstrap: after one, train again with method="repeatedcv".'
        export = export.with_finding(Finding("maybe_bootstrap", text, remedy=remedy, level="assumption"))
    return _with_splits(export, header)


def _caret_scores(export: Export, given: Roles) -> Export:
    table = export.table
    metrics = {header: header for header in table.columns if header.casefold() in _CARET}
    by_model: dict[str, dict[str, str]] = {}
    for header in table.columns:
        model, _, metric = header.rpartition("~")
        if model:
            by_model.setdefault(model, {})[metric] = header
    if by_model:
        metrics = {metric: metric for own in by_model.values() for metric in own}
        export = replace(export, table=stack(table, "model", by_model)).with_roles(model="model")
    if "AUC" in metrics and "F" in metrics:  # prSummary's AUC is the area under the precision-recall curve
        metrics["prAUC"] = metrics.pop("AUC")
    export = _caret_splits(steps.drop_summaries(replace(export, metrics=metrics)))
    return _with_candidates(export, export.others("Resample"))


def _caret_predictions(export: Export, given: Roles) -> Export:
    table = export.table
    classes = {label.casefold(): label for h in present(table, ["obs", "pred"]) for label in table.text(h).values}
    export = replace(export, probabilities={classes[h.casefold()]: h for h in table.columns if h.casefold() in classes})
    if has(table, "Resample"):
        export = _caret_splits(export)
    else:  # only leave-one-out has no such column
        export = export.with_columns({"fold": table.text(table.require("rowIndex", "id"))})
        export = replace(export, design=Design("loo")).with_roles(fold="fold")
    return _first_is_positive(_with_candidates(export, export.others("Resample", "weights")))


def _rsample_splits(export: Export) -> Export:
    outer, inner = header_of(export.table, "id"), header_of(export.table, "id2")
    if outer is None or set(export.table.text(outer).values) <= {"train/test split", "validation"}:
        return export.with_roles(iteration=None)
    text = f"Left out the 'Apparent' rows of {export.table.name}, which are training results."
    export = export.without(export.table.text(outer).where("Apparent".__eq__), Finding("training_scores", text))
    names_splits = _prefix(export, outer) in ("fold", "repeat", "bootstrap", "resample", "slice")
    if export.holds == "predictions" and not names_splits and not has(export.table, ".config"):
        return export.with_roles(id=outer)
    return _with_splits(export, inner, outer) if inner else _with_splits(export, outer)


def _tune_candidates(export: Export) -> Export:
    """In a workflow set, `model` is only the kind of model. Candidates go by their parameters, else by `.config`."""
    parameters = [header for header in export.others("id", "n", "std_err") if not header.startswith(".")]
    return _with_candidates(export, [*parameters, *present(export.table, [".config"])])


def _tune_scores(export: Export, given: Roles) -> Export:
    table = export.table
    if not has(table, ".metric"):  # the wide form has the parameters, then `.config` and the splits, then the metrics
        headers = list(table.columns)
        last = max(map(headers.index, present(table, [".config", ".iter", "id", "id2"])))
        export = steps.with_metrics(export, [header for header in export.others() if headers.index(header) > last])
    export = _tune_candidates(_rsample_splits(steps.drop_summaries(export)))
    if not has(table, ".estimate" if has(table, ".metric") else "id") and "dataset" not in export.columns:
        raise steps.only_means(export, _UNSUMMARISED)
    return export


def _tune_predictions(export: Export, given: Roles) -> Export | None:
    table = export.table
    if len(export.probabilities) < 2 and not has(table, ".pred_class|.row|.config"):
        return None
    if has(table, ".row", ".config") and not has(table, "id"):
        raise EvalstatsError(f"{table.name} does not say each row's resample. {_UNSUMMARISED}", code="splits_not_shown")
    export = _first_is_positive(_rsample_splits(export))
    if "truth" not in given:
        # The outcome keeps its own name. A model may never predict some class, but gives each a probability.
        labels = [label for header in present(table, [".pred_class"]) for label in table.text(header).values]
        classes = set(map(str.casefold, export.probabilities or labels))
        fits = classes.issuperset if export.probabilities else classes.issubset
        outcomes = [h for h in export.others() if varies(table, h) and fits(map(str.casefold, table.text(h).values))]
        export = export.with_roles(truth=outcomes[0]) if len(outcomes) == 1 else export
    if not has(table, ".config"):  # from augment, whose other columns are features
        return export
    return _tune_candidates(export)


def _mlr3_splits(export: Export) -> Export:
    """Only 'cv' shows its folds. 'repeated_cv' and 'subsampling' number their splits straight through."""
    table, roles = export.table, export.columns
    kinds = [kind for header in present(table, ["resampling_id"]) for kind in table.text(header).values]
    if len(kinds) > 1:
        raise EvalstatsError(
            f"{table.name} mixes the resamplings {listing(kinds)}. Read one at a time.",
            code="mixed_designs",
            offers=[{"where": {"resampling_id": kind}} for kind in kinds if kind not in ("insample", "bootstrap")],
        )
    kind = "".join(kinds).casefold()
    if kind == "insample":
        raise steps.only_training(table.name)
    splits = len(table.text(roles["iteration"]).values) if "iteration" in roles else 0
    if kind == "bootstrap" and splits:
        return replace(export, design=Design("bootstrap", repeats=splits))
    if kind not in ("cv", "loo") or splits < 2:
        return export
    uneven = "dataset" in roles and np.ptp(table.text(roles["dataset"]).counts) > 0  # tasks may differ in their folds
    return replace(export, design=None if uneven else Design("kfold", folds=splits)).with_roles(fold=roles["iteration"])


def _mlr3_scores(export: Export, given: Roles) -> Export:
    export = steps.drop_summaries(export)
    if not any(role != "dataset" or varies(export.table, h) for role, h in export.columns.items() if role in LEVELS):
        raise steps.only_means(export, "Export $score() in place of $aggregate().")
    export = steps.held_out(steps.with_metrics(_mlr3_splits(export), export.others("nr", "iters", "uhash")))
    return steps.name_models(export, present(export.table, ["nr"]))[0]  # learners with other settings may share an id


def _mlr3_predictions(export: Export, given: Roles) -> Export:
    export = _mlr3_splits(steps.find_keys(export, export.others()))
    table, ids = export.table, export.table.require("row_ids", "id")
    if not export.columns.keys() & {"model", *LEVELS}:
        # A resampling predicts every row of the task, fold after fold.
        numbers = table.parsed(ids).values
        if not table.text(ids).unique or (table.counts_rows(ids) and numbers.min() == 1 and any(np.diff(numbers) < 0)):
            raise EvalstatsError(
                f"{table.name} pools the predictions of a resampling, and does not say each row's split. "
                'Export rbindlist(lapply(result$predictions(), as.data.table), idcol = "iteration").',
                code="splits_not_shown",
            )
    return _first_is_positive(export)


_caret, _tidymodels, _mlr3 = (partial(Spec, name, name) for name in ("caret", "tidymodels", "mlr3"))
_CARET_SCORES = _caret("scores", ["Resample", "*?~?*"], _caret_scores, {"iteration": "Resample"}, None, _CARET)
_TUNE_SCORES = _tidymodels(
    "scores",
    [".metric", ".estimate|std_err", ".estimate|mean"],
    _tune_scores,
    {"model": "wflow_id", "iteration": "id", "metric": ".metric", "value": ".estimate|mean"},
    higher_is_better=_YARDSTICK,
)
SPECS = [
    _caret(
        "predictions",
        ["pred", "obs", "rowIndex"],
        _caret_predictions,
        {"truth": "obs", "prediction": "pred", "id": "rowIndex"},
    ),
    _CARET_SCORES,
    replace(_CARET_SCORES, signature=["Resample", "Accuracy", "Kappa"]),
    replace(_CARET_SCORES, signature=["Resample", "ROC", "Sens", "Spec"]),
    _caret(
        "scores",
        ["AccuracySD|ROCSD", "KappaSD|SensSD"],
        steps.refuse_means('Train with returnResamp = "all", and export $resample in place of $results.'),
    ),
    _TUNE_SCORES,
    _tidymodels(
        "predictions",
        [".pred_*"],
        _tune_predictions,
        {"model": "wflow_id", "prediction": ".pred_class", "id": ".row"},
        probabilities=".pred_",
    ),
    replace(
        _TUNE_SCORES,
        signature=[".config", "|".join(["accuracy", "roc_auc", "kap", "f_meas", "mcc", *_YARDSTICK])],
        columns={"model": "wflow_id", "iteration": "id"},
    ),
    _mlr3(
        "predictions",
        ["row_ids", "truth", "response"],
        _mlr3_predictions,
        {
            "model": "learner_id|resample_result",
            "iteration": "iteration",
            "id": "row_ids",
            "truth": "truth",
            "prediction": "response",
        },
        probabilities="prob.",
    ),
    _mlr3(
        "scores",
        ["task_id", "learner_id", "resampling_id"],
        _mlr3_scores,
        {"model": "learner_id", "dataset": "task_id", "iteration": "iteration"},
        higher_is_better=_MLR3,
    ),
]
