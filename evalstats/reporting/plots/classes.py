"""Figures made from each row's prediction: confusion matrices and curves."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics import class_counts
from evalstats.core.metrics.curves import orderings
from evalstats.core.predictions import Predictions
from evalstats.inference.arguments import check_model
from evalstats.inference.comparison import Comparison
from evalstats.reporting.plots.canvas import (
    BLUE,
    COLOURS,
    FAINT,
    GREY,
    LITERAL,
    RED,
    canvas,
    figure_width,
    label_width,
    legend,
    line_count,
    line_height,
    wrapped,
)
from evalstats.reporting.selection import MOST_CURVES

MOST_POINTS = 400
_DASHES = ("-", "--", "-.", (0, (1, 1)), (0, (6, 1)), (0, (3, 1, 1, 1, 1, 1)))
Points = Callable[[FloatArray, FloatArray], tuple[FloatArray, FloatArray]]


def confusion(comparison: Comparison, model: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot one model's confusion matrix.

    A square's area is its share of the true class's rows.

    Parameters
    ----------
    comparison : Comparison
        What `compare` rerotation, for a run or a prediction table with labels.
    model : str, optional
        The model to plot. By default the best.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"truth": [0, 0, 1, 1] * 20, "old": [0, 1, 1, 0] * 20, "new": [0, 1, 1, 1] * 20})
    >>> comparison = es.compare(es.read_predictions(table, truth="truth"))
    >>> es.plots.confusion(comparison, "old").figure.savefig("confusion.svg")
    """
    predictions, model = _predictions(comparison), comparison.order[0] if model is None else model
    check_model(model, comparison.order)
    if predictions.by_model[model].labels is None:
        raise EvalstatsError(f"{model!r} has scores but no labels, so no confusion matrix. Use plots.roc.")
    counts = class_counts.confusion(predictions.truth, predictions.by_model[model])
    names = [wrapped(label, 24) for label in predictions.truth.classes]
    ax = canvas(ax, min(figure_width(ax), (8 + 2 * len(names)) * line_height()) * 0.92)
    true, predicted = np.nonzero(counts)
    half = 0.46 * np.sqrt(counts[true, predicted] / counts.sum(axis=1)[true])
    corners = np.column_stack([predicted, true])[:, None] + half[:, None, None] * [[-1, -1], [1, -1], [1, 1], [-1, 1]]
    ax.add_collection(PolyCollection(list(corners), facecolors=np.where(true == predicted, BLUE, RED), linewidths=0))
    size = "small" if len(names) <= 30 else "xx-small"
    rotation = 90 if max(map(len, names)) > 2 else 0
    ax.set_xticks(range(len(names)), names, rotation=rotation, fontsize=size, **LITERAL)
    ax.set_yticks(range(len(names)), names, fontsize=size, **LITERAL)
    ax.tick_params(length=0)
    ax.grid(color=FAINT, linewidth=0.4)
    ax.set(
        xlim=(-0.5, len(names) - 0.5), ylim=(len(names) - 0.5, -0.5), xlabel="Predicted", ylabel="True", aspect="equal"
    )
    return ax


def roc(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Plot the ROC curves of the best models that have class scores.

    With more than two classes, a curve is the mean of each class's curve against the rest.

    Parameters
    ----------
    comparison : Comparison
        What `compare` rerotation, for a run or a prediction table with class scores.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"truth": [0, 0, 1, 1] * 20, "forest": [0.1, 0.6, 0.4, 0.9] * 20})
    >>> comparison = es.compare(es.read_predictions(table, truth="truth"), metric="roc_auc")
    >>> es.plots.roc(comparison).figure.savefig("roc.svg")
    """

    def points(true_positives: FloatArray, false_positives: FloatArray) -> tuple[FloatArray, FloatArray]:
        return np.append(0, false_positives / false_positives[-1]), np.append(0, true_positives / true_positives[-1])

    ax = _curves(comparison, ax, points)
    ax.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.8)
    ax.set(xlabel="False positive rate", ylabel="True positive rate")
    return ax


def precision_recall(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Plot precision against recall for the best models that have class scores.

    The curves are steps, so that the area under one is its average precision.

    Parameters
    ----------
    comparison : Comparison
        What `compare` rerotation, for a run or a prediction table with class scores.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"truth": [0, 0, 1, 1] * 20, "forest": [0.1, 0.6, 0.4, 0.9] * 20})
    >>> comparison = es.compare(es.read_predictions(table, truth="truth"), metric="roc_auc")
    >>> es.plots.precision_recall(comparison).figure.savefig("precision_recall.svg")
    """

    def points(true_positives: FloatArray, false_positives: FloatArray) -> tuple[FloatArray, FloatArray]:
        return np.append(0, np.repeat(true_positives / true_positives[-1], 2)[:-1]), np.repeat(
            true_positives / (true_positives + false_positives), 2
        )

    ax, target = _curves(comparison, ax, points), _predictions(comparison).target
    shares = target.counts / len(target.codes)
    ax.axhline(
        shares[target.scored_class] if len(shares) == 2 else shares.mean(), linestyle=":", color=GREY, linewidth=0.8
    )
    ax.set(xlabel="Recall", ylabel="Precision")
    return ax


def _curves(comparison: Comparison, ax: Axes | None, points: Points) -> Axes:
    predictions = _predictions(comparison)
    models = [model for model in comparison.order if predictions.by_model[model].scores is not None][:MOST_CURVES]
    if not models or not predictions.class_counts.all():
        raise EvalstatsError("Curves need class scores, and test rows of every class. Use plots.confusion.")
    labels = [wrapped(model, int(0.75 * label_width(ax))) for model in models]
    ax = canvas(ax, max(0.55 * figure_width(ax), 1.3 * line_height() * sum(map(line_count, labels))))
    handles = []
    for model, colour, dashes in zip(models, COLOURS, _DASHES, strict=False):
        levels = [rows.levels() for rows in orderings(predictions.truth, predictions.by_model[model])]
        curves = [points(each.positives.cumsum(), each.negatives.cumsum()) for each in levels]
        x, y = curves[0]
        if len(curves) > 1 or len(x) > MOST_POINTS:
            x = np.linspace(0, 1, MOST_POINTS)
            y = np.mean([np.interp(x, *curve) for curve in curves], axis=0)
        handles += ax.plot(x, y, color=colour, linestyle=dashes, linewidth=1.4)
    legend(ax, handles, labels, loc="upper left", bbox_to_anchor=(1, 1))
    ax.grid(color=FAINT)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return ax


def _predictions(comparison: Comparison) -> Predictions:
    if comparison.evidence.predictions is None:
        raise EvalstatsError("This plot needs each row's prediction. Compare a Run or a prediction table.")
    return comparison.evidence.predictions
