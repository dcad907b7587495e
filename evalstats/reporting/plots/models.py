"""Figures of each model's own scores: with intervals, by strategy, by iteration, and against the time to fit."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from evalstats.core.errors import EvalstatsError
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.reporting import selection
from evalstats.reporting.labels import iteration_noun, strategy_names
from evalstats.reporting.plots.canvas import (
    BLUE,
    COLOURS,
    FAINT,
    GREY,
    INK,
    LITERAL,
    MARKERS,
    RED,
    SKY,
    canvas,
    characters,
    choose_pair,
    label_width,
    labelled_rows,
    legend,
    line_height,
    score_label,
    wrapped,
    wrapped_legend,
)


def scores(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Plot each model's mean score with its confidence interval.

    Dots are the single iterations or seeds. A dashed line is the majority class's score, where that is known.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned.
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
    >>> es.plots.scores(comparison).figure.savefig("scores.svg")
    """
    evidence, scale = comparison.evidence, scale_of(comparison)
    summary = comparison.summary.loc[comparison.order[: selection.figure_rows(comparison)]] * scale.factor
    majority = comparison.majority_score
    labels = [wrapped(model, label_width(ax)) for model in summary.index]
    ax, rows = labelled_rows(ax, labels, least=1.4, extra=0 if majority is None else 1.5)
    dots = []
    for model, row in zip(summary.index, rows, strict=True):
        values = np.sort(evidence.values[model]) * scale.factor
        if selection.has_iterations(evidence):
            values = values[np.linspace(0, len(values) - 1, min(len(values), selection.MOST_DOTS)).round().astype(int)]
            jitter = np.arange(len(values)) * 0.618 % 1 - 0.5  # the golden ratio spreads the dots evenly
            dots.append([values, row + 1.3 * jitter])
    if dots:
        ax.plot(*np.hstack(dots), "o", color=SKY, markersize=2.8, markeredgewidth=0, alpha=0.75)
    ax.hlines(rows, summary["ci_low"], summary["ci_high"], color=INK, linewidth=1.5, zorder=3)
    ax.plot(summary["mean"], rows, "D", color=INK, markersize=4.5, zorder=4)
    if majority is not None:
        _majority_line(ax, majority * scale.factor, f"majority class {scale.score(majority)}")
    ax.set_xlabel(score_label(comparison, label_width(ax) + 8), **LITERAL)
    return ax


def strategies(comparisons: Sequence[Comparison], *, ax: Axes | None = None) -> Axes:
    """Plot the same models' scores under several resampling strategies.

    A line is the confidence interval, and a shaded bar the textbook's t interval.

    Parameters
    ----------
    comparisons : sequence of Comparison
        A comparison of the same models for each strategy.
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
    >>> X, y = load_iris(return_X_y=True)
    >>> runs = [es.evaluate({"bayes": GaussianNB()}, X, y, strategy=each) for each in (es.Holdout(), es.KFold(3))]
    >>> es.plots.strategies([es.compare(run) for run in runs]).figure.savefig("strategies.svg")
    """
    main = selection.main_comparison(comparisons)
    models, factor = main.order[: selection.MOST_SIDE_BY_SIDE], scale_of(main).factor
    names = strategy_names(comparisons)
    columns = 3 if max(map(len, names)) < 16 else 1
    labels = [wrapped(model, label_width(ax)) for model in models]
    ax, rows = labelled_rows(ax, labels, least=0.62 * len(names), extra=1.4 * ceil(len(names) / columns))
    handles = []
    for number, comparison in enumerate(comparisons):
        summary, colour = comparison.summary.loc[models] * factor, COLOURS[number % len(COLOURS)]
        places = rows + 0.6 * (number - (len(names) - 1) / 2)
        ax.hlines(places, summary["t_low"], summary["t_high"], color=colour, linewidth=6, alpha=0.3)
        ax.hlines(places, summary["ci_low"], summary["ci_high"], color=colour, linewidth=1.3)
        handles += ax.plot(summary["mean"], places, MARKERS[number % len(MARKERS)], color=colour, markersize=4.5)
    ax.set_yticks((rows[1:] + rows[:-1]) / 2, minor=True)
    ax.tick_params(axis="y", which="minor", length=0)
    ax.grid(axis="y", which="minor", color=GREY, linewidth=0.4)
    legend(ax, handles, names, columns, right=True)
    ax.set_xlabel(score_label(main, label_width(ax) + 8), **LITERAL)
    return ax


def _majority_line(ax: Axes, position: float, label: str) -> None:
    """Draw the majority class's score. If it is far from the models' scores, it is drawn at the edge as off scale."""
    left, right = ax.get_xlim()
    span = right - left
    if not left - span <= position <= right + span:
        position = right + 0.05 * span if position > right else left - 0.05 * span
        label += " (off scale)"
    ax.axvline(position, color=RED, linestyle="--", linewidth=1)
    ax.set_xlim(min(left, position - 0.02 * span), max(right, position + 0.02 * span))
    share = (position - ax.get_xlim()[0]) / np.ptp(ax.get_xlim())
    side = "left" if share < 0.25 else "right" if share > 0.75 else "center"
    ax.text(position, 1.01, label, transform=ax.get_xaxis_transform(), ha=side, va="bottom", color=RED, size="small")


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
    if not selection.is_paired(evidence):
        raise EvalstatsError(
            "These results have no paired iterations. Use plots.scores.", code="needs_paired_iterations"
        )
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
    """Plot each model's score, with its confidence interval, against the time that one fit takes.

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
        raise EvalstatsError("Only a run knows its fit times. Compare what evaluate returned.", code="needs_run")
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
