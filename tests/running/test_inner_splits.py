import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, GradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeClassifierCV, SGDClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, TargetEncoder
from sklearn.svm import SVC

import evalstats as es

ROWS = np.arange(120)
GROUPS = ROWS // 6
Y = ROWS % 2


class Spy(ClassifierMixin, BaseEstimator):
    """Records, at each prediction, whether the first column holds a value that it was trained on."""

    leaks = []  # noqa: RUF012

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), X[:, 0]
        return self

    def predict_proba(self, X):
        Spy.leaks.append(np.isin(X[:, 0], self.seen_).any())
        return np.column_stack([X[:, 0] % 3 / 4, 1 - X[:, 0] % 3 / 4])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def search(cv):
    return GridSearchCV(Spy(), {}, cv=cv, error_score="raise")


def inner_leaks(model, ids, **options):
    Spy.leaks.clear()
    es.evaluate({"m": model}, np.c_[ids, ids].astype(float), Y, **options)
    return Spy.leaks


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        FixedThresholdClassifier(search(GroupKFold(2))),
        VotingClassifier([("a", make_pipeline(FunctionTransformer(), search(GroupKFold(2))))]),
        OneVsRestClassifier(search(LeaveOneGroupOut())),
        StackingClassifier([("a", Spy())], cv=GroupKFold(2)),
        StackingClassifier([("a", search(GroupKFold(2)))], cv=GroupKFold(2)),
        CalibratedClassifierCV(Spy(), cv=GroupKFold(2)),
        CalibratedClassifierCV(search(GroupKFold(2)), cv=GroupKFold(2)),
        GridSearchCV(search(GroupKFold(2)), {}, cv=GroupKFold(2)),
        BaggingClassifier(search(GroupKFold(2)), 2),
        OneVsOneClassifier(search(GroupKFold(2))),
    ],
    ids=lambda model: type(model).__name__,
)
def test_groups_reach_a_splitter_inside_a_wrapper(model, routing):
    with config_context(enable_metadata_routing=routing):
        leaks = inner_leaks(model, GROUPS, groups=GROUPS, strategy=es.KFold(2))
    assert len(leaks) > 4 and not any(leaks)
    with pytest.raises(es.EvalstatsError, match="Pass groups="):
        inner_leaks(model, GROUPS)


@pytest.mark.parametrize(
    "model",
    [
        search(KFold(3, shuffle=True)),
        make_pipeline(FunctionTransformer(), FixedThresholdClassifier(search(None))),
        StackingClassifier([("a", Spy())]),
        CalibratedClassifierCV(Spy(), ensemble=False),
        TunedThresholdClassifierCV(Spy(), cv=0.3),
        make_pipeline(SequentialFeatureSelector(Spy(), n_features_to_select=1, cv=KFold(2, shuffle=True)), Spy()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_copies_of_a_row_stay_on_one_side(model):
    random = np.random.default_rng(0)
    splits = [(random.choice(100, 100), ROWS[100:]) for _ in range(2)]
    leaks = inner_leaks(model, ROWS, strategy=splits)
    assert len(leaks) > 4 and not any(leaks)


def test_a_bootstrap_does_not_make_one_neighbour_look_best():
    picks = []

    def best(results):
        picks.append(results["mean_test_score"].argmax())
        return picks[-1]

    X = np.random.default_rng(0).normal(size=(120, 2)) + Y[:, None]
    model = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 15]}, cv=KFold(3, shuffle=True), refit=best)
    es.evaluate({"m": model}, X, Y, strategy=es.Bootstrap(10))
    assert len(picks) == 11 and picks.count(0) <= 3


def test_a_target_encoder_does_not_read_the_label_off_a_copy():
    spreads = []

    class Looks(GaussianNB):
        def fit(self, X, y):
            spreads.append(np.ptp(X))
            return self

        def predict_proba(self, X):
            return np.full((len(X), 2), 0.5)

        def predict(self, X):
            return np.zeros(len(X), dtype=int)

    es.evaluate({"m": make_pipeline(TargetEncoder(), Looks())}, ROWS[:, None], Y, strategy=es.Bootstrap(3))
    assert len(spreads) == 4 and max(spreads) < 0.3  # 1 if a label is read off


def test_estimators_with_a_cv_of_their_own_run_on_a_bootstrap(iris):
    models = {
        "a": LogisticRegressionCV(Cs=2, cv=2),
        "b": RidgeClassifierCV(cv=2),
        "c": RFECV(LogisticRegression(), cv=2),
    }
    assert (es.evaluate(models, *iris, strategy=es.Bootstrap(2)).errors() < 0.4).all(axis=None)


@pytest.mark.parametrize(
    ("model", "remedy"),
    [
        (SGDClassifier(early_stopping=True), "Set early_stopping=False"),
        (GradientBoostingClassifier(n_estimators=2, n_iter_no_change=1), "Set n_iter_no_change=None"),
        (SVC(probability=True), "Replace probability=True"),
        (RidgeClassifierCV(), "Set cv=5"),
        (CalibratedClassifierCV(GridSearchCV(GaussianNB(), {}, cv=2), cv=2), "Take it out"),
    ],
)
def test_inner_splits_that_would_part_the_copies_are_refused(iris, model, remedy):
    with pytest.raises(es.EvalstatsError, match=f"in 'm' splits its training rows again.*{remedy}.*KFold"):
        es.evaluate({"m": model}, *iris, strategy=es.Bootstrap(2))
    assert len(es.evaluate({"m": model}, *iris, strategy=es.KFold(2)).errors()) == 2


COPIED = ROWS % 40
COPIED_X = np.random.default_rng(0).normal(size=(40, 3))[COPIED]
DRAWN = np.random.default_rng(0).choice(ROWS[COPIED < 30], 90), ROWS[COPIED >= 30]  # as a bootstrap draws


def inner_findings(run):
    return [finding for finding in run.findings if finding.code == "copies_in_inner_splits"]


@pytest.mark.parametrize(
    "options",
    [{"strategy": es.KFold(2)}, {"strategy": [DRAWN] * 2}, {"strategy": es.KFold(2), "groups": COPIED // 2}],
)
@pytest.mark.parametrize(
    "model",
    [
        search(KFold(3, shuffle=True)),
        make_pipeline(FunctionTransformer(), search(None)),
        StackingClassifier([("a", Spy())]),
        CalibratedClassifierCV(Spy(), ensemble=False),
    ],
    ids=lambda model: type(model).__name__,
)
def test_the_data_s_own_copies_stay_on_one_side(model, options):
    Spy.leaks.clear()
    run = es.evaluate({"m": model}, COPIED_X, Y, **options)
    assert len(Spy.leaks) > 4 and not any(Spy.leaks)
    assert not inner_findings(run)


class DropsARow(FixedThresholdClassifier):
    def fit(self, X, y):
        return super().fit(X[1:], y[1:])


class CountsFolds(GaussianNB):
    def __init__(self, cv=3):
        super().__init__()
        self.cv = cv

    def fit(self, X, y):
        KFold(self.cv)
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("model", "remedy"),
    [
        (SGDClassifier(early_stopping=True), "Set early_stopping=False"),
        (RidgeClassifierCV(), "Set cv=5"),
        (GridSearchCV(GaussianNB(), {}, cv=[(ROWS[:30], ROWS[30:50])]), "Set cv=5"),
        (CalibratedClassifierCV(GridSearchCV(GaussianNB(), {}, cv=2), cv=2), "Take it out"),
        (DropsARow(GridSearchCV(GaussianNB(), {}, cv=2)), "Remove the duplicates"),
        (GridSearchCV(GaussianNB(), {}, cv=KFold(25)), "Remove the duplicates"),
        (CountsFolds(), "Give it a splitter"),
    ],
)
def test_the_verdict_names_a_model_that_parts_the_data_s_own_copies(model, remedy):
    run = es.evaluate({"m": model, "plain": GaussianNB()}, COPIED_X, Y, strategy=es.KFold(2))
    (finding,) = inner_findings(run)
    assert finding.in_verdict and finding.values == {"model": "m"} and remedy in finding.text
    assert not inner_findings(es.evaluate({"m": model}, COPIED_X, Y, strategy=es.KFold(2), group_duplicates=False))
