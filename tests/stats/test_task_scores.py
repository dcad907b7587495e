import numpy as np
import pytest
from scipy import stats

from evalstats.stats.dataset_scores import (
    mean_p_value,
    mean_score,
    performance_profile,
    probability_of_improvement,
    rank_bounds,
)

A = np.array([[0.81, 0.62, 0.93, 0.40], [0.79, 0.66, 0.91, 0.47], [0.84, 0.60, 0.93, 0.44]])
B = np.array([[0.78, 0.66, 0.90, 0.45], [0.80, 0.63, 0.93, 0.41], [0.75, 0.69, 0.89, 0.38], [0.79, 0.61, 0.88, 0.44]])


@pytest.mark.parametrize("new_datasets", [False, True])
def test_the_values_are_those_of_rliable_1_2_0(new_datasets):
    assert mean_score(A, new_datasets).value == pytest.approx(0.7)
    assert probability_of_improvement(A, B, 0.05, new_datasets).value == pytest.approx(0.65625)
    profile = performance_profile(A, np.array([0.44, 0.62, 0.9]), 0.05, new_datasets)
    assert profile.value == pytest.approx([0.83333333, 0.58333333, 0.25])


@pytest.mark.parametrize(("new_datasets", "axis"), [(False, 1), (True, 0)])
def test_a_mean_has_the_t_interval_over_seeds_or_tasks(new_datasets, axis):
    expected = stats.ttest_1samp(A.mean(axis=axis), 0).confidence_interval()
    assert mean_score(A, new_datasets).bounds(0.025) == pytest.approx(expected)


def test_a_difference_is_welchs_over_seeds_and_paired_over_tasks():
    welch = stats.ttest_ind(A.mean(axis=1), B.mean(axis=1), equal_var=False)
    assert mean_p_value(A, B, new_datasets=False) == pytest.approx(welch.pvalue)
    paired = stats.ttest_rel(A.mean(axis=0), B.mean(axis=0))
    assert mean_p_value(A, B, new_datasets=True) == pytest.approx(paired.pvalue)


def test_many_runs_on_one_task_give_brunner_and_munzels_interval():
    a, b = np.random.default_rng(0).normal(size=(2, 1500, 1))
    value, low, high = probability_of_improvement(a + 0.1, b, 0.05, new_datasets=False)
    error = abs((value - 0.5) / stats.brunnermunzel(a[:, 0] + 0.1, b[:, 0]).statistic)
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.01)


def test_swapping_the_models_mirrors_the_probability():
    value, low, high = probability_of_improvement(A, B, 0.05, new_datasets=False)
    assert probability_of_improvement(B, A, 0.05, new_datasets=False) == pytest.approx((1 - value, 1 - high, 1 - low))


def test_a_missing_run_is_no_loss():
    padded = np.vstack([A, np.full(4, np.nan)])
    expected = probability_of_improvement(A, B, 0.05, new_datasets=False)
    assert probability_of_improvement(padded, B, 0.05, new_datasets=False) == pytest.approx(expected)


def test_a_clean_sweep_by_few_runs_is_not_certain():
    value, low, high = probability_of_improvement(A + 1, B, 0.05, new_datasets=False)
    assert (value, high) == pytest.approx((1, 1))
    assert low < 0.9


def test_three_seeds_whose_luck_carries_across_tasks_keep_their_coverage():
    random, misses = np.random.default_rng(1), []
    for _ in range(400):
        a, b = random.normal(size=(2, 3, 20)) + 0.7 * random.normal(size=(2, 3, 1))
        _, low, high = probability_of_improvement(a, b, 0.05, new_datasets=False)
        misses.append(not low < 0.5 < high)
    assert np.mean(misses) < 0.07


def test_a_rank_is_bounded_by_the_models_shown_to_be_better_and_worse():
    gains, p_values = np.array([-3, -1, 1, 2, 5.0]), np.array([0.001, 0.04, np.nan, 0.012, 0.0001])
    assert rank_bounds(gains, p_values, alpha=0.05) == (2, 4)
