"""The critical-difference diagram."""

from itertools import pairwise

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from scipy.optimize import isotonic_regression

from evalstats.core.arrays import FloatArray
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.plots.canvas import (
    BLUE,
    GREY,
    INK,
    LITERAL,
    canvas,
    characters,
    figure_width,
    line_count,
    line_height,
    wrapped,
)

# Heights are in lines of text, downward from the rank axis.
FIRST_BAR, BAR_GAP = 1.6, 0.7
AXIS_TITLE, RULER = -1.7, -3.5
LABEL_SHARE = 0.3  # of the width, on each side


def critical_difference(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Plot the models' mean ranks as a critical-difference diagram.

    A bar joins each group of models with no significant difference between them.

    Parameters
    ----------
    ranking : Ranking
        What `rank` returned.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"dataset": list("ABCD"), "svm": [0.9, 0.8, 0.7, 0.9], "knn": [0.8, 0.7, 0.8, 0.6]})
    >>> ranking = es.rank(es.read_scores(table, metric="accuracy"))
    >>> es.plots.critical_difference(ranking).figure.savefig("critical_difference.svg")
    """
    with rc_context({"font.size": rcParams["font.size"] * (1 if len(ranking.order) <= 12 else 0.82)}):
        return _diagram(ranking, ax)


def _diagram(ranking: Ranking, ax: Axes | None) -> Axes:
    models, ranks, width = ranking.order, ranking.summary["mean_rank"].to_numpy(), figure_width(ax)
    labels = [_label(model, rank, characters(LABEL_SHARE * width)) for model, rank in zip(models, ranks, strict=True)]
    groups = [[models.index(model) for model in group] for group in ranking.groups if len(group) > 1]
    bar_rows, stems = _bar_rows(groups), _spread(ranks)
    half = (len(models) + 1) // 2
    top = FIRST_BAR + BAR_GAP * (max(bar_rows, default=-1) + 1)
    depths = np.append(_stack(labels[:half], top), _stack(labels[half:][::-1], top)[::-1])
    bottom = max(depth + line_count(label) / 2 for depth, label in zip(depths, labels, strict=True)) + 0.2
    ruler = ranking.critical_difference if ranking.method.uses_critical_difference else 0
    ceiling = RULER - 1.8 if ruler else AXIS_TITLE - 1.3
    ax = canvas(ax, (bottom - ceiling + 0.6) * line_height())
    left, right = (_widest_in_inches(side) / width for side in (labels[:half], labels[half:]))
    ax.set(xlim=_limits(stems, max(len(models), 1 + ruler), left, right), ylim=(bottom, ceiling))
    ax.set_axis_off()
    _rank_axis(ax, ranking)
    if ruler:
        _ruler(ax, ruler)
    elbow = 0.02 * np.ptp(ax.get_xlim())
    for place, (rank, stem, depth, label) in enumerate(zip(ranks, stems, depths, labels, strict=True)):
        edge, side = (stems[0] - elbow, "right") if place < half else (stems[-1] + elbow, "left")
        ax.plot([rank, stem, stem, edge], np.array([0, 0.9, depth, depth]), color=GREY, linewidth=0.7)
        ax.text(edge + np.sign(edge - stem) * elbow / 3, float(depth), label, ha=side, va="center", **LITERAL)
    for group, row in zip(groups, bar_rows, strict=True):
        _bar(ax, group, stems, FIRST_BAR + BAR_GAP * row)
    return ax


def _label(model: str, rank: float, room: int) -> str:
    """The model's name and rank. The rank takes a line of its own if it does not fit after the name."""
    name = wrapped(model, room)
    return name + ("\n" if len(name.rpartition("\n")[2]) + 7 > room else " ") + f"({rank:.2f})"


def _widest_in_inches(labels: list[str]) -> float:
    rows = "\n".join(labels).split("\n")
    return max(text_to_path.get_text_width_height_descent(row, FontProperties(), False)[0] for row in rows) / 72


def _limits(stems: FloatArray, last: float, left: float, right: float) -> tuple[float, float]:
    """The narrowest range that holds the ranks up to `last`, and the labels, which take these shares of the width."""
    starts, ends = [(1, 0.03), (stems[0], left + 0.04)], [(last, 0.03), (stems[-1], right + 0.04)]
    span = max((end - start) / max(1 - before - after, 0.1) for start, before in starts for end, after in ends)
    low = min(start - before * span for start, before in starts)
    return low, low + span


def _stack(labels: list[str], top: float) -> FloatArray:
    heights = np.array([line_count(label) + 0.3 for label in labels])
    return top + heights.cumsum() - heights / 2


def _spread(ranks: FloatArray) -> FloatArray:
    """Where each model's line descends: near its rank, but apart from the others, so that equal ranks stay distinct."""
    steps = np.arange(len(ranks)) * min(0.045 * (len(ranks) - 1), 0.8)
    return np.clip(isotonic_regression(ranks - steps).x, 1, len(ranks) - steps[-1]) + steps


def _bar_rows(groups: list[list[int]]) -> list[int]:
    """The row of each group's bar. Groups that overlap take separate rows."""
    ends: dict[int, int] = {}  # by row, the last model of its latest bar
    rows = []
    for group in groups:
        row = next((row for row, end in ends.items() if end < group[0]), len(ends))
        ends[row] = group[-1]
        rows.append(row)
    return rows


def _bar(ax: Axes, group: list[int], stems: FloatArray, depth: float) -> None:
    dot = min(4.2, 66 / len(stems))
    for adjacent, style, weight in ((True, "solid", dot / 2), (False, "dotted", dot / 4)):
        links = [(stems[one], stems[other]) for one, other in pairwise(group) if (other == one + 1) == adjacent]
        if links:
            starts, ends = zip(*links, strict=True)
            ax.hlines([depth] * len(links), starts, ends, color=BLUE, linestyle=style, linewidth=weight, zorder=3)
    depths = [depth] * len(group)
    ax.plot(stems[group], depths, "o", color=BLUE, markersize=dot, markeredgewidth=0.5, zorder=4, label="_group")


def _rank_axis(ax: Axes, ranking: Ranking) -> None:
    last = len(ranking.order)
    ticks = range(1, last + 1)
    ax.plot([1, last], [0, 0], color=INK, linewidth=0.9)
    ax.vlines(ticks, 0, -0.3, color=INK, linewidth=0.8)
    step = 5 if last <= 40 else 10
    for tick in ticks if last <= 10 else [1, *range(step, last + 1, step)]:
        ax.text(tick, -0.45, str(tick), ha="center", va="bottom")
    ax.text((1 + last) / 2, AXIS_TITLE, f"Mean rank, α = {ranking.alpha:g}", ha="center", va="bottom")


def _ruler(ax: Axes, length: float) -> None:
    """Two models differ where their mean ranks lie further apart than this."""
    ax.plot([1, 1 + length], [RULER, RULER], "|-", color=INK, linewidth=0.9)
    ax.text(1, RULER - 0.4, f"Critical difference (CD) = {length:.2f}", ha="left", va="bottom")
