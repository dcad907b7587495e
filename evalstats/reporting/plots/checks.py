"""The figure of a gate's checks."""

import pandas as pd
from matplotlib.axes import Axes

from evalstats.core.errors import unknown
from evalstats.inference.decision import Decision
from evalstats.reporting.labels import slice_names
from evalstats.reporting.plots.canvas import labelled_rows, legend
from evalstats.reporting.plots.fitting import label_width, wrapped
from evalstats.reporting.plots.style import BLUE, GREY, INK, LITERAL, RED
from evalstats.reporting.scales import scale_of_checks
from evalstats.reporting.selection import MOST_IN_A_FIGURE


def checks(decision: Decision, metric: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot each of a gate's checks: its gain and one-sided bounds against its threshold.

    Parameters
    ----------
    decision : Decision
        What `gate` returned.
    metric : str, optional
        The metric whose checks to plot. By default the first.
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
        raise unknown("gated metric", metric, metrics)
    own = decision.worst_first[decision.worst_first["metric"] == metric]
    on_all_rows = own["slice"].isna()
    table = pd.concat([own[on_all_rows], own[~on_all_rows]]).head(MOST_IN_A_FIGURE)
    scale = scale_of_checks(decision, table)
    table = table.assign(**{key: table[key] * scale.factor for key in ("gain", "low", "high", "threshold")})
    labels = [wrapped(name, label_width(ax)) for name in slice_names(decision, table)]
    ax, rows = labelled_rows(ax, labels, extra=1.8)
    ax.axvline(0, color=GREY, linewidth=0.6)
    handles = {}
    for status, colour, marker in (("pass", BLUE, "o"), ("inconclusive", GREY, "s"), ("fail", RED, "X")):
        part, places = table[table["status"] == status], rows[table["status"] == status]
        if len(part):
            ax.hlines(places, part["low"], part["high"], color=colour, linewidth=1.8)
            handles[status] = ax.plot(part["gain"], places, marker, color=colour)[0]
    handles["threshold"] = ax.plot(table["threshold"], rows, "|", color=INK, markersize=12, markeredgewidth=1.6)[0]
    legend(ax, list(handles.values()), list(handles), columns=4, right=True)
    ax.set_xlabel(
        wrapped(f"Gain in {decision.metric_named(metric).label}{scale.gap_unit}", label_width(ax) + 8), **LITERAL
    )
    return ax
