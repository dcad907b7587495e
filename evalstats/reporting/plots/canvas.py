"""What all figures share: colours, axes, legends, fitting text to their size, and checking their arguments."""

import re
from collections.abc import Sequence
from math import ceil
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.numbers import capital, chance
from evalstats.core.predictions import Predictions
from evalstats.inference.arguments import check_model
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.escaping import printable
from evalstats.reporting.labels import short_label
from evalstats.reporting.selection import top_pair, with_classes

# From Okabe and Ito's palette for colour-blind readers. Shape or fill always repeats what colour says.
BLUE, RED, GREEN, ORANGE, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
INK, GREY, FAINT = "#1c2128", "#6b7280", "#e3e6ea"
COLOURS = (BLUE, RED, GREEN, ORANGE, PINK, SKY)
MARKERS = "os^DvXP<>p"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # or a name with $ would be read as mathematics
DASHES = ("-", "--", "-.", (0, (1, 1)), (0, (6, 1)), (0, (3, 1, 1, 1, 1, 1)))
TITLE: dict[str, Any] = {"fontsize": "medium", "fontweight": "bold", **LITERAL}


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


# Fitting text to the size of a figure.


def line_height() -> float:
    """In inches."""
    return float(mpl.rcParams["font.size"]) * 1.25 / 72


def figure_width(ax: Axes | None) -> float:
    return float(mpl.rcParams["figure.figsize"][0]) if ax is None else ax.figure.bbox.width / ax.figure.dpi


def characters(inches: float) -> int:
    """About how many characters fit in this width."""
    return max(int(inches / (0.47 * line_height())), 6)


def wrapped(text: object, width: int) -> str:
    """The text in lines of at most `width` characters. A longer word breaks after its punctuation if it can."""
    rows = [""]
    for word in re.findall(r"\S+ *| +", printable(str(text))):
        whole = len(word.rstrip()) <= width
        for piece in [word] if whole else re.findall(rf"[^\W_]{{1,{width - 1}}}[\W_]?|.", word):
            if rows[-1] and len(rows[-1] + piece.rstrip()) > width:
                rows.append("")
            rows[-1] += piece
    return "\n".join(row.rstrip() for row in rows)


def line_count(text: str) -> int:
    return text.count("\n") + 1


def label_width(ax: Axes | None) -> int:
    return characters(0.46 * figure_width(ax))


def outcome_labels(a: str, b: str, chances: tuple[float, ...], width: int, between: str = " ") -> list[str]:
    """The three outcomes of a Bayesian test, each with its probability."""
    names = (f"{a} better:", "equivalent:", f"{b} better:")
    return [f"{wrapped(name, width)}{between}{chance(each)}" for name, each in zip(names, chances, strict=True)]


def score_label(comparison: Comparison, width: int) -> str:
    metric, unit = comparison.evidence.metric, scale_of(comparison).score_unit
    label = f"{capital(short_label(metric))}{unit},"
    direction = "higher is better" if metric.higher_is_better else "lower is better"
    between = " " if len(label) + len(direction) < width else "\n"
    return f"{wrapped(label, width)}{between}{direction}"


# What a plot needs of a result, or the error that says why it cannot be drawn.


def class_predictions(comparison: Comparison) -> Predictions:
    predictions = with_classes(comparison)
    if predictions is None:
        raise EvalstatsError(
            "This plot needs each row's class and prediction, on one data set. Compare a Run or a prediction table, "
            "and choose one of several data sets with dataset=.",
            code="needs_class_predictions",
        )
    return predictions


def choose_pair(result: Comparison | Ranking, a: str | None, b: str | None) -> tuple[str, str]:
    """The named pair, or the one at the top."""
    if a is None and b is None and len(result.pairs):
        return top_pair(result)
    if a is None or b is None or a == b:
        raise EvalstatsError("This plot is of two models. Name both, as a= and b=.", code="needs_two_models")
    for model in (a, b):
        check_model(model, result.order)
    return a, b
