"""OpenML: a run's predictions.arff, and the table of `list_evaluations`."""

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.reading.exports.columns import has, header_of, prefixed, present, varies
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.models import name_models
from evalstats.reading.tables.table import Table

_HIGHER_IS_BETTER = dict.fromkeys(
    ["predictive_accuracy", "area_under_roc_curve", "kb_relative_information_score"], True
)


def read(table: Table, given: Roles) -> Export | None:
    if has(table, "repeat", "fold", "row_id", "prediction") and (
        has(table, "correct") or prefixed(table, "confidence.")
    ):
        return _predictions(table)
    if has(table, "flow_name", "data_name", "function", "value"):
        roles = present(table, model="flow_name", dataset="data_name", metric="function", value="value")
        table, roles, _ = name_models(table, {**roles, **given}, list(present(table, setup="setup_id").values()))
        return Export("OpenML", "scores", table, roles, higher_is_better=_HIGHER_IS_BETTER)
    return None


def _predictions(table: Table) -> Export:
    if (sample := header_of(table, "sample")) and varies(table, sample):
        raise EvalstatsError(
            f"{table.name} holds a learning curve: each {sample!r} is another amount of training data. "
            "Keep the rows of one."
        )
    roles = present(table, truth="truth") | present(
        table, repeat="repeat", fold="fold", id="row_id", prediction="prediction", truth="correct", model="model"
    )
    folds, repeats = (len(table.text(roles[role]).values) for role in ("fold", "repeat"))
    design = None
    if folds > 1:
        design = Design("kfold", folds=folds, repeats=repeats)
    else:  # a holdout task
        del roles["fold"]
        roles["iteration"] = roles.pop("repeat")
    return Export("OpenML", "predictions", table, roles, prefixed(table, "confidence."), design=design)
