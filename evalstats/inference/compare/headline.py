"""A comparison's answer in one sentence."""

from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.numbers import Scale, capital, level, p_is
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.pairs import Pairwise, is_adjusted, is_equivalent, leading, oriented, with_gains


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
            f"No verdict: resubstitution rewards overfitting. On its own training rows, {best} had "
            f"{metric.label} {scale.score(own['mean'])}."
        )
    if len(comparison.summary) == 1:
        ends = f"{scale.score(own['ci_low'])} to {scale.score(own['ci_high'])}"
        interval = "" if pd.isna(own["ci_low"]) else f" ({level(comparison.alpha)} CI {ends})"
        return f"{best} had {metric.label} {scale.score(own['mean'])}{interval}."
    if len(comparison.summary) == 2:
        return pair_sentence(comparison, next(with_gains(oriented(comparison), metric.sign).itertuples()))
    extreme = "highest" if metric.higher_is_better else "lowest"
    joint = "joint " if np.isclose(comparison.summary["mean"], own["mean"], rtol=1e-10, atol=0).sum() > 1 else ""
    return standing(comparison, f"the {joint}{extreme} {metric.label} ({scale.score(own['mean'])})")


def standing(result: Pairwise, distinction: str) -> str:
    """How the best model, or the baseline, stands to all the others. A lead that does not matter is no win."""
    pairs, best = leading(result), result.order[0]
    equivalent = is_equivalent(pairs)
    ahead, behind = ((pairs["better"] == pairs[side]) & ~equivalent for side in "ab")
    undecided = ~(ahead | behind | equivalent)
    if result.baseline is not None:
        outcomes = {
            "{} significantly better than": ahead,
            "{} practically equivalent to": equivalent,
            "{} significantly worse than": behind,
            "did not differ significantly from": undecided,
        }
        return " ".join(
            f"{_names(pairs['a'][found])} {words.format('was' if found.sum() == 1 else 'were')} {result.baseline}."
            for words, found in outcomes.items()
            if found.any()
        )
    others = pairs["b"]
    if ahead.all():
        beaten = others.iloc[0] if len(others) == 1 else "every other model"
        return f"{best} had {distinction} and was significantly better than {beaten}."
    if undecided.all():
        if pairs["p_value"].isna().all():
            return f"No verdict: {best} had {distinction}, but could not be tested against {_names(others, 'or')}."
        return f"No significant difference between {best}, which had {distinction}, and {_names(others, 'or')}."
    wins = f" and was significantly better than {_names(others[ahead])}" if ahead.any() else ""
    parts = [f"{best} had {distinction}{wins}."]
    if equivalent.any():
        parts.append(f"It was practically equivalent to {_names(others[equivalent])}.")
    if behind.any():
        parts.append(f"Head to head it lost to {_names(others[behind])}.")
    if undecided.any():
        parts.append(f"It did not differ significantly from {_names(others[undecided], 'or')}.")
    return " ".join(parts)


def pair_sentence(comparison: Comparison, pair: Any) -> str:
    """For a row of `with_gains`, as a paper would put it."""
    metric = comparison.evidence.metric
    a, b, gain, low, high = pair.a, pair.b, pair.gain, pair.low, pair.high
    if gain < 0:
        a, b, gain, low, high = b, a, -gain, -high, -low
    scale = Scale.of(metric, [high - low]).showing(low, high)
    facts = [f"difference {scale.showing(gain).gap(gain)}"]
    if pd.notna(low):
        joint = "simultaneous " if pair.joint and is_adjusted(comparison) else ""
        facts.append(f"{joint}{level(comparison.alpha)} CI {scale.interval(low, high)}")
    if pd.notna(pair.p_adjusted):
        facts.append(adjusted_p(comparison, pair.p_adjusted, comparison.alpha))
    numbers, lead = ", ".join(facts), f"{'higher' if metric.higher_is_better else 'lower'} {metric.label}"
    if getattr(pair, "equivalent", False):
        return f"{a} and {b} were practically equivalent in {metric.label} ({numbers})."
    if pd.notna(pair.better):
        return f"{a} had {lead} than {b} ({numbers})."
    if pd.isna(pair.p_value):
        return f"No verdict: {a} had {lead} than {b} ({numbers}), but a difference that never varies cannot be tested."
    if low == high:
        return f"No significant difference between {a} and {b}: their scores were identical."
    favour = f" in favour of {a}" if gain > 1e-12 else ""
    numbers = ", ".join([facts[0] + favour, *facts[1:]])
    return f"{a} and {b} did not differ significantly in {metric.label} ({numbers})."


def adjusted_p(result: Pairwise, p_value: float, alpha: float) -> str:
    """Such as "Holm-adjusted p = 0.02"."""
    method = "–".join(map(capital, result.correction.split("_")))
    return (f"{method}-adjusted " if is_adjusted(result) else "") + p_is(p_value, alpha)


def _names(models: pd.Series, last: str = "and") -> str:
    """Up to three names, or a count where they would swamp the sentence."""
    text = listing(models, 3, last)
    return text if len(text) <= 90 or len(models) == 1 else counted(len(models), "other model")
