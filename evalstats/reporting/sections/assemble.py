"""From one result or several to a document."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import ModuleType

from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.gate.decision import Decision
from evalstats.inference.plan.result import Plan
from evalstats.inference.rank.ranking import Ranking
from evalstats.inference.result import Result
from evalstats.reporting.document import Block, Document, Float, Heading, Verdict
from evalstats.reporting.sections import comparison, gate, plan, ranking
from evalstats.reporting.sections.handout import differ_only_in_strategy, handout, handout_title
from evalstats.reporting.sections.several import Judged, combined_table, result_names
from evalstats.reporting.sections.short import shared_findings, shortened, without_texts
from evalstats.reporting.selection import main_comparison
from evalstats.reporting.table import Table

# Each module gives title, overview, full and headline_numbers.
_SECTIONS: dict[type[Result], ModuleType] = {Comparison: comparison, Decision: gate, Ranking: ranking, Plan: plan}


def assemble(
    results: Sequence[Result],
    title: str | None = None,
    brief: bool = False,
    full: bool = False,
    headings: Sequence[str] = (),
) -> Document:
    """`brief` keeps the verdict, the main tables and the notes, and `full` everything. `headings` are the user's."""
    if headings:
        return Document(title or "Model comparisons", list(_in_parts(results, brief, full, headings)))
    if tables := [result.block for result in results if isinstance(result, Table)]:
        others = _without_tables(results)
        rest = assemble(others, title, brief, full) if others else Document(title or "Results", [])
        numbered = [replace(each, key=f"{number}-{each.key}") for number, each in enumerate(tables, start=1)]
        return replace(rest, blocks=[*(numbered if len(tables) > 1 else tables), *rest.blocks])
    if alike := differ_only_in_strategy(results):
        return Document(title or handout_title(alike), _handout(alike, brief, full))
    if len(results) == 1:
        return Document(title or _title(results[0]), _blocks(results[0], brief, full))
    return Document(title or "Model comparisons", list(_in_parts(results, brief, full)))


def verdict_of(result: Result) -> Verdict:
    verdict: Verdict = next(_SECTIONS[type(result)].overview(result))
    return verdict


def headline_numbers(
    results: Sequence[Result], headings: Sequence[str], names: Mapping[str, str]
) -> list[tuple[list[str], str]]:
    """The numbers that a paper's own text may quote: the words that name each, and its text."""
    if not headings:
        results = _without_tables(results)
        if alike := differ_only_in_strategy(results):
            results = [main_comparison(alike)]
        headings = [f"part {number}" for number in range(1, len(results) + 1)] if len(results) > 1 else ()
    return [
        ([*headings[place : place + 1], *words], names.get(text, text) if words == ["best model"] else text)
        for place, result in enumerate(results)
        if not isinstance(result, Table)
        for words, text in _SECTIONS[type(result)].headline_numbers(result)
    ]


def _without_tables(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if not isinstance(result, Table)]


def _handout(comparisons: Sequence[Comparison], brief: bool, full: bool) -> list[Block]:
    main, blocks = main_comparison(comparisons), list(handout(comparisons, brief))
    if not full:
        return shortened(main, blocks)
    held = {block.key for block in blocks if isinstance(block, Float)}
    rest = [block for block in comparison.full(main) if isinstance(block, Float) and block.key not in held]
    return [*blocks, Heading(f"In depth: {main.evidence.design}", part=True), *rest]


def _in_parts(results: Sequence[Result], brief: bool, full: bool, headings: Sequence[str] = ()) -> Iterator[Block]:
    judged = {place: result for place, result in enumerate(results) if isinstance(result, Judged)}
    own = dict(zip(judged, result_names(list(judged.values())), strict=True)) if len(judged) > 1 else {}
    titles = headings or [own.get(place) or _title(result) for place, result in enumerate(results)]
    # Sections such as main results and an ablation have different models, so one table of them compares nothing.
    comparable = len({frozenset(getattr(result, "order", ())) for result in judged.values()}) == 1
    if own and (full or comparable or not headings):
        yield combined_table(list(judged.values()), [titles[place] for place in judged])
    shared = shared_findings(results, titles)
    yield from shared
    for number, (result, title) in enumerate(zip(results, titles, strict=True), start=1):
        yield Heading(title, part=True)
        for block in without_texts(_blocks(result, brief, full), {item for each in shared for item in each.items}):
            yield replace(block, key=f"{number}-{block.key}") if isinstance(block, Float) else block


def _title(result: Result) -> str:
    title: str = _SECTIONS[type(result)].title(result)
    return title


def _blocks(result: Result, brief: bool, full: bool) -> list[Block]:
    if isinstance(result, Table):
        return [result.block]
    section = _SECTIONS[type(result)]
    blocks = list(section.overview(result) if brief else section.full(result))
    return blocks if full else shortened(result, blocks)
