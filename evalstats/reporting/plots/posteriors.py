"""Figures of the Bayesian tests."""

import numpy as np
from matplotlib.axes import Axes

from evalstats.core.errors import EvalstatsError
from evalstats.core.numbers import chance
from evalstats.inference.comparison import Comparison
from evalstats.inference.headline import scale_of
from evalstats.inference.ranking import Ranking
from evalstats.reporting.plots.arguments import choose_pair
from evalstats.reporting.plots.canvas import canvas, legend
from evalstats.reporting.plots.fitting import characters, figure_width, line_count, line_height, wrapped
from evalstats.reporting.plots.style import BLUE, GREY, INK, LITERAL, RED
from evalstats.stats.bayesian_signed_rank import probabilities
from evalstats.stats.estimate import rope_probabilities

SAMPLES_DRAWN = 1500


def posterior(comparison: Comparison, a: str | None = None, b: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the posterior of how much better `a` is than `b`, split by the region of practical equivalence.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned when given ``rope=``.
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
    >>> scores = {"forest": [0.91, 0.88, 0.93, 0.86, 0.90], "knn": [0.88, 0.87, 0.89, 0.87, 0.85]}
    >>> comparison = es.compare(es.read_scores(scores, metric="accuracy", folds=5), rope=0.01)
    >>> es.plots.posterior(comparison).figure.savefig("posterior.svg")
    """
    a, b = choose_pair(comparison, a, b)
    metric, scale, rope = comparison.evidence.metric, scale_of(comparison), comparison.rope
    if rope is None or comparison.test is None:
        raise EvalstatsError("This comparison has no posterior. Pass rope= to compare, on a design that allows a test.")
    pair = (a, b) if metric.higher_is_better else (b, a)
    estimate = comparison.method.difference(*pair)
    low, high = estimate.bounds(0.002)
    if not low < high:
        raise EvalstatsError(
            f"The difference between {a!r} and {b!r} never varies, so it has no posterior. Pick another pair."
        )
    edges = np.linspace(low, high, 241)
    x, density = (edges[1:] + edges[:-1]) / 2, np.diff([estimate.below(edge) for edge in edges])
    labels = _outcomes(a, b, rope_probabilities(estimate, rope), characters(0.85 * figure_width(ax)))
    ax = canvas(ax, (10 + 1.2 * sum(map(line_count, labels))) * line_height())
    regions = ((x >= rope, BLUE, ""), (abs(x) <= rope + x[1] - x[0], GREY, ""), (x <= -rope, RED, "///"))
    handles = [
        ax.fill_between(
            x * scale.factor, density, where=list(where), facecolor=(colour, 0.45), linewidth=0, hatch=hatch
        )
        for where, colour, hatch in regions
    ]
    ax.plot(x * scale.factor, density, color=INK, linewidth=1)
    ax.axvspan(-rope * scale.factor, rope * scale.factor, color=GREY, alpha=0.12, linewidth=0)
    ax.set(yticks=[], ylim=(0, None))
    ax.spines["left"].set_visible(False)
    ax.set_xlabel(f"Advantage in {metric.label}{scale.gap_unit}", **LITERAL)
    legend(ax, handles, labels)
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
    first, equivalent, second = _outcomes(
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


def _outcomes(a: str, b: str, chances: tuple[float, ...], width: int, between: str = " ") -> list[str]:
    names = (f"{a} better:", "equivalent:", f"{b} better:")
    return [f"{wrapped(name, width)}{between}{chance(each)}" for name, each in zip(names, chances, strict=True)]
