"""`evaluate` gives the numbers that scikit-learn's `cross_validate` gives."""

import pickle
from inspect import signature

import numpy as np
import pytest
from sklearn import clone
from sklearn.base import is_classifier
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import SelectFromModel
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import average_precision_score, get_scorer, make_scorer, recall_score, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import all_estimators
from xgboost import XGBClassifier

import evalstats as es
from tests.running.plain import assert_same_run, plain_fits

pytestmark = pytest.mark.filterwarnings("ignore")

X, CODES = make_classification(80, 4, n_redundant=0, flip_y=0.2, random_state=0)
X = X - X.min()  # some naive Bayes models take no negative numbers
TWO = StratifiedKFold(2)
SEVERAL_TARGETS = {"ClassifierChain", "MultiOutputClassifier"}


def small(name, cls, y):
    """A quick, seeded instance, around a logistic regression if it is a wrapper."""
    inner = LogisticRegression(random_state=0)
    if name == "FrozenEstimator":
        return cls(inner.fit(X[::3], y[::3]))
    options = {
        "estimator": inner, "estimators": [("a", inner), ("b", GaussianNB())], "steps": [("last", inner)],
        "param_grid": {"C": [0.01, 1]}, "param_distributions": {"C": [0.01, 1]}, "random_state": 0, "n_estimators": 3,
        "max_iter": 20, "cv": 2, "radius": 5, "Cs": 2, "min_categories": 10,
        "gamma": 0.5,  # with more, probabilities round to 1 and it matters which of the two columns is read
    }  # fmt: skip
    return cls(**{key: value for key, value in options.items() if key in signature(cls).parameters})


def classifiers_and_wrappers():
    classifiers = dict(all_estimators("classifier"))
    for name, cls in all_estimators():
        wrapper = {"estimator", "steps"} & set(signature(cls).parameters) and "Regress" not in name
        if name not in SEVERAL_TARGETS and (name in classifiers or (wrapper and name != "IterativeImputer")):
            yield pytest.param(name, cls, id=name)


def assert_equals_cross_validate(model, X, y, positive, reference=None):
    run = es.evaluate({"model": model}, X, y, strategy=TWO, positive=positive)
    output = run.by_model["model"]
    scoring = {"accuracy": "accuracy", "recall": make_scorer(recall_score, pos_label=positive)}
    if output.scores is not None:
        methods = ("decision_function", "predict_proba")
        scoring["average_precision"] = make_scorer(average_precision_score, response_method=methods, pos_label=positive)
        scoring["roc_auc"] = "roc_auc"
    if output.probabilities:
        scoring["log_loss"] = "neg_log_loss"
    theirs = cross_validate(model if reference is None else reference, X, y, cv=TWO, return_estimator=True)
    fitted = theirs["estimator"]
    assert output.probabilities == hasattr(fitted[0], "predict_proba")
    assert (output.scores is not None) == (output.probabilities or hasattr(fitted[0], "decision_function"))
    # One scorer at a time: together they share the first one's positive class.
    for metric, scorer in scoring.items():
        values = [
            get_scorer(scorer)(each, X[test], y[test]) for each, (_, test) in zip(fitted, TWO.split(X, y), strict=True)
        ]
        np.testing.assert_allclose(run.scores(metric)["model"], np.abs(values), 1e-6, err_msg=metric)


@pytest.mark.parametrize(("labels", "positive"), [(["ham", "spam"], "spam"), ([1, 2], 1)], ids=["text", "1 and 2"])
@pytest.mark.parametrize(("name", "cls"), list(classifiers_and_wrappers()))
def test_every_classifier_and_wrapper(name, cls, labels, positive):
    y = np.array(labels, dtype=object if isinstance(positive, str) else int)[CODES]
    model = small(name, cls, y)
    if not is_classifier(model):  # a wrapper that selects features
        model = make_pipeline(model, GaussianNB())
    assert_equals_cross_validate(model, X, y, positive)


class AnyLabels(XGBClassifier):
    """XGBoost for any two labels, for scikit-learn to run."""

    def fit(self, X, y):
        self.labels_, codes = np.unique(y, return_inverse=True)
        self.inner_ = XGBClassifier(n_estimators=3, n_jobs=1).fit(X, codes)
        return self

    def __sklearn_is_fitted__(self):
        return True

    classes_ = property(lambda self: self.labels_)

    def predict(self, X):
        return self.labels_[self.inner_.predict(X)]

    def predict_proba(self, X):
        return self.inner_.predict_proba(X)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda xgb: FixedThresholdClassifier(
            VotingClassifier([("x", xgb), ("b", GaussianNB())], voting="soft"), pos_label=1, threshold=0.3
        ),
        lambda xgb: FixedThresholdClassifier(xgb, pos_label=1, threshold=0.3),
        lambda xgb: GridSearchCV(
            Pipeline([("last", xgb)]), {"last": [xgb, LogisticRegression(class_weight={1: 9})]}, scoring="recall", cv=2
        ),
    ],
)
def test_what_surrounds_xgboost_sees_the_users_labels(wrap):
    assert_equals_cross_validate(wrap(XGBClassifier(n_estimators=3, n_jobs=1)), X, CODES + 1, 1, wrap(AnyLabels()))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda xgb: GridSearchCV(xgb, {"max_depth": [1, 4]}, cv=2),
        lambda xgb: make_pipeline(SelectFromModel(xgb), GaussianNB()),
        lambda xgb: BaggingClassifier(xgb, 2, random_state=0),
        lambda xgb: StackingClassifier([("x", xgb)], cv=2),
    ],
)
def test_xgboost_works_inside_wrappers_with_text_labels(wrap):
    model = wrap(XGBClassifier(n_estimators=3, n_jobs=1, random_state=0))
    run = es.evaluate({"m": model}, X, np.array(["a", "b"])[CODES], strategy=TWO)
    np.testing.assert_allclose(run.scores("accuracy").m, cross_validate(model, X, CODES, cv=TWO)["test_score"])
    assert "XGBClassifier" in run.fitting.by_model["m"].parameters and "xgboost" in run.fitting.versions


@pytest.mark.parametrize("positive", [0, 1])
def test_saturated_probabilities_do_not_spoil_the_ranking(positive):
    model = make_pipeline(StandardScaler(), SGDClassifier(loss="modified_huber", random_state=0))
    assert_equals_cross_validate(model, *load_breast_cancer(return_X_y=True), positive)


def test_a_search_whose_pick_has_a_decision_function_in_one_fit_only():
    def by_half(model, test, y):
        return float(hasattr(model, "decision_function") == np.array_equal(test, X[:10]))

    model = GridSearchCV(
        Pipeline([("last", SVC())]),
        {"last": [GaussianNB(), SGDClassifier("modified_huber", random_state=0)]},
        scoring=by_half,
        cv=[(np.arange(10, 30), np.arange(10))],
    )
    halves = [(np.arange(40), np.arange(40, 80)), (np.arange(79, 39, -1), np.arange(40))]
    theirs = cross_validate(model, X, CODES, cv=halves, scoring="roc_auc", return_estimator=True)
    assert [hasattr(each, "decision_function") for each in theirs["estimator"]] == [True, False]
    np.testing.assert_allclose(
        es.evaluate({"m": model}, X, CODES, strategy=halves).scores("roc_auc").m, theirs["test_score"]
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_probabilities_from_log_odds_are_the_models_own(dtype):
    models = {
        "a": LogisticRegression(),
        "b": LinearDiscriminantAnalysis(),
        "c": HistGradientBoostingClassifier(max_iter=3),
    }
    quick, plain = (es.evaluate(models, X.astype(dtype), CODES, strategy=TWO, shortcuts=on) for on in (True, False))
    assert_same_run(quick, plain)


@pytest.mark.parametrize("wrap", [lambda svm: svm, lambda svm: make_pipeline(StandardScaler(), svm)])
def test_a_frozen_one_versus_one_svc_is_scored_by_class_and_left_alone(iris, wrap):
    fitted = {shape: wrap(SVC(decision_function_shape=shape)).fit(*iris) for shape in ("ovo", "ovr")}
    before = pickle.dumps(fitted)
    run = es.evaluate({shape: FrozenEstimator(model) for shape, model in fitted.items()}, *iris, strategy=TWO)
    np.testing.assert_array_equal(run.by_model["ovo"].scores, run.by_model["ovr"].scores)
    assert pickle.dumps(fitted) == before


def test_numbers_outside_0_to_1_are_not_taken_for_probabilities():
    class Percent(GaussianNB):
        def predict_proba(self, X):
            return 100 * super().predict_proba(X)

    with pytest.raises(es.EvalstatsError, match=r"predict_proba of 'm' gave 9.*from 0 to 1"):
        es.evaluate({"m": Percent()}, X, CODES, strategy=TWO, metrics="brier")
    run = es.evaluate({"m": Percent()}, X, CODES, strategy=TWO)
    theirs = cross_validate(Percent(), X, CODES, cv=TWO, scoring="roc_auc")
    np.testing.assert_allclose(run.scores("roc_auc").m, theirs["test_score"])
    assert "outside 0 to 1" in run.notes[0]
    with pytest.raises(es.EvalstatsError, match="probabilities"):
        run.scores("brier")


class ListsWhatWasSet(GaussianNB):
    """Handles its parameters as CatBoost does."""

    def __init__(self, random_seed=None, random_state=None):
        given = {"random_seed": random_seed, "random_state": random_state}
        self.given = {name: value for name, value in given.items() if value is not None}

    def get_params(self, deep=True):
        return self.given

    def set_params(self, **parameters):
        self.given |= parameters

    def fit(self, X, y):
        self.var_smoothing, self.priors = 1e-9, None
        return super().fit(X, y)


@pytest.mark.parametrize(("given", "seeded"), [({}, "random_state=7"), ({"random_seed": 1}, "random_seed=1")])
def test_a_seed_that_get_params_leaves_out_is_set(given, seeded):
    run = es.evaluate({"m": ListsWhatWasSet(**given)}, X, CODES, strategy=TWO, random_state=7)
    assert run.fits["m"].parameters == f"ListsWhatWasSet({seeded})"


def test_catboost_is_seeded():
    catboost = pytest.importorskip("catboost")
    model = catboost.CatBoostClassifier(3, verbose=False, allow_writing_files=False, thread_count=1)
    run = es.evaluate({"m": model}, X, CODES, strategy=TWO, random_state=7)
    fits = plain_fits(clone(model).set_params(random_seed=7), X, CODES, run.splits)
    np.testing.assert_array_equal(run.by_model["m"].scores, np.vstack([m.predict_proba(x) for m, x, _ in fits]))


def saturated_run():
    model = make_pipeline(StandardScaler(), SGDClassifier(loss="modified_huber", random_state=0))
    return es.evaluate({"m": model}, *load_breast_cancer(return_X_y=True), strategy=TWO)


def test_a_custom_metric_of_scores_gets_the_ranking():
    run = saturated_run()
    own = es.Metric("own", roc_auc_score, higher_is_better=True, needs="scores")
    np.testing.assert_allclose(run.scores(own), run.scores("roc_auc"))


def test_a_saved_run_keeps_its_ranking(tmp_path):
    run = saturated_run()
    run.save(tmp_path / "saved.evalstats")
    assert es.load(tmp_path / "saved.evalstats").scores("roc_auc").equals(run.scores("roc_auc"))


def test_relabelled_xgboost_can_travel_to_a_worker():
    models = {"m": make_pipeline(StandardScaler(), XGBClassifier(n_estimators=3, n_jobs=1))}
    there = es.evaluate(models, X, CODES + 1, strategy=TWO, n_jobs=2, shortcuts=False)
    here = es.evaluate(models, X, CODES, strategy=TWO)
    assert there.predictions()["m"].equals(here.predictions()["m"] + 1)
