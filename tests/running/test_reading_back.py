"""A run's table of predictions gives what the run gives."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB

import evalstats as es
from tests.samples import cancer

X, Y = cancer(300)
MODELS = {"logistic": LogisticRegression(solver="newton-cholesky"), "ridge": RidgeClassifier(), "bayes": GaussianNB()}
GROUPS = np.array([f"site {number % 60}" for number in range(300)])
WEIGHTS = np.random.default_rng(0).lognormal(size=300)
DAYS = pd.date_range("2024-01-01", periods=300)[::-1]


@pytest.mark.parametrize(
    "options",
    [
        {"strategy": es.KFold(3, repeats=2)},
        {"strategy": es.KFold(3), "groups": GROUPS, "weights": WEIGHTS},
        {"time": DAYS, "groups": GROUPS, "weights": WEIGHTS},
        {"strategy": TimeSeriesSplit(3)},
    ],
)
def test_through_a_file(options, tmp_path):
    run = es.evaluate(MODELS, X, Y, **options)
    run.predictions(scores=True).to_csv(tmp_path / "predictions.csv", index=False)
    read = es.read_predictions(tmp_path / "predictions.csv", models=list(MODELS))
    for metric in ("error", "roc_auc"):
        ours, theirs = es.compare(run, metric=metric), es.compare(read, metric=metric)
        pd.testing.assert_frame_equal(ours.pairs, theirs.pairs, rtol=1e-9)
