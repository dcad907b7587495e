"""From one result or several to a document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import ModuleType

from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.gate.decision import Decision
from evalstats.inference.plan.result import Plan
from evalstats.inference.rank.ranking import Ranking
from evalstats.inference.result import Result
from evalstats.reporting.document import Block, Document, Figure, Heading, ReportTable, Verdict
from evalstats.reporting.sections import comparison, gate, plan, ranking
from evalstats.reporting.sections.handout import differ_only_in_strategy, handout, handout_title
from evalstats.reporting.sections.several import Judged, combined_table, result_names
from evalstats.reporting.selection import main_comparison
from evalstats.reporting.table import Table

# Each module gives title, overview, full and headline_numbers.
_SECTIONS: dict[type[Result], ModuleType] = {Comparison: comparison, Decision: gate, Ranking: ranking, Plan: plan}


def assemble(results: Sequence[Result], title: str | None = None, brief: bool = False) -> Document:
    """`brief` keeps the verdict, the main tables and the notes."""
    if tables := [result.block for result in results if isinstance(result, Table)]:
        rest = (
            assemble(others, title, brief) if (others := _without_tables(results)) else Document(title or "Results", [])
        )
        numbered = [replace(each, key=f"{number}-{each.key}") for number, each in enumerate(tables, start=1)]
        return replace(rest, blocks=[*(numbered if len(tables) > 1 else tables), *rest.blocks])
    if alike := differ_only_in_strategy(results):
        return Document(title or handout_title(alike), list(handout(alike, brief)))
    if len(results) == 1:
        return Document(title or _SECTIONS[type(results[0])].title(results[0]), _blocks(results[0], brief))
    return Document(title or "Model comparisons", list(_in_parts(results, brief)))


def verdict_of(result: Result) -> Verdict:
    verdict: Verdict = next(_SECTIONS[type(result)].overview(result))
    return verdict


def headline_numbers(results: Sequence[Result]) -> list[tuple[list[str], str]]:
    """The numbers that a paper's own text may quote: the words that name each, and its text."""
    results = _without_tables(results)
    if alike := differ_only_in_strategy(results):
        results = [main_comparison(alike)]
    return [
        ([f"part {number}", *words] if len(results) > 1 else words, text)
        for number, result in enumerate(results, start=1)
        for words, text in _SECTIONS[type(result)].headline_numbers(result)
    ]


def _without_tables(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if not isinstance(result, Table)]


def _in_parts(results: Sequence[Result], brief: bool) -> Iterator[Block]:
    judged = [result for result in results if isinstance(result, Judged)]
    names = result_names(judged) if len(judged) > 1 else []
    if names:
        yield combined_table(judged, names)
    for number, result in enumerate(results, start=1):
        is_named = names and isinstance(result, Judged)
        yield Heading(names.pop(0) if is_named else _SECTIONS[type(result)].title(result), part=True)
        for block in _blocks(result, brief):
            yield replace(block, key=f"{number}-{block.key}") if isinstance(block, ReportTable | Figure) else block


def _blocks(result: Result, brief: bool) -> list[Block]:
    section = _SECTIONS[type(result)]
    return list(section.overview(result) if brief else section.full(result))
