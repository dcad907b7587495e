"""A gate's numbers, in the units that a comparison uses. Text, tables and figures share this."""

import pandas as pd

from evalstats.core.numbers import Scale
from evalstats.inference.decision import Decision


def scale_of_checks(decision: Decision, checks: pd.DataFrame) -> Scale:
    """For checks of one metric: fine enough for their typical bounds."""
    return Scale.of(decision.metric_named(checks["metric"].iloc[0]), [(checks["high"] - checks["low"]).median()])


def scale_of_check(decision: Decision, metric: str, low: float, high: float, threshold: float) -> Scale:
    """Fine enough to show on which side of the threshold each bound lies."""
    scale = Scale.of(decision.metric_named(metric), [high - low])
    return scale.showing(threshold, (low - threshold) / 2, (high - threshold) / 2)
