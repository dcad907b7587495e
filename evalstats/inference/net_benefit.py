"""Whether the best net benefit is worth more than using no model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evalstats.core.findings import Finding
from evalstats.core.numbers import Scale
from evalstats.core.outcomes import ModelPredictions
from evalstats.inference.evidence import Evidence, gather


def net_benefit_findings(evidence: Evidence, best: str) -> Iterator[Finding]:
    metric = evidence.metric
    if evidence.predictions is None or not (metric.built_in and metric.name.startswith("net_benefit")):
        return
    treat_all = float(np.mean([_treat_all(each) for each in evidence.tasks.values() or [evidence]]))
    own, rival = evidence.mean(best), max(treat_all, 0.0)
    if round(rival - own, 12) > 0:
        code, rows = ("below_treat_all", "every row") if treat_all > 0 else ("below_treat_none", "no row")
        scale = Scale.of(metric, [min(rival - own, 0.05)])
        text = (
            f"Acting on {rows}, without a model, gives a net benefit of {scale.score(rival)}, "
            f"which is more than the {scale.score(own)} of {best}."
        )
        yield Finding(code, text, {"model": best, "net_benefit": own, "treat_all": treat_all}, level="warning")


def _treat_all(evidence: Evidence) -> float:
    predictions = evidence.per_row
    scores = np.zeros((len(predictions.rows), len(predictions.target.classes)))
    scores[:, predictions.target.scored_class] = 1
    by_model = {"all": ModelPredictions(None, scores, probabilities=True)}
    results = replace(predictions, by_model=by_model, keys=replace(predictions.keys, seed={}))
    return gather(results, evidence.metric).mean("all")
