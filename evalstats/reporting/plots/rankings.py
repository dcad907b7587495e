"""Figures of models over many data sets: the critical-difference diagram, pairs head to head, and the profile."""

from itertools import pairwise

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from scipy.optimize import isotonic_regression

from evalstats.core.arrays import FloatArray
from evalstats.core.numbers import capital, p_text
from evalstats.inference.pairs import oriented
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.labels import ranking_scale
from evalstats.reporting.plots.canvas import (
    BLUE,
    COLOURS,
    DASHES,
    FAINT,
    GREY,
    INK,
    LITERAL,
    RED,
    canvas,
    characters,
    choose_pair,
    figure_width,
    legend,
    line_count,
    line_height,
    outcome_labels,
    wrapped,
    wrapped_legend,
)
from evalstats.reporting.selection import MOST_CURVES, MOST_IN_A_MATRIX
from evalstats.stats.bayesian_signed_rank import probabilities
from evalstats.stats.ties import tied_differences

# Heights are in lines of text, downward from the rank axis.
FIRST_BAR, BAR_GAP = 1.6, 0.7
AXIS_TITLE, RULER = -1.7, -3.5
LABEL_SHARE = 0.3  # of the width, on each side
SAMPLES_DRAWN = 1500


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


def pair_matrix(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Plot a matrix of the best models' pairs.

    A cell holds the row's mean gain, its wins/ties/losses and the adjusted p-value.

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
    >>> es.plots.pair_matrix(ranking).figure.savefig("pair_matrix.svg")
    """
    scale = ranking_scale(ranking)
    models = [*ranking.order[:MOST_IN_A_MATRIX], ranking.baseline]
    pairs = oriented(ranking)
    pairs = pairs[pairs["a"].isin(models) & pairs["b"].isin(models)]
    rows, columns = ([model for model in ranking.order if model in set(pairs[side])] for side in "ab")
    width = figure_width(ax)
    row_labels = [wrapped(model, characters(0.3 * width)) for model in rows]
    share = 1 - min(0.3, max(map(len, rows)) / characters(width) + 0.03)
    cell_width = characters(share * width / len(columns))
    upright = max(map(len, columns)) > 3 * cell_width
    column_labels = [wrapped(model, 24 if upright else cell_width) for model in columns]
    header = 11 if upright else max(map(line_count, column_labels)) + 1
    ax = canvas(ax, (len(rows) * max(3.2, *map(line_count, row_labels)) + header) * line_height())
    size = "small" if cell_width > 9 else "x-small"
    for pair in pairs.itertuples():
        x, y, significant = columns.index(pair.b), rows.index(pair.a), pair.better in (pair.a, pair.b)
        colour = {pair.a: BLUE, pair.b: RED}.get(pair.better, FAINT)
        shade = (colour, 0.25 if significant else 0.4)
        ax.add_patch(Rectangle((x - 0.48, y - 0.47), 0.96, 0.94, facecolor=shade, linewidth=0))
        record = f"{pair.wins}/{pair.ties}/{pair.losses}"
        gain = scale.number(ranking.collection.metric.sign * pair.difference, signed=True)
        text = f"{gain}\n{record}\n{p_text(pair.p_adjusted, ranking.alpha)}"
        ax.text(x, y, text, ha="center", va="center", fontsize=size, weight="bold" if significant else "normal")
    ax.set_xticks(range(len(columns)), column_labels, rotation=90 if upright else 0, fontsize="small", **LITERAL)
    ax.set_yticks(range(len(rows)), row_labels, fontsize="small", **LITERAL)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    return ax


def pair_scatter(ranking: Ranking, a: str | None = None, b: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot one model's scores against another's, with a mark per data set where both have one.

    Parameters
    ----------
    ranking : Ranking
        What `rank` returned.
    a, b : str, optional
        The two models. By default the pair at the top of the order.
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
    >>> es.plots.pair_scatter(ranking, "svm", "knn").figure.savefig("pair_scatter.svg")
    """
    a, b = choose_pair(ranking, a, b)
    metric, scale, scores = ranking.collection.metric, ranking_scale(ranking), ranking.scores[[a, b]].dropna()
    winner = metric.sign * np.sign(tied_differences(scores[a].to_numpy(), scores[b].to_numpy()))
    side = min(0.85 * figure_width(ax), 20 * line_height())
    room = characters(0.8 * side)
    outcomes = {1: (f"{a} wins", BLUE, "^"), 0: ("ties", GREY, "o"), -1: (f"{b} wins", RED, "v")}
    labels = [wrapped(f"{words}: {np.count_nonzero(winner == sign)}", room) for sign, (words, _, _) in outcomes.items()]
    ax = canvas(ax, side + 1.2 * sum(map(line_count, labels)) * line_height())
    handles = []
    for sign, (_, colour, marker) in outcomes.items():
        points = scores[winner == sign] * scale.factor
        handles += ax.plot(points[b], points[a], marker, color=colour, markersize=4, markeredgewidth=0, alpha=0.85)
    limits = min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1])
    ax.plot(limits, limits, color=GREY, linewidth=0.7, zorder=1)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.grid(color=FAINT)
    ax.set_xlabel(wrapped(f"{b}, {metric.label}{scale.score_unit}", room), **LITERAL)
    ax.set_ylabel(wrapped(f"{a}, {metric.label}{scale.score_unit}", room), **LITERAL)
    legend(ax, handles, labels)
    return ax


def performance_profile(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Plot, for each score, the share of each model's runs that do better than it.

    A run is one seed on one data set, or the mean on a data set that has no seeds. A model whose curve lies above
    another's everywhere reaches every score more often. The bands are pointwise confidence intervals. The six
    models with the best mean ranks are drawn.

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
    >>> es.plots.performance_profile(ranking).figure.savefig("performance_profile.svg")
    """
    metric, scale, models = ranking.collection.metric, ranking_scale(ranking), ranking.order[:MOST_CURVES]
    labels, columns, legend_lines = wrapped_legend(models, ax)
    ax = canvas(ax, (16 + legend_lines) * line_height())
    handles = []
    for model, colour, dashes in zip(models, COLOURS, DASHES, strict=False):
        own = ranking.profile[ranking.profile["model"] == model]
        scores = own["threshold"] * scale.factor
        ax.fill_between(scores, 100 * own["low"], 100 * own["high"], color=colour, alpha=0.1, linewidth=0)
        handles += ax.plot(scores, 100 * own["share"], color=colour, linestyle=dashes, linewidth=1.4)
    ax.set_ylim(-2, 102)
    ax.margins(x=0)
    ax.grid(color=FAINT)
    ax.set_xlabel(wrapped(f"{capital(metric.label)}{scale.score_unit}", characters(0.8 * figure_width(ax))), **LITERAL)
    ax.set_ylabel(f"Runs {'above' if metric.higher_is_better else 'below'} it (%)")
    legend(ax, handles, labels, columns)
    return ax


def simplex(ranking: Ranking, a: str | None = None, b: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot samples of the Bayesian signed-rank posterior between its three outcomes.

    The corners are that `a` is better, that the two are equivalent, and that `b` is better.

    Parameters
    ----------
    ranking : Ranking
        What `rank` returned when given ``rope=``.
    a, b : str, optional
        The two models. By default the pair at the top of the order.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"dataset": list("ABCD"), "svm": [0.9, 0.8, 0.7, 0.9], "knn": [0.8, 0.7, 0.8, 0.6]})
    >>> ranking = es.rank(es.read_scores(table, metric="accuracy"), rope=0.01)
    >>> es.plots.simplex(ranking).figure.savefig("simplex.svg")
    """
    a, b = choose_pair(ranking, a, b)
    samples = ranking.posterior(a, b)
    side = min(0.8 * figure_width(ax), 19 * line_height())
    first, equivalent, second = outcome_labels(
        a, b, tuple(probabilities(samples)), characters(0.47 * figure_width(ax)), "\n"
    )
    below = max(line_count(first), line_count(second)) * line_height() / side
    ax = canvas(ax, side * (0.95 + below) + 3 * line_height())
    corners = np.array([[1, 0], [0.5, 0.866], [0, 0]])
    ax.plot(*(samples[:SAMPLES_DRAWN] @ corners).T, "o", color=BLUE, markersize=1.8, markeredgewidth=0, alpha=0.35)
    ax.fill(*corners.T, fill=False, edgecolor=INK, linewidth=0.8)
    for midpoint in (corners + np.roll(corners, 1, axis=0)) / 2:
        ax.plot(*np.array([corners.mean(axis=0), midpoint]).T, color=GREY, linewidth=0.6)
    ax.text(0.5, 0.89, equivalent, ha="center", va="bottom", **LITERAL)
    ax.text(0.58, -0.03, first, ha="left", va="top", **LITERAL)
    ax.text(0.42, -0.03, second, ha="right", va="top", **LITERAL)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.05 - below, 1.02), aspect="equal")
    ax.set_axis_off()
    return ax
