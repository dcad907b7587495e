"""Checks of `evaluate`'s smaller arguments."""

from collections.abc import Iterable, Mapping, Set
from numbers import Integral
from typing import Any

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS, find_metric
from evalstats.core.outcomes import Target
from evalstats.running.describing import shown

OPEN_NAMES = {"specificity", "npv", "quadratic_kappa"}  # built in, but often written by hand: a user's own wins


def read_metrics(metrics: Any, target: Target) -> tuple[Metric, ...]:
    if isinstance(metrics, Set | Mapping):
        raise EvalstatsError(f"metrics= is a {type(metrics).__name__}. Give a list; its first metric is the default.")
    found: dict[str, Metric] = {}
    for given in metrics if isinstance(metrics, Iterable) and not isinstance(metrics, str) else [metrics]:
        if not isinstance(given, str | Metric):
            raise EvalstatsError(
                f"metrics= holds {shown(given)}. Give a metric's name, "
                "or wrap a function as Metric(name, function, higher_is_better=...)."
            )
        metric = find_metric(given)
        if not isinstance(metric.name, str) or not metric.name.strip() or metric.function is None:
            raise EvalstatsError(f"The metric {metric.name!r} needs a name and a function of (y_true, y_pred).")
        if METRICS.get(metric.name, metric) is not metric and not metric.built_in and metric.name not in OPEN_NAMES:
            raise EvalstatsError(f"{metric.name!r} is the name of a built-in metric. Give yours another name.")
        if metric.name in found:
            raise EvalstatsError(f"metrics= (--metric) holds {metric.name!r} twice. Give each metric once.")
        metric.check_target(target)
        found[metric.name] = metric
    if not found:
        raise EvalstatsError("metrics= is empty. Give at least one, such as 'error'.")
    return tuple(found.values())


def check_options(random_state: Any, n_jobs: Any, name: Any, **switches: Any) -> None:
    if not _is_whole(random_state) or not 0 <= random_state < 2**32:
        raise EvalstatsError(
            f"random_state= (--seed) is {random_state!r}. Give a whole number from 0 to {2**32 - 1}, "
            "so that the run can be repeated."
        )
    if n_jobs is not None and (not _is_whole(n_jobs) or n_jobs == 0):
        raise EvalstatsError(f"n_jobs= (--jobs) is {n_jobs!r}. Give the number of workers, or -1 for one per core.")
    if name is not None and not isinstance(name, str):
        raise EvalstatsError(f"name= is {name!r}. Give the data's name as text.")
    for argument, value in switches.items():
        if value not in (True, False, None):
            raise EvalstatsError(f"{argument}= is {value!r}. Give True or False.")


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
