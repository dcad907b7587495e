"""From aligned lines to `Predictions`: the keys, the design and the columns to slice by."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalstats.core.arrays import compact
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.core.keys import Keys
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.reading.labels import merge_spellings
from evalstats.reading.options import Options
from evalstats.reading.per_row.alignment import Alignment
from evalstats.reading.per_row.checks import refuse_unused_structure, unused_column_findings
from evalstats.reading.per_row.rows import Rows
from evalstats.reading.per_row.splitting import find_splitting
from evalstats.reading.row_values import as_slices, read_key, read_times, read_weights
from evalstats.reading.schema import Input, Role, source_of
from evalstats.reading.tables.table import Table


def headers_of(inputs: Sequence[Input], role: Role) -> dict[Input, str]:
    return {each: each.roles[role] for each in inputs if role in each.roles}


def assemble(
    alignment: Alignment,
    options: Options,
    target: Target,
    by_model: Mapping[str, ModelPredictions],
    findings: Sequence[Finding],
) -> Predictions:
    rows, inputs = alignment.rows, list(alignment.rows.of_lines)
    keys, key_findings = _row_keys(rows, inputs)
    findings = [*(f for each in inputs for f in (*each.table.findings, *each.findings)), *key_findings, *findings]
    if options.infer:
        refuse_unused_structure(alignment, target, by_model)
        findings += [finding for each in inputs for finding in unused_column_findings(each)]
    kept = {}
    for name in (*options.keep, *options.by):
        headers = {each: header for each in inputs if (header := each.table.find(name))}
        # A column that is a key of the lines, and not of the rows, gives no slices.
        if headers and not any(h in map(each.roles.get, (Role.SEED, Role.MODEL)) for each, h in headers.items()):
            kept[name], merged = as_slices(rows.text(headers), next(iter(headers.values())))
            findings += merged
    if weights := headers_of(inputs, Role.WEIGHTS):
        target = replace(target, weights=rows.numbers(weights, read_weights))

    splits, seeds = None, max(map(len, alignment.series.values()))
    if alignment.iterations is not None:
        splitting = find_splitting(alignment, next(alignment.each_series())[0].input, keys, options.test_size)
        design, splits = splitting.design, splitting.splits
        keys = replace(keys, repeat=splitting.repeat, fold=splitting.fold)
        findings += splitting.findings
    elif options.test_size is not None:
        message = "test_size= (--test-size) is for predictions on several holdouts. Leave it out."
        raise EvalstatsError(message, code="argument_does_not_apply", offers=[{"test_size": None}])
    elif seeds > 1:
        design = Design("seeds", repeats=seeds, paired=options.paired_seeds, ordered=keys.time is not None)
        keys = replace(keys, seed={model: tuple(own) for model, own in alignment.series.items()})
    else:
        design = Design("test_set", ordered=keys.time is not None)
    if options.paired_seeds:
        keys, by_model = _with_paired_seeds(keys, by_model, len(target.codes))
    datasets = {name for each in inputs for name in read_key(each, Role.DATASET).values} - {""}
    return Predictions(
        target=target,
        by_model=by_model,
        design=replace(design, grouped=keys.group is not None),
        source=source_of(_layout(inputs, "predictions" if len(target.classes) else "items"), inputs),
        keys=keys,
        splits=splits,
        kept=kept,
        name=datasets.pop() if len(datasets) == 1 else None,
        target_name=next(iter(headers_of(inputs, Role.TRUTH).values()), None),
        findings=tuple(dict.fromkeys(findings)),
    )


def _with_paired_seeds(
    keys: Keys, by_model: Mapping[str, ModelPredictions], rows: int
) -> tuple[Keys, dict[str, ModelPredictions]]:
    """Every model's seeds in one order, so that they pair by position."""
    if len({frozenset(seeds) for seeds in keys.seed.values()}) != 1:
        raise EvalstatsError(
            "paired_seeds= (--paired-seeds) needs the same two or more seeds for every model. "
            "Leave it out, or keep only the shared seeds with where= (--where).",
            code="design_conflict",
            offers=[{"paired_seeds": None}],
        )
    order = next(iter(keys.seed.values()))
    starts = {model: rows * np.array([*map(seeds.index, order)]) for model, seeds in keys.seed.items()}
    paired = {model: own.take(np.add.outer(starts[model], np.arange(rows)).ravel()) for model, own in by_model.items()}
    return replace(keys, seed=dict.fromkeys(keys.seed, order)), paired


def _row_keys(rows: Rows, inputs: Sequence[Input]) -> tuple[Keys, tuple[Finding, ...]]:
    keys = Keys(row=_row_names(rows, inputs), dataset=rows.datasets)
    if times := headers_of(inputs, Role.TIME):
        keys = replace(keys, time=rows.numbers(times, read_times))
    groups = headers_of(inputs, Role.GROUPS)
    if not groups:
        return keys, ()
    text, findings = merge_spellings(rows.text(groups, Table.filled), next(iter(groups.values())))
    order = np.argsort(text.values)
    codes = compact(np.argsort(order), len(order))[text.codes]
    return replace(keys, group=codes, group_names=text.values[order]), findings


def _row_names(rows: Rows, inputs: Sequence[Input]) -> NDArray[Any]:
    if rows.ids is not None:
        return rows.ids[rows.positions]
    index = inputs[0].table.index
    if index is not None and index.unique and len(index) == rows.count and rows.datasets is None:
        return index.cells
    return rows.positions + 1


def _layout(inputs: Sequence[Input], holds: str) -> str:
    if export := inputs[0].export:
        return f"table of {holds} from {export.tool}"
    if all(each.is_array for each in inputs):
        return f"set of arrays of {holds}"
    if len(inputs) > 1:
        return f"file of {holds} per model"
    return "prediction table" if holds == "predictions" else "table of items"
