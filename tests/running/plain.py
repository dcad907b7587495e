"""The plain scikit-learn loop that `evaluate` must equal, and small models for tests."""

import numpy as np
from sklearn import clone
from sklearn.utils import _safe_indexing as take


def plain_fits(model, X, y, splits):
    """Each split's fitted model, test features and test labels."""
    y = np.asarray(y)
    return [(clone(model).fit(take(X, train), y[train]), take(X, test), y[test]) for train, test in splits]


def assert_equals_plain_loop(run, models, X, y):
    predictions = run.predictions()
    for name, model in models.items():
        fits = plain_fits(model, X, y, run.splits)
        labels = [fitted.predict(test) for fitted, test, _ in fits]
        assert predictions[name].tolist() == np.concatenate(labels).tolist()
        errors = [np.mean(predicted != truth) for predicted, (_, _, truth) in zip(labels, fits, strict=True)]
        np.testing.assert_allclose(run.errors()[name], errors, rtol=1e-14)


def assert_same_run(one, other):
    assert one.splits.fingerprint == other.splits.fingerprint
    assert (one.notes, one.data_fingerprint) == (other.notes, other.data_fingerprint)
    assert list(one.fits) == list(other.fits)
    for name, fits in one.fits.items():
        assert fits.parameters == other.fits[name].parameters
        for ours, theirs in [(fits.output, other.fits[name].output), (fits.extra, other.fits[name].extra)]:
            assert (ours is None) == (theirs is None)
            if ours is not None:
                assert ours.probabilities == theirs.probabilities
                np.testing.assert_array_equal(ours.labels, theirs.labels, strict=True)
                np.testing.assert_array_equal(ours.scores, theirs.scores, strict=True)
                np.testing.assert_array_equal(ours.decision_values, theirs.decision_values, strict=True)


class Says:
    """Only fit and predict, with a fixed answer."""

    def __init__(self, label):
        self.label = label

    def fit(self, X, y):
        pass

    def predict(self, X):
        return [self.label] * len(X)
