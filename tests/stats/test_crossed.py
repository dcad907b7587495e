import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from evalstats.stats.dataset_mean import mean_over_datasets
from evalstats.stats.estimate import Widest
from evalstats.stats.mcnemar import McNemar
from evalstats.stats.seeds import SeedSpread, crossed_t, pool_influences
from tests.samples import t_estimate


def losses(random, seeds, rows, chance=0.5):
    return random.normal(size=rows) + chance * random.normal(size=(seeds, 1)) + random.normal(size=(seeds, rows))


def crossed(a, b):
    """The test on two tables of losses, each with a line per seed."""
    influences, spreads = [], {}
    for method, table in enumerate([a, b]):
        means = table.mean(axis=1)
        influence, interaction = pool_influences((table - means[:, None]) / (table.shape[1] - 1))
        influences.append(influence)
        if len(table) > 1:
            spreads[method] = SeedSpread.of(range(len(table)), means, interaction)
    influence = influences[0] - influences[1]
    error = np.sqrt(influence @ influence * (1 - 1 / len(influence)))
    return crossed_t(t_estimate(a.mean() - b.mean(), error, len(influence) - 1), spreads)


def mean_squares(table):
    long = pd.DataFrame(table).stack().rename_axis(["seed", "row"]).rename("loss").reset_index()
    return anova_lm(ols("loss ~ C(seed) + C(row)", long).fit())["mean_sq"].to_numpy()


def test_the_variance_is_that_of_a_two_way_random_effects_anova():
    table = losses(np.random.default_rng(0), 6, 30, chance=2)
    seeds, rows, interaction = mean_squares(table)
    estimate = crossed(table, np.zeros((1, 30)))
    assert estimate.standard_error**2 == pytest.approx((seeds + rows - interaction) / table.size)
    assert estimate.seed_share == pytest.approx((seeds - interaction) / (seeds + rows - interaction))


def test_more_rows_and_seeds_follow_the_anova_components():
    table = losses(np.random.default_rng(0), 6, 30, chance=2)
    seeds, rows, interaction = mean_squares(table)
    expected = (seeds - interaction) / 30 / 12 + (rows - interaction) / 6 / 90 + interaction / (12 * 90)
    assert crossed(table, np.zeros((1, 30))).grown(3, seeds=2).standard_error ** 2 == pytest.approx(expected)


def test_without_rows_the_standard_error_is_welchs():
    a, b = np.array([0.8, 0.83, 0.79]), np.array([0.7, 0.78, 0.74, 0.77, 0.71])
    spreads = {"a": SeedSpread.of(range(3), a), "b": SeedSpread.of(range(5), b)}
    estimate = crossed_t(t_estimate(a.mean() - b.mean(), 0, np.inf), spreads)
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert estimate.statistic == pytest.approx(welch.statistic)
    assert 2 <= estimate.df <= 6


def test_a_rival_trained_once_gets_the_pooled_t_test():
    a = np.array([0.8, 0.83, 0.79, 0.84])
    estimate = crossed_t(
        t_estimate(a.mean() - 0.75, 0, np.inf), {"a": SeedSpread.of(range(4), a).with_single_seed_rival()}
    )
    assert estimate.p_value == pytest.approx(stats.ttest_ind(a, [0.75]).pvalue)


def test_copies_of_one_seed_leave_the_paired_test_on_rows():
    a, b = np.random.default_rng(1).normal(size=(2, 40))
    estimate = crossed(np.tile(a, (4, 1)), np.tile(b, (3, 1)))
    assert estimate.p_value == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert estimate.seed_share == pytest.approx(0)


def test_swapping_methods_or_shuffling_seeds_changes_nothing():
    random = np.random.default_rng(2)
    a, b = losses(random, 3, 50), losses(random, 7, 50)
    assert crossed(b[::-1], a).p_value == pytest.approx(crossed(a, b).p_value)


def test_equal_methods_are_seldom_told_apart():
    random = np.random.default_rng(3)
    alarms = [crossed(losses(random, 3, 100), losses(random, 5, 100)).p_value < 0.05 for _ in range(600)]
    assert 0.02 < np.mean(alarms) < 0.07


def test_independent_tasks_add_as_in_welchs_test():
    a, b = np.random.default_rng(4).normal(size=(2, 12)) * [[1], [3]]
    tasks = [t_estimate(each.mean(), stats.sem(each), len(each) - 1) for each in (a, b[:7])]
    welch = stats.ttest_ind(a, -b[:7], equal_var=False)
    assert mean_over_datasets(tasks).bounds(0.025) == pytest.approx(np.divide(welch.confidence_interval(), 2))


def test_shared_seeds_are_tested_on_their_means_over_tasks():
    random = np.random.default_rng(5)
    scores = random.normal(size=(5, 1)) + random.normal(size=(5, 8))
    tasks = [crossed_t(t_estimate(each.mean(), 0, np.inf), {"a": SeedSpread.of(range(5), each)}) for each in scores.T]
    assert mean_over_datasets(tasks).p_value == pytest.approx(stats.ttest_1samp(scores.mean(axis=1), 0).pvalue)


def test_tasks_of_different_kinds_combine():
    differences = np.repeat([1, -1, 0], [30, 18, 352])
    guarded = Widest(t_estimate(0.01, 0.02, 50), t_estimate(0.01, 0.01, 24))
    mean = mean_over_datasets([McNemar(30, 18, 400), guarded])
    assert mean.value == pytest.approx(0.02)
    assert mean.standard_error == pytest.approx(np.hypot(stats.sem(differences), 0.02) / 2)
    assert mean_over_datasets([guarded]) is guarded


def test_one_untested_task_leaves_the_mean_untested():
    assert np.isnan(mean_over_datasets([t_estimate(0.1, np.nan, 4), t_estimate(0.1, 0.01, 4)]).p_value)


def test_the_variance_components_are_those_of_the_anova():
    table = losses(np.random.default_rng(0), 6, 30, chance=2)
    seeds, rows, interaction = mean_squares(table)
    variance = crossed(table, np.zeros((1, 30))).variance
    assert variance._asdict() == pytest.approx(
        {"rows": rows / table.size, "training": 0, "seeds": (seeds - interaction) / table.size, "time": 0}
    )
