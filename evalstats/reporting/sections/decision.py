"""The parts of a gate's report, in order."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.numbers import Scale
from evalstats.inference.decision import Decision
from evalstats.reporting.document import Block, Column, Figure, Heading, Paragraph, Table, Verdict
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.closing import notes, provenance
from evalstats.reporting.sections.methods import decision_methods
from evalstats.reporting.sections.predictions import row_table
from evalstats.reporting.sections.verdict import directed, understood, verdict_findings
from evalstats.reporting.selection import MOST_IN_A_FIGURE, slice_names

MOST_CHECKS_IN_BRIEF = 20
MOST_SLICES_NAMED = 100


def title(decision: Decision) -> str:
    return f"Model gate: {decision.candidate} against {decision.baseline}"


def overview(decision: Decision) -> Iterator[Block]:
    yield verdict(decision)
    yield _checks_table(decision, decision.worst_first.head(MOST_CHECKS_IN_BRIEF))
    yield from notes(decision)


def full(decision: Decision) -> Iterator[Block]:
    yield verdict(decision)
    yield Heading("Checks")
    for number, (metric, checks) in enumerate(decision.checks.groupby("metric", sort=False), start=1):
        caption = (
            f"The gain of {decision.candidate} in {metric}, with its one-sided bounds. "
            "A check passes right of its threshold (the upright mark) and fails left of it."
        ) + col.first_of(MOST_IN_A_FIGURE, len(checks), "check", "worst")
        yield Figure(f"checks-{number}", caption, "checks", decision, (metric,))
    yield _checks_table(decision, decision.worst_first)
    yield from _newly_wrong(decision)
    yield Heading("Methods")
    yield from decision_methods(decision)
    yield from notes(decision)
    yield from provenance(decision)


def headline_numbers(decision: Decision) -> Iterator[tuple[list[str], str]]:
    yield ["status"], decision.status
    for check in decision.checks[decision.checks["slice"].isna()].itertuples():
        for word in ("gain", "low", "high"):
            yield [word, check.metric], _scale(check).number(getattr(check, word))


def verdict(decision: Decision) -> Verdict:
    checks = decision.worst_first
    sliced = checks[checks["slice"].notna()]
    worst = decision.deciding_check
    lines = [f"{'Worst check' if len(checks) > 1 and not decision else 'Check'}: {check_sentence(decision, worst)}"]
    failed, unmeasured = sliced["status"] == "fail", sliced["gain"].isna()
    blocking = "" if decision.require_slices else ", which does not block a pass"
    for which, words in (
        (failed, "Failed"),
        ((sliced["status"] == "inconclusive") & ~unmeasured, f"Too small or too close to decide{blocking}"),
        (unmeasured, f"Undecided for lack of rows or of a class{blocking}"),
    ):
        for by, names in sliced[which].groupby("by", sort=False)["slice"]:
            lines.append(f"{words}: {by} = {listing(names.unique(), MOST_SLICES_NAMED)}.")
    lines += verdict_findings(decision)
    metrics = listing(directed(each.metric) for each in decision.evidence)
    tone: Any = {"pass": "good", "fail": "bad"}.get(decision.status, "open")
    return Verdict(_headline(decision, worst), lines, tone, understood(decision.evidence[0], metrics))


def check_name(check: Any) -> str:
    return f"{check.metric} on {'all rows' if pd.isna(check.slice) else f'{check.by} = {check.slice}'}"


def check_sentence(decision: Decision, check: Any) -> str:
    name = check_name(check)
    if pd.isna(check.gain):
        return f"{name} cannot be measured on its {counted(check.rows, 'row')}, which are too few or lack a class."
    scale = _scale(check)
    bounds = (
        "no bounds"
        if pd.isna(check.low)
        else f"bounds {scale.number(check.low, True)} to {scale.number(check.high, True)}"
    )
    in_percent = any(each.metric.name == check.metric and each.metric.scale == 100 for each in decision.evidence)
    unit = " points" if in_percent else ""
    gain, threshold = scale.number(check.gain, True) + unit, _threshold(check.threshold) + unit
    text = f"the gain in {name} is {gain} ({bounds}), against a threshold of {threshold}."
    if pd.notna(check.rows_needed):
        text += f" About {_about(check.rows_needed):,} rows would decide it; there are {check.rows:,}."
    return text


def _headline(decision: Decision, worst: Any) -> str:
    """A threshold below zero is a margin, and one above it a least gain."""
    claims = {
        -1: (
            "is within the margin of {}",
            "is worse than {} by more than the margin",
            "is not shown to be within the margin of {}",
        ),
        0: ("is better than {}", "is worse than {}", "is not shown to be better than {}"),
        1: ("gains enough over {}", "does not gain enough over {}", "is not shown to gain enough over {}"),
    }[int(np.sign(worst.threshold))]
    claim = claims[("pass", "fail", "inconclusive").index(decision.status)].format(decision.baseline)
    where = "" if pd.isna(worst.slice) else f" on {worst.by} = {worst.slice}"
    if not decision.required[worst.name] and pd.isna(worst.slice):
        where = " in balanced accuracy"
    if decision.scope.limit:
        where += f", {decision.scope.limit}"
    return f"{decision.status.upper()}: {decision.candidate} {claim}{where}."


def _checks_table(decision: Decision, checks: pd.DataFrame) -> Table:
    scale = Scale(1, max(_scale(check).decimals for check in checks.head(3).itertuples()), percent=False)

    def number(title: str, key: str, signed: bool = True) -> Column:
        return col.numbers(title, checks[key], lambda value: scale.number(value, signed))

    columns = [col.words("Status", checks["status"], bold=("fail",)), col.words("Metric", checks["metric"])]
    if decision.by:
        columns += [
            col.words(" or ".join(decision.by), slice_names(decision, checks)),
            col.counts("Rows", checks["rows"]),
        ]
    columns += [
        number("Baseline", "baseline_score", False),
        number("Gain", "gain"),
        number("Low", "low"),
        number("High", "high"),
    ]
    columns.append(
        col.numbers("Threshold", checks["threshold"], lambda value: scale.showing(value).number(value, True))
    )
    if checks["rows_needed"].notna().any():
        columns.append(col.numbers("Rows needed", checks["rows_needed"], lambda rows: f"{_about(rows):,}"))
    caption = f"Checks, worst first. A positive gain favours {decision.candidate}, whatever the metric."
    return Table("checks", caption + col.first_of(len(checks), len(decision.checks), "check", "worst"), columns)


def _newly_wrong(decision: Decision) -> Iterator[Block]:
    evidence, models = decision.evidence[0], [decision.baseline, decision.candidate]
    if not evidence.one_test_set or any(each.labels is None for each in evidence.per_row.by_model.values()):
        return
    before, now = (evidence.wrong[model] for model in models)
    rows = np.flatnonzero(now & ~before)
    yield Heading("Newly wrong")
    lost, mended = counted(len(rows), "row"), np.count_nonzero(before & ~now)
    yield Paragraph([f"{models[1]} gets {lost} wrong that {models[0]} gets right, and mends {mended:,}."])
    if len(rows):
        yield row_table("newly-wrong", f"Rows that {decision.candidate} newly gets wrong.", evidence, rows, models)


def _scale(check: Any) -> Scale:
    """On the scale that the margin was given in, and fine enough to tell a bound from the threshold."""
    return Scale(1, 3, percent=False).showing(
        (check.high - check.low) / 16, check.low - check.threshold, check.high - check.threshold
    )


def _threshold(value: float) -> str:
    return f"{value:+.6g}".replace("-", "−") if value else "0"


def _about(rows: float) -> int:
    """Rounded up to two digits, which is all that the estimate supports."""
    unit = 10 ** max(len(str(int(rows))) - 2, 0)
    return -(-int(rows) // unit) * unit
