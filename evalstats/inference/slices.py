"""The same pairs within slices of the rows: the values of a column, classes, groups and data sets."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, counted, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.keys import rows_by_value
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS
from evalstats.core.numbers import Scale
from evalstats.core.predictions import Predictions
from evalstats.inference.evidence import Evidence, TooLittleDataError, gather
from evalstats.inference.inputs import Results
from evalstats.inference.methods.method import Pairs
from evalstats.inference.methods.select import select
from evalstats.inference.pairs import COLUMNS, tested_pairs, with_verdicts

MOST_SLICES = 2000
MOST_CELLS = 200_000  # slices times pairs
MOST_CLASSES_CHECKED = 100
MOST_NAMED = 3
_OWN_COLUMNS = ["mean_a", "low_a", "high_a", "mean_b", "low_b", "high_b"]
Key = TypeVar("Key", bound=tuple[str, ...])


def column_names(by: str | Sequence[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys([by] if isinstance(by, str) else by or ()))


def slices_of(results: Results, by: str) -> dict[str, Predictions]:
    """The predictions for each value of a kept column, of the true class or of the data set."""
    predictions = results.per_row
    if predictions is None:
        raise EvalstatsError(
            "Scores have no rows for by= (--by). Leave it out, or give each row's predictions.",
            code="argument_does_not_apply",
            offers=[{"by": None}],
        )
    columns = dict(predictions.kept)
    if len(predictions.target.classes):
        columns.setdefault(predictions.target_name or "truth", _classes(predictions))
    if predictions.keys.dataset is not None:
        columns.setdefault("dataset", predictions.keys.dataset)
    found = [column for name, column in columns.items() if name.strip().casefold() == str(by).strip().casefold()]
    if not found:
        error = unknown("column to slice by named", by, columns)
        raise EvalstatsError(
            f"{error.message} Name other columns with keep= (--keep), when you read or fit.", code="unknown_column"
        )
    if (values := len(found[0].categories)) > MOST_SLICES:
        raise EvalstatsError(
            f"{by!r} has {values:,} values; the limit is {MOST_SLICES:,}. Use a coarser column.", code="too_many_slices"
        )
    return _cut(predictions, found[0])


def slice_evidence(part: Predictions, metric: Metric) -> Evidence | None:
    """The evidence on a slice, or None if it is too small for a test.

    A data set that has too little of the slice is left out, so that the others are still tested.
    """
    if not part.datasets:
        return _if_testable(part, metric)
    usable = {name: found for name, each in part.by_dataset().items() if (found := _if_testable(each, metric))}
    if not usable:
        return None
    return (
        Evidence.over(part, metric, usable)
        if len(usable) == len(part.datasets)
        else gather(part.of_datasets(list(usable)), metric)
    )


def _if_testable(part: Predictions, metric: Metric) -> Evidence | None:
    try:
        return gather(part, metric)
    except TooLittleDataError:
        return None


def slice_table(evidence: Evidence, by: Sequence[str], pairs: Pairs, alpha: float) -> pd.DataFrame | None:
    """Each pair in each slice, worst first. Leaving one group out at a time gives its groups unasked."""
    parts = {(column, value): part for column in by for value, part in slices_of(evidence.results, column).items()}
    if len(parts) * len(pairs) > MOST_CELLS:
        raise EvalstatsError(
            f"{counted(len(parts), 'slice')} of {len(pairs):,} pairs are over the limit of {MOST_CELLS:,} tests. "
            "Name a baseline= (--baseline), or compare fewer models.",
            code="too_many_slices",
        )
    leaves_group_out = evidence.design.kind == "loo" and evidence.design.grouped
    if not by and leaves_group_out and evidence.metric.function is not None:  # a saved run may lack the function
        parts = _groups(evidence.per_row, len(pairs))
    if not (parts and pairs):
        return None
    table = tested_parts(parts.items(), len(parts), evidence.metric, pairs, alpha, ["by", "slice"])
    # What is worst for the model that leads overall: first what is significant, then the largest shortfall.
    overall = np.array([evidence.best_first.index(a) < evidence.best_first.index(b) for a, b in pairs] * len(parts))
    gain = table["difference"] * evidence.metric.sign * np.where(overall, 1, -1)
    return table.iloc[np.lexsort((gain, ~(table["better"].notna() & (gain < 0))))].reset_index(drop=True)


def dataset_table(evidence: Evidence, pairs: Pairs, alpha: float) -> pd.DataFrame | None:
    if not (evidence.by_dataset and pairs) or len(evidence.by_dataset) * len(pairs) > MOST_CELLS:
        return None
    parts = {(name,): dataset.per_row for name, dataset in evidence.by_dataset.items()}
    return tested_parts(parts.items(), len(parts), evidence.metric, pairs, alpha, ["dataset"])


def part_findings(
    evidence: Evidence, slices: pd.DataFrame | None, datasets: pd.DataFrame | None, pair: tuple[str, str], alpha: float
) -> Iterator[Finding]:
    """Where the best model is significantly worse than another. Classes are checked for the leading `pair` alone."""
    best, metric = evidence.best_first[0], evidence.metric
    if slices is not None:
        yield from worse_findings("worse_slice", best, slices, slices["by"] + " = " + slices["slice"], metric)
    if datasets is not None:
        yield from worse_findings("worse_task", best, datasets, datasets["dataset"], metric)
    predictions = evidence.predictions
    if predictions is None or not 1 < len(predictions.target.classes) <= MOST_CLASSES_CHECKED:
        return
    if all(predictions.gives(model, METRICS["accuracy"]) for model in pair):
        two = predictions.select_models(pair)
        parts = {(f"class {name}",): part for name, part in _cut(two, _classes(two)).items()}
        classes = tested_parts(parts.items(), len(parts), METRICS["accuracy"], [pair], alpha, ["class"])
        leader = min(pair, key=evidence.best_first.index)
        yield from worse_findings("worse_class", leader, classes, classes["class"], METRICS["accuracy"], "recall")


def tested_parts(
    parts: Iterable[tuple[Key, Predictions]], count: int, metric: Metric, pairs: Pairs, alpha: float, keys: list[str]
) -> pd.DataFrame:
    """All parts and pairs are one family, so that together they raise a false alarm at most alpha of the time.

    Bonferroni's rule serves both the verdicts and the joint intervals, so that they agree.
    """
    joint_alpha, tables, facts = alpha / (count * len(pairs)), [], []
    for key, part in parts:
        if evidence := slice_evidence(part, metric):
            method = select(evidence)
            means = method.evidence.means
            own = {model: method.interval(model, alpha) for model in part.models}
            tables.append(tested_pairs(method, pairs, alpha, joint_alpha).assign(method=method.title))
        else:
            means, own = _plain_means(part, metric), dict.fromkeys(part.models, (np.nan, np.nan))
            tables.append(pd.DataFrame([(a, b, means[a] - means[b]) for a, b in pairs], columns=COLUMNS[:3]))
        facts += [(*key, part.row_count, means[a], *own[a], means[b], *own[b]) for a, b in pairs]
    table = pd.concat(tables, ignore_index=True)
    table = table.reindex(
        columns=list(dict.fromkeys([*COLUMNS, *table, "joint_low", "joint_high", "detectable", "method"]))
    )
    lead = np.sign(table["difference"]) * metric.sign
    table = with_verdicts(table, np.minimum(table["p_value"].to_numpy(float) * len(table), 1), lead, alpha)
    return pd.DataFrame(facts, columns=[*keys, "rows", *_OWN_COLUMNS]).join(table)


def _plain_means(part: Predictions, metric: Metric) -> dict[str, float]:
    """Of a part that is too small for a test."""
    with suppress(EvalstatsError):
        if part.row_count:
            return {model: pd.Series(values).mean() for model, values in part.values(metric).items()}
    return dict.fromkeys(part.models, np.nan)


def worse_findings(
    code: str, model: str, table: pd.DataFrame, places: pd.Series, metric: Metric, label: str = ""
) -> Iterator[Finding]:
    own = table[(table["a"] == model) | (table["b"] == model)]
    for rival, lost in own[own["better"].notna() & (own["better"] != model)].groupby("better", sort=False):
        lost = _largest_first(lost)
        text = (
            f"{model} is significantly worse than {rival} in {label or metric.label} "
            f"on {_places_with_scores(lost, places, model, metric)}"
        )
        if label:  # one class's loss is usually another's gain, and the reader must weigh the two
            ahead = own[own["difference"] * np.where(own["a"] == model, 1, -1) > 0]
            won = ahead[ahead["better"] == model]
            if len(shown := _largest_first(won) if len(won) else _largest_first(ahead).head(1)):
                side = "significantly better" if len(won) else "ahead, though not significantly,"
                text += f", and {side} on {_places_with_scores(shown, places, model, metric)}"
        values = {"model": model, "rival": rival, "where": list(places[lost.index])}
        yield Finding(code, f"{text}.", values, level="warning")


def _largest_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("difference", key=abs, ascending=False, kind="stable")


def _places_with_scores(rows: pd.DataFrame, places: pd.Series, model: str, metric: Metric) -> str:
    own, theirs = ("mean_a", "mean_b") if rows["a"].iloc[0] == model else ("mean_b", "mean_a")
    scale = Scale.of(metric, rows["ci_high"] - rows["ci_low"])
    scores = (f"{scale.score(rows[own][row])} against {scale.score(rows[theirs][row])}" for row in rows.index)
    return listing((f"{places[row]} ({both})" for row, both in zip(rows.index, scores, strict=True)), MOST_NAMED)


def _groups(predictions: Predictions, pairs: int) -> dict[tuple[str, str], Predictions]:
    count, names = predictions.unit_count, predictions.keys.group_names
    if count > MOST_SLICES or count * pairs > MOST_CELLS:
        return {}
    column = pd.Categorical.from_codes(predictions.keys.group, range(count) if names is None else names)
    return {("group", name): part for name, part in _cut(predictions, column).items()}


def _classes(predictions: Predictions) -> pd.Categorical:
    return pd.Categorical.from_codes(predictions.target.codes, predictions.target.classes.tolist())


def _cut(predictions: Predictions, column: pd.Categorical) -> dict[str, Predictions]:
    if sets := predictions.target.sets:  # the labels that a slice lacks would dilute a loss in it
        predictions = replace(predictions, target=replace(predictions.target, sets=replace(sets, is_slice=True)))
    return {value: predictions.take(rows) for value, rows in rows_by_value(column).items()}
