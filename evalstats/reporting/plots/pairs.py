"""Figures of models head to head over data sets."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from evalstats.core.numbers import p_text
from evalstats.inference.pairs import oriented
from evalstats.inference.ranking import Ranking
from evalstats.reporting.plots.arguments import choose_pair
from evalstats.reporting.plots.canvas import canvas, legend
from evalstats.reporting.plots.fitting import characters, figure_width, line_count, line_height, wrapped
from evalstats.reporting.plots.style import BLUE, FAINT, GREY, LITERAL, RED
from evalstats.reporting.scales import ranking_scale
from evalstats.reporting.selection import MOST_IN_A_MATRIX
from evalstats.stats.ties import tied_differences


def pair_matrix(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Plot a matrix of the best models' pairs.

    A cell holds the row's mean advantage, its wins/ties/losses and the adjusted p-value.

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
        advantage = scale.number(ranking.collection.metric.sign * pair.difference, signed=True)
        text = f"{advantage}\n{record}\n{p_text(pair.p_adjusted, ranking.alpha)}"
        ax.text(x, y, text, ha="center", va="center", fontsize=size, weight="bold" if significant else "normal")
    ax.set_xticks(range(len(columns)), column_labels, rotation=90 if upright else 0, fontsize="small", **LITERAL)
    ax.set_yticks(range(len(rows)), row_labels, fontsize="small", **LITERAL)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    return ax


def pair_scatter(ranking: Ranking, a: str | None = None, b: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot one model's scores against another's, with a mark per data set.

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
    metric, scale, scores = ranking.collection.metric, ranking_scale(ranking), ranking.scores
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
