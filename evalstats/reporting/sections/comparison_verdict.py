"""A comparison's answer, in plain words."""

from collections.abc import Iterator

import pandas as pd

from evalstats.core.numbers import chance
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import headline, pair_sentence, scale_of
from evalstats.inference.pairs import with_gains
from evalstats.reporting.document import Alerts, Tone, Verdict
from evalstats.reporting.labels import rope_text, short_label
from evalstats.reporting.sections.study import understood
from evalstats.reporting.selection import part_tables, spoken, top_pair, worst_first


def comparison_verdict(comparison: Comparison) -> Verdict:
    lines = []
    if comparison.test and len(comparison.summary) > 2:
        pairs = with_gains(spoken(comparison), comparison.evidence.metric.sign)
        lines = [pair_sentence(comparison, pair, opening=False) for pair in pairs.itertuples()]
    if comparison.rope is not None:
        lines += _rope_sentences(comparison, comparison.rope)
        if _has_cautious_probabilities(comparison):
            lines.append("These probabilities are cautious: they come from the same test as the verdict.")
    lines += _nowhere_worse(comparison)
    lines += [finding.text for finding in comparison.findings if finding.level == "detail"]
    if comparison.test:
        lines.append(comparison.scope.sentence)
    tone: Tone = "good" if _has_winner(comparison) else "open"
    return Verdict(headline(comparison), lines, tone, understood(comparison.evidence), _answer(comparison))


def comparison_alerts(comparison: Comparison) -> Iterator[Alerts]:
    """Where the leading model is worse comes first."""
    findings = [finding for finding in comparison.findings if finding.level in ("warning", "assumption")]
    if findings:
        findings.sort(key=lambda finding: finding.level != "warning")
        yield Alerts("Before you rely on this", [finding.text for finding in findings])


def _answer(comparison: Comparison) -> str:
    if comparison.test is None or comparison.pairs["p_value"].isna().all():
        return ""
    label = short_label(comparison)
    if not _has_winner(comparison):
        return f"No clear winner by {label}"
    reservation = ", but not everywhere" if any(each.level == "warning" for each in comparison.findings) else ""
    if any(finding.code.startswith("below_treat") for finding in comparison.findings):
        reservation = ", but worse than using no model"
    return f"Winner by {label}: {comparison.order[0]}{reservation}"


def _has_winner(comparison: Comparison) -> bool:
    """Whether the best model is shown to be better than every other, and is not practically equivalent to any."""
    best, pairs = comparison.order[0], comparison.pairs
    if pairs.empty or comparison.contenders != [best]:
        return False
    own = pairs[(pairs["a"] == best) | (pairs["b"] == best)]
    return bool((own["better"] == best).all() and not ("equivalent" in own and own["equivalent"].any()))


def _has_cautious_probabilities(comparison: Comparison) -> bool:
    """The default tests of predictions allow for hard cases. The tests of bare scores cannot."""
    by_default = comparison.method is comparison.default_method
    has_any = bool(comparison.pairs["p_equivalent"].notna().any())
    return has_any and by_default and comparison.evidence.predictions is not None


def _nowhere_worse(comparison: Comparison) -> Iterator[str]:
    """Not shown to be worse is no proof of being as good, so the part on which the model trails most is named."""
    for _, noun, table in part_tables(comparison):
        a, b = top_pair(comparison)
        parts = worst_first(comparison, table, (a, b))
        tested = parts.dropna(subset="p_value")
        if tested.empty and noun != "group":
            yield f"No {noun} has enough data for a test of its own."
        if a != comparison.order[0] or tested.empty or (parts["better"] == b).any():
            continue
        count = f"{len(tested):,}" if len(tested) == len(parts) else f"{len(tested):,} of {len(parts):,} could be"
        sentence, worst = f"{a} is not shown to be worse than {b} in any {noun} ({count} tested).", tested.iloc[0]
        if worst["gain"] < 0:
            gap = scale_of(comparison).showing(worst["gain"]).gap(-worst["gain"])
            sentence += f" It trails most on {worst['name']}, by {gap}."
        yield sentence


def _rope_sentences(comparison: Comparison, width: float) -> Iterator[str]:
    rope = rope_text(width, scale_of(comparison))
    for place, pair in enumerate(spoken(comparison).itertuples()):
        ahead, within, behind = map(chance, (pair.p_a_better, pair.p_equivalent, pair.p_b_better))
        if pair.equivalent:  # the verdict has said so
            yield f"The probability that {pair.a} and {pair.b} are within {rope} is {within}."
        elif place == 0 and pd.isna(pair.p_equivalent) and pd.notna(pair.p_value):
            yield f"Identical scores cannot show whether {pair.a} and {pair.b} are within {rope}."
        elif place == 0 and pd.notna(pair.p_equivalent):
            yield (
                f"The probability that {pair.a} is better than {pair.b} by more than {rope} is {ahead}; "
                f"that they are within {rope}, {within}; that it is worse by more, {behind}."
            )
