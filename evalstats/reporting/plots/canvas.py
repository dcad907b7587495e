"""The axes and legends that all figures share."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evalstats.core.arrays import FloatArray
from evalstats.reporting.plots.fitting import characters, figure_width, line_count, line_height, wrapped
from evalstats.reporting.plots.style import FAINT, LITERAL


def canvas(ax: Axes | None, height: float) -> Axes:
    """The caller's axes, or new ones on a figure that pyplot does not manage."""
    if ax is None:
        ax = Figure((figure_width(None), height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def labelled_rows(
    ax: Axes | None, labels: Sequence[str], least: float = 1, extra: float = 0
) -> tuple[Axes, FloatArray]:
    """Axes with a row per label, from the top down, and the rows' positions. Sizes are in lines of text."""
    heights = np.array([max(line_count(label), least) + 0.8 for label in labels])
    positions = heights.cumsum() - heights / 2
    ax = canvas(ax, (heights.sum() + 4.2 + extra) * line_height())
    ax.set_yticks(positions, labels, **LITERAL)
    ax.set_ylim(heights.sum(), 0)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x", color=FAINT)
    ax.locator_params(axis="x", nbins=6)
    return ax, positions


def legend(ax: Axes, handles: Sequence[Artist], labels: Sequence[str], columns: int = 1, right: bool = False) -> None:
    """Above the axes. At the right, it can reach over the labels of their rows."""
    # The text goes in afterwards, because matplotlib drops a label that begins with an underscore.
    box = ax.legend(
        handles,
        ["label"] * len(labels),
        loc="lower right" if right else "lower left",
        bbox_to_anchor=(1 if right else 0, 1),
        ncols=columns,
        frameon=False,
        borderaxespad=0,
        columnspacing=0.6 if right else 1,
        handletextpad=0 if right else 0.4,
        labelspacing=0.3,
    )
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, **LITERAL)


def wrapped_legend(names: Sequence[str], ax: Axes | None) -> tuple[list[str], int, float]:
    """For `legend`: the labels, how many fit side by side, and the height in lines of text."""
    width = figure_width(ax)
    labels = [wrapped(name, characters(0.7 * width)) for name in names]
    columns = max(characters(0.85 * width) // (max(map(len, labels)) + 6), 1)
    return labels, columns, 1.2 * ceil(sum(map(line_count, labels)) / columns)
