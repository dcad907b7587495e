"""The pictures behind a comparison's verdict."""

import pandas as pd

from evalstats.core.numbers import level
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.inference.pairs import is_adjusted, leading, with_gains
from evalstats.reporting import selection
from evalstats.reporting.document import Figure
from evalstats.reporting.labels import iteration_noun
from evalstats.reporting.sections import columns as col
from evalstats.reporting.selection import (
    MOST_DOTS,
    figure_rows,
    is_tested,
    joint_rows,
    part_tables,
    top_pair,
    worst_first,
)

MOST_PARTS = 6
JOINT = "† marks a joint interval, which holds for all pairs at once."


def pictures(comparison: Comparison) -> list[Figure]:
    """The figures of the verdict, the most telling first."""
    figures = []
    if is_tested(comparison):
        parts = [_parts(comparison, *each) for each in part_tables(comparison)]
        # A figure of the parts starts with the top pair's difference, and two models have no other.
        figures = parts if parts and len(comparison.pairs) == 1 else [_differences(comparison), *parts]
        if comparison.over_time is not None:
            figures.append(_over_time(comparison))
    return [*figures, _scores(comparison)]


def _figure(comparison: Comparison, key: str, caption: str, **options: object) -> Figure:
    wide = selection.has_long_names(comparison)
    return Figure(key, caption, key.replace("-", "_"), comparison, options=options, wide=wide, small=not wide)


def _differences(comparison: Comparison) -> Figure:
    shown = leading(comparison).head(figure_rows(comparison))
    caption = f"Differences with {level(comparison.alpha)} intervals. A filled mark is one that the test shows"
    caption += ", allowing for the number of pairs." if is_adjusted(comparison) else "."
    if joint_rows(comparison, with_gains(shown, comparison.evidence.metric.sign)).any():
        caption += f" {JOINT}"
    if comparison.rope:
        caption += " The band is practical equivalence."
    caption += col.first_of(len(shown), len(leading(comparison)), "pair", "first")
    return _figure(comparison, "differences", caption, all_pairs=False)


def _parts(comparison: Comparison, key: str, noun: str, table: pd.DataFrame) -> Figure:
    own, caption = worst_first(comparison, table, top_pair(comparison)), f"By {noun}, worst first"
    if own["p_value"].notna().any():
        caption += (
            f", with {level(comparison.alpha)} intervals that hold for all {noun}s at once. "
            "A triangle is shown to be worse, and a filled circle better."
        )
    else:
        caption += f". One {noun} alone has too little data for an interval."
    caption += col.first_of(MOST_PARTS, len(own), noun, "worst")
    return _figure(comparison, key, caption, most=MOST_PARTS)


def _over_time(comparison: Comparison) -> Figure:
    caption = "The difference in each stretch of time, without a test. The dashed line is that of the whole record"
    if pd.notna(leading(comparison)["ci_low"].iloc[0]):
        caption += f", and the band its {level(comparison.alpha)} interval"
    return _figure(comparison, "over-time", f"{caption}.")


def _scores(comparison: Comparison) -> Figure:
    evidence = comparison.evidence
    caption = f"Each model's {evidence.metric.label}"
    caption += f", with its {level(comparison.alpha)} interval." if comparison.test else "."
    if selection.has_iterations(evidence):
        which = f"{MOST_DOTS} quantiles of the" if max(map(len, evidence.values.values())) > MOST_DOTS else "the single"
        caption += f" Dots are {which} {iteration_noun(evidence)}s."
    if (majority := comparison.majority_score) is not None:
        caption += f" Always answering the majority class scores {scale_of(comparison).score(majority)}."
    caption += col.first_of(figure_rows(comparison), len(evidence.models), "model")
    return _figure(comparison, "scores", caption)
