"""Checks of the arguments that compare, rank and gate share."""

from collections.abc import Collection, Sequence
from itertools import combinations
from math import isfinite
from numbers import Integral, Real

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.metrics.metric import Metric
from evalstats.core.spelling import find_name
from evalstats.stats.multiplicity import CORRECTIONS

MOST_LOOKS = 10_000
_SAME_CORRECTION = {"bh": "benjamini_hochberg", "fdr_bh": "benjamini_hochberg", "fdr": "benjamini_hochberg"}


def check_alpha(alpha: float) -> None:
    if not (isinstance(alpha, Real) and 0 < alpha < 0.5):
        raise EvalstatsError(
            f"alpha= (--alpha) is {alpha!r}. Give an error rate between 0 and 0.5, such as 0.05.", code="bad_argument"
        )


def check_looks(looks: int) -> None:
    if isinstance(looks, bool) or not isinstance(looks, Integral) or not 1 <= looks <= MOST_LOOKS:
        raise EvalstatsError(
            f"looks= (--looks) is {looks!r}. Give the number of times that the growing test set may be judged, "
            f"from 1 to {MOST_LOOKS:,}.",
            code="bad_argument",
        )


def check_distance(value: object, argument: str, metric: Metric) -> float:
    """A margin, gain or rope: not negative, and on the metric's own scale."""
    if isinstance(value, bool) or not isinstance(value, Real) or not isfinite(value) or float(value) < 0:
        raise EvalstatsError(
            f"{argument} is {value!r}. Give a number of at least 0, on the scale of {metric.name}.", code="bad_argument"
        )
    low, high = metric.bounds
    if isfinite(high - low) and float(value) >= _full_scale(metric):
        raise EvalstatsError(
            f"{argument} is {value:g}, but {metric.name} only runs from {low:g} to {high:g}. "
            f"Give it on that scale: {value:g}% would be {float(value) * metric.scale / 100:g}.",
            code="out_of_range",
        )
    return float(value)


def check_floor(value: object, metric: Metric) -> float:
    """A level for a score: within the metric's range."""
    if isinstance(value, bool) or not isinstance(value, Real) or not isfinite(value):
        raise EvalstatsError(
            f"require= (--require) is {value!r}. Give a number on the scale of {metric.name}.", code="bad_argument"
        )
    low, high = metric.bounds
    if not low < float(value) < high:
        hint = f": {value:g}% would be {float(value) / 100:g}" if high == 1 and 1 < float(value) < 100 else ""
        raise EvalstatsError(
            f"require= (--require) is {value:g}, but {metric.name} runs from {low:g} to {high:g}. "
            f"Give a level between those{hint}.",
            code="out_of_range",
        )
    return float(value)


def check_model(name: object, models: Collection[str]) -> None:
    if not isinstance(name, str) or name not in models:
        raise unknown("model", name, models)


def find_model(name: object, models: Collection[str]) -> str:
    return find_name("model", name, models)


def find_correction(name: str | None, baseline: str | None) -> str:
    plain = str(name).lower().replace("-", "_")
    plain = _SAME_CORRECTION.get(plain, plain)
    if plain not in CORRECTIONS:
        raise unknown("correction", name, CORRECTIONS, "correction")
    # Against a baseline any number of pairs can be equal, and Shaffer's rule becomes Holm's.
    return "holm" if plain == "shaffer" and baseline is not None else plain


def choose_pairs(models: Sequence[str], baseline: str | None) -> list[tuple[str, str]]:
    if baseline is None:
        return list(combinations(models, 2))
    return [(model, baseline) for model in models if model != baseline]


def _full_scale(metric: Metric) -> float:
    """Correlations and Brier scores span two units, but a distance of one is already absurd."""
    span = metric.bounds[1] - metric.bounds[0]
    return metric.scale if span == 2 * metric.scale else span


def refuse_biased_metric(metric: Metric) -> None:
    """A bias that favours one model on every data set would win it every rank."""
    if metric.traits.biased_upward and metric.built_in:
        raise EvalstatsError(
            f"Sampling error raises the measured {metric.label}, and more for some models than for others, so ranks "
            "would mislead. Use compare, which allows for that in the mean over the data sets, or rank by brier.",
            code="biased_metric",
            offers=[{"command": "compare"}, {"metric": "brier"}],
        )
