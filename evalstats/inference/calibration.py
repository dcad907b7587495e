"""How well each model's probabilities are calibrated, where there are two classes."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.findings import Finding
from evalstats.core.numbers import fixed
from evalstats.inference.evidence import Evidence
from evalstats.stats import calibration
from evalstats.stats.estimate import Estimate
from evalstats.stats.proportions import wilson

# Calibration is called poor where a value lies outside these, and its interval excludes the ideal one.
FAIR_SLOPES, FAIR_INTERCEPTS = (0.7, 1.4), (-0.4, 0.4)
FAIR_RULED_OUT = 0.01  # the share of predictions that may give the true class a probability of 0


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
    """Poor calibration stands in the verdict for the first of the models, and among the notes for the others."""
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
                f"they average {predicted:.1%} where {observed:.1%} come true)"
            )
        if _is_poor(slope, 1, FAIR_SLOPES, alpha):
            faults.append(
                f"too {'extreme' if slope.value < 1 else 'timid'} (calibration slope {fixed(slope.value, 2)})"
            )
        if faults:
            text = (
                f"The probabilities of {model} are {' and '.join(faults)}. Recalibrate them before using them as risks."
            )
            values = {"model": model, "slope": slope.value, "intercept": intercept.value}
            yield Finding("poor_calibration", text, values, in_verdict=model == models[0])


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
