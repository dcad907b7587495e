"""Each figure of the reports, as a function that takes `ax=` and returns the axes."""

from evalstats.reporting.plots.checks import checks
from evalstats.reporting.plots.classes import confusion, precision_recall, roc
from evalstats.reporting.plots.diagram import critical_difference
from evalstats.reporting.plots.intervals import differences, scores, strategies
from evalstats.reporting.plots.pairs import pair_matrix, pair_scatter
from evalstats.reporting.plots.posteriors import posterior, simplex

__all__ = [
    "checks",
    "confusion",
    "critical_difference",
    "differences",
    "pair_matrix",
    "pair_scatter",
    "posterior",
    "precision_recall",
    "roc",
    "scores",
    "simplex",
    "strategies",
]
