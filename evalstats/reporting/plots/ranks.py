"""Figures of each model's scores over many data sets."""

from matplotlib.axes import Axes

from evalstats.core.numbers import capital
from evalstats.inference.ranking import Ranking
from evalstats.reporting.plots.canvas import canvas, legend, wrapped_legend
from evalstats.reporting.plots.fitting import characters, figure_width, line_height, wrapped
from evalstats.reporting.plots.style import COLOURS, DASHES, FAINT, LITERAL
from evalstats.reporting.scales import ranking_scale
from evalstats.reporting.selection import MOST_CURVES


def performance_profile(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Plot, for each score, the share of each model's runs that do better than it.

    A run is one seed on one data set, or the mean on a data set that has no seeds. A model whose curve lies above
    another's everywhere reaches every score more often. Bands are intervals for one score at a time. The six models
    with the best mean ranks are drawn.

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
