"""Models' names: in files' names, and with the seed or the fold in them."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from evalstats.core.errors import listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.spelling import folded, match_name
from evalstats.reading.names import split_run
from evalstats.reading.options import Kind, Options
from evalstats.reading.schema import RUN_KEYS, Input, Role
from evalstats.reading.tables.text import quoted


def runs_in_names(names: Sequence[str], wanted: Collection[str], roles: Collection[Role]) -> dict[str, dict[Role, str]]:
    """The keys in each name: ours_seed1 and ours_seed2 are one model's seeds, unless they are `wanted` by those names.

    Among predictions `roles` has no folds, and a run is a seed.
    """
    asked = set(map(folded, wanted))
    split = {name: split_run(name) for name in names if folded(name) not in asked}
    parts = {name: (model, role, number) for name, (model, role, number) in split.items() if role and role in roles}
    runs = Counter(model for model, _, _ in parts.values())
    if max(runs.values(), default=0) < 2 and asked.isdisjoint(map(folded, runs)):
        parts = {}
    keys = {name: {Role.MODEL: name} for name in names}
    for name, (model, role, number) in parts.items():
        keys[name] = {Role.MODEL: model, role: number}
    return keys


def headers_of_model(model: str, headers: Sequence[str], model_in: Callable[[str], str] = str) -> list[str]:
    """The header that a declared model is, or else those of its seeds. `model_in` strips a header of all but those."""
    if header := match_name(model, headers):
        return [header]
    return [header for header in headers if folded(split_run(model_in(header))[0]) == folded(model)]


def declared_headers(models: Sequence[str], headers: Sequence[str], model_in: Callable[[str], str] = str) -> list[str]:
    """The same for several models, each of which must have one."""
    found = []
    for model in models:
        if not (own := headers_of_model(model, headers, model_in)):
            raise unknown("model", model, headers)
        found += own
    return found


def with_file_names(inputs: list[Input], options: Options, kind: Kind) -> list[Input]:
    """A file's name is its model. Where the files name their models, it is the key that tells the files apart."""
    files = _with_tool_names([each for each in inputs if not each.only_truth])
    if len(files) > 1 and all(map(_has_one_model, files)) and not _are_parts(files):
        files = [each.without(Role.MODEL) for each in files]

    models = _without_datasets([each for each in files if not _has_model_columns(each)])
    roles = (Role.SEED, Role.REPEAT, Role.FOLD) if options.infer else ()
    keys = runs_in_names(list(models.values()), options.models, roles)
    named = {each: _with_keys(each, keys[model], kind) for each, model in models.items()}

    rest = [each for each in files if each not in named]
    if options.infer and len(set(map(_signature, rest))) < len(rest):
        named |= {each: _as_part(each, rest, kind) for each in rest}
    in_order = (named.get(each, each) for each in files)
    return [each if each.only_truth else next(in_order) for each in inputs]


def _with_keys(each: Input, keys: dict[Role, str], kind: Kind) -> Input:
    keys = {Role.SEED if role == Role.REPEAT and kind != "scores" else role: value for role, value in keys.items()}
    if keys.get(Role.MODEL) == "":  # as in ours/seed1.csv
        keys[Role.MODEL] = each.table.path.parent.name if each.table.path else "model"
    own = {role: value for role, value in keys.items() if role == Role.MODEL or not each.has(role)}
    return replace(each, keys={**each.keys, **own})


def _has_model_columns(each: Input) -> bool:
    return Role.MODEL in each.roles or any(Role.MODEL in column.keys for column in each.columns)


def _has_one_model(each: Input) -> bool:
    return Role.MODEL in each.roles and not each.varies(Role.MODEL)


def _signature(each: Input) -> tuple[object, ...]:
    """The keys of a table's first line."""
    lines = [
        each.table.text(each.roles[role]).at(0) if role in each.roles else each.keys.get(role) for role in RUN_KEYS
    ]
    return *lines, *(tuple(column.keys.items()) for column in each.results[:1])


def _are_parts(files: Sequence[Input]) -> bool:
    """Whether several files hold one model, each with other keys. If not, files go by their own names."""
    signatures = [(*_signature(each), split_run(each.name)[2]) for each in files]
    return len({signature[0] for signature in signatures}) < len(files) == len(set(signatures))


def _with_tool_names(files: list[Input]) -> list[Input]:
    """Name each model as its tool does, unless that would make two files the same."""
    models = {each: each.export.model for each in files if each.export and each.export.model}
    signatures = {(model, *_signature(each)) for each, model in models.items()}
    return [replace(each, name=models[each]) for each in files] if len(signatures) == len(files) else files


def _without_datasets(files: Sequence[Input]) -> dict[Input, str]:
    """Files called ours_news and ours_mail are one model's, if each holds just the data set that it names."""
    names = {each: each.keys.get(Role.MODEL, each.name) for each in files}
    shorter = {}
    for each, name in names.items():
        if Role.DATASET not in each.roles or each.varies(Role.DATASET):
            return names
        dataset = re.escape(each.table.text(each.roles[Role.DATASET]).at(0))
        parts = re.split(rf"(?:^|[\W_]){dataset}(?:$|[\W_])", name, flags=re.IGNORECASE)
        shorter[each] = "_".join(filter(None, parts)) or name
    return shorter if len(set(shorter.values())) < len(set(names.values())) else names


def _as_part(each: Input, files: Sequence[Input], kind: Kind) -> Input:
    """Files with the same models and keys are the seeds or folds that their names say, or else data sets."""
    _, role, number = split_run(each.name)
    if role and all(split_run(other.name)[1] for other in files):
        return _with_keys(each, {role: number}, kind)
    shared = re.sub(r"[^\W_]*$", "", os.path.commonprefix([other.name for other in files]))  # noqa: RUF071 - of names
    text = "Each file was read as a data set."
    remedy = "If they are seeds or folds, give a pattern such as 'results_{seed}.csv'."
    each = each.assume("files_read_as_datasets", text, remedy)
    return _with_keys(each, {Role.DATASET: each.name.removeprefix(shared)}, kind)


def left_out(headers: Sequence[str], taken_for: str) -> list[Finding]:
    """Whatever could have been a model is named beside the verdict."""
    if not headers:
        return []
    remedy = "To compare others, list the models in --models." if taken_for == "models" else "See evalstats read."
    text = f"Not taken for {taken_for}: {listing(quoted(headers))}."
    return [Finding("not_taken_for_models", text, {"columns": list(headers)}, remedy=remedy, level="assumption")]
