import io
import logging
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse, stats
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import evalstats as es
from evalstats.running.fitting import runner
from tests.running.plain import Says, assert_equals_plain_loop, assert_same_run, plain_fits

THREE = es.KFold(3)


@pytest.mark.parametrize(
    "strategy",
    [es.Resubstitution(), es.Holdout(repeats=3), es.KFold(5, 2), es.LeaveOneOut(), es.Bootstrap(10)],
    ids=repr,
)
def test_errors_equal_a_plain_loop(wine, strategy):
    models = {
        "knn": make_pipeline(StandardScaler(), KNeighborsClassifier()),
        "svm": make_pipeline(StandardScaler(), SVC(class_weight={"class_1": 5})),
        "tree": DecisionTreeClassifier(random_state=3),
    }
    run = es.evaluate(models, *wine, strategy=strategy)
    assert_equals_plain_loop(run, models, *wine)
    assert bool(run.refits) == (run.design.kind in ("loo", "bootstrap"))
    for refit in run.refits.values():
        labels = [fitted.predict(test) for fitted, test, _ in plain_fits(models["knn"], *wine, refit.splits)]
        assert run.target.classes[refit.by_model["knn"].labels].tolist() == np.concatenate(labels).tolist()


def test_scores_are_kept_whatever_the_metrics():
    X, y = load_breast_cancer(return_X_y=True)
    X = X.astype(np.float32)
    models = {"bayes": GaussianNB(), "ridge": make_pipeline(StandardScaler(), RidgeClassifier())}
    run = es.evaluate(models, X, y, strategy=THREE)
    for name, score in [
        ("bayes", lambda m, x: m.predict_proba(x)[:, 1]),
        ("ridge", lambda m, x: m.decision_function(x)),
    ]:
        fits = plain_fits(models[name], X, y, run.splits)
        assert run.by_model[name].scores.dtype == score(*fits[0][:2]).dtype
        np.testing.assert_allclose(run.scores("roc_auc")[name], [roc_auc_score(t, score(m, x)) for m, x, t in fits])
    losses = [log_loss(t, m.predict_proba(x)) for m, x, t in plain_fits(GaussianNB(), X, y, run.splits)]
    np.testing.assert_allclose(
        es.evaluate({"b": GaussianNB()}, X, y, strategy=THREE).scores("log_loss").b, losses, 1e-5
    )


def test_a_frame_with_any_index_and_categories(iris):
    X = pd.DataFrame(iris[0], columns=list("abcd"), index=np.arange(150)[::-1] // 2)
    X["kind"] = pd.Categorical(np.where(X.a > 6, "long", "short"))
    y = pd.Series(pd.Categorical(np.array(["z", "y", "x"])[iris[1]], ["z", "y", "x", "unused"]), index=X.index)
    columns = make_column_transformer((OneHotEncoder(), ["kind"]), (StandardScaler(), ["b", "c"]))
    models = {
        "logistic": make_pipeline(columns, LogisticRegression()),
        "gbm": LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1),
    }
    run = es.evaluate(models, X, y, strategy=THREE)
    assert_equals_plain_loop(run, models, X, y)
    assert (run.target.classes.tolist(), run.fitting.features, run.notes) == (["x", "y", "z"], 5, ())
    assert "lightgbm" in run.fitting.versions


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix, np.ndarray.tolist])
def test_sparse_matrices_and_nested_lists(iris, kind):
    X, y = iris
    models = {"bayes": MultinomialNB()}
    assert_equals_plain_loop(es.evaluate(models, kind(X), y == 1, strategy=THREE), models, X, y == 1)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_texts(wine, kind):
    texts = [" ".join(f"c{i}v{value:.0f}" for i, value in enumerate(row)) for row in wine[0]]
    models = {
        type(m).__name__: make_pipeline(TfidfVectorizer(), m) for m in (SVC(), MultinomialNB(), RidgeClassifier())
    }
    assert_equals_plain_loop(es.evaluate(models, kind(texts), wine[1], strategy=THREE), models, texts, wine[1])


@pytest.mark.parametrize("strategy", [THREE, es.Bootstrap(3)])
def test_a_precomputed_kernel(iris, strategy):
    X, y = iris
    models = {"svm": SVC(kernel="precomputed"), "search": GridSearchCV(SVC(kernel="precomputed"), {"C": [1]}, cv=2)}
    run = es.evaluate(models, X @ X.T, y, strategy=strategy)
    assert_equals_plain_loop(run, dict.fromkeys(models, SVC(kernel="linear")), X, y)


def test_xgboost_gets_its_own_numbering_in_each_fold(wine):
    X, y = wine[0], np.array(["alone", *wine[1][1:]])
    model = XGBClassifier(n_estimators=3, n_jobs=1, random_state=0)
    run = es.evaluate({"xgb": model, "piped": make_pipeline("passthrough", model)}, X, y, strategy=THREE)
    expected = []
    for train, test in run.splits:
        classes, codes = np.unique(y[train], return_inverse=True)
        expected.extend(classes[XGBClassifier(**model.get_params()).fit(X[train], codes).predict(X[test])])
    assert run.predictions().xgb.tolist() == run.predictions().piped.tolist() == expected
    assert run.by_model["xgb"].scores.dtype == np.float32


def test_a_class_absent_from_training_ranks_last_and_is_noted(iris):
    X, y = iris[0], np.array([-1, *iris[1][1:]])
    run = es.evaluate({"logistic": LogisticRegression(max_iter=500), "ridge": RidgeClassifier()}, X, y, strategy=THREE)
    (place,) = np.flatnonzero(run.splits.test_rows == 0)
    assert run.by_model["logistic"].scores[place, 0] == 0
    assert run.by_model["ridge"].scores[place, 0] == np.finfo(float).min
    assert "Class -1 has fewer rows than the 3 folds" in run.notes[0]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda svm: svm,
        lambda svm: GridSearchCV(make_pipeline(StandardScaler(), svm), {"svc__C": [1]}, cv=2),
        lambda svm: BaggingClassifier(svm, 2),
    ],
)
def test_one_versus_one_scores_become_one_per_class(iris, wrap):
    models = {shape: wrap(SVC(decision_function_shape=shape)) for shape in ("ovo", "ovr")}
    ovo, ovr = (own for own in es.evaluate(models, *iris, strategy=THREE).by_model.values())
    np.testing.assert_array_equal(ovo.scores, ovr.scores)


def test_labels_come_from_predict_where_scores_say_otherwise(iris):
    class Contrary(GaussianNB):
        def predict(self, X):
            return self.classes_[self.predict_proba(X).argmin(axis=1)]

    models = {"contrary": Contrary(), "even": KNeighborsClassifier(2), "few": RandomForestClassifier(2, random_state=0)}
    assert_equals_plain_loop(es.evaluate(models, *iris, strategy=THREE), models, *iris)


def test_a_plain_object_works(wine):
    model = Says("class_1")
    model.log = logging.getLogger("says")
    run = es.evaluate({"plain": model, "piped": make_pipeline(StandardScaler(), model)}, *wine, strategy=THREE)
    assert set(run.predictions().plain) == set(run.predictions().piped) == {"class_1"}
    assert run.by_model["plain"].scores is None
    assert run.fitting.by_model["plain"].parameters == "Says(label=..., log=Logger(...))"


def test_scores_that_appear_only_after_fitting(iris):
    models = {
        "stack": StackingClassifier([("bayes", GaussianNB())], cv=2),
        "swap": GridSearchCV(Pipeline([("last", SVC())]), {"last": [GaussianNB()]}, cv=2),
        "loss": GridSearchCV(SGDClassifier(), {"loss": ["log_loss"]}, cv=2),
    }
    assert es.evaluate(models, *iris, strategy=THREE, metrics="log_loss").scores().notna().all(axis=None)


@pytest.mark.parametrize("routing", [False, True])
def test_groups_reach_a_search_that_needs_them(iris, routing):
    X, y, groups = *iris, np.arange(150) % 15
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 9, 40]}, cv=GroupKFold(3))
    with config_context(enable_metadata_routing=routing):
        models = {"search": search, "piped": make_pipeline(FunctionTransformer(), search)}
        run = es.evaluate(models, X, y, groups=groups, strategy=THREE)
    expected = [search.fit(X[a], y[a], groups=groups[a]).predict(X[b]) for a, b in run.splits]
    assert run.predictions().search.tolist() == run.predictions().piped.tolist() == np.concatenate(expected).tolist()


def test_everything_random_is_seeded_and_the_models_are_untouched(iris):
    class Guess(Says):
        def predict(self, X):
            return np.random.randint(3, size=len(X))  # noqa: NPY002

    tree = DecisionTreeClassifier(splitter="random")
    models = {
        "vote": VotingClassifier([("a", tree), ("b", tree)], voting="soft"),
        "search": RandomizedSearchCV(tree, {"max_depth": stats.randint(1, 9)}, n_iter=2, cv=KFold(2, shuffle=True)),
        "guess": Guess(None),
    }
    state = np.random.get_state()[1].tolist()  # noqa: NPY002
    run = es.evaluate(models, *iris, strategy=THREE, random_state=7)
    assert_same_run(run, es.evaluate(models, *iris, strategy=THREE, random_state=7))
    assert 0.5 in run.by_model["vote"].scores  # the twins differ
    assert tree.random_state is None and not hasattr(tree, "tree_")
    assert np.random.get_state()[1].tolist() == state  # noqa: NPY002


def test_warnings_become_one_note_per_model_and_kind(wine):
    with warnings.catch_warnings(action="error"):
        (note,) = es.evaluate({"short": LogisticRegression(max_iter=2), "bayes": GaussianNB()}, *wine).notes
    assert note.startswith("'short' gave a warning in 25 of 25 fits: ConvergenceWarning: lbfgs failed")


def test_an_index_in_another_order_is_noted(iris, bayes):
    X, y = pd.DataFrame(iris[0]), pd.Series(iris[1], index=np.arange(150)[::-1])
    assert "paired by position" in es.evaluate(bayes, X, y, strategy=THREE).notes[0]


@pytest.mark.parametrize(
    ("progress", "terminal", "shown"),
    [(None, True, True), (None, False, False), (False, True, False), (True, False, True)],
)
def test_progress_shows_on_a_terminal_only(iris, bayes, monkeypatch, progress, terminal, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(runner, "SLOW_SECONDS", 0)
    es.evaluate(bayes, *iris, strategy=THREE, progress=progress)
    assert "/3 [00:00<" in stream.getvalue() if shown else stream.getvalue() == ""
