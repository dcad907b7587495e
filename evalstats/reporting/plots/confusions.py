"""The confusion matrix as a picture."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.inference.arguments import check_model
from evalstats.inference.comparison import Comparison
from evalstats.measuring.description import confusion_matrix, confusions
from evalstats.reporting.plots.arguments import class_predictions
from evalstats.reporting.plots.canvas import canvas
from evalstats.reporting.plots.fitting import characters, figure_width, line_count, line_height, wrapped
from evalstats.reporting.plots.style import BLUE, FAINT, LITERAL, RED, TITLE
from evalstats.reporting.scales import count_writer
from evalstats.reporting.selection import MOST_CLASSES_COUNTED

_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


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
        raise EvalstatsError(f"{model!r} has scores but no labels, so no confusion matrix. Use plots.roc.")
    true_classes = predictions.target.real_classes
    width, classes = figure_width(ax), len(predictions.target.classes)
    names = [wrapped(label, characters(0.3 * width)) for label in predictions.target.classes]
    title = wrapped(model, characters(0.6 * width))
    longest = max(len(line) for name in names for line in name.split("\n"))
    upright = longest <= max(characters(0.62 * width) // classes - 1, 2)
    margins = (4 + line_count(title) + (max(map(line_count, names)) if upright else 0.45 * longest)) * line_height()
    cell = (3 if classes <= MOST_CLASSES_COUNTED else 1.8) * line_height()
    ax = canvas(ax, margins + min(0.8 * width, classes * cell))
    if classes <= MOST_CLASSES_COUNTED:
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
