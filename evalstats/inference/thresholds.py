"""What it does to a model's own score when each fold picks its own threshold."""

from collections.abc import Iterator

import numpy as np

from evalstats.core.errors import some_names
from evalstats.core.findings import Finding
from evalstats.inference.evidence import Evidence

FEW_SCORES = 20


def threshold_bias(evidence: Evidence, model: str) -> float:
    """A threshold that each small fold picks for itself can flatter a model, above all one with tied scores.

    This is how far the folds' mean lies from the value at one threshold for all predictions.
    """
    metric, predictions = evidence.metric, evidence.per_row
    if not metric.traits.picks_threshold:
        return 0.0
    return evidence.mean(model) - metric.formula.overall(predictions.truth, predictions.by_model[model])


def too_coarse(evidence: Evidence, model: str) -> bool:
    """With few distinct scores, as a tree has, that bias can exceed any interval, and the data do not show it."""
    if not evidence.metric.traits.picks_threshold:
        return False
    predictions = evidence.per_row
    scores = predictions.by_model[model].scores
    assert scores is not None
    folds = np.split(scores[:, -1], predictions.edges[1:-1])
    distinct, rows = np.median([(len(np.unique(fold)), len(fold)) for fold in folds], axis=0)
    return bool(distinct <= min(FEW_SCORES, rows / 2))


def coarse_findings(evidence: Evidence) -> Iterator[Finding]:
    if models := [model for model in evidence.models if too_coarse(evidence, model)]:
        yield Finding(
            "coarse_scores",
            f"No interval is given for the {evidence.metric.label} of {some_names(models)}. With so few distinct "
            "scores, the threshold that each fold picks flatters a model. Measure it on one large test set.",
            {"models": models},
            in_verdict=True,
        )
