"""From what the user passed (files, patterns, tables, arrays, mappings) to a list of tables."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PARSED, PathLike
from evalstats.core.findings import Finding
from evalstats.reading.exports.scikit_learn import export_of_search
from evalstats.reading.exports.tools import load_table
from evalstats.reading.names import LABELS, PROBABILITIES, UNNAMED_VALUES
from evalstats.reading.options import Kind, Options, distinct_names
from evalstats.reading.schema import RUN_KEYS, Input, Role
from evalstats.reading.tables.frames import read_frame
from evalstats.reading.tables.read import is_array, is_path, is_table, read_array
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import natural, spell

_FIELD = re.compile(rf"\{{({'|'.join(RUN_KEYS)})\}}")
_BY_POSITION = "To pair the rows by position, pass arrays, as with .to_numpy()."


def load(source: object, options: Options, kind: Kind | None) -> list[Input]:
    if export := export_of_search(source):
        return [Input(export.table, export=export)]
    if isinstance(source, Mapping) and source:
        if "fit_time" in source:
            raise _not_results("These are one model's results.")
        named = zip(distinct_names(source), source.values(), strict=True)
        return [each for model, item in named for each in _of_model(item, {Role.MODEL: model}, options, kind)]
    if is_table(source) and not is_path(source):
        return [_load_one(source, options, "the DataFrame", "model")]
    paths: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if not paths or not all(map(is_path, paths)):
        raise _not_results(f"This {type(source).__name__} does not say whose results it holds.")
    return _load_files(paths, options)


def with_truth_files(inputs: list[Input], options: Options) -> list[Input]:
    """The tables, and after them the files or the array that `truth` gives."""
    if options.truth is None:
        return inputs
    if isinstance(options.truth, list):
        files = [name for name in options.truth if _is_file(name) and not any(each.table.find(name) for each in inputs)]
        own = _load_files(files, options) if files else []
        if not files and len(options.truth) > 1 and all(each.is_array for each in inputs):  # they are classes after all
            own = [_load_one(options.truth, options, "the truth")]
    else:
        own = [_load_one(options.truth, options, "the truth")]
    paths = {each.table.path for each in own} - {None}  # a pattern of models may match the truth's file too
    return [each for each in inputs if each.table.path not in paths] + [replace(each, only_truth=True) for each in own]


def _load_files(paths: Sequence[PathLike], options: Options) -> list[Input]:
    found = [file for path in paths for file in _expand(path)]
    names = _name_files([path for path, _ in found])
    return [
        replace(_load_one(path, options, name=name), keys=keys) for (path, keys), name in zip(found, names, strict=True)
    ]


def _load_one(source: object, options: Options, called: str = "", name: str = "") -> Input:
    """`called` is what messages call a table that is no file."""
    index = source.index if isinstance(source, pd.Series | pd.DataFrame) else None
    if is_array(source):
        return Input(read_array(source, called), name, is_array=True, index=index)
    parsed = PARSED.get() if is_path(source) else None
    settings: dict[str, Any] = {name: getattr(options, name) for name in ("encoding", "sheet", "header_rows")}
    if parsed is None or (key := (source, *settings.values())) not in parsed:
        truths = options.truth if isinstance(options.truth, list) else []
        as_typed = [*options.columns.values(), *options.keep, *options.where, *map(spell, truths), "truth", "id"]
        table = load_table(source, as_typed=as_typed, name=called, **settings)
        if parsed is None:
            return Input(table, name, index=index)
        parsed[key] = table
    return Input(parsed[key], name)


def _is_file(item: object) -> bool:
    """Whether something names a file, or a pattern of files, and is not a label or a header."""
    return is_path(item) and bool(_FIELD.search(os.fspath(item)) or (Path(item).suffix and os.access(item, os.R_OK)))


def _of_model(item: object, keys: dict[Role, str], options: Options, kind: Kind | None) -> Iterator[Input]:
    called = f"the {kind or 'results'} of {keys[Role.MODEL]!r}"
    called += f" for seed {keys[Role.SEED]}" if Role.SEED in keys else ""
    if kind in ("scores", None) and not is_table(item):
        yield Input(_vectors(called, item), keys=keys)
    elif isinstance(item, Mapping) and Role.SEED not in keys:
        if not item or any(str(key) in LABELS | PROBABILITIES | UNNAMED_VALUES for key in item):
            message = f"The mapping of {keys[Role.MODEL]!r} must go by seed. To give it columns, use a DataFrame."
            raise EvalstatsError(message, code="bad_source")
        for seed, each in zip(distinct_names(item), item.values(), strict=True):
            yield from _of_model(each, {**keys, Role.SEED: seed}, options, kind)
    elif is_path(item) or (isinstance(item, list | tuple) and item and _is_file(item[0])):
        for each in _load_files([item] if is_path(item) else list(item), options):  # type: ignore[arg-type]
            yield replace(each, keys={**each.keys, **keys})
    else:
        yield replace(_load_one(item, options, called), keys=keys)


def _vectors(name: str, results: object) -> Table:
    """A vector of scores, or a mapping of metric to vector such as cross_validate returns."""
    vectors = dict(results) if isinstance(results, Mapping) else {"score": results}
    try:
        frame = pd.DataFrame({key: vector for key, vector in vectors.items() if key not in ("estimator", "indices")})
    except (ValueError, TypeError):
        message = f"Cannot read {name}. Give one vector of numbers, with a score per split."
        raise EvalstatsError(message, code="bad_source") from None
    # Spelled out, a missing score is not dropped as an empty row.
    return read_frame(name, frame.astype(object).where(frame.notna(), "NaN"))


def _expand(path: PathLike) -> list[tuple[PathLike, dict[Role, str]]]:
    """The files of a pattern such as runs/{model}_seed{seed}.npy with their keys, or the logs in a folder."""
    whole = Path(path).expanduser()
    if whole.is_dir():
        return [(log, {}) for log in sorted(whole.rglob("samples_*.jsonl"))] or [(path, {})]
    parts = _FIELD.split(whole.as_posix())  # text and fields in turn
    if whole.exists() or (len(parts) == 1 and "*" not in parts[0]):
        return [(path, {})]
    wildcard, pattern = "", ""
    for position, part in enumerate(parts):
        if position % 2:
            wildcard += "*"
            pattern += f"(?P={part})" if part in parts[1:position:2] else f"(?P<{part}>[^/]+)"
        else:
            wildcard += "*".join(map(glob.escape, part.split("*")))
            pattern += "[^/]*".join(map(re.escape, part.split("*")))
    files = sorted((Path(file).as_posix() for file in glob.glob(wildcard)), key=natural)  # noqa: PTH207
    matches = [found for file in files if (found := re.fullmatch(pattern, file))]
    if not matches:
        raise EvalstatsError(f"No file matches {path}. Check the pattern.", code="unreadable_file")
    return [(found[0], {Role(role): value for role, value in found.groupdict().items()}) for found in matches]


def _name_files(paths: Sequence[PathLike]) -> list[str]:
    """Each file's stem without the suffix that all share. Equal stems keep their folders."""
    files = [Path(os.path.abspath(path).removesuffix(".gz")) for path in paths]  # noqa: PTH100 - links keep their names
    for file, count in Counter(files).items():
        if count > 1:
            raise EvalstatsError(f"{file} is given {count} times. Give each file once.", code="repeated_file")
    stems = [spell(file.stem) for file in files]
    if len(set(stems)) < len(stems):
        root = os.path.commonpath(files)
        stems = [spell(file.relative_to(root).with_suffix("").as_posix()) for file in files]
    shared = os.path.commonprefix([stem[::-1] for stem in stems])[::-1]  # noqa: RUF071 - of names
    # Whole words only, and no number on its own: 'v1.0' and 'v2.0' keep their ends.
    found = re.search(r"[-_ ./][^\W\d_].*", shared) if len(files) > 1 else None
    suffix = found[0] if found and found[0] not in stems else ""
    return distinct_names(stem.removesuffix(suffix) for stem in stems)


def _not_results(problem: str) -> EvalstatsError:
    return EvalstatsError(
        f"{problem} Pass a path, a list of paths, a DataFrame, a fitted search, or a mapping of model name to results.",
        code="bad_source",
    )


def pair_by_index(inputs: list[Input]) -> list[Input]:
    """Put each Series in the order of the truth, or else of the first Series. Other arrays pair by position."""
    series = [each for each in inputs if each.is_array and each.index is not None]
    if not series:
        return inputs
    leader = next((each for each in series if each.only_truth or each.keys.get(Role.MODEL) == "truth"), series[0])
    for each in inputs:
        if not each.is_array and _has_another_order(each, leader.index):
            raise _another_order(each, leader.table.name)
    # Nothing says which of several orders a plain array or a file has, unless the truth sets it.
    has_one_order = leader.only_truth or all(each.index is not None for each in inputs)
    return [_in_order(each, leader, has_one_order=has_one_order) if each in series else each for each in inputs]


def _in_order(each: Input, leader: Input, *, has_one_order: bool) -> Input:
    index: pd.Index = each.index
    order: pd.Index = leader.index
    if index.equals(order):
        return each
    if not _is_reordered(index, order):
        raise EvalstatsError(
            f"The index of {each.table.name} has other labels than that of {leader.table.name}"
            f"{_example(index, order)}. Score every model on the same rows. {_BY_POSITION}",
            code="index_conflict",
        )
    # A Series that was made from an array has row numbers, which look like the labels of a shuffled truth.
    if not (has_one_order and index.is_unique) or index.equals(pd.RangeIndex(len(index))):
        raise _another_order(each, leader.table.name)
    text = "Series with the same index in another order were paired by that index."
    each = replace(each, table=each.table.take(index.get_indexer(order)))
    return each.note(Finding("paired_by_index", text, remedy=_BY_POSITION, level="assumption"))


def _has_another_order(each: Input, order: pd.Index) -> bool:
    """Whether a table has these labels in another order: in the column that they are named after, or in its index."""
    if order.name is not None and (header := each.table.find(order.name)):
        return _is_reordered(pd.Index(each.table.text(header).cells), order.map(spell))
    # A frame's index is often only its row numbers, so other labels are no conflict.
    return each.index is not None and _is_reordered(each.index, order)


def _is_reordered(index: pd.Index, order: pd.Index) -> bool:
    if len(index) != len(order) or index.nlevels != order.nlevels or index.equals(order):
        return False
    return bool(index.isin(order).all() and order.isin(index).all())


def _example(index: pd.Index, order: pd.Index) -> str:
    unshared = index.to_flat_index().symmetric_difference(order.to_flat_index(), sort=False)
    return f": only one has {unshared[:1].tolist()[0]!r}" if len(unshared) else ""


def _another_order(each: Input, name: str) -> EvalstatsError:
    return EvalstatsError(
        f"The rows of {each.table.name} are those of {name} in another order. Sort both alike. {_BY_POSITION}",
        code="index_conflict",
    )
