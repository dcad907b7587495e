"""How a report names things, and the units and precision of its numbers. Text, tables and figures share this."""

from collections.abc import Callable, Sequence
from functools import partial
from math import floor, log10
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import Scale, fixed
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.evidence import Evidence
from evalstats.inference.gate.decision import Decision
from evalstats.inference.rank.ranking import Ranking

PLAN_UNITS = {"rows": "rows", "seeds": "seeds per model", "datasets": "data sets", "times": "multiples of the pilot"}


def short_label(metric: Metric) -> str:
    """The metric's name where there is little room: without any details in brackets."""
    return metric.label.partition(" (")[0]


def strategy_names(comparisons: Sequence[Comparison]) -> list[str]:
    """Short names where they tell the strategies apart."""
    designs = [each.evidence.design for each in comparisons]
    short = [{"kfold": "k-fold", "loo": "leave-one-out"}.get(design.kind, design.kind) for design in designs]
    return short if len(set(short)) == len(short) else [str(design) for design in designs]


def slice_names(decision: Decision, checks: pd.DataFrame) -> list[str]:
    """A slice's column is named only where there are several."""
    names = checks["slice"] if len(decision.by) == 1 else map(check_place, checks.itertuples())
    return [
        check_place(check) if pd.isna(check.slice) else name
        for check, name in zip(checks.itertuples(), names, strict=True)
    ]


def check_place(check: Any) -> str:
    if pd.notna(check.slice):
        return f"{check.by} = {check.slice}"
    return f"the mean of {check.datasets} data sets" if pd.notna(check.datasets) else "all rows"


def floor_text(metric: Metric, scale: Scale, floor: float) -> str:
    return f"{'at least' if metric.higher_is_better else 'at most'} {floor * scale.factor:.6g}".replace("-", "−")


def directed(metric: Metric) -> str:
    unit = "in percent, " if metric.scale == 100 else ""
    return f"{metric.name} ({unit}{'higher' if metric.higher_is_better else 'lower'} is better)"


def gain_label(metric: Metric, scale: Scale) -> str:
    """For an axis of gains. A "gain in error" could be read either way."""
    return f"{'Increase' if metric.higher_is_better else 'Reduction'} in {short_label(metric)}{scale.gap_unit}"


def iteration_noun(evidence: Evidence) -> str:
    if evidence.design.over_seeds:
        return "seed"
    return "group" if evidence.design.kind == "loo" else "iteration"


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
