import sys

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from evalstats.running.models import BUILT_IN, DEFAULT_MODELS, MAX_CATEGORIES, built_in_models, load_models


@pytest.fixture
def messy(iris):
    X = pd.DataFrame(iris[0], columns=list("abcd"))
    X.loc[::9, "a"] = np.nan
    X["empty"] = np.nan
    X["size"] = pd.Series(np.where(X.c > 4, "big", "small"), dtype="category").mask(X.index % 7 == 0)
    X["name"] = pd.Series([f"name {i}" for i in range(149)] + [None], dtype=object)
    return X


def test_every_built_in_model_learns_from_a_messy_table(messy, iris):
    run = es.evaluate(built_in_models(list(BUILT_IN), messy), messy, iris[1], strategy=es.Holdout())
    errors = run.errors().iloc[0]
    assert errors.pop("majority") > 0.6
    assert errors.drop("naive_bayes").max() < 0.15 and errors["naive_bayes"] < 0.4


def test_one_hot_columns_are_capped(messy):
    preparation = built_in_models(["knn"], messy)["knn"][0]
    assert preparation.fit_transform(messy).shape == (150, 5 + 3 + 1)
    assert preparation.fit_transform(pd.concat([messy, messy])).shape == (300, 5 + 3 + MAX_CATEGORIES)


def test_a_table_of_text_alone(messy, iris):
    X = messy[["size"]]
    assert es.evaluate(built_in_models(DEFAULT_MODELS, X), X, iris[1], strategy=es.Holdout()).errors().logistic[0] < 0.5


def test_complete_numbers_get_the_closed_forms(iris):
    X = pd.DataFrame(iris[0])
    run = es.evaluate(built_in_models(["KNN", " lda", "naive_bayes"], X), X, iris[1], strategy=es.LeaveOneOut())
    assert all(fits.shortcut for fits in run.fitting.by_model.values())


@pytest.mark.parametrize(("names", "words"), [(["forrest"], "Did you mean 'forest'"), (["knn", "knn"], "twice")])
def test_bad_names(messy, names, words):
    with pytest.raises(es.EvalstatsError, match=words):
        built_in_models(names, messy)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "beside_the_models.py").write_text("from sklearn.svm import SVC")
    (tmp_path / "own.py").write_text(
        "from beside_the_models import SVC\n"
        "one, many, number = SVC(), {'a': SVC(), 'b': SVC()}, 3\n"
        "def make(): return many\n"
        "def fail(): return 1 / 0\n"
        "if __name__ == '__main__': fail()\n"
    )
    (tmp_path / "broken.py").write_text("def (")


@pytest.mark.parametrize(("name", "models"), [("one", ["one"]), ("many", ["a", "b"]), ("make", ["a", "b"])])
def test_models_from_a_file(folder, name, models):
    assert list(load_models(f"own.py:{name}")) == models


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("own.py", "as in FILE.py:NAME"),
        ("gone.py:one", "no file gone.py"),
        ("own.py:two", "defines SVC, one"),
        ("own.py:number", "type int"),
        ("own.py:fail", "ZeroDivisionError"),
        ("broken.py:one", "SyntaxError"),
    ],
)
def test_bad_references(folder, reference, words):
    with pytest.raises(es.EvalstatsError, match=words):
        load_models(reference)
