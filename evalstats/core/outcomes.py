"""The true class of each row, and one model's predictions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evalstats.constants import DOUBT
from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.class_scores import ScoresField
from evalstats.core.errors import unknown
from evalstats.core.label_sets import LabelSets, Sparse, by_column, column, differences

Label = str | float | np.generic
Selection = IntArray | BoolArray | slice


@dataclass(frozen=True, eq=False)
class Target:
    """Each row's true class, as a position in `classes`, and its weight."""

    classes: NDArray[Any]  # the user's own labels, sorted; empty for items, whose codes are all 0
    codes: IntArray  # -1 for an unlabelled row
    positive: int | None = None
    weights: FloatArray | None = None
    invalid: int | None = None  # the stand-in class of answers that are no class; no row has it
    sets: LabelSets | None = None  # multi-label data, whose rows have no class, as items have none

    @classmethod
    def of_items(cls, items: int, weights: FloatArray | None = None) -> Self:
        """For items that have a value and no class."""
        return cls(np.array([]), np.zeros(items, dtype=np.int8), weights=weights)

    @classmethod
    def of_sets(cls, sets: LabelSets) -> Self:
        return replace(cls.of_items(sets.matrix.shape[0]), sets=sets)

    def take(self, rows: Selection) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, codes=self.codes[rows], weights=weights, sets=self.sets and self.sets.take(rows))

    @property
    def label_sets(self) -> LabelSets:
        """For code that has made sure that the data are multi-label."""
        assert self.sets is not None
        return self.sets

    @property
    def kinds(self) -> IntArray:
        """A number for each row that rows with the same class, or the same labels, share."""
        return self.codes if self.sets is None else np.unique(self.sets.hashes(), return_inverse=True)[1]

    def each_label(self) -> Iterator["Target"]:
        """Each label of multi-label data as two classes: a row lacks it or has it."""
        matrix = by_column(self.label_sets.matrix)
        for label in range(self.label_sets.known):
            yield Target(np.array([0, 1]), column(matrix, label), 1, self.weights)

    def is_wrong(self, predictions: "ModelPredictions") -> BoolArray:
        """Whether each row's predicted class is wrong, or any of its labels."""
        if self.sets is None:
            return np.asarray(predictions.labels != self.codes)
        return differences(self.sets.matrix, predictions.sets) > 0

    @property
    def counts(self) -> IntArray:
        """The number of rows in each class."""
        return np.bincount(
            self.codes[self.codes >= 0] if self.has_unlabelled else self.codes, minlength=len(self.classes)
        )

    @property
    def has_unlabelled(self) -> bool:
        return bool(self.codes.min(initial=0) < 0)

    @property
    def has_every_class(self) -> bool:
        """Whether each class has a row that counts."""
        return bool(np.bincount(self.codes, self.weights, len(self.classes))[self.real_classes].all())

    @property
    def real_classes(self) -> list[int]:
        return [label for label in range(len(self.classes)) if label != self.invalid]

    @property
    def positive_label(self) -> Label | None:
        return None if self.positive is None else self.classes.tolist()[self.positive]

    @property
    def scored_class(self) -> int:
        """The class whose score stands for both of two classes."""
        return 1 if self.positive is None else self.positive


@dataclass(frozen=True, eq=False)
class ModelPredictions:
    """One model's predictions: labels, class scores or both, or else a value per item."""

    labels: IntArray | None  # positions in `Target.classes`
    scores: ScoresField = ScoresField()  # noqa: RUF009 - a descriptor. It has a column per class
    probabilities: bool = False  # whether the scores are probabilities
    # Two classes only: the decision function for the second class, of a model that gives probabilities too.
    decision_values: FloatArray | None = None
    item_values: FloatArray | None = None  # the metric on each item, as another tool measured it
    sets: Sparse = None  # multi-label data: in place of `labels`. Their `scores` have a column per label
    item_samples: IntArray | None = None  # where that is the share of right samples, the number of samples

    @classmethod
    def nearly_sure(cls, labels: IntArray, classes: int, doubt: float = DOUBT) -> Self:
        """The predictions of a model that gives each of these labels the probability 1 − doubt."""
        scores = np.full((len(labels), classes), doubt / max(classes - 1, 1))
        scores[np.arange(len(labels)), labels] = 1 - doubt
        return cls(labels, scores, probabilities=True)

    @property
    def held(self) -> list[str]:
        """The fields that hold an array. Unlike reading them, this converts no class scores."""
        return [name for name, value in vars(self).items() if value is not None and name != "probabilities"]

    @property
    def arrays(self) -> dict[str, Any]:
        """The arrays that it holds, by field. Each has a line per prediction."""
        return {name: getattr(self, name) for name in self.held}

    @property
    def has_labels(self) -> bool:
        return self.labels is not None or self.sets is not None

    def take(self, rows: Selection) -> Self:
        return replace(self, **{name: vars(self)[name][rows] for name in self.held})

    def ranking(self, label: int) -> FloatArray:
        """The scores that order the rows for one class. As in scikit-learn, a decision function comes first."""
        if self.decision_values is not None:
            return self.decision_values if label else -self.decision_values
        assert self.scores is not None
        return self.scores[:, label]


def each_label(own: ModelPredictions) -> Iterator[ModelPredictions]:
    """Multi-label predictions for each of `Target.each_label`: the labels, or else the scores that rank the rows."""
    matrix = by_column(own.scores if own.sets is None else own.sets)
    for label in range(matrix.shape[1]):
        values = np.ascontiguousarray(column(matrix, label))
        if own.sets is None:
            yield ModelPredictions(None, np.column_stack([-values, values]))
        else:
            yield ModelPredictions(values)


def _without_absent_labels(
    target: Target, by_model: Mapping[str, ModelPredictions]
) -> tuple[Target, Mapping[str, ModelPredictions]]:
    truth = target.label_sets
    true = np.unique(truth.matrix.indices)
    predicted = np.concatenate([true, *(own.sets.indices for own in by_model.values() if own.sets is not None)])
    kept = np.append(true, np.setdiff1d(predicted, true))
    if not len(true):
        return target, by_model
    narrowed = {
        model: replace(
            own, **{name: matrix[:, kept if name == "sets" else true] for name, matrix in own.arrays.items()}
        )
        for model, own in by_model.items()
    }
    return replace(target, sets=LabelSets(truth.names[kept], truth.matrix[:, kept], len(true))), narrowed


def without_absent_classes(
    target: Target, by_model: Mapping[str, ModelPredictions]
) -> tuple[Target, Mapping[str, ModelPredictions]]:
    """Drop the classes that no row has and no model predicts, if at least two remain."""
    if target.sets is not None:
        return _without_absent_labels(target, by_model)
    present = target.counts > 0
    for own in by_model.values():
        if own.labels is not None:
            present[own.labels] = True
    if present.all() or present.sum() < 2:
        return target, by_model
    number = np.cumsum(present) - 1
    positive, invalid = (
        int(number[label]) if label is not None and present[label] else None
        for label in (target.positive, target.invalid)
    )
    narrowed = {
        model: replace(
            own,
            labels=None if own.labels is None else number[own.labels],
            scores=None if own.scores is None else own.scores[:, present],
        )
        for model, own in by_model.items()
    }
    classes, codes = target.classes[present], number[target.codes]
    return replace(target, classes=classes, codes=codes, positive=positive, invalid=invalid), narrowed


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
    raise unknown("class", positive, labels, "positive")


def _plain_spelling(label: object) -> str:
    return str(label).strip().casefold().removesuffix(".0")
