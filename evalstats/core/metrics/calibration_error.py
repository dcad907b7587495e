"""The expected calibration error (ECE), and how far sampling error could have raised it."""

import numpy as np

from evalstats.constants import BIAS_FADING
from evalstats.core.arrays import FloatArray, IntArray, owners
from evalstats.core.metrics.formulas import Formula, ratio, row_weights
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import ModelPredictions, Target

BINS = 15  # of equal width. As in torchmetrics, a probability of exactly 1 has a further bin to itself
SLOTS = BINS + 1
ROUNDING = 1e-6  # so that 1 − 0.8 falls in the bin that starts at 0.2, in single precision too


class CalibrationError(Formula):
    """The sum over the bins of |outcomes − probabilities|, per row."""

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        bins, _, residuals = _binned(target, predictions)
        weights = row_weights(target)
        gaps = np.bincount(owners(edges) * SLOTS + bins, weights * residuals, (len(edges) - 1) * SLOTS)
        return ratio(np.abs(gaps).reshape(-1, SLOTS).sum(axis=1), np.add.reduceat(weights, edges[:-1]))

    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        bins, _, residuals = _binned(target, predictions)
        weights = row_weights(target, times)
        gaps = weights @ (residuals[:, None] * (bins[:, None] == np.arange(SLOTS)))
        return ratio(np.abs(gaps).sum(axis=1), weights.sum(axis=1))

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        bins, _, residuals = _binned(target, predictions)
        weights = row_weights(target)
        gaps = np.bincount(bins, weights * residuals)
        others = np.abs(gaps).sum() - np.abs(gaps)[bins]
        return ratio(others + np.abs(gaps[bins] - weights * residuals), weights.sum() - weights)

    def bias(self, target: Target, predictions: ModelPredictions, edges: IntArray, units: IntArray) -> FloatArray:
        """Sampling error adds to a gap of 0 whatever its sign, and cancels on average in a large gap.

        So each bin is allowed one standard error, which fades as its gap grows beyond that.
        """
        bins, probabilities, residuals = _binned(target, predictions)
        weights, slots, size = row_weights(target), owners(edges) * SLOTS + bins, (len(edges) - 1) * SLOTS
        cells, cell_of_row = np.unique(units.astype(np.int64) * size + slots, return_inverse=True)
        seen = np.bincount(cells % size, np.bincount(cell_of_row, weights * residuals) ** 2, size)
        # A bin without events shows too little variance, so that of calibrated probabilities is the least.
        variances = np.maximum(seen, np.bincount(slots, weights**2 * probabilities * (1 - probabilities), size))
        excess = np.maximum(ratio(np.bincount(slots, weights * residuals, size) ** 2, variances, 0) - 1, 0)
        allowances = np.sqrt(variances) * np.exp(-excess / BIAS_FADING)
        return ratio(allowances.reshape(-1, SLOTS).sum(axis=1), np.add.reduceat(weights, edges[:-1]))


def _binned(target: Target, predictions: ModelPredictions) -> tuple[IntArray, FloatArray, FloatArray]:
    """Each row's bin, probability and residual: for the positive class of two, or the likeliest of many."""
    scores = predictions.scores
    assert scores is not None
    labels = target.scored_class if len(target.classes) == 2 else scores.argmax(axis=1)
    probabilities = scores[np.arange(len(scores)), labels].astype(float).clip(0, 1)
    bins = np.where(probabilities == 1, BINS, np.minimum(probabilities * BINS + ROUNDING, BINS - 1).astype(int))
    return bins, probabilities, (target.codes == labels) - probabilities


_TRAITS = Traits("expected_calibration_error", biased_upward=True)
ECE = Metric("ece", CalibrationError(), False, needs="probabilities", bounds=(0, 1), label="ECE", traits=_TRAITS)
