"""How a result shows itself in a terminal, a notebook and a failed assertion."""

from collections.abc import Iterator

from evalstats.core.numbers import capital
from evalstats.inference.gate.decision import Decision
from evalstats.inference.result import Result
from evalstats.reporting import escaping
from evalstats.reporting.document import Alerts, Block, Column, Heading, Items, Paragraph, ReportTable, Verdict
from evalstats.reporting.sections.assemble import assemble, verdict_of
from evalstats.reporting.sections.gate_verdict import check_sentence
from evalstats.reporting.templating import Templates

MOST_ROWS = 40


def as_line(result: Result) -> str:
    verdict = verdict_of(result)
    lines = (
        [capital(check_sentence(result, result.deciding_check))] if isinstance(result, Decision) else verdict.lines[:1]
    )
    return _typed(f"<{' '.join([verdict.headline, *lines])}>")


def as_text(*results: Result) -> str:
    blocks = assemble(results, brief=True).blocks
    return "\n\n".join("\n".join(map(_typed, _lines(block))) for block in blocks)


def as_html(result: Result) -> str:
    return Templates(escaping.html).render("html/notebook.html.j2", document=assemble([result], brief=True))


def _typed(text: str) -> str:
    """With the keyboard's minus, so that a number can be pasted into code."""
    return escaping.printable(text).replace("−", "-")


def _lines(block: Block) -> Iterator[str]:
    """Sentences stay whole, for the terminal to wrap and for scripts to search."""
    match block:
        case Verdict():
            yield from [block.understood, "", block.headline, *(f"  - {line}" for line in block.lines)]
        case Alerts():
            yield from [block.title, *(f"  ! {item}" for item in block.items)]
        case Heading():
            yield block.text
        case Paragraph():
            yield "".join(part for part in block.parts if isinstance(part, str))
        case Items():
            yield from (f"  - {item}" for item in block.items)
        case ReportTable():
            yield f"{block.description} *: {block.bold_means}" if block.bold_means else block.description
            for line in zip(*map(_padded, block.columns), strict=True):
                yield ("  " + "  ".join(line)).rstrip()
            if len(block.rows) > MOST_ROWS:
                yield f"  … and {len(block.rows) - MOST_ROWS:,} more rows, which the reports hold"


def _padded(column: Column) -> list[str]:
    cells = column.cells[:MOST_ROWS]
    texts = [f"{cell.text} *" if column.starred and cell.bold else cell.text for cell in cells]
    if column.starred and column.numeric:  # the digits stay in line
        texts = [text if cell.bold else f"{text}  " for text, cell in zip(texts, cells, strict=True)]
    if column.marked:
        texts = [f"{text} {cell.mark or ' '}" for text, cell in zip(texts, cells, strict=True)]
    texts.insert(0, column.title)
    width = max(map(len, texts))
    return [text.rjust(width) if column.numeric else text.ljust(width) for text in [texts[0], "-" * width, *texts[1:]]]
