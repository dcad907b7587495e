"""Turning scores into labels."""

from collections.abc import Mapping
from dataclasses import replace
from math import isfinite
from numbers import Real

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.predictions import Predictions
from evalstats.core.spelling import find_name


def with_thresholds(predictions: Predictions, threshold: float | Mapping[str, float]) -> Predictions:
    """Label a row as positive where its score is at least the threshold. One number is for every model with scores."""
    by_model, positive = dict(predictions.by_model), predictions.target.positive
    if isinstance(threshold, Mapping):
        given = {find_name("model", name, by_model): cut for name, cut in threshold.items()}
    else:
        given = {model: threshold for model, own in by_model.items() if own.scores is not None}
    if len(predictions.target.classes) != 2 or positive is None:
        raise EvalstatsError(
            "threshold= (--threshold) needs two classes, and one of them named in positive=.", code="bad_threshold"
        )
    for model, cut in (given or dict.fromkeys(by_model, 0.5)).items():
        own = by_model[model]
        if own.scores is None:
            raise EvalstatsError(
                f"{model!r} has no scores to cut. Leave it out of threshold= (--threshold).", code="bad_threshold"
            )
        if not isinstance(cut, Real) or not isfinite(cut) or (own.probabilities and not 0 <= float(cut) <= 1):
            kind = "a number from 0 to 1, as its scores are" if own.probabilities else "a number"
            raise EvalstatsError(f"The threshold of {model!r} must be {kind}, not {cut!r}.", code="bad_threshold")
        _refuse_outside_scores(predictions, model, own.scores[:, positive], float(cut))
        labels = np.where(own.scores[:, positive] >= cut, positive, 1 - positive).astype(np.int8)
        by_model[model] = replace(own, labels=labels)
    cuts = {model: float(cut) for model, cut in given.items()}
    listed = listing(f"{cut:g} for {model}" for model, cut in cuts.items())
    text = f"A row was labelled {predictions.target.positive_label} where its score is at least {listed}."
    finding = Finding("thresholds", text, {"thresholds": cuts})
    return replace(predictions, by_model=by_model, findings=(*predictions.findings, finding))


def _refuse_outside_scores(predictions: Predictions, model: str, scores: FloatArray, cut: float) -> None:
    """A threshold that gives every row one label was most likely meant for another scale.

    Probabilities have a known scale, and a model that never reaches an ordinary threshold deserves its verdict.
    """
    low, high = scores.min(), scores.max()
    if low < cut <= high or (predictions.by_model[model].probabilities and 0 < cut < 1):
        return
    kind = "probabilities" if predictions.by_model[model].probabilities else "numbers"
    remedy = "Give a threshold in that range, or one for each model. If one label is meant, give the model's labels."
    if any(finding.code == "logits" and finding.values["model"] == model for finding in predictions.findings):
        kind = "the softmax of its logits: probabilities"
        remedy = "Give a probability in that range; 0.5 is where the two logits are equal."
    raise EvalstatsError(
        f"The threshold {cut:g} would label {'every' if cut <= low else 'no'} row {predictions.target.positive_label} "
        f"for {model!r}, whose scores are {kind} from {low:.3g} to {high:.3g}. {remedy}",
        code="bad_threshold",
    )
