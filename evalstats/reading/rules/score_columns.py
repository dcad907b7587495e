"""Which columns of a table hold scores, and whose: each is a model, a metric, a data set or a split."""

import re
from collections.abc import Mapping, Sequence
from math import inf

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, Offer, listing
from evalstats.core.metrics.table import plain_name, recognise
from evalstats.reading import names
from evalstats.reading.names import preferring
from evalstats.reading.options import Options
from evalstats.reading.rules.metrics import UNNAMED, matching_metrics
from evalstats.reading.rules.model_names import declared_headers, headers_of_model, left_out
from evalstats.reading.rules.score_keys import split_in
from evalstats.reading.rules.summaries import doubtful_averages, find_summaries
from evalstats.reading.schema import SPLIT_KEYS, Column, Input, Origin, Role
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain, quoted, words

_FAR = 4  # the ratio of typical scores beyond which a column is out of line
_FAR_IF_NAMED = 2  # the same where its name is that of a time, a size or a spread
_FEWEST_TO_CORRELATE = 8
_UNREAD = re.compile(r"\W*\d*[.,]\d+[^.\d]")  # a score with something after it, which must not just drop out


def with_score_columns(each: Input, options: Options, *, alone: bool) -> Input:
    """`alone` says that there is no other table, so that this one must hold all the models."""
    table = each.table
    knows_model = each.has(Role.MODEL) or not alone
    if Role.VALUE in each.roles and knows_model:
        header = each.roles[Role.VALUE]
        is_named = not each.has(Role.METRIC) and (recognise(header) or not options.metric)
        return _as_metrics(each.without(Role.VALUE), {header if is_named else UNNAMED: header}, Origin.DECLARED)
    if each.export:
        if not knows_model:
            raise _no_models(each, list(each.export.metrics.values()))
        return _as_metrics(each, each.export.metrics, Origin.TOOL)
    if not each.has(Role.MODEL) and any(headers_of_model(name, each.free, _less_metric) for name in options.models):
        return _declared_models(each, options)

    candidates = [header for header in each.free if options.infer or header == table.find(options.metric)]
    numeric = [header for header in candidates if _holds_scores(table, header)]
    splits = {header: split for header in numeric if (split := split_in(header))}
    # Columns called 1, 2, 3 may be models, and those called fold1, fold2 may not.
    if len(splits) > 1 and (knows_model or any(role != Role.ITERATION for role, _ in splits.values())):
        return each.add(*(Column(header, Role.VALUE, keys=dict([split])) for header, split in splits.items()))
    metrics = [h for h in numeric if names.names_scores(h) or plain(h) == plain(options.metric or "")]
    if each.has(Role.MODEL) or (not alone and (metrics or len(numeric) < 2)):
        return _beside_models(each, numeric, metrics, options)
    if each.results or all(recognise(h) or names.names_measure(h) or names.names_value(h) for h in numeric):
        raise _no_models(each, numeric)
    if not alone and not each.has(Role.DATASET) and not any(map(names.names_model, numeric)):
        offers: list[Offer] = [{"models": numeric}, *({"columns": {"value": header}} for header in numeric[:2])]
        message = f"The columns of {table.name} could be models, or metrics of the one model that the file holds."
        raise EvalstatsError(message, code="ambiguous_models", offers=offers)
    return _column_per_model(each, numeric, options)


def _holds_scores(table: Table, header: str) -> bool:
    if names.is_exact_key(header) and not table.has_fractions(header):
        return False  # a key that tells nothing apart
    if table.holds_numbers(header):
        return not (len(table) > 2 and table.counts_rows(header) and table.parsed(header).values.min() in (0, 1))
    return table.text(header).where(_UNREAD.match).mean() > 0.5


def _as_metrics(each: Input, headers: Mapping[str, str], origin: Origin = Origin.INFERRED) -> Input:
    return each.add(*(Column(header, Role.VALUE, origin, {Role.METRIC: name}) for name, header in headers.items()))


def _beside_models(each: Input, numeric: list[str], metrics: list[str], options: Options) -> Input:
    """Where each row is one model's, the columns are metrics, or else data sets."""
    table = each.table
    if each.has(Role.METRIC):
        is_called = (lambda h: plain(h) == "value"), names.names_value, (lambda h: plain(h) == "mean")
        numeric = preferring(numeric, *is_called, table.has_fractions)
    if _may_be_datasets(each, numeric, metrics, options):
        # Data sets differ too much among themselves for values to show that a model's size is none.
        others = [h for h in numeric if not recognise(h) and (names.names_summary(h) or not names.names_measure(h))]
        datasets = _in_line(each, others, options) if len(others) > 1 else others
        out = [header for header in numeric if header not in datasets]
        if len(datasets) > 1:
            return _column_per_dataset(each, datasets, out, options)
        if others == numeric:
            each, numeric = each.note(*left_out(out, "scores")), datasets
    if not numeric or (each.has(Role.METRIC) and len(numeric) > 1):
        raise EvalstatsError(
            f"{table.name} has {'several columns' if numeric else 'no column'} of scores. Name the one to read.",
            code="ambiguous_scores" if numeric else "no_scores",
            offers=[{"columns": {"value": header}} for header in numeric[:3]] or [{"items": True}],
        )
    if each.has(Role.METRIC):
        return _as_metrics(each, {UNNAMED: numeric[0]})
    plausible = preferring(numeric, lambda h: h in metrics or _is_average(h) or not names.names_measure(h))
    return _as_metrics(each, {header: header for header in plausible})


def _may_be_datasets(each: Input, numeric: list[str], metrics: list[str], options: Options) -> bool:
    """True for a table as in a paper: a row per model, and no column that is simply the metric."""
    has_splits = each.has(Role.DATASET, *SPLIT_KEYS)
    if has_splits or each.count([Role.MODEL, Role.SEED, Role.METRIC]) < len(each.table):
        return False
    wanted = metrics
    if options.metric:
        wanted = list(filter(names.names_value, metrics)) or matching_metrics(metrics, options.metric)
    shared = _shared_metric([header for header in numeric if names.metric_in(header)])  # iris_auc, wine_auc
    return not wanted or (shared is not None and not any(map(recognise, wanted)))


def _is_average(header: str) -> bool:
    """True for 'mean', and false for 'mean time'."""
    measures = names.MEASURES & set(words(header))
    return bool(measures) and measures <= names.AVERAGES


def _shared_metric(headers: Sequence[str]) -> str | None:
    """The metric that several names all have beside something else, which is no part such as train or test."""
    qualifiers = {*names.PARTS, *names.SUMMARIES}
    metrics = [metric for rest, metric in map(names.split_metric, headers) if not set(words(rest)) <= qualifiers]
    is_shared = len(metrics) > 1 and len(set(map(plain_name, metrics))) == 1
    return metrics[0] if is_shared and all(map(names.metric_in, headers)) else None


def _column_per_dataset(each: Input, datasets: list[str], out: list[str], options: Options) -> Input:
    keys = {} if options.metric or not (metric := _shared_metric(datasets)) else {Role.METRIC: metric}
    text = f"The columns {listing(quoted(datasets), 4)} were read as data sets."
    text += f" Not taken for data sets: {listing(quoted(out))}." if out else ""
    remedy = f"If they are metrics, they cannot be ranked over; choose one, as in --column value={datasets[0]}."
    each = each.assume("columns_read_as_datasets", text, remedy, table=each.table.name, columns=datasets, left_out=out)
    return each.add(*(Column(header, Role.VALUE, keys={Role.DATASET: header, **keys}) for header in datasets))


def _less_metric(header: str) -> str:
    return names.split_metric(header)[0] or header


def _declared_models(each: Input, options: Options) -> Input:
    headers = declared_headers(options.models, each.free, _less_metric)
    as_named = all(each.table.find(name) for name in options.models)
    return _with_models(each, headers, {} if as_named else _by_metric(headers), options, Origin.DECLARED)


def _column_per_model(each: Input, numeric: list[str], options: Options) -> Input:
    table = each.table
    twins = [header for header in numeric if _has_held_out_twin(header, numeric)]
    numeric = [header for header in numeric if header not in twins]
    by_metric = _by_metric(numeric) if not each.has(Role.METRIC) else {}
    models = list(by_metric) or _in_line(each, numeric, options)
    out = [header for header in numeric if header not in models]
    metric = None if by_metric else _shared_metric(models)
    if metric and recognise(options.metric or "") and plain_name(options.metric or "") != plain_name(metric):
        raise EvalstatsError(
            f"The columns of {table.name} are named after {metric}, not {options.metric}. Say which they hold.",
            code="metric_conflict",
            offers=[{"metric": metric}, {"models": models}],
        )
    each = _with_models(each, models, by_metric, options, Origin.INFERRED, None if options.metric else metric)
    return each.note(*left_out([*out, *twins], "models"), *doubtful_averages(models, "model"))


def _with_models(
    each: Input,
    headers: Sequence[str],
    by_metric: Mapping[str, tuple[str, str]],
    options: Options,
    origin: Origin,
    metric: str | None = None,
) -> Input:
    for header in headers:
        model, own = by_metric.get(header, (header, metric))
        keys = {Role.MODEL: model} | ({Role.METRIC: own} if own else {})
        each = each.add(Column(header, Role.VALUE, origin, keys))
    return each


def _by_metric(headers: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The model and the metric of each column, if the columns are every model with each of several metrics."""
    parts = {header: found for header in headers if (found := names.metric_in(header)) and found[0]}
    parts = {h: part for h, part in parts.items() if names.SPREADS.isdisjoint(words(part[0]))}
    models, metrics = ({part[i] for part in parts.values()} for i in (0, 1))
    return parts if len(metrics) > 1 and len(models) > 1 and len(models) * len(metrics) == len(parts) else {}


def _has_held_out_twin(header: str, headers: Sequence[str]) -> bool:
    """True for forest_train and forest_val beside forest_test."""
    parts = [names.PARTS.get(word, word) for word in words(header)]
    better = {"training": ("test", "validation"), "validation": ("test",)}
    twins = [[*parts[:i], other, *parts[i + 1 :]] for i, part in enumerate(parts) for other in better.get(part, ())]
    return bool(twins) and any([names.PARTS.get(word, word) for word in words(other)] in twins for other in headers)


def _in_line(each: Input, headers: list[str], options: Options) -> list[str]:
    """The rule for a model's scores in docs/reading.md. Values decide, and a name only breaks a tie."""
    cells = np.column_stack([each.table.parsed(header).values for header in headers])
    values = pd.DataFrame(np.where(np.isinf(cells), np.nan, cells), columns=headers)
    named = [h for h in headers if names.names_measure(h) or names.names_training(h) or recognise(h)]
    usual = list(values.columns.drop(named))
    outside, far, unlike = _compare_with_usual(values, usual or named, options)
    kept = [h for h in headers if not (outside[h] or (usual and h in named and unlike[h]))]
    summaries = find_summaries(values[kept].to_numpy().T, kept, are_columns=True) if kept else np.empty(0, bool)
    kept = [header for header, is_summary in zip(kept, summaries, strict=True) if not is_summary]
    doubtful = [header for header in kept if far[header] and not names.names_model(header)]
    if doubtful and len(others := [header for header in kept if header not in doubtful]) > 1:
        raise EvalstatsError(
            f"In {each.table.name}, {doubtful[0]!r} is mostly near {values[doubtful[0]].median():.3g}, and the "
            f"other columns near {values[others].median().median():.3g}. Say whether it holds scores.",
            code="ambiguous_models",
            offers=[{"drop": doubtful}, {"models": kept}],
        )
    needed = 1 if each.has(Role.MODEL) else 2
    return headers if len(kept) < needed and len(usual) > 1 else kept  # reading them all will say what is wrong


def _compare_with_usual(values: pd.DataFrame, usual: list[str], options: Options) -> tuple[pd.Series, ...]:
    """For each column: whether it is outside the metric's range, far from the usual columns, and unlike them."""
    sizes, spreads = values.abs().median(), values.std()
    whole = (values.fillna(0) % 1 == 0).all() & (values.count() > 2) & (spreads > 0)
    usual = preferring(usual, lambda header: not whole[header])
    size, spread, is_count = sizes[usual].median(), spreads[usual].median(), whole & ~whole[usual].any()
    ratios = np.fmax(sizes / size, size / sizes)
    metric = recognise(options.metric or "")
    top = (100 if size > 1 else 1) if metric and metric.bounds[1] == 1 else inf

    # Scores in percent beside fractions, or the reverse, stay, so that reading says that the scales are mixed.
    rescaled = (sizes / 100 if top == 1 else sizes * 100) / size
    other_scale = (top < inf) & rescaled.between(2 / 3, 3 / 2) & ~is_count & (spreads != 0)
    too_small = (top == 100 and size > 20) & (values.max() <= 1)
    outside = (((sizes > top) | too_small) & ~other_scale) | (is_count & (values.max() > top))

    # An error may well be several times another's, but an accuracy seldom is.
    is_like_accuracy = bool(metric and metric.higher_is_better and top < inf)
    far = (ratios > _FAR) & (is_count | is_like_accuracy) & ~other_scale

    is_fixed = (spreads == 0) & (spread > 0) & (sizes != top)
    unlike = (ratios > _FAR_IF_NAMED) | is_count | is_fixed | (spreads > _FAR * spread)
    if len(values) >= _FEWEST_TO_CORRELATE and 1 < len(usual) < values.shape[1]:
        # Hard data sets are hard for every model.
        with np.errstate(invalid="ignore", divide="ignore"):
            related = values.corrwith(values[usual].median(axis=1))
        unlike |= (related < 0.5) & (related[usual].min() > 0.95)
    return outside, far, unlike


def _no_models(each: Input, numeric: Sequence[str]) -> EvalstatsError:
    table = each.table
    texts = [header for header in each.free if not table.holds_numbers(header) and table.distinct(header) > 1]
    offers: list[Offer] = [{"columns": {"model": header}} for header in texts[:3]]
    offers += [{"columns": {"model": "index"}}] if table.index is not None else []
    numeric = [header for header in numeric if names.SPREADS.isdisjoint(words(header))]
    offers += [{"models": list(numeric)}] if len(numeric) > 1 and not (offers or each.export) else []
    return EvalstatsError(
        f"{table.name} has no column per model, and no column of the models' names. If it holds the metrics of one "
        "model, pass the other models' files with it.",
        code="no_models",
        offers=offers,
    )
