"""A user's metric, which is only a function of the true and the predicted values."""

import inspect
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

SHARES_OF_HEAVIEST = (0.001, 0.3, 1)


@dataclass(frozen=True)
class Custom(Formula):
    name: str
    function: Callable[..., float]
    takes_labels: bool
    takes_ranking: bool = False  # scores that need not be probabilities

    def by_iteration(self, target: Target, output: ModelPredictions, edges: IntArray) -> FloatArray:
        return np.array([self.on(target, output, slice(start, end)) for start, end in pairwise(edges)])

    def weighted(self, target: Target, output: ModelPredictions, times: IntArray) -> FloatArray:
        rows = np.arange(len(target.codes))
        return np.array([self.on(target, output, np.repeat(rows, each)) for each in times])

    def without_each(self, target: Target, output: ModelPredictions) -> FloatArray:
        rows = np.arange(len(target.codes))
        if self.takes_labels and target.weights is not None:
            return self._without_each_weighted(target, output, target.weights)
        # Rows in one cell of the confusion matrix all have the same effect.
        kinds = cell_of_each(target, output) if self.takes_labels else rows
        _, examples, kind_of_row = np.unique(kinds, return_index=True, return_inverse=True)
        return np.array([self.on(target, output, rows != row) for row in examples])[kind_of_row]

    def check_target(self, target: Target) -> None:
        if target.weights is None:
            return
        try:
            inspect.signature(self.function).bind_partial(sample_weight=None)
        except TypeError:
            raise EvalstatsError(
                f"The rows have weights, and the function of the metric {self.name!r} takes none. "
                "Write it as function(y_true, y_pred, sample_weight=None), and use them in it."
            ) from None

    def _without_each_weighted(self, target: Target, output: ModelPredictions, weights: FloatArray) -> FloatArray:
        """Within a cell of the confusion matrix, the fall per unit of weight changes slowly with the weight.

        So it is measured on a few rows of each cell, the heaviest among them, and interpolated for the others.
        """
        whole, cells, rows = self.overall(target, output), cell_of_each(target, output), np.arange(len(weights))
        values = np.full(len(rows), whole)
        for cell in np.unique(cells[weights > 0]):
            members = np.flatnonzero((cells == cell) & (weights > 0))
            distinct, firsts = np.unique(weights[members], return_index=True)
            picked = np.unique(np.searchsorted(distinct, distinct[-1] * np.array(SHARES_OF_HEAVIEST)))
            falls = np.array([whole - self.on(target, output, rows != row) for row in members[firsts[picked]]])
            values[members] -= weights[members] * np.interp(
                weights[members], distinct[picked], falls / distinct[picked]
            )
        return values

    def on(self, target: Target, output: ModelPredictions, rows: Selection) -> float:
        target, output = target.take(rows), output.take(rows)
        if target.weights is not None and not target.weights.any():
            return np.nan
        options = {} if target.weights is None else {"sample_weight": target.weights.copy()}
        try:
            # Thousands of resamples would repeat the same warning; what matters of them becomes a note.
            with warnings.catch_warnings(action="ignore"):
                value = float(self.function(target.classes[target.codes], self._predictions(target, output), **options))
        except Exception as error:
            if not target.has_every_class:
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
