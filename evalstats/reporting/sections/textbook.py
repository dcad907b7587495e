"""The textbook paired t-test, step by step, beside the corrected one."""

from collections.abc import Iterator
from dataclasses import replace

from evalstats.core.numbers import capital
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.reporting.document import Block, Heading, Paragraph
from evalstats.reporting.sections import columns as col
from evalstats.reporting.selection import featured


def textbook(comparison: Comparison) -> Iterator[Block]:
    evidence, pairs = comparison.evidence, featured(comparison)
    if "p_paired_t" not in pairs:
        return
    iterations = len(evidence.series(comparison.order[0], None)[0])
    scale = scale_of(comparison)
    fine = replace(scale, decimals=scale.decimals + 2)
    chosen = comparison.method.textbook_column == "p_paired_t"
    reason = "It was asked for here, but" if chosen else "The verdict does not rest on it, because"
    yield Heading("The textbook paired t-test", folded=True)
    yield Paragraph(
        [
            f"The textbook test takes the J = {iterations:,} differences, with mean m and standard deviation s, and "
            f"compares t = m / (s / √J) with Student's t on {iterations - 1:,} degrees of freedom. {reason} "
            "it takes the iterations to be independent. They share training rows, so it finds differences that are "
            "not there, and more repeats make that worse."
        ]
    )
    columns = [
        col.scaled("m", pairs["difference"], fine, signed=True),
        col.scaled("s", pairs["sd"], fine),
        col.decimals("t", pairs["t_paired"], 2),
        col.p_values("Textbook p", pairs["p_paired_t"], comparison.alpha),
        col.p_values("Corrected p", pairs["p_corrected_t"], comparison.alpha),
    ]
    caption = f"The textbook and the corrected t-test of A − B{fine.gap_unit}, before any adjustment."
    if comparison.method.textbook_column is None:
        columns.append(col.p_values("p used", pairs["p_value"], comparison.alpha))
        caption += f" {capital(comparison.method.title)} gives the p that is used."
    yield col.pair_table(comparison, "textbook", caption, pairs, columns)
