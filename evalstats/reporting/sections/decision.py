"""The parts of a gate's report, in order."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.numbers import Scale, about, capital
from evalstats.inference.gate.decision import Decision
from evalstats.reporting.document import Block, Cell, Column, Figure, Heading, ReportTable
from evalstats.reporting.labels import scale_of_check, scale_of_checks, slice_names
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.findings import notes
from evalstats.reporting.sections.gate_verdict import gate_verdict, rows_range
from evalstats.reporting.sections.methods import decision_methods
from evalstats.reporting.sections.provenance import provenance
from evalstats.reporting.sections.rows import newly_wrong
from evalstats.reporting.selection import MOST_IN_A_FIGURE

MOST_SLICES_IN_BRIEF = 20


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
            f"The gain of {decision.candidate} in {decision.metric_named(metric).label}, with its one-sided bounds. "
            "A check passes if they lie right of its threshold, and fails if they lie left of it."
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
        "The rows in all that would decide each undecided check four times in five, if the gain that was seen holds. "
        "The range allows for the true gain's being further from the threshold, or nearer."
    )
    yield Heading("What it would take to decide", folded=decision.status != "inconclusive")
    yield ReportTable("rows-needed", caption, columns)
