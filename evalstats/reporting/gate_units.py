"""A gate's numbers, in the units that a comparison uses. Text, tables and figures share this."""

import pandas as pd

from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import find_metric
from evalstats.core.numbers import Scale
from evalstats.inference.decision import Decision


def gated_metric(decision: Decision, name: str) -> Metric:
    """One that was asked for, or a built-in one that the gate added."""
    return next((each.metric for each in decision.evidence if each.metric.name == name), None) or find_metric(name)


def scale_of_checks(decision: Decision, checks: pd.DataFrame) -> Scale:
    """For checks of one metric: fine enough for their typical bounds."""
    return Scale.of(gated_metric(decision, checks["metric"].iloc[0]), [(checks["high"] - checks["low"]).median()])


def scale_of_check(decision: Decision, metric: str, low: float, high: float, threshold: float) -> Scale:
    """Fine enough to show on which side of the threshold each bound lies."""
    scale = Scale.of(gated_metric(decision, metric), [high - low])
    return scale.showing(threshold, (low - threshold) / 2, (high - threshold) / 2)
