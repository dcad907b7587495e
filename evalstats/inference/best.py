"""The models that are not significantly worse than the best, and the best one's interval after selection."""

from collections.abc import Mapping
from math import comb, isnan

import numpy as np
import pandas as pd
from scipy.special import ndtri

from evalstats.inference.methods.method import Method
from evalstats.stats.simultaneous import Luck, picked_levels

MOST_MODELS_IN_ALL_PAIRS = 300


def models_luck(method: Method) -> Luck | None:
    """In the order of `best_first`, which no renaming or reordering changes. None where it is unknown or needless."""
    models = method.evidence.best_first
    if not 2 < len(models) <= MOST_MODELS_IN_ALL_PAIRS or method.name is None:
        return None
    influences = [method.influences(model) for model in models]
    if any(each is None for each in influences):
        return None
    matrix = np.array(influences)
    return Luck.of(matrix @ matrix.T) if np.isfinite(matrix).all() else None


def contenders(method: Method, pairs: pd.DataFrame, baseline: str | None, alpha: float) -> list[str]:
    """The best model, and those that the verdicts in `pairs` do not call worse than it or than the baseline."""
    if method.name is None:
        return []
    best, *others = models = method.evidence.best_first
    won = pairs[pairs["better"].isin({best, baseline} - {None})]
    beaten = set(won["a"].where(won["a"] != won["better"], won["b"]))
    if baseline not in (None, best):  # the table lacks the best model's other pairs
        rivals = [model for model in others if model != baseline]
        p_values = [method.difference(best, rival).p_value * comb(len(models), 2) for rival in rivals]
        beaten |= {rival for rival, p in zip(rivals, p_values, strict=True) if p < alpha}
    return [best, *(model for model in others if model not in beaten)]


def picked_interval(
    method: Method, luck: Luck | None, alpha: float, widths: Mapping[str, float]
) -> tuple[float, float]:
    """The best model's own interval, widened for its having been picked. `widths` are those of the plain intervals."""
    evidence, best = method.evidence, method.evidence.best_first[0]
    if len(widths) == 1 or isnan(widths[best]):
        return method.interval(best, alpha)
    per_standard_error = -2 * float(ndtri(alpha / 2))
    gaps = [
        abs(evidence.mean(best, model)) * per_standard_error / (np.fmax(widths[best], widths[model]) or 1)
        for model in evidence.best_first
    ]
    worse_end, better_end = picked_levels(luck, gaps, alpha)
    low, high = (worse_end, better_end) if evidence.metric.higher_is_better else (better_end, worse_end)
    return method.interval(best, low)[0], method.interval(best, high)[1]
