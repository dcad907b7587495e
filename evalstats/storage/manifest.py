"""A run as plain values and arrays, in the current format."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.design import Design
from evalstats.core.findings import Finding
from evalstats.core.fitting import Fitting, Measurement, ModelFitting, Refit
from evalstats.core.keys import Keys
from evalstats.core.label_sets import LabelSets, packed, unpacked
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import metric_for
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.core.splits import Splits

FORMAT = 3
_FITTING = ("seed", "features", "data_fingerprint", "versions")
_KEYS = ("time", "repeat", "fold")


def to_manifest(run: Predictions) -> dict[str, Any]:
    assert run.fitting is not None
    sets = run.target.sets
    return {
        "format": FORMAT,
        "name": run.name,
        "target_name": run.target_name,
        **{name: getattr(run.fitting, name) for name in _FITTING},
        "failures": [{"name": model, "reason": reason} for model, reason in run.fitting.failures.items()],
        "findings": [_fields(finding) for finding in run.findings],
        "design": _fields(run.design),
        "classes": run.target.classes.tolist(),
        "positive": run.target.positive,
        "truth": run.target.codes,
        "label_sets": sets and {"names": sets.names.tolist(), **packed(sets.matrix)},
        "weights": run.target.weights,
        "groups": run.keys.group,
        "group_names": None if run.keys.group_names is None else run.keys.group_names.tolist(),
        **{name: getattr(run.keys, name) for name in _KEYS},
        "kept": [
            {"name": name, "values": column.categories.tolist(), "codes": np.asarray(column.codes)}
            for name, column in run.kept.items()
        ],
        "splits": _fields(run.splits),
        "models": [
            {"name": model, "output": _output(own), **_fitting_entry(run.fitting.by_model[model])}
            for model, own in run.by_model.items()
        ],
        "refits": {
            name: {
                "splits": _fields(refit.splits),
                "repeat": refit.repeat,
                "outputs": [_output(refit.by_model[model]) for model in run.models],
            }
            for name, refit in run.refits.items()
        },
        "metrics": [metric.name if metric.built_in else _custom_metric(metric) for metric in run.metrics],
        "measurements": {
            name: [_fields(by_model[model]) for model in run.models] for name, by_model in run.measurements.items()
        },
    }


def from_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    """The fields of a run, but for its source."""
    models = {model["name"]: model for model in manifest["models"]}

    target = Target(np.array(manifest["classes"]), manifest["truth"], manifest["positive"], manifest["weights"])
    if sets := manifest.get("label_sets"):
        labels = len(sets["names"])
        target = replace(target, sets=LabelSets(np.array(sets["names"]), unpacked(sets, labels), labels))

    def output(sets: dict[str, Any] | None = None, **parts: Any) -> ModelPredictions:
        return ModelPredictions(**parts, sets=sets and unpacked(sets, target.label_sets.known))

    def by_model(kind: Callable[..., Any], entries: list[dict[str, Any]]) -> dict[str, Any]:
        return {model: kind(**entry) for model, entry in zip(models, entries, strict=True)}

    fitting = {name: _read_fitting(model) for name, model in models.items()}
    failures = {str(each["name"]): str(each["reason"]) for each in manifest.get("failures", ())}
    group_names = None if manifest["group_names"] is None else np.array(manifest["group_names"])
    return {
        "target": target,
        "by_model": by_model(output, [model["output"] for model in models.values()]),
        "design": Design(**manifest["design"]),
        "keys": Keys(group=manifest["groups"], group_names=group_names, **{name: manifest[name] for name in _KEYS}),
        "splits": Splits(**manifest["splits"]),
        "metrics": tuple(_read_metric(entry, target) for entry in manifest["metrics"]),
        "kept": {each["name"]: pd.Categorical.from_codes(each["codes"], each["values"]) for each in manifest["kept"]},
        "name": manifest["name"],
        "target_name": manifest["target_name"],
        "findings": tuple(Finding(**finding) for finding in manifest["findings"]),
        "refits": {
            name: Refit(Splits(**refit["splits"]), by_model(output, refit["outputs"]), refit["repeat"])
            for name, refit in manifest["refits"].items()
        },
        "fitting": Fitting(fitting, failures=failures, **{name: manifest[name] for name in _FITTING}),
        "measurements": {name: by_model(Measurement, entries) for name, entries in manifest["measurements"].items()},
    }


def _fields(value: Any) -> dict[str, Any]:
    """Unlike `asdict`, this copies no array."""
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _output(own: ModelPredictions) -> dict[str, Any]:
    return _fields(own) | {"sets": None if own.sets is None else packed(own.sets)}


def _fitting_entry(fitting: ModelFitting) -> dict[str, Any]:
    return {
        "seconds": fitting.seconds,
        "parameters": fitting.description,
        "shortcut": fitting.shortcut,
        "choices": list(fitting.choices),
    }


def _read_fitting(entry: dict[str, Any]) -> ModelFitting:
    parameters = entry.get("original_parameters", entry["parameters"])  # a migration adds the first
    choices = tuple({name: str(value) for name, value in each.items()} for each in entry.get("choices", ()))
    return ModelFitting(entry["seconds"], parameters, entry["shortcut"], entry["parameters"], choices)


def _custom_metric(metric: Metric) -> dict[str, Any]:
    return {
        "name": metric.name,
        "label": metric.label,
        "percent": metric.percent,
        "higher_is_better": bool(metric.higher_is_better),
        "needs": metric.needs,
        "bounds": [str(float(bound)) for bound in metric.bounds],  # JSON has no infinity
    }


def _read_metric(entry: str | dict[str, Any], target: Target) -> Metric:
    if isinstance(entry, str):
        return metric_for(target, entry)
    low, high = map(float, entry.pop("bounds"))
    return Metric(function=None, bounds=(low, high), **entry)
