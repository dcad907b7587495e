"""Which columns of a table hold which model's scores on the items."""

from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.metrics.table import recognise
from evalstats.core.spelling import folded
from evalstats.reading import names
from evalstats.reading.options import Options
from evalstats.reading.rules.metrics import UNNAMED, choose_metric
from evalstats.reading.rules.model_names import left_out, runs_in_names
from evalstats.reading.schema import Column, Input, Origin, Role
from evalstats.reading.tables.read import VALUES
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, words


def as_numbers(table: Table, header: str) -> Table:
    """A table of this column, with 1 and 0 for words such as 'correct' and 'False'."""
    column = table.columns[header]
    if isinstance(column, Text) and len(column.values) <= 100:
        column = column.map(lambda value: names.RIGHT_OR_WRONG.get(value.casefold(), value))
    return replace(table, columns={header: column}, index=None)


def could_score(table: Table, header: str) -> bool:
    """Whether a column holds right and wrong, or fractions, as no key does."""
    return _kind(table, header) in ("right or wrong", "fractions") or table.has_fractions(header)


def _kind(table: Table, header: str) -> str | None:
    parsed = as_numbers(table.sample(), header).parsed(header)
    values = parsed.values[np.isfinite(parsed.values)]
    if len(values) <= parsed.foreign.sum():
        return None
    if np.isin(values, (0, 1)).all():
        return "right or wrong"
    return "fractions" if values.min() >= 0 and values.max() <= 1 else "numbers"


def with_item_columns(each: Input, options: Options, *, alone: bool) -> Input:
    if each.is_array:
        if each.table.matrix(VALUES) is not None:
            message = f"{each.table.name} has several columns. Give each item's mean over its samples."
            raise EvalstatsError(message, code="bad_source")
        return each.add(Column(VALUES, Role.VALUE, Origin.DECLARED))
    each = _with_lines_of_one_metric(each, options)
    if Role.VALUE in each.roles:
        return _with_metric(each, each.roles[Role.VALUE])
    if each.export:
        metrics = each.export.metrics
        name = choose_metric(list(metrics), options.metric or each.export.default_metric, required=True)
        return replace(each, metric=name).add(Column(metrics[str(name)], Role.VALUE, Origin.TOOL))
    kinds = {header: kind for header in each.free if (kind := _kind(each.table, header))}
    named = [header for header in kinds if _metric_of(header) != header or recognise(header)]
    has_models = Role.MODEL in each.keys or (
        Role.MODEL in each.roles and each.table.distinct(each.roles[Role.MODEL]) > 1
    )
    if not has_models and (any(map(each.table.find, options.models)) or (alone and len(kinds) > len(named))):
        return _column_per_model(each.without(Role.MODEL), kinds, options)
    headers = [header for header in kinds if options.infer or header == each.table.find(options.metric)]
    if each.table.find(options.metric) not in headers:
        plain_ones = [h for h in headers if not (names.names_measure(h) or _is_answer(h) or names.names_id(h))]
        headers = [header for header in plain_ones if header in named] or plain_ones
    if not headers:
        offers = [{"columns": {"value": header}} for header in list(kinds)[:3]]
        raise EvalstatsError(f"{each.table.name} has no scores. Name their column.", code="no_scores", offers=offers)
    metrics = {_metric_of(header): header for header in reversed(headers)}
    if options.metric and (header := each.table.find(options.metric)) in headers:
        return _with_metric(each.add(Column(header, Role.VALUE)), header)
    header = metrics[str(choose_metric(list(metrics), options.metric, required=True))]
    return _with_metric(each.add(Column(header, Role.VALUE)), header)


def _with_metric(each: Input, header: str) -> Input:
    name = _metric_of(header)
    return replace(each, metric=each.metric or (None if name == UNNAMED else name))


def _metric_of(header: str) -> str:
    return UNNAMED if plain(header) in names.UNNAMED_VALUES else names.MARKS.get(plain(header), header)


def _is_answer(header: str) -> bool:
    return names.names_truth(header) or plain(header) in (*names.LABELS, "answer")


def _with_lines_of_one_metric(each: Input, options: Options) -> Input:
    named = (h for h in each.free if plain(h) in names.METRIC_KEYS and options.infers(Role.METRIC))
    header = each.roles.get(Role.METRIC) or next((h for h in named if not each.table.holds_numbers(h)), None)
    if header is None:
        return each
    metrics = each.table.filled(header)
    chosen = choose_metric(list(metrics.values), options.metric, required=True)
    each = each if Role.METRIC in each.roles else each.add(Column(header, Role.METRIC))
    return replace(each, table=each.table.take(metrics.where(lambda name: name == chosen)), metric=chosen)


def _column_per_model(each: Input, kinds: dict[str, str], options: Options) -> Input:
    if options.models:
        headers = [header for name in options.models for header in _columns_of(each, name)]
    else:
        headers = _choose(each, kinds) if options.infer else []
        numeric = (header for header in each.free if as_numbers(each.table.sample(), header).holds_numbers(header))
        each = each.note(*left_out([header for header in numeric if header not in headers], "models"))
    if not headers:
        message = f"{each.table.name} has no column of scores per model. Name the models."
        raise EvalstatsError(message, code="no_scores", offers=[{"models": list(kinds)}] if kinds else [])
    keys = runs_in_names(headers, options.models, (Role.SEED, Role.REPEAT))
    origin = Origin.DECLARED if options.models else Origin.INFERRED
    return each.add(*(Column(header, Role.VALUE, origin, keys[header]) for header in headers))


def _columns_of(each: Input, name: str) -> list[str]:
    if header := each.table.find(name):
        return [header]
    seeds = [header for header in each.free if folded(names.split_run(header)[0]) == folded(name)]
    if not seeds:
        raise unknown("model", name, each.free)
    return seeds


def _choose(each: Input, kinds: dict[str, str]) -> list[str]:
    """The models' columns hold one kind of number. Words such as 'correct' and 'score' break a tie."""
    table = each.table
    headers = [header for header in kinds if not (len(table) > 4 and table.counts_rows(header))]
    marked = [h for h in headers if any(_metric_of(word) != word or recognise(word) for word in words(h))]
    marked = [header for header in marked if len(words(header)) > 1]
    if len(marked) > 1 and len({kinds[header] for header in marked}) == 1:
        return [
            h
            for h in headers
            if h in marked
            or (
                names.names_model(h)
                and kinds[h] == kinds[marked[0]]
                and not names.names_measure(h)
                and not _is_answer(h)
                and not any(m.startswith(h) for m in marked)
            )
        ]
    for header in headers:
        if names.names_truth(header) and kinds[header] == "right or wrong":
            raise EvalstatsError(
                f"{header!r} could hold the true classes, and the other columns labels and not scores. Say which.",
                code="ambiguous_predictions",
                offers=[{"items": None, "truth": header}, {"drop": [header]}],
            )
    votes = [kinds[header] for header in headers if not names.names_measure(header)] or list(kinds.values())
    usual = max(["right or wrong", "fractions", "numbers"], key=votes.count)
    same = [header for header in headers if kinds[header] == usual]
    if usual == "numbers" or len(same) < 2:  # any number could be a score, so a name breaks the tie
        return [header for header in headers if not names.names_measure(header)] or headers
    return same
