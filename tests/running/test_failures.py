"""Models that fail to fit, and what a search chose."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris, load_wine
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import evalstats as es

KEY = "sk-7Hq2mZx9Lw4Tb8Rn"
IRIS, WINE = load_iris(return_X_y=True), load_wine(return_X_y=True)


class Remote(ClassifierMixin, BaseEstimator):
    def __init__(self, key=KEY, most_features=0):
        self.key, self.most_features = key, most_features

    def fit(self, X, y):
        if X.shape[1] > self.most_features:
            raise MemoryError(f"no room for the account {self.key}")
        self.model_ = GaussianNB().fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)


def sound():
    return {"bayes": GaussianNB(), "majority": DummyClassifier()}


def test_by_default_a_failure_stops_the_run_and_says_how_to_go_on():
    with pytest.raises(es.EvalstatsError, match="on_error='record'") as error:
        es.evaluate({**sound(), "remote": Remote()}, *IRIS, strategy=es.KFold(3))
    assert error.value.code == "fit_failed"


@pytest.mark.parametrize(
    "options", [{}, {"strategy": es.LeaveOneOut()}, {"n_jobs": 2, "shortcuts": False}, {"cache": "fits"}]
)
def test_the_others_finish_as_if_alone(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"strategy": es.KFold(3, halves=5)} | options
    models = {"remote": Remote(), **sound(), "bad": GaussianNB(var_smoothing=-1)}
    run = es.evaluate(models, *IRIS, on_error="record", **options)
    alone = es.evaluate(sound(), *IRIS, strategy=options["strategy"])
    assert set(run.failures) == {"remote", "bad"} and "MemoryError" in run.failures["remote"]
    assert es.compare(run).pairs.equals(es.compare(alone).pairs)
    assert [each.values["model"] for each in run.findings if each.code == "model_failed"] == ["remote", "bad"]


def test_a_failure_is_saved_without_the_secret_and_ranked_last(tmp_path):
    models = {**sound(), "remote": Remote(most_features=4)}
    runs = {}
    for name, data in {"iris": IRIS, "wine": WINE}.items():
        path = es.evaluate(models, *data, strategy=es.KFold(3), on_error="record").save(tmp_path / f"{name}.evalstats")
        assert KEY[3:].encode() not in path.read_bytes()
        runs[name] = es.load(path)
    ranking = es.rank(runs, baseline="majority")
    assert ranking.ranks["remote"].tolist() == [1.5, 3] and ranking.failures.loc["wine", "remote"] == "failed"
    assert np.isfinite(ranking.summary.loc["bayes", "ci_low"])
    assert "MemoryError" in es.report(ranking, tmp_path / "ranking.md").read_text()
    with pytest.raises(es.EvalstatsError) as error:
        es.gate(runs["wine"], candidate="remote", baseline="bayes", margin=0.1)
    assert error.value.code == "fit_failed"
    with pytest.raises(es.EvalstatsError) as error:
        es.compare(runs["wine"], baseline="remote")
    assert error.value.code == "fit_failed"
    again = es.evaluate({"remote": Remote(most_features=20)}, *WINE, strategy=es.KFold(3))
    assert es.rank([runs["iris"], runs["wine"], again]).failures.isna().all(axis=None)


def test_a_run_needs_one_model_that_works():
    with pytest.raises(es.EvalstatsError) as error:
        es.evaluate({"a": Remote(), "b": Remote()}, *IRIS, on_error="record")
    assert error.value.code == "fit_failed" and KEY not in str(error.value)


@pytest.mark.parametrize("shortcuts", [True, False])
def test_the_choices_of_a_search_are_those_of_scikit_learn(shortcuts, tmp_path):
    grid = {"C": [0.1, 1, 10], "kernel": ["linear", "rbf"]}
    models = {"svm": make_pipeline(StandardScaler(), GridSearchCV(SVC(), grid, cv=3)), "plain": LogisticRegression()}
    for _ in ("fitted", "from the cache"):
        run = es.evaluate(models, *IRIS, strategy=es.KFold(4), shortcuts=shortcuts, cache=tmp_path / "fits")
    fitted = cross_validate(models["svm"], *IRIS, cv=list(run.splits), return_estimator=True)["estimator"]
    expected = tuple({name: repr(value) for name, value in each[-1].best_params_.items()} for each in fitted)
    run = es.load(run.save(tmp_path / "run.evalstats"))
    assert (run.fits["svm"].choices, run.fits["plain"].choices) == (expected, ())
    assert "Chosen by svm" in es.report(es.compare(run), tmp_path / "report.md").read_text()


def test_a_chosen_text_stays_secret(tmp_path):
    search = GridSearchCV(Remote(), {"key": [KEY], "most_features": [9]}, cv=2)
    run = es.evaluate({"remote": search}, *IRIS, strategy=es.KFold(2), cache=tmp_path / "fits")
    assert run.fits["remote"].choices[0] == {"key": "...", "most_features": "9"}
    run.save(tmp_path / "run.evalstats")
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
