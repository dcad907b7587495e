"""The types of `evaluate`'s arguments."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike

from evalstats.running.strategies import Strategy


class Classifier(Protocol):
    """A model with scikit-learn's `fit` and `predict`."""

    def fit(self, X: Any, y: Any, /) -> object: ...
    def predict(self, X: Any, /) -> ArrayLike: ...


class Splitter(Protocol):
    """A scikit-learn cross-validator, such as `GroupKFold`."""

    def split(self, X: Any, y: Any, groups: Any, /) -> Iterable[tuple[ArrayLike, ArrayLike]]: ...


class Shaped(Protocol):
    """An array, a Series, a DataFrame or a sparse matrix."""

    @property
    def shape(self) -> tuple[int, ...]: ...


Features: TypeAlias = Shaped | Sequence[object]
Labels: TypeAlias = Shaped | Sequence[Hashable]
Column: TypeAlias = Shaped | Sequence[object]
StrategyLike: TypeAlias = Strategy | Splitter | Iterable[tuple[ArrayLike, ArrayLike]]
