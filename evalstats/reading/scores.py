"""Scores made elsewhere, in any layout, as one checked and paired `Scores`."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.scores import Scores, ScoreTable
from evalstats.reading.designs import Told, find_design, settle_levels
from evalstats.reading.layouts.detect import read_records
from evalstats.reading.layouts.keys import LEVELS
from evalstats.reading.layouts.records import Records
from evalstats.reading.measures import choose_metric, identify, is_about_first_class, with_scale
from evalstats.reading.pairing import Grid
from evalstats.reading.tables.table import source_of
from evalstats.reading.tables.text import plain, spell


def read_scores(
    source: object,
    *,
    metric: str | None = None,
    higher_is_better: bool | None = None,
    folds: int | None = None,
    test_size: float | None = None,
    dataset: str | None = None,
    paired_seeds: bool = False,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Scores:
    """Read a score per model and split, for `compare`, `rank` or `gate`.

    `source` is a path, a DataFrame, a fitted search or its `cv_results_`, a list of paths with one model each,
    or a mapping of model name to a vector of scores or to the result of `cross_validate`.
    `metric` picks one of several metrics, or names the one that the source leaves unnamed.
    `folds` or `test_size` gives the split design where the source does not.
    """
    told = Told(folds, test_size, bool(paired_seeds))
    if higher_is_better not in (None, True, False) or not isinstance(metric, str | None):
        raise EvalstatsError("Pass the name of a metric as metric=, and True or False as higher_is_better=.")
    records, files = read_records(source, encoding, sheet)
    records, name = _select_dataset(records, dataset)
    records, chosen = choose_metric(records, metric, higher_is_better)
    keys = settle_levels(records.keys, told)
    grid = Grid.of(keys, paired="seed" not in keys or told.paired_seeds)
    tables, unusable = _tables(records, grid, chosen, higher_is_better)
    design, designs, notes = _designs(tables[chosen or next(iter(tables))].values.index, records, name, told)
    origin = source_of(records.layout, files)
    return Scores(
        tables,
        chosen,
        design,
        origin,
        name,
        tuple(Finding("note", note) for note in (*records.notes, *notes)),
        records.searched,
        designs,
        unusable,
    )


def _select_dataset(records: Records, dataset: str | None) -> tuple[Records, str | None]:
    """With one data set left, its name stops being a key."""
    if "dataset" not in records.keys:
        if dataset is not None:
            raise EvalstatsError("The scores have no dataset column. Leave out dataset= (--dataset).")
        return records, None
    names = list(records.keys["dataset"].unique())
    if dataset is not None:
        found = [name for name in names if name == spell(dataset)]
        found = found or [name for name in names if plain(name) == plain(spell(dataset))]
        if len(found) != 1:
            raise unknown("data set", dataset, names)
        names = found
    if len(names) > 1:
        return records, None
    records = records.take((records.keys["dataset"] == names[0]).to_numpy())
    records = records if dataset is None else _without_absent_models(records, names[0])
    keys = records.keys.drop(columns="dataset")
    if not set(LEVELS) & set(keys):
        keys["iteration"] = keys.groupby("model").cumcount() + 1
    return replace(records, keys=keys), names[0]


def _without_absent_models(records: Records, dataset: str) -> Records:
    models = records.keys["model"]
    scored = np.any([~np.isnan(values.numbers) for values in records.metrics.values()], axis=0)
    present = models.isin(models[scored]).to_numpy()
    if present.all() or not present.any():
        return records
    note = f"Left out, having no scores on {dataset}: {listing(models[~present].unique())}."
    return replace(records.take(present), notes=(*records.notes, note))


def _tables(
    records: Records, grid: Grid, chosen: str | None, higher_is_better: bool | None
) -> tuple[dict[str, ScoreTable], dict[str, str]]:
    """Every usable metric, and what is wrong with the others. A fault in the chosen one is an error."""
    tables, unusable = {}, {}
    for name, values in records.metrics.items():
        try:
            if values.problem:
                raise EvalstatsError(values.problem)
            frame = grid.table(values.numbers, "score" if len(records.metrics) == 1 else name)
            metric = identify(name, values, higher_is_better if name == chosen else None, maximised=records.maximised)
            if is_about_first_class(records, name):
                metric = replace(metric, label=f"{metric.label} of the first class", kind="positive")
            tables[name] = ScoreTable(with_scale(metric, values, grid), frame)
        except EvalstatsError as error:
            if name == chosen:
                raise
            unusable[name] = str(error)
    if not tables:
        raise EvalstatsError(
            next(iter(unusable.values()), "There are no scores beside the keys. Add a column of them.")
        )
    return tables, unusable


def _designs(
    index: pd.Index, records: Records, name: str | None, told: Told
) -> tuple[Design, dict[str, Design], list[str]]:
    """The most common design, those of the data sets that differ from it, and notes."""
    keys = index.to_frame(index=False)
    parts = keys.groupby("dataset", sort=False).indices if "dataset" in keys else {name: np.arange(len(keys))}
    splits = np.array([pd.factorize(keys[level])[0] * (level != "dataset") for level in keys]).T
    designs, found = {}, {}
    for dataset, rows in parts.items():
        stated = records.designs.get(dataset)
        case = splits[rows].tobytes(), stated  # most data sets have the same splits as the one before
        if case not in found:
            try:
                found[case] = find_design(index[rows], stated, told)
            except EvalstatsError as error:
                raise EvalstatsError(f"In the data set {dataset}: {error}" if len(parts) > 1 else str(error)) from None
        designs[dataset] = found[case][0]
    common = Counter(designs.values()).most_common(1)[0][0]
    differing = {str(dataset): design for dataset, design in designs.items() if design != common}
    return common, differing, list(dict.fromkeys(note for _, note in found.values() if note))
