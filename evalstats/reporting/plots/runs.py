"""Figures of a run's single iterations, and of what they cost."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from evalstats.core.errors import EvalstatsError
from evalstats.inference.comparison import Comparison
from evalstats.inference.headline import scale_of
from evalstats.reporting import selection
from evalstats.reporting.labels import iteration_noun
from evalstats.reporting.plots.arguments import choose_pair
from evalstats.reporting.plots.canvas import canvas, legend, wrapped_legend
from evalstats.reporting.plots.fitting import characters, line_height, score_label
from evalstats.reporting.plots.style import BLUE, COLOURS, FAINT, LITERAL, MARKERS, RED
from evalstats.reporting.selection import is_paired


def iterations(comparison: Comparison, a: str | None = None, b: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot two models' scores in each iteration, joined by a line in the colour of the one that did better.

    Both models had the same training and test rows in an iteration, so the lines are what a paired test looks at.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for several splits or for paired seeds.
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
    >>> comparison = es.compare(es.read_scores(scores, metric="accuracy", folds=5))
    >>> es.plots.iterations(comparison).figure.savefig("iterations.svg")
    """
    a, b = choose_pair(comparison, a, b)
    evidence, factor = comparison.evidence, scale_of(comparison).factor
    if not is_paired(evidence):
        raise EvalstatsError("These results have no paired iterations. Use plots.scores.")
    first, second = (evidence.all_values[model][: selection.MOST_DOTS] * factor for model in (a, b))
    labels, columns, lines = wrapped_legend([a, b], ax)
    ax = canvas(ax, (14 + lines) * line_height())
    places, size = np.arange(len(first)), 4.5 if len(first) <= 40 else 2.5
    colours = np.where(evidence.metric.sign * (first - second) > 0, BLUE, RED)
    ax.vlines(places, first, second, colors=list(colours), linewidth=1.2, alpha=0.6)
    hollow = ax.plot(places, second, "s", color=RED, markerfacecolor="white", markersize=size + 0.5)
    filled = ax.plot(places, first, "o", color=BLUE, markersize=size)
    legend(ax, filled + hollow, labels, columns)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.grid(axis="y", color=FAINT)
    ax.set_xlabel(iteration_noun(evidence).capitalize())
    ax.set_ylabel(score_label(comparison, characters(12 * line_height())), **LITERAL)
    return ax


def fit_times(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Plot each model's score, with its interval, against the time that one fit takes.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for a run.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> run = es.evaluate({"bayes": GaussianNB()}, *load_iris(return_X_y=True), strategy=es.KFold(3))
    >>> es.plots.fit_times(es.compare(run)).figure.savefig("fit_times.svg")
    """
    fitting = comparison.evidence.results.fitting
    if fitting is None:
        raise EvalstatsError("Only a run knows its fit times. Compare what evaluate returned.")
    summary = comparison.summary.loc[comparison.order[: selection.MOST_SIDE_BY_SIDE]] * scale_of(comparison).factor
    seconds = np.array([fitting.by_model[model].seconds.mean() for model in summary.index]).clip(1e-6)
    labels, columns, lines = wrapped_legend(list(summary.index), ax)
    ax, handles = canvas(ax, (14 + lines) * line_height()), []
    for place, (time, (_, own)) in enumerate(zip(seconds, summary.iterrows(), strict=True)):
        colour = COLOURS[place % len(COLOURS)]
        ax.vlines(time, own["ci_low"], own["ci_high"], color=colour, linewidth=1.3)
        handles += ax.plot(time, own["mean"], MARKERS[place], color=colour)
    legend(ax, handles, labels, columns)
    shortest, longest = np.log10([seconds.min() / 1.2, seconds.max() * 1.2])
    ax.set(xscale="log", xlim=(10 ** np.floor(shortest), 10 ** np.ceil(longest)))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda time, _: f"{time:,g} s" if time >= 1 else f"{1000 * time:g} ms"))
    ax.minorticks_off()
    ax.grid(color=FAINT)
    ax.set_xlabel("Time per fit")
    ax.set_ylabel(score_label(comparison, characters(12 * line_height())), **LITERAL)
    return ax
