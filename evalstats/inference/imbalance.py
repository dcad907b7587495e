"""Further findings for data with a rare class, where error alone misleads."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError, some_names
from evalstats.core.findings import Finding
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.predictions import Predictions
from evalstats.inference.comparison import Comparison
from evalstats.inference.evidence import Evidence, gather
from evalstats.inference.headline import headline
from evalstats.inference.methods import default_method
from evalstats.inference.pairwise import compare_pairs

RARE_SHARE = 0.2
_MAJORITY = "\0majority"  # no model can have this name


def rare_class(predictions: Predictions) -> int | None:
    """The rarest class among the test rows, if it is rare."""
    counts = predictions.class_counts
    rarest = int(np.where(counts > 0, counts, counts.max()).argmin())
    return rarest if counts[rarest] < RARE_SHARE * counts.sum() else None


def majority_score(evidence: Evidence) -> float | None:
    """The error or accuracy of always answering the commonest class."""
    if evidence.predictions is None or not evidence.metric.traits.share_of:
        return None
    return float(_with_majority(evidence.predictions.select_models([])).values(evidence.metric)[_MAJORITY].mean())


def imbalance_findings(comparison: Comparison) -> Iterator[Finding]:
    predictions = comparison.evidence.predictions
    if predictions is None or comparison.test is None or (rarest := rare_class(predictions)) is None:
        return
    labelled = [model for model, own in predictions.by_model.items() if own.labels is not None]
    scored = [model for model, own in predictions.by_model.items() if own.scores is not None]
    if not labelled:
        return
    yield _rare_class_finding(predictions.select_models(labelled), rarest, comparison.alpha)
    for metric, models in (("balanced_accuracy", labelled), ("roc_auc", scored)):
        if models and metric != comparison.metric:
            baseline = comparison.baseline if comparison.baseline in models else None
            with suppress(EvalstatsError):  # too few rows of some class to define it
                method = default_method(gather(predictions.select_models(models), metric))
                other = compare_pairs(method, method, comparison.alpha, comparison.correction, baseline)
                text = f"By {other.evidence.metric.label}: {headline(other)}"
                values = {"metric": metric, "means": other.evidence.means, "contenders": other.contenders}
                yield Finding("other_metric", text, values, in_verdict=True)


def _rare_class_finding(predictions: Predictions, rarest: int, alpha: float) -> Finding:
    method = default_method(gather(_with_majority(predictions), "error"))
    pairs = compare_pairs(method, method, alpha, "holm", _MAJORITY).pairs
    beats = pairs["better"] == pairs["a"]
    beating, others = list(pairs["a"][beats]), list(pairs["a"][~beats])
    if beating and others:
        majority = f"Better than the majority-class rate: {some_names(beating)}. Not shown to be: {some_names(others)}."
    else:
        majority = f"{'Every model beats' if beating else 'No model is shown to beat'} the majority-class rate."
    label, share = predictions.target.classes.tolist()[rarest], predictions.class_counts[rarest] / predictions.row_count
    size = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
    text = f"The rarest class, {label}, is {size} of the rows, so one metric alone can mislead. {majority}"
    return Finding("rare_class", text, {"class": label, "share": share, "beat_majority": beating}, in_verdict=True)


def _with_majority(predictions: Predictions) -> Predictions:
    """The same predictions, and those of a model that always answers the commonest class."""

    def always(rows: int) -> dict[str, ModelPredictions]:
        return {_MAJORITY: ModelPredictions(np.full(rows, predictions.class_counts.argmax()))}

    refits = {
        name: replace(refit, by_model={**refit.by_model, **always(len(refit.splits.test_rows))})
        for name, refit in predictions.refits.items()
    }
    return replace(predictions, by_model={**predictions.by_model, **always(len(predictions.rows))}, refits=refits)
