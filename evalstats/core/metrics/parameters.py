"""Built-in metrics whose names hold numbers, such as cost:1:5."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import inf

from evalstats.core.metrics.built_in import costs, operating_points, top_k
from evalstats.core.metrics.metric import Metric


@dataclass(frozen=True)
class Family:
    example: str
    needs: str  # its numbers, in words
    allows: Callable[..., bool]
    build: Callable[..., Metric]  # from the whole name and the numbers


_FAMILIES = [
    Family(
        "recall_at_specificity:0.9",
        "a specificity above 0 and below 1",
        lambda specificity: 0 < specificity < 1,
        operating_points.recall_at_specificity,
    ),
    Family(
        "recall_at_precision:0.8",
        "a precision above 0 and below 1",
        lambda precision: 0 < precision < 1,
        operating_points.recall_at_precision,
    ),
    Family("top_k:5", "a whole number of classes", lambda k: k >= 1 and k.is_integer(), top_k.top_k),
    Family("net_benefit:0.3", "a risk threshold above 0 and below 1", lambda risk: 0 < risk < 1, costs.net_benefit),
    Family(
        "cost:1:5",
        "the costs of a false alarm and of a miss, neither below 0 and not both 0",
        lambda false_alarm, miss: min(false_alarm, miss) >= 0 and 0 < false_alarm + miss < inf,
        costs.cost,
    ),
]
FAMILIES = {family.example.partition(":")[0]: family for family in _FAMILIES}


def read_name(family: str, parameters: str) -> str | None:
    """The one spelling of a family's metric with these parameters, or None if there is no such metric."""
    if family not in FAMILIES:
        return None
    try:
        numbers = [float(each) for each in parameters.split(":")]
    except ValueError:
        return None
    if len(numbers) != FAMILIES[family].example.count(":") or not FAMILIES[family].allows(*numbers):
        return None
    return ":".join([family, *(f"{number:.15g}" for number in numbers)])


@cache  # so that a name always gives the same metric
def from_name(name: str) -> Metric | None:
    """The metric of a name as `read_name` spells it."""
    family, _, parameters = name.partition(":")
    if read_name(family, parameters) != name:
        return None
    return FAMILIES[family].build(name, *map(float, parameters.split(":")))
