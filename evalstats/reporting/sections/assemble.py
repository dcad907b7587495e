"""From one result or several to a document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import ModuleType

from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.gate.decision import Decision
from evalstats.inference.plan.result import Plan
from evalstats.inference.rank.ranking import Ranking
from evalstats.inference.result import Result
from evalstats.reporting.document import Block, Document, Figure, Heading, Items, ReportTable, Verdict
from evalstats.reporting.sections import comparison, gate, plan, ranking
from evalstats.reporting.sections.methods import comparison_methods
from evalstats.reporting.sections.several import (
    Judged,
    combined_table,
    differ_only_in_strategy,
    result_names,
    strategies_overview,
)
from evalstats.reporting.sections.study import notes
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
        main = main_comparison(alike)
        details = notes(main) if brief else _in_depth(main, alike)
        return Document(title or comparison.title(main), [*strategies_overview(alike, with_figure=not brief), *details])
    if len(results) == 1:
        return Document(title or _SECTIONS[type(results[0])].title(results[0]), _blocks(results[0], brief))
    return Document(title or "Classifier comparisons", list(_in_parts(results, brief)))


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


def _in_depth(main: Comparison, comparisons: Sequence[Comparison]) -> Iterator[Block]:
    yield Heading(f"In depth: {main.evidence.design}", part=True)
    for block in comparison.full(main):
        yield replace(block, understood="") if isinstance(block, Verdict) else block
    yield Heading("The other strategies", part=True)
    for other in comparisons:
        if other is not main:
            yield from comparison_methods(other, brief=True)
            if own := [note for note in other.notes if note not in main.notes]:
                yield Items(own)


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
