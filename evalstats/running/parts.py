"""The estimators, splitters and functions that a model is made of."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from inspect import signature
from typing import Any

from sklearn import clone
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

SEED_NAMES = ("random_state", "random_seed", "seed")


def settings(part: Any) -> Mapping[str, Any]:
    """An estimator's parameters, or another object's attributes."""
    # The insides of Python's own objects, such as functions and loggers, lead everywhere and set nothing.
    if isinstance(part, type) or type(part).__module__.partition(".")[0] in sys.stdlib_module_names:
        return {}
    kind: Any = type(part)
    if getattr(kind, "get_params", None) is BaseEstimator.get_params and kind.__module__.startswith("sklearn."):
        return {name: getattr(part, name) for name in _parameter_names(kind)}
    return part.get_params(deep=False) if hasattr(part, "get_params") else getattr(part, "__dict__", {})


@cache
def _parameter_names(kind: type) -> list[str]:
    """`get_params` reads the signature anew on every call."""
    return sorted(signature(kind).parameters)


def parts(model: Any, seen: dict[int, Any] | None = None) -> Iterator[Any]:
    """The model and every object in its settings, at any depth, a search's candidates included."""
    seen = {} if seen is None else seen
    if id(model) in seen or model is None or isinstance(model, str | int | float):
        return
    seen[id(model)] = model  # kept alive, so that its id is not reused
    inner: Iterable[Any]
    if isinstance(model, list | tuple | dict):
        inner = model.values() if isinstance(model, dict) else model
    else:
        yield model
        # A frozen estimator is never copied, so what is inside it is still the user's.
        inner = () if isinstance(model, FrozenEstimator) else settings(model).values()
    for each in inner:
        yield from parts(each, seen)


def seeded_copy(model: Any, seed: int) -> Any:
    """An unfitted copy in which no seed is left at None."""
    model = clone(model, safe=False)
    earlier: Counter[type] = Counter()
    for part in list(parts(model)):
        name = _unset_seed(part)
        if name is None:
            continue
        # Twins, such as the members of a vote, must not become identical.
        value = (seed + earlier[type(part)]) % 2**32
        earlier[type(part)] += 1
        if hasattr(part, "set_params"):
            part.set_params(**{name: value})
        else:
            object.__setattr__(part, name, value)  # a frozen dataclass too
    return model


def _unset_seed(part: Any) -> str | None:
    """The name of the part's seed, if it has one and that is None."""
    own = settings(part)
    if hasattr(part, "split") and own.get("shuffle") is False:
        return None
    if "random_state" in own:
        return "random_state" if own["random_state"] is None else None
    if (
        not hasattr(part, "set_params")
        or isinstance(part, type)
        or any(own.get(name) is not None for name in SEED_NAMES)
    ):
        return None
    # CatBoost lists only the parameters that were set.
    accepted = signature(type(part).__init__).parameters
    return next((name for name in SEED_NAMES if name in own or (name in accepted and not hasattr(part, name))), None)


def libraries(model: Any) -> set[str]:
    """The top-level modules that the model's classes and their bases come from."""
    return {cls.__module__.partition(".")[0] for part in parts(model) for cls in type(part).__mro__}
