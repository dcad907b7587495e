"""What the rows' classes show: curves, confusions and results by class."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalstats.core.numbers import level
from evalstats.core.predictions import Predictions
from evalstats.inference.compare.comparison import Comparison
from evalstats.measuring.description import class_scores, confusion_matrix
from evalstats.reporting import selection
from evalstats.reporting.document import Block, Column, Figure, Heading, ReportTable
from evalstats.reporting.labels import count_writer
from evalstats.reporting.sections import columns as col
from evalstats.reporting.selection import MOST_BANDS, MOST_CLASSES_COUNTED, MOST_CURVES, top_pair

MOST_CLASSES_DRAWN = 60
MOST_TABLE_ROWS = 100


def class_sections(comparison: Comparison) -> Iterator[Block]:
    predictions = selection.with_classes(comparison)
    if predictions is None:
        return
    if len(predictions.target.classes) <= MOST_CLASSES_DRAWN and (scored := selection.scored_models(comparison)):
        yield Heading("Curves")
        yield from _curves(comparison, predictions, scored)
    if labelled := selection.labelled_models(comparison):
        yield Heading("Classes")
        yield from _confusion_figures(comparison, predictions, labelled)
        yield _class_table(predictions, labelled)
        if len(labelled) > 2 and len(predictions.target.classes) <= MOST_CLASSES_COUNTED:
            yield _confusion_table(predictions, labelled)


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
    remark = f"The dotted line is chance.{weighted}{col.first_of(MOST_CURVES, len(scored), 'model')}"
    yield Figure("roc", f"ROC curves {which}. {remark}", "roc", comparison, small=True)
    caption = f"Precision against recall {which}. {remark}"
    yield Figure("precision-recall", caption, "precision_recall", comparison, small=True)
    if calibrated := selection.calibrated_models(comparison):
        caption = (
            f"Calibration, with {level(comparison.alpha)} bands. Above the "
            f"dotted line a model's probabilities are too low, "
            f"and below it too high.{weighted}{col.first_of(MOST_BANDS, len(calibrated), 'model')}"
        )
        yield Figure("calibration", caption, "calibration", comparison, small=True)
    if risks := selection.risk_models(comparison):
        caption = (
            f"Decision curves: the net benefit of treating a row as class {target.classes[target.scored_class]} from "
            "each probability on. A model is of use where it lies above both treating all rows (dotted) and none "
            f"(zero).{weighted}{col.first_of(MOST_CURVES, len(risks), 'model')}"
        )
        yield Figure("decision-curve", caption, "decision_curve", comparison, small=True)


def _confusion_figures(comparison: Comparison, predictions: Predictions, labelled: list[str]) -> Iterator[Figure]:
    classes = len(predictions.target.classes)
    if classes > MOST_CLASSES_DRAWN:
        return
    leaders = [model for model in top_pair(comparison) if model in labelled] if len(comparison.pairs) else []
    key = "Percentages are of the true class."
    if classes > MOST_CLASSES_COUNTED:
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


def _class_table(predictions: Predictions, models: list[str]) -> ReportTable:
    real = predictions.target.real_classes
    shown = models[: max(MOST_TABLE_ROWS // len(real), 1)]
    scores = pd.concat([_mean_class_scores(predictions, model).loc[real] for model in shown])
    columns = [
        *_keys(shown, predictions),
        col.counts("Rows", np.tile(predictions.class_counts[real], len(shown))),
        *(col.decimals(name.capitalize(), scores[name], 3) for name in scores),
    ]
    caption = f"Results per class{_per_pass(predictions)}." + col.first_of(len(shown), len(models), "model")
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
