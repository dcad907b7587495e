"""Joining runs that were fitted apart, so that a new model needs no refit of the others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.fitting import HALVES, Fitting, halves_missing
from evalstats.core.keys import Keys
from evalstats.core.label_sets import differences
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source

Value = TypeVar("Value")


def are_runs(results: object) -> bool:
    """Whether this is a list of what `evaluate` returns."""
    is_list = isinstance(results, list | tuple) and len(results) > 0
    return is_list and all(getattr(each, "fitting", None) for each in results)  # type: ignore[attr-defined]


def combine(runs: Sequence[Predictions]) -> Predictions:
    """One run with the models of all. They must share their data and their splits."""
    first = runs[0]
    if len(runs) == 1:
        return first
    by_model: dict[str, ModelPredictions] = {}
    for number, run in enumerate(runs):
        _check_paired(first, run, f"{_name(first, 0)} and {_name(run, number)}")
        for model, own in run.by_model.items():
            _check_same(model, by_model.setdefault(model, own), own)
    metrics = {metric.name: metric for run in runs for metric in run.metrics}
    # A custom metric serves all models if some run has its function, or if every run has its values.
    metrics |= {metric.name: metric for run in runs for metric in run.metrics if metric.function is not None}
    measurements = {
        # Resamples that were drawn for separate runs do not pair.
        name: {model: replace(each, resamples=None) for run in runs for model, each in run.measurements[name].items()}
        for name, metric in metrics.items()
        if metric.function is None and all(name in run.measurements for run in runs)
    }
    findings = [
        finding
        for run in runs
        for finding in run.findings
        if not (finding.code == "model_failed" and finding.values["model"] in by_model)  # it was run again
    ]
    shared = [name for name in first.refits if len({_refit_fingerprint(run, name) for run in runs}) == 1]
    if HALVES not in shared and any(HALVES in run.refits for run in runs):
        findings.append(halves_missing("the runs that were combined do not all have the same halves"))
    refits = {
        name: replace(refit, by_model=_merged(run.refits[name].by_model for run in runs))
        for name, refit in first.refits.items()
        if name in shared
    }
    paths = tuple(path for run in runs for path in run.source.paths)
    return replace(
        first,
        target=next((run.target for run in runs if run.target.positive is not None), first.target),
        by_model=by_model,
        source=Source(f"{len(runs)} runs on the same data and splits", paths),
        metrics=tuple(metrics.values()),
        keys=_fullest_keys(runs),
        kept=_kept(runs),
        findings=tuple(dict.fromkeys(findings)),
        refits=refits,
        fitting=_combined_fitting([fitting_of(run) for run in runs]),
        measurements=measurements,
    )


def fitting_of(run: Predictions) -> Fitting:
    assert run.fitting is not None
    return run.fitting


def _merged(mappings: Iterable[Mapping[str, Value]]) -> dict[str, Value]:
    return {key: value for mapping in mappings for key, value in mapping.items()}


def _fullest_keys(runs: Sequence[Predictions]) -> Keys:
    """A run saved in an older format lacks some."""
    return max((run.keys for run in runs), key=lambda keys: sum(key is not None for key in vars(keys).values()))


def _kept(runs: Sequence[Predictions]) -> dict[str, pd.Categorical]:
    kept = _merged(run.kept for run in runs)
    for run in runs:
        for name, column in run.kept.items():
            if not np.array_equal(column, kept[name]):
                raise EvalstatsError(
                    f"Two runs keep a column named {name!r}, with different values. Give them the same keep=.",
                    code="kept_columns_differ",
                )
    return kept


def _check_same(model: str, one: ModelPredictions, other: ModelPredictions) -> None:
    same_sets = one.sets is None or not differences(one.sets, other.sets).any()
    if not (same_sets and np.array_equal(one.labels, other.labels) and np.array_equal(one.scores, other.scores)):  # type: ignore[arg-type]
        raise EvalstatsError(
            f"Two runs hold a model named {model!r}, with different predictions. "
            "Give each model its own name when you run it.",
            code="repeated_model",
        )


def _check_paired(first: Predictions, other: Predictions, names: str) -> None:
    ours, theirs = fitting_of(first), fitting_of(other)
    if ours.data_fingerprint != theirs.data_fingerprint:
        raise EvalstatsError(
            f"{names} were run on different data (fingerprints {ours.data_fingerprint} and "
            f"{theirs.data_fingerprint}), so they cannot be paired. Run them on the same rows, columns, groups, "
            "times and weights, or use rank to compare models over several data sets.",
            code="different_data",
        )
    if _split_fingerprints(first) != _split_fingerprints(other):
        raise EvalstatsError(
            f"{names} have different splits ({first.design}, seed {ours.seed}; {other.design}, seed {theirs.seed}), "
            "so they cannot be paired. Run them with the same strategy and random_state= (--seed).",
            code="different_splits",
        )
    if len({first.target.positive, other.target.positive} - {None}) > 1:
        raise EvalstatsError(
            f"{names} name different positive classes. Run them with the same positive= (--positive).",
            code="different_positives",
        )


def _split_fingerprints(run: Predictions) -> list[str]:
    assert run.splits is not None
    needed = [refit.splits for name, refit in run.refits.items() if name != HALVES]
    return [splits.fingerprint for splits in (run.splits, *needed)]


def _refit_fingerprint(run: Predictions, name: str) -> str | None:
    return run.refits[name].splits.fingerprint if name in run.refits else None


def _name(run: Predictions, number: int) -> str:
    return run.source.paths[0].name if run.source.paths else f"run {number + 1}"


def _combined_fitting(fittings: Sequence[Fitting]) -> Fitting:
    versions = {
        library: " and ".join(dict.fromkeys(each.versions[library] for each in fittings if library in each.versions))
        for library in _merged(each.versions for each in fittings)
    }
    by_model = _merged(each.by_model for each in fittings)
    failures = {model: why for each in fittings for model, why in each.failures.items() if model not in by_model}
    return replace(fittings[0], by_model=by_model, versions=versions, failures=failures)
