"""Every model on the metrics that suit the data, and the calibration of its probabilities.

Only the chosen metric carries a verdict.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding, Level
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import fixed
from evalstats.core.predictions import Predictions
from evalstats.inference.evidence import Evidence, gather
from evalstats.inference.methods.select import select
from evalstats.inference.slices import MOST_CLASSES_CHECKED
from evalstats.stats import calibration
from evalstats.stats.estimate import Estimate
from evalstats.stats.proportions import wilson

# Their ideal values are 1 and 0, so neither direction is better.
CALIBRATION = [
    Metric("calibration_slope", None, True, label="calibration slope"),
    Metric("calibration_intercept", None, True, label="calibration intercept"),
]
_COLUMNS = ["model", "metric", "value", "ci_low", "ci_high"]
# Calibration is called poor where a value lies outside these, and its interval excludes the ideal one.
FAIR_SLOPES, FAIR_INTERCEPTS = (0.7, 1.4), (-0.4, 0.4)
FAIR_RULED_OUT = 0.01  # the share of predictions that may give the true class a probability of 0


def suited_metrics(evidence: Evidence) -> dict[str, Metric]:
    """The chosen metric, those that were named for the run, and the usual ones for such classes and predictions."""
    metrics, predictions = [evidence.metric], evidence.predictions
    if predictions is not None:
        metrics += [*predictions.metrics, *map(predictions.find_metric, _usual_metrics(predictions, evidence.metric))]
    if with_probabilities(evidence, evidence.models):
        metrics += CALIBRATION
    return {metric.name: next(each for each in metrics if each.name == metric.name) for metric in metrics}


def is_about(evidence: Evidence, needs: str) -> bool:
    """Whether the chosen metric, or one that was named for the run, needs these: labels, scores or probabilities."""
    named = () if evidence.predictions is None else evidence.predictions.metrics
    return any(metric.needs == needs for metric in (evidence.metric, *named))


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
    if target.sets is not None:
        yield from ["f1_micro", "f1_macro", "f1_samples", "precision_micro", "recall_micro", "hamming_loss"]
        yield from [*([] if chosen.traits.share_of else ["accuracy"]), "roc_auc", "average_precision"]
    if not len(target.classes):
        return
    about_one = len(target.classes) == 2 and target.positive is not None
    if not chosen.traits.share_of:
        yield "error"
    yield from ["recall", "specificity", "precision"] if about_one else ["balanced_accuracy", "f1_macro"]
    if len(target.classes) > MOST_CLASSES_CHECKED and chosen.needs == "labels":
        return  # a sort for each class would take far longer than the verdict
    yield "roc_auc"
    if about_one:
        yield "average_precision"
    yield "brier"


def _scores(evidence: Evidence, metric: Metric, alpha: float) -> Iterator[tuple[str, str, float, float, float]]:
    predictions = evidence.per_row
    models = [model for model in evidence.best_first if predictions.gives(model, metric)]
    if models:
        method = select(gather(predictions.select_models(models), metric))
        for model in models:
            yield model, metric.name, method.evidence.mean(model), *method.interval(model, alpha)


def with_probabilities(evidence: Evidence, models: Sequence[str]) -> list[str]:
    """Those of the models whose calibration can be judged."""
    predictions = evidence.predictions
    if predictions is None or evidence.design.tests_on_training_rows:
        return []
    if len(predictions.target.classes) != 2 or not predictions.class_counts.all():
        return []
    return [model for model in models if predictions.by_model[model].probabilities]


def slope_and_intercept(evidence: Evidence, model: str) -> tuple[Estimate, Estimate]:
    arrays = _arrays(evidence, model)
    return calibration.slope(*arrays), calibration.intercept(*arrays)


def calibration_curves(evidence: Evidence, models: Sequence[str], alpha: float) -> pd.DataFrame | None:
    records = [
        (model, predicted, observed, *wilson(min(observed, 1), rows, alpha))
        for model in with_probabilities(evidence, models)
        for predicted, observed, rows in calibration.curve(*_arrays(evidence, model))
    ]
    return pd.DataFrame(records, columns=["model", "predicted", "observed", "low", "high"]) if records else None


def calibration_findings(evidence: Evidence, models: Sequence[str], alpha: float) -> Iterator[Finding]:
    """Where probabilities matter, it stands in the verdict for the first model, and among the notes for the others."""
    first: Level = "assumption" if is_about(evidence, "probabilities") else "background"
    others: Level = "note" if is_about(evidence, "probabilities") else "background"
    for model in with_probabilities(evidence, models):
        slope, intercept = slope_and_intercept(evidence, model)
        probabilities, outcomes, weights, _ = _arrays(evidence, model)
        faults = []
        if (ruled_out := np.average(np.abs(probabilities - outcomes) == 1, weights=weights)) > FAIR_RULED_OUT:
            faults.append(f"0 for the true class in {ruled_out:.1%} of its predictions")
        if _is_poor(intercept, 0, FAIR_INTERCEPTS, alpha):
            predicted, observed = (np.average(each, weights=weights) for each in (probabilities, outcomes))
            side = "low" if intercept.value > 0 else "high"
            faults.append(
                f"too {side} (calibration intercept {fixed(intercept.value, 2)}; "
                f"they average {predicted:.1%} where the observed rate is {observed:.1%})"
            )
        if _is_poor(slope, 1, FAIR_SLOPES, alpha):
            faults.append(
                f"too {'extreme' if slope.value < 1 else 'moderate'} (calibration slope {fixed(slope.value, 2)})"
            )
        if faults:
            yield Finding(
                "poor_calibration",
                f"The probabilities of {model} are {' and '.join(faults)}.",
                {"model": model, "slope": slope.value, "intercept": intercept.value},
                remedy="Recalibrate them before using them as risks.",
                level=first if model == models[0] else others,
            )


def _is_poor(estimate: Estimate, ideal: float, fair: tuple[float, float], alpha: float) -> bool:
    low, high = estimate.bounds(alpha / 4)  # the slope and the intercept share alpha
    return (estimate.value < fair[0] and high < ideal) or (estimate.value > fair[1] and low > ideal)


def _arrays(evidence: Evidence, model: str) -> tuple[FloatArray, FloatArray, FloatArray, IntArray]:
    """Each prediction's probability, outcome, weight and unit, over all iterations or seeds."""
    predictions = evidence.per_row.of_model(model)
    truth, scores = predictions.truth, predictions.by_model[model].scores
    assert scores is not None
    outcomes = (truth.codes == truth.scored_class).astype(float)
    weights = np.ones(len(outcomes)) if truth.weights is None else truth.weights
    return scores[:, truth.scored_class], outcomes, weights, predictions.units
