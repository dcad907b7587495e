"""Figures of how much better one model is than another: overall, by slice, by data set, over time and by posterior."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from evalstats.core.errors import EvalstatsError
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.inference.pairs import leading, with_gains
from evalstats.reporting import selection
from evalstats.reporting.labels import gain_label
from evalstats.reporting.plots.canvas import (
    BLUE,
    FAINT,
    GREY,
    INK,
    LITERAL,
    RED,
    TITLE,
    canvas,
    characters,
    choose_pair,
    figure_width,
    label_width,
    labelled_rows,
    legend,
    line_count,
    line_height,
    outcome_labels,
    wrapped,
)
from evalstats.stats.estimate import rope_probabilities


def differences(comparison: Comparison, *, all_pairs: bool = True, ax: Axes | None = None) -> Axes:
    """Plot how much better the leading model of each pair is, with its confidence interval.

    A filled mark is a significant difference. Where a pair's own interval excludes zero but the adjusted p-value is
    not significant, it gets the simultaneous interval, which holds for all pairs at once, and a dagger.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for two models or more.
    all_pairs : bool, default True
        False keeps the pairs of the best model or the baseline, as happens anyway above 15 pairs.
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
    >>> es.plots.differences(comparison).figure.savefig("differences.svg")
    """
    if comparison.pairs.empty:
        raise EvalstatsError("One model has no differences to plot. Use plots.scores.", code="needs_two_models")
    pairs = selection.featured(comparison) if all_pairs else leading(comparison)
    pairs = with_gains(pairs.head(selection.figure_rows(comparison)), comparison.evidence.metric.sign)
    if pairs["a"].nunique() == 1:
        title, labels = f"How much better {pairs['a'].iloc[0]} is", [f"than {b}" for b in pairs["b"]]
    elif pairs["b"].nunique() == 1:
        title, labels = f"How much better than {pairs['b'].iloc[0]}", list(pairs["a"])
    else:
        title, labels = "How much better the first is", list(pairs["a"] + " vs " + pairs["b"])
    labels = [
        f"{label} †" if joint else label
        for label, joint in zip(labels, selection.joint_rows(comparison, pairs), strict=True)
    ]
    return _rows(comparison, pairs, labels, title, ax)


def slices(
    comparison: Comparison, a: str | None = None, b: str | None = None, *, most: int = 30, ax: Axes | None = None
) -> Axes:
    """Plot how much better one model is than another on all rows and within each slice, worst first.

    The slices' confidence intervals are simultaneous: they hold for all slices at once. A triangle marks a slice
    where the first model is significantly worse, and a filled circle one where it is significantly better.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned when given ``by=``.
    a, b : str, optional
        The two models, in either order. By default the pair at the top. The one that leads overall comes first.
    most : int, default 30
        The most slices to plot.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"truth": [0, 0, 1, 1] * 20, "old": [0, 1, 1, 0] * 20, "new": [0, 1, 1, 1] * 20})
    >>> predictions = es.read_predictions(table.assign(region=["north"] * 40 + ["south"] * 40), keep="region")
    >>> es.plots.slices(es.compare(predictions, by="region")).figure.savefig("slices.svg")
    """
    if comparison.slices is None:
        raise EvalstatsError("This comparison has no slices. Pass by= to compare.", code="needs_slices")
    return _parts(comparison, comparison.slices, choose_pair(comparison, a, b), "all rows", most, ax)


def tasks(
    comparison: Comparison, a: str | None = None, b: str | None = None, *, most: int = 30, ax: Axes | None = None
) -> Axes:
    """Plot how much better one model is than another on average and on each data set, worst first.

    The marks and intervals are those of `slices`.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for predictions on several data sets.
    a, b : str, optional
        The two models, in either order. By default the pair at the top. The one that leads overall comes first.
    most : int, default 30
        The most data sets to plot.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"truth": [0, 0, 1, 1] * 20, "old": [0, 1, 1, 0] * 20, "new": [0, 1, 1, 1] * 20})
    >>> predictions = es.read_predictions(table.assign(dataset=["news"] * 40 + ["reviews"] * 40))
    >>> es.plots.tasks(es.compare(predictions)).figure.savefig("tasks.svg")
    """
    if comparison.tasks is None:
        raise EvalstatsError("This comparison is of one data set. Use plots.differences.", code="needs_datasets")
    return _parts(comparison, comparison.tasks, choose_pair(comparison, a, b), "mean", most, ax)


def over_time(comparison: Comparison, a: str | None = None, b: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot how much better one model is than another in each period.

    The dashed line is the difference over all periods, and the band is its confidence interval.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned, for rows with times.
    a, b : str, optional
        The two models, in either order. By default the pair at the top. The one that leads overall comes first.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"truth": [0, 0, 1, 1] * 20, "old": [0, 1, 1, 0] * 20, "new": [0, 1, 1, 1] * 20})
    >>> predictions = es.read_predictions(table.assign(day=np.arange(80) // 3), time="day")
    >>> es.plots.over_time(es.compare(predictions)).figure.savefig("over_time.svg")
    """
    if comparison.over_time is None:
        raise EvalstatsError("These rows have no times. Pass time= to evaluate or to the reader.", code="needs_time")
    pair, sign, factor = choose_pair(comparison, a, b), comparison.evidence.metric.sign, scale_of(comparison).factor
    overall = with_gains(selection.of_pair(comparison, comparison.pairs, pair), sign).iloc[0]
    table = comparison.over_time
    own = table[table["a"].isin(pair) & table["b"].isin(pair)]
    a, b = overall[["a", "b"]]
    gains = own["difference"] * np.where(own["a"] == a, 1, -1) * sign * factor
    title = _wrapped_title(f"How much better {a} is than {b}", ax)
    ax = canvas(ax, (12.5 + line_count(title)) * line_height())
    ax.axhline(0, color=INK, linewidth=0.8)
    ax.axhline(overall["gain"] * factor, color=GREY, linestyle="--", linewidth=1)
    if np.isfinite([overall["low"], overall["high"]]).all():
        ax.axhspan(overall["low"] * factor, overall["high"] * factor, color=GREY, alpha=0.15, linewidth=0)
    # Hollow, like every difference that is not significant.
    ax.plot(own["time"], gains, "o-", color=GREY, markerfacecolor="white", markersize=3.5, linewidth=0.7)
    if own["time"].dtype.kind == "M":
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        ax.set_xlabel("Time")
    ax.grid(axis="y", color=FAINT)
    ax.set_title(title, **TITLE)
    ax.set_ylabel(wrapped(_gain_label(comparison), characters(10 * line_height())), **LITERAL)
    return ax


def _parts(
    comparison: Comparison, table: pd.DataFrame, pair: tuple[str, str], whole: str, most: int, ax: Axes | None
) -> Axes:
    """The pair's difference on the whole, above those on its parts."""
    parts = selection.worst_first(comparison, table, pair).dropna(subset="gain").head(most)
    overall = with_gains(selection.of_pair(comparison, comparison.pairs, pair), comparison.evidence.metric.sign)
    title = f"How much better {overall['a'].iloc[0]} is than {overall['b'].iloc[0]}"
    ax = _rows(comparison, pd.concat([overall, parts]), [whole, *parts["name"]], title, ax)
    ax.get_yticklabels()[0].set_fontweight("bold")
    return ax


def _rows(comparison: Comparison, table: pd.DataFrame, labels: Sequence[str], title: str, ax: Axes | None) -> Axes:
    """A mark and an interval for each row of a table of gains."""
    width, title = label_width(ax), _wrapped_title(title, ax)
    labels = [wrapped(label, width) for label in labels]
    ax, rows = labelled_rows(ax, labels, least=3 if len(labels) == 1 else 1, extra=line_count(title) + 0.5)
    factor = scale_of(comparison).factor
    gain, low, high = table[["gain", "low", "high"]].to_numpy(float).T * factor
    ax.axvline(0, color=INK, linewidth=0.8)
    if comparison.rope:
        ax.axvspan(-comparison.rope * factor, comparison.rope * factor, color=GREY, alpha=0.15, linewidth=0)
    better, worse = ((table["better"] == table[side]).to_numpy() for side in "ab")
    styles = ((better, "o", BLUE, BLUE), (worse, "v", RED, RED), (~better & ~worse, "o", GREY, "white"))
    for which, marker, colour, face in styles:
        ax.hlines(rows[which], low[which], high[which], color=colour, linewidth=2)
        ax.plot(gain[which], rows[which], marker, color=colour, markerfacecolor=face, markeredgewidth=1.2)
    beside_labels = characters(0.85 * figure_width(ax)) - max(map(len, labels))
    ax.set_title(title, loc="center" if len(title) <= beside_labels else "right", **TITLE)
    ax.set_xlabel(wrapped(_gain_label(comparison), width + 8), **LITERAL)
    return ax


def _wrapped_title(title: str, ax: Axes | None) -> str:
    return wrapped(title, characters(0.8 * figure_width(ax)))


def _gain_label(comparison: Comparison) -> str:
    return gain_label(comparison.evidence.metric, scale_of(comparison))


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
        raise EvalstatsError(
            "This comparison has no posterior. Pass rope= to compare, on a design that allows a test.",
            code="needs_rope",
        )
    pair = (a, b) if metric.higher_is_better else (b, a)
    estimate = comparison.method.difference(*pair)
    low, high = estimate.bounds(0.002)
    if not low < high:
        raise EvalstatsError(
            f"The difference between {a!r} and {b!r} never varies, so it has no posterior. Pick another pair.",
            code="constant_difference",
        )
    edges = np.linspace(low, high, 241)
    x, density = (edges[1:] + edges[:-1]) / 2, np.diff([estimate.below(edge) for edge in edges])
    labels = outcome_labels(a, b, rope_probabilities(estimate, rope), characters(0.85 * figure_width(ax)))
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
    ax.set_xlabel(gain_label(metric, scale), **LITERAL)
    legend(ax, handles, labels)
    return ax
