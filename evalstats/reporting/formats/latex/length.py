"""Holding each result of an appendix to three pages."""

from math import ceil

from evalstats.reporting.document import (
    Alerts,
    Block,
    Facts,
    Figure,
    Float,
    Heading,
    Items,
    Paragraph,
    ReportTable,
    Verdict,
    family,
)
from evalstats.reporting.formats.latex.floats import layout, subject
from evalstats.reporting.sections.short import without

# In characters and lines of the article class, whose pages hold the least. A page has 46 lines; breaks waste a few.
LINE, MOST_LINES = 76, 3 * 43
HEADING, AROUND_A_FLOAT, FIGURE, TABLE_ROW = 3.5, 5, 12, 0.8
# The families that get room first. A verdict cannot do without the first few.
_NEEDED = ("summary", "main", "strategies", "strategy", "models", "pairs", "checks", "plan")
_FIRST = (*_NEEDED, "critical-difference", "rope", "datasets", "slices", "tasks", "scorecard")


def within_pages(blocks: list[Block], remarks: list[str]) -> list[Block]:
    """Less the tables and figures that do not fit, each of which gets a remark."""
    floats = {family(block): block for block in blocks if isinstance(block, Float)}
    left_out = set(floats) - set(_NEEDED)
    for name in [*(name for name in _FIRST if name in left_out), *(name for name in floats if name not in _FIRST)]:
        if name == "profile":  # one paragraph explains it and the probability of improvement
            continue
        rest = left_out - ({name, "profile"} if name == "improvement" else {name})
        if sum(map(_lines, without(blocks, rest))) <= MOST_LINES:
            left_out = rest
    remarks += [
        f"Left out for length, and written as a file of its own: {subject(block)} ({block.key})."
        for block in blocks
        if isinstance(block, Float) and family(block) in left_out
    ]
    return without(blocks, left_out)


def _lines(block: Block) -> float:
    match block:
        case Heading():
            return HEADING
        case ReportTable():
            return AROUND_A_FLOAT + _text(block.caption) + TABLE_ROW * layout(block).body_lines
        case Figure():
            return AROUND_A_FLOAT + _text(block.caption) + FIGURE
        case Verdict():
            return _text(block.headline, *block.lines)
        case Alerts() | Items():
            return _text(*block.items)
        case Facts():
            return sum(_text(*fact) for fact in block.facts)
        case Paragraph():
            return _text(*(part if isinstance(part, str) else "[1]" for part in block.parts))


def _text(*parts: str) -> int:
    return ceil(len(" ".join(parts)) / LINE)
