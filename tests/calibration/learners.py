"""The study's learners: scikit-learn's own, and small ones that fit all of a sample's training sets at once.

Each takes the sample's features and classes, a matrix of how often each fit trains on each row, the features of some
points, and a matrix of the points that each fit is asked about. It returns probabilities by fit, point and class.
"""

from functools import partial

import numpy as np
import sklearn
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from tests.calibration.store import kept

SMOOTHING = GaussianNB().var_smoothing


def scikit_learn(model, X, y, trains, points, asked):
    """These fits take most of the study's time, so they are cached by their inputs and outlast a change of formula."""

    def fit_all():
        found = np.zeros((*asked.shape, y.max() + 1))
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            for own, counts, rows in zip(found, trains.astype(int), asked, strict=True):
                fitted = sklearn.clone(model).fit(X.repeat(counts, axis=0), y.repeat(counts))
                own[:, fitted.classes_] = fitted.predict_proba(points[rows])
        return found

    arrays = [np.ascontiguousarray(each).tobytes() for each in (X, y, trains, points, asked)]
    return kept((sklearn.__version__, repr(model), arrays), fit_all)


def _moments(X, y, trains):
    """Each fit's class sizes and class means, and which rows it holds of each class."""
    members = trains[:, None, :] * (y == np.arange(y.max() + 1)[:, None])
    sizes = members.sum(axis=2)
    return sizes, members @ X / np.maximum(sizes, 1)[..., None], members


def _posterior(log_likelihood, sizes):
    with np.errstate(divide="ignore"):  # a class that a fit never saw gets no probability
        return softmax(log_likelihood + np.log(sizes)[:, None, :], axis=2)


def lda(X, y, trains, points, asked, ridge=1e-3):
    """Linear discriminant analysis, with `ridge` added to the variances."""
    sizes, means, _ = _moments(X, y, trains)
    features = X.shape[1]
    products = (trains @ (X[:, :, None] * X[:, None, :]).reshape(len(X), -1)).reshape(-1, features, features)
    within = products - (means * sizes[..., None]).mT @ means
    slopes = np.linalg.solve(within / sizes.sum(axis=1)[:, None, None] + ridge * np.eye(features), means.mT)
    return _posterior(points[asked] @ slopes - (means * slopes.mT).sum(axis=2)[:, None, :] / 2, sizes)


def bayes(X, y, trains, points, asked):
    """Gaussian naive Bayes."""
    sizes, means, members = _moments(X, y, trains)
    rows = sizes.sum(axis=1)[:, None]
    largest = (trains @ X**2 / rows - (trains @ X / rows) ** 2).max(axis=1)
    variances = members @ X**2 / np.maximum(sizes, 1)[..., None] - means**2 + SMOOTHING * largest[:, None, None]
    constants = (means**2 / variances + np.log(variances)).sum(axis=2)[:, None, :]
    points = points[asked]
    return _posterior(points @ (means / variances).mT - (points**2 @ (1 / variances).mT + constants) / 2, sizes)


def neighbours(X, y, trains, points, asked, k=1):
    """The classes' shares among the k nearest training rows."""
    nearest_first = ((X**2).sum(axis=1) - 2 * points @ X.T).argsort(axis=1)
    fits, points = np.repeat(np.arange(len(trains)), asked.shape[1]), asked.ravel()
    votes, found = np.zeros((len(points), y.max() + 1)), np.zeros(len(points), dtype=int)
    waiting = np.arange(len(points))
    for candidates in nearest_first.T:
        rows = candidates[points[waiting]]
        trained = trains[fits[waiting], rows] > 0
        votes[waiting[trained], y[rows[trained]]] += 1
        found[waiting[trained]] += 1
        waiting = waiting[found[waiting] < k]
        if not len(waiting):
            break
    return (votes / found[:, None]).reshape(*asked.shape, -1)


def tree(X, y, trains, points, asked, depth=1, bins=32):
    """A tree by Gini impurity, which may cut each feature at up to `bins` of the sample's quantiles."""
    fits, rows = np.repeat(np.nonzero(trains), trains[trains > 0].astype(int), axis=1)
    levels, point_levels = _binned(X, X, bins), _binned(points, X, bins)
    classes, features = y.max() + 1, X.shape[1]
    # Every fit's tree grows at once. Node i has children 2i and 2i + 1, and the roots are the fits' numbers.
    nodes, reached = fits, np.broadcast_to(np.arange(len(trains))[:, None], asked.shape)
    cells = ((levels * features + np.arange(features)) * classes + y[:, None])[rows]
    for level in range(depth):
        count = len(trains) << level
        counts = np.bincount((cells * count + nodes[:, None]).ravel(), minlength=bins * features * classes * count)
        feature, cut = _best_cuts(counts.reshape(bins, features, classes, count))
        nodes = 2 * nodes + (levels[rows, feature[nodes]] > cut[nodes])
        reached = 2 * reached + (point_levels[asked, feature[reached]] > cut[reached])
    leaves = np.bincount(nodes * classes + y[rows], minlength=(len(trains) << depth) * classes)
    votes = leaves.reshape(-1, classes)[reached]
    return votes / votes.sum(axis=2, keepdims=True)


def _binned(X, sample, bins):
    cuts = np.sort(sample, axis=0)[np.arange(1, bins) * len(sample) // bins]
    return np.column_stack([np.searchsorted(own, values) for own, values in zip(cuts.T, X.T, strict=True)])


def _best_cuts(counts):
    """From rows by bin, feature, class and node. A node that cannot be cut sends all its rows left."""
    left = counts.astype(np.float32).cumsum(axis=0)
    right = left[-1] - left
    on_left, on_right = left.sum(axis=2), right.sum(axis=2)
    purity = (left**2).sum(axis=2) / np.maximum(on_left, 1) + (right**2).sum(axis=2) / np.maximum(on_right, 1)
    purity[(on_left == 0) | (on_right == 0)] = 0
    purity[-1] = 1e-6
    cut, feature = np.divmod(purity.reshape(-1, purity.shape[2]).argmax(axis=0), purity.shape[1])
    return feature, cut


def four_trees(X, y, trains, points, asked, trees=4):
    """The mean of a few trees, each on its own third of the features."""
    random, count = np.random.default_rng(0), max(X.shape[1] // 3, 2)
    subsets = (random.choice(X.shape[1], count, replace=False) for _ in range(trees))
    return np.mean(
        [tree(X[:, subset], y, trains, points[:, subset], asked, depth=3, bins=16) for subset in subsets], axis=0
    )


def half_tree(X, y, trains, points, asked, half):
    """A tree on one half of the features. Where the halves mirror each other, two of these are truly equal."""
    return tree(np.hsplit(X, 2)[half], y, trains, np.hsplit(points, 2)[half], asked, depth=3, bins=16)


# The ensembles are smaller than scikit-learn's defaults, since each sample takes 126 fits.
ORDINARY = {
    "logistic": LogisticRegression(),
    "forest": RandomForestClassifier(10, random_state=0),
    "boosting": HistGradientBoostingClassifier(max_iter=15, learning_rate=0.3, max_leaf_nodes=8, random_state=0),
    "knn": KNeighborsClassifier(),
}
LEARNERS = {
    **{name: partial(scikit_learn, model) for name, model in (ORDINARY | {"GaussianNB": GaussianNB()}).items()},
    "lda": lda,
    "ridge": partial(lda, ridge=0.1),  # nearly the same answers as lda
    "centroid": partial(lda, ridge=3.0),
    "bayes": bayes,
    "1nn": neighbours,
    "7nn": partial(neighbours, k=7),
    "stump": tree,
    "tree": partial(tree, depth=4, bins=16),
    "4trees": four_trees,
    "left": partial(half_tree, half=0),
    "right": partial(half_tree, half=1),
}
EQUAL_PAIR = ("left", "right")
