"""Each figure of the reports, as a function that takes `ax=` and returns the axes."""

from evalstats.reporting.plots.advantages import differences, over_time, slices, tasks
from evalstats.reporting.plots.checks import checks
from evalstats.reporting.plots.confusions import confusion
from evalstats.reporting.plots.curves import calibration, decision_curve, precision_recall, roc
from evalstats.reporting.plots.diagram import critical_difference
from evalstats.reporting.plots.intervals import scores, strategies
from evalstats.reporting.plots.pairs import pair_matrix, pair_scatter
from evalstats.reporting.plots.planning import power
from evalstats.reporting.plots.posteriors import posterior, simplex
from evalstats.reporting.plots.ranks import performance_profile
from evalstats.reporting.plots.runs import fit_times, iterations

__all__ = [
    "calibration",
    "checks",
    "confusion",
    "critical_difference",
    "decision_curve",
    "differences",
    "fit_times",
    "iterations",
    "over_time",
    "pair_matrix",
    "pair_scatter",
    "performance_profile",
    "posterior",
    "power",
    "precision_recall",
    "roc",
    "scores",
    "simplex",
    "slices",
    "strategies",
    "tasks",
]
