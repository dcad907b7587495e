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


def run_and_read(options, folder):
    run = es.evaluate(MODELS, X, Y, **options)
    run.predictions(scores=True).to_csv(folder / "predictions.csv", index=False)
    return run, es.read_predictions(folder / "predictions.csv", models=list(MODELS))


@pytest.mark.parametrize("options", [{}, {"groups": GROUPS, "weights": WEIGHTS}])
def test_k_fold_gives_the_same_comparison(options, tmp_path):
    run, read = run_and_read({"strategy": es.KFold(3, repeats=2), **options}, tmp_path)
    for metric in ("error", "roc_auc"):
        ours, theirs = es.compare(run, metric=metric), es.compare(read, metric=metric)
        pd.testing.assert_frame_equal(ours.pairs, theirs.pairs, rtol=1e-9)


@pytest.mark.parametrize(
    "options", [{"time": DAYS, "groups": GROUPS, "weights": WEIGHTS}, {"strategy": TimeSeriesSplit(3)}]
)
def test_forward_splits_give_the_same_scores_and_keys(options, tmp_path):
    """The table does not say how many rows came before the first test period, on which the intervals depend."""
    run, read = run_and_read(options, tmp_path)
    assert (read.design.ordered, read.unit_count) == (True, run.unit_count)
    assert sorted(read.keys.time) == sorted(run.keys.time[run.rows])
    for metric in ("error", "roc_auc"):
        values = pd.DataFrame(read.values(read.find_metric(metric)))
        np.testing.assert_allclose(values, run.scores(metric), rtol=1e-9)
