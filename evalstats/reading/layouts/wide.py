"""A row per split or data set, and a column per model."""

import re

import numpy as np

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.metrics.table import recognise
from evalstats.reading.identifiers import counts_rows
from evalstats.reading.layouts.extras import is_bookkeeping, is_summary, without_summaries
from evalstats.reading.layouts.keys import ROLES, find_roles, read_keys, split_number, with_named_rows
from evalstats.reading.layouts.records import UNNAMED, Records, Values, holds_numbers, left_out, located, stacked
from evalstats.reading.tables.header import is_numbering
from evalstats.reading.tables.table import Table, blank
from evalstats.reading.tables.text import plain, quoted

_TRUTHS = ("truth", "ytrue", "groundtruth", "label", "truelabel", "target", "actual")


def matches(table: Table) -> bool:
    return True


def read(table: Table) -> Records:
    table = without_summaries(table, find_roles(table))
    stated = find_roles(table)
    table = with_named_rows(table)
    roles = find_roles(table)
    others = [header for header in table.columns if header not in roles.values()]
    models = [header for header in others if _is_model(table, header)]
    _refuse_other_tables(table, models, named_rows=not stated and (bool(roles) or len(others) > len(models)))
    keys = located(read_keys(table, roles), table)
    if not roles:
        keys["iteration"] = np.arange(1, len(table) + 1)
    values = Values.joined([Values.read(table, model) for model in models])
    findings = left_out(table, [header for header in others if header not in models])
    if roles.keys() - {"dataset"} == {"seed"} and (gaps := [m for m in models if blank(table.columns[m]).any()]):
        raise EvalstatsError(
            f"{gaps[0]!r} has no score for some seeds in {table.name}, and a run that failed must not just drop out. "
            "Fill them in; or, if those were never run, give a row per run, with columns model, seed and score."
        )
    return Records("wide table", stacked(keys, "model", models), {UNNAMED: values}, findings)


def _is_model(table: Table, header: str) -> bool:
    if is_bookkeeping(header) or is_summary(header) or plain(header) in ("diff", "difference", "delta"):
        return False
    spread = re.fullmatch(r"(.+?)[\W_]+(?:std|sd|stdev|se|sem|var)\W*", header, re.IGNORECASE)
    if spread and any(other != header and other.startswith(spread[1]) for other in table.columns):
        return False
    counter = len(table) > 2 and counts_rows(table, header) and table.parsed(header).values.min() in (0, 1)
    return holds_numbers(table, header) and not counter


def _refuse_other_tables(table: Table, models: list[str], *, named_rows: bool) -> None:
    """Refuse a table whose columns are predictions, metrics or splits, and not models."""
    for header in table.columns:
        if plain(header) in _TRUTHS:
            raise EvalstatsError(
                f"{table.name} has a column {header!r}, so it seems to hold predictions, not scores. "
                f"Pass --truth {header} (in Python, use read_predictions), or remove the column."
            )
    if all(map(recognise, models)):
        raise EvalstatsError(
            f"{table.name} has no column per model among {listing(quoted(table.columns))}. Give it a column of "
            "plain numbers for each model, or a column 'model'. For predictions, pass --truth (read_predictions)."
        )
    splits = [ROLES.get(found[0], "model") != "model" for model in models if (found := split_number(model))]
    if sum(splits) == len(models) or (named_rows and is_numbering(models)):
        raise EvalstatsError(
            f"The columns of {table.name} seem to be splits, not models. If its rows are models, name the first "
            "column 'model'. If they are one model's data sets, pass the other models' files with it."
        )
