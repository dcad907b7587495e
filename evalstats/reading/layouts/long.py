"""A row per model and split, with a column per metric or a column that names the metric."""

from collections.abc import Mapping, Sequence

from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.reading.column_names import RIGHT_OR_WRONG
from evalstats.reading.layouts.extras import AVERAGES, is_summary, without_summaries
from evalstats.reading.layouts.headers import names_items, suggested_role
from evalstats.reading.layouts.keys import LEVELS, find_roles, read_keys, with_named_rows
from evalstats.reading.layouts.per_row import refuse_stacked_predictions
from evalstats.reading.layouts.records import UNNAMED, Records, Values, described, holds_numbers, left_out, located
from evalstats.reading.layouts.request import Request, ask, column_flag
from evalstats.reading.layouts.unused_keys import refuse_checkpoints, refuse_repeats, refuse_unknown_key
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain, words


def matches(table: Table, request: Request) -> bool:
    return "model" in find_roles(table, request)


def read(table: Table, request: Request, model: str | None = None) -> Records:
    """`model` names the one model of a table that does not."""
    table = with_named_rows(without_summaries(table, find_roles(table, request)), request)
    roles = find_roles(table, request)
    others = [header for header in table.columns if header not in (*roles.values(), request.roles.get("value"))]
    if "value" not in request.roles:
        refuse_stacked_predictions(table, described(table, roles, ()))
    scores = _score_columns(table, roles, others, request)
    shown = described(table, roles, scores)
    findings = left_out(table, [header for header in others if header not in scores])
    keys = located(read_keys(table, roles), table)
    if model:
        keys["model"] = model
    if roles.keys() & set(LEVELS):
        refuse_repeats(table, roles, shown)
    else:
        refuse_checkpoints(table, shown)
        refuse_unknown_key(table, roles, others, shown)
        keys["iteration"] = keys.groupby([key for key in ("model", "metric") if key in keys]).cumcount() + 1
        if not model and keys["iteration"].max() > 1:
            text = (
                f"{table.name} has no fold column, so each model's scores pair in their order. "
                "If a column says which belong together, name it, as in --column fold=NAME."
            )
            findings += (Finding("paired_by_order", text, {"table": table.name}, in_verdict=True),)
    # The user's `value` column is named by metric=, unless its header says what it measures.
    unnamed = "value" in request.roles and request.metric and not recognise(scores[0])
    metrics = {UNNAMED if unnamed else header: Values.read(table, header) for header in scores}
    return Records("long table", keys, metrics, findings, columns={table.name: shown})


def _score_columns(table: Table, roles: Mapping[str, str], others: Sequence[str], request: Request) -> list[str]:
    if "value" in request.roles:
        return [request.roles["value"]]
    scores = [header for header in others if _is_metric(table, header, request.metric)]
    if "metric" in roles:
        scores = [header for header in scores if plain(header) in ("value", "score", "estimate", "result")] or scores
    if not scores or ("metric" in roles and len(scores) > 1):
        numeric = [header for header in others if holds_numbers(table, header)]
        choices = {column_flag("value", header): "if it holds the scores" for header in scores or numeric}
        problem = f"{table.name} has {'several columns' if scores else 'no column'} of scores."
        if any(map(names_items, others)) or any(_says_right_or_wrong(table, header) for header in others):
            choices = {"--items": "if each row is one test item (read_items)"} | choices
        if not choices:
            problem += " Add one that is named after its metric and holds a plain number per row."
        raise ask(table, problem, described(table, roles, scores), choices)
    return scores


def _says_right_or_wrong(table: Table, header: str) -> bool:
    return {value.casefold() for value in table.text(header).values} <= RIGHT_OR_WRONG.keys()


def _is_metric(table: Table, header: str, asked: str | None) -> bool:
    if recognise(header) or plain(header) == plain(asked or ""):
        return True
    spread = is_summary(header) and AVERAGES.isdisjoint(words(header))
    return suggested_role(header) not in ("time or count", "setting") and not spread and holds_numbers(table, header)
