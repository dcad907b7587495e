"""What a report holds by default: the verdict and what supports it. `full=True` has the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evalstats.core.errors import listing
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.scorecard import is_about
from evalstats.inference.rank.ranking import Ranking
from evalstats.inference.result import Result
from evalstats.reporting.document import (
    Alerts,
    Block,
    Facts,
    Float,
    Heading,
    Items,
    Paragraph,
    Verdict,
    cut_before,
    family,
)


def shortened(result: Result, blocks: Sequence[Block]) -> list[Block]:
    kept = [_without_parameters(block) for block in without(blocks, set(_left_out(result)))]
    return without_texts(kept, {finding.text for finding in result.findings if finding.level == "background"})


def shared_findings(results: Sequence[Result], titles: Sequence[str]) -> list[Alerts]:
    """The assumptions that several results state in the same words, to stand once before them all."""
    places: dict[str, list[str]] = {}
    for result, title in zip(results, titles, strict=True):
        if isinstance(result, Comparison | Ranking):
            for text in dict.fromkeys(each.text for each in result.findings if each.level == "assumption"):
                places.setdefault(text, []).append(title)
    groups: dict[str, list[str]] = {}
    for text, own in places.items():
        if len(own) > 1:
            where = "any of these results" if len(own) == len(results) else listing(own, len(own), "or")
            groups.setdefault(where, []).append(text)
    return [Alerts(f"Before you rely on {where}", texts, shared=True) for where, texts in groups.items()]


def without_texts(blocks: Sequence[Block], texts: set[str]) -> list[Block]:
    """Less these findings, and less any heading that is then left with nothing."""
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Verdict):
            kept.append(replace(block, lines=[line for line in block.lines if line not in texts]))
        elif not isinstance(block, Alerts | Items):
            kept.append(block)
        elif items := [item for item in dict.fromkeys(block.items) if item not in texts]:
            kept.append(replace(block, items=items))
    sections = cut_before(kept, lambda block: isinstance(block, Heading))
    return [block for own in sections if len(own) > 1 or not isinstance(own[0], Heading) for block in own]


def without(blocks: Sequence[Block], families: set[str]) -> list[Block]:
    """Less these tables and figures, and less the paragraphs that explain only them."""
    return [
        block
        for block in blocks
        if not (isinstance(block, Float) and family(block) in families)
        and not (isinstance(block, Paragraph) and block.explains in families)
    ]


def _without_parameters(block: Block) -> Block:
    if isinstance(block, Facts):
        return Facts([(name, value) for name, value in block.facts if not name.startswith("Model ")])
    return block


def _left_out(result: Result) -> Iterator[str]:
    if isinstance(result, Ranking):
        yield from ("matrix", "scatter", "simplex", "all-pairs")
        if result.datasets["seeds"].isna().any():  # then they only repeat the wins and losses
            yield from ("profile", "improvement")
    elif isinstance(result, Comparison):
        yield from ("posterior", "slice-scores", "cost", "fit-times", "disagreements", "all-pairs")
        evidence = result.evidence
        if result.method.textbook_column != "p_paired_t":
            yield from ("iterations", "textbook")
        if not is_about(evidence, "probabilities"):
            yield from ("calibration", "decision-curve")
        if not is_about(evidence, "scores"):
            yield from ("roc", "precision-recall")
        if not is_about(evidence, "labels"):
            yield from ("confusion", "classes")
