import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import evalstats as es
from evalstats.running.fitting import closed_form

MODELS = {
    "knn": KNeighborsClassifier(4),
    "lda": LinearDiscriminantAnalysis(),
    "ridge": RidgeClassifier(3),
    "bayes": GaussianNB(),
}
MODELS |= {f"scaled {name}": make_pipeline(StandardScaler(), model) for name, model in MODELS.items()}

# Each turns ordinary data into a kind that could break a closed form.
TWISTS = {
    "none": lambda X, y: (X, y),
    "duplicates": lambda X, y: (X[np.arange(len(X)) % 9], y),
    "ties": lambda X, y: (X.round().astype(int), y),
    "binary": lambda X, y: ((X > 0.5).astype(float), y),
    "constant column": lambda X, y: (np.c_[X, np.full(len(X), 3)], y),
    "inexact constant": lambda X, y: (np.c_[X, np.full(len(X), 0.1)], y),
    "constant but for one row": lambda X, y: (np.c_[X, np.arange(len(X)) == 5], y),
    "constant within a class": lambda X, y: (np.c_[X, X[:, 0] ** 2 * (y > 0)], y),
    "collinear": lambda X, y: (np.c_[X, X[:, 0] - 2 * X[:, 1]], y),
    "one-row class": lambda X, y: (X, np.r_[y[:-1], -1]),
    "two-row class": lambda X, y: (X, np.r_[y[:-2], 9, 9]),
    "outlier": lambda X, y: (np.r_[X[:-1], X[-1:] * 1e4], y),
    "scales and offsets": lambda X, y: (X * [1e-4, 1, 1e4] + [1, 1e4, 0], y),
    "wide": lambda X, y: (np.sin(X @ np.arange(120).reshape(3, 40)), y),
}


def twisted(twist, seed):
    random = np.random.default_rng([seed, list(TWISTS).index(twist)])
    y = random.permutation(int(random.integers(18, 28))) % (2 + seed % 2)
    return TWISTS[twist](random.normal(size=(len(y), 3)) + y[:, None] * random.normal(size=3), y)


def assert_equals_refitting(models, X, y):
    """Gives the names of the models for which a closed form was used."""
    quick, slow = (es.evaluate(models, X, y, strategy=es.LeaveOneOut(), shortcuts=on) for on in (True, False))
    for name in models:
        ours, theirs = quick.by_model[name], slow.by_model[name]
        np.testing.assert_array_equal(ours.labels, theirs.labels, err_msg=name)
        np.testing.assert_allclose(ours.scores, theirs.scores, rtol=1e-6, atol=1e-7, err_msg=name)
        assert (ours.decision_values is None) == (theirs.decision_values is None)
        np.testing.assert_allclose(ours.ranking(1), theirs.ranking(1), rtol=1e-6, atol=1e-7, err_msg=name)
        assert ours.probabilities == theirs.probabilities
        assert slow.fitting.by_model[name].shortcut is None
    return {name for name, fits in quick.fitting.by_model.items() if fits.shortcut}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("twist", TWISTS)
def test_closed_forms_equal_refitting_without_help_from_the_spot_checks(twist, seed, monkeypatch):
    monkeypatch.setattr(closed_form, "_agrees", lambda fit, output: True)
    assert assert_equals_refitting(MODELS, *twisted(twist, seed)) >= {"ridge", "bayes", "scaled bayes"}


@pytest.mark.parametrize(("load", "rows"), [(load_breast_cancer, 70), (load_digits, 90)])
def test_closed_forms_are_used_on_real_data(load, rows):
    X, y = load(return_X_y=True, as_frame=True)
    assert assert_equals_refitting(MODELS, X[-rows:], y[-rows:]) == set(MODELS)


def test_other_classes_parameters_and_data_are_refitted():
    class Subclass(GaussianNB):
        pass

    others = [
        Subclass(),
        GaussianNB(priors=[0.3, 0.7]),
        KNeighborsClassifier(weights="distance"),
        KNeighborsClassifier(p=1),
        LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.5),
        RidgeClassifier(class_weight="balanced"),
        RidgeClassifier(fit_intercept=False),
        make_pipeline(MinMaxScaler(), RidgeClassifier()),
        make_pipeline(StandardScaler(with_std=False), RidgeClassifier()),
    ]
    X, y = twisted("none", 0)
    assert not assert_equals_refitting({str(i): model for i, model in enumerate(others)}, X, y)
    assert not assert_equals_refitting({"bayes": GaussianNB()}, pd.DataFrame(X, dtype="float32"), y)


def test_a_closed_form_that_disagrees_with_a_real_fit_is_dropped(monkeypatch):
    right = closed_form.CLOSED_FORMS[RidgeClassifier]
    monkeypatch.setitem(closed_form.CLOSED_FORMS, RidgeClassifier, lambda _, sample: right(RidgeClassifier(9), sample))
    assert not assert_equals_refitting({"ridge": RidgeClassifier()}, *twisted("none", 0))


def test_leave_one_out_takes_a_few_fits(monkeypatch):
    fits, fit = [], RidgeClassifier.fit
    monkeypatch.setattr(RidgeClassifier, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    es.evaluate({"ridge": MODELS["scaled ridge"]}, *load_breast_cancer(return_X_y=True), strategy=es.LeaveOneOut())
    assert 6 <= len(fits) <= 9  # five of them are the extra folds
