import numpy as np
import pytest
from sklearn import model_selection
from sklearn.naive_bayes import GaussianNB

import evalstats as es
from evalstats.cli.main import main
from tests.running.plain import Says

Y = np.repeat(["a", "b", "c"], [60, 30, 10])
GROUPS = np.arange(100) // 2


def run_with(strategy, groups=None, seed=0):
    return es.evaluate(
        {"m": Says("a")}, np.arange(100)[:, None], Y, strategy=strategy, groups=groups, random_state=seed
    )


def class_counts(rows):
    return [int(np.sum(Y[rows] == label)) for label in "abc"]


@pytest.mark.parametrize("groups", [None, GROUPS])
def test_each_repeat_of_k_fold_is_a_new_stratified_partition(groups):
    splits = run_with(es.KFold(5, repeats=3), groups).splits
    for start in (0, 5, 10):
        assert sorted(np.concatenate([test for _, test in splits[start : start + 5]])) == list(range(100))
    assert all(class_counts(test) == [12, 6, 2] for _, test in splits)
    assert len({tuple(test) for _, test in splits}) == 15


def test_stratification_can_be_turned_off():
    for strategy in (es.KFold(5, stratify=False), es.Holdout(0.2, 5, stratify=False)):
        assert len({tuple(class_counts(test)) for _, test in run_with(strategy).splits}) > 1


def test_holdout_keeps_the_shares_and_gives_each_row_the_same_chance():
    splits = run_with(es.Holdout(0.3, repeats=1000)).splits
    assert all(class_counts(test) == [18, 9, 3] and len(train) == 70 for train, test in splits)
    np.testing.assert_allclose(np.bincount(splits.test_rows) / 1000, 0.3, atol=0.06)


def test_bootstrap_tests_the_rows_not_drawn():
    made = run_with(es.Bootstrap(300))
    assert all(len(train) == 100 and set(test) == set(range(100)) - set(train) for train, test in made.splits)
    assert len(made.splits.test_rows) / 30_000 == pytest.approx(0.99**100, abs=0.01)
    ((train, test),) = made.refits["all_rows"].splits
    assert train.tolist() == test.tolist() == list(range(100))


def test_a_draw_that_leaves_no_row_out_is_drawn_again():
    splits = es.evaluate({"m": Says(0)}, np.eye(2), [0, 1], strategy=es.Bootstrap(50)).splits
    assert [len(test) for _, test in splits] == [1] * 50


@pytest.mark.parametrize("strategy", [es.LeaveOneOut(), model_selection.LeaveOneOut()])
def test_leave_one_out_is_in_row_order_and_stores_no_training_rows(strategy):
    made = run_with(strategy)
    assert made.design.kind == "loo"
    assert [test.tolist() for _, test in made.splits] == [[row] for row in range(100)]
    assert len(made.splits.train_rows) == 0
    assert [class_counts(test) for _, test in made.refits["five_fold"].splits] == [[12, 6, 2]] * 5


@pytest.mark.parametrize(
    "strategy", [es.Holdout(repeats=5), es.KFold(4, 2), es.LeaveOneOut(), es.Bootstrap(9), model_selection.GroupKFold()]
)
def test_groups_move_whole(strategy):
    groups = np.random.default_rng(0).choice(list("pqrstuvwxyz"), 100)
    made = run_with(strategy, groups)
    assert made.design.grouped
    for train, test in [*made.splits, *(made.refits["five_fold"].splits if made.design.kind == "loo" else [])]:
        assert not set(groups[train]) & set(groups[test])
        assert len({*train, *test}) == 100


def test_a_shuffling_splitter_is_seeded_on_a_copy():
    splitter = model_selection.ShuffleSplit(3)
    first, again, other = (run_with(splitter, seed=seed) for seed in (1, 1, 2))
    assert first.splits.fingerprint == again.splits.fingerprint != other.splits.fingerprint
    assert splitter.random_state is None
    assert (first.design.kind, first.design.repeats, first.design.ordered) == ("splits", 3, False)
    assert first.design.splitter == "ShuffleSplit(n_splits=3, random_state=1)"


def test_own_splits_are_kept_as_given():
    given = list(model_selection.TimeSeriesSplit(3).split(Y))
    made = run_with(iter(given))
    assert made.design.ordered
    assert [[part.tolist() for part in pair] for pair in made.splits] == [[p.tolist() for p in pair] for pair in given]


def test_the_number_of_fits_that_the_command_announces_is_the_number_made(monkeypatch, capsys):
    fits, fit = [], GaussianNB.fit
    monkeypatch.setattr(GaussianNB, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    assert main(["run", "wine", "--models", "naive_bayes", "--strategy", "all", "--no-shortcuts", "--jobs", "1"]) == 0
    assert f" {len(fits):,} fits" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("strategy", "words"),
    [
        (10, r"KFold\(10\)"),
        ("kfold", "Pass Resubstitution"),
        (es.KFold, "Call it"),
        (es.KFold(101), r"more folds \(101\) than rows \(100\)"),
        (es.Holdout(0.999), "none to train on"),
        ([], "no splits"),
        ([1, 2], "not a pair"),
        ([([0, 1], [])], "empty"),
        ([([0, 1], [100])], "row 100"),
        ([([-1, 1], [2])], "row -1"),
        ([([0, 1], [2]), ([0, 1], [2, 1])], "Split 1 .* trains and tests on row 1"),
        ([([0, 1], [2, 2])], "more than once"),
        ([([0.5], [2])], "whole numbers"),
        (model_selection.GroupKFold(), "groups"),
    ],
)
def test_bad_strategies_are_refused(strategy, words):
    with pytest.raises(es.EvalstatsError, match=words):
        run_with(strategy)


def test_a_splitter_that_ignores_the_groups_is_refused():
    with pytest.raises(es.EvalstatsError, match="one group on both sides"):
        run_with(model_selection.KFold(shuffle=True), GROUPS)


@pytest.mark.parametrize(
    ("strategy", "arguments", "flag"),
    [
        (es.KFold, [1], "--folds"),
        (es.KFold, [2.5], "--folds"),
        (es.KFold, [5, 0], "--repeats"),
        (es.Holdout, [30], "--test-size"),
        (es.Holdout, ["0.3"], "--test-size"),
        (es.Bootstrap, [10**9], "--iterations"),
    ],
)
def test_bad_arguments_name_their_flag(strategy, arguments, flag):
    with pytest.raises(es.EvalstatsError, match=flag):
        strategy(*arguments)
