"""JUnit XML: a test case for each check of a gate."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evalstats.core.errors import EvalstatsError
from evalstats.inference.decision import Decision
from evalstats.reporting.display import as_text
from evalstats.reporting.escaping import printable
from evalstats.reporting.formats.request import Files, Request
from evalstats.reporting.labels import check_place
from evalstats.reporting.sections.decision import title
from evalstats.reporting.sections.gate_verdict import check_sentence


def render(request: Request) -> Files:
    root = Element("testsuites")
    for result in request.results:
        if not isinstance(result, Decision):
            raise EvalstatsError("JUnit XML is for a gate's decision. Write this result as .json, .html or .md.")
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
        name = printable(f"{check.metric} on {check_place(check)}")
        case = SubElement(suite, "testcase", classname="evalstats.gate", name=name)
        message = printable(f"{check.status}: {check_sentence(decision, check)}")
        if check.status != "pass":  # an undecided check that blocks the gate must not look green
            kind = "failure" if decision.blocking[check.Index] else "skipped"
            SubElement(case, kind, message=message, type=check.status)
        SubElement(case, "system-out").text = message
    counts = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {key: str(len(suite.findall(pattern))) for key, pattern in counts.items()}
    SubElement(suite, "system-out").text = as_text(decision)
    return suite
