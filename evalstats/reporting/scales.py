"""The units and precision of a report's numbers. Text, tables and figures share this."""

from collections.abc import Callable
from functools import partial
from math import floor, log10
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.numbers import Scale, fixed
from evalstats.inference.decision import Decision
from evalstats.inference.ranking import Ranking


def scale_of_checks(decision: Decision, checks: pd.DataFrame) -> Scale:
    """For checks of one metric: fine enough for their typical bounds."""
    return Scale.of(decision.metric_named(checks["metric"].iloc[0]), [(checks["high"] - checks["low"]).median()])


def scale_of_check(decision: Decision, check: Any) -> Scale:
    """Fine enough to show on which side of its threshold each of the check's bounds lies."""
    scale = Scale.of(decision.metric_named(check.metric), [check.high - check.low])
    return scale.showing(check.threshold, (check.low - check.threshold) / 2, (check.high - check.threshold) / 2)


def ranking_scale(ranking: Ranking) -> Scale:
    scale = Scale.of(ranking.collection.metric)
    return Scale(scale.factor, 2 if scale.percent else 3, scale.percent)


def count_writer(counts: FloatArray) -> Callable[[float], str]:
    """Means over repeats and sums of weights get decimals, unless they are large."""
    if np.allclose(counts, counts.round(), rtol=0, atol=1e-6):
        return partial(fixed, decimals=0)
    largest = counts.max()
    return partial(fixed, decimals=0 if largest >= 1000 else max(2 - floor(log10(largest)), 1))


def rope_text(rope: float, scale: Scale) -> str:
    size = f"{rope * scale.factor:.6g}"
    return f"{size} {'point' if size == '1' else 'points'}" if scale.percent else size
