"""The parts of a comparison's report, in order."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from evalstats.core.numbers import level, p_is
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.inference.pairs import leading, oriented, with_gains
from evalstats.reporting.document import Block, Figure, Heading, Paragraph, ReportTable
from evalstats.reporting.labels import iteration_noun, rope_text
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.classes import class_sections
from evalstats.reporting.sections.comparison_verdict import comparison_alerts, comparison_verdict
from evalstats.reporting.sections.findings import notes
from evalstats.reporting.sections.methods import comparison_methods
from evalstats.reporting.sections.parts import parts
from evalstats.reporting.sections.pictures import JOINT, pictures
from evalstats.reporting.sections.provenance import provenance
from evalstats.reporting.sections.rows import disagreements
from evalstats.reporting.sections.runs import fit_times, iterations
from evalstats.reporting.sections.scorecard import scorecard
from evalstats.reporting.sections.textbook import textbook
from evalstats.reporting.selection import MOST_PAIRS_LISTED, featured, is_tested, joint_rows


def title(comparison: Comparison) -> str:
    name = comparison.evidence.results.name
    return f"Classifier comparison: {name}" if name else "Classifier comparison"


def overview(comparison: Comparison) -> Iterator[Block]:
    """Only what `compare` has computed already, so that printing is quick."""
    yield comparison_verdict(comparison)
    yield from comparison_alerts(comparison)
    yield _summary_table(comparison)
    if is_tested(comparison):
        yield _pairs_table(comparison, "pairs", featured(comparison), with_textbook=True)
        yield from _rope(comparison)
        yield from parts(comparison, brief=True)
    yield from notes(comparison)


def full(comparison: Comparison) -> Iterator[Block]:
    tested = is_tested(comparison)
    yield comparison_verdict(comparison)
    yield from comparison_alerts(comparison)
    figures = pictures(comparison)
    opening = 2 if len(figures) < 4 else 4  # they stand two abreast
    yield from figures[:opening]
    yield Heading("Scorecard" if len(comparison.scorecard_metrics) > 1 else "Each model")
    yield from scorecard(comparison)
    yield from figures[opening:]
    yield _summary_table(comparison)
    if tested:
        yield Heading("Differences")
        yield _pairs_table(comparison, "pairs", featured(comparison))
        yield from _omnibus(comparison)
        yield from _rope(comparison, with_figure=True)
        yield from parts(comparison)
    yield from class_sections(comparison)
    yield from iterations(comparison)
    yield from fit_times(comparison)
    yield Heading("Methods")
    yield from comparison_methods(comparison)
    yield from notes(comparison)
    if tested:
        yield from textbook(comparison)
    yield from disagreements(comparison)
    if tested and len(featured(comparison)) < len(comparison.pairs) <= MOST_PAIRS_LISTED:
        yield Heading("All pairs")
        yield _pairs_table(comparison, "all-pairs", oriented(comparison))
    yield from provenance(comparison)


def headline_numbers(comparison: Comparison) -> Iterator[tuple[list[str], str]]:
    scale, best = scale_of(comparison), comparison.order[0]
    yield ["best model"], best
    yield ["best mean"], scale.score(comparison.summary.loc[best, "mean"])
    for model, own in comparison.summary.iterrows():
        for word, column in (("mean", "mean"), ("low", "ci_low"), ("high", "ci_high")):
            yield [word, model], scale.score(own[column])
    # Named in the models' own order, so that a macro keeps its name when the leader changes.
    for pair in comparison.pairs.head(MOST_PAIRS_LISTED).itertuples():
        for word, value in (("difference", pair.difference), ("low", pair.ci_low), ("high", pair.ci_high)):
            yield [word, pair.a, "minus", pair.b], scale.number(value)
        yield ["p", pair.a, "vs", pair.b], p_is(pair.p_adjusted, comparison.alpha)


def _summary_table(comparison: Comparison) -> ReportTable:
    scale, summary = scale_of(comparison), comparison.summary.loc[comparison.order]
    contenders = comparison.contenders if len(summary) > 1 else []
    confidence = level(comparison.alpha)
    titles = {"sd": "SD", "ci_low": f"{confidence} low", "ci_high": f"{confidence} high"}
    titles |= {"point632": ".632", "point632_plus": ".632+"}
    known = summary.dropna(axis="columns", how="all")
    caption = f"Each model's {comparison.evidence.metric.label}{scale.score_unit}, best first."
    if "sd" in known:
        over = "data set" if comparison.evidence.by_dataset else iteration_noun(comparison.evidence)
        caption += f" SD is the standard deviation over {over}s, not a standard error."
    caption += _picked(comparison)
    columns = [
        *col.model_columns(comparison, contenders),
        col.scaled("Mean", summary["mean"], scale, bold=summary.index.isin(contenders)),
        *(col.scaled(name, known[key], scale) for key, name in titles.items() if key in known),
    ]
    return ReportTable("models", caption, columns, bold_means=col.bold_means(comparison) if contenders else "")


def _picked(comparison: Comparison) -> str:
    best = comparison.order[0]
    low, high = comparison.summary.loc[best, ["picked_low", "picked_high"]]
    if len(comparison.order) < 2 or pd.isna(low):
        return ""
    scale = scale_of(comparison)
    return (
        f" Being picked as the best of {len(comparison.order):,} can flatter {best}; allowing for that, "
        f"its interval is {scale.score(low)} to {scale.score(high)}."
    )


def _pairs_table(comparison: Comparison, key: str, pairs: pd.DataFrame, with_textbook: bool = False) -> ReportTable:
    scale, confidence = scale_of(comparison), level(comparison.alpha)
    pairs = with_gains(pairs, comparison.evidence.metric.sign)
    joint, highs = joint_rows(comparison, pairs), col.scaled(f"{confidence} high", pairs["high"], scale, signed=True)
    marked = [replace(cell, mark="†") if flag else cell for cell, flag in zip(highs.cells, joint, strict=True)]
    columns = [
        col.scaled("Advantage", pairs["gain"], scale, signed=True),
        col.scaled(f"{confidence} low", pairs["low"], scale, signed=True),
        replace(highs, cells=marked),
    ]
    if "only_a_wrong" in pairs:
        columns += [
            col.counts("Only A wrong", pairs["only_a_wrong"]),
            col.counts("Only B wrong", pairs["only_b_wrong"]),
        ]
    columns += col.verdict_columns(pairs, comparison)
    caption = (
        f"How much better A is than B in {comparison.evidence.metric.label}{scale.gap_unit}, "
        f"by {comparison.method.title}."
    )
    if len(comparison.pairs) > 1:
        caption += " An interval holds for its own pair alone."
    if joint.any():
        caption += f" {JOINT}"
    caption += col.first_of(len(pairs), len(comparison.pairs), "pair", "best model's")
    if with_textbook and "p_paired_t" in pairs and comparison.method.textbook_column != "p_paired_t":
        columns.append(col.p_values("Textbook p", pairs["p_paired_t"], comparison.alpha))
        caption += " The textbook paired t-test ignores that iterations share rows, so the verdict does not use it."
    return col.pair_table(comparison, key, caption, pairs, columns)


def _omnibus(comparison: Comparison) -> Iterator[Block]:
    if result := comparison.omnibus:
        outcome = (
            f"Q = {result['q']:.2f} with {result['df']} degrees of freedom, {p_is(result['p_value'], comparison.alpha)}"
        )
        yield Paragraph([f"Cochran's test of whether any of the models differ gives {outcome}."])


def _rope(comparison: Comparison, with_figure: bool = False) -> Iterator[Block]:
    if comparison.rope is None:
        return
    yield col.rope_table(comparison, rope_text(comparison.rope, scale_of(comparison)))
    pair = leading(comparison).iloc[0]
    if with_figure and pair["ci_low"] < pair["ci_high"] and pd.notna(pair["p_equivalent"]):
        caption = (
            f"The posterior of how much better {pair['a']} is than {pair['b']}. The band is practical equivalence."
        )
        yield Figure("posterior", caption, "posterior", comparison, (pair["a"], pair["b"]))
