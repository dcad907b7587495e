"""The sentences that point to a paper's tables and figures, each just before what it points to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise

from evalstats.reporting.document import Block, Figure, ReportTable, block_kind
from evalstats.reporting.formats.latex.paper import Float, opens_a_part
from evalstats.reporting.formats.latex.subjects import subject
from evalstats.reporting.formats.latex.tables import layout

# In lines of a table. Floats that are mentioned together should fit on one page.
FIGURE_LINES, PAGE_LINES = 18, 44
FEW_FLOATS = 4


@dataclass(frozen=True)
class Mention:
    """One sentence, which points to the floats about one subject."""

    floats: list[Float]

    @property
    def subject(self) -> str:
        return subject(self.floats[0])

    @property
    def by_kind(self) -> list[list[Float]]:
        """The figures, then the tables."""
        figures: list[Float] = [each for each in self.floats if isinstance(each, Figure)]
        tables: list[Float] = [each for each in self.floats if isinstance(each, ReportTable)]
        return [floats for floats in (figures, tables) if floats]

    @property
    def verb(self) -> str:
        verb = "give" if all(isinstance(each, ReportTable) for each in self.floats) else "show"
        return verb if len(self.floats) > 1 else f"{verb}s"

    @property
    def lines(self) -> int:
        return sum(layout(each).lines if isinstance(each, ReportTable) else FIGURE_LINES for each in self.floats)


@dataclass(frozen=True)
class Passage:
    """A run of text, or the floats that one paragraph mentions."""

    blocks: Sequence[Block]
    mentions: Sequence[Mention] = ()
    in_part: bool = False  # its headings stand one level down


def passages(blocks: list[Block]) -> Iterator[Passage]:
    for floating, run in groupby(blocks, lambda block: isinstance(block, Float)):
        if floating:
            for mentions in _by_page([block for block in run if isinstance(block, Float)]):
                yield Passage([each for mention in mentions for each in mention.floats], mentions)
        else:
            yield Passage(list(run), in_part=opens_a_part(blocks))


def spanning(blocks: Sequence[Block]) -> set[tuple[str, str]]:
    """The kind and key of each float that takes both columns of a two-column paper.

    LaTeX keeps floats in order, and sets wide ones only at the top of a page. A few narrow ones between two wide ones
    would hold each other back for whole pages, so they are made wide too.
    """
    floats = [block for block in blocks if isinstance(block, Float)]
    wide = [place for place, each in enumerate(floats) if _is_wide(each)]
    between = [range(one, other) for one, other in pairwise(wide) if other - one - 1 <= FEW_FLOATS]
    return {(block_kind(floats[place]), floats[place].key) for place in chain(wide, *between)}


def _by_page(floats: list[Float]) -> list[list[Mention]]:
    pages: list[list[Mention]] = []
    for _, alike in groupby(floats, subject):
        mention = Mention(list(alike))
        if not pages or sum(each.lines for each in [*pages[-1], mention]) > PAGE_LINES:
            pages.append([])
        pages[-1].append(mention)
    return pages


def _is_wide(block: Float) -> bool:
    return layout(block).wide if isinstance(block, ReportTable) else block.wide
