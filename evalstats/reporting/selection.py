"""Which models and pairs a report puts forward, and which way round. Text, tables and figures share this."""

from collections.abc import Callable, Sequence
from functools import partial
from math import floor, log10

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.numbers import Scale, fixed
from evalstats.core.predictions import Predictions
from evalstats.inference.comparison import Comparison
from evalstats.inference.decision import Decision
from evalstats.inference.pairs import leading, oriented
from evalstats.inference.ranking import Ranking
from evalstats.measuring.description import has_curves

ALL_PAIRS_UP_TO = 15
MOST_PAIRS_LISTED = 500
LONG_NAME = 28
MOST_IN_A_FIGURE = 30
MOST_IN_A_MATRIX = 8
MOST_SIDE_BY_SIDE = 10
MOST_CURVES = 6
MOST_BANDS = 3
MOST_CLASSES_COUNTED = 6
MOST_DOTS = 100
PLAN_UNITS = {"rows": "rows", "seeds": "seeds per model", "datasets": "data sets", "times": "multiples of the pilot"}


def has_long_names(result: Comparison | Ranking) -> bool:
    return max(map(len, result.order)) > LONG_NAME


def is_tested(comparison: Comparison) -> bool:
    return comparison.test is not None and len(comparison.pairs) > 0


def figure_rows(comparison: Comparison) -> int:
    """As many as fit on a page."""
    return MOST_IN_A_FIGURE // 2 if has_long_names(comparison) else MOST_IN_A_FIGURE


def top_pair(result: Comparison | Ranking) -> tuple[str, str]:
    return tuple(leading(result).iloc[0][["a", "b"]])


def spoken(result: Comparison | Ranking) -> pd.DataFrame:
    """The leading pairs that get a sentence of their own."""
    return leading(result).head(2 if has_long_names(result) else 4)


def featured(result: Comparison | Ranking) -> pd.DataFrame:
    return oriented(result) if len(result.pairs) <= ALL_PAIRS_UP_TO else leading(result)


def with_classes(comparison: Comparison) -> Predictions | None:
    """The predictions, if they are of one set of classes. Items have none, and each data set has its own."""
    evidence = comparison.evidence
    if evidence.predictions is None or evidence.tasks or not len(evidence.predictions.target.classes):
        return None
    return evidence.predictions


def labelled_models(comparison: Comparison) -> list[str]:
    predictions = with_classes(comparison)
    return [model for model in comparison.order if predictions and predictions.by_model[model].labels is not None]


def scored_models(comparison: Comparison) -> list[str]:
    """Those that have a ROC curve."""
    predictions = with_classes(comparison)
    if predictions is None or not has_curves(predictions):
        return []
    return [model for model in comparison.order if predictions.by_model[model].scores is not None]


def risk_models(comparison: Comparison) -> list[str]:
    """Those that give the probability of one of two classes."""
    predictions = with_classes(comparison)
    if predictions is None or len(predictions.target.classes) != 2:
        return []
    return [model for model in scored_models(comparison) if predictions.by_model[model].probabilities]


def calibrated_models(comparison: Comparison) -> list[str]:
    """Those that have a calibration curve."""
    known = set() if comparison.calibration is None else set(comparison.calibration["model"])
    return [model for model in comparison.order if model in known]


def count_writer(counts: FloatArray) -> Callable[[float], str]:
    """Means over repeats and sums of weights get decimals, unless they are large."""
    if np.allclose(counts, counts.round(), rtol=0, atol=1e-6):
        return partial(fixed, decimals=0)
    largest = counts.max()
    return partial(fixed, decimals=0 if largest >= 1000 else max(2 - floor(log10(largest)), 1))


def joint_rows(comparison: Comparison, gains: pd.DataFrame) -> pd.Series:
    """Which rows of `with_gains` hold a joint interval in place of the pair's own. One pair has only its own."""
    return gains["joint"] & (len(comparison.pairs) > 1)


def short_label(comparison: Comparison) -> str:
    """The metric's name where there is little room: without any details in brackets."""
    return comparison.evidence.metric.label.partition(" (")[0]


def ranking_scale(ranking: Ranking) -> Scale:
    scale = Scale.of(ranking.collection.metric)
    return Scale(scale.factor, 2 if scale.percent else 3, scale.percent)


def main_comparison(comparisons: Sequence[Comparison]) -> Comparison:
    """Of several strategies, the one whose verdict leads. The design picks it, never the outcome."""
    preference = ["kfold", "splits", "loo", "bootstrap", "holdout", "resubstitution"]
    return min(comparisons, key=lambda each: preference.index(each.evidence.design.kind))


def strategy_names(comparisons: Sequence[Comparison]) -> list[str]:
    """Short names where they tell the strategies apart."""
    designs = [each.evidence.design for each in comparisons]
    short = [{"kfold": "k-fold", "loo": "leave-one-out"}.get(design.kind, design.kind) for design in designs]
    return short if len(set(short)) == len(short) else [str(design) for design in designs]


def slice_names(decision: Decision, checks: pd.DataFrame) -> list[str]:
    """A slice's column is named only where there are several."""
    return [
        "(all rows)" if pd.isna(value) else value if len(decision.by) == 1 else f"{by} = {value}"
        for by, value in zip(checks["by"], checks["slice"], strict=True)
    ]
