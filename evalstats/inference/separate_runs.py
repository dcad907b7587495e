"""Results that were made apart on each of several data sets, seen as one set of results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

import numpy as np
import pandas as pd

from evalstats.core.arrays import IntArray
from evalstats.core.combining import are_runs, combine, fitting_of
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import Label, ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source
from evalstats.inference.inputs import Results, as_results, findings_by_dataset, with_shared_items

Runs = Mapping[str, Predictions] | Sequence[Predictions]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SeparateRuns(Predictions):
    """Each data set keeps its own classes, splits and predictions. The whole holds only their rows, end to end."""

    parts: Mapping[str, Predictions]

    @classmethod
    def of(cls, parts: Mapping[str, Predictions], findings: Sequence[Finding] = ()) -> Self:
        """With the models that all data sets have."""
        first, runs = next(iter(parts.values())), parts.values()
        every = dict.fromkeys(model for run in runs for model in run.models)
        lacking = {model: [name for name, run in parts.items() if model not in run.by_model] for model in every}
        models = [model for model in every if not lacking[model]]
        if not models:
            message = "No model has results on every data set. Use rank, which tests each pair where both have them."
            raise EvalstatsError(message, code="too_few_models", offers=[{"command": "rank"}])
        if lacking := {model: names for model, names in lacking.items() if names}:
            which = listing(f"{model} (none on {listing(names, 3)})" for model, names in lacking.items())
            text, remedy = f"Left out, lacking results: {which}.", "To include them, use rank."
            findings = [
                *findings,
                Finding("models_left_out", text, {"models": lacking}, remedy=remedy, level="assumption"),
            ]
        starts = np.cumsum([0, *(len(run.target.classes) for run in runs)])
        codes = np.concatenate([start + run.target.codes for start, run in zip(starts, runs, strict=False)])
        classes = np.array([f"{label} of {name}" for name, run in parts.items() for label in run.target.classes])
        untimed = any(run.design.ordered and run.keys.time is None for run in runs)
        kept = {
            column: pd.Categorical(np.concatenate([np.asarray(run.kept[column], dtype=object) for run in runs]))
            for column in first.kept
            if all(column in run.kept for run in runs)
        }
        return cls(
            parts={name: replace(run.select_models(models), name=name) for name, run in parts.items()},
            target=Target(classes, codes) if len(classes) else Target.of_items(len(codes)),
            by_model=dict.fromkeys(models, ModelPredictions(None)),
            design=replace(first.design, grouped=False, ordered=untimed),
            source=Source("results for each data set", tuple(path for run in runs for path in run.source.paths)),
            metrics=first.metrics,
            kept=kept,
            findings=tuple(findings),
        )

    @property
    def datasets(self) -> list[str]:
        return list(self.parts)

    @cached_property
    def unit_count(self) -> int:
        return sum(run.unit_count for run in self.parts.values())

    @property
    def row_count(self) -> int:
        return sum(run.row_count for run in self.parts.values())

    def by_dataset(self, metric: Metric | None = None) -> dict[str, Predictions]:  # type: ignore[override]
        return dict(self.parts)

    def find_metric(self, metric: str | Metric | None) -> Metric:
        return shared_metric(self.parts, metric)

    def gives(self, model: str, metric: Metric) -> bool:
        return all(run.gives(model, metric) for run in self.parts.values())

    def select_models(self, models: Sequence[str]) -> Self:
        parts = {name: run.select_models(models) for name, run in self.parts.items()}
        return replace(super().select_models(models), parts=parts)

    def take(self, rows: IntArray) -> Self:
        parts, start = {}, 0
        for name, run in self.parts.items():
            end = start + len(run.target.codes)
            if len(own := rows[(start <= rows) & (rows < end)] - start):
                parts[name] = run.take(own)
            start = end
        return replace(super().take(rows), parts=parts)

    def of_datasets(self, names: Sequence[str]) -> Self:
        return self.of({name: self.parts[name] for name in names})


def as_compared(results: Results | Runs, positive: Label | None) -> Results:
    """A mapping is of data sets, and so is a list of runs of the same models on different data."""
    if isinstance(results, Sequence) and are_runs(results):
        if len({fitting_of(run).data_fingerprint for run in results}) == 1:
            return as_results(results, positive)
        named = runs_by_name(results)
        if len({frozenset([*run.models, *fitting_of(run).failures]) for run in named.values()}) > 1:
            return as_results(results, positive)  # which says that they cannot be paired
    elif not isinstance(results, Mapping):
        return as_results(results, positive)
    parts = {name: cast(Predictions, as_results(run, positive)) for name, run in runs_by_name(results).items()}
    if len(parts) == 1:
        return replace(*parts.values(), name=next(iter(parts)))
    return SeparateRuns.of(parts, list(findings_by_dataset(parts)))


def runs_by_name(results: Runs) -> dict[str, Predictions]:
    """By data set, with the items that they share marked."""
    named = _named(results)
    return dict(zip(named, with_shared_items(list(named.values())), strict=True))


def _named(results: Runs) -> dict[str, Predictions]:
    runs = list(results.values()) if isinstance(results, Mapping) else results
    read = isinstance(results, Mapping) and runs and all(isinstance(run, Predictions) for run in runs)
    if not (read or are_runs(runs)):
        raise EvalstatsError(
            f"A {type(results).__name__} cannot be read as several data sets. Pass a mapping of data set name to Run, "
            "a list of runs, or what a reader returns for a table with a dataset column.",
            code="wrong_kind",
        )
    if any(run.datasets for run in runs):
        raise EvalstatsError(
            "These predictions cover several data sets already. Pass them as they are.", code="wrong_kind"
        )
    if any(run.design.tests_on_training_rows for run in runs):
        raise EvalstatsError(
            "Resubstitution rewards overfitting, so it cannot tell models apart. Use cross-validation.",
            code="resubstitution",
        )
    if isinstance(results, Mapping):
        return {str(name): run for name, run in results.items()}
    by_data: dict[str, list[Predictions]] = {}
    for run in runs:
        by_data.setdefault(fitting_of(run).data_fingerprint, []).append(run)
    named: dict[str, Predictions] = {}
    for fingerprint, alike in by_data.items():
        name = alike[0].name or next((path.stem for path in alike[0].source.paths), fingerprint)
        named[f"{name} ({fingerprint[:6]})" if name in named else name] = combine(alike)
    return named


def shared_metric(runs: Mapping[str, Results], metric: str | Metric | None) -> Metric:
    found = {each.name: each for each in (run.find_metric(metric) for run in runs.values())}
    if len(found) > 1:
        raise EvalstatsError(
            f"The runs have {counted(len(found), 'default metric')}: {listing(found)}. "
            "Choose one with metric= (--metric).",
            code="ambiguous_metric",
            offers=[{"metric": name} for name in found],
        )
    return next(iter(found.values()))
