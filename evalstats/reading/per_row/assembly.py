"""From aligned lines to `Predictions`: the keys, the design and the columns to slice by."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalstats.core.arrays import compact
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.findings import Finding
from evalstats.core.keys import Keys
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.reading.labels import merge_spellings
from evalstats.reading.per_row.alignment import Alignment, Block, select_models, split_by_model_and_seed
from evalstats.reading.per_row.clusters import refuse_unused_clusters
from evalstats.reading.per_row.inputs import Input, Request
from evalstats.reading.per_row.rows import Rows, read_key
from evalstats.reading.per_row.splitting import find_splitting
from evalstats.reading.roles import unsettled
from evalstats.reading.row_values import as_slices, read_times, read_weights
from evalstats.reading.tables.table import Table, source_of
from evalstats.reading.tables.text import plain, spell


def headers_of(inputs: Sequence[Input], role: str) -> dict[Input, str]:
    return {each: each.roles[role] for each in inputs if role in each.roles}


def select_dataset(inputs: list[Input], dataset: str | None) -> list[Input]:
    """The inputs with only the lines of one data set."""
    if dataset is None:
        return inputs
    texts = {each: read_key(each, "dataset") for each in headers_of(inputs, "dataset")}
    names = list(dict.fromkeys(name for text in texts.values() for name in text.values))
    if not names:
        raise EvalstatsError("There is no column of data sets. Leave out dataset= (--dataset), or name the column.")
    found = [name for name in names if name == spell(dataset)]
    found = found or [name for name in names if plain(name) == plain(spell(dataset))]
    if len(found) != 1:
        raise unknown("data set", dataset, names)
    for each, text in texts.items():
        each.table = each.table.take(text.where(found[0].__eq__))
    return [each for each in inputs if len(each.table)]


def align(inputs: Sequence[Input], blocks: Sequence[Block], request: Request) -> Alignment:
    """`blocks` span whole tables. The tables of models that were not asked for are left out."""
    _name_by_model_column(inputs)
    _refuse_unlike_ids(inputs)
    blocks = _join_files_per_dataset(blocks)
    cut = [
        part
        for each in inputs
        for part in split_by_model_and_seed(each, [block for block in blocks if block.input is each])
    ]
    chosen = select_models(cut, request.models)
    unwanted = {block.input for block in cut} - {block.input for block in chosen}
    used = [each for each in inputs if each not in unwanted]
    return Alignment.of(used if headers_of(used, "truth") or request.holds == "items" else inputs, chosen)


def _join_files_per_dataset(blocks: Sequence[Block]) -> Sequence[Block]:
    """Files called ours_news and ours_mail are one model's, if each holds just the data set that it names."""
    joined = []
    for block in blocks:
        datasets = read_key(block.input, "dataset").values
        parts = re.split(rf"(?:^|[\W_]){re.escape(datasets[0])}(?:$|[\W_])", block.model, flags=re.IGNORECASE)
        if block.input.alone or len(datasets) > 1 or not datasets[0] or len(parts) != 2 or not any(parts):
            return blocks
        joined.append(replace(block, model="_".join(filter(None, parts))))
    return joined if len({block.model for block in joined}) < len({block.model for block in blocks}) else blocks


def _refuse_unlike_ids(inputs: Sequence[Input]) -> None:
    ids = {plain(header): each for each, header in headers_of(inputs, "id").items() if not each.export}
    if len(ids) > 1:
        one, other, *_ = ids.values()
        problem = (
            f"{one.table.name} has its ids in {one.roles['id']!r}, but {other.table.name} in {other.roles['id']!r}."
        )
        raise unsettled(problem, other.table, other.taken_for, "Give the column one name, and pass it in id= (--id).")


def _name_by_model_column(inputs: Sequence[Input]) -> None:
    """Files whose model column has one value go by their own names, unless they are parts of a model's results."""
    single = [each for each in headers_of(inputs, "model") if len(read_key(each, "model").values) == 1]
    keys = ("model", "seed", "dataset", "repeat", "fold", "iteration")
    signatures = [(each.seed, *(read_key(each, role).at(0) for role in keys)) for each in single]
    are_parts = len({signature[1] for signature in signatures}) < len(single) == len(set(signatures))
    for each in single:
        if not (are_parts or each.alone):
            each.taken_for[each.roles.pop("model")] = "not used"


def assemble(
    alignment: Alignment,
    request: Request,
    target: Target,
    by_model: Mapping[str, ModelPredictions],
    findings: Sequence[Finding],
) -> Predictions:
    refuse_unused_clusters(alignment, target, by_model)
    rows = alignment.rows
    inputs = list(rows.of_lines)
    main = next(alignment.each_series())[0].input
    keys, key_findings = _row_keys(rows, inputs)
    findings = [*(f for each in inputs for f in (*each.table.findings, *each.findings)), *key_findings, *findings]
    kept = {}
    for name in request.keep:
        headers = {each: each.kept[name] for each in inputs if name in each.kept}
        if headers and not _varies_by_seed_or_model(headers):
            kept[name], merged = as_slices(rows.text(headers), next(iter(headers.values())))
            findings += merged
    if weights := headers_of(inputs, "weights"):
        target = replace(target, weights=rows.numbers(weights, read_weights))

    splits, seeds = None, max(map(len, alignment.series.values()))
    if alignment.iterations is not None:
        splitting = find_splitting(alignment, main, keys, request.test_size)
        design, splits = splitting.design, splitting.splits
        keys = replace(keys, repeat=splitting.repeat, fold=splitting.fold)
        findings += splitting.findings
    elif request.test_size is not None:
        raise EvalstatsError("test_size= (--test-size) is for predictions on several holdouts. Leave it out.")
    elif seeds > 1:
        design = Design("seeds", repeats=seeds, paired=False, ordered=keys.time is not None)
        keys = replace(keys, seed={model: tuple(own) for model, own in alignment.series.items()})
    else:
        design = Design("test_set", ordered=keys.time is not None)
    datasets = {name for each in headers_of(inputs, "dataset") for name in read_key(each, "dataset").values}
    return Predictions(
        target=target,
        by_model=by_model,
        design=replace(design, grouped=keys.group is not None),
        source=source_of(
            _layout(inputs, request), (each.table for each in inputs), (each.taken_for for each in inputs)
        ),
        keys=keys,
        splits=splits,
        kept=kept,
        name=datasets.pop() if len(datasets) == 1 else None,
        target_name=next(iter(headers_of(inputs, "truth").values()), None),
        findings=tuple(dict.fromkeys(findings)),
    )


def _varies_by_seed_or_model(headers: Mapping[Input, str]) -> bool:
    """A column that is a key of the lines, and not of the rows, gives no slices."""
    return any(each.roles.get(role) == header for each, header in headers.items() for role in ("seed", "model"))


def _row_keys(rows: Rows, inputs: Sequence[Input]) -> tuple[Keys, tuple[Finding, ...]]:
    keys = Keys(row=_row_names(rows, inputs), dataset=rows.datasets)
    if times := headers_of(inputs, "time"):
        keys = replace(keys, time=rows.numbers(times, read_times))
    groups = headers_of(inputs, "groups")
    if not groups:
        return keys, ()
    text, findings = merge_spellings(rows.text(groups, Table.filled), next(iter(groups.values())))
    order = np.argsort(text.values)
    codes = compact(np.argsort(order), len(order))[text.codes]
    return replace(keys, group=codes, group_names=text.values[order]), findings


def _row_names(rows: Rows, inputs: Sequence[Input]) -> NDArray[Any]:
    if rows.ids is not None:
        return rows.ids[rows.positions]
    table, taken_for = inputs[0].table, inputs[0].taken_for
    names = [*(table.text(header) for header, use in taken_for.items() if use == "row name"), table.index]
    if len(table) == rows.count and rows.datasets is None:
        for text in names:
            if text is not None and text.unique:
                return text.cells
    return rows.positions + 1


def _layout(inputs: Sequence[Input], request: Request) -> str:
    if export := inputs[0].export:
        return f"table of {request.holds} from {export.tool}"
    if all(each.is_array for each in inputs):
        return f"set of arrays of {request.holds}"
    if len(inputs) > 1:
        return f"file of {request.holds} per model"
    return "prediction table" if request.holds == "predictions" else "table of items"
