"""What scikit-learn and Weka write."""

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as selection
from sklearn.datasets import load_iris
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import evalstats as es
from tests.reading.samples import csv, values
from tests.reading.test_exported_scores import error_of

X, Y = load_iris(return_X_y=True)
TREE = DecisionTreeClassifier(random_state=0)


def search(grid=None, **options):
    return selection.GridSearchCV(TREE, grid or {"max_depth": [1, None], "criterion": ["gini"]}, **options).fit(X, Y)


def test_a_search_in_all_its_forms(tmp_path):
    fitted = search(cv=3, scoring={"accuracy": "accuracy", "log_loss": "neg_log_loss"}, refit="accuracy")
    pd.DataFrame(fitted.cv_results_).to_csv(tmp_path / "cv.csv")
    for source in (fitted, fitted.cv_results_, pd.DataFrame(fitted.cv_results_), tmp_path / "cv.csv"):
        scores = es.read_scores(source, folds=3)
        assert scores.searched
        assert list(values(scores, "accuracy")) == ["max_depth=1", "max_depth=None"]
        for name in ("accuracy", "log_loss"):
            assert scores.table(name).metric.higher_is_better
            np.testing.assert_allclose(scores.table(name).values.mean(), fitted.cv_results_[f"mean_test_{name}"])
    assert es.read_scores(fitted).metric == "accuracy"


def test_the_direction_of_a_search():
    assert es.read_scores(search()).metric == "accuracy"
    table = es.read_scores(search(scoring="neg_log_loss")).table()
    assert table.metric.higher_is_better
    assert (table.values <= 0).all(axis=None)
    error_of(search().cv_results_, metric="error")


@pytest.mark.parametrize(
    ("cv", "kind", "repeats", "ratio"),
    [
        (None, "kfold", 1, 1 / 4),
        (selection.RepeatedStratifiedKFold(n_splits=2, n_repeats=3), "kfold", 3, 1),
        (selection.ShuffleSplit(4, test_size=0.25), "holdout", 4, 1 / 3),
        (selection.ShuffleSplit(4, test_size=0.25, train_size=0.25), "holdout", 4, 1),
        (selection.ShuffleSplit(4, test_size=30), "unknown", 1, None),
    ],
)
def test_the_design_of_a_search(cv, kind, repeats, ratio):
    design = es.read_scores(search(cv=cv)).design
    assert (design.kind, design.repeats, design.test_train_ratio) == (kind, repeats, pytest.approx(ratio))


def test_a_search_over_time_is_no_k_fold():
    cv = selection.TimeSeriesSplit(4)
    fitted = search(cv=cv)
    design = es.read_scores(fitted).design
    trained, tested = np.sum([[len(train), len(test)] for train, test in cv.split(X)], axis=0)
    assert (design.kind, design.ordered, design.test_train_ratio) == ("forward", True, pytest.approx(tested / trained))
    assert "ordered_splits" in [finding.code for finding in es.compare(es.read_scores(fitted)).findings]
    error_of(fitted, folds=4)
    assert es.read_scores(search(cv=selection.TimeSeriesSplit(4, gap=2)), folds=4).design.kind == "forward"


@pytest.mark.filterwarnings("ignore")
def test_failed_candidates_are_named():
    scores = es.read_scores(search({"max_depth": np.array([-1, 1, 2, 2])}))
    assert list(values(scores)) == ["max_depth=1", "max_depth=2", "max_depth=2 #2"]
    assert {each.code: each.values for each in scores.findings}["failed_candidates"] == {"models": ["max_depth=-1"]}


def test_searches_that_cannot_be_read():
    assert error_of(selection.HalvingGridSearchCV(TREE, {"max_depth": [1, 2, 3]}).fit(X, Y)).code == "unequal_training"
    assert error_of(pd.DataFrame(search().cv_results_).drop(columns="split1_test_score")).code == "broken_export"
    error_of(selection.GridSearchCV(TREE, {}))
    error_of(search(), folds=10)


def test_parameters_are_never_run(write, tmp_path):
    call = f"open({str(tmp_path / 'ran')!r}, 'w')"
    rows = [(f"\"{{'C': {value}}}\"", 0.9, 0.8) for value in (call, "np.float64(0.123456789)")]
    assert list(values(es.read_scores(write(csv("params,split0_test_score,split1_test_score", rows))))) == [
        f"C={call}",
        "C=0.1235",
    ]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("scoring", [None, ["accuracy", "neg_log_loss"]])
def test_cross_validate(scoring):
    options = {"scoring": scoring, "return_train_score": True, "return_estimator": True, "return_indices": True}
    results = {
        name: selection.cross_validate(model, X, Y, **options) for name, model in [("tree", TREE), ("nb", GaussianNB())]
    }
    scores = es.read_scores(results, folds=5)
    assert list(scores.tables) == (scoring or ["score"])
    for name, table in scores.tables.items():
        assert table.metric.higher_is_better
        assert table.values["nb"].tolist() == results["nb"][f"test_{name}"].tolist()


def test_weka_percentage_split(write):
    header = "Key_Dataset,Key_Run,Key_Scheme,Key_Scheme_options,Number_of_training_instances,"
    header += "Number_of_testing_instances,Percent_correct,Area_under_ROC,Summary"
    schemes = [("weka.trees.J48", "'-C 0.25'"), ("weka.trees.J48", "'-K \\\"a, b\\\"'"), ("weka.rules.OneR", "''")]
    rows = [("iris", run, *scheme, 99, 51, 90 + run, "?", "'a, b\\n'") for run in (1, 2) for scheme in schemes]
    scores = es.read_scores(write(csv(header, rows)), test_size=1 / 3)
    assert list(values(scores)) == ["J48 -C 0.25", 'J48 -K "a, b"', "OneR"]
    assert (scores.name, scores.design.repeats, scores.design.test_size) == ("iris", 2, 0.34)
    assert "Area_under_ROC" in scores.unusable


def test_wekas_first_class_is_taken_only_by_wekas_name(write):
    rows = [("iris", 1, fold, scheme, 0.9, 0.8) for fold in (1, 2) for scheme in ("J48", "OneR")]
    path = write(csv("Key_Dataset,Key_Run,Key_Fold,Key_Scheme,F_measure,Weighted_avg_F_measure", rows))
    assert es.read_scores(path, metric="F_measure").table().metric.label == "F1 of the first class"
    assert values(es.read_scores(path, metric="f1_weighted"))["J48"] == [0.8, 0.8]
    error_of(path, metric="f1")
