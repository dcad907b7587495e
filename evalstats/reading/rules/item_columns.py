"""Which columns of a table hold which model's scores on the items."""

from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.table import plain_name, recognise
from evalstats.core.spelling import match_name
from evalstats.reading import names
from evalstats.reading.names import preferring
from evalstats.reading.options import Options
from evalstats.reading.rules.metrics import UNNAMED, choose_metric, matching_metrics
from evalstats.reading.rules.model_names import declared_headers, left_out, runs_in_names
from evalstats.reading.rules.row_keys import is_row_number
from evalstats.reading.schema import RUN_KEYS, Column, Input, Origin, Role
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
    return kind_of_numbers(table, header) in ("right or wrong", "fractions") or table.has_fractions(header)


def kind_of_numbers(table: Table, header: str) -> str | None:
    """None for a column that is mostly text."""
    parsed = as_numbers(table.sample(), header).parsed(header)
    values = parsed.values[np.isfinite(parsed.values)]
    if len(values) <= parsed.foreign.sum():
        return None
    if np.isin(values, (0, 1)).all():
        return "right or wrong"
    return "fractions" if values.min() >= 0 and values.max() <= 1 else "numbers"


def with_item_columns(each: Input, options: Options, *, alone: bool) -> Input:
    """`alone` says that there is no other table, so that this one must hold all the models."""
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
        name = choose_metric(list(metrics), _wanted(list(metrics), options) or each.export.default_metric)
        return replace(each, metric=name).add(Column(metrics[name], Role.VALUE, Origin.TOOL))
    kinds = {header: kind for header in each.free if (kind := kind_of_numbers(each.table, header))}
    has_model_columns = any(map(each.table.find, options.models)) or (alone and not all(map(_names_metric, kinds)))
    if has_model_columns and not each.names_models:
        return _column_per_model(each.without(Role.MODEL), kinds, options)
    header = _column_of_scores(each, list(kinds), options)
    return _with_metric(each.add(Column(header, Role.VALUE)), header)


def _column_of_scores(each: Input, numeric: list[str], options: Options) -> str:
    """Where each line is one model's: the column that the metric names, or else one that is named like a metric."""
    if options.metric and (header := match_name(options.metric, numeric)):
        return header
    headers = [h for h in numeric if options.infer and _could_be_named_for_scores(h) and not names.names_id(h)]
    if not headers:
        offers = [{"columns": {"value": header}} for header in numeric[:3]]
        raise EvalstatsError(f"{each.table.name} has no scores. Name their column.", code="no_scores", offers=offers)
    metrics = {_metric_of(header): header for header in reversed(preferring(headers, _names_metric))}
    return metrics[choose_metric(list(metrics), _wanted(list(metrics), options))]


def _wanted(held: list[str], options: Options) -> str | None:
    """The metric to pick. Where the table holds no pass@k, that is computed from its usual scores."""
    asked = options.metric or ""
    return None if plain_name(asked).startswith("pass@") and not matching_metrics(held, asked) else options.metric


def _with_metric(each: Input, header: str) -> Input:
    name = _metric_of(header)
    return replace(each, metric=each.metric or (None if name == UNNAMED else name))


def _metric_of(header: str) -> str:
    return UNNAMED if names.names_value(header) else names.MARKS.get(plain(header), header)


def _names_metric(header: str) -> bool:
    return _metric_of(header) != header or recognise(header) is not None


def _could_be_named_for_scores(header: str) -> bool:
    return not (names.names_measure(header) or names.names_answer(header))


def _with_lines_of_one_metric(each: Input, options: Options) -> Input:
    if options.infers(Role.METRIC) and Role.METRIC not in each.roles:
        keys = [header for header in each.free if _is_metric_key(each, header)]
        each = each.add(*(Column(header, Role.METRIC) for header in keys[:1]))
    if Role.METRIC not in each.roles:
        return each
    metrics = each.table.filled(each.roles[Role.METRIC])
    chosen = choose_metric(list(metrics.values), _wanted(list(metrics.values), options))
    return replace(each, table=each.table.take(metrics.where(chosen.__eq__)), metric=chosen)


def _is_metric_key(each: Input, header: str) -> bool:
    if plain(header) not in names.METRIC_KEYS or each.table.holds_numbers(header):
        return False
    tells_lines_apart = Role.ID in each.roles and not each.determines([*RUN_KEYS, Role.ID], header)
    return tells_lines_apart or plain(header) != "measure" or any(map(recognise, each.table.text(header).values))


def _column_per_model(each: Input, kinds: dict[str, str], options: Options) -> Input:
    if options.models:
        headers = declared_headers(options.models, each.free)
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


def _choose(each: Input, kinds: dict[str, str]) -> list[str]:
    """The models' columns hold one kind of number. Words such as 'correct' and 'score' break a tie."""
    headers = [header for header in kinds if not is_row_number(each.table, header)]
    marked = [header for header in headers if len(words(header)) > 1 and any(map(_names_metric, words(header)))]

    def is_further_model(header: str) -> bool:
        is_answer_of_marked = any(other.startswith(header) for other in marked)  # rf beside rf_correct
        is_named = names.names_model(header) and _could_be_named_for_scores(header) and not is_answer_of_marked
        return is_named and kinds[header] == kinds[marked[0]]

    if len(marked) > 1 and len({kinds[header] for header in marked}) == 1:
        return [header for header in headers if header in marked or is_further_model(header)]
    for header in headers:
        if names.is_truth_name(header) and kinds[header] == "right or wrong":
            raise EvalstatsError(
                f"{header!r} could hold the true classes, and the other columns labels and not scores. Say which.",
                code="ambiguous_predictions",
                offers=[{"items": None, "truth": header}, {"drop": [header]}],
            )
    plausible = preferring(headers, lambda header: not names.names_measure(header))
    usual = max(["right or wrong", "fractions", "numbers"], key=[kinds[header] for header in plausible].count)
    same = [header for header in headers if kinds[header] == usual]
    return plausible if usual == "numbers" or len(same) < 2 else same  # any number could be a score
