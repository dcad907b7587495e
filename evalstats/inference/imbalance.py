"""Further findings for data with a rare class, where error alone misleads."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import comb

import numpy as np

from evalstats.core.errors import EvalstatsError, some_names
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import METRICS
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.predictions import Predictions
from evalstats.inference.comparison import Comparison
from evalstats.inference.evidence import Evidence, gather
from evalstats.inference.methods import default_method
from evalstats.stats.corrections import adjust

RARE_SHARE = 0.4  # of an even share: 20% of the rows for two classes
MOST_RIVALS = 10  # the best models, which are compared on other metrics too
_MAJORITY = "\0majority"  # no model can have this name


def rare_class(evidence: Evidence) -> int | None:
    """The rarest class among the test rows, if it is rare. Several data sets have no classes in common."""
    if evidence.predictions is None or evidence.tasks:
        return None
    counts = evidence.predictions.class_counts
    rarest = int(np.where(counts > 0, counts, counts.max()).argmin())
    return rarest if counts[rarest] < RARE_SHARE * counts[counts > 0].mean() else None


def majority_score(evidence: Evidence) -> float | None:
    """The error or accuracy of always answering the commonest class."""
    if not _has_majority_rate(evidence):
        return None
    return float(_with_majority(evidence.per_row.select_models([])).values(evidence.metric)[_MAJORITY].mean())


def imbalance_findings(comparison: Comparison) -> Iterator[Finding]:
    evidence = comparison.evidence
    if rare := [name for name, task in evidence.tasks.items() if rare_class(task) is not None]:
        text = f"A class is rare in {some_names(rare)}, so one metric alone can mislead."
        yield Finding("rare_class", text, {"datasets": rare}, in_verdict=True)
    if (rarest := rare_class(evidence)) is None:
        return
    predictions = evidence.per_row
    label, share = predictions.target.classes.tolist()[rarest], predictions.class_counts[rarest] / predictions.row_count
    size = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
    text = f"The rarest class, {label}, is {size} of the rows, so one metric alone can mislead."
    yield Finding("rare_class", text, {"class": label, "share": share}, in_verdict=True)
    if _has_majority_rate(evidence):
        yield _majority_finding(evidence, comparison.alpha)
    for metric in (METRICS["balanced_accuracy"], METRICS["roc_auc"]):
        models = [model for model in comparison.order[:MOST_RIVALS] if predictions.gives(model, metric)]
        if len(models) > 1 and metric.name != comparison.metric:
            with suppress(EvalstatsError):  # too few rows of some class to define it
                yield from _other_metric(comparison, gather(predictions.select_models(models), metric))


def _has_majority_rate(evidence: Evidence) -> bool:
    metric = evidence.metric
    return (
        evidence.predictions is not None
        and not evidence.tasks
        and bool(metric.traits.share_of)
        and metric.needs == "labels"
    )


def _majority_finding(evidence: Evidence, alpha: float) -> Finding:
    beating = _shown_against(gather(_with_majority(evidence.per_row), evidence.metric), _MAJORITY, alpha, winners=True)
    others = [model for model in evidence.best_first if model not in beating]
    if beating and others:
        text = f"Better than the majority-class rate: {some_names(beating)}. Not shown to be: {some_names(others)}."
    else:
        text = f"{'Every model beats' if beating else 'No model is shown to beat'} the majority-class rate."
    return Finding("majority_rate", text, {"beat_majority": beating}, in_verdict=evidence.best_first[0] in others)


def _other_metric(comparison: Comparison, evidence: Evidence) -> Iterator[Finding]:
    """It stands in the verdict where it rules out a model that the chosen metric does not."""
    best = evidence.best_first[0]
    if beaten := _shown_against(evidence, best, comparison.alpha, winners=False):
        text = f"By {evidence.metric.label}, {best} is better than {some_names(beaten)}."
        values = {"metric": evidence.metric.name, "best": best, "beaten": beaten, "means": evidence.means}
        yield Finding("other_metric", text, values, in_verdict=any(model in comparison.contenders for model in beaten))


def _shown_against(evidence: Evidence, model: str, alpha: float, winners: bool) -> list[str]:
    """The others that are shown to be better than this model, or with `winners=False` worse."""
    method, others = default_method(evidence), [other for other in evidence.best_first if other != model]
    p_values = np.array([method.difference(other, model).p_value for other in others])
    if not winners:  # the best was picked from the data, so all pairs count
        p_values = np.append(p_values, np.ones(comb(len(evidence.models), 2) - len(others)))
    shown = adjust(p_values, "holm")[: len(others)] < alpha
    leads = [evidence.metric.sign * evidence.mean(other, model) > 0 for other in others]
    return [other for other, sure, ahead in zip(others, shown, leads, strict=True) if sure and ahead == winners]


def _with_majority(predictions: Predictions) -> Predictions:
    """The same predictions, and those of a model that always answers the commonest class."""
    commonest = np.bincount(predictions.truth.codes, predictions.truth.weights).argmax()

    def always(rows: int) -> dict[str, ModelPredictions]:
        return {_MAJORITY: ModelPredictions(np.full(rows, commonest, dtype=predictions.target.codes.dtype))}

    refits = {
        name: replace(refit, by_model={**refit.by_model, **always(len(refit.splits.test_rows))})
        for name, refit in predictions.refits.items()
    }
    keys = (
        replace(predictions.keys, seed={**predictions.keys.seed, _MAJORITY: ("",)})
        if predictions.keys.seed
        else predictions.keys
    )
    by_model = {**predictions.by_model, **always(len(predictions.rows))}
    return replace(predictions, by_model=by_model, keys=keys, refits=refits)
