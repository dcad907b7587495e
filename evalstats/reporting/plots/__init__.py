"""Each figure of the reports, as a function that takes `ax=` and returns the axes."""

from evalstats.reporting.plots.classes import calibration, confusion, decision_curve, precision_recall, roc
from evalstats.reporting.plots.decisions import checks, power
from evalstats.reporting.plots.gains import differences, over_time, posterior, slices, tasks
from evalstats.reporting.plots.models import fit_times, iterations, scores, strategies
from evalstats.reporting.plots.rankings import (
    critical_difference,
    pair_matrix,
    pair_scatter,
    performance_profile,
    simplex,
)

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
