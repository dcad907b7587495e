"""tidymodels: `collect_metrics` and `collect_predictions`, of a workflow set, a tuning run or one fit."""

from collections.abc import Sequence
from dataclasses import replace

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.reading.exports.columns import has, header_of, prefixed, present, unclaimed
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.models import find_keys, name_models
from evalstats.reading.exports.resamples import prefix_of, read_splits
from evalstats.reading.layouts.extras import without_summaries
from evalstats.reading.tables.table import Table

_HIGHER_IS_BETTER = dict.fromkeys(
    ["sens", "spec", "j_index", "gain_capture", "roc_aunp", "roc_aunu", "pr_auc", "bal_accuracy"], True
) | dict.fromkeys(["mn_log_loss", "brier_class", "classification_cost"], False)
_ONE_TEST_SET = {"train/test split", "validation"}
_SPLITS = {"fold", "repeat", "bootstrap", "resample", "slice"}


def read(table: Table, given: Roles) -> Export | None:
    if has(table, ".metric", ".estimate") or has(table, ".metric", "mean", "std_err"):
        return _scores(table, given)
    if prefixed(table, ".pred_"):
        return _predictions(table, given)
    return None


def _scores(table: Table, given: Roles) -> Export:
    table, roles, design = _splits(without_summaries(table, present(table, iteration="id")))
    roles |= present(table, metric=".metric", value="mean") | present(table, value=".estimate")
    export = _with_models(Export("tidymodels", "scores", table, roles, design=design), given, ["n", "std_err"])
    if not has(table, ".estimate") and "dataset" not in export.columns:
        raise EvalstatsError(
            f"{table.name} holds means over the resamples, and a test needs each resample's score. "
            "Export collect_metrics(results, summarize = FALSE)."
        )
    return replace(export, higher_is_better=_HIGHER_IS_BETTER)


def _predictions(table: Table, given: Roles) -> Export:
    if has(table, ".row", ".config") and not has(table, "id"):
        raise EvalstatsError(
            f"{table.name} does not say which resample each prediction is from. "
            "Export collect_predictions(results, summarize = FALSE)."
        )
    table, roles, design = _splits(table)
    roles |= present(table, prediction=".pred_class", id=".row")
    probabilities = {
        label: header for label, header in prefixed(table, ".pred_").items() if header not in roles.values()
    }
    if "truth" not in given:
        classes = set(map(str.casefold, probabilities or table.text(roles["prediction"]).values))
        outcomes = [
            header
            for header in unclaimed(table, roles, probabilities.values())
            if _is_outcome(set(map(str.casefold, table.text(header).values)), classes, complete=bool(probabilities))
        ]
        if len(outcomes) == 1:
            roles["truth"] = outcomes[0]
    positive = next(iter(probabilities)) if len(probabilities) == 2 else None
    export = Export("tidymodels", "predictions", table, roles, probabilities, design=design, positive=positive)
    if not has(table, ".config"):  # from augment, whose other columns are features
        return export
    return _with_models(export, given, list(probabilities.values()))


def _is_outcome(values: set[str], classes: set[str], *, complete: bool) -> bool:
    """The outcome keeps its own name. A model may never predict some class, but gives each a probability."""
    return len(values) > 1 and (values <= classes if complete else classes <= values)


def _splits(table: Table) -> tuple[Table, dict[str, str], Design | None]:
    outer, inner = header_of(table, "id"), header_of(table, "id2")
    if outer is None or set(table.text(outer).values) <= _ONE_TEST_SET:
        return table, {}, None
    apparent = table.text(outer).where("Apparent".__eq__)
    if apparent.any() and not apparent.all():
        text = f"Left out the 'Apparent' rows of {table.name}, which are training results."
        table = table.take(~apparent, Finding("training_scores", text))
    if not has(table, ".config") and prefix_of(table, outer) not in _SPLITS and prefixed(table, ".pred_"):
        return table, {"id": outer}, None
    return table, *(read_splits(table, inner, outer) if inner else read_splits(table, outer))


def _with_models(export: Export, given: Roles, claimed: Sequence[str]) -> Export:
    """In a workflow set, `model` is only the kind of model. Candidates go by their parameters, else by `.config`."""
    table = export.table
    roles = {**export.columns, **present(table, model="wflow_id"), **given}
    others = [header for header in unclaimed(table, roles, ["id", *claimed]) if not header.startswith(".")]
    settings = [*others, *present(table, config=".config").values()]
    table, roles, used = name_models(table, find_keys(table, others, roles), settings)
    return replace(export, table=table, columns=roles, searched=bool(used))
