"""Scores made elsewhere, in any layout, as one checked and paired `Scores`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.scores import Scores, ScoreTable
from evalstats.reading.designs import DesignOptions, find_design, simplify_keys
from evalstats.reading.layouts.detect import ScoreSource, read_records
from evalstats.reading.layouts.headers import names_training
from evalstats.reading.layouts.keys import LEVELS
from evalstats.reading.layouts.named_seeds import with_named_seeds
from evalstats.reading.layouts.records import Records
from evalstats.reading.layouts.request import SCORE_ROLES, Request
from evalstats.reading.metrics import choose_metric, identify, is_about_first_class, with_scale
from evalstats.reading.names import as_list, distinct_names
from evalstats.reading.pairing import Pairing
from evalstats.reading.roles import check_columns
from evalstats.reading.tables.table import ReadSource
from evalstats.reading.tables.text import plain, spell

_FEWEST_ITEMS = 10


def read_scores(
    source: ScoreSource,
    *,
    metric: str | None = None,
    higher_is_better: bool | None = None,
    folds: int | None = None,
    test_size: float | None = None,
    dataset: str | None = None,
    models: str | Iterable[str] | None = None,
    columns: Mapping[str, str] | None = None,
    paired_seeds: bool = False,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Scores:
    """Read scores that were computed elsewhere: a value per model and fold, seed or data set.

    Parameters
    ----------
    source : path, DataFrame, list of paths, mapping or fitted search
        A table with a row or a column per model; another tool's export; a list of paths with one model each;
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
    models : str or iterable of str, optional
        The models to read. In a table with a column per model, these columns are models and no others are.
    columns : mapping of str to str, optional
        The column for each role that you want to state: ``model``, ``dataset``, ``repeat``, ``fold``, ``seed``,
        ``iteration``, ``metric`` or ``value``. A name may be ``"index"`` for the column without a header,
        ``"a+b"`` for two columns together, or ``""`` for no column.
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
    wanted = distinct_names(as_list(models))
    request = Request(check_columns(columns, SCORE_ROLES), wanted, metric, split_rows=bool(folds or test_size))
    records, files = read_records(source, request, encoding, sheet)
    records = _select_models(with_named_seeds(records, wanted), wanted)
    records, name = _select_dataset(records, dataset)
    records, chosen = choose_metric(records, metric, higher_is_better)
    keys = simplify_keys(records.keys, options)
    pairing = Pairing.of(keys, paired="seed" not in keys or options.paired_seeds)
    _refuse_items(records, keys, chosen, options)
    tables, unusable = _tables(records, pairing, chosen, higher_is_better)
    design, designs, findings = _designs(tables[chosen or next(iter(tables))].values.index, records, name, options)
    return Scores(
        tables,
        metric=chosen,
        design=design,
        source=ReadSource(records.layout, tuple(table.path for table in files if table.path), records.columns),
        name=name,
        findings=(*(each for each in records.findings if each.values.get("metric", chosen) == chosen), *findings),
        searched=records.searched,
        designs=designs,
        unusable=unusable,
    )


def _select_models(records: Records, wanted: list[str]) -> Records:
    """Only the models that were asked for, in that order. What is wrong with the others does not matter."""
    if not wanted:
        return records
    names = records.keys["model"]
    rows = [np.flatnonzero(names == _match("model", name, list(names.unique()))) for name in wanted]
    return records.take(np.concatenate(rows))


def _match(kind: str, name: str, names: list[str]) -> str:
    found = [each for each in names if each == name] or [each for each in names if plain(each) == plain(name)]
    if len(found) != 1:
        raise unknown(kind, name, names)
    return found[0]


def _refuse_items(records: Records, keys: pd.DataFrame, chosen: str | None, options: DesignOptions) -> None:
    """Scores that are all 0 or 1 are right and wrong answers. As splits they get a wrong test, but in leave-one-out."""
    numbers = records.metrics[chosen or next(iter(records.metrics))].numbers
    if set(LEVELS) & set(keys) != {"iteration"} or set(np.unique(numbers)) != {0, 1}:
        return
    rows = keys["iteration"].nunique()
    if rows >= _FEWEST_ITEMS and options.folds != rows:
        raise EvalstatsError(
            f"Every score is 0 or 1, so the {rows:,} rows seem to be test items, not splits. "
            "If one column holds the true classes, name it with read_predictions (--truth NAME). Otherwise read them "
            f"with read_items (--items), or pass folds={rows} (--folds {rows}) after leave-one-out."
        )


def _select_dataset(records: Records, dataset: str | None) -> tuple[Records, str | None]:
    """The records of the chosen data set, and its name. With only one data set, `dataset` is dropped as a key."""
    if "dataset" not in records.keys:
        if dataset is not None:
            raise EvalstatsError("The scores have no dataset column. Leave out dataset= (--dataset).")
        return records, None
    names = list(records.keys["dataset"].unique())
    if dataset is not None:
        names = [_match("data set", spell(dataset), names)]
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
            if names_training(name):
                raise EvalstatsError(
                    f"{name!r} is measured on the training rows, and does not show how a model does on new ones. "
                    "Choose a held-out score with metric= (--metric)."
                )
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
    findings = list(dict.fromkeys(finding for _, finding in found.values() if finding))
    if len(parts) > 1:  # a ranking over data sets does not rest on how each was split
        findings = [replace(finding, level="note") for finding in findings]
    return common, differing, findings
