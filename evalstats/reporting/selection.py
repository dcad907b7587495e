"""Which models and pairs a report puts forward, and which way round. Text, tables and figures share this."""

from collections.abc import Sequence

import pandas as pd

from evalstats.core.numbers import Scale
from evalstats.inference.comparison import Comparison
from evalstats.inference.decision import Decision
from evalstats.inference.pairs import leading, oriented
from evalstats.inference.ranking import Ranking

ALL_PAIRS_UP_TO = 15
MOST_PAIRS_LISTED = 500
LONG_NAME = 28
MOST_IN_A_FIGURE = 30
MOST_IN_A_MATRIX = 8
MOST_SIDE_BY_SIDE = 10
MOST_CURVES = 6
MOST_DOTS = 100


def has_long_names(result: Comparison | Ranking) -> bool:
    return max(map(len, result.order)) > LONG_NAME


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
