"""Which models may be the best, and how good the winner is once its luck is allowed for."""

from collections.abc import Mapping
from itertools import combinations
from math import isnan

import numpy as np
from scipy.special import ndtri

from evalstats.inference.methods.method import Method
from evalstats.stats.corrections import adjust
from evalstats.stats.simultaneous import Luck, best_level, picked_levels

MOST_MODELS_IN_ALL_PAIRS = 300
# Among more models, Holm's method rules out none that the comparisons with the best would keep.
MOST_MODELS_FOR_HOLM = 30
Pair = tuple[str, str]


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


def contenders(method: Method, luck: Luck | None, alpha: float, known: Mapping[Pair, float]) -> list[str]:
    """The models that no other is shown to beat. `known` holds the two-sided p-values of some pairs."""
    models = method.evidence.best_first
    if method.name is None:
        return []

    def p_value(a: str, b: str) -> float:
        found = known.get((a, b), known.get((b, a)))
        return method.difference(a, b).p_value if found is None else found

    beaten = set()
    if len(models) <= MOST_MODELS_FOR_HOLM:
        # The set must never hold a model that the verdict on all pairs calls worse than another.
        pairs = list(combinations(models, 2))
        adjusted = adjust(np.array([p_value(*pair) for pair in pairs]), "holm")
        beaten = {behind for (_, behind), p in zip(pairs, adjusted, strict=True) if p < alpha}
    means = np.array([method.evidence.mean(model) for model in models])
    for place, model in enumerate(models[1:], start=1):
        rivals = {0}
        if luck is not None:  # the best model is not always the one whose lead is surest
            rivals.add(int((np.abs(means - means[place]) / luck.spreads(place))[:place].argmax()))
        one_sided = np.fmin.reduce([p_value(models[rival], model) for rival in rivals]) / 2
        surely = one_sided < best_level(None, place, len(models), alpha)
        if surely or (one_sided < alpha / 2 and one_sided < best_level(luck, place, len(models), alpha)):
            beaten.add(model)
    return [model for model in models if model not in beaten]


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
