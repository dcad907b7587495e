"""A gate's report: its parts in order, and its verdict."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import Scale, about, capital, level
from evalstats.inference.gate.decision import Decision
from evalstats.reporting.document import Block, Cell, Column, Figure, Heading, ReportTable, Tone, Verdict
from evalstats.reporting.labels import check_place, directed, rope_text, scale_of_check, scale_of_checks, slice_names
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.classes import newly_wrong
from evalstats.reporting.sections.methods import decision_methods
from evalstats.reporting.sections.study import notes, provenance, understood, verdict_findings
from evalstats.reporting.selection import MOST_IN_A_FIGURE

MOST_SLICES_IN_BRIEF = 20
MOST_SLICES_NAMED = 100
ROUNDING = 1e-12
_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "inconclusive": "open"}
# By the threshold's sign: one below zero is a margin, and one above it a minimum gain.
_CLAIMS = {
    -1: {
        "pass": "is non-inferior to {}",
        "fail": "is worse than {} by more than the margin",
        "inconclusive": "could not be shown to be non-inferior to {}",
    },
    0: {
        "pass": "is significantly better than {}",
        "fail": "is significantly worse than {}",
        "inconclusive": "is not significantly better than {}",
    },
    1: {
        "pass": "exceeds the minimum gain over {}",
        "fail": "falls short of the minimum gain over {}",
        "inconclusive": "could not be shown to reach the minimum gain over {}",
    },
}


def title(decision: Decision) -> str:
    return f"Model gate: {decision.candidate} against {decision.baseline}"


def overview(decision: Decision) -> Iterator[Block]:
    yield gate_verdict(decision)
    yield _all_rows_table(decision)
    worst = decision.worst_first.dropna(subset="slice").head(MOST_SLICES_IN_BRIEF)
    for number, (_, checks) in enumerate(worst.groupby("metric", sort=False), start=1):
        yield _slices_table(decision, f"slice-checks-{number}", checks)
    yield from notes(decision)


def full(decision: Decision) -> Iterator[Block]:
    yield gate_verdict(decision)
    yield Heading("Checks")
    by_metric = decision.worst_first.groupby("metric", sort=False)
    for number, (metric, checks) in enumerate(by_metric, start=1):
        caption = (
            f"How much better {decision.candidate} is in {decision.metric_named(metric).label}, with one-sided "
            "confidence bounds. A check passes if they lie right of its threshold, and fails if they lie left of it."
        ) + col.first_of(MOST_IN_A_FIGURE, len(checks), "check", "worst")
        yield Figure(f"checks-{number}", caption, "checks", decision, (metric,), small=len(by_metric) > 1)
    yield _all_rows_table(decision)
    if decision.by:
        yield Heading("Slices")
    for number, (_, checks) in enumerate(by_metric, start=1):
        if len(sliced := checks.dropna(subset="slice")):
            table = _slices_table(decision, f"slice-checks-{number}", sliced)
            yield replace(table, folded=len(sliced) > MOST_IN_A_FIGURE)
    yield from _rows_needed(decision)
    yield from newly_wrong(decision)
    yield Heading("Methods")
    yield from decision_methods(decision)
    yield from notes(decision)
    yield from provenance(decision)


def headline_numbers(decision: Decision) -> Iterator[tuple[list[str], str]]:
    yield ["status"], decision.status
    for check in decision.checks[decision.checks["slice"].isna()].itertuples():
        scale = scale_of_check(decision, check)
        for word in ("gain", "low", "high"):
            yield [word, check.metric], scale.number(getattr(check, word))


def _all_rows_table(decision: Decision) -> ReportTable:
    checks = decision.worst_first[decision.worst_first["slice"].isna()]
    scales = [scale_of_check(decision, each) for each in checks.itertuples()]
    labels = [
        decision.metric_named(metric).label + scale.score_unit
        for metric, scale in zip(checks["metric"], scales, strict=True)
    ]
    size = ""
    if pd.notna(rows := checks["rows"].iloc[0]):
        positives = checks["positives"].iloc[0]
        size = f" on all {rows:,} rows" + ("" if pd.isna(positives) else f", of which {positives:,} are positive")
    unit = " Gains and thresholds of a percentage are in points." if any(scale.percent for scale in scales) else ""
    caption = (
        f"The {'checks' if len(checks) > 1 else 'check'}{size}. "
        f"A positive gain favours the candidate, {decision.candidate}, over the baseline, {decision.baseline}.{unit}"
    )
    return ReportTable(
        "checks", caption, [_status(checks), col.words("Metric", labels), *_outcome_columns(checks, scales)]
    )


def _slices_table(decision: Decision, key: str, checks: pd.DataFrame) -> ReportTable:
    """For checks of one metric."""
    metric, scale = decision.metric_named(checks["metric"].iloc[0]), scale_of_checks(decision, checks)
    scale = scale.showing(*checks["threshold"])
    names = col.words(capital(decision.by[0]) if len(decision.by) == 1 else "Slice", slice_names(decision, checks))
    gain, threshold, *scores = _outcome_columns(checks, [scale] * len(checks))
    columns = [_status(checks), names, gain, *scores, col.counts("Rows", checks["rows"])]
    if checks["positives"].notna().any():
        columns.append(col.counts("Positives", checks["positives"]))
    caption = f"{capital(metric.label)}{scale.score_unit} in each slice, worst first"
    caption += ", with the gain in points." if scale.percent else "."
    if checks["threshold"].nunique() == 1:
        caption += f" The threshold is {threshold.cells[0].text}."
    else:
        columns.append(threshold)
    total = ((decision.checks["metric"] == metric.name) & decision.checks["slice"].notna()).sum()
    return ReportTable(key, caption + col.first_of(len(checks), total, "slice", "worst"), columns)


def _status(checks: pd.DataFrame) -> Column:
    statuses = checks["status"].mask(checks["worse_on_rows"], "worse on its rows")
    return col.words("Status", statuses, bold=("fail", "worse on its rows"))


def _outcome_columns(checks: pd.DataFrame, scales: list[Scale]) -> list[Column]:
    """The gain, the threshold and both scores, each check on its own scale."""
    rows = list(zip(checks.itertuples(), scales, strict=True))

    def plain(title: str, key: str, signed: bool = False) -> Column:
        cells = [col.estimate(getattr(check, key), np.nan, np.nan, scale, signed) for check, scale in rows]
        return Column(title, cells, numeric=True)

    gains = [col.estimate(check.gain, check.low, check.high, scale, signed=True) for check, scale in rows]
    return [
        Column("Gain (one-sided bounds)", gains, numeric=True),
        plain("Threshold", "threshold", signed=True),
        plain("Candidate", "candidate_score"),
        plain("Baseline", "baseline_score"),
    ]


def _rows_needed(decision: Decision) -> Iterator[Block]:
    checks = decision.worst_first.dropna(subset="rows_needed")
    if not len(checks):
        return
    columns = [col.words("Metric", [decision.metric_named(name).label for name in checks["metric"]])]
    if decision.by:
        columns.append(col.words("Slice", slice_names(decision, checks)))
    columns += [
        col.counts("Rows", checks["rows"]),
        col.numbers("Rows needed", checks["rows_needed"], about),
        Column("Range", [Cell(rows_range(check)) for check in checks.itertuples()]),
    ]
    caption = (
        "The total number of rows that would decide each inconclusive check with 80% power, if the observed gain is "
        "the true one. The range allows for the uncertainty in that gain."
    )
    yield Heading("What it would take to decide", folded=decision.status != "inconclusive")
    yield ReportTable("rows-needed", caption, columns)


# The verdict.


def gate_verdict(decision: Decision) -> Verdict:
    checks, worst, inconclusive = decision.worst_first, decision.deciding_check, _inconclusive_slices(decision)
    which = "Worst check" if len(decision.checks) > 1 and decision.status != "pass" else "Check"
    lines = [
        f"{which}: {check_sentence(decision, worst)}",
        *_slice_lines(decision, checks[checks["status"] == "fail"], "Failed in {}"),
        *_slice_lines(decision, checks[checks["worse_on_rows"]], "Worse in {} on its rows, which blocks a pass"),
        *_overall(decision),
        *_inconclusive_lines(decision, inconclusive),
        *verdict_findings(decision),
        decision.scope.sentence,
    ]
    headline = _claim(decision, worst)
    if count := _slice_count(inconclusive):
        total = counted(_slice_count(decision.checks), "slice")
        headline += f" {count:,} of {total} {'is' if count == 1 else 'are'} inconclusive."
    metrics = listing(directed(each.metric) for each in decision.evidence)
    tone = _TONES[decision.status]
    return Verdict(headline, lines, tone, understood(decision.evidence[0], metrics))


def check_sentence(decision: Decision, check: Any) -> str:
    metric = decision.metric_named(check.metric)
    name = f"{metric.label} on {check_place(check)}"
    if pd.isna(check.gain):
        return f"{name} cannot be measured on its {counted(check.rows, 'row')}, which are too few or lack a class."
    scale = scale_of_check(decision, check)
    before, after = scale.score(check.baseline_score), scale.score(check.candidate_score)
    text = f"{name} stayed at {after}."
    if abs(check.gain) > ROUNDING:
        verb, size = "rose" if metric.sign * check.gain > 0 else "fell", scale.showing(check.gain).gap(abs(check.gain))
        text = f"{name} {verb} by {size}, from {before} to {after}."
    bounds = "There are no confidence bounds"
    if pd.notna(check.low):
        bounds = f"The one-sided confidence bounds run {_between(metric, scale, check.low, check.high)}"
    text += f" {bounds}, and {_requirement(metric, scale, check.threshold)}."
    if check.worse_on_rows:
        text += f" On these {check.rows:,} rows the loss beyond the margin is significant. {_not_general(decision)}"
    if pd.notna(check.rows_needed):
        needed, span = about(check.rows_needed), rows_range(check)
        remark = "" if span == needed else f" (range: {span})"
        text += f" About {needed} rows{remark} would decide it with 80% power; there are {check.rows:,}."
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
        return f"{about(check.rows_needed_low)} or more"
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
    """Whether the candidate is significantly better, which a pass does not say."""
    whole = decision.checks[decision.checks["slice"].isna()].set_index("metric")
    for pair in decision.overall.assign(threshold=0).itertuples():
        check, metric = whole.loc[pair.metric], decision.metric_named(pair.metric)
        scale = scale_of_check(decision, pair)
        candidate, baseline = scale.score(check.candidate_score), scale.score(check.baseline_score)
        scores = f"{decision.candidate} has {candidate} and {decision.baseline} {baseline}"
        if pd.isna(pair.p_value) or pd.isna(check.low):
            yield f"Overall, the difference in {metric.label} cannot be tested: {scores}."
            continue
        if pd.notna(pair.better):
            side = "better" if pair.better == decision.candidate else "worse"
            outcome = f"{decision.candidate} is significantly {side} in {metric.label}"
        elif check.low > 0 or check.high < 0:  # so the headline may call it better or worse
            outcome = f"the difference in {metric.label} is significant one-sided, but not two-sided"
        else:
            outcome = f"there is no significant difference in {metric.label}"
        interval = f"two-sided {level(decision.alpha / decision.looks)} confidence interval"
        yield f"Overall, {outcome}: {scores} ({interval} {_between(metric, scale, pair.low, pair.high)})."


def _inconclusive_slices(decision: Decision) -> pd.DataFrame:
    """The inconclusive checks of slices that show a loss in no metric."""
    sliced = decision.worst_first.dropna(subset="slice")
    lost = (sliced["status"] == "fail") | sliced["worse_on_rows"]
    failed = lost.groupby([sliced["by"], sliced["slice"]]).transform("any")
    return sliced[(sliced["status"] == "inconclusive") & ~failed]


def _slice_count(checks: pd.DataFrame) -> int:
    return len(checks[["by", "slice"]].dropna().drop_duplicates())


def _inconclusive_lines(decision: Decision, inconclusive: pd.DataFrame) -> Iterator[str]:
    unmeasured = inconclusive["low"].isna()
    remark = "" if decision.require_slices or decision.status == "fail" else ", which does not block a pass"
    yield from _slice_lines(decision, inconclusive[~unmeasured], "Inconclusive in {}" + remark)
    lack = f" for lack of {decision.evidence[0].design.units} or of a class"
    yield from _slice_lines(decision, inconclusive[unmeasured], "Untested in {}" + lack + remark)


def _slice_lines(decision: Decision, checks: pd.DataFrame, opening: str) -> Iterator[str]:
    """`opening` has a place for the metrics. Those with the same slices share a line."""
    labels: dict[tuple[str, frozenset[str]], list[str]] = {}
    for (metric, by), names in checks.groupby(["metric", "by"], sort=False)["slice"]:
        labels.setdefault((by, frozenset(names)), []).append(decision.metric_named(metric).label)
    for (by, slices), metrics in labels.items():
        names = checks.loc[(checks["by"] == by) & checks["slice"].isin(slices), "slice"].unique()
        yield f"{opening.format(listing(metrics))}: {by} = {listing(names, MOST_SLICES_NAMED)}."


def _between(metric: Metric, scale: Scale, low: float, high: float) -> str:
    """Bounds on a gain as changes in the metric, as in "from a rise of 0.4 to a fall of 1.2 points"."""
    near, far = (high, low) if high < 0 else (low, high)
    return (
        f"from a {_direction(metric, near)} of {scale.number(abs(near))} "
        f"to a {_direction(metric, far)} of {scale.gap(abs(far))}"
    )


def _requirement(metric: Metric, scale: Scale, threshold: float) -> str:
    change, size = _direction(metric, threshold), rope_text(abs(threshold), scale)
    if threshold < 0:
        return f"the margin allows a {change} of {size}"
    return f"the gate requires a {change}" + (f" of more than {size}" if threshold else "")


def _direction(metric: Metric, gain: float) -> str:
    return "rise" if (gain >= 0) == metric.higher_is_better else "fall"
