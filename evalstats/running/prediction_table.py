"""A run's predictions as one table, which `read_predictions` reads back."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.arrays import owners
from evalstats.core.errors import EvalstatsError
from evalstats.core.predictions import Predictions


def prediction_table(run: Predictions, scores: bool) -> pd.DataFrame:
    columns = {}
    for name, column in _keys(run):
        columns[f"{name}_" if name in run.by_model else name] = column
    for model, own in run.by_model.items():
        columns[model] = run.target.classes[own.labels]
        for name, column in _scores(run, model) if scores else ():
            if name in run.by_model:
                raise EvalstatsError(f"The model {name!r} is named like a column of scores of {model!r}. Rename it.")
            columns[name] = column
    return pd.DataFrame(columns)


def _keys(run: Predictions) -> Iterator[tuple[str, Any]]:
    keys, rows = run.keys, run.rows
    yield "iteration", owners(run.edges)
    yield "row", rows.astype(np.intp)
    yield "truth", run.target.classes[run.truth.codes]
    if keys.group is not None:
        groups = keys.group[rows].astype(np.intp)
        yield "group", groups if keys.group_names is None else keys.group_names[groups]
    if keys.time is not None:
        yield "time", keys.time[rows]
    if run.truth.weights is not None:
        yield "weight", run.truth.weights
    if run.design.tests_on_training_rows:
        yield "split", "train"  # so that it cannot be taken for a test set


def _scores(run: Predictions, model: str) -> Iterator[tuple[str, Any]]:
    own = run.by_model[model]
    if own.scores is not None:
        kind = "proba" if own.probabilities else "score"
        for label, column in zip(run.target.classes.tolist(), own.scores.T, strict=True):
            yield f"{model}_{kind}_{label}", column
    if own.decision_values is not None:
        yield f"{model}_decision", own.decision_values
