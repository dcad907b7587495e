"""Multi-label data: which labels got better or worse."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.numbers import Scale, level
from evalstats.inference.labels import LabelTests
from evalstats.reporting.document import Block, Heading, Paragraph, ReportTable
from evalstats.reporting.sections import columns as col

MOST_LABELS_LISTED = 100


def label_summary(tests: LabelTests | None) -> Iterator[Paragraph]:
    """The sentence alone, where it takes no long computation."""
    if tests is not None and tests.are_few:
        yield _sentence(tests)


def label_sections(tests: LabelTests | None, summarised: bool = False) -> Iterator[Block]:
    """`summarised` says that the report holds the `label_summary` already."""
    if tests is None:
        return
    (a, b), table, metric = tests.pair, tests.table, tests.metric
    # Where there are too many, the significant ones come before the largest differences.
    order = np.lexsort((-table["difference"].abs().fillna(0), table["better"].isna()))
    shown = table.iloc[np.sort(order[:MOST_LABELS_LISTED])]
    scale = Scale.of(metric, [(shown["joint_high"] - shown["joint_low"]).median()])
    columns = [
        col.words("Label", shown["label"]),
        col.counts("Rows", shown["rows"]),
        col.scaled(a, shown["mean_a"], scale),
        col.scaled(b, shown["mean_b"], scale),
        col.estimates("Gain", shown[["difference", "joint_low", "joint_high"]], scale, signed=True),
        col.p_values("Adjusted p", shown["p_adjusted"], tests.alpha),
        col.winners(shown["better"], shown["p_adjusted"]),
    ]
    caption = (
        f"The {metric.label} of each label, and how much better {a} is than {b}, worst first. The p-values and the "
        f"{level(tests.alpha)} confidence intervals are adjusted for all labels by Bonferroni's method."
    )
    if shown["p_adjusted"].isna().any():
        caption += " A label without an interval has too few rows for a test."
    caption += col.first_of(len(shown), len(table), "label", "most different")
    yield Heading("Labels")
    if not (summarised and tests.are_few):
        yield _sentence(tests)
    yield ReportTable("labels", caption, columns, folded=len(shown) > 2 * col.FOLD_ABOVE)


def _sentence(tests: LabelTests) -> Paragraph:
    (a, b), table = tests.pair, tests.table

    def where(labels: pd.Series) -> str:
        return f"{len(labels):,} ({listing(labels, 5)})" if len(labels) else "none"

    better, worse = table["label"][table["better"] == a][::-1], table["label"][table["better"] == b]
    if better.empty and worse.empty:
        labels = counted(len(table), "label")
        text = f"On none of the {labels} do {a} and {b} differ significantly in {tests.metric.label}"
        return Paragraph([f"{text}, adjusted for their number."])
    return Paragraph(
        [
            f"Of {counted(len(table), 'label')}, {a} is significantly better than {b} in {tests.metric.label} on "
            f"{where(better)}, and worse on {where(worse)}, adjusted for their number."
        ]
    )
