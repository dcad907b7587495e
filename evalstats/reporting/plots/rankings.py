"""Figures of models over many data sets. The critical-difference diagram has a file of its own."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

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

SAMPLES_DRAWN = 1500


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
