"""A row per model and a column per data set, as papers print them."""

from evalstats.core.errors import listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.reading.layouts.extras import PARTS, without_summaries
from evalstats.reading.layouts.headers import suggested_role
from evalstats.reading.layouts.keys import LEVELS, find_roles, read_keys
from evalstats.reading.layouts.model_columns import name_hints, plainly_no_model
from evalstats.reading.layouts.records import UNNAMED, UNUSED, Records, Values, described, left_out, located, stacked
from evalstats.reading.layouts.request import Request, ask, column_flag
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain, quoted


def matches(table: Table, request: Request) -> bool:
    roles = find_roles(table, request)
    if "model" not in roles or "value" in request.roles or roles.keys() & set(LEVELS) - {"seed"}:
        return False
    rows = zip(*(table.text(header).codes for header in roles.values()), strict=True)
    datasets = _datasets(table, roles)
    asked = plain(request.metric or "")
    # Beside a seed or a metric, one column of scores makes this a long table.
    scored = any(recognise(h) or plain(h) in (asked, "score", "value", "result") for h in table.columns)
    scored = scored or any(plain(header) in PARTS for header in datasets)
    return len(set(rows)) == len(table) and len(datasets) > 1 and not scored and (asked != "" or "seed" not in roles)


def read(table: Table, request: Request) -> Records:
    roles = find_roles(table, request)
    # A row called 'Mean' is a summary even under `model`, since it has no other key to lack.
    table = without_summaries(table, {role.replace("model", "row"): header for role, header in roles.items()})
    datasets = _datasets(table, roles)
    shown = described(table, roles, ()) | dict.fromkeys(datasets, "data set")
    if "seed" in roles and not recognise(request.metric or ""):
        choices = {column_flag("value", header): "if it holds the scores" for header in datasets}
        raise ask(table, f"{table.name} has several columns of scores.", shown, choices)
    _refuse_other_scales(table, datasets, shown, request)
    keys = stacked(located(read_keys(table, roles), table), "dataset", datasets)
    values = Values.joined([Values.read(table, header) for header in datasets])
    text = (
        f"The columns {listing(quoted(datasets), 4)} were read as data sets. If they are metrics, they cannot be "
        f"ranked over; choose one, as in {column_flag('value', datasets[0])}."
    )
    if unused := [header for header in table.columns if shown[header] == UNUSED and suggested_role(header)]:
        text += f" By their names, {listing(quoted(unused))} were not; rename any that is a data set."
    findings = (
        *left_out(table, [header for header in table.columns if shown[header] == UNUSED]),
        Finding("columns_read_as_datasets", text, {"table": table.name, "columns": datasets}, in_verdict=True),
    )
    return Records("table with a row per model", keys, {UNNAMED: values}, findings, columns={table.name: shown})


def _refuse_other_scales(table: Table, datasets: list[str], shown: dict[str, str], request: Request) -> None:
    """A column of counts beside fractions is no data set, and would pass for percentages."""
    metric = recognise(request.metric or "")
    if metric is None or metric.bounds[1] != 1 or not metric.higher_is_better:
        return
    above_one = [header for header in datasets if (table.parsed(header).values > 1).any()]
    fractions = [header for header in datasets if header not in above_one]
    if above_one and fractions:
        problem = (
            f"The columns of {table.name} cannot all be {request.metric} on data sets: there are values above 1 in "
            f"{listing(quoted(above_one), 4)}, and none in {listing(quoted(fractions), 4)}. "
            "Remove those that hold something else, or put all on one scale."
        )
        choices = {column_flag("value", header): "if only that holds the scores" for header in fractions[:3]}
        raise ask(table, problem, shown | dict.fromkeys(above_one, "in doubt"), choices)


def _datasets(table: Table, roles: dict[str, str]) -> list[str]:
    """The columns of scores, without summaries and facts about the models, such as their size."""
    headers = [
        header for header in table.columns if header not in roles.values() and not plainly_no_model(table, header)
    ]
    hints = name_hints(headers)
    return [header for header in headers if header not in hints]
