"""A row per split or data set, and a column per model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import plain_name, recognise
from evalstats.reading.layouts.extras import without_summaries
from evalstats.reading.layouts.headers import names_a_model, names_items, names_metric
from evalstats.reading.layouts.keys import LEVELS, ROLES, find_roles, read_keys, split_number, with_named_rows
from evalstats.reading.layouts.model_columns import MODEL, Sorted, by_model_and_metric, shared_metric, sort_columns
from evalstats.reading.layouts.named_seeds import split_name
from evalstats.reading.layouts.per_row import refuse_predictions
from evalstats.reading.layouts.records import UNNAMED, UNUSED, Records, Values, described, left_out, located, stacked
from evalstats.reading.layouts.request import Request, ask, column_flag
from evalstats.reading.layouts.unused_keys import key_choices, refuse_checkpoints, refuse_repeats
from evalstats.reading.roles import flag
from evalstats.reading.tables.header import is_numbering
from evalstats.reading.tables.table import Table, blank
from evalstats.reading.tables.text import plain, quoted

_MAY_BE_MODELS = ("setting", "metric", "weight", "validation score")


def matches(table: Table, request: Request) -> bool:
    return True


def read(table: Table, request: Request) -> Records:
    table = without_summaries(table, find_roles(table, request))
    keyed = bool(find_roles(table, request).keys() & set(LEVELS))
    index = table.index
    table = with_named_rows(table, request)
    roles = find_roles(table, request)
    others = [header for header in table.columns if header not in roles.values()]
    found = sort_columns(table, others, by_dataset="dataset" in roles)
    named = [header for header, role in found.roles.items() if role in (MODEL, "metric", "in doubt")]
    parts = by_model_and_metric(named) if "metric" not in roles else None
    if parts:
        found = Sorted(found.roles | dict.fromkeys(parts, MODEL), {})
    elif request.models:
        found = _as_requested(table, found, request.models)
    models, shown = found.models, described(table, roles, ()) | found.roles

    refuse_predictions(table, shown, request.models)
    if "value" in request.roles or (not request.models and all(map(names_metric, [*models, *found.doubts]))):
        raise _no_models(table, roles, shown)
    if not keyed:
        refuse_checkpoints(table, shown)
        _refuse_unnamed_rows(table, request, shown, from_index=index is not None and table.index is None)
    refuse_repeats(table, roles if roles.keys() & set(LEVELS) else {}, shown)
    if found.doubts:
        raise _in_doubt(table, found, shown)

    named_metric = shared_metric(models)
    if (
        named_metric
        and recognise(request.metric or "")
        and not request.models
        and plain_name(request.metric or "") != named_metric
    ):
        choices = {flag("metric", named_metric): "if they hold that", flag("models", models): "if those are just names"}
        raise ask(
            table, f"The columns of {table.name} are named after {named_metric}, not {request.metric}.", shown, choices
        )

    keys = located(read_keys(table, roles), table)
    if not roles.keys() & set(LEVELS):
        keys["iteration"] = keys.groupby("metric").cumcount() + 1 if "metric" in keys else np.arange(1, len(table) + 1)
    _refuse_failed_runs(table, roles, models)
    keys = stacked(keys, "model", models)
    if parts:
        keys["metric"] = keys["model"].map(lambda header: parts[header][1])
        keys["model"] = keys["model"].map(lambda header: parts[header][0])
    values = Values.joined([Values.read(table, model) for model in models])
    findings = left_out(table, [header for header in others if header not in models])
    # A model that failed may be named after its setting, as in 'high_lr'.
    maybe = [header for header, role in found.roles.items() if role in _MAY_BE_MODELS]
    if maybe and not request.models:
        text = (
            f"Not taken for models, by their names and values: {listing(quoted(maybe))}. "
            f"To compare them too, pass {flag('models', [*models, *maybe])}."
        )
        findings += (Finding("not_taken_for_models", text, {"columns": maybe}, in_verdict=True),)
    return Records("wide table", keys, {UNNAMED: values}, findings, columns={table.name: shown})


def _as_requested(table: Table, found: Sorted, wanted: Sequence[str]) -> Sorted:
    """A model is a column, or the columns of its seeds."""
    models = []
    for name in wanted:
        seeds = [header for header in found.roles if plain(split_name(header)[0]) == plain(name)]
        if table.find(name) not in found.roles and not seeds:
            raise unknown("model", name, [*found.models, *found.doubts] or list(found.roles))
        models += [header] if (header := table.find(name)) in found.roles else seeds
    rest = {header: UNUSED if role in (MODEL, "in doubt") else role for header, role in found.roles.items()}
    return replace(found, roles=rest | dict.fromkeys(models, MODEL), doubts={})


def _no_models(table: Table, roles: Mapping[str, str], shown: Mapping[str, str]) -> EvalstatsError:
    texts = [header for header, role in shown.items() if role == "text" and len(table.text(header).values) > 1]
    choices = {column_flag("model", header): "if it names the models" for header in texts}
    if table.index is not None:
        choices[column_flag("model", "index")] = "if the column without a header names the models"
    problem = f"{table.name} has no column per model, and no column was taken for the models' names."
    if not choices:
        problem += " If these are the metrics of one model, pass the other models' files with it."
        numeric = [header for header, role in shown.items() if role in (MODEL, "in doubt")]
        choices = {flag("models", numeric): "only if they are models after all"} if len(numeric) > 1 else {}
    return ask(table, problem, {h: "metric" if names_metric(h) else role for h, role in shown.items()}, choices)


def _refuse_unnamed_rows(table: Table, request: Request, shown: Mapping[str, str], *, from_index: bool) -> None:
    """Without keys, rows may be splits, data sets, test items or models, and each calls for another test."""
    models = [header for header, role in shown.items() if role == MODEL]
    texts = [header for header, role in shown.items() if role == "text" and not table.text(header).blank.any()]
    label = next(iter(table.columns)) if from_index else next((h for h in texts if len(table.text(h).values) > 1), None)
    name = "index" if from_index else label
    splits = [ROLES.get(found[0], "model") != "model" for model in models if (found := split_number(model))]
    if sum(splits) == len(models) > 0 or (label and is_numbering(models)):
        problem = f"The columns of {table.name} seem to be splits, not models."
        problem += " If its rows are one model's data sets, pass the other models' files with it."
        raise ask(table, problem, shown, {column_flag("model", name): "if its rows are models"} if name else {})
    items = next(filter(names_items, table.columns), None)
    if items and table.text(items).unique and not table.parsed(items).has_fractions:
        choices = key_choices(table, items, {}) | {
            "--truth NAME": "if a column holds the true classes",
            column_flag("iteration", items): "if they are splits after all",
        }
        raise ask(table, f"The rows of {table.name} seem to be test items, not splits.", shown, choices)
    if label is None or name is None or (request.models and from_index):
        return
    text = table.text(label)
    transposed = text.where(names_a_model).mean() >= 0.5 and not any(map(names_a_model, models))
    if transposed or not (from_index or request.split_rows):
        choices = {column_flag("model", name): "if its rows are models"}
        if text.unique:
            choices[column_flag("dataset", name)] = "if its rows are data sets"
            choices[column_flag("fold", name)] = "if each was held out in turn"
        raise ask(table, f"It is not clear what the rows of {table.name} are.", shown, choices)


def _in_doubt(table: Table, found: Sorted, shown: Mapping[str, str]) -> EvalstatsError:
    reasons = [f"{header!r} {reason}" for header, reason in found.doubts.items()]
    problem = f"It is not clear which columns of {table.name} are models: {'; '.join(reasons[:4])}."
    doubtful = listing(quoted(found.doubts), 4)
    choices = {flag("models", found.models): f"to leave out {doubtful}"} if len(found.models) > 1 else {}
    choices[flag("models", [*found.models, *found.doubts])] = f"to compare {doubtful} too"
    return ask(table, problem, shown, choices)


def _refuse_failed_runs(table: Table, roles: Mapping[str, str], models: Sequence[str]) -> None:
    if roles.keys() - {"dataset"} == {"seed"} and (gaps := [m for m in models if blank(table.columns[m]).any()]):
        raise EvalstatsError(
            f"{gaps[0]!r} has no score for some seeds in {table.name}, and a run that failed must not just drop out. "
            "Fill them in; or, if those were never run, give a row per run, with columns model, seed and score."
        )
