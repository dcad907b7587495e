import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import ShuffleSplit, TimeSeriesSplit

import evalstats as es
from evalstats.core.combining import combine
from tests.running.plain import Says, assert_equals_plain_loop

ROWS = 103
X, Y = np.random.default_rng(0).normal(size=(ROWS, 3)), np.arange(ROWS) % 2
DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.random.default_rng(1).integers(30, size=ROWS), "D")


def run(X=X, y=Y, **options):
    return es.evaluate({"ones": Says(1)}, X, y, **options)


def listed(splits):
    return [(train.tolist(), test.tolist()) for train, test in splits]


@pytest.mark.parametrize(("splits", "gap"), [(5, 0), (2, 7), (40, 1)])
def test_forward_equals_time_series_split_where_no_times_are_equal(splits, gap):
    theirs = TimeSeriesSplit(splits, gap=gap).split(X)
    assert listed(run(strategy=es.Forward(splits, gap)).splits) == listed(theirs)


def test_time_makes_forward_the_default_and_keeps_equal_times_together(bayes):
    result = es.evaluate(bayes, X, Y, time=DAYS)
    assert (str(result.design), result.findings) == ("5 splits forward in time", ())
    assert (result.keys.time == DAYS).all()
    for train, test in result.splits:
        assert DAYS[train].is_monotonic_increasing
        assert sorted(train) == np.flatnonzero(DAYS[test].min() > DAYS).tolist()
        assert abs(len(test) - ROWS / 6) < 6
    assert sorted([*result.splits[0][0], *result.splits.test_rows]) == list(range(ROWS))
    assert_equals_plain_loop(result, bayes, X, Y)


def test_the_gap_counts_distinct_times():
    days = np.arange(ROWS) // 4
    for train, test in run(time=days, strategy=es.Forward(3, gap=2)).splits:
        assert days[test].min() - days[train].max() == 3


@pytest.mark.parametrize("crowded", range(6))
def test_every_period_has_rows_though_one_time_holds_most(crowded):
    time = np.sort([*range(6), *[crowded] * (ROWS - 6)])
    assert [set(time[test]) for _, test in run(time=time).splits] == [{1}, {2}, {3}, {4}, {5}]


@pytest.mark.parametrize(
    "time",
    [
        DAYS.strftime("%Y-%m-%d").tolist(),
        DAYS.date,
        pd.Series(DAYS.tz_localize("Asia/Tokyo")),
        DAYS.to_period("D"),
        DAYS - DAYS.min(),
        (DAYS - DAYS.min()).days.tolist(),
        pd.Series((DAYS - DAYS.min()).days, dtype="Int64"),
    ],
)
def test_times_of_any_type_give_the_same_splits(time, tmp_path):
    result = run(time=time)
    assert result.splits.fingerprint == run(time=DAYS).splits.fingerprint
    np.testing.assert_array_equal(es.load(result.save(tmp_path / "a.evalstats")).keys.time, result.keys.time)


@pytest.mark.parametrize("strategy", [es.Forward(), TimeSeriesSplit()])
def test_ordered_splits_take_row_order_for_time_and_let_groups_return(strategy):
    result = run(strategy=strategy, groups=np.arange(ROWS) % 7)
    assert result.keys.time.tolist() == list(range(ROWS))
    assert [(each.code, each.in_verdict) for each in result.findings] == [("row_order_as_time", True)]
    assert result.fitting.data_fingerprint == run(groups=np.arange(ROWS) % 7).fitting.data_fingerprint


def test_one_split_of_the_first_rows_from_the_last_is_about_time_only_with_times():
    split = [(np.arange(60), np.arange(60, ROWS))]
    assert run(strategy=split).keys.time is None
    assert run(strategy=split, time=np.arange(ROWS)).keys.time is not None
    with pytest.raises(es.EvalstatsError, match="one group on both sides"):
        run(strategy=split, groups=np.arange(ROWS) % 7)


def test_copies_of_earlier_rows_are_refused_and_those_of_one_time_are_not():
    twice = np.vstack([X, X]), np.tile(Y, 2)
    with pytest.raises(es.EvalstatsError, match="duplicates of earlier training rows"):
        run(*twice, time=np.arange(2 * ROWS))
    assert run(*twice, time=np.tile(DAYS, 2)).grouped


def test_shuffling_a_table_with_dates_states_its_assumption():
    for table in (pd.DataFrame(X).assign(day=DAYS), pd.DataFrame(X, index=DAYS)):
        (finding,) = run(table, strategy=es.KFold(2)).findings
        assert (finding.code, finding.in_verdict) == ("dates_ignored", True)
        assert run(table, time=DAYS).findings == ()


def test_runs_with_other_times_do_not_combine():
    with pytest.raises(es.EvalstatsError, match="different data"):
        combine([run(time=np.arange(ROWS)), run(time=np.arange(ROWS) ** 2)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": es.KFold()}, "KFold ignores time="),
        ({"strategy": es.LeaveOneOut()}, "learn from the future"),
        ({"strategy": ShuffleSplit()}, "no earlier than some test rows"),
        ({"strategy": TimeSeriesSplit()}, "Use evalstats.Forward"),
        ({"strategy": es.Forward(gap=20)}, "leaves no row to train on"),
        ({"time": np.arange(ROWS) % 5}, "6 different times, and the rows have 5"),
        ({"time": DAYS[1:]}, "has 102 values but y has 103"),
        ({"time": [None, *DAYS[1:]]}, "missing in 1 row"),
        ({"time": [np.inf, *range(1, ROWS)]}, "infinite in 1 row"),
        ({"time": ["03/04/2024"] * ROWS}, "holds '03/04/2024'"),
        ({"time": "day"}, "Give its values"),
    ],
)
def test_bad_times_and_strategies_that_ignore_them(options, message):
    with pytest.raises(es.EvalstatsError, match=message):
        run(**{"time": DAYS} | options)
