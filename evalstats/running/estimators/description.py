"""A model's parameters as one line that is the same in every process.

`describe` gives all of them, for hashing. Whatever is shown or saved comes from `Redactor`, which leaves out text.
"""

import re
from collections.abc import Mapping, Set
from contextlib import suppress
from functools import cache, partial
from inspect import Parameter, signature
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.metrics import get_scorer_names
from sklearn.neighbors import VALID_METRICS

from evalstats.core.redaction import OMITTED, redact
from evalstats.core.source import fingerprint
from evalstats.running.estimators.inspection import components, installed_library, parameters_of

MAX_ARRAY_SIZE = 100  # a longer one is described by its shape and fingerprint
_QUOTED_WORD = re.compile(r"""(?<=['"`])[\w:+.-]{1,30}(?=['"`])""")


def describe(value: Any) -> str:
    """Like repr, but whole, on one line, without memory addresses and without arguments left at their defaults."""
    return _Describer().describe(value)


def shown(value: Any) -> str:
    """For an error about an argument, which may be a model that was passed in the wrong place."""
    return repr(value) if isinstance(value, str | bytes) else Redactor().describe(value)


def redacted_error(error: Exception, *models: Any) -> tuple[str, Exception | None]:
    """The error's type and message without the models' text; and the error to chain, unless it quotes that text."""
    redactor = Redactor()
    with suppress(Exception):  # a model that cannot be inspected may be the very cause
        redactor.describe(models)
    message = redact(str(error), redactor.omitted)
    return f"{type(error).__name__}: {message}", error if message == str(error) else None


def choices_of(fitted: Any) -> dict[str, str]:
    """What the searches in a fitted model chose, by parameter, without text that may be secret."""
    choices: dict[str, str] = {}
    for search in components(fitted):
        if isinstance(best := getattr(search, "__dict__", {}).get("best_params_"), Mapping):
            redactor = Redactor(_options(search))
            choices |= {name: redactor.describe(value) for name, value in best.items() if str(name).isidentifier()}
    return choices


class _Describer:
    def __init__(self) -> None:
        self._within: list[int] = []  # the objects being described, to stop at a cycle

    def describe(self, value: Any) -> str:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str | bytes):
            return self._text(value)
        if value is None or isinstance(value, int | float):
            return repr(value)
        if id(value) in self._within:
            return "..."
        if (callable(value) or isinstance(value, ModuleType)) and hasattr(value, "__name__"):
            return str(value.__name__)
        self._within.append(id(value))
        text = self._compound(value)
        self._within.pop()
        return text

    def _compound(self, value: Any) -> str:
        if (content := _content(value)) is not None:
            return f"{type(value).__name__}({self.describe(content)})"
        if isinstance(value, Mapping):
            return "{" + self._join([f"{self.describe(k)}: {self.describe(v)}" for k, v in value.items()]) + "}"
        if isinstance(value, Set):
            return "{" + self._join(sorted(map(self.describe, value))) + "}"
        if isinstance(value, list | tuple):
            items = self._join(list(map(self.describe, value)))
            return f"[{items}]" if isinstance(value, list) else f"({items})"
        own = parameters_of(value)
        if hasattr(value, "get_n_splits"):  # a splitter's private attributes are constants
            own = {name: setting for name, setting in own.items() if not name.startswith("_")}
        if not own and " object at 0x" not in repr(value):
            return self._opaque(value)
        return f"{type(value).__name__}({', '.join(self._arguments(value, own))})"

    def _text(self, text: str | bytes) -> str:
        return repr(text)

    def _join(self, items: list[str]) -> str:
        return ", ".join(items)

    def _opaque(self, value: Any) -> str:
        """An object that shows its contents only in its repr."""
        return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(repr(value).split()))

    def _arguments(self, value: Any, own: Mapping[str, Any]) -> list[str]:
        cls: type = type(value)
        described = {name: self.describe(setting) for name, setting in sorted(own.items())}
        return [f"{name}={text}" for name, text in described.items() if text != _defaults(cls).get(name, "None")]


class Redactor(_Describer):
    """Keeps numbers, booleans, the names of classes, functions and parameters, and a library's own options.

    Any other text may be a key, a password or private data. It is left out, and gathered in `omitted`.
    """

    def __init__(self, options: Set[str] = frozenset()) -> None:
        super().__init__()
        self.omitted: set[str] = set()
        self._options = options  # of the object whose arguments are being described

    def _compound(self, value: Any) -> str:
        if is_distribution(value):
            return f"{value.dist.name}({self._join([*map(self.describe, value.args), *self._named(value.kwds)])})"
        if isinstance(value, np.ndarray) and value.size > MAX_ARRAY_SIZE and value.dtype.kind in "biuf":
            return f"ndarray({_content(value)})"
        if isinstance(value, np.ndarray):
            return f"ndarray({self.describe(value.tolist())})"
        return super()._compound(value)

    def _text(self, text: str | bytes) -> str:
        if text in self._options:
            return repr(str.__str__(text))  # a subclass's repr could say more
        self.omitted.add(text if isinstance(text, str) else text.decode(errors="replace"))
        return OMITTED

    def _join(self, items: list[str]) -> str:
        return OMITTED if set(items) == {OMITTED} else super()._join(items)

    def _opaque(self, value: Any) -> str:
        name, text = type(value).__name__, super()._opaque(value)
        if text == f"{name}()" or isinstance(value, range | np.dtype):
            return text
        self.omitted.add(text.replace(name, ""))
        return f"{name}({OMITTED})"

    def _arguments(self, value: Any, own: Mapping[str, Any]) -> list[str]:
        cls: type = type(value)
        changed = {name: each for name, each in own.items() if describe(each) != _defaults(cls).get(name, "None")}
        outer, self._options = self._options, _options(value)
        arguments = self._named(changed)
        if not installed_library(cls.__module__):  # the user's own default may be a secret too
            self._named({name: each for name, each in own.items() if name not in changed})
        self._options = outer
        return arguments

    def _named(self, values: Mapping[str, Any]) -> list[str]:
        return [f"{name}={self.describe(value)}" for name, value in sorted(values.items())]


def _options(value: Any) -> set[str]:
    """The text that an object from a library defines. A search also takes that of the estimators in it."""
    cls: type = type(value)
    if not _documented_options(cls):
        return set()
    options: set[str] = set()
    for component in components(value):
        kind: type = type(component)
        if documented := _documented_options(kind):
            options |= documented
            with suppress(AttributeError, TypeError):  # it is no estimator, or holds something that is none
                options.update(component.get_params(deep=True))  # such as "svc" and "svc__C"
    return options


@cache
def _documented_options(cls: type) -> frozenset[str]:
    """The single words that the docstrings of a library's class put in quotes, as in ``kernel : {'linear', 'rbf'}``."""
    options: set[str] = set()
    for base in cls.__mro__:
        if installed_library(base.__module__) and base.__module__ not in ("builtins", "sklearn.base"):
            for docstring in (base.__doc__, vars(base).get("__init__", base).__doc__):
                options.update(_QUOTED_WORD.findall((docstring or "").partition("Examples\n")[0]))
    if options and not {"scoring", "metric"}.isdisjoint(_defaults(cls)):  # scikit-learn lists these apart
        options.update(get_scorer_names(), *VALID_METRICS.values())
    return frozenset(options)


def is_distribution(value: Any) -> bool:
    """One of scipy's, as in a randomised search."""
    return hasattr(value, "rvs") and hasattr(value, "dist")


def _content(value: Any) -> Any:
    """The identifying values of an object whose attributes and repr leave them out, or None."""
    if isinstance(value, np.ndarray):
        if value.size <= MAX_ARRAY_SIZE or value.dtype.hasobject:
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
    if is_distribution(value):
        return [value.dist.name, value.args, value.kwds]
    return None


@cache
def _defaults(cls: type) -> dict[str, str]:
    parameters = signature(cls.__init__).parameters.values()  # type: ignore[misc]
    return {each.name: describe(each.default) for each in parameters if each.default is not Parameter.empty}
