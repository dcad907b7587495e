"""Scores made elsewhere, in any layout, as one checked and paired `Scores`."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.scores import Scores, ScoreTable
from evalstats.reading.designs import DesignOptions, find_design, simplify_keys
from evalstats.reading.layouts.detect import ScoreSource, read_records
from evalstats.reading.layouts.keys import LEVELS
from evalstats.reading.layouts.records import Records
from evalstats.reading.metrics import choose_metric, identify, is_about_first_class, with_scale
from evalstats.reading.pairing import Pairing
from evalstats.reading.tables.table import source_of
from evalstats.reading.tables.text import plain, spell


def read_scores(
    source: ScoreSource,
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
    """Read scores that were computed elsewhere: a value per model and fold, seed or data set.

    Parameters
    ----------
    source : path, DataFrame, list of paths, mapping or fitted search
        A table with a row or a column per model; Weka Experimenter results; a list of paths with one model each;
        a mapping of model name to a vector, a table or the result of ``cross_validate``; or a fitted scikit-learn
        search or its ``cv_results_``. Files may be CSV, TSV, xlsx, ARFF or Parquet.
    metric : str, optional
        Picks one of several metrics, or names the one that the source leaves unnamed.
    higher_is_better : bool, optional
        The direction of a metric whose name does not give it.
    folds : int, optional
        The scores come from cross-validation with this many folds. Needed only if the source does not show it.
    test_size : float, optional
        The scores come from random holdouts of this share of the rows. Give this or `folds`, not both.
    dataset : str, optional
        Picks one of several data sets.
    paired_seeds : bool, default False
        Whether runs of different models with the same seed belong together.
    encoding : str, default "utf-8"
        The encoding of text files.
    sheet : str, optional
        The sheet of a workbook that has several.

    Returns
    -------
    Scores
        The input of `compare`, `rank` and `gate`. Its ``notes`` say what was assumed or left out.

    Raises
    ------
    EvalstatsError
        If the source is unreadable or ambiguous. The message names the cause and the remedy.

    Examples
    --------
    >>> table = pd.DataFrame({"fold": [1, 2, 3], "forest": [0.91, 0.88, 0.93], "knn": [0.88, 0.87, 0.89]})
    >>> print(es.read_scores(table, metric="accuracy").design)
    3-fold cross-validation

    Vectors do not show their design, so state it:

    >>> vectors = {"forest": [0.91, 0.88, 0.93], "knn": [0.88, 0.87, 0.89]}
    >>> print(es.read_scores(vectors, metric="accuracy", test_size=0.25).design)
    3 × holdout of 25%
    """
    options = DesignOptions(folds, test_size, bool(paired_seeds))
    if higher_is_better not in (None, True, False) or not isinstance(metric, str | None):
        raise EvalstatsError("Pass the name of a metric as metric=, and True or False as higher_is_better=.")
    records, files = read_records(source, encoding, sheet)
    records, name = _select_dataset(records, dataset)
    records, chosen = choose_metric(records, metric, higher_is_better)
    keys = simplify_keys(records.keys, options)
    pairing = Pairing.of(keys, paired="seed" not in keys or options.paired_seeds)
    tables, unusable = _tables(records, pairing, chosen, higher_is_better)
    design, designs, findings = _designs(tables[chosen or next(iter(tables))].values.index, records, name, options)
    return Scores(
        tables,
        metric=chosen,
        design=design,
        source=source_of(records.layout, files),
        name=name,
        findings=(*records.findings, *findings),
        searched=records.searched,
        designs=designs,
        unusable=unusable,
    )


def _select_dataset(records: Records, dataset: str | None) -> tuple[Records, str | None]:
    """The records of the chosen data set, and its name. With only one data set, `dataset` is dropped as a key."""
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
    if dataset is not None:
        records = _without_absent_models(records, names[0])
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
    absent = list(models[~present].unique())
    text = f"Left out, having no scores on {dataset}: {listing(absent)}."
    finding = Finding("models_without_scores", text, {"dataset": dataset, "models": absent})
    return replace(records.take(present), findings=(*records.findings, finding))


def _tables(
    records: Records, pairing: Pairing, chosen: str | None, higher_is_better: bool | None
) -> tuple[dict[str, ScoreTable], dict[str, str]]:
    """Every usable metric, and what is wrong with the others. A fault in the chosen one is an error."""
    tables, unusable = {}, {}
    for name, values in records.metrics.items():
        try:
            if values.problem:
                raise EvalstatsError(values.problem)
            frame = pairing.table(values.numbers, "score" if len(records.metrics) == 1 else name)
            metric = identify(name, values, higher_is_better if name == chosen else None, maximised=records.maximised)
            if is_about_first_class(records, name):
                metric = replace(metric, label=f"{metric.label} of the first class")
            tables[name] = ScoreTable(with_scale(metric, values, pairing), frame)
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
    index: pd.Index, records: Records, name: str | None, options: DesignOptions
) -> tuple[Design, dict[str, Design], list[Finding]]:
    """The most common design, those of the data sets that differ from it, and findings."""
    keys = index.to_frame(index=False)
    parts = keys.groupby("dataset", sort=False).indices if "dataset" in keys else {name: np.arange(len(keys))}
    splits = np.array([pd.factorize(keys[level])[0] for level in keys if level != "dataset"], dtype=int)
    splits = splits.reshape(-1, len(keys)).T
    designs, found = {}, {}
    for dataset, rows in parts.items():
        stated = records.designs.get(dataset)
        case = splits[rows].tobytes(), stated  # data sets with the same splits have the same design
        if case not in found:
            try:
                found[case] = find_design(index[rows], stated, options)
            except EvalstatsError as error:
                raise EvalstatsError(f"In the data set {dataset}: {error}" if len(parts) > 1 else str(error)) from None
        designs[dataset] = found[case][0]
    common = Counter(designs.values()).most_common(1)[0][0]
    differing = {str(dataset): design for dataset, design in designs.items() if design != common}
    return common, differing, list(dict.fromkeys(finding for _, finding in found.values() if finding))
