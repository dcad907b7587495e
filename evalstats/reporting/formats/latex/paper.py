"""What a paper's appendix keeps of a report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from evalstats.core.findings import Finding
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.gate.decision import Decision
from evalstats.inference.rank.ranking import Ranking
from evalstats.inference.result import Result
from evalstats.reporting.document import (
    Alerts,
    Block,
    Document,
    Facts,
    Figure,
    Float,
    Heading,
    Items,
    Paragraph,
    ReportTable,
    Verdict,
    cut_before,
    family,
    opens_a_part,
)
from evalstats.reporting.formats.latex.floats import subject
from evalstats.reporting.formats.latex.length import within_pages
from evalstats.reporting.selection import main_evidence

Section = list[Block]
# By family, the floats that help only whoever builds the models; and those that add little to the rest.
_WORKING = {"disagreements", "newly-wrong", "textbook", "fit-times", "cost", "rows-needed"}
_MINOR = {"differences", "scores", "confusion", "classes", "variance"}
_FACTS_FOR_THE_AUTHOR = ("Input", "Data fingerprint", "Data fingerprints", "Splits")


@dataclass(frozen=True)
class Paper:
    parts: list[list[Block]]
    remarks: list[str]  # what the author should read and the paper should not print


def for_a_paper(document: Document, results: Sequence[Result], full: bool) -> Paper:
    log = {finding.text for result in results for finding in _input_findings(result)}
    statements = {finding.text: _printed(finding) for result in results for finding in result.findings}
    editor = _Editor(_WORKING if full else _WORKING | _MINOR, log, statements)
    parts = [_opened_with_the_study(editor.edited(part)) for part in cut_before(document.sections, opens_a_part)]
    parts = [[_without_heading(section) for section in part] for part in parts if part]
    first = 0 if opens_a_part(parts[0][0]) else 1
    if sum(bool(_titled(part, "Methods")) for part in parts[first:]) > 1:
        parts = [*parts[:first], *_said_once(parts[first:])]
    blocks = [[block for section in part for block in section] for part in parts]
    if not full:
        blocks = [within_pages(part, editor.remarks) for part in blocks]
    return Paper(blocks, list(dict.fromkeys(editor.remarks)))


@dataclass
class _Editor:
    """Takes out what is for the author alone."""

    left_out: set[str]
    log: set[str]  # the notes on reading and fitting
    statements: Mapping[str, str]  # by each finding's whole text
    remarks: list[str] = field(default_factory=list)

    def edited(self, sections: list[Section]) -> list[Section]:
        edited = []
        for section in sections:
            floats = [block for block in section if isinstance(block, Float)]
            has_verdict = any(isinstance(block, Verdict) for block in section)
            if _title(section) == "Notes":
                edited.append(self._notes(section))
            elif has_verdict or not floats or not all(map(self._is_left_out, floats)):
                edited.append([kept for block in _without_doubles(section) for kept in self._kept(block)])
        return [section for section in edited if section]

    def _notes(self, section: Section) -> Section:
        """The statistical caveats stay. Notes on reading and fitting do not."""
        notes = [item for block in section if isinstance(block, Items) for item in block.items]
        self.remarks += [note for note in notes if note in self.log]
        caveats = self._without_remedies([note for note in notes if note not in self.log])
        return [Paragraph([" ".join(caveats)])] if caveats else []

    def _kept(self, block: Block) -> Iterator[Block]:
        match block:
            case Verdict():
                if block.understood:
                    self.remarks.append(block.understood)
                yield replace(block, understood="", lines=self._without_remedies(block.lines))
            case Alerts() | Items():
                if items := self._without_remedies(block.items):
                    yield replace(block, items=items)
            case Facts():
                self.remarks += [f"{name}: {value}" for name, value in block.facts if name in _FACTS_FOR_THE_AUTHOR]
                yield Facts([fact for fact in block.facts if fact[0] not in _FACTS_FOR_THE_AUTHOR])
            case ReportTable() | Figure() if self._is_left_out(block):
                pass
            case _:
                yield block

    def _without_remedies(self, texts: Sequence[str]) -> list[str]:
        """Of a finding, a paper prints the statement. The remedy is for the author."""
        statements = [self.statements.get(text, text) for text in texts]
        self.remarks += [text for text, statement in zip(texts, statements, strict=True) if text != statement]
        return [statement for statement in statements if statement]

    def _is_left_out(self, block: Float) -> bool:
        return family(block) in self.left_out


def _opened_with_the_study(part: list[Section]) -> list[Section]:
    """The first paragraph of the methods, on what was measured, goes before the verdict."""
    methods = _titled(part, "Methods")
    if not methods:
        return part
    heading, study, *tests = methods
    start = 1 if opens_a_part(part[0]) else 0
    rest = [[heading, *tests] if section is methods else section for section in part[1:]]
    return [[*part[0][:start], study, *part[0][start:]], *(section for section in rest if len(section) > 1)]


def _said_once(parts: list[list[Section]]) -> list[list[Section]]:
    """The methods and facts that all parts share stand once, after the last."""
    closing: list[list[Section]] = []
    for title in ("Methods", "Provenance"):
        own = [_blocks_under(section) for part in parts if (section := _titled(part, title))]
        shared = [each for each in (own[0] if own else ()) if all(each in other for other in own[1:])]
        if shared:
            parts = [_without(part, title, shared) for part in parts]
            closing.append([[Heading(f"{title} of all results", part=True), *shared]])
    return parts + closing


def _without_heading(section: Section) -> Section:
    """A section that opens with a float has little text but "Table 3 gives…", so it joins the one before."""
    return section[1:] if _title(section) and isinstance(section[1], Float) else section


def _blocks_under(section: Section) -> list[Block]:
    """The blocks under a heading, with each fact apart."""
    facts = [Facts([fact]) for block in section if isinstance(block, Facts) for fact in block.facts]
    return [*(block for block in section[1:] if not isinstance(block, Facts)), *facts]


def _without(part: list[Section], title: str, shared: list[Block]) -> list[Section]:
    sections = []
    for section in part:
        if _title(section) != title:
            sections.append(section)
        elif own := [each for each in _blocks_under(section) if each not in shared]:
            sections.append([section[0], *own])
    return sections


def _titled(part: list[Section], title: str) -> Section:
    return next((section for section in part if _title(section) == title), [])


def _title(section: Section) -> str:
    return section[0].text if section and isinstance(section[0], Heading) and not section[0].part else ""


def _printed(finding: Finding) -> str:
    """The role of a column in the author's file means nothing to a reader."""
    return "" if finding.code == "index_read_as_key" else finding.statement


def _input_findings(result: Result) -> Sequence[Finding]:
    if isinstance(result, Ranking):
        return result.collection.findings
    return main_evidence(result).results.findings if isinstance(result, Comparison | Decision) else ()


def _without_doubles(section: Section) -> Section:
    """A long table for look-up gives way to the figure of the same thing."""
    drawn = {subject(block) for block in section if isinstance(block, Figure)}
    return [
        block for block in section if not (isinstance(block, ReportTable) and block.folded and subject(block) in drawn)
    ]
