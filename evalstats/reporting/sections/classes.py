"""What the predictions show: curves, confusions, results by class, and the rows on which two models differ."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.arrays import IntArray
from evalstats.core.errors import counted
from evalstats.core.numbers import capital, level
from evalstats.core.predictions import Predictions
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.evidence import Evidence
from evalstats.inference.gate.decision import Decision
from evalstats.measuring.description import class_scores, confusion_matrix
from evalstats.reporting import selection
from evalstats.reporting.document import Block, Column, Figure, Heading, Paragraph, ReportTable
from evalstats.reporting.labels import count_writer
from evalstats.reporting.sections import columns as col

MOST_CLASSES_DRAWN = 60
MOST_TABLE_ROWS = 100
MOST_ROWS_LISTED = 25


def class_sections(comparison: Comparison) -> Iterator[Block]:
    predictions = selection.with_classes(comparison)
    if predictions is None:
        yield from _classes_by_dataset(comparison)
        return
    if len(predictions.target.classes) <= MOST_CLASSES_DRAWN and (scored := selection.scored_models(comparison)):
        yield Heading("Curves")
        yield from _curves(comparison, predictions, scored)
    if labelled := selection.labelled_models(comparison):
        yield Heading("Classes")
        yield from _confusion_figures(comparison, predictions, labelled)
        yield _class_table(predictions, labelled)
        if len(labelled) > 2 and len(predictions.target.classes) <= selection.MOST_CLASSES_COUNTED:
            yield _confusion_table(predictions, labelled)


def _classes_by_dataset(comparison: Comparison) -> Iterator[Block]:
    tables = []
    by_dataset = comparison.evidence.by_dataset
    for number, (name, each) in enumerate(list(by_dataset.items())[: selection.MOST_IN_A_FIGURE], start=1):
        if labelled := [model for model in comparison.order if each.per_row.by_model[model].labels is not None]:
            table = _class_table(each.per_row, labelled, f" on {name}")
            tables.append(replace(table, key=f"classes-{number}", folded=table.folded or len(by_dataset) > 3))
    if tables:
        yield Heading("Classes")
        if remark := col.first_of(selection.MOST_IN_A_FIGURE, len(by_dataset), "data set", "first"):
            yield Paragraph([remark.strip()])
        yield from tables


def _curves(comparison: Comparison, predictions: Predictions, scored: list[str]) -> Iterator[Figure]:
    target = predictions.target
    which = f"for class {target.classes[target.scored_class]}"
    if len(target.classes) > 2:
        which = "for each class against the rest"
    averaged = ["the classes"] if len(target.classes) > 2 else []
    if predictions.keys.seed:
        averaged.append("the seeds")
    elif predictions.iterations > 1 and not predictions.leaves_one_out:
        averaged.append("the iterations")
    if averaged:
        which += f", averaged over {' and '.join(averaged)}"
    weighted = "" if target.weights is None else " Rows count by their weights."
    remark = f"The dotted line is chance.{weighted}{col.first_of(selection.MOST_CURVES, len(scored), 'model')}"
    yield Figure("roc", f"ROC curves {which}. {remark}", "roc", comparison, small=True)
    caption = f"Precision against recall {which}. {remark}"
    yield Figure("precision-recall", caption, "precision_recall", comparison, small=True)
    if calibrated := selection.calibrated_models(comparison):
        caption = (
            f"Calibration, with {level(comparison.alpha)} confidence bands. Above the "
            f"dotted line a model's probabilities are too low, "
            f"and below it too high.{weighted}{col.first_of(selection.MOST_BANDS, len(calibrated), 'model')}"
        )
        yield Figure("calibration", caption, "calibration", comparison, small=True)
    if risks := selection.risk_models(comparison):
        caption = (
            f"Decision curves: the net benefit of treating a row as class {target.classes[target.scored_class]} at "
            "each threshold. A model is of use where it lies above both treating all rows (dotted) and none "
            f"(zero).{weighted}{col.first_of(selection.MOST_CURVES, len(risks), 'model')}"
        )
        yield Figure("decision-curve", caption, "decision_curve", comparison, small=True)


def _confusion_figures(comparison: Comparison, predictions: Predictions, labelled: list[str]) -> Iterator[Figure]:
    classes = len(predictions.target.classes)
    if classes > MOST_CLASSES_DRAWN:
        return
    leaders = [model for model in selection.top_pair(comparison) if model in labelled] if len(comparison.pairs) else []
    key = "Percentages are of the true class."
    if classes > selection.MOST_CLASSES_COUNTED:
        key = "A square's area is its share of the true class."
    for number, model in enumerate(list(dict.fromkeys(leaders + labelled))[:2], start=1):
        caption = f"The confusion matrix of {model}{_per_pass(predictions)}. {key}"
        many = classes > 12
        yield Figure(f"confusion-{number}", caption, "confusion", comparison, (model,), wide=many, small=not many)


def _confusion_table(predictions: Predictions, models: list[str]) -> ReportTable:
    classes, real = predictions.target.classes.tolist(), predictions.target.real_classes
    shown = models[: MOST_TABLE_ROWS // len(classes)]
    counts = np.vstack([confusion_matrix(predictions, model)[real] for model in shown])
    write = count_writer(counts)
    columns = [col.numbers(f"→ {label}", counts[:, place], write) for place, label in enumerate(classes)]
    caption = f"Confusion matrices{_per_pass(predictions)}: a row per true class, a column per predicted class."
    caption += col.first_of(len(shown), len(models), "model")
    return ReportTable("confusion", caption, [*_keys(shown, predictions), *columns], folded=True)


def _class_table(predictions: Predictions, models: list[str], where: str = "") -> ReportTable:
    real = predictions.target.real_classes
    shown = models[: max(MOST_TABLE_ROWS // len(real), 1)]
    scores = pd.concat([_mean_class_scores(predictions, model).loc[real] for model in shown])
    columns = [
        *_keys(shown, predictions),
        col.counts("Rows", np.tile(predictions.class_counts[real], len(shown))),
        *(col.decimals(name.capitalize(), scores[name], 3) for name in scores),
    ]
    caption = f"Results per class{where}{_per_pass(predictions)}." + col.first_of(len(shown), len(models), "model")
    return ReportTable("classes", caption, columns, folded=len(scores) > col.FOLD_ABOVE)


def _mean_class_scores(predictions: Predictions, model: str) -> pd.DataFrame:
    """Each seed is scored by itself, as in the verdict. The precision of pooled seeds is not their mean precision."""
    seeds = predictions.each_seed(model) if predictions.keys.seed else [predictions]
    return pd.concat([class_scores(each, model) for each in seeds]).groupby(level=0).mean()


def _per_pass(predictions: Predictions) -> str:
    """For a caption: what is counted."""
    weighted = "" if predictions.target.weights is None else ", by weight"
    if predictions.keys.seed:
        return f"{weighted}, averaged over the seeds"
    if len(predictions.rows) > predictions.row_count:
        return f"{weighted}, for one pass over the {predictions.row_count:,} rows (all iterations pooled)"
    return weighted


def _keys(models: list[str], predictions: Predictions) -> list[Column]:
    classes = predictions.target.classes[predictions.target.real_classes].tolist()
    return [
        col.runs_of("Model", [model for model in models for _ in classes]),
        col.words("Class", classes * len(models)),
    ]


# The single rows of one test set on which two models differ.


def disagreements(comparison: Comparison) -> Iterator[Block]:
    predictions = selection.with_classes(comparison)
    if predictions is None or not comparison.evidence.one_test_set or not len(comparison.pairs):
        return
    a, b = selection.top_pair(comparison)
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
    evidence = decision.evidence[0]
    if decision.baseline is None or not evidence.one_test_set or evidence.per_row.target.has_unlabelled:
        return
    predictions, models = evidence.per_row, [decision.baseline, decision.candidate]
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
    lost, corrected = counted(len(rows), noun), np.count_nonzero(before & ~now)
    caption = f"{capital(noun)}s that {decision.candidate} newly gets wrong."
    yield Heading("Newly wrong")
    yield Paragraph([f"{models[1]} gets {lost} wrong that {models[0]} gets right, and corrects {corrected:,}."])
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
