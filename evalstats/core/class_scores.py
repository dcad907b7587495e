"""Scores for many classes, which stay as they were given until a metric needs them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from evalstats.core.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class ClassScores:
    """A column per class. Most metrics need only the labels, and a copy in double precision can take gigabytes."""

    given: FloatArray
    are_logits: bool = False

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.given[rows], self.are_logits)

    @cached_property
    def values(self) -> FloatArray:
        """In double precision, and after softmax if they are logits."""
        if not self.are_logits:
            return self.given.astype(float, copy=False)
        powers = np.subtract(self.given, self.given.max(axis=1, keepdims=True), dtype=float)
        np.exp(powers, out=powers)
        powers /= powers.sum(axis=1, keepdims=True)
        return powers


class ScoresField:
    """A dataclass field that may be set to `ClassScores`, and always reads as an array."""

    def __get__(self, owner: object, kind: type) -> FloatArray | None:
        scores = None if owner is None else vars(owner)["scores"]
        return scores.values if isinstance(scores, ClassScores) else scores

    def __set__(self, owner: object, scores: FloatArray | ClassScores | None) -> None:
        vars(owner)["scores"] = scores
