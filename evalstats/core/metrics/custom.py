"""A user's metric, which is only a function of the true and the predicted values."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.class_counts import cell_of_each
from evalstats.core.metrics.formula import Formula
from evalstats.core.outcomes import ModelPredictions, Selection, Target


@dataclass(frozen=True)
class Custom(Formula):
    name: str
    function: Callable[[Any, Any], float]
    takes_labels: bool
    takes_ranking: bool = False  # scores that need not be probabilities

    def by_iteration(self, target: Target, output: ModelPredictions, edges: IntArray) -> FloatArray:
        return np.array([self.on(target, output, slice(start, end)) for start, end in pairwise(edges)])

    def weighted(self, target: Target, output: ModelPredictions, weights: IntArray) -> FloatArray:
        rows = np.arange(len(target.codes))
        return np.array([self.on(target, output, np.repeat(rows, times)) for times in weights])

    def without_each(self, target: Target, output: ModelPredictions) -> FloatArray:
        rows = np.arange(len(target.codes))
        # Rows in one cell of the confusion matrix all have the same effect.
        kinds = cell_of_each(target, output) if self.takes_labels else rows
        _, examples, kind_of_row = np.unique(kinds, return_index=True, return_inverse=True)
        return np.array([self.on(target, output, rows != row) for row in examples])[kind_of_row]

    def on(self, target: Target, output: ModelPredictions, rows: Selection) -> float:
        target, output = target.take(rows), output.take(rows)
        try:
            # Thousands of resamples would repeat the same warning; what matters of them becomes a note.
            with warnings.catch_warnings(action="ignore"):
                value = float(self.function(target.classes[target.codes], self._predictions(target, output)))
        except Exception as error:
            if not target.counts.all():
                return np.nan
            raise EvalstatsError(
                f"The metric {self.name!r} failed: {type(error).__name__}: {error}. "
                "Its function must take (y_true, y_pred) and return one number."
            ) from error
        return value if np.isfinite(value) else np.nan

    def _predictions(self, target: Target, output: ModelPredictions) -> Any:
        if self.takes_labels:
            return target.classes[output.labels]
        assert output.scores is not None
        if len(target.classes) != 2:
            return output.scores.copy()
        if self.takes_ranking:
            return output.ranking(target.scored_class).copy()
        return output.scores[:, target.scored_class].copy()
