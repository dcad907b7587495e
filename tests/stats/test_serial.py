import numpy as np
import pytest
import statsmodels.api as sm
from scipy import fft, signal, stats
from statsmodels.stats.sandwich_covariance import cov_cluster

from evalstats.stats.estimate import Widest
from evalstats.stats.time_series import Timeline, from_drift, lasting_variance
from tests.samples import t_estimate


def drifting(random, days, memory):
    shocks = random.normal(size=days) * np.sqrt(1 - memory**2)
    shocks[0] = random.normal()
    return signal.lfilter([1], [1, -memory], shocks)


def serial(differences, timeline, groups=None):
    rows = t_estimate(differences.mean(), stats.sem(differences), len(differences) - 1)
    influence = (differences - differences.mean()) / len(differences)
    lasting = 0 if groups is None else lasting_variance(influence, timeline.stretches, groups)
    return Widest(rows, from_drift(rows, np.bincount(timeline.stretches, influence), timeline, lasting))


def test_equal_periods_give_the_equal_weighted_cosine_test():
    series = drifting(np.random.default_rng(0), 200, 0.7)
    statistic = np.sqrt(200) * series.mean() / np.sqrt(np.mean(fft.dct(series, norm="ortho")[1:5] ** 2))
    estimate = serial(series, Timeline.of(np.arange(200), days=200))
    assert estimate.p_value == pytest.approx(2 * stats.t.sf(abs(statistic), 4))


def test_unequal_periods_give_the_sum_of_squares_between_them():
    periods = np.repeat(np.arange(5), [3, 40, 11, 90, 6])
    differences = np.random.default_rng(1).normal(size=150)
    between = sm.OLS(differences, np.eye(5)[periods]).fit().ess
    powers = Timeline.of(periods).powers(np.bincount(periods, differences - differences.mean()) / 150)
    assert powers.sum() == pytest.approx(between / 150)


def test_returning_groups_add_the_two_way_clustered_variance():
    random = np.random.default_rng(2)
    days, users = np.repeat(np.arange(50), 20), random.integers(15, size=1000)
    differences = random.normal(size=15)[users] + random.normal(size=1000)
    fit, timeline = sm.OLS(differences, np.ones(1000)).fit(), Timeline.of(days)
    by_user, by_visit = (cov_cluster(fit, each, use_correction=False).item() for each in (users, users * 50 + days))
    drift = timeline.powers(np.bincount(days, fit.resid) / 1000)[:4].mean()
    assert serial(differences, timeline, users).standard_error ** 2 == pytest.approx(drift + by_user - by_visit)


@pytest.mark.parametrize(
    ("periods", "days", "components"),
    [(2, 2, 1), (180, 180, 4), (730, 730, 8), (50_000, 180, 4), (60, 1800, 4), (900, 0, 4)],
)
def test_only_a_long_record_earns_more_components(periods, days, components):
    assert Timeline.of(np.arange(periods), days).components == components


def test_the_order_of_rows_and_the_direction_of_time_change_nothing():
    random = np.random.default_rng(3)
    periods = np.repeat(np.arange(40), random.integers(1, 30, size=40))
    differences = drifting(random, 40, 0.3)[periods] + random.normal(size=len(periods))
    order = random.permutation(len(periods))
    shuffled = serial(-differences[order], Timeline.of(39 - periods[order]))
    assert shuffled.p_value == pytest.approx(serial(differences, Timeline.of(periods)).p_value)


@pytest.mark.parametrize("memory", [0, 0.9])
def test_a_drift_that_fades_within_the_record_seldom_gives_a_false_alarm(memory):
    random, timeline = np.random.default_rng(4), Timeline.of(np.arange(180), days=180)
    p_values = np.array([serial(drifting(random, 180, memory), timeline).p_value for _ in range(500)])
    assert np.mean(p_values >= 0.05) > 0.92


def test_models_that_never_disagree_are_tested():
    estimate = from_drift(t_estimate(0, 0, 99, resolution=0.01), np.zeros(100), Timeline.of(np.arange(100)))
    assert estimate.p_value == 1
    assert estimate.bounds(0.025)[1] > 0
