"""Further arguments of a model's `fit`, such as its sample weights."""

from collections.abc import Collection, Mapping
from typing import Any

from scipy.sparse import issparse
from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.running.describing import shown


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


def addressed(arguments: Mapping[str, Any], model: Any) -> dict[str, Any]:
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
