"""Nothing lets a model see its test rows unremarked."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets, model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import evalstats as es

RANDOM = np.random.default_rng(0)
ORIGINAL = RANDOM.permutation(np.arange(300) % 100)
X, Y = RANDOM.normal(size=(100, 5))[ORIGINAL], ORIGINAL % 2
CONSTANT = {"constant": DummyClassifier()}


def codes(run):
    return [finding.code for finding in run.findings]


def separates_copies(run):
    return any(np.isin(ORIGINAL[test], ORIGINAL[train]).any() for train, test in run.splits)


def test_noise_written_three_times_gives_no_win():
    run = es.evaluate({"tree": DecisionTreeClassifier(), "majority": DummyClassifier()}, X, Y)
    result = es.compare(run)
    assert run.errors()["tree"].mean() > 0.35
    assert (result.pairs["p_adjusted"] > 0.05).all()
    assert run.findings[0].values == {"rows": 300, "distinct_rows": 100, "groups": 100}
    assert run.findings[0].in_verdict
    assert "Duplicates were" in str(result)


@pytest.mark.parametrize("strategy", [es.KFold(5), es.Holdout(), es.LeaveOneOut(), es.Bootstrap(3)])
def test_every_strategy_keeps_copies_together_unless_told_not_to(strategy):
    assert not separates_copies(es.evaluate(CONSTANT, X, Y, strategy=strategy))
    assert separates_copies(es.evaluate(CONSTANT, X, Y, strategy=strategy, group_duplicates=False))


@pytest.mark.parametrize(
    "features",
    [
        X.tolist(),
        X.astype("float32").reshape(300, 5, 1),
        X.round(1),
        X[:, :2],
        np.where(X > 1, np.nan, X),
        sparse.csc_array(np.where(X > -0.5, X, 0)),
        pd.DataFrame(X, columns=list("abcde")).assign(
            kind=pd.Categorical(np.where(X[:, 0] > 0, "a", "b")), tags=[["a"]] * 300
        ),
        [f"{row[0]:.5f} and then {row[1]:.5f}" for row in X],
        [dict(enumerate(row)) for row in X],
        RANDOM.integers(2, size=(100, 30))[ORIGINAL],
    ],
)
def test_copies_are_found_in_every_kind_of_features(features):
    assert not separates_copies(es.evaluate(CONSTANT, features, Y))


def test_a_few_copied_rows_among_many_are_found():
    rows = np.r_[0:2000, 0:20]
    run = es.evaluate(CONSTANT, RANDOM.normal(size=(2000, 3))[rows], rows % 2, strategy=es.Holdout())
    assert run.findings[0].values["distinct_rows"] == 2000


def test_an_oversampled_rare_class_is_found():
    rows = np.r_[0:200, np.arange(100) % 5]
    run = es.evaluate(CONSTANT, RANDOM.normal(size=(200, 6))[rows], rows < 5)
    assert run.findings[0].values["distinct_rows"] == 200


def test_groups_that_share_a_copy_are_joined():
    assert codes(es.evaluate(CONSTANT, X, Y, groups=ORIGINAL // 2)) == []
    groups = np.where(ORIGINAL < 10, -1, np.arange(300))
    run = es.evaluate(CONSTANT, X, Y, groups=groups)
    assert not separates_copies(run)
    assert run.findings[0].values["groups"] == 91
    with pytest.raises(es.EvalstatsError, match="link all the groups"):
        es.evaluate(CONSTANT, X, Y, groups=np.arange(300) % 5)


def test_own_splits_that_separate_copies_are_refused():
    with pytest.raises(es.EvalstatsError, match=r"duplicate rows.*group_duplicates=False"):
        es.evaluate(CONSTANT, X, Y, strategy=model_selection.StratifiedKFold())
    assert not separates_copies(es.evaluate(CONSTANT, X, Y, strategy=model_selection.GroupKFold()))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_the_bundled_data_are_split_by_row(name):
    assert es.evaluate(CONSTANT, *getattr(datasets, f"load_{name}")(return_X_y=True)).keys.group is None


@pytest.mark.parametrize("rows", [100, 3000])
@pytest.mark.parametrize("columns", [1, 3, 10, 40])
def test_chance_repeats_of_coarse_features_are_left_alone(rows, columns):
    random = np.random.default_rng([rows, columns])
    trait = random.normal(size=(rows, 1))
    correlated = trait + 0.4 * random.normal(size=(rows, columns))
    one_hot = np.eye(5 * columns)[random.integers(5 * columns, size=rows)]
    for features in (correlated > 0, correlated.round().clip(0), correlated.round(1), one_hot):
        for labels in (trait[:, 0] > 0, features[:, 0] > 0.5):
            if labels.any():
                assert es.evaluate(CONSTANT, features, labels, strategy=es.Holdout()).keys.group is None


def test_the_verdict_names_each_model_that_was_fitted_beforehand(iris):
    frozen = FrozenEstimator(DecisionTreeClassifier().fit(*iris))
    models = {
        "frozen": frozen,
        "wrapped": CalibratedClassifierCV(frozen),
        "step": make_pipeline(FrozenEstimator(StandardScaler().fit(iris[0])), LogisticRegression()),
        "refitted": DecisionTreeClassifier().fit(*iris),
    }
    run = es.evaluate(models, *iris, strategy=es.KFold(3))
    assert [each.values["model"] for each in run.findings if each.in_verdict] == ["frozen", "wrapped", "step"]


@pytest.mark.parametrize(
    "features",
    [
        X[:, :1],
        X[:, :1].round(4),
        np.c_[X[:, 0], X[:, 1] > 0, np.ones(300)],
        pd.DataFrame({"x": pd.array(np.where(X[:, 0] > 1, np.nan, X[:, 0]), dtype="Float64")}),
        np.c_[X, np.arange(300)],
        np.c_[np.arange(300)[::-1] * 7, X[:, 0]],
        pd.DataFrame(X)
        .add_prefix("x")
        .assign(record=np.random.default_rng(0).choice(10**6, 300, replace=False), kind="a"),
    ],
)
def test_copies_are_found_in_one_fine_column_and_beside_ids(features):
    run = es.evaluate(CONSTANT, features, Y, strategy=es.KFold(3))
    assert not separates_copies(run)
    assert run.findings[0].code == "duplicate_rows"


@pytest.mark.parametrize("rows", [100, 3000])
@pytest.mark.parametrize("levels", [30, 300])
def test_a_coarse_column_that_determines_the_class_is_left_alone(rows, levels):
    random = np.random.default_rng([rows, levels])
    for level in (random.integers(levels, size=rows), random.geometric(5 / levels, size=rows)):
        other = random.integers(9, size=rows)
        for column in (level, level / 7 - 1, (level + other) / 10 - other / 10, np.log1p(level), np.sqrt(level)):
            for labels in (level % 2, level > np.median(level), random.integers(2, size=level.max() + 1)[level]):
                for features in (column[:, None], np.c_[column, np.arange(rows)]):
                    assert es.evaluate(CONSTANT, features, labels, strategy=es.Holdout()).keys.group is None
