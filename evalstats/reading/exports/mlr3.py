"""mlr3: the `$score()` of a benchmark or a resampling, and a prediction as a table."""

import numpy as np

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, listing
from evalstats.reading.exports.columns import has, header_of, prefixed, present, unclaimed, varies
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.held_out import held_out, only_training
from evalstats.reading.exports.models import find_keys, name_models
from evalstats.reading.identifiers import counts_rows
from evalstats.reading.layouts.extras import without_summaries
from evalstats.reading.layouts.records import holds_numbers
from evalstats.reading.tables.table import Table

_LOSSES = {"bbrier", "ce", "costs", "fdr", "fn", "fnr", "fomr", "fp", "fpr", "logloss", "mbrier"}
_GAINS = {
    "acc", "auc", "bacc", "dor", "fbeta", "mauc_au1p", "mauc_au1u", "mauc_aunp", "mauc_aunu", "mauc_mu", "mcc", "npv",
    "ppv", "prauc", "precision", "recall", "sensitivity", "specificity", "tn", "tnr", "tp", "tpr",
}  # fmt: skip
_HIGHER_IS_BETTER = {f"classif.{name}": name in _GAINS for name in _GAINS | _LOSSES}


def read(table: Table, given: Roles) -> Export | None:
    if has(table, "row_ids", "truth", "response"):
        return _predictions(table, given)
    if has(table, "task_id", "learner_id", "resampling_id"):
        return _scores(table, given)
    return None


def _scores(table: Table, given: Roles) -> Export:
    roles = present(table, model="learner_id", dataset="task_id", iteration="iteration")
    table = without_summaries(table, roles)
    if "iteration" not in roles and not varies(table, roles["dataset"]):
        raise EvalstatsError(
            f"{table.name} holds means over the resamples, and a test needs each resample's score. "
            "Export $score() in place of $aggregate()."
        )
    roles, design = _splits(table, roles)
    others = unclaimed(table, {**roles, **given}, ["nr", "iters", "uhash"])
    metrics, findings = held_out(table, {header: header for header in others if holds_numbers(table, header)})
    # Learners that differ only in their settings may share an id.
    table, roles, _ = name_models(table, {**roles, **given}, list(present(table, number="nr").values()))
    return Export(
        "mlr3",
        "scores",
        table,
        roles,
        metrics=metrics,
        higher_is_better=_HIGHER_IS_BETTER,
        design=design,
        findings=findings,
    )


def _splits(table: Table, roles: dict[str, str]) -> tuple[dict[str, str], Design | None]:
    """Only 'cv' shows its folds. 'repeated_cv' and 'subsampling' number their splits straight through."""
    header = header_of(table, "resampling_id")
    kinds = [kind.casefold() for kind in table.text(header).values] if header else []
    if "insample" in kinds:
        raise only_training(table.name)
    if len(kinds) > 1:
        raise EvalstatsError(f"{table.name} mixes the resamplings {listing(kinds)}. Export one at a time.")
    if "iteration" not in roles:
        return roles, None
    splits = len(table.text(roles["iteration"]).values)
    if kinds == ["bootstrap"]:
        return roles, Design("bootstrap", repeats=splits)
    if kinds not in (["cv"], ["loo"]) or splits < 2:
        return roles, None
    as_folds = {role.replace("iteration", "fold"): header for role, header in roles.items()}
    if "dataset" in roles and np.ptp(table.text(roles["dataset"]).counts) > 0:
        return as_folds, None  # the tasks may differ in their number of folds
    return as_folds, Design("kfold", folds=splits)


def _predictions(table: Table, given: Roles) -> Export:
    roles = present(table, model="resample_result") | present(
        table, id="row_ids", truth="truth", prediction="response", iteration="iteration", model="learner_id"
    )
    probabilities = prefixed(table, "prob.")
    roles, design = _splits(table, find_keys(table, unclaimed(table, roles), {**roles, **given}))
    ids = roles["id"]
    if not roles.keys() & {"model", "iteration", "fold", "seed", "dataset"}:
        # A resampling predicts every row of the task, fold after fold.
        shuffled = counts_rows(table, ids) and (np.diff(table.parsed(ids).values) < 0).any()
        if not table.text(ids).unique or (shuffled and table.parsed(ids).values.min() == 1):
            raise EvalstatsError(
                f"{table.name} seems to pool the predictions of a resampling, and does not say each row's split. "
                'Export rbindlist(lapply(result$predictions(), as.data.table), idcol = "iteration").'
            )
    positive = next(iter(probabilities)) if len(probabilities) == 2 else None
    return Export("mlr3", "predictions", table, roles, probabilities, design=design, positive=positive)
