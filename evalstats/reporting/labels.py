"""What a report calls metrics, strategies, slices and sizes. Text, tables and figures share this."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from evalstats.core.metrics.metric import Metric
from evalstats.inference.comparison import Comparison
from evalstats.inference.decision import Decision
from evalstats.inference.evidence import Evidence

PLAN_UNITS = {"rows": "rows", "seeds": "seeds per model", "datasets": "data sets", "times": "multiples of the pilot"}


def short_label(comparison: Comparison) -> str:
    """The metric's name where there is little room: without any details in brackets."""
    return comparison.evidence.metric.label.partition(" (")[0]


def strategy_names(comparisons: Sequence[Comparison]) -> list[str]:
    """Short names where they tell the strategies apart."""
    designs = [each.evidence.design for each in comparisons]
    short = [{"kfold": "k-fold", "loo": "leave-one-out"}.get(design.kind, design.kind) for design in designs]
    return short if len(set(short)) == len(short) else [str(design) for design in designs]


def slice_names(decision: Decision, checks: pd.DataFrame) -> list[str]:
    """A slice's column is named only where there are several."""
    names = checks["slice"] if len(decision.by) == 1 else map(check_place, checks.itertuples())
    return ["(all rows)" if pd.isna(value) else name for value, name in zip(checks["slice"], names, strict=True)]


def check_place(check: Any) -> str:
    return "all rows" if pd.isna(check.slice) else f"{check.by} = {check.slice}"


def directed(metric: Metric) -> str:
    unit = "in percent, " if metric.scale == 100 else ""
    return f"{metric.name} ({unit}{'higher' if metric.higher_is_better else 'lower'} is better)"


def iteration_noun(evidence: Evidence) -> str:
    if evidence.design.over_seeds:
        return "seed"
    return "group" if evidence.design.kind == "loo" else "iteration"
