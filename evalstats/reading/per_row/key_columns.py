"""Which columns of a table are keys: the model, seed, data set, split, id, group, time and weight of each line."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.column_names import LABELS, SCORES, named_like_truth_or_metric
from evalstats.reading.identifiers import counts_rows, named_like_id, named_like_individual, names_rows
from evalstats.reading.layouts.keys import ROLES
from evalstats.reading.per_row.inputs import Input, Request
from evalstats.reading.per_row.unused_keys import (
    ask_about_key,
    ask_about_stack,
    likely_role,
    role_flag,
    stacks_test_sets,
)
from evalstats.reading.roles import KEY_ROLES, flag, unsettled
from evalstats.reading.row_values import is_time_column
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, quoted, words

Predicts: TypeAlias = Callable[[Table, str], bool]  # whether a column could be a model's, by its values

OWN_FLAGS = ("truth", "id", "groups", "time", "weights")
SPLIT_ROLES = ("repeat", "fold", "iteration")
KEY_NAMES = {name: role for name, role in ROLES.items() if name not in ("taskid", "problem", "data")}  # ids, here
_SAMPLES = {"sample", "attempt", "generation", "sampleidx", "sampleindex", "completionid"}
_WEIGHTS = {"weight", "weights", "sampleweight", "sampleweights", "caseweight", "caseweights"}
_RUN_COLUMNS = {"group": "groups", "time": "time", "weight": "weights"}  # as Run.predictions writes them


def assign_given(inputs: list[Input], request: Request) -> None:
    """Take the roles that the user or a known tool states. Each name must be a column of some table."""
    for each in inputs:
        stated = dict(each.export.columns) if each.export else {}
        stated |= {role: header for role, name in request.given.items() if name and (header := each.table.find(name))}
        each.kept = {name: header for name in request.keep if (header := each.table.find(name))}
        each.taken_for |= dict.fromkeys(each.kept.values(), "kept")
        for role, header in stated.items():
            if request.given.get(role) != "":
                each.assign(role, header)
    for role, name in request.given.items():
        if name and not any(role in each.roles for each in inputs):
            inputs[0].table.require(name, role if role in OWN_FLAGS else "column")
    for name in request.keep:
        if not any(name in each.kept for each in inputs):
            inputs[0].table.require(name, "keep")


def find_keys(each: Input, request: Request, predicts: Predicts) -> None:
    """Give a role to each free column that is named as a key, and refuse one that would stay unused."""
    if each.export or each.is_array:
        return
    models = [header for name in request.models if (header := each.table.find(name))]
    free = [header for header in each.free if header not in models]
    _find_run_columns(each, request)
    for role in KEY_ROLES:
        is_wide = role == "model" and models and each.alone  # its models are columns, whatever 'method' holds
        if role not in each.roles and role not in request.given and not is_wide:
            _find_key(each, role, [header for header in free if header in each.free], predicts)
    _settle_repeats(each, request)
    _find_time(each, request, [header for header in free if header in each.free])
    _refuse_unused_keys(each, request, [header for header in free if header in each.free], predicts)
    _find_ids(each, request, [header for header in free if header in each.free], predicts)
    if "id" not in each.roles:  # with ids, a stack shows as ids that repeat
        for header in each.free:
            if header not in models and stacks_test_sets(each, header):
                raise ask_about_stack(each, header)
    for header in each.free:
        if plain(header) in _WEIGHTS and header not in models and "weights" not in (*each.roles, *request.given):
            remedy = f"To weigh the rows, pass {flag('weights', header)}; to ignore it, {flag('keep', header)}."
            raise unsettled(f"{header!r} seems to hold the rows' weights.", each.table, each.taken_for, remedy)
    _note_kept_keys(each)


def _find_run_columns(each: Input, request: Request) -> None:
    if {"iteration", "row", "truth"} <= each.table.columns.keys():
        for header, role in _RUN_COLUMNS.items():
            if header in each.free and role not in request.given and header not in request.models:
                each.assign(role, f"{header}_" if f"{header}_" in each.free else header)
        if "split" in each.free and "train" in each.table.text("split").values:
            raise EvalstatsError(f"{each.table.name} holds predictions on training rows, which cannot be tested.")


def _find_key(each: Input, role: str, free: list[str], predicts: Predicts) -> None:
    table = each.table
    named = [header for header in free if KEY_NAMES.get(plain(header)) == role]
    exact = [header for header in named if plain(header) == role]
    if role == "model" and not any(plain(h) in (*LABELS, *SCORES) or named_like_truth_or_metric(h) for h in free):
        exact = []  # a wide table may call one of its models 'model'
        if named and "model" not in map(plain, named) and sum(predicts(table, header) for header in free) > 1:
            return  # or have a column such as 'method' that describes its rows
    # Such names suit models too. Those of splits do not, unless they hold fractions.
    is_model = predicts if role in ("model", "dataset") else lambda table, h: table.parsed(h).has_fractions
    headers = exact or [header for header in named if not is_model(table, header)]
    varying = [header for header in headers if len(table.text(header).values) > 1] if len(headers) > 1 else headers
    if len(varying) > 1:
        problem = f"{listing(quoted(varying))} could each be the {role}."
        remedy = f"Say which, as with {flag('column', f'{role}={varying[0]}')}."
        raise unsettled(problem, table, each.taken_for, remedy)
    if headers:
        each.assign(role, (varying or headers)[0])


def _settle_repeats(each: Input, request: Request) -> None:
    """Without folds, a column of runs numbers seeds, and one of repeats numbers the samples of an item."""
    roles = each.roles
    if request.holds == "items" and "sample" not in roles and "sample" not in request.given:
        for name in each.free:
            if plain(name) in _SAMPLES and len(each.table.text(name).values) <= len(each.table) / 2:
                each.assign("sample", name)
    header = roles.get("repeat")
    if header is None or "repeat" in request.given or "fold" in roles or "iteration" in roles:
        return
    if "seed" in roles and _determines(each, ["model", "seed"], header):
        del roles["repeat"]
        each.taken_for[header] = "not used"
    elif "seed" not in roles and plain(header).startswith(("run", "trial")):
        each.assign("seed", roles.pop("repeat"))
        if not _determines(each, ["model"], header):
            text = (
                f"Each {header!r} was taken for a retraining with another seed. If not, say what it is with --column."
            )
            each.findings.append(Finding("runs_read_as_seeds", text, {"column": header}, in_verdict=True))
    elif request.holds == "items" and "sample" not in roles:
        each.assign("sample", roles.pop("repeat"))


def _find_time(each: Input, request: Request, free: list[str]) -> None:
    dates = [header for header in free if is_time_column(each.table, header)]
    varying = [header for header in dates if not _determines(each, _runs(each), header)]
    each.taken_for |= dict.fromkeys(dates, "not used")
    if "time" in each.roles or "time" in request.given or not varying:
        return
    header = varying[0]
    if len(varying) > 1:
        problem = f"{listing(quoted(varying))} could each put the rows in time order."
        remedy = f"Say which, as with {flag('time', header)}; or, if none does, pass {flag('keep', varying)}."
        raise unsettled(problem, each.table, each.taken_for | dict.fromkeys(varying, "?"), remedy)
    each.assign("time", header)
    text = (
        f"{header!r} was taken to put the rows in time order, so that nearby rows may be alike. "
        f"If they are independent, pass {flag('keep', header)} (keep=)."
    )
    each.findings.append(Finding("assumed_time", text, {"column": header}, in_verdict=True))


def _refuse_unused_keys(each: Input, request: Request, free: list[str], predicts: Predicts) -> None:
    for header in free:
        role = likely_role(each.table, header)
        if role is None or request.given.get(role) == "":
            continue
        if words(header)[1:] in (["run"], ["cv"]) and predicts(each.table, header):
            continue  # first_run and lasso_cv are usual names for models
        if role == "time":
            matters = "time" not in (*each.roles, *request.given) and not _determines(each, _runs(each), header)
        else:  # a seed that is new on every line drew one answer, and trained no model
            matters = not _is_unique(each.table, header) and not _determines(each, [*KEY_ROLES, "sample"], header)
        if matters:
            raise ask_about_key(each, header, role)


def _runs(each: Input) -> list[str]:
    """The roles that tell one run of a model from another. A date that they determine says when it was run."""
    return ["model", "seed", *SPLIT_ROLES] if "repeat" in each.roles else ["model", "seed"]


def _find_ids(each: Input, request: Request, free: list[str], predicts: Predicts) -> None:
    """Take the first column that tells a model's lines apart for their id. Another that repeats may be groups."""
    table = each.table
    named = [h for h in free if plain(h) == "id" or (_named_like_key(h) and not predicts(table, h))]
    named.sort(key=lambda header: plain(header) != "id")
    if "id" not in each.roles and "id" not in request.given and named:
        splits = _combined(each, [*KEY_ROLES, "sample"])
        unique = (h for h in named if _is_unique(table, h) or _count_pairs(splits, table.text(h)) == len(table))
        # Items may have several samples, so their ids may repeat.
        repeating = [h for h in named if request.holds == "items" and not named_like_individual(h)]
        chosen = named[0] if plain(named[0]) == "id" else next(unique, None)
        chosen = chosen or max(repeating, key=lambda header: len(table.text(header).values), default=None)
        if chosen is not None:
            each.assign("id", chosen)
    others = [header for header in named if header in each.free]
    each.taken_for |= dict.fromkeys(others, "not used")
    for header in others:
        if groups_rows(each, header):
            raise ask_about_groups(each, header, "its values repeat")
    unnamed = [header for header in free if header in each.free and not predicts(table, header)]
    row_names = [h for h in unnamed if len(table) > 4 and (counts_rows(table, h) or names_rows(table, h))]
    each.taken_for |= dict.fromkeys(row_names, "row name")
    ids = [header for header in (*named, *row_names) if plain(header) not in ("id", "row")]
    if ids and not request.models:
        text = f"Read as row ids: {listing(quoted(ids))}. Name any that is a model in models= (--models)."
        each.findings.append(Finding("columns_read_as_ids", text, {"columns": ids}))


def refuse_hidden_key(each: Input) -> None:
    """Refuse to average the lines of an item as samples where an unused column tells them apart."""
    if "id" not in each.roles or "sample" in each.roles or each.export:
        return
    items = _combined(each, [*KEY_ROLES, "id"])
    for header in [*each.free, *each.kept.values()]:
        text = each.table.text(header)
        if len(text.values) <= len(each.table) / 4 and _count_pairs(items, text) == len(each.table):
            problem = f"Ids repeat in {each.table.name}, and {header!r} tells their lines apart."
            remedy = f"Say what it is with --column ROLE={header}, where ROLE is sample, seed, dataset or model."
            raise unsettled(problem, each.table, each.taken_for, remedy)


def _is_unique(table: Table, header: str) -> bool:
    column = table.columns[header]
    return column.unique if isinstance(column, Text) else pd.Index(column).is_unique


def _named_like_key(header: str) -> bool:
    return named_like_id(header) or named_like_individual(header) or plain(header) in ("item", "question", "example")


def ask_about_groups(each: Input, header: str, reason: str) -> EvalstatsError:
    remedy = (
        f"If rows that share one belong together, pass {flag('groups', header)} (groups=); if each is a task "
        f"of its own, {flag('column', f'dataset={header}')}; otherwise {flag('keep', header)} (keep=)."
    )
    problem = f"{header!r} in {each.table.name} is no model, and {reason}."
    return unsettled(problem, each.table, each.taken_for | {header: "?"}, remedy)


def groups_rows(each: Input, header: str) -> bool:
    """Whether several of a model's rows share a value, and the groups that were given do not hold them together."""
    if _is_unique(each.table, header) or _determines(each, KEY_ROLES, header):
        return False
    text, blocks = each.table.text(header), _combined(each, ["model", "seed", "dataset"])
    if "groups" in each.roles and _count_pairs(text.codes, each.table.text(each.roles["groups"])) == len(text.values):
        return False
    rows = _count_pairs(blocks, each.table.text(each.roles["id"])) if "id" in each.roles else len(each.table)
    return _count_pairs(blocks, text) < rows


def _note_kept_keys(each: Input) -> None:
    for header in each.kept.values():
        role = "time" if is_time_column(each.table, header) else likely_role(each.table, header)
        if plain(header) in ("seed", "fold", "repeat"):
            role = plain(header)
        if role and header not in each.roles.values() and not (role == "time" and "time" in each.roles):
            use = role_flag(role, header)
            text = f"{header!r} only slices the rows, which were taken to be independent. To allow for it, pass {use}."
            each.findings.append(Finding("key_only_kept", text, {"column": header}, in_verdict=True))


def _determines(each: Input, roles: Iterable[str], header: str) -> bool:
    """Whether lines with the same values in these roles have the same value in a column."""
    blocks = _combined(each, roles)
    return _count_pairs(blocks, each.table.text(header)) == int(blocks.max()) + 1


def _combined(each: Input, roles: Iterable[str]) -> IntArray:
    """A number for each combination of values in these roles, without gaps."""
    codes = np.zeros(len(each.table), dtype=np.int32)
    for role in roles:
        if role in each.roles:
            text = each.table.text(each.roles[role])
            codes = pd.factorize(codes * np.int64(len(text.values)) + text.codes)[0].astype(np.int32)
    return codes


def _count_pairs(blocks: IntArray, text: Text) -> int:
    """The number of distinct pairs of block and value."""
    size = (int(blocks.max()) + 1) * len(text.values)
    if size == len(text.values):
        return size
    pairs = blocks * np.int64(len(text.values))
    pairs += text.codes
    if size > 8 * len(pairs):
        return len(pd.unique(pairs))
    seen = np.zeros(size, dtype=bool)
    seen[pairs] = True
    return int(seen.sum())
