"""A gate's report: its parts in order, and its tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import Scale, about, capital, level
from evalstats.inference.gate.decision import Decision
from evalstats.reporting.document import Alerts, Block, Cell, Column, Figure, Heading, Items, ReportTable, Tone, Verdict
from evalstats.reporting.labels import directed, floor_text, scale_of_check, scale_of_checks, slice_names
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.classes import newly_wrong
from evalstats.reporting.sections.gate_verdict import blockers, details, groups_for, headline, score_bounds, size_range
from evalstats.reporting.sections.label_sets import label_sections, label_summary
from evalstats.reporting.sections.methods import decision_methods
from evalstats.reporting.sections.study import notes, provenance, understood
from evalstats.reporting.selection import MOST_IN_A_FIGURE

MOST_SLICES_IN_BRIEF = 20
_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "inconclusive": "open"}


def title(decision: Decision) -> str:
    return f"Model gate: {decision.candidate}" + (f" against {decision.baseline}" if decision.baseline else "")


def overview(decision: Decision) -> Iterator[Block]:
    yield from _first_screen(decision)
    yield from _slices(decision, decision.worst_first.dropna(subset="slice").head(MOST_SLICES_IN_BRIEF))
    yield Heading("Details")
    yield Items(list(details(decision)))
    yield from notes(decision)


def full(decision: Decision) -> Iterator[Block]:
    yield from _first_screen(decision)
    yield Heading("Checks")
    yield Items(list(details(decision)))
    kinds = _by_kind(decision.worst_first)
    for number, checks in enumerate(kinds, start=1):
        metric, floor = decision.metric_named(checks["metric"].iloc[0]), bool(checks["floor"].notna().any())
        what = f"How much better {decision.candidate} is in {metric.label}" + (" than required" if floor else "")
        caption = (
            f"{what}, with one-sided confidence bounds. "
            "A check passes if they lie right of its threshold, and fails if they lie left of it."
        ) + col.first_of(MOST_IN_A_FIGURE, len(checks), "check", "worst")
        options, small = {"floor": floor}, len(kinds) > 1
        yield Figure(f"checks-{number}", caption, "checks", decision, (metric.name,), options=options, small=small)
    yield from _slices(decision, decision.worst_first.dropna(subset="slice"))
    yield from _rows_needed(decision)
    yield from label_sections(decision.label_tests, summarised=True)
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
            words = [word, check.metric] if pd.isna(check.floor) else [word, check.metric, "floor"]
            yield words, scale.number(getattr(check, word))


def _first_screen(decision: Decision) -> Iterator[Block]:
    """The outcome, a row per metric, what blocks a pass and what the outcome rests on. A comment holds just this."""
    metrics = listing(directed(each.metric) for each in decision.evidence)
    yield Verdict(headline(decision), (), _TONES[decision.status], understood(decision.evidence[0], metrics))
    yield _metrics_table(decision)
    if blocking := list(blockers(decision)):
        yield Alerts("What blocks a pass", blocking)
    if caveats := [each.text for kind in ("warning", "assumption") for each in decision.findings if each.level == kind]:
        yield Items(caveats)
    yield from label_summary(decision.label_tests)


def _by_kind(checks: pd.DataFrame) -> list[pd.DataFrame]:
    """By metric, with its floors apart from its gains."""
    return [own for _, own in checks.groupby([checks["metric"], checks["floor"].notna()], sort=False)]


def _in_role(role: str, model: str) -> str:
    return role if model.casefold() == role else f"{role} {model}"


def _metrics_table(decision: Decision) -> ReportTable:
    """A check that nobody asked for is listed only if it blocks."""
    checks = decision.checks[decision.checks["slice"].isna() & (decision.required | decision.blocking)]
    scales = [scale_of_check(decision, each) for each in checks.itertuples()]
    labels = [
        capital(decision.metric_named(metric).label) + scale.score_unit
        for metric, scale in zip(checks["metric"], scales, strict=True)
    ]
    first, caption = checks.iloc[0], f"The {_in_role('candidate', decision.candidate)}"
    if decision.baseline:
        caption += f" against the {_in_role('baseline', decision.baseline)}"
    if pd.notna(first.rows):
        caption += f", on {counted(first.rows, 'row')}"
        caption += "" if pd.isna(first.groups) else f" in {counted(first.groups, 'group')}"
    if (means := checks["datasets"].notna()).any():
        caption += f", as the mean of {checks['datasets'].max()} data sets"
        labels = [label if mean else f"{label}, pooled rows" for label, mean in zip(labels, means, strict=True)]
    caption += "."
    if checks["low"].notna().any() and not (decision.unchanged and checks["floor"].isna().all()):
        caption += (
            f" In brackets are one-sided confidence bounds, {level(decision.alpha / decision.looks)} on the worse side."
        )
    columns = [col.words("Metric", labels), *_outcome_columns(decision, checks, scales)]
    return ReportTable("checks", caption, columns)


def _slices(decision: Decision, checks: pd.DataFrame) -> Iterator[Block]:
    if len(checks):
        yield Heading("Slices")
    for number, own in enumerate(_by_kind(checks), start=1):
        table = _slices_table(decision, f"slice-checks-{number}", own)
        yield replace(table, folded=len(own) > MOST_IN_A_FIGURE)


def _slices_table(decision: Decision, key: str, checks: pd.DataFrame) -> ReportTable:
    """For checks of one kind."""
    metric, scale = decision.metric_named(checks["metric"].iloc[0]), scale_of_checks(decision, checks)
    names = col.words(capital(decision.by[0]) if len(decision.by) == 1 else "Slice", slice_names(decision, checks))
    columns = [names, col.counts("Rows", checks["rows"])]
    if checks["positives"].notna().any():
        columns.append(col.counts("Positives", checks["positives"]))
    scale = scale.showing(*checks["threshold"])
    # A bound must not be rounded onto its threshold, or checks that look alike would have different outcomes.
    scales = [scale.showing(c.low - c.threshold, c.high - c.threshold) for c in checks.itertuples()]
    *outcomes, allowed, status = _outcome_columns(decision, checks, scales)
    caption = f"{capital(metric.label)}{scale.score_unit} in each slice, worst first."
    if checks["threshold"].nunique() == 1:
        caption += f" Allowed: {min((cell.text for cell in allowed.cells), key=len)}."
    else:
        outcomes.append(allowed)
    every = decision.checks.dropna(subset="slice")
    total = ((every["metric"] == metric.name) & (every["floor"].isna() == checks["floor"].isna().all())).sum()
    return ReportTable(key, caption + col.first_of(len(checks), total, "slice", "worst"), [*columns, *outcomes, status])


def _outcome_columns(decision: Decision, checks: pd.DataFrame, scales: list[Scale]) -> list[Column]:
    """Each check is on its own scale. The bounds stand beside the number that is judged."""
    rows = [
        _cells(decision.metric_named(check.metric), scale, check)
        for check, scale in zip(checks.itertuples(), scales, strict=True)
    ]
    columns = [Column(name, [row[name] for row in rows], numeric=name != "Allowed") for name in rows[0]]
    if checks["disagreements"].notna().any():  # the models' own scores are unknown
        columns[:2] = col.counts("Disagreements", checks["disagreements"]), col.counts("Labels", checks["labels"])
    statuses = checks["status"].mask(checks["worse_on_rows"], "worse on its rows")
    return [
        *(each for each in columns if decision.baseline or each.title not in ("Baseline", "Change")),
        col.words("Status", statuses, bold=("fail", "worse on its rows")),
    ]


def _cells(metric: Metric, scale: Scale, check: Any) -> dict[str, Cell]:
    on_score: Sequence[float]
    on_change: Sequence[float]
    none = np.nan, np.nan
    if pd.isna(check.floor):
        on_score, on_change = none, sorted([metric.sign * check.low, metric.sign * check.high])
        limit = scale.number(metric.sign * check.threshold, signed=True)
        allowed = f"change {'above' if metric.higher_is_better else 'below'} {limit}"
    else:
        on_score, on_change, allowed = score_bounds(metric, check), none, floor_text(metric, scale, check.floor)
    if check.test == "unchanged":
        on_change = none
    change = col.estimate(metric.sign * check.gain, on_change[0], on_change[1], scale, True)
    if pd.isna(check.gain) and pd.notna(check.low):  # without labels there are only bounds
        change = Cell(f"({scale.interval(*on_change)})")
    plain = Scale.of(metric, [check.high - check.low])  # only a number that is judged may need more decimals
    return {
        "Baseline": col.estimate(check.baseline_score, *none, plain),
        "Candidate": col.estimate(
            check.candidate_score, on_score[0], on_score[1], plain if pd.isna(check.floor) else scale
        ),
        "Change": change
        if pd.notna(check.disagreements)
        else col.estimate(check.candidate_score - check.baseline_score, on_change[0], on_change[1], scale, True),
        "Allowed": Cell(allowed),
    }


def _rows_needed(decision: Decision) -> Iterator[Block]:
    checks = decision.worst_first.dropna(subset="rows_needed")
    if not len(checks):
        return
    labels = [
        decision.metric_named(check.metric).label + ("" if pd.isna(check.floor) else " (required level)")
        for check in checks.itertuples()
    ]
    columns = [col.words("Metric", labels)]
    if decision.by:
        columns.append(col.words("Slice", slice_names(decision, checks)))
    unit, needed = "rows", list(checks["rows_needed"])
    if checks["groups"].notna().all():
        unit, needed = "groups", [groups_for(check, check.rows_needed) for check in checks.itertuples()]
    columns += [
        col.counts(capital(unit), checks[unit]),
        col.numbers(f"{capital(unit)} needed", needed, about),
        Column("Range", [Cell(size_range(check)) for check in checks.itertuples()]),
    ]
    caption = (
        f"The total number of {unit} that would decide each inconclusive check with 80% power, if the observed gain is "
        "the true one. The range allows for the uncertainty in that gain."
    )
    yield Heading("What it would take to decide", folded=decision.status != "inconclusive")
    yield ReportTable("rows-needed", caption, columns)
