"""A score per item and model, without labels, as evaluations of language models log them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.metrics.items import item_metric
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS, recognise
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.reading.item_columns import could_score, find_item_blocks, read_values
from evalstats.reading.per_row.alignment import Alignment, Block
from evalstats.reading.per_row.assembly import align, assemble, select_dataset
from evalstats.reading.per_row.inputs import Input, Sources, load_inputs, make_request
from evalstats.reading.per_row.key_columns import assign_given, find_keys, refuse_hidden_key
from evalstats.reading.per_row.series import pair_by_index
from evalstats.reading.roles import unsettled


def read_items(
    source: Sources,
    *,
    metric: str | None = None,
    higher_is_better: bool | None = None,
    models: str | Iterable[str] | None = None,
    columns: Mapping[str, str] | None = None,
    id: str | None = None,
    groups: str | None = None,
    time: str | None = None,
    weights: str | None = None,
    keep: str | Iterable[str] | None = None,
    dataset: str | None = None,
    test_size: float | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Predictions:
    """Read a score per item and model: right or wrong, or any number.

    Several samples of one item are averaged. Seeds, folds, data sets and dates are read as in `read_predictions`.

    Parameters
    ----------
    source : path, table, list of paths, or mapping
        One table with a column per model, or with a column ``model`` and one of scores; a list of files, such as the
        logs of lm-evaluation-harness or Inspect; or a mapping of model name to a table, an array, or a mapping of
        seed to either.
    metric : str, optional
        Picks one of several columns of scores, or names the scores. Ones and zeros are accuracy by default.
    higher_is_better : bool, optional
        The direction of a metric whose name does not give it.
    models : str or iterable of str, optional
        The models to read. By default, all.
    columns : mapping of str to str, optional
        The column for any of the roles ``model``, ``dataset``, ``repeat``, ``fold``, ``seed``, ``iteration``,
        ``sample``, ``metric`` and ``value``. A role that is given is never guessed.
    id : str, optional
        The column that names each item. Several tables need one; arrays pair by position.
    groups : str, optional
        The column that says which items belong together, such as the questions on one passage.
    time : str, optional
        The column of dates or numbers that puts the items in time order. By default, a column of dates.
    weights : str, optional
        The column that weighs each item in the mean.
    keep : str or iterable of str, optional
        Columns that are neither models nor keys, such as those to slice by.
    dataset : str, optional
        Picks one of several data sets.
    test_size : float, optional
        For repeated random holdouts: the share of the items that each tested.
    encoding : str, default "utf-8"
        The encoding of text files.
    sheet : str, optional
        The sheet of a workbook that has several.

    Returns
    -------
    Predictions
        The input of `compare`, `gate` and `rank`. Its ``notes`` say what was assumed or left out.

    Raises
    ------
    EvalstatsError
        If the source is unreadable or ambiguous. The message names the cause and the remedy.

    Examples
    --------
    >>> table = pd.DataFrame({"id": ["q1", "q2", "q3"], "small": [1, 0, 0], "large": [1, 1, 0]})
    >>> es.read_items(table, metric="accuracy")
    <Predictions of small and large on 3 rows: one test set>
    """
    if higher_is_better not in (None, True, False) or not isinstance(metric, str | None):
        raise EvalstatsError("Pass the name of a metric as metric=, and True or False as higher_is_better=.")
    named = {"id": id, "groups": groups, "time": time, "weights": weights}
    roles = ("sample", "metric", "value")
    request = make_request("items", columns, roles, named, keep, models, test_size, encoding, sheet)
    inputs = load_inputs(source, request)
    pair_by_index(inputs)
    assign_given(inputs, request)
    for each in inputs:
        find_keys(each, request, could_score)
    inputs = select_dataset(inputs, dataset)
    blocks: list[Block] = []
    for each in inputs:  # the first table that names its metric names it for all
        own, metric = find_item_blocks(each, request, metric)
        blocks += own
    alignment = align(inputs, blocks, request)
    _refuse_pairing_by_position(alignment)
    alignment.check(repeats_allowed=True)

    by_model, samples, right_or_wrong = {}, 1, True
    for model, by_seed in alignment.series.items():
        means = []
        for series in by_seed.values():
            values, slots = np.concatenate([read_values(block) for block in series]), alignment.slots(series)
            counts = np.bincount(slots)
            if counts.max() > 1:
                refuse_hidden_key(series[0].input)
            means.append(np.bincount(slots, values) / counts)
            samples = max(samples, int(counts.max()))
            right_or_wrong &= bool(((values == 0) | (values == 1)).all())
        by_model[model] = ModelPredictions(None, item_values=np.concatenate(means))
    measured = {model: own.item_values for model, own in by_model.items() if own.item_values is not None}
    found, findings = _metric(metric, higher_is_better, inputs, measured, right_or_wrong=right_or_wrong)
    if samples > 1:
        text = (
            f"Lines with the same id, up to {counted(samples, 'line')}, were averaged as samples of one item. "
            "If they are retrainings, pass --column seed=NAME."
        )
        stated = all("sample" in each.roles for each in inputs)
        findings.append(Finding("samples_averaged", text, {"samples": samples}, in_verdict=not stated))
    predictions = assemble(alignment, request, Target.of_items(alignment.rows.count), by_model, findings)
    return replace(predictions, metrics=(item_metric(found, measured.values()),))


def _refuse_pairing_by_position(alignment: Alignment) -> None:
    """Items have no truth that would show two tables to be in the same order."""
    tables = [each for each in alignment.rows.of_lines if not each.is_array]
    lacking = [each for each in tables if "id" not in each.roles]
    if lacking and (len(tables) > 1 or tables[0].roles.keys() & {"model", "seed", "sample"}):
        problem = f"{lacking[0].table.name} has no ids that say which lines are the same item."
        raise unsettled(problem, lacking[0].table, lacking[0].taken_for, "Name their column with id= (--id).")


def _direction(name: str, each: Input) -> bool | None:
    """Whether higher is better, for a metric that the table's tool defines or that language models are scored by."""
    if name.casefold().startswith(("exact_match", "pass@", "acc_")):
        return True
    return each.export.direction(name) if each.export else None


def _metric(
    name: str | None,
    higher_is_better: bool | None,
    inputs: Sequence[Input],
    values: Mapping[str, FloatArray],
    *,
    right_or_wrong: bool,
) -> tuple[Metric, list[Finding]]:
    findings = []
    if name is None and right_or_wrong:
        name = "error" if higher_is_better is False else "accuracy"
        if higher_is_better is None:
            text = "A 1 was taken for a right answer. If it marks an error, pass metric='error' (--metric error)."
            findings.append(Finding("assumed_accuracy", text, in_verdict=True))
    name = name or "score"
    metric = recognise(name)
    if metric and higher_is_better not in (None, metric.higher_is_better):
        raise EvalstatsError(f"{name} has the other direction. Leave out higher_is_better=, or rename the metric.")
    if metric is None:
        higher_is_better = _direction(name, inputs[0]) if higher_is_better is None else higher_is_better
        if higher_is_better is None:
            raise EvalstatsError(
                f"It is not clear whether a higher {name} is better. Name a known metric with metric= (--metric), "
                "or pass higher_is_better= (--higher-is-better or --lower-is-better)."
            )
        metric = Metric(name, None, higher_is_better)
        if right_or_wrong:
            metric = replace(metric, bounds=METRICS["accuracy"].bounds, percent=True)
    low, high = metric.bounds
    for model, own in values.items():
        if own.min() < low - 1e-6 or own.max() > high + 1e-6:
            raise EvalstatsError(
                f"{model!r} has scores from {own.min():g} to {own.max():g}, but {name} lies between {low:g} and "
                f"{high:g}. Rescale them, or give the metric another name and its direction."
            )
    return metric, findings
