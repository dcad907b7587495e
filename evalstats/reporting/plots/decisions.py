"""Figures of a gate's checks and of a plan's power."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from evalstats.core.errors import unknown
from evalstats.inference.gate.decision import Decision
from evalstats.inference.plan.result import Plan
from evalstats.reporting.labels import PLAN_UNITS, gain_label, scale_of_checks, slice_names
from evalstats.reporting.plots.canvas import (
    BLUE,
    FAINT,
    GREY,
    INK,
    LITERAL,
    RED,
    canvas,
    label_width,
    labelled_rows,
    legend,
    line_height,
    wrapped,
)
from evalstats.reporting.selection import MOST_IN_A_FIGURE


def checks(decision: Decision, metric: str | None = None, *, floor: bool = False, ax: Axes | None = None) -> Axes:
    """Plot each of a gate's checks: its gain and one-sided confidence bounds against its threshold.

    Parameters
    ----------
    decision : Decision
        What `gate` returned.
    metric : str, optional
        The metric whose checks to plot. By default the first.
    floor : bool, default False
        Where the metric has both a margin and a floor, whether to plot the checks of the floor.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> table = pd.DataFrame({"truth": [0, 0, 1, 1] * 20, "old": [0, 1, 1, 0] * 20, "new": [0, 1, 1, 1] * 20})
    >>> decision = es.gate(es.read_predictions(table, truth="truth"), "new", "old", margin=0.01)
    >>> es.plots.checks(decision).figure.savefig("checks.svg")
    """
    metrics = list(decision.checks["metric"].unique())
    metric = metrics[0] if metric is None else metric
    if metric not in metrics:
        raise unknown("gated metric", metric, metrics, "metric")
    own = decision.worst_first[decision.worst_first["metric"] == metric]
    floor = bool(own["floor"].notna().any() if floor else own["floor"].notna().all())
    own = own[own["floor"].notna() == floor]
    on_all_rows = own["slice"].isna()
    table = pd.concat([own[on_all_rows], own[~on_all_rows]]).head(MOST_IN_A_FIGURE)
    scale = scale_of_checks(decision, table)
    table = table.assign(**{key: table[key] * scale.factor for key in ("gain", "low", "high", "threshold")})
    labels = [wrapped(name, label_width(ax)) for name in slice_names(decision, table)]
    ax, rows = labelled_rows(ax, labels, extra=1.8)
    if decision.by:
        ax.get_yticklabels()[0].set_fontweight("bold")
    ax.axvline(0, color=GREY, linewidth=0.6)
    handles = {}
    for status, colour, marker in (("pass", BLUE, "o"), ("inconclusive", GREY, "s"), ("fail", RED, "X")):
        part, places = table[table["status"] == status], rows[table["status"] == status]
        if len(part):
            ax.hlines(places, part["low"], part["high"], color=colour, linewidth=1.8)
            handles[status] = ax.plot(part["gain"], places, marker, color=colour)[0]
    handles["threshold"] = ax.plot(table["threshold"], rows, "|", color=INK, markersize=12, markeredgewidth=1.6)[0]
    legend(ax, list(handles.values()), list(handles), columns=4, right=True)
    label = gain_label(decision.metric_named(metric), scale) + (" from the required level" if floor else "")
    ax.set_xlabel(wrapped(label, label_width(ax) + 8), **LITERAL)
    return ax


def power(plan: Plan, unit: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the power to detect the planned difference against the size of the study.

    The band shows the uncertainty in the pilot's variance, and the dashed line is the power that was asked for.

    Parameters
    ----------
    plan : Plan
        What `plan` returned.
    unit : str, optional
        What grows: "rows", "seeds", "datasets" or "times". By default the first that would do.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default those of a new figure, which pyplot does not manage.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> pilot = pd.DataFrame({"seed": range(4), "old": [0.81, 0.83, 0.80, 0.82], "new": [0.82, 0.84, 0.81, 0.83]})
    >>> plan = es.plan(es.read_scores(pilot, metric="accuracy"), difference=0.01)
    >>> es.plots.power(plan).figure.savefig("power.svg")
    """
    if unit is None:
        unit = next((each for each in plan.pilot if getattr(plan, each)), next(iter(plan.pilot)))
    if unit not in plan.pilot:
        raise unknown("unit of this plan named", unit, plan.pilot, "unit")
    curve = plan.curve[plan.curve["unit"] == unit]
    ax = canvas(ax, 17 * line_height())
    ax.fill_between(curve["size"], curve["power_low"], curve["power_high"], color=BLUE, alpha=0.15, linewidth=0)
    ax.plot(curve["size"], curve["power"], color=BLUE, linewidth=1.6)
    ax.axhline(plan.power, color=GREY, linestyle="--", linewidth=1)
    marks = {"pilot": ax.axvline(plan.pilot[unit], color=INK, linestyle=":", linewidth=1)}
    if needed := getattr(plan, unit):
        marks["needed"] = ax.plot(needed, plan.power, "o", color=BLUE)[0]
    legend(ax, list(marks.values()), list(marks), columns=2)
    ax.set(xscale="log", ylim=(0, 1.02), xlabel=PLAN_UNITS[unit].capitalize(), ylabel="Power")
    few_decades = curve["size"].max() < 50 * curve["size"].min()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if few_decades else (1,), numticks=8))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda size, _: f"{size:,.10g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(color=FAINT)
    return ax
