"""Which columns of a table of scores are keys: a key has both the name and the values of one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, Offer, listing
from evalstats.core.findings import Finding, Level
from evalstats.reading import names
from evalstats.reading.declared import INDEX, with_column, with_joined_key
from evalstats.reading.options import Options
from evalstats.reading.rules.summaries import without_summaries
from evalstats.reading.schema import LEVELS, RUN_KEYS, SPLIT_KEYS, Column, Input, Role
from evalstats.reading.tables.numbers import first_number, is_failure, is_number
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, natural, plain, quoted, words

KEYS = (*RUN_KEYS, Role.METRIC)
_FIRST_TO_GO = (Role.ITERATION, Role.REPEAT, Role.SEED, Role.DATASET, Role.METRIC, Role.MODEL, Role.FOLD)
_FOLD_AND_REPEAT = re.compile(r"Fold(\d+)\.Rep(\d+)")
_NUMBERED_NAME = re.compile(r"(.+?)[\W_]+(?:fold[\W_]*)?(\d+)", re.IGNORECASE)


def with_score_keys(each: Input, options: Options, *, alone: bool) -> Input:
    each = replace(each, table=_with_plain_numbers(each))
    if not options.infer:
        return each
    metrics = each.export.metrics.values() if each.export else ()
    claims = {
        header: role for header in each.free if header not in metrics and (role := _claimed_role(each, header, options))
    }
    roles = {**{role: header for header, role in claims.items() if names.is_exact_key(header)}, **each.roles}
    each = replace(each, table=without_summaries(each.table, roles))
    for role, headers in _needed(each, claims).items():
        each = with_joined_key(each, role, headers)
    each = _with_unnamed_keys(each, options, alone=alone)
    return _with_folds_in_names(each, options)


def _with_plain_numbers(each: Input) -> Table:
    """The table with only the first number of cells such as '85.3 ± 0.4'."""
    table, columns, spreads = each.table, {}, []
    for header, column in table.columns.items():
        is_key = header in each.headers(*KEYS) or plain(header) in names.KEY_NAMES
        if is_key or not isinstance(column, Text) or not table.parsed(header).foreign.any():
            continue
        bare = column.map(first_number)
        is_mostly_numbers = bare.where(is_number).sum() > (~bare.blank).sum() / 2
        others = [cell for cell in bare.values if cell and not is_failure(cell)]
        if is_mostly_numbers or (others and all(is_number(cell) and not cell.isdecimal() for cell in others)):
            columns[header] = bare
            spreads += [header] if column.where(re.compile(r"[±(\[]|\+/?-|\\pm").search).any() else []
    if not spreads:
        return table.with_columns(columns)
    text = f"In {listing(quoted(spreads))}, only the first number of each cell was read; what follows it is unused."
    finding = Finding("spreads_left_out", text, {"table": table.name, "columns": spreads})
    return replace(table.with_columns(columns), findings=(*table.findings, finding))


def _claimed_role(each: Input, header: str, options: Options) -> Role | None:
    """The key that a column's name or values suggest, if that role is still open."""
    table = each.table
    if header in map(table.find, options.models) and table.holds_numbers(header):
        return None
    if plain(header) in names.METRIC_KEYS:
        role = None if table.holds_numbers(header) else Role.METRIC
    elif table.has_fractions(header):  # the scores of a model called 'benchmark', unless they are versions such as 1.5
        are_versions = plain(header) == Role.MODEL and table.distinct(header) <= len(table) / 2
        role = names.key_role(header) if are_versions or plain(header) == Role.DATASET else None
    else:
        role = _role_in_values(table.columns[header]) or names.key_role(header)
    return role if role and options.infers(role) and not each.has(role) else None


def _role_in_values(column: object) -> Role | None:
    """Values such as 'Fold01' and 'Repeat2' say what they are."""
    if not isinstance(column, Text):
        return None
    prefixes = [found[0] if (found := names.split_number(value)) else None for value in column.values[:50]]
    usual = max(prefixes, key=prefixes.count)
    role = names.KEY_NAMES.get(usual or "")
    return role if role in (*SPLIT_KEYS, Role.SEED) else None


def _needed(each: Input, claims: dict[str, Role]) -> dict[Role, list[str]]:
    """The claimed keys that tell rows apart, or that describe the table. The least likely is the first to go."""
    table, kept = each.table, dict(claims)
    has_metrics = any(map(names.names_scores, table.columns)) or bool(each.results)
    models = [*each.headers(Role.MODEL), *(header for header, role in claims.items() if role == Role.MODEL)]
    models_repeat = any(table.distinct(header) < len(table) for header in models)

    def likelihood(header: str) -> tuple[bool, bool, bool, int, bool]:
        role, counts = claims[header], np.bincount(table.codes(header))
        is_note = counts.max() == 1 and (models_repeat or (role == Role.MODEL and not has_metrics))
        is_even = bool(np.ptp(counts) == 0)
        return not is_note, is_even, names.is_exact_key(header), _FIRST_TO_GO.index(role), plain(header) == role

    for header in sorted(claims, key=likelihood):
        role, others = claims[header], [*each.headers(*KEYS), *(other for other in kept if other != header)]
        tells_rows_apart = table.distinct(*others, header) > table.distinct(*others)
        is_only_claim = list(kept.values()).count(role) == 1 and (names.is_exact_key(header) or role == Role.METRIC)
        describes = (role == Role.MODEL and has_metrics) or _describes_table(table, header, role)
        if not (tells_rows_apart or (is_only_claim and describes)):
            del kept[header]
    return {role: [header for header in kept if kept[header] == role] for role in kept.values()}


def _describes_table(table: Table, header: str, role: Role) -> bool:
    """Whether a key names the one data set or metric, or divides the rows into equal repeats or data sets."""
    codes = table.codes(header)
    counts = np.bincount(codes)
    if len(counts) == 1:
        return len(table) == 1 or (role in (Role.DATASET, Role.METRIC) and table.text(header).at(0) != "")
    is_sorted = np.count_nonzero(np.diff(codes)) < len(counts)
    return bool(counts.min() == counts.max() > 1 and (role == Role.REPEAT or (role == Role.DATASET and is_sorted)))


def _with_unnamed_keys(each: Input, options: Options, *, alone: bool) -> Input:
    """A column of names that the rows need in order to differ is a key, if it can be only one."""
    keyed, index = each.has(*LEVELS), each.table.index
    if not keyed and index is not None and not all(map(_is_bare_number, index.values)):
        each = replace(each, table=with_column(each.table, INDEX))
    table = each.table
    numeric = [header for header in each.free if table.has_fractions(header)] + [c.header for c in each.results]
    has_splits = sum(split_in(header) is not None for header in each.free) > 1
    columns_are_no_models = _are_metrics(numeric) or has_splits or bool(each.results)
    has_models = each.has(Role.MODEL) or any(map(table.find, options.models))
    needs_model = alone and options.infers(Role.MODEL) and not has_models
    may_be_datasets = options.infers(Role.DATASET) and not (keyed or options.folds or options.test_size)
    for header in each.free:
        if table.holds_numbers(header) or each.determines(KEYS, header) or table.text(header).blank.any():
            continue
        is_enough = each.count(KEYS, header) == len(table)
        if role := _role_in_values(table.columns[header]):
            return _noted(each, header, role, level="note")
        if needs_model and columns_are_no_models and (is_enough or not keyed):
            return _noted(each, header, Role.MODEL)
        if may_be_datasets and is_enough:
            if needs_model:
                return _noted(each, header, _rows_are(each, header, numeric))
            is_first = header == next(iter(table.columns))
            return _noted(each, header, Role.DATASET) if alone or has_splits or is_first else each
    return each


def _are_metrics(headers: Sequence[str]) -> bool:
    """Whether all, but for times and sizes, are named like a metric and nothing else: best_val_auc, not rf_auc."""
    qualifiers = {*names.PARTS, *names.SUMMARIES, "best", "final", "last", "cv"}

    def is_metric(header: str) -> bool:
        rest, metric = names.split_metric(header)
        return names.names_value(header) or (bool(metric) and set(words(rest)) <= qualifiers)

    return any(map(names.names_scores, headers)) and all(is_metric(h) or names.names_measure(h) for h in headers)


def _noted(each: Input, header: str, role: Role, *, level: Level = "assumption") -> Input:
    what = "The column without a header" if header == INDEX else repr(header)
    text = f"{what} in {each.table.name} was read as the {role.replace('dataset', 'data set')}."
    remedy = f"If it is another key, pass --column ROLE={header}."
    values = {"table": each.table.name, "role": str(role)}
    return each.add(Column(header, role)).note(Finding("index_read_as_key", text, values, remedy=remedy, level=level))


def _rows_are(each: Input, header: str, numeric: Sequence[str]) -> Role:
    """Data sets or models? Scores differ more between data sets, and some names are usual for models."""
    table = each.table
    scores = pd.DataFrame({h: table.parsed(h).values for h in numeric if not names.names_measure(h)})
    rows_differ_more = not scores.median(axis=1).std() <= scores.median().std()
    in_rows = table.text(header).where(names.names_model).mean() >= 0.5
    in_columns = sum(map(names.names_model, scores)) >= len(scores.columns) / 2
    if (in_columns or rows_differ_more) and not in_rows:
        return Role.DATASET
    if in_rows and not in_columns:
        return Role.MODEL
    roles = [Role.DATASET, Role.MODEL] if rows_differ_more else [Role.MODEL, Role.DATASET]
    raise EvalstatsError(
        f"The rows of {table.name} could be models, data sets, or folds that were held out in turn. Say which.",
        code="ambiguous_rows",
        offers=[{"columns": {role: header}} for role in (*roles, Role.FOLD)],
    )


def _is_bare_number(text: str) -> bool:
    found = names.split_number(text)
    return found is not None and found[0] == ""


def split_in(header: str) -> tuple[Role, str] | None:
    """The key and its value, for a header such as 'fold 1', 'seed_2' or '0'."""
    prefix, number = names.split_number(header) or ("model", 0)
    role = names.KEY_NAMES.get(prefix) if prefix else Role.ITERATION
    return (role, str(number)) if role and role in (*SPLIT_KEYS, Role.SEED) else None


def _with_folds_in_names(each: Input, options: Options) -> Input:
    """caret's 'Fold1.Rep2' holds two keys, and so do data sets called iris_0 to iris_9 and wine_0 to wine_9."""
    table = each.table
    for role in (Role.ITERATION, Role.FOLD):
        if role in each.roles and not each.has(Role.REPEAT):
            splits = table.text(each.roles[role]).values
            if all(map(_FOLD_AND_REPEAT.fullmatch, splits)):
                return _split_key(each, role, _FOLD_AND_REPEAT, (Role.FOLD, Role.REPEAT))
    if Role.DATASET not in each.roles or not options.infers(Role.DATASET) or each.has(Role.FOLD, Role.ITERATION):
        return each
    header = each.roles[Role.DATASET]
    matches = [found for name in table.text(header).values if (found := _NUMBERED_NAME.fullmatch(name))]
    stems, numbers = {found[1] for found in matches}, {int(found[2]) for found in matches}
    is_grid = len(matches) == table.distinct(header) == len(stems) * len(numbers)
    if not (is_grid and len(stems) > 1 < len(numbers) and min(numbers) <= 1 and max(numbers) <= len(numbers)):
        return each
    text = f"Names such as {matches[0][0]!r} were read as a data set and its fold."
    remedy = f"If each is a data set of its own, pass --column dataset={header}."
    each = each.assume("folds_from_names", text, remedy, column=header)
    return _split_key(each, Role.DATASET, _NUMBERED_NAME, (Role.DATASET, Role.FOLD))


def _split_key(each: Input, role: Role, pattern: re.Pattern[str], parts: tuple[Role, Role]) -> Input:
    header = each.roles[role]
    text = each.table.text(header)
    columns = {
        f"{part} in {header}": text.map(partial(_group, pattern, number)) for number, part in enumerate(parts, 1)
    }
    each = replace(each.without(role), table=each.table.with_columns(columns, without=[header]))
    return each.add(*map(Column, columns, parts))


def _group(pattern: re.Pattern[str], number: int, value: str) -> str:
    found = pattern.fullmatch(value)
    return found[number] if found else value


def refuse_missing_key(each: Input) -> None:
    """Stop where a column without a role says which scores belong together, since it may be any key."""
    table, keyed, runs = each.table, each.has(*LEVELS), each.count(KEYS)
    if runs > 0.75 * len(table) or (not keyed and runs == 1):
        return
    # Whole numbers that were taken for a metric may be a setting.
    unsure = [c.header for c in each.results if Role.METRIC in c.keys and not table.has_fractions(c.header)]
    free = [h for h in (*each.free, *unsure) if not names.metric_in(h) and 1 < table.distinct(h) <= len(table) / 2]
    telling = _telling(each, sorted(free, key=table.distinct))
    are_crossed = runs * np.prod([table.distinct(header) for header in telling]) <= 2 * len(table)
    if telling and (keyed or are_crossed):
        offers = [*_as_key_or_setting(each, telling), *({"where": {h: table.text(h).at(0)}} for h in telling)]
        for header in telling:
            if plain(header) in names.CHECKPOINTS:  # those of one run are not independent
                offers = [{"where": {header: max(table.text(header).values, key=natural)}}]
        raise EvalstatsError(
            f"Rows of {table.name} have the same keys, and differ in {listing(quoted(telling))}. Say whether that is a "
            "setting of the models or another key, or choose one value.",
            code="missing_key",
            offers=offers,
        )


def _as_key_or_setting(each: Input, headers: list[str]) -> list[Offer]:
    name, model = "+".join(headers), each.roles.get(Role.MODEL)
    as_setting: Offer = {"columns": {"model": f"{model}+{name}" if model else name}}
    if len(headers) > 1 or each.table.has_fractions(name):
        return [as_setting]
    is_numbered = each.table.holds_numbers(name)
    roles = [Role.FOLD, Role.SEED, Role.DATASET, Role.REPEAT] if is_numbered else [Role.DATASET, Role.FOLD]
    as_keys = each.role_offers(name, [role for role in roles if not each.has(role)])
    is_likely_setting = each.has(*LEVELS) and (model is not None or not is_numbered)
    return [as_setting, *as_keys] if is_likely_setting else [*as_keys, as_setting]


def _telling(each: Input, headers: list[str]) -> list[str]:
    """The fewest of the columns that, beside the keys, tell nearly all rows apart."""
    most = each.count(KEYS, *headers)
    if most < 0.9 * len(each.table):
        return []
    for header in reversed(headers):
        rest = [other for other in headers if other != header]
        if each.count(KEYS, *rest) == most:
            headers = rest
    return [header for header in each.table.columns if header in headers]


def refuse_checkpoints(each: Input) -> None:
    """Evenly spaced epochs or steps are no independent splits."""
    counters = [header for header in each.free if plain(header) in names.CHECKPOINTS]
    for header in () if each.has(*LEVELS) else counters:
        steps = np.diff(np.unique(each.table.parsed(header).values))
        if len(steps) > 1 and np.ptp(steps) == 0:
            raise EvalstatsError(
                f"The rows of {each.table.name} are checkpoints of one training run, which cannot be tested. "
                "Give each model's final score for several seeds or folds, or its predictions.",
                code="checkpoints",
            )
