"""The study's own learners give scikit-learn's answers, so what it finds holds for the learners that people use."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from tests.calibration import learners
from tests.calibration.populations import draw


@pytest.mark.parametrize(
    ("learner", "options", "reference"),
    [
        (learners.lda, {"ridge": 0}, LinearDiscriminantAnalysis(solver="lsqr")),
        (learners.bayes, {}, GaussianNB(var_smoothing=learners.SMOOTHING)),
        (learners.neighbours, {"k": 7}, KNeighborsClassifier(7)),
        (learners.tree, {"depth": 2}, DecisionTreeClassifier(max_depth=2, random_state=0)),
    ],
)
def test_a_learner_agrees_with_scikit_learn(learner, options, reference):
    random = np.random.default_rng(0)
    X, y, _ = draw("blobs", random, 400)
    if learner is learners.tree:
        X = np.clip(np.rint(X), -1, 2)  # so few values that the bins allow every cut
    trains = random.random((3, 400)) < 0.6
    asked = random.integers(400, size=(3, 50))
    found = learner(X, y, trains.astype(float), X, asked, **options)
    expected = [
        reference.fit(X[train], y[train]).predict_proba(X[rows]) for train, rows in zip(trains, asked, strict=True)
    ]
    np.testing.assert_allclose(found, expected, atol=1e-8)
