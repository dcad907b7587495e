"""The comparison within each slice and on each data set."""

from collections.abc import Iterator

import pandas as pd

from evalstats.core.numbers import capital, level
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.reporting.document import Block, Column, Heading, ReportTable
from evalstats.reporting.sections import columns as col
from evalstats.reporting.selection import (
    MOST_PAIRS_LISTED,
    MOST_SIDE_BY_SIDE,
    has_iterations,
    part_tables,
    spoken,
    worst_first,
)

MOST_IN_BRIEF = 10


def parts(comparison: Comparison, brief: bool = False) -> Iterator[Block]:
    """A table for each leading pair. `brief` keeps the top pair's, and its worst slices."""
    for key, noun, table in part_tables(comparison):
        if noun == "group" and has_iterations(comparison.evidence) and not brief:
            continue  # the table of iterations has every group
        if not brief:
            yield Heading(f"Each {noun}")
        if key == "tasks" and len(comparison.order) > 2:
            yield from _task_scores(comparison)
        most = MOST_IN_BRIEF if brief and key == "slices" else MOST_PAIRS_LISTED
        for number, pair in enumerate(spoken(comparison).head(1 if brief else None).itertuples(), start=1):
            own = worst_first(comparison, table, (pair.a, pair.b))
            of_interest = number == 1 or (own["better"] == pair.b).any()
            folded = not brief and (len(own) > 2 * col.FOLD_ABOVE or not of_interest)
            caption, columns = _contents(comparison, own, noun, most)
            yield ReportTable(key if number == 1 else f"{key}-{number}", caption, columns, folded=folded)
            if key == "slices" and number == 1 and not brief and own["low_a"].notna().any():
                yield _slice_scores(comparison, own)


def _slice_scores(comparison: Comparison, table: pd.DataFrame) -> ReportTable:
    shown, scale = table.sort_values(["by", "slice"]).head(MOST_PAIRS_LISTED), scale_of(comparison)
    columns = [col.words("Slice", shown["name"])]
    for side in "ab":
        own = shown[[f"mean_{side}", f"low_{side}", f"high_{side}"]]
        columns.append(col.estimates(shown[side].iloc[0], own, scale))
    caption = (
        f"Each model's own {comparison.evidence.metric.label}{scale.score_unit} by slice. "
        f"A {level(comparison.alpha)} interval here holds for its own slice alone."
    )
    caption += col.first_of(len(shown), len(table), "slice", "first")
    return ReportTable("slice-scores", caption, columns, folded=len(shown) > col.FOLD_ABOVE)


def _task_scores(comparison: Comparison) -> Iterator[ReportTable]:
    evidence, scale = comparison.evidence, scale_of(comparison)
    models, tasks = comparison.order[:MOST_SIDE_BY_SIDE], list(evidence.by_dataset.items())[:MOST_PAIRS_LISTED]
    names = col.words("Data set", [*(name for name, _ in tasks), "(mean)"])
    columns = [
        col.scaled(model, [*(task.means[model] for _, task in tasks), evidence.means[model]], scale) for model in models
    ]
    caption = f"Each model's {evidence.metric.label}{scale.score_unit} on each data set."
    caption += col.first_of(len(models), len(comparison.order), "model")
    caption += col.first_of(len(tasks), len(evidence.by_dataset), "data set", "first")
    yield from col.page_wide("datasets", caption, names, columns)


def _contents(comparison: Comparison, table: pd.DataFrame, noun: str, most: int) -> tuple[str, list[Column]]:
    shown, metric, scale = table.head(most), comparison.evidence.metric, scale_of(comparison)
    a, b = table.iloc[0][["a", "b"]]
    columns = [
        col.words(capital(noun), shown["name"]),
        col.counts("Rows", shown["rows"]),
        col.scaled(a, shown["mean_a"], scale),
        col.scaled(b, shown["mean_b"], scale),
        col.estimates(f"Advantage{scale.gap_unit}", shown[["gain", "low", "high"]], scale, signed=True),
    ]
    caption = f"The {metric.label}{scale.score_unit} by {noun}, and how much better {a} is than {b}, worst first."
    if shown["p_adjusted"].notna().any():
        columns += [col.p_values("Adjusted p", shown["p_adjusted"], comparison.alpha), col.winners(shown["better"])]
        caption += f" The {level(comparison.alpha)} intervals hold for all {noun}s at once."
    if shown["p_adjusted"].isna().any():
        caption += f" A {noun} without an interval has too little data for a test."
    return caption + col.first_of(len(shown), len(table), noun, "worst"), columns
