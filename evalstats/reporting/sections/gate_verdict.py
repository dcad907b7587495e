"""What a gate's report says in words: its headline, what blocks a pass, and the details."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import Scale, about, capital, p_is
from evalstats.inference.gate.decision import Decision
from evalstats.reporting.labels import check_place, floor_text, rope_text, scale_of_check

MOST_SLICES_NAMED = 100
MOST_IN_A_HEADLINE = 3
ROUNDING = 1e-12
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
_FLOOR_CLAIMS = {
    "pass": "meets the required level",
    "fail": "misses the required level",
    "inconclusive": "could not be shown to meet the required level",
}


def headline(decision: Decision) -> str:
    claims = list(_claims(decision))
    limit = f", {decision.scope.limit}" if decision.scope.limit else ""
    sentences = [f"{decision.status.upper()}: {decision.candidate} {', and '.join(claims)}{limit}."]
    if decision.status == "inconclusive":
        sentences += _size_needed(decision)
    for seed in (each.values for each in decision.findings if each.code == "outlying_seed"):
        sentences.append(f"Seed {seed['seed']} of {seed['model']} is far off the others.")
    return " ".join([*sentences, *_undecided_slices(decision)])


def _claims(decision: Decision) -> Iterator[str]:
    """One for the gains and one for the floors. Each names all the metrics that are as badly off as the worst."""
    checks, worst = decision.worst_first, decision.deciding_check
    if decision:
        checks = checks[decision.required[checks.index] & checks["slice"].isna()]
    else:
        alike = (checks["status"] == worst.status) & (checks["worse_on_rows"] == worst.worse_on_rows)
        checks = checks[decision.blocking[checks.index] & alike]
    shown = "fail" if worst.worse_on_rows else decision.status
    gains, floors = checks[checks["floor"].isna()], checks[checks["floor"].notna()]
    if decision.unchanged:
        yield f"is unchanged: it gives the same scores as {decision.baseline} on every row"
        if len(gains) and not decision:
            yield "so it has none of the required gain"
    else:
        for sign, own in gains.groupby(np.sign(gains["threshold"]), sort=False):
            claim = _CLAIMS[int(sign)][shown].format(decision.baseline)
            yield claim if decision else f"{claim} in {_subjects(decision, own)}"  # a pass holds for every metric
    if len(floors):
        yield f"{_FLOOR_CLAIMS[shown]} of {_subjects(decision, floors)}"


def _subjects(decision: Decision, checks: pd.DataFrame) -> str:
    """Each metric with the place of its worst check, as in "error and F1 on region = south"."""
    by_place: dict[str, list[str]] = {}
    for check in checks.drop_duplicates("metric").sort_index().itertuples():
        place = "" if pd.isna(check.slice) else f" on {check_place(check)}"
        if check.worse_on_rows:
            place = " on the test rows" + place.replace(" on ", " of ", 1)
        by_place.setdefault(place, []).append(decision.metric_named(check.metric).label)
    return listing(listing(labels, len(labels)) + place for place, labels in by_place.items())


def _size_needed(decision: Decision) -> Iterator[str]:
    whole = decision.checks.iloc[0]
    if decision.rows_needed:
        needed, present = _in_units(whole, decision.rows_needed)
        yield f"About {needed}, in place of these {present}, would decide it."
    elif decision.checks["rows_needed"][decision.blocking].notna().any():
        yield "More rows would decide only some of its checks."
    elif decision.labels_needed:
        yield f"About {about(decision.labels_needed)} more labels on disagreements would decide it."
    elif pd.notna(whole.disagreements) and not whole.labels:
        yield "Label the disagreements. If the models are equally good, it will take more rows too."
    elif pd.notna(whole.disagreements):
        yield "More labels on these rows are unlikely to decide it, so add rows."


def _in_units(check: Any, rows: int) -> tuple[str, str]:
    """A size and the check's own. Where rows come in groups, only more groups help."""
    if pd.isna(check.groups):
        return f"{about(rows)} rows", f"{check.rows:,}"
    return f"{about(groups_for(check, rows))} groups", f"{check.groups:,}"


def groups_for(check: Any, rows: int) -> int:
    """The number of groups like the check's own that hold so many rows."""
    return ceil(float(rows * check.groups / check.rows))


def _undecided_slices(decision: Decision) -> Iterator[str]:
    undecided = _inconclusive_slices(decision)
    if not (count := _slice_count(undecided)):
        return
    text = (
        f"{count:,} of {counted(_slice_count(decision.checks), 'slice')} {'is' if count == 1 else 'are'} inconclusive"
    )
    worse = undecided[undecided["gain"] < undecided["threshold"] - ROUNDING].drop_duplicates(["by", "slice"])
    if len(worse):
        names = listing(map(check_place, worse.itertuples()), MOST_IN_A_HEADLINE)
        text += f"; {names} {'looks' if len(worse) == 1 else 'look'} worse than allowed"
    yield f"{text}."


def blockers(decision: Decision) -> Iterator[str]:
    """A sentence for each check on all rows that blocks a pass and for the worst slice, then the other slices."""
    checks = decision.worst_first[decision.blocking[decision.worst_first.index]]
    sliced = checks.dropna(subset="slice")
    for check in checks[checks["slice"].isna() | checks.index.isin(sliced.index[:1])].itertuples():
        yield capital(check_sentence(decision, check))
    if len(sliced) > 1:
        yield from _slice_lines(decision, sliced[sliced["status"] == "fail"], "Failed in {}")
        yield from _slice_lines(decision, sliced[sliced["worse_on_rows"]], "Worse in {} on its rows")
        if decision.require_slices:
            yield from _inconclusive_lines(decision)


def details(decision: Decision) -> Iterator[str]:
    """What has no part in the outcome."""
    yield from _overall(decision)
    if not decision.require_slices:
        yield from _inconclusive_lines(decision)
    yield from (finding.text for finding in decision.findings if finding.level == "detail")
    yield decision.scope.sentence


def check_sentence(decision: Decision, check: Any) -> str:
    metric = decision.metric_named(check.metric)
    name = f"{metric.label} on {check_place(check)}"
    if pd.isna(check.candidate_score) and pd.isna(check.disagreements):
        if check.status == "pass":
            return f"{name} is unchanged."
        return f"{name} cannot be measured on its {counted(check.rows, 'row')}, which are too few or lack a class."
    scale = scale_of_check(decision, check)
    text = f"{name} {(_change if pd.isna(check.floor) else _level)(metric, scale, check)}."
    if check.worse_on_rows:
        text += f" On these {check.rows:,} rows the shortfall is significant. {_not_general(decision, check)}".rstrip()
    if pd.notna(check.rows_needed):
        (needed, present), span = _in_units(check, check.rows_needed), size_range(check)
        remark = "" if needed.startswith(f"{span} ") else f" (range: {span})"
        text += f" About {needed}{remark} would decide it with 80% power; there are {present}."
    return text


def _change(metric: Metric, scale: Scale, check: Any) -> str:
    before, after = scale.score(check.baseline_score), scale.score(check.candidate_score)
    text = f"stayed at {after}"
    if pd.notna(check.disagreements):
        text = "has no estimate without labels"
        if pd.notna(check.gain):
            size = scale.showing(check.gain).gap(abs(check.gain))
            text = f"shows a {_direction(metric, check.gain)} of {size}" if check.gain else "shows no change"
    elif abs(check.gain) > ROUNDING:
        verb, size = "rose" if metric.sign * check.gain > 0 else "fell", scale.showing(check.gain).gap(abs(check.gain))
        text = f"{verb} by {size}, from {before} to {after}"
    span = _between(metric, scale, check.low, check.high)
    return f"{text}{_bounds(check, span)}, and {_requirement(metric, scale, check.threshold)}"


def _level(metric: Metric, scale: Scale, check: Any) -> str:
    low, high = map(scale.score, score_bounds(metric, check))
    bounds = _bounds(check, f"from {low} to {high}")
    required = floor_text(metric, scale, check.floor) + ("%" if scale.percent else "")
    return f"is {scale.score(check.candidate_score)}{bounds}, and the gate requires {required}"


def _bounds(check: Any, span: str) -> str:
    if pd.notna(check.low):
        return f". The one-sided confidence bounds run {span}"
    return "" if check.worse_on_rows else ". There are no confidence bounds"


def score_bounds(metric: Metric, check: Any) -> list[float]:
    """Those of a floor's check, as scores."""
    return sorted(check.floor + metric.sign * bound for bound in (check.low, check.high))


def _not_general(decision: Decision, check: Any) -> str:
    """Why a loss that is significant on the rows does not fail the gate."""
    evidence = decision.evidence[0]
    if evidence.by_dataset and pd.isna(check.datasets):  # the finding on pooled rows says why
        return ""
    others = {"groups": evidence.per_row.grouped, "seeds": evidence.design.over_seeds}
    others["training sets"] = any(each.resampled for each in evidence.each_dataset)
    names = [name for name, declared in others.items() if declared] or ["rows"]
    return f"That blocks a pass, but does not show that it holds for other {listing(names, last='or')}."


def size_range(check: Any) -> str:
    """Of the rows needed, or of the groups where there are any."""

    def size(rows: int) -> str:
        return about(rows if pd.isna(check.groups) else groups_for(check, rows))

    if pd.isna(check.rows_needed_high):
        return f"{size(check.rows_needed_low)} or more"
    low, high = size(check.rows_needed_low), size(check.rows_needed_high)
    return low if low == high else f"{low} to {high}"


def _overall(decision: Decision) -> Iterator[str]:
    """Whether either model is significantly better, which a pass does not say."""
    checks = decision.checks
    bounded = set(checks["metric"][checks["slice"].isna() & checks["floor"].isna() & checks["low"].notna()])
    for pair in decision.overall.dropna(subset="better").itertuples():
        if pair.metric in bounded:
            side = "better" if pair.better == decision.candidate else "worse"
            p_value = p_is(pair.p_value, decision.alpha / decision.looks)
            label = decision.metric_named(pair.metric).label
            yield f"Overall, {decision.candidate} is significantly {side} in {label} (two-sided {p_value})."


def _inconclusive_slices(decision: Decision) -> pd.DataFrame:
    """The inconclusive checks of slices that show a loss in no metric."""
    sliced = decision.worst_first.dropna(subset="slice")
    lost = (sliced["status"] == "fail") | sliced["worse_on_rows"]
    failed = lost.groupby([sliced["by"], sliced["slice"]]).transform("any")
    return sliced[(sliced["status"] == "inconclusive") & ~failed]


def _slice_count(checks: pd.DataFrame) -> int:
    return len(checks[["by", "slice"]].dropna().drop_duplicates())


def _inconclusive_lines(decision: Decision) -> Iterator[str]:
    inconclusive = _inconclusive_slices(decision)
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
