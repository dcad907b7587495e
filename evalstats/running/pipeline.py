"""A pipeline taken apart, so that steps which several models share can be fitted once."""

import pickle
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from inspect import isfunction
from io import BytesIO
from typing import Any

from sklearn import clone, get_config
from sklearn.pipeline import Pipeline

from evalstats.running.fit_params import last_step_prefix
from evalstats.running.inner_splits import may_split
from evalstats.running.parts import parts, settings


@dataclass(eq=False)
class Step:
    estimator: Any
    builtin: bool = False  # scikit-learn's own, with no other code inside, and leaves its input as it is
    identity: bytes | None = None  # equal for transformers that do the same
    validated: bool = False  # a builtin step whose parameters one fit has accepted
    arguments: Mapping[str, Any] = field(default_factory=dict)  # of `fit`, for all rows

    def __post_init__(self) -> None:
        inside = [part for part in parts(self.estimator) if not isinstance(part, type)]
        # Which of two equally near rows is found depends on the number of threads.
        self.one_thread = any(type(part).__module__.startswith("sklearn.neighbors") for part in inside)
        # These mark unlabelled rows with -1, so they refuse text labels unless those are objects.
        self.object_labels = any(type(part).__module__.startswith("sklearn.semi_supervised") for part in inside)
        self.may_split = may_split(self.estimator)
        # Of scikit-learn's own transformers, only an imputer that samples is random as it transforms.
        self.may_be_random = any(
            not type(part).__module__.startswith("sklearn.") or settings(part).get("sample_posterior")
            for part in inside
        )

    def unfitted(self) -> Any:
        return copy(self.estimator) if self.builtin else clone(self.estimator, safe=False)


def take_apart(whole: Step) -> tuple[Step, ...]:
    """The transformers in order, then the classifier. A pipeline whose transformers take arguments stays whole."""
    *transformers, classifier = _estimators(whole.estimator)
    prefix = last_step_prefix(whole.estimator, classifier)
    if not all(name.startswith(prefix) for name in whole.arguments):
        return (whole,)
    arguments = {name.removeprefix(prefix): value for name, value in whole.arguments.items()}
    steps = [Step(each, _is_builtin(each), state_of(each)) for each in transformers]
    return *steps, Step(classifier, _is_builtin(classifier), arguments=arguments)


def _estimators(model: Any) -> list[Any]:
    # Only under metadata routing does a pipeline do more with its arguments than hand each to one step.
    if type(model) is not Pipeline or model.memory or get_config()["enable_metadata_routing"]:
        return [model]
    *transformers, classifier = (step for _, step in model.steps)
    return [*(each for each in transformers if each not in (None, "passthrough")), *_estimators(classifier)]


def _is_builtin(estimator: Any) -> bool:
    if not type(estimator).__module__.startswith("sklearn."):
        return False
    own = settings(estimator)
    in_place = any(name in own and not own[name] for name in ("copy", "copy_X", "copy_x"))
    return not in_place and all(isinstance(part, type) for part in parts(list(own.values())))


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
