"""Leave-one-out in closed form, used where a model has one and a few real fits agree with it.

Each closed form needs the exact class, alone or behind one StandardScaler, without groups or arguments of `fit`. It
returns None for settings or data on which scikit-learn would compute something else.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import counted
from evalstats.core.outcomes import ModelPredictions
from evalstats.running.data import Data
from evalstats.running.estimators.learner import Learner
from evalstats.running.fitting.isolation import isolated
from evalstats.running.fitting.job import Fit

# Taking a row out of a sum loses digits. Where less than this share of the sum is left, the row is refitted.
MIN_SHARE_LEFT = 1e-4
NEAR_TIE = 1e-6  # relative to the scores' size
SAME_SCORE = 1e-7  # how closely a closed form must match a real fit
FARTHEST_MEAN = 1e5  # in standard deviations; beyond it, scikit-learn's own rounding shows
BLOCK = 250_000  # numbers in a working array

KNN_TOLERANCE = 1e-10  # of a tie, relative to the squared lengths from which scikit-learn computes distances
LDA_TOLERANCE = 1e-4  # scikit-learn's default: it drops directions with smaller singular values
LDA_NEGLIGIBLE = 1e-9  # in standard deviations
BAYES_MIN_SMOOTHING = 1e-9  # scikit-learn's default; with less, rounding decides where a class is constant
BAYES_MIN_VARIANCE_LEFT = 1e-6
RIDGE_MAX_CONDITION = 1e8
RIDGE_MAX_COLUMNS = 2_000


@dataclass(frozen=True, eq=False)
class Sample:
    """The input of every closed form."""

    X: FloatArray  # centred, without its constant columns
    offsets: FloatArray  # the means of those columns
    constants: FloatArray  # the value of each constant column
    codes: IntArray
    scaled: bool  # a StandardScaler comes before the classifier

    @cached_property
    def counts(self) -> IntArray:
        return np.bincount(self.codes)

    @cached_property
    def variances(self) -> FloatArray:
        """For each row, the variance of each column over the other rows."""
        rows, squares = len(self.X), self.X**2
        total = squares.sum(axis=0)
        return np.maximum(total - squares * rows / (rows - 1), total * MIN_SHARE_LEFT / 2) / (rows - 1)

    @property
    def influential(self) -> BoolArray:
        """Rows without which a class is gone, or a column nearly constant."""
        return (self.counts[self.codes] == 1) | (self.variances < MIN_SHARE_LEFT * self.X.var(axis=0)).any(axis=1)

    def blocks(self, numbers_per_row: int) -> Iterator[slice]:
        size = max(16, BLOCK // numbers_per_row)
        return (slice(start, start + size) for start in range(0, len(self.X), size))


@dataclass(frozen=True, eq=False)
class LeftOutScores:
    """Each row's class scores from the model fitted on all other rows."""

    scores: FloatArray
    probabilities: bool
    needs_refit: BoolArray  # rounding could matter, so only a real fit will do
    decision_values: FloatArray | None = None


def _margin(scores: FloatArray) -> FloatArray:
    """How far each row's highest score is ahead of the next."""
    ordered = np.sort(scores, axis=1)
    return ordered[:, -1] - ordered[:, -2]


def _near_tie(scores: FloatArray) -> BoolArray:
    return ~(_margin(scores) > NEAR_TIE * (1 + np.abs(scores.max(axis=1))))


def leave_one_out(
    learner: Learner, data: Data, refit: Callable[[int], Fit]
) -> tuple[ModelPredictions, BoolArray, str] | None:
    """The predictions for all rows, the rows for which they are reliable, and a sentence for the run's record.

    `refit` makes the real fit without a row. None if no closed form applies, or if a real fit contradicts it.
    """
    *before, classifier = (step.estimator for step in learner.steps)
    scaled = len(before) == 1 and type(before[0]) is StandardScaler and before[0].with_mean and before[0].with_std
    if type(classifier) not in CLOSED_FORMS or data.groups is not None or learner.whole.arguments:
        return None
    if data.target.sets or (before and not scaled) or (sample := _sample(data, scaled)) is None:
        return None
    checks = [refit(0)]  # first, since it reports bad parameters in scikit-learn's words
    with isolated(), np.errstate(all="ignore"):
        found = CLOSED_FORMS[type(classifier)](classifier, sample)
        if found is None:
            return None
        reliable = ~(found.needs_refit | sample.influential) & np.isfinite(found.scores).all(axis=1)
    if not len(rows := np.flatnonzero(reliable)):
        return None
    nearest_tie, most_extreme = _margin(found.scores[rows]).argmin(), np.abs(sample.X[rows]).max(axis=1).argmax()
    checks += [refit(row) for row in sorted({int(rows[i]) for i in (nearest_tie, most_extreme, -1)} - {0})]
    checks = [fit for fit in checks if reliable[fit.number]]
    output = ModelPredictions(found.scores.argmax(axis=1), found.scores, found.probabilities, found.decision_values)
    if not checks or not all(_agrees(fit, output) for fit in checks):
        return None
    words = f"leave-one-out in closed form for {len(rows):,} of {len(reliable):,} rows"
    return output, reliable, f"{words}, checked by {counted(len(checks), 'real fit')}"


def _sample(data: Data, scaled: bool) -> Sample | None:
    """The features, if they are dense, finite numbers that scikit-learn computes with in double precision."""
    if not isinstance(data.X, np.ndarray | pd.DataFrame) or data.features is None:
        return None
    types = set(data.X.dtypes) if isinstance(data.X, pd.DataFrame) else {data.X.dtype}
    if not all(isinstance(each, np.dtype) and (each == np.float64 or each.kind in "iu") for each in types):
        return None
    X = np.asarray(data.X, dtype=float)
    if not np.isfinite(X).all() or not (varies := (X[0] != X).any(axis=0)).any():
        return None
    X, constants = X[:, varies], X[0, ~varies]
    means, spreads = X.mean(axis=0), X.std(axis=0)
    if (np.abs(means) >= FARTHEST_MEAN * spreads).any() or (np.abs(constants) > FARTHEST_MEAN * spreads.max()).any():
        return None
    return Sample(X - means, means, constants, data.target.codes, scaled)


def _agrees(fit: Fit, output: ModelPredictions) -> bool:
    real, ours = fit.output, output.take(slice(fit.number, fit.number + 1))
    for one, other in ((real.scores, ours.scores), (real.decision_values, ours.decision_values)):
        if one is None or other is None:
            if one is not other:
                return False
        elif not np.allclose(one, other, rtol=SAME_SCORE, atol=SAME_SCORE):
            return False
    return bool(real.labels == ours.labels) and not fit.warnings


def _knn(model: Any, sample: Sample) -> LeftOutScores | None:
    """k nearest neighbours: leaving a row out only takes it off its own list of neighbours."""
    euclidean = model.metric == "euclidean" or (model.metric == "minkowski" and model.p == 2)
    X, k = sample.X, model.n_neighbors
    if not euclidean or model.metric_params or model.weights != "uniform" or k >= len(X):
        return None
    # With column weights w, the squared distance from a to b is w·b² - 2 (w a)·b, plus a term that is free of b.
    if sample.scaled:
        weights, squares = 1 / sample.variances, X**2
        lengths = weights @ squares.max(axis=0)
    else:
        weights, squares = np.ones((len(X), 1)), (X**2).sum(axis=1, keepdims=True)
        lengths = np.full(len(X), ((X + sample.offsets) ** 2).sum(axis=1).max() + (sample.constants**2).sum())
    queries, others = np.hstack([weights, -2 * weights * X]), np.hstack([squares, X]).T
    votes, needs_refit = np.empty((len(X), len(sample.counts))), np.empty(len(X), dtype=bool)
    for block in sample.blocks(len(X)):
        distances = queries[block] @ others
        np.fill_diagonal(distances[:, block], np.inf)
        votes[block], needs_refit[block] = _vote(distances, KNN_TOLERANCE * lengths[block], k, sample)
    return LeftOutScores(votes / k, True, needs_refit)


def _vote(distances: FloatArray, tolerance: FloatArray, k: int, sample: Sample) -> tuple[FloatArray, BoolArray]:
    """Rows as far as the k-th compete for the last places. That matters only if their classes differ."""
    last = np.partition(distances, k - 1, axis=1)[:, k - 1]
    rows, neighbours = np.divmod(np.flatnonzero(distances <= (last + tolerance)[:, None]), distances.shape[1])
    tied = distances[rows, neighbours] >= (last - tolerance)[rows]
    tally = np.zeros((2, len(distances), len(sample.counts)))
    np.add.at(tally, (tied.astype(int), rows, sample.codes[neighbours]), 1)
    nearer, competing = tally
    places = k - nearer.sum(axis=1, keepdims=True)
    votes = nearer + np.minimum(competing, places)
    return votes, votes.sum(axis=1) != k


def _lda(model: Any, sample: Sample) -> LeftOutScores | None:
    """Linear discriminant analysis: leaving a row out is a rank-one change of the scatter within classes.

    Scaling the columns changes nothing, so a StandardScaler needs no treatment.
    """
    if model.solver != "svd" or model.priors is not None or model.tol != LDA_TOLERANCE:
        return None
    # The mean of a constant such as 0.1 is inexact, and scikit-learn scales that rounding error up into a feature.
    if (sample.constants % 1).any() or (whitened := _whiten(sample)) is None:
        return None
    X, least_singular = whitened
    counts, codes = sample.counts, sample.codes
    means = _class_means(X, sample)
    residuals = X - means[codes]
    stretch = counts[codes] / np.maximum(counts[codes] - 1, 1)
    left = np.maximum(1 - stretch * (residuals**2).sum(axis=1), MIN_SHARE_LEFT / 2)
    divisor = len(X) - 1 - _lost_per_class() * len(counts)
    joint = np.empty((len(X), len(counts)))
    for code, mean in enumerate(means):
        own = codes == code
        gaps = (X - mean) * np.where(own, stretch, 1)[:, None]
        distances = (gaps**2).sum(axis=1) + stretch * (gaps * residuals).sum(axis=1) ** 2 / left  # Sherman-Morrison
        joint[:, code] = np.log(np.maximum(counts[code] - own, 1)) - divisor * distances / 2
    needs_refit = (left < MIN_SHARE_LEFT) | (least_singular * np.sqrt(left) < 2 * LDA_TOLERANCE) | _near_tie(joint)
    needs_refit |= _means_may_lose_rank(means, residuals, left, sample)
    log_odds = joint[:, 1] - joint[:, 0] if len(counts) == 2 else None
    return LeftOutScores(_probabilities(joint), True, needs_refit, log_odds)


def _class_means(X: FloatArray, sample: Sample) -> FloatArray:
    return np.array([X[sample.codes == code].mean(axis=0) for code in range(len(sample.counts))])


def _whiten(sample: Sample) -> tuple[FloatArray, float] | None:
    """The rows in coordinates where the scatter within classes is the identity, and its least singular value."""
    residuals = sample.X - _class_means(sample.X, sample)[sample.codes]
    lengths = np.linalg.norm(residuals, axis=0)
    if (lengths < MIN_SHARE_LEFT * np.linalg.norm(sample.X, axis=0)).any() or len(lengths) > len(residuals):
        return None
    _, singular, axes = np.linalg.svd(residuals / lengths, full_matrices=False)
    turned, kept = sample.X / lengths @ axes.T, singular > LDA_TOLERANCE
    # A dropped direction is harmless only if no row extends into it, as with a column that is the sum of others.
    if (np.linalg.norm(turned[:, ~kept], axis=0) > LDA_NEGLIGIBLE).any():
        return None
    return turned[:, kept] / singular[kept], float(singular[kept].min())


def _means_may_lose_rank(means: FloatArray, residuals: FloatArray, left: FloatArray, sample: Sample) -> BoolArray:
    """scikit-learn also drops directions in which the class means barely differ. This bounds a row's part in that."""
    counts, own = sample.counts, sample.counts[sample.codes]
    singular = np.linalg.svd(np.sqrt(counts)[:, None] * means, compute_uv=False)[: len(counts) - 1]
    shift = np.sqrt(own) * np.linalg.norm(residuals, axis=1) / np.maximum(own - 1, 1)
    return (singular[-1] - shift) * np.sqrt(left) < 2 * LDA_TOLERANCE * (singular[0] + shift)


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


def _naive_bayes(model: Any, sample: Sample) -> LeftOutScores | None:
    """Gaussian naive Bayes: a row is taken out of its class's count, means and variances."""
    if model.priors is not None or model.var_smoothing < BAYES_MIN_SMOOTHING:
        return None
    X = sample.X
    # The smoothing is a share of the largest variance. Behind a scaler, every column's variance is the largest.
    largest = sample.variances if sample.scaled else sample.variances.max(axis=1, keepdims=True)
    smoothing = model.var_smoothing * largest
    joint, needs_refit = np.empty((len(X), len(sample.counts))), np.zeros(len(X), dtype=bool)
    for code, count in enumerate(sample.counts):
        own, others = sample.codes == code, max(count - 1, 1)
        squares = (X - X[own].mean(axis=0)) ** 2
        whole = squares[own].mean(axis=0)
        variances = whole + smoothing
        variances[own] = np.maximum(whole - squares[own] / others, 0) * count / others + smoothing[own]
        squares[own] *= (count / others) ** 2
        misfit = (np.log(variances) + squares / variances).sum(axis=1)
        joint[:, code] = np.log(np.where(own, others, count)) - misfit / 2
        needs_refit[own] = (variances[own] < BAYES_MIN_VARIANCE_LEFT * whole).any(axis=1)
    return LeftOutScores(np.exp(joint - logsumexp(joint, axis=1, keepdims=True)), True, needs_refit | _near_tie(joint))


def _ridge(model: Any, sample: Sample) -> LeftOutScores | None:
    """Ridge: with leverage h, the prediction without a row is (fitted - h y) / (1 - h)."""
    rows, columns = sample.X.shape
    direct = model.solver in ("auto", "cholesky", "svd") and not model.positive
    if not (direct and model.fit_intercept and model.class_weight is None and np.ndim(model.alpha) == 0):
        return None
    if columns > (min(rows, RIDGE_MAX_COLUMNS) if sample.scaled else RIDGE_MAX_COLUMNS):
        return None
    spread = sample.X.std(axis=0)
    X = sample.X / spread
    # Scaling a column is the same as scaling its penalty, which then differs for each row left out.
    penalties = model.alpha * (sample.variances if sample.scaled else np.ones((1, columns))) / spread**2
    gram = X.T @ X
    if not _well_conditioned(gram + np.diag(np.median(penalties, axis=0))):
        return None
    solved = _solve(gram, penalties, X, sample)
    targets = np.where(sample.codes[:, None] == np.arange(len(sample.counts)), 1.0, -1.0)
    fitted = targets.mean(axis=0) + solved @ (X.T @ targets)
    leverage = 1 / rows + np.einsum("ij,ij->i", solved, X)
    scores = (fitted - leverage[:, None] * targets) / (1 - leverage[:, None])
    return LeftOutScores(scores, False, (1 - leverage < MIN_SHARE_LEFT) | _near_tie(scores))


def _well_conditioned(matrix: FloatArray) -> bool:
    scale = np.sqrt(np.diag(matrix))
    eigenvalues = np.linalg.eigvalsh(matrix / np.outer(scale, scale))
    return bool(eigenvalues[0] * RIDGE_MAX_CONDITION > eigenvalues[-1])


def _solve(gram: FloatArray, penalties: FloatArray, X: FloatArray, sample: Sample) -> FloatArray:
    """(gram + diag(penalty))⁻¹ x for each row x and its penalty."""
    if len(penalties) == 1:
        return np.linalg.solve(gram + np.diag(penalties[0]), X.T).T
    solved, diagonal = np.empty_like(X), np.arange(len(gram))
    for block in sample.blocks(gram.size):
        systems = np.tile(gram, (len(X[block]), 1, 1))
        systems[:, diagonal, diagonal] += penalties[block]
        solved[block] = np.linalg.solve(systems, X[block, :, None])[..., 0]
    return solved


CLOSED_FORMS: dict[type, Callable[[Any, Sample], LeftOutScores | None]] = {
    KNeighborsClassifier: _knn,
    LinearDiscriminantAnalysis: _lda,
    RidgeClassifier: _ridge,
    GaussianNB: _naive_bayes,
}
