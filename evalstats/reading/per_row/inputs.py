"""The tables and arrays that a reader was given, and the model and seed that each stands for."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike
from evalstats.core.findings import Finding
from evalstats.reading.column_names import LABELS, SCORES
from evalstats.reading.exports.export import Export
from evalstats.reading.exports.tools import load_table, recognise_export
from evalstats.reading.names import as_list, distinct_names, name_files, split_seed
from evalstats.reading.roles import KEY_ROLES, check_columns
from evalstats.reading.tables.arrays import is_array, read_array
from evalstats.reading.tables.read import TableSource, is_path
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import spell

OneModel: TypeAlias = TableSource | ArrayLike | Sequence[PathLike]
Sources: TypeAlias = (
    TableSource | Sequence[PathLike] | Mapping[str, OneModel | Mapping[int, OneModel] | Mapping[str, OneModel]]
)


@dataclass(frozen=True)
class Request:
    """The arguments that say how to read the tables."""

    holds: str  # "predictions" or "items"
    given: Mapping[str, str]  # the name of the column for each role that the user gave; "" for none
    keep: Sequence[str]
    models: Sequence[str]
    encoding: str
    sheet: str | None
    test_size: float | None


def make_request(
    holds: str,
    columns: Mapping[str, str] | None,
    roles: Sequence[str],
    named: Mapping[str, str | None],
    keep: str | Iterable[str] | None,
    models: str | Iterable[str] | None,
    test_size: float | None,
    encoding: str,
    sheet: str | None,
) -> Request:
    """`roles` are those that `columns` may give beside the keys, and `named` those with arguments of their own."""
    given = check_columns(columns, (*KEY_ROLES, *roles, *named))
    for role, name in named.items():
        if name is not None and not isinstance(name, str | int):
            raise EvalstatsError(f"{role}= takes the name of a column. Put the values in the table, and name them.")
        if name is not None:
            given[role] = spell(name)
    if test_size is not None and not (isinstance(test_size, Real) and 0 < test_size < 1):
        raise EvalstatsError(f"test_size= (--test-size) must be a share between 0 and 1, not {test_size!r}.")
    return Request(holds, given, as_list(keep), distinct_names(as_list(models)), encoding, sheet, test_size)


@dataclass(eq=False)
class Input:
    """One table, and what is known of it so far."""

    table: Table
    model: str  # whose table it is, unless its columns name the models
    seed: str | None = None
    alone: bool = False  # the only table, and not given under a model's name
    is_array: bool = False
    export: Export | None = None
    index: pd.Index | None = None  # of a Series or a DataFrame, as it was given
    roles: dict[str, str] = field(default_factory=dict)  # the header for each role
    kept: dict[str, str] = field(default_factory=dict)  # the header for each name in keep=
    taken_for: dict[str, str] = field(default_factory=dict)  # each column's use in words, for messages
    findings: list[Finding] = field(default_factory=list)

    @property
    def free(self) -> list[str]:
        """The columns that have no use yet."""
        return [header for header in self.table.columns if header not in self.taken_for]

    def assign(self, role: str, header: str) -> None:
        self.roles[role] = header
        self.taken_for[header] = role


def load_inputs(source: object, request: Request) -> list[Input]:
    if isinstance(source, Mapping) and source:
        named = zip(distinct_names(source), source.values(), strict=True)
        inputs = [each for model, item in named for each in _of_model(model, item, request)]
        _split_seeds(inputs, request.models)
        return inputs
    if isinstance(source, list | tuple) or (is_path(source) and Path(source).is_dir()):
        paths = expand_folders(source if isinstance(source, list | tuple) else [source])
        names = name_files(paths)[0]
        inputs = [_load(path, name, request) for path, name in zip(paths, names, strict=True)]
        inputs[0].alone = len(inputs) == 1
        _split_seeds(inputs, request.models)
        _use_own_names(inputs)
        return inputs
    if is_array(source) and not is_path(source):
        raise EvalstatsError("An array does not say whose it is. Pass a mapping of model name to array.")
    name = spell(Path(os.fsdecode(source)).name.removesuffix(".gz")) if is_path(source) else "model"
    only = _load(source, Path(name).stem, request)
    only.alone = True
    _use_own_names([only])
    return [only]


def expand_folders(paths: Sequence[PathLike]) -> list[PathLike]:
    """The paths, with each folder replaced by the logs of lm-evaluation-harness in it."""
    expanded: list[PathLike] = []
    for path in paths:
        logs = sorted(Path(path).rglob("samples_*.jsonl")) if is_path(path) and Path(path).is_dir() else []
        expanded += logs or [path]
    return expanded


def _of_model(model: str, item: object, request: Request, seed: str | None = None) -> Iterator[Input]:
    if isinstance(item, Mapping) and seed is None:
        if not item or any(str(key) in (*LABELS, *SCORES) for key in item):
            raise EvalstatsError(f"The mapping of {model!r} must go by seed. To give it columns, use a DataFrame.")
        for name, each in zip(distinct_names(item), item.values(), strict=True):
            yield from _of_model(model, each, request, name)
        return
    items = list(item) if isinstance(item, list | tuple) and item and _is_file(item[0]) else [item]
    name = f"the {request.holds} of {model!r}" + ("" if seed is None else f" for seed {seed}")
    for each in expand_folders(items):  # type: ignore[arg-type]
        yield replace(_load(each, model, request, name), seed=seed)


def _is_file(item: object) -> bool:
    """Whether the first entry of a list is a file, and not a label."""
    return is_path(item) and bool(Path(item).suffix) and os.access(item, os.R_OK)


def _load(source: object, model: str, request: Request, name: str = "the DataFrame") -> Input:
    index = source.index if isinstance(source, pd.Series | pd.DataFrame) else None
    if is_array(source):
        return Input(read_array(source, name), model, is_array=True, index=index)
    as_typed = [*request.given.values(), *map(spell, request.keep), "truth", "id"]
    table = load_table(source, encoding=request.encoding, sheet=request.sheet, as_typed=as_typed, name=name)
    export = recognise_export(table, {role: name for role, name in request.given.items() if name and table.find(name)})
    if export is None:
        return Input(table, model, index=index)
    if export.holds != request.holds:
        raise export.wrong_reader()
    return Input(export.table, model, export=export, findings=list(export.findings))


def _split_seeds(inputs: list[Input], wanted: Sequence[str]) -> None:
    """Files called ours_seed1 and ours_seed2 are one model's."""
    names = as_seeds([each.model for each in inputs if each.seed is None], wanted)
    for each in inputs:
        if each.seed is None:
            model, each.seed = names[each.model]
            each.model = model or (each.table.path.parent.name if each.table.path else "model")


def as_seeds(names: Sequence[str], wanted: Sequence[str]) -> dict[str, tuple[str, str | None]]:
    """The model and seed of each name, if some model has several seeds. A name in `wanted` is a model as it is."""
    whole = {name: (name, None) for name in names}
    split = {name: (name, None) if name in wanted else split_seed(name) for name in names}
    models = [model for model, _ in split.values()]
    is_asked_for = any(model in wanted and seed for model, seed in split.values())
    return split if len(set(models)) < len(models) or is_asked_for else dict(whole)


def _use_own_names(inputs: list[Input]) -> None:
    """Name the models as their tool does, unless that would make two files the same."""
    signatures = []
    for each in inputs:
        if each.export is None or each.export.model is None:
            return
        keys = [header for role, header in each.export.columns.items() if role in ("dataset", "seed", "iteration")]
        signatures.append((each.export.model, each.seed, *(each.table.text(header).at(0) for header in keys)))
    if len(set(signatures)) == len(inputs):
        for each, signature in zip(inputs, signatures, strict=True):
            each.model = str(signature[0])
