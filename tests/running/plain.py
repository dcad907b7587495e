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
    assert (one.notes, one.fitting.data_fingerprint) == (other.notes, other.fitting.data_fingerprint)
    assert (one.models, list(one.refits)) == (other.models, list(other.refits))
    for name in one.models:
        assert one.fitting.by_model[name].parameters == other.fitting.by_model[name].parameters
        for first, second in zip([one, *one.refits.values()], [other, *other.refits.values()], strict=True):
            ours, theirs = first.by_model[name], second.by_model[name]
            assert (ours.probabilities, list(ours.arrays)) == (theirs.probabilities, list(theirs.arrays))
            for part, array in ours.arrays.items():
                np.testing.assert_array_equal(array, theirs.arrays[part], strict=True)


class Says:
    """Only fit and predict, with a fixed answer."""

    def __init__(self, label):
        self.label = label

    def fit(self, X, y):
        pass

    def predict(self, X):
        return [self.label] * len(X)
