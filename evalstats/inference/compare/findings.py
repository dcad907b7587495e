"""What the reader of a comparison should know, above all where a class is rare."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import comb

import numpy as np

from evalstats.core.errors import EvalstatsError, counted, listing, some_names
from evalstats.core.findings import Finding, Level
from evalstats.core.metrics.table import METRICS
from evalstats.core.numbers import Scale
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.predictions import Predictions
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.scorecard import calibration_findings
from evalstats.inference.evidence import Evidence, gather, rare_class
from evalstats.inference.findings import evidence_findings, spread_findings
from evalstats.inference.methods.select import select
from evalstats.inference.pairs import is_equivalent, leading
from evalstats.inference.slices import part_findings
from evalstats.stats.multiplicity import adjust
from evalstats.stats.sample_size import POWER

MOST_RIVALS = 10  # the best models, which are compared on other metrics too
_MAJORITY = "\0majority"  # no model can have this name


def comparison_findings(comparison: Comparison) -> Iterator[Finding]:
    method, default = comparison.method, comparison.default_method
    if comparison.test:
        yield from _verdict_findings(comparison)
    for finding in evidence_findings(default):
        yield replace(finding, level="background") if _is_moot(finding, comparison) else finding
    if method is not default:
        text = f"In place of the default, {default.title}, the verdict uses {method.title}. {method.risk}"
        yield Finding("chosen_test", text.strip(), {"test": method.name, "default": default.name}, level="assumption")
    if comparison.evidence.predictions is None:
        yield from _score_findings(comparison)
    yield from method.findings(comparison.pairs)
    if comparison.baseline is None and len(comparison.pairs) == len(comparison.order) - 1 > 1:
        yield Finding(
            "against_best_only",
            "With so many models, each is tested against the best only; the adjustment still counts all pairs.",
        )


def _is_moot(finding: Finding, comparison: Comparison) -> bool:
    """Intervals that may be too narrow matter only to a claim. That seeds keep one test set, the verdict says."""
    pairs = comparison.pairs
    claims = pairs.empty or pairs["better"].notna().any() or is_equivalent(pairs).any()
    return finding.code == "seeds_only" or (finding.code == "scores_only" and not claims)


def _verdict_findings(comparison: Comparison) -> Iterator[Finding]:
    """What should stop a reader who is about to act on the headline."""
    evidence, models = comparison.evidence, comparison.order[:1]
    pairs = leading(comparison)
    if len(pairs):
        pair = pairs["a"].iloc[0], pairs["b"].iloc[0]
        yield from part_findings(evidence, comparison.slices, comparison.tasks, pair, comparison.alpha)
        models = list(dict.fromkeys([*models, *pair]))
    yield from comparison.label_tests.findings() if comparison.label_tests else ()
    yield from imbalance_findings(comparison)
    yield from calibration_findings(evidence, models, comparison.alpha)
    undecided = pairs[pairs["better"].isna() & pairs["detectable"].notna() & ~is_equivalent(pairs)]
    if len(undecided):
        a, b, size = undecided.iloc[0][["a", "b", "detectable"]]
        between = "" if len(comparison.order) == 2 else f" between {a} and {b}"
        gap = Scale.of(evidence.metric, [size]).showing(size).gap(size)
        text = f"The smallest difference{between} that these data would detect with {POWER:.0%} power is about {gap}."
        yield Finding("detectable", text, {"a": a, "b": b, "detectable": size, "power": POWER}, level="detail")


def _score_findings(comparison: Comparison) -> Iterator[Finding]:
    evidence, pairs = comparison.evidence, comparison.pairs
    searched = evidence.results.searched
    untested = pairs[pairs["p_value"].isna()]
    identical = pairs[(pairs["ci_low"] == 0) & (pairs["ci_high"] == 0) & (not searched)]
    yield from spread_findings(*(each[["a", "b"]].to_numpy().tolist() for each in (untested, identical)))
    if constant := list(comparison.summary.index[comparison.summary["ci_low"].isna()]):
        text = f"The scores of {listing(constant)} never vary, so without the rows no confidence interval can be given."
        yield Finding("constant_scores", text, {"models": constant})
    if searched:
        yield Finding(
            "picked_by_search",
            f"The score of the best of {counted(len(evidence.models), 'candidate')} is biased by its selection, so it "
            "does not estimate the score on new data.",
            {"candidates": len(evidence.models)},
            remedy="For that, evaluate the whole search as one model.",
        )
    if evidence.resampled and len(pairs) > 20 * len(evidence.values[evidence.models[0]]):
        yield Finding(
            "few_iterations",
            f"With so few iterations and {len(pairs):,} pairs, the tests have little power, so even poor models may "
            "not differ significantly from the best.",
            {"pairs": len(pairs)},
            remedy="Repeat the folds, or compare fewer models.",
        )


def majority_score(evidence: Evidence) -> float | None:
    """The error or accuracy of always answering the commonest class."""
    if not _has_majority_rate(evidence):
        return None
    return float(_with_majority(evidence.per_row.select_models([])).values(evidence.metric)[_MAJORITY].mean())


def imbalance_findings(comparison: Comparison) -> Iterator[Finding]:
    evidence = comparison.evidence
    # Whoever chose F1 or an AUC has allowed for the rare class already.
    level: Level = "assumption" if evidence.metric.traits.share_of else "background"
    if rare := [name for name, dataset in evidence.by_dataset.items() if rare_class(dataset) is not None]:
        text = f"A class is rare in {some_names(rare)}, so {evidence.metric.label} alone can mislead."
        yield Finding("rare_class", text, {"datasets": rare}, level=level)
    if (rarest := rare_class(evidence)) is None:
        return
    predictions = evidence.per_row
    label, share = predictions.target.classes.tolist()[rarest], predictions.class_counts[rarest] / predictions.row_count
    size = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
    text = f"The rarest class, {label}, is {size} of the rows, so {evidence.metric.label} alone can mislead."
    yield Finding("rare_class", text, {"class": label, "share": share}, level=level)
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
        and not (evidence.by_dataset or evidence.multi_label)
        and bool(metric.traits.share_of)
        and metric.needs == "labels"
    )


def _majority_finding(evidence: Evidence, alpha: float) -> Finding:
    beating = _significant_against(
        gather(_with_majority(evidence.per_row), evidence.metric), _MAJORITY, alpha, winners=True
    )
    others = [model for model in evidence.best_first if model not in beating]
    if beating and others:
        text = (
            f"Significantly better than always predicting the majority class: {some_names(beating)}. "
            f"Not significantly better: {some_names(others)}."
        )
    else:
        text = (
            f"{'Every' if beating else 'No'} model is significantly better than always predicting the majority class."
        )
    level: Level = "assumption" if evidence.best_first[0] in others else "note" if others else "background"
    return Finding("majority_rate", text, {"beat_majority": beating}, level=level)


def _other_metric(comparison: Comparison, evidence: Evidence) -> Iterator[Finding]:
    """It stands in the verdict where it rules out a model that the chosen metric does not."""
    best = evidence.best_first[0]
    if beaten := _significant_against(evidence, best, comparison.alpha, winners=False):
        text = f"By {evidence.metric.label}, {best} is significantly better than {some_names(beaten)}."
        values = {"metric": evidence.metric.name, "best": best, "beaten": beaten, "means": evidence.means}
        contradicts = any(model in comparison.contenders for model in beaten)
        yield Finding("other_metric", text, values, level="assumption" if contradicts else "background")


def _significant_against(evidence: Evidence, model: str, alpha: float, winners: bool) -> list[str]:
    """The others that are significantly better than this model, or with `winners=False` worse."""
    method, others = select(evidence), [other for other in evidence.best_first if other != model]
    p_values = np.array([method.difference(other, model).p_value for other in others])
    if not winners:  # the best was picked from the data, so all pairs count
        p_values = np.append(p_values, np.ones(comb(len(evidence.models), 2) - len(others)))
    significant = adjust(p_values, "holm")[: len(others)] < alpha
    leads = [evidence.metric.sign * evidence.mean(other, model) > 0 for other in others]
    return [
        other for other, differs, ahead in zip(others, significant, leads, strict=True) if differs and ahead == winners
    ]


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
