"""The user's models: checked, copied and seeded, with what each needs from a split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.metrics.metric import Metric
from evalstats.running.adapters import adapted
from evalstats.running.data import Data
from evalstats.running.describing import Redactor, redacted_error, shown
from evalstats.running.fit_params import addressed, read_fit_params
from evalstats.running.inner_splits import nested, splits_by_group
from evalstats.running.isolation import is_thread_safe
from evalstats.running.parts import parts, seeded_copy, settings
from evalstats.running.pipeline import Step, take_apart

RESERVED_NAMES = ("iteration", "row", "truth")  # the other columns of Run.predictions()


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
    routed = any(map(splits_by_group, nested(model)))
    group_arguments = ("groups",) if routed else tuple(dict.fromkeys(_group_arguments(model)))
    whole = Step(adapted(model, routed), arguments=arguments if routed else addressed(arguments, model))
    redactor = Redactor()
    description = redactor.describe(model)
    if whole.arguments:
        named = (f"{argument!r}: {redactor.describe(value)}" for argument, value in whole.arguments.items())
        description += f", fitted with {{{', '.join(named)}}}"
    return Learner(
        name,
        model,
        take_apart(whole) if shortcuts and not group_arguments else (whole,),
        whole,
        pairwise=bool(tags and tags.input_tags.pairwise),
        thread_safe=is_thread_safe(model),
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
    if data.groups is None and any(map(splits_by_group, parts(learner.model))):
        raise EvalstatsError(f"The inner cv of {learner.name!r} splits by group. Pass groups= (--groups).")
    probabilities = hasattr(learner.model, "predict_proba")
    if not probabilities and not _may_gain_methods(learner.model):
        scores = hasattr(learner.model, "decision_function")
        for metric in metrics:
            metric.check_model(learner.name, labels=True, scores=scores, probabilities=False)


def _may_gain_methods(model: Any) -> bool:
    """Whether fitting may add methods: a search can swap the classifier, and a stack picks its last one late."""
    for own in map(settings, parts(model)):
        grid = own.get("param_grid") or own.get("param_distributions") or {}
        candidates = [value for each in (grid if isinstance(grid, list) else [grid]) for value in each.items()]
        if own.get("final_estimator", 0) is None or any(
            key.endswith(("loss", "probability", "voting")) or any(hasattr(part, "predict") for part in parts(values))
            for key, values in candidates
        ):
            return True
    return False
