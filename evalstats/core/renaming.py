"""The same results under other names for their models and data sets."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from evalstats.core.errors import EvalstatsError
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores

Value = TypeVar("Value")
Names = Mapping[str, str]


def renamed(results: Predictions | Scores, names: Names) -> Predictions | Scores:
    """A name that `names` lacks stays as it is."""
    results = replace(results, name=results.name and names.get(results.name, results.name))
    return _scores(results, names) if isinstance(results, Scores) else _predictions(results, names)


def with_keys(values: Mapping[str, Value], names: Names) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for key, value in values.items():
        if (name := names.get(key, key)) in found:
            raise EvalstatsError(
                f"names= gives {key!r} the name of another model or data set. Give each its own.",
                code="bad_argument",
            )
        found[name] = value
    return found


def _scores(scores: Scores, names: Names) -> Scores:
    tables = {}
    for metric, table in scores.tables.items():
        values = table.values.set_axis(list(with_keys(dict.fromkeys(table.values), names)), axis="columns")
        if table.datasets:
            datasets = dict(zip(table.datasets, with_keys(dict.fromkeys(table.datasets), names), strict=True))
            values = values.rename(index=datasets, level="dataset")
        failures = {dataset: with_keys(own, names) for dataset, own in table.failures.items()}
        tables[metric] = replace(table, values=values, failures=with_keys(failures, names))
    return replace(scores, tables=tables, designs=with_keys(scores.designs, names))


def _predictions(predictions: Predictions, names: Names) -> Predictions:
    keys, fitting = replace(predictions.keys, seed=with_keys(predictions.keys.seed, names)), predictions.fitting
    if keys.dataset is not None:
        datasets = list(with_keys(dict.fromkeys(keys.dataset.categories), names))
        keys = replace(keys, dataset=keys.dataset.rename_categories(datasets))
    if fitting is not None:
        fitting = replace(
            fitting, by_model=with_keys(fitting.by_model, names), failures=with_keys(fitting.failures, names)
        )
    return replace(
        predictions,
        by_model=with_keys(predictions.by_model, names),
        keys=keys,
        fitting=fitting,
        refits={key: replace(own, by_model=with_keys(own.by_model, names)) for key, own in predictions.refits.items()},
        measurements={metric: with_keys(own, names) for metric, own in predictions.measurements.items()},
    )
