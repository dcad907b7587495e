"""A comparison's answer, in plain words."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.metrics.metric import Metric
from evalstats.core.run import Run
from evalstats.inference.comparison import Comparison
from evalstats.inference.evidence import Evidence
from evalstats.inference.imbalance import Imbalance, imbalance
from evalstats.inference.ranking import Ranking
from evalstats.reporting.document import Verdict
from evalstats.reporting.numbers import Scale, chance, level, p_is
from evalstats.reporting.selection import is_adjusted, leading, oriented, scale_of, spoken, with_gains


def comparison_verdict(comparison: Comparison) -> Verdict:
    lines = []
    if comparison.test and len(comparison.summary) > 2:
        pairs = with_gains(spoken(comparison), comparison.evidence.metric.sign)
        lines = [_pair_sentence(comparison, pair) for pair in pairs.itertuples()]
    if comparison.rope is not None:
        lines += rope_sentences(comparison, scale_of(comparison))
    if rare := imbalance(comparison):
        lines += _imbalance_sentences(rare)
    lines += [finding.text for finding in comparison.evidence.results.findings if finding.in_verdict]
    if comparison.test:
        lines.append(scope(comparison.evidence))
    decided = leading(comparison)["better"].notna().any()
    return Verdict(headline(comparison), lines, "good" if decided else "open", understood(comparison.evidence))


def headline(comparison: Comparison) -> str:
    metric, best = comparison.evidence.metric, comparison.order[0]
    own = comparison.summary.loc[best]
    scale = scale_of(comparison)
    if comparison.test is None:
        return (
            f"No verdict: resubstitution rewards overfitting. On its own training rows, {best} has "
            f"{metric.label} {scale.score(own['mean'])}."
        )
    if len(comparison.summary) == 1:
        ends = f"{scale.score(own['ci_low'])} to {scale.score(own['ci_high'])}"
        interval = "" if pd.isna(own["ci_low"]) else f" ({level(comparison.alpha)} interval {ends})"
        return f"{best} has {metric.label} {scale.score(own['mean'])}{interval}."
    if len(comparison.summary) == 2:
        return _pair_sentence(comparison, next(with_gains(oriented(comparison), metric.sign).itertuples()))
    extreme = "highest" if metric.higher_is_better else "lowest"
    joint = "joint " * bool(np.isclose(comparison.summary["mean"], own["mean"], rtol=1e-10, atol=0).sum() > 1)
    return standing(comparison, f"the {joint}{extreme} {metric.label} ({scale.score(own['mean'])})")


def standing(result: Comparison | Ranking, distinction: str) -> str:
    """How the best model, or the baseline, stands to all the others."""
    pairs, best = leading(result), result.order[0]
    undecided = pairs["better"].isna()
    if result.baseline is not None:
        outcomes = {"Better": pairs["better"] == pairs["a"], "Worse": pairs["better"] == pairs["b"]}
        parts = [
            f"{word} than {result.baseline}: {_names(pairs['a'][found])}."
            for word, found in outcomes.items()
            if found.any()
        ]
        if undecided.any():
            parts.append(f"No difference shown from {result.baseline}: {_names(pairs['a'][undecided])}.")
        return " ".join(parts)
    beaten, beating = (pairs["b"][pairs["better"] == pairs[side]] for side in "ab")
    if len(beaten) == len(pairs):
        others = beaten.iloc[0] if len(beaten) == 1 else "every other model"
        return f"{best} has {distinction} and is better than {others}."
    if undecided.all():
        return f"No difference shown: {best} has {distinction}, but cannot be told from {_names(pairs['b'], 'or')}."
    parts = [f"{best} has {distinction}" + (f" and is better than {_names(beaten)}." if len(beaten) else ".")]
    if len(beating):
        parts.append(f"Head to head it loses to {_names(beating)}.")
    if undecided.any():
        parts.append(f"It cannot be told from {_names(pairs['b'][undecided], 'or')}.")
    return " ".join(parts)


def rope_sentences(result: Comparison | Ranking, scale: Scale) -> Iterator[str]:
    assert result.rope is not None
    rope = rope_text(result.rope, scale)
    for place, pair in enumerate(spoken(result).itertuples()):
        ahead, within, behind = map(chance, (pair.p_a_better, pair.p_equivalent, pair.p_b_better))
        if pair.equivalent:
            yield f"{pair.a} and {pair.b} are practically equivalent: within {rope} with probability {within}."
        elif place == 0 and pd.isna(pair.p_equivalent) and pd.notna(pair.p_value):
            yield f"Identical scores cannot show whether {pair.a} and {pair.b} are within {rope}."
        elif place == 0 and pd.notna(pair.p_equivalent):
            yield (
                f"The probability that {pair.a} is better than {pair.b} by more than {rope} is {ahead}; "
                f"that they are within {rope}, {within}; that it is worse by more, {behind}."
            )


def rope_text(rope: float, scale: Scale) -> str:
    size = f"{rope * scale.factor:.6g}"
    return f"{size} point{'s' * (size != '1')}" if scale.percent else size


def understood(evidence: Evidence, metrics: str | None = None, designs: Sequence[str] = ()) -> str:
    results, trial = evidence.results, evidence.trial
    data = [results.name] if results.name else []
    if isinstance(results, Run) and results.target_name:
        data.append(f"target column {results.target_name}")
    if trial is not None:
        rows = results.splits.rows if isinstance(results, Run) else evidence.rows or 0
        data += [counted(rows, "row"), counted(len(trial.target.classes), "class", "classes")]
        data += [counted(trial.unit_count, "group")] * trial.grouped
        if trial.target.positive is not None:
            data.append(f"positive class {trial.target.positive_label}")
    return (
        f"Input: {', '.join([results.source.layout, *data])}. "
        f"Models: {some_names(evidence.models)}. "
        f"Metric: {metrics or directed(evidence.metric)}. "
    ) + (f"Designs: {'; '.join(designs)}." if designs else f"Design: {evidence.design}.")


def some_names(models: list[str]) -> str:
    return listing(models, 8 if max(map(len, models)) < 16 else 3)


def directed(metric: Metric) -> str:
    unit = "in percent, " * (metric.scale == 100)
    return f"{metric.name} ({unit}{'higher' if metric.higher_is_better else 'lower'} is better)"


def scope(evidence: Evidence) -> str:
    if evidence.holding == "test_set":
        return "One test set speaks of these fitted models, not of the methods that trained them."
    if evidence.holding == "seeds":
        return "This speaks of retraining these models, on this test set only."
    return "This speaks of the learning methods on data like these, not of one fitted model."


def _pair_sentence(comparison: Comparison, pair: Any) -> str:
    metric = comparison.evidence.metric
    a, b, gain, low, high = pair.a, pair.b, pair.gain, pair.low, pair.high
    if gain < 0:
        a, b, gain, low, high = b, a, -gain, -high, -low
    scale = Scale.of(metric, [high - low]).showing(low, high)
    interval = "" if pd.isna(low) else f" ({level(comparison.alpha)} interval {scale.interval(low, high)})"
    if pd.notna(pair.better):
        if metric.kind == "error":
            return f"{a} makes {scale.gap(gain)} fewer errors than {b}{interval}."
        return f"{a} is better than {b} by {scale.gap(gain)} in {metric.label}{interval}."
    if pd.isna(pair.p_value):
        lead = scale.showing(gain).gap(gain)
        return f"No verdict: {a} leads {b} by {lead}, but a difference that never varies cannot be tested."
    opening = f"No difference shown between {a} and {b}:"
    if low == high:
        return f"{opening} their scores are identical."
    if low <= 0 <= high:
        return (
            f"{opening} these data allow anything from {scale.gap(high)} better to {scale.number(-low)} worse for {a}."
        )
    adjusted = "adjusted " * is_adjusted(comparison)
    return (
        f"{opening} {a} leads by {scale.gap(gain)}{interval}, but {adjusted}{p_is(pair.p_adjusted, comparison.alpha)}."
    )


def _imbalance_sentences(rare: Imbalance) -> Iterator[str]:
    beating, others = (
        [model for model, beats in rare.beats_majority.items() if beats == side] for side in (True, False)
    )
    if beating and others:
        majority = (
            f" Better than the majority-class rate: {some_names(beating)}. Not shown to be: {some_names(others)}."
        )
    else:
        majority = f" {'Every model beats' if beating else 'No model is shown to beat'} the majority-class rate."
    share = f"{rare.share:.1%}" if rare.share >= 0.001 else "under 0.1%"
    yield f"The rarest class, {rare.rarest}, is {share} of the rows, so one metric alone can mislead.{majority}"
    for view in rare.views:
        yield f"By {view.evidence.metric.label}: {headline(view)}"


def _names(models: pd.Series, last: str = "and") -> str:
    """Up to three names, or a count where they would swamp the sentence."""
    text = listing(models, 3, last)
    return text if len(text) <= 90 or len(models) == 1 else counted(len(models), "other model")
