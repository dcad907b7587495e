"""A comparison's answer in one sentence."""

from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.numbers import Scale, level, p_is
from evalstats.inference.comparison import Comparison
from evalstats.inference.pairs import Pairwise, is_adjusted, leading, oriented, with_gains


def scale_of(comparison: Comparison) -> Scale:
    """One precision for a whole comparison, from the typical width of its intervals."""
    tables = (comparison.summary, comparison.pairs)
    widths = [(table["ci_high"] - table["ci_low"]).astype(float).dropna() for table in tables]
    return Scale.of(comparison.evidence.metric, [each.median() for each in widths if len(each)])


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
        return pair_sentence(comparison, next(with_gains(oriented(comparison), metric.sign).itertuples()))
    extreme = "highest" if metric.higher_is_better else "lowest"
    joint = "joint " if np.isclose(comparison.summary["mean"], own["mean"], rtol=1e-10, atol=0).sum() > 1 else ""
    return standing(comparison, f"the {joint}{extreme} {metric.label} ({scale.score(own['mean'])})")


def standing(result: Pairwise, distinction: str) -> str:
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


def pair_sentence(comparison: Comparison, pair: Any) -> str:
    metric = comparison.evidence.metric
    a, b, gain, low, high = pair.a, pair.b, pair.gain, pair.low, pair.high
    if gain < 0:
        a, b, gain, low, high = b, a, -gain, -high, -low
    scale = Scale.of(metric, [high - low]).showing(low, high)
    interval = "" if pd.isna(low) else f" ({level(comparison.alpha)} interval {scale.interval(low, high)})"
    if pd.notna(pair.better):
        if metric.traits.share_of == "wrong":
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
    adjusted = "adjusted " if is_adjusted(comparison) else ""
    return (
        f"{opening} {a} leads by {scale.gap(gain)}{interval}, but {adjusted}{p_is(pair.p_adjusted, comparison.alpha)}."
    )


def _names(models: pd.Series, last: str = "and") -> str:
    """Up to three names, or a count where they would swamp the sentence."""
    text = listing(models, 3, last)
    return text if len(text) <= 90 or len(models) == 1 else counted(len(models), "other model")
