"""One view of a run, a score table or a prediction table, for one metric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.combining import combine
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.measurement import Measurement, measure
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import find_metric
from evalstats.core.predictions import Predictions
from evalstats.core.run import Run
from evalstats.core.scores import Scores
from evalstats.core.trial import Trial
from evalstats.inference.arguments import check_model
from evalstats.inference.fold_weights import fold_weight

Results = Run | Scores | Predictions
Holding = Literal["resubstitution", "iterations", "scores", "seeds", "test_set"]


@dataclass(frozen=True, eq=False)
class Evidence:
    results: Results
    metric: Metric
    holding: Holding
    values: Mapping[str, FloatArray]  # by model, a value per iteration that defines the metric
    test_train_ratio: float | None = None
    trial: Trial | None = None
    measured: Mapping[str, Measurement] = field(default_factory=dict)
    left_out: Sequence[int] = ()  # iterations whose truth leaves the metric undefined

    @property
    def design(self) -> Design:
        return self.results.design

    @property
    def models(self) -> list[str]:
        return list(self.values)

    @property
    def pooled(self) -> bool:
        return self.trial is not None and self.trial.pools(self.metric)

    @property
    def rows(self) -> int | None:
        """The distinct rows that were tested, where they are known."""
        return None if self.trial is None else self.trial.row_count

    @cached_property
    def best_first(self) -> list[str]:
        return sorted(self.values, key=lambda model: (round(-self.metric.sign * self.values[model].mean(), 12), model))

    @cached_property
    def series(self) -> Mapping[str, FloatArray]:
        """What a t-test takes as iterations. A pooled value has none, so jackknife pseudo-values stand in."""
        if not self.pooled:
            return self.values
        return {
            model: each.values[0] + (len(each.influence) - 1) * each.influence for model, each in self.measured.items()
        }

    @cached_property
    def fold_weight(self) -> float:
        assert self.trial is not None
        return fold_weight(self.metric, self.trial, self.measured)

    def understood(self) -> dict[str, object]:
        """What the input was taken to be."""
        return {
            "name": self.results.name,
            "target": self.results.target_name if isinstance(self.results, Run) else None,
            "layout": self.results.source.layout,
            "models": self.models,
            "higher_is_better": self.metric.higher_is_better,
            "positive": None if self.trial is None else self.trial.target.positive_label,
            "design": str(self.design),
            "rows": self.rows,
        }


def as_results(results: object, positive: object = None) -> Results:
    if isinstance(results, list | tuple) and results and all(isinstance(each, Run) for each in results):
        results = results[0] if len(results) == 1 else combine(results)
    if not isinstance(results, Run | Scores | Predictions):
        raise EvalstatsError(
            f"A {type(results).__name__} cannot be compared as it is. Pass a Run, a list of runs, "
            "or what read_scores or read_predictions returns."
        )
    if positive is None:
        return results
    if not isinstance(results, Run):
        raise EvalstatsError("Here positive= is for a run. For a prediction table, pass it to read_predictions.")
    return results.about(positive)


def models_of(results: Results, metric: str | Metric | None = None) -> list[str]:
    if isinstance(results, Scores):
        return list(results.table(metric).values.columns)
    return list(results.fits if isinstance(results, Run) else results.outputs)


def gather(results: Results, metric: str | Metric | None, resampled: bool = False) -> Evidence:
    """`resampled` asks for the bootstrap of one test set even where it is not the default."""
    if isinstance(results, Scores):
        return _from_scores(results, metric)
    if isinstance(results, Run):
        found, trial = results.find_metric(metric), results.trial()
    else:
        found = find_metric(metric or results.default_metric)
        trial = Trial.of(results.target, results.outputs, results.groups)
    holding: Holding = "iterations" if trial.iterations > 1 else "test_set"
    holding = "resubstitution" if results.design.kind == "resubstitution" else holding
    resampled = holding == "test_set" and (resampled or not has_own_test(found, trial))
    measured = results.measure(found, resampled) if isinstance(results, Run) else measure(trial, found, None, resampled)
    undefined = np.isnan([each.values for each in measured.values()]).any(axis=0)
    _check_defined(found, trial, undefined.size - int(undefined.sum()))
    values = {model: each.values[~undefined] for model, each in measured.items()}
    ratio = results.splits.test_train_ratio if isinstance(results, Run) and holding == "iterations" else None
    return Evidence(results, found, holding, values, ratio, trial, measured, np.flatnonzero(undefined).tolist())


def has_own_test(metric: Metric, trial: Trial) -> bool:
    """Error, accuracy and AUC on independent rows need no bootstrap."""
    return metric.built_in and metric.kind in ("error", "accuracy", "auc") and not trial.grouped


class TooLittleDataError(EvalstatsError):
    """The rows cannot give the metric or its uncertainty. A gate goes on when this is true of a slice only."""


def _check_defined(metric: Metric, trial: Trial, defined: int) -> None:
    if trial.unit_count < 2:
        unit = "group" if trial.grouped else "row"
        raise TooLittleDataError(f"One test {unit} says nothing of the uncertainty. Test on more {unit}s.")
    possible = len(trial.edges_for(metric)) - 1
    if defined >= min(possible, 2):
        return
    if possible == 1:
        present = trial.target.classes[trial.class_counts > 0]
        raise TooLittleDataError(
            f"{metric.name} is undefined, because the test rows hold only {listing(map(repr, present.tolist()))}. "
            "Use a test set with every class, or another metric."
        )
    raise TooLittleDataError(
        f"{metric.name} is defined in {defined} of {possible} iterations, because the others' test rows lack a class. "
        "Use fewer, stratified folds, or another metric."
    )


def _from_scores(scores: Scores, metric: str | Metric | None) -> Evidence:
    table = scores.table(metric)
    if table.datasets:
        raise EvalstatsError(
            f"The scores cover {counted(len(table.datasets), 'data set')}: {listing(table.datasets, 20)}. "
            "Choose one with dataset= (--dataset), or use rank to compare the models over all of them."
        )
    values = {str(model): column.dropna().to_numpy(float) for model, column in table.values.items()}
    for model, column in values.items():
        if len(column) < 2:
            raise EvalstatsError(
                f"{model!r} has {counted(len(column), 'score')}, which says nothing of its uncertainty. "
                "Give a score per fold or seed, or the predictions for each row (read_predictions, --truth)."
            )
    if scores.design.kind == "seeds":
        return Evidence(scores, table.metric, "seeds", values)
    if scores.design.test_train_ratio is None:
        raise EvalstatsError(
            "The scores do not say how the data were split, and the test depends on it. Pass folds= (--folds) for "
            "cross-validation or test_size= (--test-size) for repeated holdout, or add a seed column for "
            "retrainings on one test set."
        )
    return Evidence(scores, table.metric, "scores", values, scores.design.test_train_ratio)


def only(results: Results, models: Sequence[str], metric: str | Metric | None = None) -> Results:
    """The same results with just these models."""
    for model in models:
        check_model(model, models_of(results, metric))
    if isinstance(results, Run):
        stored = {name: {model: each[model] for model in models} for name, each in results.stored.items()}
        return replace(results, fits={model: results.fits[model] for model in models}, stored=stored)
    if isinstance(results, Predictions):
        return replace(results, outputs={model: results.outputs[model] for model in models})
    tables = {
        name: replace(table, values=table.values[list(models)])
        for name, table in results.tables.items()
        if set(models) <= set(table.values)
    }
    return replace(results, tables=tables)
