"""Turning scores into labels."""

from collections.abc import Mapping
from dataclasses import replace
from math import isfinite
from numbers import Real

import numpy as np

from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.predictions import Predictions
from evalstats.core.spelling import loose


def with_thresholds(predictions: Predictions, threshold: float | Mapping[str, float]) -> Predictions:
    """Label a row as positive where its score is at least the threshold. One number is for every model with scores."""
    by_model, positive = dict(predictions.by_model), predictions.target.positive
    if isinstance(threshold, Mapping):
        names = {loose(model): model for model in by_model}
        given = {name if name in by_model else names.get(loose(str(name)), name): threshold[name] for name in threshold}
    else:
        given = {model: threshold for model, own in by_model.items() if own.scores is not None}
    if len(predictions.target.classes) != 2 or positive is None:
        raise EvalstatsError("threshold= (--threshold) needs two classes, and one of them named in positive=.")
    for model, cut in (given or dict.fromkeys(by_model, 0.5)).items():
        if model not in by_model:
            raise unknown("model", model, by_model)
        own = by_model[model]
        if own.scores is None:
            raise EvalstatsError(f"{model!r} has no scores to cut. Leave it out of threshold= (--threshold).")
        if not isinstance(cut, Real) or not isfinite(cut) or (own.probabilities and not 0 <= float(cut) <= 1):
            kind = "a number from 0 to 1, as its scores are" if own.probabilities else "a number"
            raise EvalstatsError(f"The threshold of {model!r} must be {kind}, not {cut!r}.")
        labels = np.where(own.scores[:, positive] >= cut, positive, 1 - positive).astype(np.int8)
        by_model[model] = replace(own, labels=labels)
    cuts = {model: float(cut) for model, cut in given.items()}
    listed = listing(f"{cut:g} for {model}" for model, cut in cuts.items())
    text = f"A row was labelled {predictions.target.positive_label} where its score is at least {listed}."
    finding = Finding("thresholds", text, {"thresholds": cuts})
    return replace(predictions, by_model=by_model, findings=(*predictions.findings, finding))
