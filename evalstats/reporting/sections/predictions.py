"""What only the rows can show: confusions, classes, curves, disagreements and fit times."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalstats.core.arrays import IntArray
from evalstats.core.errors import counted
from evalstats.core.fitting import Fitting
from evalstats.core.metrics import class_counts
from evalstats.core.metrics.built_in.precision_recall import f1, precision, recall
from evalstats.core.numbers import fixed
from evalstats.core.predictions import Predictions
from evalstats.inference.comparison import Comparison
from evalstats.inference.evidence import Evidence
from evalstats.reporting.document import Block, Column, Figure, Heading, Table
from evalstats.reporting.sections import columns as col
from evalstats.reporting.selection import MOST_CURVES, MOST_IN_A_FIGURE, top_pair

CLASSES_IN_A_TABLE = 6
MOST_CLASSES_DRAWN = 60
MOST_TABLE_ROWS = 100
MOST_ROWS_LISTED = 25


def prediction_details(comparison: Comparison) -> Iterator[Block]:
    evidence = comparison.evidence
    if evidence.predictions is None:
        return
    if labelled := [model for model in comparison.order if evidence.predictions.by_model[model].labels is not None]:
        yield Heading("Classes")
        yield from _classes(comparison, evidence.predictions, labelled)
    if evidence.one_test_set:
        yield from _curves(comparison, evidence.predictions)
        yield from _disagreements(comparison, evidence.predictions)
    if evidence.predictions.fitting:
        yield Heading("Fit times")
        yield _fit_times(evidence.predictions.fitting, comparison.order)


def row_table(key: str, caption: str, evidence: Evidence, rows: IntArray, models: list[str]) -> Table:
    """The truth and these models' answers on some rows of one test set."""
    predictions = evidence.per_row
    shown, classes = rows[:MOST_ROWS_LISTED], predictions.target.classes
    ids = predictions.rows if predictions.keys.row is None else predictions.keys.row
    columns = [col.words("Row", ids[shown]), col.words("Truth", classes[predictions.truth.codes[shown]])]
    for model in models:
        output = predictions.by_model[model].take(shown)
        if output.labels is not None:
            columns.append(col.words(model, classes[output.labels]))
        elif output.scores is not None:
            columns.append(col.decimals(model, output.scores[:, predictions.truth.scored_class], 3))
    return Table(key, caption + col.first_of(len(shown), len(rows), "row", "first"), columns)


def _classes(comparison: Comparison, predictions: Predictions, models: list[str]) -> Iterator[Block]:
    classes = predictions.truth.classes.tolist()
    summed = (
        f", summed over {predictions.iterations:,} iterations"
        if predictions.iterations > 1 and not predictions.leaves_one_out
        else ""
    )
    if len(classes) <= CLASSES_IN_A_TABLE and sum(len(str(label)) for label in classes) <= 60:
        shown = models[: MOST_TABLE_ROWS // len(classes)]
        matrices = np.vstack(
            [class_counts.confusion(predictions.truth, predictions.by_model[model]) for model in shown]
        )
        yield Table(
            "confusion",
            f"Confusion matrices{summed}: a row per true class, a column per predicted class."
            + col.first_of(len(shown), len(models), "model"),
            [*_keys(shown, classes), *(col.counts(f"→ {label}", matrices[:, i]) for i, label in enumerate(classes))],
        )
    elif len(classes) <= MOST_CLASSES_DRAWN:
        for number, model in enumerate(models[:2], start=1):
            caption = f"The confusion matrix of {model}{summed}. A square's area is its share of the true class."
            yield Figure(f"confusion-{number}", caption, "confusion", comparison, (model,), wide=len(classes) > 12)
    shown = models[: max(MOST_TABLE_ROWS // len(classes), 1)]
    counts = class_counts.Counts(
        *np.hstack([class_counts.count(predictions.truth, predictions.by_model[model]) for model in shown])
    )
    scores = {"Precision": precision, "Recall": recall, "F1": f1}
    columns = [
        *_keys(shown, classes),
        col.counts("Rows", np.tile(predictions.class_counts, len(shown))),
        *(
            col.decimals(name, np.where(counts.true > 0, score(counts), np.nan).ravel(), 3)
            for name, score in scores.items()
        ),
    ]
    caption = "Results per class, from all predictions together." + col.first_of(len(shown), len(models), "model")
    yield Table("classes", caption, columns)


def _keys(models: list[str], classes: list[object]) -> list[Column]:
    return [col.runs_of("Model", models, len(classes)), col.words("Class", classes * len(models))]


def _curves(comparison: Comparison, predictions: Predictions) -> Iterator[Block]:
    scored = sum(output.scores is not None for output in predictions.by_model.values())
    if not scored or not predictions.class_counts.all():
        return
    which = f"for class {predictions.truth.classes[predictions.truth.scored_class]}"
    which = which if len(predictions.truth.classes) == 2 else "averaged over the classes, each against the rest"
    remark = col.first_of(MOST_CURVES, scored, "model")
    yield Heading("Curves")
    yield Figure("roc", f"ROC curves {which}. The dotted line is chance.{remark}", "roc", comparison)
    caption = f"Precision against recall {which}. The dotted line is chance.{remark}"
    yield Figure("precision-recall", caption, "precision_recall", comparison)


def _disagreements(comparison: Comparison, predictions: Predictions) -> Iterator[Block]:
    if not len(comparison.pairs):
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
        yield Heading("Disagreements")
        yield row_table("disagreements", caption, comparison.evidence, rows, [a, b])


def _fit_times(fitting: Fitting, models: list[str]) -> Table:
    shown = models[: 2 * MOST_IN_A_FIGURE]
    seconds = [fitting.by_model[model].seconds for model in shown]
    columns = [
        col.words("Model", shown),
        col.numbers("Per fit (ms)", [each.mean() for each in seconds], lambda value: fixed(1000 * value, 1), 1000),
        col.decimals("Total (s)", [each.sum() for each in seconds], 2),
    ]
    if any(fitting.by_model[model].shortcut for model in shown):
        columns.append(col.words("Shortcut", [fitting.by_model[model].shortcut for model in shown]))
    caption = f"Time to fit, over {counted(len(seconds[0]), 'iteration')}."
    return Table("fit-times", caption + col.first_of(len(shown), len(models), "model"), columns)
