"""A comparison's answer, in plain words."""

from collections.abc import Iterator, Sequence

import pandas as pd

from evalstats.core.errors import counted, some_names
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import Scale, chance
from evalstats.inference.comparison import Comparison
from evalstats.inference.evidence import Evidence
from evalstats.inference.headline import headline, pair_sentence, scale_of
from evalstats.inference.pairs import leading, with_gains
from evalstats.inference.ranking import Ranking
from evalstats.inference.result import Result
from evalstats.reporting.document import Verdict
from evalstats.reporting.selection import spoken


def comparison_verdict(comparison: Comparison) -> Verdict:
    lines = []
    if comparison.test and len(comparison.summary) > 2:
        pairs = with_gains(spoken(comparison), comparison.evidence.metric.sign)
        lines = [pair_sentence(comparison, pair) for pair in pairs.itertuples()]
    if comparison.rope is not None:
        lines += rope_sentences(comparison, scale_of(comparison))
    lines += verdict_findings(comparison)
    if comparison.test:
        lines.append(comparison.scope.sentence)
    decided = leading(comparison)["better"].notna().any()
    return Verdict(headline(comparison), lines, "good" if decided else "open", understood(comparison.evidence))


def verdict_findings(result: Result) -> list[str]:
    return [finding.text for finding in result.findings if finding.in_verdict]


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
    return f"{size} {'point' if size == '1' else 'points'}" if scale.percent else size


def understood(evidence: Evidence, metrics: str | None = None, designs: Sequence[str] = ()) -> str:
    results, predictions = evidence.results, evidence.predictions
    data = [results.name] if results.name else []
    if results.fitting and results.target_name:
        data.append(f"target column {results.target_name}")
    if predictions is not None:
        rows = len(predictions.target.codes)
        data += [counted(rows, "row"), counted(len(predictions.truth.classes), "class", "classes")]
        if predictions.grouped:
            data.append(counted(predictions.unit_count, "group"))
        if predictions.truth.positive is not None:
            data.append(f"positive class {predictions.truth.positive_label}")
    return (
        f"Input: {', '.join([results.source.layout, *data])}. "
        f"Models: {some_names(evidence.models)}. "
        f"Metric: {metrics or directed(evidence.metric)}. "
    ) + (f"Designs: {'; '.join(designs)}." if designs else f"Design: {evidence.design}.")


def directed(metric: Metric) -> str:
    unit = "in percent, " if metric.scale == 100 else ""
    return f"{metric.name} ({unit}{'higher' if metric.higher_is_better else 'lower'} is better)"
