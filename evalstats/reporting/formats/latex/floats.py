"""A paper's tables and figures: the sentences that point to them, and how they are laid out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from math import ceil

from evalstats.reporting.document import (
    Block,
    Cell,
    Column,
    Figure,
    Float,
    ReportTable,
    block_kind,
    family,
    opens_a_part,
)
from evalstats.reporting.escaping import LONG_WORD

_SUBJECTS = {
    "all-pairs": "every pair",
    "calibration": "the calibration curves",
    "cost": "the scores against the time to fit",
    "decision-curve": "the decision curves",
    "iterations": "the single scores behind the means",
    "over-time": "the difference over time",
    "power": "the power at each size",
    "plan": "the required sample sizes",
    "scorecard": "each model on several metrics",
    "slice-scores": "each model within each slice",
    "slices": "the difference within each slice",
    "tasks": "the difference on each data set",
    "variance": "the variance components",
    "checks": "the checks against their thresholds",
    "slice-checks": "the checks within each slice",
    "summary": "the results side by side",
    "data": "the facts of each data set",
    "improvement": "the probability of improvement",
    "profile": "the performance profile",
    "classes": "the results for each class",
    "confusion": "which classes are confused",
    "critical-difference": "the mean ranks and the groups",
    "datasets": "the scores on each data set",
    "differences": "the differences with their confidence intervals",
    "disagreements": "rows on which the two leading models disagree",
    "fit-times": "the time that fitting took",
    "main": "the main results",
    "labels": "the difference on each label",
    "matrix": "the models head to head",
    "models": "each model's results",
    "newly-wrong": "those rows",
    "pairs": "the test of each pair",
    "posterior": "the posterior of the leading pair",
    "precision-recall": "precision against recall",
    "roc": "the ROC curves",
    "rope": "the posterior probabilities",
    "scatter": "the leading pair on each data set",
    "scores": "the scores with their confidence intervals",
    "simplex": "the posterior of the leading pair",
    "strategies": "the estimates under each strategy",
    "textbook": "its steps beside the corrected test",
}
# In characters and lines at the tables' type size.
COLUMN_WIDTH, WRAP_AT, TITLE_WRAP_AT = 78, 28, 12
FLOAT_LINES, CAPTION_LINES = 40, 6
# In lines of a table. Floats that are mentioned together should fit on one page.
FIGURE_LINES, PAGE_LINES = 18, 44
FEW_FLOATS = 4


def subject(block: ReportTable | Figure) -> str:
    return _SUBJECTS[family(block)]


# Tables are split into floats and their cells wrapped here, since longtable does not work in two columns.


@dataclass(frozen=True)
class Layout:
    wide: bool
    wraps: list[int | None]  # for each column, the width in characters at which its cells wrap
    title_wraps: list[int | None]
    parts: list[list[tuple[Cell, ...]]]  # the rows of each float
    body_lines: int

    @property
    def lines(self) -> int:
        return self.body_lines + CAPTION_LINES * len(self.parts)


def layout(table: ReportTable) -> Layout:
    wraps = [WRAP_AT if column.width > WRAP_AT and not column.numeric else None for column in table.columns]
    title_wraps = [_title_wrap(column) for column in table.columns]
    widths = [
        max(wrap or column.width, title_wrap or len(column.title))
        for column, wrap, title_wrap in zip(table.columns, wraps, title_wraps, strict=True)
    ]
    heights = [max(_lines(cell) if wrap else 1 for cell, wrap in zip(row, wraps, strict=True)) for row in table.rows]
    even_share = sum(heights) / ceil(sum(heights) / FLOAT_LINES)
    parts: dict[int, list[tuple[Cell, ...]]] = {}
    above = 0
    for row, height in zip(table.rows, heights, strict=True):
        parts.setdefault(int(above / even_share), []).append(row)
        above += height
    wide = sum(widths) + 2 * len(widths) > COLUMN_WIDTH
    return Layout(wide, wraps, title_wraps, list(parts.values()), above)


def _lines(cell: Cell) -> int:
    return ceil(len(cell.text) / (WRAP_AT - 4)) if len(cell.text) > WRAP_AT else 1


def _title_wrap(column: Column) -> int | None:
    longest_word = min(max(map(len, column.title.split(" "))), LONG_WORD)
    room = min(max(column.width, TITLE_WRAP_AT, longest_word), WRAP_AT)
    return room if len(column.title) > room else None


# Each sentence stands just before the floats that it points to.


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
