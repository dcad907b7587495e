"""Figures with a row per model: its score and interval."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes

from evalstats.inference.comparison import Comparison
from evalstats.inference.headline import scale_of
from evalstats.reporting import selection
from evalstats.reporting.labels import strategy_names
from evalstats.reporting.plots.canvas import labelled_rows, legend
from evalstats.reporting.plots.fitting import label_width, score_label, wrapped
from evalstats.reporting.plots.style import COLOURS, GREY, INK, LITERAL, MARKERS, RED, SKY
from evalstats.reporting.selection import has_iterations


def scores(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Plot each model's mean score with its interval.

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
        if has_iterations(evidence):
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
