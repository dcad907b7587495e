"""weights=, fit_params= and keep=, and the table of predictions that carries them."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import evalstats as es
from evalstats.core.combining import combine
from tests.running.plain import Says, assert_same_run
from tests.samples import cancer

X, Y = cancer(60)
WEIGHTS = np.random.default_rng(0).lognormal(size=60)
PIPELINE = Pipeline([("scale", StandardScaler()), ("classify", LogisticRegression())])
NESTED = Pipeline([("scale", StandardScaler()), ("inner", Pipeline([("classify", LogisticRegression())]))])


def run(models=None, **options):
    return es.evaluate(models or {"bayes": GaussianNB()}, X, Y, **{"strategy": es.KFold(3)} | options)


def assert_fitted_with_weights(result, model, names):
    fits = [
        model.fit(X[train], Y[train], **dict.fromkeys(names, WEIGHTS[train])).predict_proba(X[test])
        for train, test in result.splits
    ]
    np.testing.assert_allclose(result.by_model["model"].scores, np.vstack(fits), atol=1e-12)


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize(
    ("model", "given", "meant"),
    [
        (GaussianNB(), ["sample_weight"], None),
        (PIPELINE, ["classify__sample_weight"], None),
        (PIPELINE, ["sample_weight"], ["classify__sample_weight"]),
        (PIPELINE, ["scale__sample_weight", "classify__sample_weight"], None),
        (NESTED, ["sample_weight"], ["inner__classify__sample_weight"]),
        (GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 1e-3]}, cv=2), ["sample_weight"], None),
    ],
)
def test_fit_params_equal_a_plain_loop(model, given, meant, shortcuts):
    fit_params = {"model": dict.fromkeys(given, WEIGHTS)}
    result = run({"plain": PIPELINE, "model": model}, fit_params=fit_params, shortcuts=shortcuts)
    assert_fitted_with_weights(result, model, meant or given)
    assert "sample_weight" in result.fits["model"].parameters
    np.testing.assert_array_equal(result.by_model["plain"].scores, run({"plain": PIPELINE}).by_model["plain"].scores)


@pytest.mark.parametrize("strategy", [es.LeaveOneOut(), es.Bootstrap(3), es.Forward(2)])
@pytest.mark.parametrize("weights", [WEIGHTS.tolist(), pd.Series(WEIGHTS, index=range(60, 0, -1))])
def test_fit_params_follow_the_rows_by_position(strategy, weights):
    result = run({"model": GaussianNB()}, strategy=strategy, fit_params={"model": {"sample_weight": weights}})
    assert_fitted_with_weights(result, GaussianNB(), ["sample_weight"])


def test_fit_params_under_metadata_routing():
    with config_context(enable_metadata_routing=True):
        scale = StandardScaler().set_fit_request(sample_weight=False)
        model = Pipeline([("scale", scale), ("classify", GaussianNB().set_fit_request(sample_weight=True))])
        result = run({"model": model}, fit_params={"model": {"sample_weight": WEIGHTS}})
        assert_fitted_with_weights(result, model, ["sample_weight"])


def test_the_cache_sees_a_weight_that_its_repeated_fit_does_not(tmp_path):
    first = run(fit_params={"bayes": {"sample_weight": WEIGHTS}}, cache=tmp_path)
    changed = WEIGHTS.copy()
    changed[first.splits[0][1]] *= 9
    fit_params = {"bayes": {"sample_weight": changed}}
    assert_same_run(run(fit_params=fit_params, cache=tmp_path), run(fit_params=fit_params))


def test_weights_reach_the_target_and_the_fingerprint_but_not_the_models():
    plain, weighted = run(), run(weights=pd.Series(WEIGHTS))
    np.testing.assert_array_equal(weighted.target.weights, WEIGHTS)
    np.testing.assert_array_equal(weighted.by_model["bayes"].scores, plain.by_model["bayes"].scores)
    with pytest.raises(es.EvalstatsError, match="different data"):
        combine([plain, weighted])


def test_kept_columns_are_spelled_as_when_read_and_saved_with_the_run(tmp_path):
    keep = pd.DataFrame({"region": ["North", "north ", None, "South", "North"] * 12, "visits": [10.0, 2, np.nan] * 20})
    days = pd.date_range("2024-01-01", periods=20).repeat(3)
    loaded = es.load(run(keep=keep, weights=WEIGHTS, groups=days).save(tmp_path / "run.evalstats"))
    read = es.read_predictions(keep.assign(truth=Y, model=Y), keep=list(keep))
    assert list(loaded.kept["visits"].categories) == ["2", "10", "(blank)"]
    assert {name: list(column) for name, column in loaded.kept.items()} == {
        name: list(column) for name, column in read.kept.items()
    }
    assert loaded.keys.group_names[0] == "2024-01-01"
    np.testing.assert_array_equal(loaded.target.weights, WEIGHTS)


def test_combined_runs_keep_the_columns_of_all_unless_they_clash():
    assert list(combine([run(keep={"a": Y}), run(keep={"b": Y, "a": Y})]).kept) == ["a", "b"]
    with pytest.raises(es.EvalstatsError, match="column named 'a', with different values"):
        combine([run(keep={"a": Y}), run(keep={"a": 1 - Y})])


def test_the_table_of_predictions_holds_what_the_run_has():
    models = {"logistic": PIPELINE, "svm": LinearSVC(), "ones": Says(1)}
    groups = np.array([f"site {number % 7}" for number in range(60)])
    result = run(models, strategy=es.Forward(2), time=np.arange(60) * 2, weights=WEIGHTS, groups=groups)
    table = result.predictions(scores=True)
    assert " ".join(table) == (
        "iteration row truth group time weight logistic logistic_proba_0 logistic_proba_1 logistic_decision "
        "svm svm_score_0 svm_score_1 ones"
    )
    assert table["group"].tolist() == groups[20:].tolist()
    assert table["time"].tolist() == list(range(40, 120, 2))
    np.testing.assert_array_equal(table["weight"], WEIGHTS[20:])
    np.testing.assert_array_equal(table["logistic_proba_1"], result.by_model["logistic"].scores[:, 1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": WEIGHTS[1:]}, "has 59 values but y has 60"),
        ({"weights": -WEIGHTS}, "negative or infinite in 60 rows"),
        ({"weights": [np.nan, *WEIGHTS[1:]]}, "missing in 1 row"),
        ({"weights": 0 * WEIGHTS}, "0 in every row"),
        ({"weights": ["1"] * 60}, "Give a number per row"),
        ({"keep": ["region"]}, "Give a DataFrame"),
        ({"keep": {"region": ["a"]}}, "'region' of keep= has 1 value"),
        ({"keep": {"a": Y, "a ": Y}}, "repeated name"),
        ({"fit_params": {"sample_weight": WEIGHTS}}, "Give them by model"),
        ({"fit_params": {"bayes": WEIGHTS}}, "no mapping of names to values"),
        ({"fit_params": {"bayes": {"sample_weight": WEIGHTS[:40]}}}, "has 40 values but y has 60"),
        ({"fit_params": {"bayes": {"epochs": 3}}}, "unexpected keyword argument 'epochs'"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(es.EvalstatsError, match=message):
        run(**options)
