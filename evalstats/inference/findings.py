"""Findings about the data that several commands report, whichever test ran."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil

import numpy as np

from evalstats.core.arrays import owners
from evalstats.core.errors import counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.formulas import count
from evalstats.core.numbers import Scale
from evalstats.core.outcomes import ModelPredictions
from evalstats.inference.evidence import Evidence, gather
from evalstats.inference.labels import absent_label_findings
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.time_series import TimeSeries
from evalstats.stats.influences import effective_rows

FEW_EFFECTIVE_ROWS = 0.1  # of all rows


def evidence_findings(default: Method) -> Iterator[Finding]:
    evidence, metric = default.evidence, default.evidence.metric
    yield from evidence.results.findings
    yield from default.design_findings()
    yield from net_benefit_findings(evidence, evidence.best_first[0])
    if evidence.design.ordered and (evidence.predictions is None or evidence.predictions.keys.time is None):
        yield Finding(
            "ordered_splits",
            "The splits are ordered, as for a time series. The tests assume exchangeable rows, "
            "so these intervals may be too narrow and these p-values too small.",
        )
    if evidence.predictions is not None:
        yield from _thin_evidence(evidence)
        yield from absent_label_findings(evidence)
    if evidence.left_out:
        yield Finding(
            "undefined_iterations",
            f"The {metric.label} is undefined in {counted(len(evidence.left_out), 'iteration')} whose test rows lack "
            f"a class ({listing(evidence.left_out)}, counting from 0). Those were left out for all models.",
            {"metric": metric.name, "iterations": evidence.left_out},
        )
    if evidence.pooled:
        bias = " A pooled AUC is biased downward." if metric.needs == "scores" else ""
        yield Finding(
            "pooled",
            f"The {metric.label} is undefined for a single row, so the leave-one-out predictions were pooled, "
            f"and the t-tests use jackknife pseudo-values.{bias}",
            {"metric": metric.name},
            remedy="Use k-fold cross-validation for this metric." if bias else "",
        )
    if evidence.predictions is not None and not evidence.by_dataset and metric.traits.zero_if_unpredicted:
        yield from _unpredicted_classes(evidence)


def spread_findings(constant: list[list[str]], identical: list[list[str]]) -> Iterator[Finding]:
    """For pairs of models whose scores always differ by the same amount, or by nothing."""
    if constant:
        yield Finding(
            "constant_difference",
            f"The difference is the same in every iteration for {_some_pairs(constant)}. "
            "Without the rows, its variance cannot be estimated, so there is no p-value or confidence interval.",
            {"pairs": constant},
        )
    if identical:
        yield Finding(
            "identical_scores",
            f"The scores are identical for {_some_pairs(identical)}.",
            {"pairs": identical},
            remedy="Check that one model's scores were not entered twice.",
        )


def _thin_evidence(evidence: Evidence) -> Iterator[Finding]:
    """Where many rows say little: a few carry the weight, or all fall in a short time."""
    weights = evidence.per_row.target.weights
    if weights is not None and (rows := round(effective_rows(weights))) < FEW_EFFECTIVE_ROWS * len(weights):
        text = f"A few rows carry most of the weight: the effective sample size of these {len(weights):,} is {rows:,}."
        yield Finding("heavy_rows", text, {"effective_rows": rows}, level="assumption")
    if evidence.per_row.keys.time is not None and (series := TimeSeries(evidence)).is_short:
        span = counted(ceil(series.days), "day") if series.days else counted(len(series.times), "period")
        text = f"The record spans only {span}, which is too short to show a slow drift. Later times may differ."
        yield Finding("short_record", text, {"periods": len(series.times)}, level="assumption")


def _unpredicted_classes(evidence: Evidence) -> Iterator[Finding]:
    about_positive = evidence.metric.traits.about_positive
    classes = [evidence.per_row.target.scored_class] if about_positive else slice(None)
    noun = "seeds" if evidence.design.over_seeds else "iterations"
    for model in evidence.models:
        own = evidence.per_row.of_model(model)
        counts = count(own.truth, own.by_model[model], owners(own.edges_for(evidence.metric)))
        never = ((counts.predicted == 0) & (counts.true > 0))[:, classes].any(axis=1)
        if times := int(np.count_nonzero(never)):
            what = "no positives" if about_positive else "no row of some class"
            where = f" in {times} of {len(never)} {noun}" if len(never) > 1 else ""
            text = f"{model} predicted {what}{where}; that class's precision and F1 count as 0 there."
            yield Finding("unpredicted_class", text, {"model": model, "iterations": times})


def _some_pairs(pairs: list[list[str]]) -> str:
    more = f", and {len(pairs) - 5:,} more pairs" if len(pairs) > 5 else ""
    return "; ".join(f"{a} and {b}" for a, b in pairs[:5]) + more


def net_benefit_findings(evidence: Evidence, best: str) -> Iterator[Finding]:
    metric = evidence.metric
    if evidence.predictions is None or not (metric.built_in and metric.name.startswith("net_benefit")):
        return
    treat_all = float(np.mean([_treat_all(each) for each in evidence.each_dataset]))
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
