"""Findings that belong to no one test."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from evalstats.core.arrays import owners
from evalstats.core.errors import counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.formulas import count
from evalstats.core.numbers import Scale
from evalstats.inference.calibration import calibration_findings
from evalstats.inference.comparison import Comparison
from evalstats.inference.evidence import Evidence
from evalstats.inference.imbalance import imbalance_findings
from evalstats.inference.methods.method import Method
from evalstats.inference.net_benefit import net_benefit_findings
from evalstats.inference.over_time import Record
from evalstats.inference.pairs import is_equivalent, leading
from evalstats.inference.parts import part_findings
from evalstats.stats.sample_size import POWER
from evalstats.stats.weighted import effective_rows

Pairs = list[list[str]]
FEW_EFFECTIVE_ROWS = 0.1  # of all rows


def comparison_findings(comparison: Comparison) -> Iterator[Finding]:
    method, default = comparison.method, comparison.default_method
    if comparison.test:
        yield from _verdict_findings(comparison)
    yield from evidence_findings(default)
    if method is not default:
        text = f"The test {method.name} was asked for in place of the default, {default.name}. {method.risk}"
        yield Finding("chosen_test", text.strip(), {"test": method.name, "default": default.name}, in_verdict=True)
    if comparison.evidence.predictions is None:
        yield from _score_findings(comparison)
    yield from method.findings(comparison.pairs)
    if comparison.baseline is None and len(comparison.pairs) == len(comparison.order) - 1 > 1:
        yield Finding(
            "against_best_only",
            "With so many models, each is tested against the best only; the adjustment still counts all pairs.",
        )


def _verdict_findings(comparison: Comparison) -> Iterator[Finding]:
    """What should stop a reader who is about to act on the headline."""
    evidence, models = comparison.evidence, comparison.order[:1]
    pairs = leading(comparison)
    if len(pairs):
        pair = pairs["a"].iloc[0], pairs["b"].iloc[0]
        yield from part_findings(evidence, comparison.slices, comparison.tasks, pair, comparison.alpha)
        models = list(dict.fromkeys([*models, *pair]))
    yield from imbalance_findings(comparison)
    yield from calibration_findings(evidence, models, comparison.alpha)
    undecided = pairs[pairs["better"].isna() & pairs["detectable"].notna() & ~is_equivalent(pairs)]
    if len(undecided):
        a, b, size = undecided.iloc[0][["a", "b", "detectable"]]
        between = "" if len(comparison.order) == 2 else f" between {a} and {b}"
        gap = Scale.of(evidence.metric, [size]).showing(size).gap(size)
        text = f"The smallest difference{between} that these data would show four times in five is about {gap}."
        yield Finding("detectable", text, {"a": a, "b": b, "detectable": size, "power": POWER}, level="detail")


def evidence_findings(default: Method) -> Iterator[Finding]:
    evidence, metric = default.evidence, default.evidence.metric
    yield from evidence.results.findings
    yield from default.design_findings()
    yield from net_benefit_findings(evidence, evidence.best_first[0])
    if evidence.design.ordered and (evidence.predictions is None or evidence.predictions.keys.time is None):
        yield Finding(
            "ordered_splits",
            "The splits are ordered, as for a time series. The tests assume exchangeable rows, "
            "so these intervals and p-values may be too sure.",
        )
    if evidence.predictions is not None:
        yield from _thin_evidence(evidence)
    if evidence.left_out:
        yield Finding(
            "undefined_iterations",
            f"The {metric.label} is undefined in {counted(len(evidence.left_out), 'iteration')} whose test rows lack "
            f"a class ({listing(evidence.left_out)}, counting from 0). Those were left out for all models.",
            {"metric": metric.name, "iterations": evidence.left_out},
        )
    if evidence.pooled:
        bias = " A pooled AUC is biased downward; prefer k-fold for it." if metric.needs == "scores" else ""
        yield Finding(
            "pooled",
            f"One row has no {metric.label}, so leave-one-out's predictions were pooled, "
            f"and the t-tests use jackknife pseudo-values.{bias}",
            {"metric": metric.name},
        )
    if evidence.predictions is not None and not evidence.tasks and metric.traits.zero_if_unpredicted:
        yield from _unpredicted_classes(evidence)


def spread_findings(constant: Pairs, identical: Pairs) -> Iterator[Finding]:
    """For pairs of models whose scores always differ by the same amount, or by nothing."""
    if constant:
        yield Finding(
            "constant_difference",
            f"The difference is the same in every iteration for {_some_pairs(constant)}. "
            "Without the rows, that gives no p-value, no bounds and no winner.",
            {"pairs": constant},
        )
    if identical:
        yield Finding(
            "identical_scores",
            f"The scores are identical for {_some_pairs(identical)}. "
            "Check that one model's scores were not entered twice.",
            {"pairs": identical},
        )


def _score_findings(comparison: Comparison) -> Iterator[Finding]:
    evidence, pairs = comparison.evidence, comparison.pairs
    searched = evidence.results.searched
    untested = pairs[pairs["p_value"].isna()]
    identical = pairs[(pairs["ci_low"] == 0) & (pairs["ci_high"] == 0) & (not searched)]
    yield from spread_findings(*(each[["a", "b"]].to_numpy().tolist() for each in (untested, identical)))
    if constant := list(comparison.summary.index[comparison.summary["ci_low"].isna()]):
        text = f"The scores of {listing(constant)} never vary, so without the rows no interval can be given."
        yield Finding("constant_scores", text, {"models": constant})
    if searched:
        yield Finding(
            "picked_by_search",
            f"The best of {counted(len(evidence.models), 'candidate')} is flattered by having been picked, so its "
            "score is no estimate for new data. For that, evaluate the whole search as one model.",
            {"candidates": len(evidence.models)},
        )
    if evidence.resampled and len(pairs) > 20 * len(evidence.values[evidence.models[0]]):
        yield Finding(
            "few_iterations",
            f"So few iterations can rule out little among {len(pairs):,} pairs, so even poor models may not be told "
            "from the best. Repeat the folds, or compare fewer models.",
            {"pairs": len(pairs)},
        )


def _thin_evidence(evidence: Evidence) -> Iterator[Finding]:
    """Where many rows say little: a few carry the weight, or all fall in a short time."""
    weights = evidence.per_row.target.weights
    if weights is not None and (rows := round(effective_rows(weights))) < FEW_EFFECTIVE_ROWS * len(weights):
        text = f"A few rows carry the weight: these {len(weights):,} say about as much as {rows:,} of equal weight."
        yield Finding("heavy_rows", text, {"effective_rows": rows}, in_verdict=True)
    if evidence.per_row.keys.time is not None and (record := Record(evidence)).is_short:
        span = counted(ceil(record.days), "day") if record.days else counted(len(record.times), "period")
        text = f"The record spans only {span}, too few to show a slow drift. Later times may differ."
        yield Finding("short_record", text, {"periods": len(record.times)}, in_verdict=True)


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


def _some_pairs(pairs: Pairs) -> str:
    more = f", and {len(pairs) - 5:,} more pairs" if len(pairs) > 5 else ""
    return "; ".join(f"{a} and {b}" for a, b in pairs[:5]) + more
