"""Linear discriminant analysis: leaving a row out is a rank-one change of the scatter within classes.

Scaling the columns changes nothing, so a StandardScaler needs no treatment.
"""

from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.running.exact.sample import LEAST_LEFT, LeftOut, Sample, near_tie

TOLERANCE = 1e-4  # scikit-learn's default: it drops directions with smaller singular values
NEGLIGIBLE = 1e-9  # in standard deviations


def leave_one_out(model: Any, sample: Sample) -> LeftOut | None:
    if model.solver != "svd" or model.priors is not None or model.tol != TOLERANCE:
        return None
    # The mean of a constant such as 0.1 is inexact, and scikit-learn scales that rounding error up into a feature.
    if (sample.constants % 1).any() or (whitened := _whiten(sample)) is None:
        return None
    X, least_singular = whitened
    counts, codes = sample.counts, sample.codes
    means = _class_means(X, sample)
    residuals = X - means[codes]
    stretch = counts[codes] / np.maximum(counts[codes] - 1, 1)
    left = np.maximum(1 - stretch * (residuals**2).sum(axis=1), LEAST_LEFT / 2)
    divisor = len(X) - 1 - _lost_per_class() * len(counts)
    joint = np.empty((len(X), len(counts)))
    for code, mean in enumerate(means):
        own = codes == code
        gaps = (X - mean) * np.where(own, stretch, 1)[:, None]
        distances = (gaps**2).sum(axis=1) + stretch * (gaps * residuals).sum(axis=1) ** 2 / left  # Sherman-Morrison
        joint[:, code] = np.log(np.maximum(counts[code] - own, 1)) - divisor * distances / 2
    unsure = (left < LEAST_LEFT) | (least_singular * np.sqrt(left) < 2 * TOLERANCE) | near_tie(joint)
    unsure |= _means_may_lose_rank(means, residuals, left, sample)
    log_odds = joint[:, 1] - joint[:, 0] if len(counts) == 2 else None
    return LeftOut(_probabilities(joint), True, unsure, log_odds)


def _class_means(X: FloatArray, sample: Sample) -> FloatArray:
    return np.array([X[sample.codes == code].mean(axis=0) for code in range(len(sample.counts))])


def _whiten(sample: Sample) -> tuple[FloatArray, float] | None:
    """The rows in coordinates where the scatter within classes is the identity, and its least singular value."""
    residuals = sample.X - _class_means(sample.X, sample)[sample.codes]
    lengths = np.linalg.norm(residuals, axis=0)
    if (lengths < LEAST_LEFT * np.linalg.norm(sample.X, axis=0)).any() or len(lengths) > len(residuals):
        return None
    _, singular, axes = np.linalg.svd(residuals / lengths, full_matrices=False)
    turned, kept = sample.X / lengths @ axes.T, singular > TOLERANCE
    # A dropped direction is harmless only if no row extends into it, as with a column that is the sum of others.
    if (np.linalg.norm(turned[:, ~kept], axis=0) > NEGLIGIBLE).any():
        return None
    return turned[:, kept] / singular[kept], float(singular[kept].min())


def _means_may_lose_rank(means: FloatArray, residuals: FloatArray, left: FloatArray, sample: Sample) -> BoolArray:
    """scikit-learn also drops directions in which the class means barely differ. This bounds a row's part in that."""
    counts, own = sample.counts, sample.counts[sample.codes]
    singular = np.linalg.svd(np.sqrt(counts)[:, None] * means, compute_uv=False)[: len(counts) - 1]
    shift = np.sqrt(own) * np.linalg.norm(residuals, axis=1) / np.maximum(own - 1, 1)
    return (singular[-1] - shift) * np.sqrt(left) < 2 * TOLERANCE * (singular[0] + shift)


def _lost_per_class() -> int:
    """Some versions of scikit-learn divide the scatter by the rows, others by the rows less the classes."""
    slope = LinearDiscriminantAnalysis().fit([[0], [2], [4], [6]], [0, 0, 1, 1]).coef_.item()
    return round((4 - slope) / 2)


def _probabilities(joint: FloatArray) -> FloatArray:
    """As scikit-learn computes them, so that the same ones round to exactly 0 and 1."""
    if joint.shape[1] > 2:
        return softmax(joint, axis=1)
    second = expit(joint[:, 1] - joint[:, 0])
    return np.column_stack([1 - second, second])
