"""The parts of a plan's report, in order."""

from collections.abc import Iterator

from evalstats.core.errors import some_names
from evalstats.core.numbers import Scale, about, level
from evalstats.inference.plan.result import Plan
from evalstats.reporting.document import Block, Figure, Heading, Paragraph, ReportTable, Verdict
from evalstats.reporting.labels import PLAN_UNITS, directed
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.study import input_line, notes, provenance, verdict_findings


def title(plan: Plan) -> str:
    return "How much data it takes"


def overview(plan: Plan) -> Iterator[Block]:
    yield _verdict(plan)
    yield _sizes(plan)
    yield from notes(plan)


def full(plan: Plan) -> Iterator[Block]:
    yield _verdict(plan)
    aim, doubt = ("detect the difference", "variance") if plan.floor is None else ("pass the floor", "score")
    for number, unit in enumerate(plan.pilot, start=1):
        caption = (
            f"The power to {aim}, by the number of {PLAN_UNITS[unit]}. "
            f"The band shows the uncertainty in the pilot's {doubt}."
        )
        yield Figure(f"power-{number}", caption, "power", plan, (unit,), small=len(plan.pilot) > 1)
    yield _sizes(plan)
    yield Heading("Methods")
    subject, test = ("difference between", "two-sided") if plan.floor is None else ("score of", "one-sided")
    reference = "" if plan.floor is None else " from the floor"
    yield Paragraph(
        [
            f"The variance of the {subject} {some_names(plan.models)} was estimated from a pilot "
            f"({plan.design}) and scaled to other sizes. The size needed is the smallest at which a {test} test at "
            f"α = {plan.alpha:g} would detect a true difference of {_gap(plan, plan.difference)}{reference} "
            f"with {level(1 - plan.power)} power."
        ]
    )
    yield from notes(plan)
    yield from provenance(plan)


def headline_numbers(plan: Plan) -> Iterator[tuple[list[str], str]]:
    yield ["detectable"], _gap(plan, plan.detectable)
    for unit in plan.pilot:
        if needed := getattr(plan, unit):
            yield [unit, "needed"], about(needed)


def _verdict(plan: Plan) -> Verdict:
    understood = input_line([plan.source.layout, "as a pilot"], plan.models, directed(plan.measure), str(plan.design))
    attainable = any(getattr(plan, unit) for unit in plan.pilot)
    return Verdict(plan.headline, verdict_findings(plan), "good" if attainable else "open", understood)


def _sizes(plan: Plan) -> ReportTable:
    titles = {"": "Needed", "_low": "Range from", "_high": "Range to"}
    columns = [
        col.words("Size", [PLAN_UNITS[unit] for unit in plan.pilot]),
        col.counts("Pilot", plan.pilot.values()),
        *(col.numbers(name, [getattr(plan, unit + end) for unit in plan.pilot], about) for end, name in titles.items()),
    ]
    caption = "The size needed if all else stays as in the pilot. The range is its 80% confidence interval."
    if any(cell.value is None for column in columns[1:] for cell in column.cells):
        caption += " A dash means that no number would do."
    return ReportTable("plan", caption, columns)


def _gap(plan: Plan, size: float) -> str:
    return Scale.of(plan.measure, [plan.difference]).showing(plan.difference).gap(size)
