import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import evalstats as es
from tests.weighted_rows import weighted_items


def weighted_mean(differences, weights, classes=None):
    items = weighted_items({"a": differences, "b": 0 * differences}, weights, classes)
    return es.compare(items).method.difference("a", "b")


def test_equal_weights_give_the_standard_error_of_the_mean():
    differences = np.random.default_rng(0).normal(size=50)
    assert weighted_mean(differences, np.full(50, 7.0)).standard_error == pytest.approx(stats.sem(differences))


def test_weights_by_class_give_the_sandwich_standard_error():
    random = np.random.default_rng(1)
    classes = (random.random(2000) < 0.1).astype(int)
    differences, weights = random.normal(size=2000) * (1 + classes), np.where(classes, 1.0, 30.0)
    sandwich = sm.WLS(differences, np.ones(2000), weights).fit(cov_type="HC3").bse[0]
    assert weighted_mean(differences, weights, classes).standard_error == pytest.approx(sandwich, rel=1e-3)


def test_the_unit_of_the_weights_changes_nothing():
    differences, logs = np.random.default_rng(2).normal(size=(2, 80))
    bounds = weighted_mean(differences, np.exp(logs)).bounds(0.025)
    assert weighted_mean(differences, 1e6 * np.exp(logs)).bounds(0.025) == pytest.approx(bounds)


def test_intervals_hold_when_a_few_heavy_rows_fare_worse():
    random, misses = np.random.default_rng(3), []
    truth = 0.02 * 50 * 0.05 / (0.02 * 50 + 0.98)
    for _ in range(500):
        heavy, chance = random.random(200) < 0.02, random.random(200)
        differences = (chance < 0.02 + 0.05 * heavy) * 1.0 - (chance > 0.98)
        low, high = weighted_mean(differences, np.where(heavy, 50.0, 1.0)).bounds(0.025)
        misses.append(not low < truth < high)
    assert np.mean(misses) < 0.06
