"""Further views of a comparison for data with a rare class, where error alone misleads."""

from contextlib import suppress
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from evalstats.core.errors import EvalstatsError
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.run import Fits, Run
from evalstats.core.scores import Scores
from evalstats.inference.compare import compare
from evalstats.inference.comparison import Comparison
from evalstats.inference.evidence import Evidence, only

RARE_SHARE = 0.2
_MAJORITY = "\0majority"  # no model can have this name


@dataclass(frozen=True)
class Imbalance:
    rarest: object
    share: float
    views: tuple[Comparison, ...]  # on balanced accuracy and AUC, where the models allow
    beats_majority: dict[str, bool]  # by model


# Every output of a comparison needs these, and they can take longer than the comparison did.
_found: WeakKeyDictionary[Comparison, Imbalance | None] = WeakKeyDictionary()


def majority_score(evidence: Evidence) -> float | None:
    """The error or accuracy of always answering the commonest class."""
    trial, metric = evidence.trial, evidence.metric
    if trial is None or metric.kind not in ("error", "accuracy"):
        return None
    always = ModelPredictions(np.full(len(trial.target.codes), trial.class_counts.argmax()))
    return float(metric.formula.by_iteration(trial.target, always, trial.edges).mean())


def imbalance(comparison: Comparison) -> Imbalance | None:
    if comparison not in _found:
        _found[comparison] = _find(comparison)
    return _found[comparison]


def _find(comparison: Comparison) -> Imbalance | None:
    evidence = comparison.evidence
    if evidence.trial is None or comparison.test is None:
        return None
    counts = evidence.trial.class_counts
    rarest = int(np.where(counts > 0, counts, counts.max()).argmin())
    if counts[rarest] >= RARE_SHARE * counts.sum():
        return None
    outputs, views = evidence.trial.outputs, []
    labelled = [model for model, output in outputs.items() if output.labels is not None]
    if not labelled:
        return None
    scored = [model for model, output in outputs.items() if output.scores is not None]
    for metric, models in (("balanced_accuracy", labelled), ("roc_auc", scored)):
        if models and metric != comparison.metric:
            with suppress(EvalstatsError):  # too few rows of some class to define it
                baseline = comparison.baseline if comparison.baseline in models else None
                views.append(
                    compare(
                        only(evidence.results, models),
                        metric=metric,
                        baseline=baseline,
                        alpha=comparison.alpha,
                        correction=comparison.correction,
                    )
                )
    beats = _beats_majority(comparison, labelled, int(counts.argmax()))
    return Imbalance(evidence.trial.target.classes.tolist()[rarest], counts[rarest] / counts.sum(), tuple(views), beats)


def _beats_majority(comparison: Comparison, models: list[str], commonest: int) -> dict[str, bool]:
    results = only(comparison.evidence.results, models)
    assert not isinstance(results, Scores)

    def always(rows: int) -> ModelPredictions:
        return ModelPredictions(np.full(rows, commonest))

    if isinstance(results, Run):
        extra = results.extra_splits and always(len(results.extra_splits.test_rows))
        fits = Fits(always(len(results.splits.test_rows)), extra or None, np.zeros(0), "")
        results = replace(results, fits={**results.fits, _MAJORITY: fits})
    else:
        results = replace(results, outputs={**results.outputs, _MAJORITY: always(len(results.target.codes))})
    pairs = compare(results, metric="error", baseline=_MAJORITY, alpha=comparison.alpha).pairs
    return dict(zip(pairs["a"], pairs["better"] == pairs["a"], strict=True))
