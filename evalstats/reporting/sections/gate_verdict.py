"""A gate's answer, in plain words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.numbers import Scale, about, level
from evalstats.inference.gate.decision import Decision
from evalstats.reporting.document import Tone, Verdict
from evalstats.reporting.labels import check_place, directed, rope_text, scale_of_check
from evalstats.reporting.sections.findings import verdict_findings
from evalstats.reporting.sections.study import understood

MOST_SLICES_NAMED = 100
_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "inconclusive": "open"}
# By the threshold's sign: one below zero is a margin, and one above it a least gain.
_CLAIMS = {
    -1: {
        "pass": "is within the margin of {}",
        "fail": "is worse than {} by more than the margin",
        "inconclusive": "is not shown to be within the margin of {}",
    },
    0: {"pass": "is better than {}", "fail": "is worse than {}", "inconclusive": "is not shown to be better than {}"},
    1: {
        "pass": "gains enough over {}",
        "fail": "does not gain enough over {}",
        "inconclusive": "is not shown to gain enough over {}",
    },
}


def gate_verdict(decision: Decision) -> Verdict:
    checks, worst, undecided = decision.worst_first, decision.deciding_check, _undecided_slices(decision)
    which = "Worst check" if len(decision.checks) > 1 and decision.status != "pass" else "Check"
    lines = [
        f"{which}: {check_sentence(decision, worst)}",
        *_slice_lines(decision, checks[checks["status"] == "fail"], "Failed in {}"),
        *_slice_lines(decision, checks[checks["worse_on_rows"]], "Worse in {} on its rows, which blocks a pass"),
        *_overall(decision),
        *_undecided_lines(decision, undecided),
        *verdict_findings(decision),
        decision.scope.sentence,
    ]
    headline = _claim(decision, worst)
    if count := _slice_count(undecided):
        total = counted(_slice_count(decision.checks), "slice")
        headline += f" {count:,} of {total} {'is' if count == 1 else 'are'} undecided."
    metrics = listing(directed(each.metric) for each in decision.evidence)
    tone = _TONES[decision.status]
    return Verdict(headline, lines, tone, understood(decision.evidence[0], metrics))


def check_sentence(decision: Decision, check: Any) -> str:
    name = f"{decision.metric_named(check.metric).label} on {check_place(check)}"
    if pd.isna(check.gain):
        return f"{name} cannot be measured on its {counted(check.rows, 'row')}, which are too few or lack a class."
    scale = scale_of_check(decision, check)
    bounds = "no bounds" if pd.isna(check.low) else f"one-sided bounds {_range(scale, check.low, check.high)}"
    text = f"the gain in {name} is {_gain(scale, check.gain)} ({bounds}), against a threshold of "
    text += f"{_threshold(scale, check.threshold)}."
    if pd.notna(check.slice):
        text += f" There, {_scores(decision, scale, check)}."
    if check.worse_on_rows:
        text += f" On these {check.rows:,} rows the loss beyond the margin is significant. {_not_general(decision)}"
    if pd.notna(check.rows_needed):
        needed, span = about(check.rows_needed), rows_range(check)
        remark = "" if span == needed else f" ({span})"
        text += f" About {needed} rows would decide it{remark}; there are {check.rows:,}."
    return text


def _not_general(decision: Decision) -> str:
    """Why a loss that is significant on the rows does not fail the gate."""
    evidence = decision.evidence[0]
    others = {"groups": evidence.per_row.grouped, "seeds": evidence.design.over_seeds}
    others["training sets"] = any(each.resampled for each in evidence.by_dataset.values() or [evidence])
    names = [name for name, declared in others.items() if declared] or ["rows"]
    return f"That blocks a pass, but does not show that it holds for other {listing(names, last='or')}."


def rows_range(check: Any) -> str:
    if pd.isna(check.rows_needed_high):
        return f"from {about(check.rows_needed_low)}, with no upper end"
    low, high = about(check.rows_needed_low), about(check.rows_needed_high)
    return low if low == high else f"{low} to {high}"


def _claim(decision: Decision, worst: Any) -> str:
    shown = "fail" if worst.worse_on_rows else decision.status
    claim = _CLAIMS[int(np.sign(worst.threshold))][shown].format(decision.baseline)
    if decision.status != "pass":  # a pass holds for every metric
        claim += f" in {decision.metric_named(worst.metric).label}"
    if worst.worse_on_rows:
        claim += " on the test rows" + (f" of {check_place(worst)}" if pd.notna(worst.slice) else "")
    elif pd.notna(worst.slice):
        claim += f" on {check_place(worst)}"
    if decision.scope.limit:
        claim += f", {decision.scope.limit}"
    return f"{decision.status.upper()}: {decision.candidate} {claim}."


def _overall(decision: Decision) -> Iterator[str]:
    """Whether the candidate wins, which a pass does not say."""
    whole = decision.checks[decision.checks["slice"].isna()].set_index("metric")
    for pair in decision.overall.assign(threshold=0).itertuples():
        check, label = whole.loc[pair.metric], decision.metric_named(pair.metric).label
        scale = scale_of_check(decision, pair)
        scores = _scores(decision, scale, check)
        if pd.isna(pair.p_value) or pd.isna(check.low):
            yield f"Overall, no winner can be named in {label}: {scores}."
            continue
        if pd.notna(pair.better):
            outcome = f"{decision.candidate} {'wins' if pair.better == decision.candidate else 'loses'} in {label}"
        elif check.low > 0 or check.high < 0:  # so the headline may call it better or worse
            outcome = f"the gap in {label} is clear one-sided, but too narrow for the stricter two-sided test"
        else:
            outcome = f"neither is shown to win in {label}"
        interval = f"two-sided {level(decision.alpha / decision.looks)} interval {_range(scale, pair.low, pair.high)}"
        yield f"Overall, {outcome}: {scores} (gain {_gain(scale, pair.gain)}, {interval})."


def _undecided_slices(decision: Decision) -> pd.DataFrame:
    """The undecided checks of slices that show a loss in no metric."""
    sliced = decision.worst_first.dropna(subset="slice")
    lost = (sliced["status"] == "fail") | sliced["worse_on_rows"]
    failed = lost.groupby([sliced["by"], sliced["slice"]]).transform("any")
    return sliced[(sliced["status"] == "inconclusive") & ~failed]


def _slice_count(checks: pd.DataFrame) -> int:
    return len(checks[["by", "slice"]].dropna().drop_duplicates())


def _undecided_lines(decision: Decision, undecided: pd.DataFrame) -> Iterator[str]:
    unmeasured = undecided["low"].isna()
    remark = "" if decision.require_slices or decision.status == "fail" else ", which does not block a pass"
    yield from _slice_lines(decision, undecided[~unmeasured], "Too small or too close to decide in {}" + remark)
    lack = f" for lack of {decision.evidence[0].design.units} or of a class"
    yield from _slice_lines(decision, undecided[unmeasured], "Undecided in {}" + lack + remark)


def _slice_lines(decision: Decision, checks: pd.DataFrame, opening: str) -> Iterator[str]:
    """`opening` has a place for the metrics. Those with the same slices share a line."""
    labels: dict[tuple[str, frozenset[str]], list[str]] = {}
    for (metric, by), names in checks.groupby(["metric", "by"], sort=False)["slice"]:
        labels.setdefault((by, frozenset(names)), []).append(decision.metric_named(metric).label)
    for (by, slices), metrics in labels.items():
        names = checks.loc[(checks["by"] == by) & checks["slice"].isin(slices), "slice"].unique()
        yield f"{opening.format(listing(metrics))}: {by} = {listing(names, MOST_SLICES_NAMED)}."


def _scores(decision: Decision, scale: Scale, check: Any) -> str:
    candidate, baseline = scale.score(check.candidate_score), scale.score(check.baseline_score)
    return f"{decision.candidate} has {candidate} and {decision.baseline} {baseline}"


def _gain(scale: Scale, value: float) -> str:
    return scale.number(value, signed=True) + (" points" if scale.percent else "")


def _range(scale: Scale, low: float, high: float) -> str:
    return f"{scale.number(low, signed=True)} to {scale.number(high, signed=True)}"


def _threshold(scale: Scale, value: float) -> str:
    return f"{'+' if value > 0 else '−'}{rope_text(abs(value), scale)}" if value else "0"
