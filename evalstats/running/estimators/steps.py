"""A model as a sequence of steps, so that shared ones are fitted once, and the arguments of each step's `fit`."""

import pickle
from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import dataclass, field
from inspect import isfunction
from io import BytesIO
from typing import Any

from scipy.sparse import issparse
from sklearn import clone, get_config
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.running.estimators.description import shown
from evalstats.running.estimators.inner_splits import may_split
from evalstats.running.estimators.inspection import components, parameters_of


@dataclass(eq=False)
class Step:
    estimator: Any
    pure_sklearn: bool = False  # scikit-learn's own, with no other code inside, and leaves its input as it is
    identity: bytes | None = None  # equal for transformers that do the same
    validated: bool = False  # a pure scikit-learn step whose parameters one fit has accepted
    arguments: Mapping[str, Any] = field(default_factory=dict)  # of `fit`, for all rows

    def __post_init__(self) -> None:
        inside = [component for component in components(self.estimator) if not isinstance(component, type)]
        # Which of two equally near rows is found depends on the number of threads.
        self.one_thread = any(type(component).__module__.startswith("sklearn.neighbors") for component in inside)
        # These mark unlabelled rows with -1, so they refuse text labels unless those are objects.
        self.object_labels = any(
            type(component).__module__.startswith("sklearn.semi_supervised") for component in inside
        )
        self.may_split = may_split(self.estimator)
        # Of scikit-learn's own transformers, only an imputer that samples is random as it transforms.
        self.may_be_random = any(
            not type(component).__module__.startswith("sklearn.") or parameters_of(component).get("sample_posterior")
            for component in inside
        )

    def unfitted(self) -> Any:
        return copy(self.estimator) if self.pure_sklearn else clone(self.estimator, safe=False)


def split_into_steps(whole: Step) -> tuple[Step, ...]:
    """The transformers in order, then the classifier. A pipeline whose transformers take arguments stays whole."""
    *transformers, classifier = _estimators(whole.estimator)
    prefix = last_step_prefix(whole.estimator, classifier)
    if not all(name.startswith(prefix) for name in whole.arguments):
        return (whole,)
    arguments = {name.removeprefix(prefix): value for name, value in whole.arguments.items()}
    steps = [Step(each, _is_pure_sklearn(each), state_of(each)) for each in transformers]
    return *steps, Step(classifier, _is_pure_sklearn(classifier), arguments=arguments)


def _estimators(model: Any) -> list[Any]:
    # Only under metadata routing does a pipeline do more with its arguments than hand each to one step.
    if type(model) is not Pipeline or model.memory or get_config()["enable_metadata_routing"]:
        return [model]
    *transformers, classifier = (step for _, step in model.steps)
    return [*(each for each in transformers if each not in (None, "passthrough")), *_estimators(classifier)]


def _is_pure_sklearn(estimator: Any) -> bool:
    if not type(estimator).__module__.startswith("sklearn."):
        return False
    own = parameters_of(estimator)
    in_place = any(name in own and not own[name] for name in ("copy", "copy_X", "copy_x"))
    return not in_place and all(isinstance(component, type) for component in components(list(own.values())))


class _ByAddress(pickle.Pickler):
    """Pickles functions and classes by address, since two of them may share a name and still differ."""

    def persistent_id(self, obj: Any) -> int | None:
        return id(obj) if isfunction(obj) or isinstance(obj, type) else None


def state_of(transformer: Any) -> bytes | None:
    """The transformer's whole state as bytes to compare, or None if it cannot be pickled."""
    state = BytesIO()
    try:
        _ByAddress(state).dump(transformer)
    except Exception:  # whatever cannot be compared is not shared
        return None
    return state.getvalue()


def read_fit_params(fit_params: Any, models: Collection[str], rows: int) -> dict[str, dict[str, Any]]:
    """By model, the arguments by name."""
    if fit_params is None:
        return {}
    form = f"Give them by model, as in {{{next(iter(models))!r}: {{'sample_weight': weights}}}}."
    if not isinstance(fit_params, Mapping):
        raise EvalstatsError(f"fit_params= is of type {type(fit_params).__name__}. {form}")
    for model, arguments in fit_params.items():
        if model not in models:
            raise EvalstatsError(
                f"fit_params= (--fit-params) names {shown(model)}, "
                f"but the models are {listing(map(repr, models))}. {form}"
            )
        if not isinstance(arguments, Mapping) or not all(isinstance(name, str) for name in arguments):
            raise EvalstatsError(f"The fit_params= of {model!r} are no mapping of names to values. {form}")
        for name, value in arguments.items():
            if name.endswith("sample_weight") and (length := _length(value)) not in (None, rows):
                raise EvalstatsError(
                    f"The {name} of {model!r} has {counted(length or 0, 'value')} but y has {rows:,}. Give one per row."
                )
    return {model: dict(arguments) for model, arguments in fit_params.items()}


def with_step_prefixes(arguments: Mapping[str, Any], model: Any) -> dict[str, Any]:
    """A pipeline takes only names that start with a step's. A name without one is meant for its classifier."""
    if get_config()["enable_metadata_routing"]:
        return dict(arguments)
    return {name if "__" in name else f"{last_step_prefix(model)}{name}": value for name, value in arguments.items()}


def last_step_prefix(model: Any, last: Any = None) -> str:
    """Such as 'forest__'. Nested pipelines are followed down to `last`, or else to their end."""
    if model is last or not isinstance(model, Pipeline):
        return ""
    name, step = model.steps[-1]
    return f"{name}__{last_step_prefix(step, last)}"


def for_training(arguments: Mapping[str, Any], train: IntArray, rows: int) -> dict[str, Any]:
    """As in scikit-learn, whatever has a value per row is cut to the training rows."""
    return {name: _take(value, train) if _length(value) == rows else value for name, value in arguments.items()}


def _take(value: Any, rows: IntArray) -> Any:
    return _safe_indexing(value.tocsr() if issparse(value) else value, rows)


def _length(value: Any) -> int | None:
    if isinstance(value, list | tuple):
        return len(value)
    shape = getattr(value, "shape", None)
    return shape[0] if shape else None
