"""The user's models made ready for fitting: checked, copied, seeded and adapted."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn import clone, get_config
from sklearn.base import BaseEstimator
from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.running.data import Data
from evalstats.running.estimators.description import Redactor, describe, redacted_error, shown
from evalstats.running.estimators.inner_splits import nested_components, splits_by_group
from evalstats.running.estimators.inspection import components, parameters_of, seeded_copy
from evalstats.running.estimators.steps import Step, read_fit_params, split_into_steps, with_step_prefixes

RESERVED_NAMES = ("iteration", "row", "truth")  # the other columns of Run.predictions()
# Once seeded, the classes of these modules draw from no generator that threads share. libsvm and liblinear have one.
THREAD_SAFE_MODULES = (
    "sklearn.compose", "sklearn.decomposition", "sklearn.discriminant_analysis", "sklearn.ensemble",
    "sklearn.feature_extraction", "sklearn.impute", "sklearn.linear_model", "sklearn.model_selection",
    "sklearn.naive_bayes", "sklearn.neighbors", "sklearn.neural_network", "sklearn.pipeline", "sklearn.preprocessing",
    "sklearn.tree", "lightgbm.", "xgboost.",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    model: Any
    steps: tuple[Step, ...]
    whole: Step  # the model in one piece
    pairwise: bool  # X is a precomputed kernel or distance matrix
    thread_safe: bool
    routed: bool  # the groups travel by scikit-learn's metadata routing
    group_arguments: tuple[str, ...]  # those of `fit` that take the training rows' groups
    description: str  # its parameters and those of `fit`, as they may be shown
    private_texts: frozenset[str]  # what the description leaves out

    def branch(self, depth: int) -> object:
        """Equal for learners that can share the step at this depth, given that they share those before it."""
        identity = self.steps[depth].identity
        return self.name if identity is None else (identity, self.pairwise)


def prepare(
    models: Any, fit_params: Any, data: Data, metrics: Sequence[Metric], seed: int, shortcuts: bool
) -> list[Learner]:
    if not isinstance(models, Mapping) or not models:
        given = "empty" if isinstance(models, Mapping) else f"of type {type(models).__name__}"
        raise EvalstatsError(f"models is {given}. Give a mapping of names to models, as in {{'tree': tree}}.")
    arguments = read_fit_params(fit_params, list(models), data.rows)
    learners = []
    for name, model in models.items():
        _check_name(name)
        _check_methods(name, model)
        try:
            learner = _learner(name, model, arguments.get(name, {}), seed, shortcuts)
        except EvalstatsError:
            raise
        except Exception as error:
            message, cause = redacted_error(error, model)
            raise EvalstatsError(
                f"The model {name!r} cannot be copied: {message}. "
                "Check that sklearn.clone or copy.deepcopy works on it."
            ) from cause
        _check_needs(learner, data, metrics)
        learners.append(learner)
    return learners


def _learner(name: str, model: Any, arguments: dict[str, Any], seed: int, shortcuts: bool) -> Learner:
    model = seeded_copy(model, seed)
    try:
        tags = get_tags(model)
    except AttributeError:  # a plain object, or a pipeline that holds one
        tags = None
    if tags and tags.estimator_type not in ("classifier", None):
        kind = tags.estimator_type.replace("_", " ")
        raise EvalstatsError(f"The model {name!r} is no classifier: its type is {kind!r}. Use a classifier.")
    # Only routing can follow the rows into a search or an ensemble that selects some of them.
    routed = any(map(splits_by_group, nested_components(model)))
    group_arguments = ("groups",) if routed else tuple(dict.fromkeys(_group_arguments(model)))
    whole = Step(with_adapters(model, routed), arguments=arguments if routed else with_step_prefixes(arguments, model))
    redactor = Redactor()
    description = redactor.describe(model)
    if whole.arguments:
        named = (f"{argument!r}: {redactor.describe(value)}" for argument, value in whole.arguments.items())
        description += f", fitted with {{{', '.join(named)}}}"
    return Learner(
        name,
        model,
        split_into_steps(whole) if shortcuts and not group_arguments else (whole,),
        whole,
        pairwise=bool(tags and tags.input_tags.pairwise),
        thread_safe=_is_thread_safe(model),
        routed=routed,
        group_arguments=group_arguments,
        description=description,
        private_texts=frozenset(redactor.omitted),
    )


def _group_arguments(model: Any, path: str = "") -> list[str]:
    """For estimators that split by group and name `groups` in their own `fit`, which may need them for more."""
    if isinstance(model, Pipeline):
        return [found for name, step in model.steps for found in _group_arguments(step, f"{path}{name}__")]
    if not splits_by_group(model) or not has_fit_parameter(model, "groups"):
        return []
    return ["groups" if get_config()["enable_metadata_routing"] else f"{path}groups"]


def _check_name(name: object) -> None:
    if not isinstance(name, str) or not name.strip():
        raise EvalstatsError(f"A model is named {shown(name)}. Name each model with some text.")
    if name in RESERVED_NAMES:
        raise EvalstatsError(
            f"A model is named {name!r}, but {listing(RESERVED_NAMES)} are columns of the predictions. Rename it."
        )


def _check_methods(name: str, model: Any) -> None:
    if isinstance(model, type):
        raise EvalstatsError(f"The model {name!r} is the class {model.__name__}. Call it: {model.__name__}().")
    for method in ("fit", "predict"):
        if not (hasattr(model, method) or (hasattr(model, "fit") and _may_gain_methods(model))):
            raise EvalstatsError(
                f"The model {name!r}, of type {type(model).__name__}, has no {method} method. "
                "Give a classifier with fit and predict."
            )


def _check_needs(learner: Learner, data: Data, metrics: Sequence[Metric]) -> None:
    if learner.pairwise and data.features != data.rows:
        raise EvalstatsError(
            f"The model {learner.name!r} takes a precomputed matrix. Give X as a {data.rows} × {data.rows} array."
        )
    if data.groups is None and any(map(splits_by_group, components(learner.model))):
        raise EvalstatsError(f"The inner cv of {learner.name!r} splits by group. Pass groups= (--groups).")
    probabilities = hasattr(learner.model, "predict_proba")
    if not probabilities and not _may_gain_methods(learner.model):
        scores = hasattr(learner.model, "decision_function")
        for metric in metrics:
            metric.check_model(learner.name, labels=True, scores=scores, probabilities=False)


def _may_gain_methods(model: Any) -> bool:
    """Whether fitting may add methods: a search can swap the classifier, and a stack picks its last one late."""
    for own in map(parameters_of, components(model)):
        grid = own.get("param_grid") or own.get("param_distributions") or {}
        candidates = [value for each in (grid if isinstance(grid, list) else [grid]) for value in each.items()]
        if own.get("final_estimator", 0) is None or any(
            key.endswith(("loss", "probability", "voting"))
            or any(hasattr(component, "predict") for component in components(values))
            for key, values in candidates
        ):
            return True
    return False


def prefitted_findings(learners: Iterable[Learner]) -> list[Finding]:
    return [
        Finding(
            "prefitted_model",
            f"{learner.name!r} is or holds a model that was fitted beforehand. This assumes that it was fitted on "
            "other rows: if it saw these, its results are too good.",
            {"model": learner.name},
            remedy="To rule that out, pass it unfitted.",
            level="assumption",
        )
        for learner in learners
        if any(map(_is_fitted, components(learner.model)))
    ]


def _is_fitted(component: Any) -> bool:
    """Cloning removes what an estimator has learnt, unless it is frozen or inside an object that is copied whole."""
    if isinstance(component, FrozenEstimator):
        return True
    return isinstance(component, BaseEstimator) and not {"n_features_in_", "vocabulary_"}.isdisjoint(vars(component))


class Adapter:
    """Passes everything through to a classifier, its parameters included."""

    def __init__(self, classifier: Any) -> None:
        self._classifier = classifier

    def __getattr__(self, name: str) -> Any:
        if name == "_classifier" or (name.startswith("__") and not name.startswith("__sklearn")):
            raise AttributeError(name)  # copy and pickle must see the adapter
        return getattr(self._classifier, name)

    def __sklearn_clone__(self) -> Self:
        return type(self)(clone(self._classifier))

    def set_params(self, **parameters: Any) -> Self:
        self._classifier.set_params(**parameters)
        return self


class WithoutGroups(Adapter):
    """For the last estimator of a stack, to which scikit-learn hands the groups whether it takes them or not."""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        self._classifier.fit(X, y)
        return self


class Relabelled(Adapter):
    """For XGBoost, which takes only the labels 0 to k - 1. What surrounds it sees the user's own labels."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        if sample_weight is not None:
            options["sample_weight"] = sample_weight
        self._classifier.fit(X, codes, **options)
        return self

    def predict(self, X: Any, **options: Any) -> Any:
        return self.classes_[self._classifier.predict(X, **options)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        codes = np.where(np.isin(y, self.classes_), np.searchsorted(self.classes_, y), -1)
        return self._classifier.score(X, codes, sample_weight=sample_weight)


def with_adapters(model: Any, routed: bool) -> Any:
    """The model, or a copy with adapters in it. If `routed`, it will get the groups by metadata routing."""
    xgboost = sys.modules.get("xgboost")
    boosters = [
        component for component in components(model) if xgboost and isinstance(component, xgboost.XGBClassifier)
    ]
    if not boosters and not routed:
        return model
    # deepcopy takes what its memo holds in place of a copy.
    memo: dict[int, Any] = {
        id(component): component for component in components(model) if isinstance(component, FrozenEstimator)
    }
    model = deepcopy(model, memo | {id(component): Relabelled(component) for component in boosters})
    for component in list(components(model)):
        if (
            routed
            and isinstance(component, StackingClassifier)
            and not any(map(splits_by_group, components(component.final_estimator)))
        ):
            component.final_estimator = WithoutGroups(
                LogisticRegression() if component.final_estimator is None else component.final_estimator
            )
    return model


def _is_thread_safe(model: Any) -> bool:
    known = all(
        isinstance(component, type) or type(component).__module__.startswith(THREAD_SAFE_MODULES)
        for component in components(model)
    )
    return known and "liblinear" not in describe(model)
