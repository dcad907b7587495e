"""The three things that every family of metrics can compute. NaN means that the truth leaves it undefined.

Each honours the target's weights, as scikit-learn does `sample_weight`. A row of weight 0 is as good as absent.
"""

from abc import ABC, abstractmethod

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.outcomes import ModelPredictions, Target


class Formula(ABC):
    @abstractmethod
    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        """The metric on each stretch of rows between `edges`."""

    @abstractmethod
    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        """The metric once for each line of `times`, which says how often each row counts."""

    @abstractmethod
    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        """The metric on all rows but one, for each row."""

    def jump(self, target: Target, predictions: ModelPredictions) -> float:
        """The most that the value could leap by at once with a little luck. Most metrics move smoothly."""
        return 0.0

    def check_target(self, target: Target) -> None:
        """Refuse classes or weights that it cannot be computed on."""
        return

    def overall(self, target: Target, predictions: ModelPredictions) -> float:
        return float(self.by_iteration(target, predictions, np.array([0, len(target.codes)]))[0])


def row_weights(target: Target, times: IntArray | None = None) -> FloatArray:
    """How much each row counts; with `times`, in each of its lines."""
    if target.weights is None:
        return np.ones(len(target.codes)) if times is None else times.astype(float)
    return target.weights if times is None else times * target.weights


def ratio(above: FloatArray | IntArray, below: FloatArray | IntArray, otherwise: float = np.nan) -> FloatArray:
    """above / below, with `otherwise` where that divides by zero."""
    result = np.full(np.broadcast_shapes(np.shape(above), np.shape(below)), otherwise, dtype=float)
    return np.divide(above, below, out=result, where=below != 0)
