"""A model's settings as one line that is the same in every process."""

import re
from collections.abc import Mapping, Set
from functools import cache, partial
from inspect import Parameter, signature
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from evalstats.core.source import fingerprint
from evalstats.running.parts import settings

LONGEST_ARRAY = 100  # a longer one is described by its shape and fingerprint


def describe(value: Any, within: tuple[int, ...] = ()) -> str:
    """Like repr, but whole, on one line, without memory addresses and without arguments left at their defaults."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | bytes | int | float):
        return repr(value)
    if id(value) in within:
        return "..."
    if (callable(value) or isinstance(value, ModuleType)) and hasattr(value, "__name__"):
        return str(value.__name__)
    within = (*within, id(value))
    if (content := _content(value)) is not None:
        return f"{type(value).__name__}({describe(content, within)})"
    if isinstance(value, Mapping | Set | list | tuple):
        return _collection(value, within)
    return _call(value, within)


def _content(value: Any) -> Any:
    """The identifying values of an object whose attributes and repr leave them out, or None."""
    if isinstance(value, np.ndarray):
        if value.size <= LONGEST_ARRAY or value.dtype.hasobject:
            return value.tolist()
        return {"shape": value.shape, "fingerprint": fingerprint([value.tobytes()])}
    if isinstance(value, pd.DataFrame | pd.Series):
        return [*map(np.asarray, value.axes), value.to_numpy()]
    if issparse(value):
        entries = value.tocoo()
        return [*entries.coords, entries.data]
    if isinstance(value, np.random.RandomState):
        return value.get_state()
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if hasattr(value, "rvs") and hasattr(value, "dist"):  # a scipy distribution in a randomised search
        return [value.dist.name, value.args, value.kwds]
    return None


def _collection(value: Any, within: tuple[int, ...]) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{describe(k, within)}: {describe(v, within)}" for k, v in value.items()) + "}"
    items = [describe(item, within) for item in value]
    if isinstance(value, Set):
        return "{" + ", ".join(sorted(items)) + "}"
    return f"[{', '.join(items)}]" if isinstance(value, list) else f"({', '.join(items)})"


def _call(value: Any, within: tuple[int, ...]) -> str:
    own = settings(value)
    if hasattr(value, "get_n_splits"):  # a splitter's private attributes are constants
        own = {name: setting for name, setting in own.items() if not name.startswith("_")}
    cls: type = type(value)
    if not own and " object at 0x" not in repr(value):
        return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(repr(value).split()))
    defaults = _defaults(cls)
    described = {name: describe(setting, within) for name, setting in sorted(own.items())}
    changed = [f"{name}={text}" for name, text in described.items() if text != defaults.get(name, "None")]
    return f"{cls.__name__}({', '.join(changed)})"


@cache
def _defaults(cls: type) -> dict[str, str]:
    parameters = signature(cls.__init__).parameters.values()  # type: ignore[misc]
    return {each.name: describe(each.default) for each in parameters if each.default is not Parameter.empty}
