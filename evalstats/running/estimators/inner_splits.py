"""The splits that a model makes of its own training rows, as a search or a calibration does.

They get the rows' groups where they need them, and keep a row and its duplicates on one side: those that a bootstrap
draws, and those that the data hold. Where they cannot, the first kind stops the run, and the second is only reported,
since the test rows are still new to the model.
"""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
import sklearn
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, StratifiedShuffleSplit, check_cv
from sklearn.multiclass import OneVsOneClassifier
from sklearn.preprocessing import TargetEncoder
from sklearn.utils import _safe_indexing

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.running.estimators.inspection import components, parameters_of

EARLY_STOPPING_ROWS = 10_000  # above which early_stopping="auto" is on


class DuplicatesSeparatedWarning(UserWarning):
    """An inner split may have the data's duplicate rows on both sides. A run makes it a finding.

    The first line of its message is the statement, and the second is the remedy.
    """


class InnerSplitter:
    """Splits the distinct training rows with the model's own `cv`. Each duplicate follows its row."""

    def __init__(self, cv: Any, rows: IntArray, groups: IntArray | None) -> None:
        self.cv, self.rows, self.groups = cv, rows, groups

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[IntArray, IntArray]]:
        given = X.shape[0] if hasattr(X, "shape") else len(X)
        if given != len(self.rows):
            raise EvalstatsError(
                f"its inner cv got {given:,} of {len(self.rows):,} training rows, so their groups and duplicates are "
                "unknown. Put the step that adds or drops rows inside the search"
            )
        distinct = np.sort(np.unique(self.rows, return_index=True)[1])
        X, y, groups = (None if each is None else _safe_indexing(each, distinct) for each in (X, y, self.groups))
        for train, test in check_cv(self.cv, y, classifier=True).split(X, y, groups):
            yield self._with_duplicates(distinct[train]), self._with_duplicates(distinct[test])

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if X is None:
            return check_cv(self.cv).get_n_splits(self.rows, y, self.groups)
        return sum(1 for _ in self.split(X, y))

    def _with_duplicates(self, positions: IntArray) -> IntArray:
        """These positions in their order, then those of their rows' other duplicates."""
        duplicates = np.flatnonzero(np.isin(self.rows, self.rows[positions]))
        return np.append(positions, np.setdiff1d(duplicates, positions))


class LenientSplitter(InnerSplitter):
    """Where the distinct rows cannot be split, it warns and splits as the model's own `cv` would."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[IntArray, IntArray]]:
        try:
            splits = list(super().split(X, y, groups))
        except (EvalstatsError, ValueError):  # a step changed the number of rows, or too few are distinct
            splits = list(check_cv(self.cv, y, classifier=True).split(X, y, groups))
            _warn("inner cv", "Remove the duplicates")
        return iter(splits)


def splits_by_group(component: Any) -> bool:
    cv = parameters_of(component).get("cv")
    return hasattr(cv, "get_metadata_routing") and bool(cv.get_metadata_routing().consumes("split", ["groups"]))  # type: ignore[union-attr]


def may_split(model: Any) -> bool:
    return any(
        _has_cv(component) or _hidden_split(component, EARLY_STOPPING_ROWS + 1) for component in components(model)
    )


def nested_components(model: Any) -> list[Any]:
    """The components that are fitted on a selection of the training rows, known only to the one around them."""
    return [
        inner
        for outer in components(model)
        if _has_cv(outer) or isinstance(outer, BaggingClassifier | OneVsOneClassifier)
        for inner in components(list(parameters_of(outer).values()))
    ]


def check_duplicates(name: str, model: Any, rows: IntArray) -> None:
    """Refuse a model whose inner splits cannot be made to keep duplicate rows together."""
    if not _has_duplicates(rows):
        return
    inner = set(map(id, nested_components(model)))
    for component in components(model):
        remedy = _obstacle(component, len(rows), id(component) in inner)
        if remedy:
            raise EvalstatsError(
                f"The {type(component).__name__} in {name!r} splits its training rows again. Those hold "
                "duplicates, as a bootstrap's do, so it would be validated on rows that it has learnt. "
                f"{remedy}, or use a strategy without duplicates, such as KFold."
            )


def bind_splitters(model: Any, rows: IntArray, groups: IntArray | None, duplicates: IntArray | None) -> None:
    """Tell the splitters of an unfitted copy which rows it gets. `groups` and `duplicates` are of all rows."""
    inner = set(map(id, nested_components(model)))
    originals = rows if duplicates is None else duplicates[rows]
    for component in list(components(model)):
        is_nested = id(component) in inner
        if groups is not None and not is_nested and _has_cv(component) and splits_by_group(component):
            component.cv = InnerSplitter(component.cv, rows, groups[rows])
        elif not _has_duplicates(originals):
            continue
        elif remedy := _obstacle(component, len(rows), is_nested):
            _warn(type(component).__name__, remedy)
        elif is_nested or not _has_cv(component):
            continue
        elif _has_duplicates(rows):
            component.cv = InnerSplitter(_splitter(component), originals, None)
        elif hasattr(component.cv, "split") or component.fit.__module__.startswith("sklearn."):
            component.cv = LenientSplitter(_splitter(component), originals, None)
        else:  # other code may count on a number
            _warn(type(component).__name__, "Give it a splitter as cv")


def _warn(component: str, remedy: str) -> None:
    message = (
        f"{component} splits the training rows again and may separate duplicate rows. The test results are valid, "
        f"but the model may be tuned worse than it could be.\n{remedy}."
    )
    warnings.warn(message, DuplicatesSeparatedWarning, stacklevel=1)


def _obstacle(component: Any, rows: int, is_nested: bool) -> str | None:
    """If the component splits its rows and cannot be made to keep duplicates together, the remedy."""
    if is_nested and _has_cv(component) and not splits_by_group(component):
        return "Take it out of the search or ensemble around it"
    return _hidden_split(component, rows)


def _has_duplicates(rows: IntArray) -> bool:
    return bool(np.bincount(rows).max() > 1)


def _has_cv(component: Any) -> bool:
    own = parameters_of(component)
    if "cv" not in own or isinstance(own["cv"], str) or not hasattr(component, "fit"):  # the text is "prefit"
        return False
    # None means five folds in scikit-learn, and may mean none elsewhere.
    return own["cv"] is not None or component.fit.__module__.startswith("sklearn.")


def _splitter(component: Any) -> Any:
    """The component's `cv`, spelled out where a number does not mean what it means to `check_cv`."""
    if isinstance(component.cv, float):
        return StratifiedShuffleSplit(1, test_size=component.cv, random_state=component.random_state)
    if (
        isinstance(component, TargetEncoder)
        and isinstance(component.cv, Integral)
        and getattr(component, "shuffle", True)
    ):
        seed = getattr(component, "random_state", None)
        return StratifiedKFold(component.cv, shuffle=True, random_state=seed if isinstance(seed, Integral) else 0)
    return component.cv


def _hidden_split(component: Any, rows: int) -> str | None:
    """If the component splits its rows in a way that no splitter can replace, how to turn that off."""
    own = parameters_of(component)
    stopping, cv = own.get("early_stopping"), own.get("cv")
    if own.get("validation_fraction") is not None:
        if stopping is True or (stopping == "auto" and rows > EARLY_STOPPING_ROWS):
            return "Set early_stopping=False"
        if stopping is None and own.get("n_iter_no_change") is not None:
            return "Set n_iter_no_change=None"
    if own.get("probability") is True and "kernel" in own:
        return "Replace probability=True by CalibratedClassifierCV(..., ensemble=False)"
    if isinstance(cv, list | tuple | PredefinedSplit) or (
        cv is None and isinstance(component, RidgeClassifierCV | RidgeCV)
    ):
        return "Set cv=5"
    if isinstance(component, TargetEncoder) and not _target_encoder_takes_splitter():
        return "Upgrade to scikit-learn 1.9, where it takes a splitter"
    return None


def _target_encoder_takes_splitter() -> bool:
    major, minor = sklearn.__version__.split(".")[:2]
    return (int(major), int(minor)) >= (1, 9)
