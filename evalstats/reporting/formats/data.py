"""The formats for programs to read: JSON and CSV, with numbers at full precision, and JUnit XML."""

import json
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.gate.decision import Decision
from evalstats.inference.plan.result import Plan
from evalstats.inference.rank.ranking import Ranking
from evalstats.inference.result import Result
from evalstats.reporting.display import as_text
from evalstats.reporting.document import ReportTable
from evalstats.reporting.escaping import printable, spreadsheet
from evalstats.reporting.formats.request import Files, Request
from evalstats.reporting.labels import check_place
from evalstats.reporting.sections.gate import title
from evalstats.reporting.sections.gate_verdict import check_sentence
from evalstats.reporting.table import Table


def as_json(results: Sequence[Result], many: bool) -> str:
    values = [result.to_dict() for result in results]
    return json.dumps(values if many else values[0], indent=2, allow_nan=False)


def render_json(request: Request) -> Files:
    return {request.path: f"{as_json(request.results, request.many)}\n".encode()}


def render_csv(request: Request) -> Files:
    if any(isinstance(result, Table) for result in request.results):
        if len(request.results) > 1:
            raise EvalstatsError("A CSV file holds one table. Write it to a file of its own.", code="bad_output")
        return {request.path: table_csv(request.document().tables[0])}
    return {request.path: to_csv(pd.concat([_main_table(result) for result in request.results]))}


def table_csv(table: ReportTable) -> bytes:
    """Numbers are unrounded. An interval or a standard deviation beside them gets a column, as it is printed."""
    columns = []
    for column in table.columns:
        values = [cell.value if column.numeric or cell.value else cell.text for cell in column.cells]
        columns.append(pd.Series(values, name=column.title))
        if column.has_intervals:
            spreads = [cell.interval.strip() for cell in column.cells]
            columns.append(pd.Series(spreads, name=f"{column.title}: spread"))
    return to_csv(pd.concat(columns, axis="columns"))


def _main_table(result: Result) -> pd.DataFrame:
    """A row per check, pair or planned size, each with what is needed to read it alone."""
    if isinstance(result, Decision):
        return result.checks.assign(candidate=result.candidate, baseline=result.baseline)
    if isinstance(result, Plan):
        return result.curve.assign(metric=result.metric, difference=result.difference, alpha=result.alpha)
    assert isinstance(result, Comparison | Ranking)
    table = result.summary.reset_index()
    if len(result.pairs):
        table = result.pairs.join(result.summary.add_suffix("_a"), on="a").join(result.summary.add_suffix("_b"), on="b")
    table = table.assign(metric=result.metric, test=result.test)
    if isinstance(result, Ranking):
        collection = result.collection
        return table.assign(
            higher_is_better=collection.metric.higher_is_better, left_out="; ".join(collection.left_out)
        )
    understood = result.evidence.input_facts()
    return table.assign(**{key: understood[key] for key in ("higher_is_better", "positive", "design")})


def to_csv(table: pd.DataFrame) -> bytes:
    safe = table.astype(object).map(spreadsheet).rename(columns=spreadsheet)
    return safe.to_csv(index=False, lineterminator="\n").encode()


def render_junit(request: Request) -> Files:
    """A test case for each check of a gate."""
    root = Element("testsuites")
    for result in request.results:
        if not isinstance(result, Decision):
            raise EvalstatsError(
                "JUnit XML is for a gate's decision. Write this result as .json, .html or .md.", code="junit_needs_gate"
            )
        root.append(_suite(result, request.title or title(result)))
    return {request.path: _to_xml(root)}


def error_xml(message: str, name: str) -> bytes:
    """One test case, in error, for a gate that reached no decision."""
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=printable(name), tests="1", failures="0", errors="1", skipped="0")
    case = SubElement(suite, "testcase", classname="evalstats.gate", name="gate")
    SubElement(case, "error", message=printable(message), type="error").text = printable(message)
    return _to_xml(root)


def _to_xml(root: Element) -> bytes:
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _suite(decision: Decision, suite_name: str) -> Element:
    suite = Element("testsuite", name=printable(suite_name))
    for check in decision.checks.itertuples():
        name = printable(f"{check.metric}{'' if pd.isna(check.floor) else ' floor'} on {check_place(check)}")
        case = SubElement(suite, "testcase", classname="evalstats.gate", name=name)
        message = printable(f"{check.status}: {check_sentence(decision, check)}")
        if check.status != "pass":  # an inconclusive check that blocks the gate must not look green
            kind = "failure" if decision.blocking[check.Index] else "skipped"
            SubElement(case, kind, message=message, type=check.status)
        SubElement(case, "system-out").text = message
    counts = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {key: str(len(suite.findall(pattern))) for key, pattern in counts.items()}
    SubElement(suite, "system-out").text = as_text(decision)
    return suite
