"""The single rows of one test set on which two models differ."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.arrays import IntArray
from evalstats.core.errors import counted
from evalstats.core.numbers import capital
from evalstats.core.predictions import Predictions
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.evidence import Evidence
from evalstats.inference.gate.decision import Decision
from evalstats.reporting import selection
from evalstats.reporting.document import Block, Heading, Paragraph, ReportTable
from evalstats.reporting.sections import columns as col
from evalstats.reporting.selection import top_pair

MOST_ROWS_LISTED = 25


def disagreements(comparison: Comparison) -> Iterator[Block]:
    predictions = selection.with_classes(comparison)
    if predictions is None or not comparison.evidence.one_test_set or not len(comparison.pairs):
        return
    a, b = top_pair(comparison)
    first, second = predictions.by_model[a], predictions.by_model[b]
    if first.labels is not None and second.labels is not None:
        rows, caption = np.flatnonzero(first.labels != second.labels), f"Rows on which {a} and {b} disagree."
    elif first.scores is not None and second.scores is not None:
        ranks = [
            pd.Series(scores[:, predictions.truth.scored_class]).rank() for scores in (first.scores, second.scores)
        ]
        gaps = (ranks[0] - ranks[1]).abs()
        rows = gaps[gaps > 0].nlargest(MOST_ROWS_LISTED).index.to_numpy()
        caption = f"The rows that the scores of {a} and {b} rank most differently."
    else:
        return
    if len(rows):
        yield Heading("Disagreements", folded=True)
        yield _row_table("disagreements", caption, comparison.evidence, rows, [a, b])


def newly_wrong(decision: Decision) -> Iterator[Block]:
    evidence, models = decision.evidence[0], [decision.baseline, decision.candidate]
    if not evidence.one_test_set:
        return
    predictions = evidence.per_row
    labelled = all(each.labels is not None for each in predictions.by_model.values())
    if labelled:
        before, now = (predictions.by_model[model].labels != predictions.truth.codes for model in models)
    elif evidence.metric.needs == "item_values" and evidence.metric.is_share:
        before, now = (evidence.wrong[model] for model in models)
    else:
        return
    rows, noun = np.flatnonzero(now & ~before), "row" if labelled else "item"
    if not len(rows):
        return
    lost, mended = counted(len(rows), noun), np.count_nonzero(before & ~now)
    caption = f"{capital(noun)}s that {decision.candidate} newly gets wrong."
    yield Heading("Newly wrong")
    yield Paragraph([f"{models[1]} gets {lost} wrong that {models[0]} gets right, and mends {mended:,}."])
    if labelled:
        table = _row_table("newly-wrong", caption, evidence, rows, models)
    else:
        caption += col.first_of(MOST_ROWS_LISTED, len(rows), noun, "first")
        table = ReportTable("newly-wrong", caption, [col.words("Item", _ids(predictions)[rows[:MOST_ROWS_LISTED]])])
    yield replace(table, folded=len(rows) > col.FOLD_ABOVE)


def _row_table(key: str, caption: str, evidence: Evidence, rows: IntArray, models: list[str]) -> ReportTable:
    """The truth and these models' answers on some rows of one test set."""
    predictions = evidence.per_row
    shown, classes = rows[:MOST_ROWS_LISTED], predictions.target.classes
    columns = [col.words("Row", _ids(predictions)[shown]), col.words("Truth", classes[predictions.truth.codes[shown]])]
    for model in models:
        output = predictions.by_model[model].take(shown)
        if output.labels is not None:
            columns.append(col.words(model, classes[output.labels]))
        elif output.scores is not None:
            columns.append(col.decimals(model, output.scores[:, predictions.truth.scored_class], 3))
    return ReportTable(key, caption + col.first_of(len(shown), len(rows), "row", "first"), columns)


def _ids(predictions: Predictions) -> np.ndarray:
    return predictions.rows if predictions.keys.row is None else predictions.keys.row
