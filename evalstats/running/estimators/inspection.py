"""Looking inside a model: its parameters, its components, its seeds and its libraries."""

import platform
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from inspect import signature
from pathlib import Path
from typing import Any

from sklearn import clone
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

CORE_LIBRARIES = ["numpy", "scipy", "sklearn", "pandas"]
SEED_NAMES = ("random_state", "random_seed", "seed")


def parameters_of(component: Any) -> Mapping[str, Any]:
    """An estimator's parameters, or another object's attributes."""
    # The insides of Python's own objects, such as functions and loggers, lead everywhere and set nothing.
    if isinstance(component, type) or type(component).__module__.partition(".")[0] in sys.stdlib_module_names:
        return {}
    kind: Any = type(component)
    if getattr(kind, "get_params", None) is BaseEstimator.get_params and kind.__module__.startswith("sklearn."):
        return {name: getattr(component, name) for name in _parameter_names(kind)}
    return component.get_params(deep=False) if hasattr(component, "get_params") else getattr(component, "__dict__", {})


@cache
def _parameter_names(kind: type) -> list[str]:
    """`get_params` reads the signature anew on every call."""
    return sorted(signature(kind).parameters)


def components(model: Any, seen: dict[int, Any] | None = None) -> Iterator[Any]:
    """The model and every object in its parameters, at any depth, a search's candidates included."""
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
        inner = () if isinstance(model, FrozenEstimator) else parameters_of(model).values()
    for each in inner:
        yield from components(each, seen)


def seeded_copy(model: Any, seed: int) -> Any:
    """An unfitted copy in which no seed is left at None."""
    model = clone(model, safe=False)
    earlier: Counter[type] = Counter()
    for component in list(components(model)):
        name = _unset_seed(component)
        if name is None:
            continue
        # Twins, such as the members of a vote, must not become identical.
        value = (seed + earlier[type(component)]) % 2**32
        earlier[type(component)] += 1
        if hasattr(component, "set_params"):
            component.set_params(**{name: value})
        else:
            object.__setattr__(component, name, value)  # a frozen dataclass too
    return model


def _unset_seed(component: Any) -> str | None:
    """The name of the component's seed, if it has one and that is None."""
    own = parameters_of(component)
    if hasattr(component, "split") and own.get("shuffle") is False:
        return None
    if "random_state" in own:
        return "random_state" if own["random_state"] is None else None
    if (
        not hasattr(component, "set_params")
        or isinstance(component, type)
        or any(own.get(name) is not None for name in SEED_NAMES)
    ):
        return None
    # CatBoost lists only the parameters that were set.
    accepted = signature(type(component).__init__).parameters
    return next(
        (name for name in SEED_NAMES if name in own or (name in accepted and not hasattr(component, name))), None
    )


def _libraries(model: Any) -> set[str]:
    """The top-level modules that the model's classes and their bases come from."""
    return {cls.__module__.partition(".")[0] for component in components(model) for cls in type(component).__mro__}


def versions(models: Any) -> dict[str, str]:
    found = {"python": platform.python_version(), "evalstats": _own_version()}
    for name in [*CORE_LIBRARIES, *sorted(_libraries(models) - {*CORE_LIBRARIES, *found, *sys.stdlib_module_names})]:
        if number := getattr(sys.modules.get(name), "__version__", None):
            found["scikit-learn" if name == "sklearn" else name] = str(number)
    return found


@cache
def _own_version() -> str:
    return version("evalstats-classifiers")


@cache
def installed_library(name: str | None) -> tuple[str, str] | None:
    """An installed module's name and version, which stand for its contents. None for a module of the user's own."""
    if name is None or name == "__main__" or name not in sys.modules:
        return None
    package = name.partition(".")[0]
    file = getattr(sys.modules[name], "__file__", None) or getattr(sys.modules.get(package), "__file__", None)
    if package in sys.stdlib_module_names and (file is None or file.startswith(sysconfig.get_path("stdlib"))):
        return name, ""
    if package == "evalstats":  # its version is in every key
        return name, ""
    if file is None or {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts):
        return None
    # The user's own package may be installed again with other code and the same version.
    version = getattr(sys.modules.get(package), "__version__", None)
    return name, f"{version} {sha256(Path(file).read_bytes()).hexdigest()}"
