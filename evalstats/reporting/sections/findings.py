"""Where a result's findings stand: with the verdict, or in the notes."""

from collections.abc import Iterator

from evalstats.inference.result import Result
from evalstats.reporting.document import Block, Heading, Items


def notes(result: Result) -> Iterator[Block]:
    if texts := [finding.text for finding in result.findings if not finding.in_verdict]:
        yield Heading("Notes")
        yield Items(texts)


def verdict_findings(result: Result) -> list[str]:
    return [finding.text for finding in result.findings if finding.in_verdict]
