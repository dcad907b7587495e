"""Keys under other names, Series, groups in folds, thresholds and missing folds: used rightly or refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import evalstats as es
from tests.reading.samples import in_verdict, refused

RANDOM = np.random.default_rng(0)
ROWS = np.arange(200)
Y = RANDOM.integers(2, size=200)
SERIES = pd.Series(Y)
SHUFFLED = SERIES.sample(frac=1, random_state=0)
MODELS = ["old", "new"]


def table(**columns):
    wrong = RANDOM.random((2, 200)) < 0.2
    return pd.DataFrame({"truth": Y, "old": Y ^ wrong[0], "new": Y ^ wrong[1], **columns})


def errors(predictions):
    return es.compare(predictions).summary["mean"].to_dict()


@pytest.mark.parametrize("models", [None, MODELS])
@pytest.mark.parametrize("seeds", [2, 3])
@pytest.mark.parametrize("name", ["train_seed", "modelSeed", "init_random_state", "run_number", "training_run"])
def test_stacked_seeds_are_seeds(name, seeds, models):
    stacked = es.read(pd.concat([table(**{name: seed}) for seed in range(seeds)]), models=models)
    assert (stacked.design.kind, stacked.design.repeats, stacked.row_count) == ("seeds", seeds, 200)


@pytest.mark.parametrize("models", [None, MODELS])
def test_stacked_test_sets_under_any_name_are_not_more_rows(models):
    stacked = pd.concat([table(checkpoint=seed) for seed in range(3)])
    with refused("missing_key", {"columns": {"seed": "checkpoint"}}):
        es.read(stacked, models=models)
    assert es.read(stacked, models=models, columns={"seed": "checkpoint"}).design.kind == "seeds"


@pytest.mark.parametrize("models", [None, MODELS])
@pytest.mark.parametrize("name", ["outer_fold", "cv_split", "cv", "test_fold_id"])
def test_folds_are_folds(name, models):
    assert es.read(table(id=ROWS, **{name: ROWS % 5}), models=models).design.folds == 5


@pytest.mark.parametrize("name", ["outer_fold", "cv_split", "cv", "test_fold_id"])
def test_the_verdict_says_that_folds_only_slice(name):
    assert "key_only_kept" in in_verdict(es.read(table(id=ROWS, **{name: ROWS % 5}), keep=name))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("month", ROWS // 20 + 1),
        ("event_time", ROWS // 5),
        ("time", ROWS / 4),
        ("logged_at", 1.7e9 + RANDOM.random(200) * 1e7),
        ("created", 20240101 + ROWS // 10),
        ("seen", 20240101 + ROWS // 10),
    ],
)
def test_numbered_times_put_the_rows_in_order(name, values):
    dated = table(**{name: values})
    inferred = es.read(dated, models=MODELS)
    assert (inferred.design.ordered, in_verdict(inferred)) == (True, ["assumed_time"])
    assert es.read_predictions(dated, time=name).design.ordered
    assert not es.read_predictions(dated, models=MODELS, columns={"time": ""}).design.ordered


def test_columns_that_are_no_keys_do_not_stop():
    others = table(
        train_seed=7,
        sampling_seed=RANDOM.permutation(10_000)[:200],
        inference_time=RANDOM.random(200),
        day_of_week=ROWS % 7,
        birth_year=1950 + ROWS % 3,
        scaffold=ROWS % 3,
        single_seed=RANDOM.random(200),
        last_month=Y,
        lasso_cv=Y,
    )
    assert es.read_predictions(others, models=MODELS).design.kind == "test_set"
    balanced = table(region=ROWS % 4).assign(truth=ROWS // 100)
    assert es.read_predictions(balanced, models=MODELS).design.kind == "test_set"


def test_a_second_seed_is_not_dropped():
    crossed = pd.concat([table(seed=seed, data_seed=other) for seed in range(2) for other in range(3)])
    predictions = es.read(crossed, models=MODELS)
    assert (predictions.design.repeats, predictions.row_count) == (6, 200)


@pytest.mark.parametrize(("perfect", "truth"), [(SHUFFLED, SERIES), (SHUFFLED, SHUFFLED[::-1])])
def test_series_pair_by_index(perfect, truth):
    predictions = es.read_predictions({"perfect": perfect, "array": 1 - truth.to_numpy()}, truth=truth)
    assert errors(predictions) == {"perfect": 0, "array": 1}
    assert in_verdict(predictions) == ["paired_by_index"]


def test_series_of_seeds_and_of_items_pair_by_index():
    assert errors(es.read_predictions({"truth": SERIES, "a": {0: SHUFFLED, 1: SERIES}, "b": SHUFFLED}))["a"] == 0
    items = es.read_items({"a": SERIES, "b": SHUFFLED}, metric="accuracy")
    assert np.array_equal(items.by_model["b"].item_values, Y)


@pytest.mark.parametrize(
    ("source", "truth", "code"),
    [
        ({"a": SERIES.set_axis(ROWS + 1)}, SERIES, "index_conflict"),
        ({"a": SERIES[1:]}, SERIES, "index_conflict"),
        ({"a": SERIES.set_axis(ROWS // 2)[::-1]}, SERIES.set_axis(ROWS // 2), "index_conflict"),
        (pd.DataFrame({"id": ROWS[::-1], "a": Y[::-1]}), SERIES.rename_axis("id"), "index_conflict"),
        ({"a": SERIES, "b": SHUFFLED}, Y, "index_conflict"),
        ({"a": pd.Series(SHUFFLED.to_numpy())}, SHUFFLED, "index_conflict"),
        (pd.DataFrame({"a": Y}).sample(frac=1, random_state=0), SERIES, "index_conflict"),
        ({"rows": pd.DataFrame({"truth": Y}), "a": SHUFFLED}, "truth", "index_conflict"),
    ],
)
def test_indexes_that_conflict_stop(source, truth, code):
    with refused(code):
        es.read_predictions(source, truth=truth)


def test_arrays_and_new_frames_pair_with_a_test_split_by_position():
    held_out = SHUFFLED[:50]
    columns = {"a": held_out.to_numpy(), "b": 1 - held_out.to_numpy()}
    for source in (columns, pd.DataFrame(columns)):
        assert errors(es.read_predictions(source, truth=held_out)) == {"a": 0, "b": 1}


def test_groups_that_straddle_folds_stop():
    with refused("leaking_groups"):
        es.read_predictions(table(fold=ROWS % 5, patient=ROWS // 10), groups="patient")
    holdouts = pd.concat(
        [table(id=ROWS, iteration=i, patient=ROWS // 10)[start:][:50] for i, start in [(0, 0), (1, 25)]]
    )
    with refused("leaking_groups"):
        es.read_predictions(holdouts, groups="patient", test_size=0.25)


def test_groups_may_be_split_anew_in_each_repeat_and_data_set_or_return_in_time():
    for key in ("repeat", "dataset"):
        parts = [table(id=ROWS, patient=ROWS // 10, fold=ROWS // size % 5, **{key: size}) for size in (10, 40)]
        assert es.read_predictions(pd.concat(parts), groups="patient").design.grouped
    forward = table(fold=ROWS // 40, day=ROWS, patient=ROWS % 10)
    assert es.read_predictions(forward, groups="patient").design.kind == "forward"


def test_a_run_that_left_one_group_out_does_not_read_back_as_another_design():
    features = RANDOM.normal(Y[:, None], size=(200, 2))
    run = es.evaluate({"bayes": GaussianNB()}, features, Y, strategy=es.LeaveOneOut(), groups=ROWS % 6)
    with refused("leave_one_out"):
        es.read_predictions(run.predictions(scores=True))
    assert es.read_predictions(run.predictions(), columns={"fold": "iteration"}).design.folds == 6


def test_a_threshold_outside_the_scores_is_refused():
    logits = RANDOM.normal(size=(200, 2))
    with refused("bad_threshold"):
        es.read_predictions({"a": logits}, truth=Y, threshold=0)
    with refused("bad_threshold"):
        es.read_predictions({"a": np.linspace(-2.5, 2.5, 200)}, truth=Y, threshold=50)
    labels = es.read_predictions({"a": logits}, truth=Y, threshold=0.5).by_model["a"].labels
    assert np.array_equal(labels, logits.argmax(axis=1))


def test_a_model_whose_probabilities_never_reach_the_threshold_is_judged_and_not_refused():
    predictions = es.read_predictions({"old": 0.1 + 0.8 * Y, "new": 0.1 + 0.2 * Y}, truth=Y, threshold=0.5)
    assert es.gate(predictions, "new", "old", margin=0.01).status == "fail"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda cv: cv.query("repeat != 1 or fold != 3"), "missing_rows"),
        (lambda cv: cv.query("repeat != 0 or fold != 4"), "missing_rows"),
        (lambda cv: cv[:-1], "missing_rows"),
        (lambda cv: pd.concat([cv, cv[:1].assign(fold=2)]), "missing_rows"),
    ],
)
def test_a_gap_in_a_cross_validation_is_named(change, code):
    cv = pd.concat([table(id=ROWS, repeat=repeat, fold=ROWS % 5) for repeat in range(2)])
    with refused(code):
        es.read_predictions(change(cv))
