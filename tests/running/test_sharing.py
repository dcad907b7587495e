import random

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler, TargetEncoder

import evalstats as es
from tests.running.plain import assert_equals_plain_loop, assert_same_run


def both_ways(models, X, y):
    run = es.evaluate(models, X, y, strategy=es.KFold(3))
    assert_same_run(run, es.evaluate(models, X, y, strategy=es.KFold(3), shortcuts=False))
    return run


@pytest.mark.parametrize(("shortcuts", "fits"), [(True, 3), (False, 9)])
def test_a_shared_step_is_fitted_once_per_split(iris, shortcuts, fits):
    calls = []

    class Counting(StandardScaler):
        def fit(self, X, y=None):
            calls.append(len(X))
            return super().fit(X)

    tails = {"a": [GaussianNB()], "b": [PCA(2), GaussianNB()], "c": [PCA(2), KNeighborsClassifier()]}
    models = {name: make_pipeline(Counting(), *tail) for name, tail in tails.items()}
    es.evaluate(models, *iris, strategy=es.KFold(3), shortcuts=shortcuts)
    assert calls == [100] * fits


def test_steps_that_only_look_alike_are_not_shared(wine):
    firsts = [FunctionTransformer(lambda X, i=i: X[:, [i]]) for i in range(2)] + [PCA(1), PCA(2), TargetEncoder()]
    models = {f"m{i}": make_pipeline(first, StandardScaler(), GaussianNB()) for i, first in enumerate(firsts)}
    assert len({tuple(labels) for _, labels in both_ways(models, *wine).predictions()[list(models)].items()}) == 5


def test_a_step_that_writes_into_its_input_harms_nothing(wine):
    def spoil(X):
        X[:, :6] = np.tanh(X[:, :6]) + 1
        return X

    models = {
        "spoil": make_pipeline(StandardScaler(), FunctionTransformer(spoil), GaussianNB()),
        "scale": make_pipeline(StandardScaler(), FunctionTransformer(), MinMaxScaler(copy=False), GaussianNB()),
        "ridge": make_pipeline(StandardScaler(), RidgeClassifier(copy_X=False)),
        "last": make_pipeline(StandardScaler(), LogisticRegression()),
        "first": make_pipeline(StandardScaler(copy=False), LogisticRegression()),
    }
    X, y = wine
    before = X.copy()
    assert_equals_plain_loop(both_ways(models, X, y), models, X, y)
    np.testing.assert_array_equal(X, before)


class OwnNoise(StandardScaler):
    def fit(self, X, y=None):
        self.random_ = np.random.default_rng(0)
        return super().fit(X)

    def transform(self, X):
        return super().transform(X) + self.random_.normal(size=X.shape)


@pytest.mark.parametrize(
    "step",
    [
        OwnNoise(),
        FunctionTransformer(lambda X: X + np.random.normal(size=X.shape)),  # noqa: NPY002
        FunctionTransformer(lambda X: X + np.array([[random.gauss(0, 2)] for _ in X])),
        IterativeImputer(sample_posterior=True, max_iter=1),
    ],
)
def test_a_step_that_is_random_as_it_transforms_gives_the_same_without_shortcuts(iris, step):
    X, y = iris
    if isinstance(step, IterativeImputer):
        X[::2, 2:] = np.nan
    models = {"a": make_pipeline(step, GaussianNB()), "b": make_pipeline(step, PCA(2), LogisticRegression())}
    run = both_ways(models, X, y)
    if isinstance(step, OwnNoise):
        assert_equals_plain_loop(run, models, X, y)
