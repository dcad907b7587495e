"""Figures of the classes: ROC, precision-recall, calibration and decision curves, and the confusion matrix."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.inference.arguments import check_model
from evalstats.inference.compare.comparison import Comparison
from evalstats.measuring import description
from evalstats.measuring.description import Curve, confusion_matrix, confusions
from evalstats.reporting import selection
from evalstats.reporting.labels import count_writer
from evalstats.reporting.plots.canvas import (
    BLUE,
    COLOURS,
    DASHES,
    FAINT,
    GREY,
    LITERAL,
    RED,
    TITLE,
    canvas,
    characters,
    class_predictions,
    figure_width,
    legend,
    line_count,
    line_height,
    wrapped,
    wrapped_legend,
)

_UNIT_RANGE = (-0.02, 1.02)
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def roc(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Plot the ROC curves of the best models that have class scores.

    A curve is the mean over the iterations or seeds and, with more than two classes, over each class against the
    rest. The area under it is the model's ROC AUC.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for a run or a prediction table with class scores.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> risk = np.linspace(0.01, 0.99, 400)
    >>> table = pd.DataFrame({"truth": np.random.default_rng(0).random(400) < risk, "forest": risk})
    >>> comparison = es.compare(es.read_predictions(table, truth="truth"))
    >>> es.plots.roc(comparison).figure.savefig("roc.svg")
    """
    predictions = class_predictions(comparison)
    curves = {model: description.roc_curve(predictions, model) for model in _scored(comparison)}
    ax = _draw(comparison, curves, ax)
    ax.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.8)
    ax.set(xlabel="False positive rate", ylabel="True positive rate", xlim=_UNIT_RANGE, ylim=_UNIT_RANGE)
    return ax


def precision_recall(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Plot precision against recall for the best models that have class scores.

    The curves are averaged as in `roc`. The area under one is the model's average precision.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for a run or a prediction table with class scores.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> risk = np.linspace(0.01, 0.99, 400)
    >>> table = pd.DataFrame({"truth": np.random.default_rng(0).random(400) < risk, "forest": risk})
    >>> comparison = es.compare(es.read_predictions(table, truth="truth"))
    >>> es.plots.precision_recall(comparison).figure.savefig("precision_recall.svg")
    """
    predictions = class_predictions(comparison)
    curves = {model: description.precision_recall_curve(predictions, model) for model in _scored(comparison)}
    ax, shares = _draw(comparison, curves, ax), description.class_shares(predictions)
    chance = (
        shares[predictions.target.scored_class] if len(shares) == 2 else shares[predictions.target.real_classes].mean()
    )
    ax.axhline(chance, linestyle=":", color=GREY, linewidth=0.8)
    ax.set(xlabel="Recall", ylabel="Precision", xlim=_UNIT_RANGE, ylim=_UNIT_RANGE)
    return ax


def calibration(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Plot how often an event happens against the probability that each model gave it, with a band.

    A well-calibrated model follows the diagonal.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for a run or a prediction table with probabilities.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> risk = np.linspace(0.01, 0.99, 400)
    >>> table = pd.DataFrame({"truth": np.random.default_rng(0).random(400) < risk, "forest": risk})
    >>> comparison = es.compare(es.read_predictions(table, truth="truth"))
    >>> es.plots.calibration(comparison).figure.savefig("calibration.svg")
    """
    models = selection.calibrated_models(comparison)[: selection.MOST_BANDS]
    if comparison.calibration is None or not models:
        raise EvalstatsError(
            "A calibration curve needs probabilities, and enough rows of each class. Use plots.roc.",
            code="needs_probabilities",
        )
    tables = {model: comparison.calibration[comparison.calibration["model"] == model] for model in models}
    curves = {model: (own["predicted"].to_numpy(), own["observed"].to_numpy()) for model, own in tables.items()}
    ax = _draw(comparison, curves, ax)
    for line, own in zip(list(ax.lines), tables.values(), strict=False):
        ax.fill_between(own["predicted"], own["low"], own["high"], color=line.get_color(), alpha=0.14, linewidth=0)
        if len(own) <= 20:
            line.set(marker="o", markersize=2.5)
    top = min(1.1 * max(own[["predicted", "observed"]].max(axis=None) for own in tables.values()), 1)
    limits = (-0.02 * top, 1.02 * top)
    ax.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.8)
    ax.set(xlabel="Predicted probability", ylabel="Observed share", xlim=limits, ylim=limits)
    return ax


def decision_curve(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Plot each model's net benefit against the threshold probability.

    Net benefit is true positives per row, less false positives per row times the threshold's odds. A model is of use
    where it lies above both acting on all rows and acting on none.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for a run or a prediction table with probabilities of two classes.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> risk = np.linspace(0.01, 0.99, 400)
    >>> table = pd.DataFrame({"truth": np.random.default_rng(0).random(400) < risk, "forest": risk})
    >>> comparison = es.compare(es.read_predictions(table, truth="truth"))
    >>> es.plots.decision_curve(comparison).figure.savefig("decision_curve.svg")
    """
    predictions, models = class_predictions(comparison), selection.risk_models(comparison)[: selection.MOST_CURVES]
    if not models:
        raise EvalstatsError(
            "A decision curve needs probabilities of two classes. Use plots.roc or plots.confusion.",
            code="needs_probabilities",
        )
    share = description.class_shares(predictions)[predictions.target.scored_class]
    # Nobody waits for near certainty before acting on a rare event.
    thresholds = np.linspace(0, np.clip(10 * share, 0.2, 0.95), 191)
    curves = {model: (thresholds, description.net_benefits(predictions, model, thresholds)) for model in models}
    ax = _draw(comparison, curves, ax)
    ax.plot(thresholds, description.net_benefits_of_all(predictions, thresholds), ":", color=GREY, linewidth=1)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(xlabel="Threshold probability", ylabel="Net benefit", xlim=thresholds[[0, -1]])
    ax.set_ylim(-0.15 * share, 1.05 * share)
    return ax


def _scored(comparison: Comparison) -> list[str]:
    models = selection.scored_models(comparison)[: selection.MOST_CURVES]
    if not models:
        raise EvalstatsError(
            "Curves need class scores, and test rows of every class. Use plots.confusion.", code="needs_scores"
        )
    return models


def _draw(comparison: Comparison, curves: Mapping[str, Curve], ax: Axes | None) -> Axes:
    """A line per model under a legend. A model has the same colour in all figures, as far as the colours go."""
    labels, columns, lines = wrapped_legend(list(curves), ax)
    ax = canvas(ax, min(0.72 * figure_width(ax), 22 * line_height()) + lines * line_height())
    places = _places(comparison.order, list(curves))
    handles: list[Line2D] = []
    for place, curve in zip(places, curves.values(), strict=True):
        handles += ax.plot(*curve, color=COLOURS[place], linestyle=DASHES[place], linewidth=1.3)
    legend(ax, handles, labels, columns)
    ax.grid(color=FAINT)
    return ax


def _places(order: Sequence[str], models: Sequence[str]) -> list[int]:
    places = [order.index(model) for model in models]
    return places if max(places) < len(COLOURS) else list(range(len(models)))


def confusion(comparison: Comparison, model: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot one model's confusion matrix, for one pass over the data.

    Each tested row counts once, or by its weight, however many repeats or seeds predicted it. Up to six classes, a
    cell holds its count and its share of the true class. With more, a square's area is that share.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for a run or a prediction table with labels.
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
    predictions, model = class_predictions(comparison), comparison.order[0] if model is None else model
    check_model(model, comparison.order)
    if predictions.by_model[model].labels is None:
        raise EvalstatsError(
            f"{model!r} has scores but no labels, so no confusion matrix. Use plots.roc.", code="needs_labels"
        )
    true_classes = predictions.target.real_classes
    width, classes = figure_width(ax), len(predictions.target.classes)
    names = [wrapped(label, characters(0.3 * width)) for label in predictions.target.classes]
    title = wrapped(model, characters(0.6 * width))
    longest = max(len(line) for name in names for line in name.split("\n"))
    upright = longest <= max(characters(0.62 * width) // classes - 1, 2)
    margins = (4 + line_count(title) + (max(map(line_count, names)) if upright else 0.45 * longest)) * line_height()
    cell = (3 if classes <= selection.MOST_CLASSES_COUNTED else 1.8) * line_height()
    ax = canvas(ax, margins + min(0.8 * width, classes * cell))
    if classes <= selection.MOST_CLASSES_COUNTED:
        _shaded_cells(ax, confusion_matrix(predictions, model)[true_classes], true_classes)
    else:
        _squares(ax, *confusions(predictions, model), true_classes)
    size = "medium" if classes <= 30 else "xx-small"
    ax.set_xticks(range(classes), names, rotation=0 if upright else 90, fontsize=size, **LITERAL)
    ax.set_yticks(range(len(true_classes)), [names[label] for label in true_classes], fontsize=size, **LITERAL)
    ax.tick_params(length=0)
    ax.set_title(title, **TITLE)
    ax.set(xlim=(-0.5, classes - 0.5), ylim=(len(true_classes) - 0.5, -0.5))
    ax.set(xlabel="Predicted class", ylabel="True class")
    return ax


def _shaded_cells(ax: Axes, counts: FloatArray, true_classes: list[int]) -> None:
    right = np.eye(counts.shape[1], dtype=bool)[true_classes]
    totals = counts.sum(axis=1, keepdims=True)
    shares = counts / np.where(totals > 0, totals, 1)
    true, predicted = np.indices(counts.shape).reshape(2, -1)
    colours = to_rgba_array(list(np.where(right[true, predicted], BLUE, RED)), 0.03 + 0.5 * shares.ravel() ** 0.7)
    corners = np.column_stack([predicted, true])[:, None] + 0.48 * _SQUARE
    ax.add_collection(PolyCollection(list(corners), facecolors=colours, linewidths=0))
    write, size = count_writer(counts), "medium" if len(counts) <= 3 else "small"
    for row, column in zip(true, predicted, strict=True):
        text = f"{write(counts[row, column])}\n{shares[row, column]:.1%}" if counts[row, column] else "0"
        ax.text(column, row, text, ha="center", va="center", fontsize=size)
    ax.spines[:].set_visible(False)


def _squares(ax: Axes, true: IntArray, predicted: IntArray, counts: FloatArray, true_classes: list[int]) -> None:
    true, predicted, counts = true[counts > 0], predicted[counts > 0], counts[counts > 0]
    half_sides = 0.46 * np.sqrt(counts / np.bincount(true, counts)[true])
    centres = np.column_stack([predicted, np.searchsorted(true_classes, true)])
    corners = centres[:, None] + half_sides[:, None, None] * _SQUARE
    ax.add_collection(PolyCollection(list(corners), facecolors=np.where(true == predicted, BLUE, RED), linewidths=0))
    ax.grid(color=FAINT, linewidth=0.4)
    ax.set_aspect("equal")
