"""Every model on the handful of metrics that suit the data. Only the chosen metric carries a verdict."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS
from evalstats.core.predictions import Predictions
from evalstats.inference.calibration import slope_and_intercept, with_probabilities
from evalstats.inference.evidence import Evidence, gather
from evalstats.inference.methods import default_method

# Their ideal values are 1 and 0, so neither direction is better.
CALIBRATION = [
    Metric("calibration_slope", None, True, label="calibration slope"),
    Metric("calibration_intercept", None, True, label="calibration intercept"),
]
_COLUMNS = ["model", "metric", "value", "ci_low", "ci_high"]


def suited_metrics(evidence: Evidence) -> dict[str, Metric]:
    """The chosen metric, those that were named for the run, and the usual ones for such classes and predictions."""
    metrics, predictions = [evidence.metric], evidence.predictions
    if predictions is not None:
        metrics += [*predictions.metrics, *(METRICS[name] for name in _usual_metrics(predictions, evidence.metric))]
    if with_probabilities(evidence, evidence.models):
        metrics += CALIBRATION
    return {metric.name: next(each for each in metrics if each.name == metric.name) for metric in metrics}


def scorecard(evidence: Evidence, summary: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """A row per metric and model. `summary` already holds the chosen metric's."""
    records = [
        (model, evidence.metric.name, *summary.loc[model, ["mean", "ci_low", "ci_high"]])
        for model in evidence.best_first
    ]
    for metric in suited_metrics(evidence).values():
        if metric is not evidence.metric and metric not in CALIBRATION:
            with suppress(EvalstatsError):  # too few rows of some class to define it
                records += list(_scores(evidence, metric, alpha))
    for model in with_probabilities(evidence, evidence.best_first):
        for metric, estimate in zip(CALIBRATION, slope_and_intercept(evidence, model), strict=True):
            records.append((model, metric.name, estimate.value, *estimate.bounds(alpha / 2)))
    return pd.DataFrame(records, columns=_COLUMNS)


def _usual_metrics(predictions: Predictions, chosen: Metric) -> Iterator[str]:
    target = predictions.target
    if not len(target.classes):
        return
    about_one = len(target.classes) == 2 and target.positive is not None
    if not chosen.traits.share_of:
        yield "error"
    yield from ["recall", "specificity", "precision"] if about_one else ["balanced_accuracy", "f1_macro"]
    yield "roc_auc"
    if about_one:
        yield "average_precision"
    yield "brier"


def _scores(evidence: Evidence, metric: Metric, alpha: float) -> Iterator[tuple[str, str, float, float, float]]:
    predictions = evidence.per_row
    models = [model for model in evidence.best_first if predictions.gives(model, metric)]
    if models:
        method = default_method(gather(predictions.select_models(models), metric))
        for model in models:
            yield model, metric.name, method.evidence.mean(model), *method.interval(model, alpha)
