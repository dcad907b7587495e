"""The figure of a plan."""

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from evalstats.core.errors import unknown
from evalstats.inference.planned import Plan
from evalstats.reporting.labels import PLAN_UNITS
from evalstats.reporting.plots.canvas import canvas, legend
from evalstats.reporting.plots.fitting import line_height
from evalstats.reporting.plots.style import BLUE, FAINT, GREY, INK


def power(plan: Plan, unit: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot how often a study would find the planned difference, against its size.

    The band shows how far the pilot's noise may be off, and the dashed line is the power that was asked for.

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
        raise unknown("unit of this plan named", unit, plan.pilot)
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
