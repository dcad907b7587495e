"""What was true of each row, and what a model said of it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import unknown

Selection = IntArray | BoolArray | slice


@dataclass(frozen=True, eq=False)
class Target:
    """True classes, as positions in `classes`."""

    classes: NDArray[Any]  # the user's own labels, sorted
    codes: IntArray
    positive: int | None = None

    def take(self, rows: Selection) -> Self:
        return replace(self, codes=self.codes[rows])

    @property
    def counts(self) -> IntArray:
        return np.bincount(self.codes, minlength=len(self.classes))

    @property
    def positive_label(self) -> object:
        return None if self.positive is None else self.classes.tolist()[self.positive]

    @property
    def scored_class(self) -> int:
        """The class whose score stands for both of two classes."""
        return 1 if self.positive is None else self.positive


@dataclass(frozen=True, eq=False)
class ModelPredictions:
    """One model's answers: class positions, a score for each class (a column each), or both."""

    labels: IntArray | None
    scores: FloatArray | None = None
    probabilities: bool = False
    # Two classes only: the decision function for the second class, of a model that gives probabilities too.
    decision_values: FloatArray | None = None

    def take(self, rows: Selection) -> Self:
        arrays = {name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]

    def ranking(self, label: int) -> FloatArray:
        """The scores that order the rows for one class. As in scikit-learn, a decision function comes first."""
        if self.decision_values is not None:
            return self.decision_values if label else -self.decision_values
        assert self.scores is not None
        return self.scores[:, label]


def find_positive(classes: NDArray[Any], positive: object) -> int | None:
    """The position of the class that binary metrics are about. Labels 0/1 and booleans need no naming."""
    labels = classes.tolist()
    if positive is None:
        return 1 if labels in ([0, 1], ["0", "1"]) else None
    if positive in labels:
        return labels.index(positive)
    # The command line hands over text, whatever the labels' type.
    for spell in (str, _plain_spelling):
        spellings = [spell(label) for label in labels]
        if spellings.count(spell(positive)) == 1:
            return spellings.index(spell(positive))
    raise unknown("class", positive, labels)


def _plain_spelling(label: object) -> str:
    return str(label).strip().casefold().removesuffix(".0")
