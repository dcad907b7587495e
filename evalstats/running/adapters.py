"""Adapters around single parts of a model, where a library would otherwise refuse the labels or the groups."""

import sys
from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn import clone
from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from evalstats.running.inner_splits import splits_by_group
from evalstats.running.parts import parts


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


def adapted(model: Any, routed: bool) -> Any:
    """The model, or a copy with adapters in it. If `routed`, it will get the groups by metadata routing."""
    xgboost = sys.modules.get("xgboost")
    boosters = [part for part in parts(model) if xgboost and isinstance(part, xgboost.XGBClassifier)]
    if not boosters and not routed:
        return model
    # deepcopy takes what its memo holds in place of a copy.
    memo: dict[int, Any] = {id(part): part for part in parts(model) if isinstance(part, FrozenEstimator)}
    model = deepcopy(model, memo | {id(part): Relabelled(part) for part in boosters})
    for part in list(parts(model)):
        if (
            routed
            and isinstance(part, StackingClassifier)
            and not any(map(splits_by_group, parts(part.final_estimator)))
        ):
            part.final_estimator = WithoutGroups(
                LogisticRegression() if part.final_estimator is None else part.final_estimator
            )
    return model
