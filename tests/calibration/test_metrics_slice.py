"""A slice of the metrics' study. Its limits allow for the Monte Carlo error of so few samples."""

from tests.calibration.metrics_study import FEW_HEAVY, ONE_IN_TEN, Population, score


def test_a_few_heavy_rows_mislead_the_usual_interval_and_not_ours():
    found = score(FEW_HEAVY, 200, "error", samples=200)
    assert max(found["false_alarms"], found["false_passes"], found["own_miss"]) <= 0.07
    assert found["usual_false_passes"] > 0.2


def test_an_estimated_threshold_is_allowed_for_at_about_a_bootstraps_width():
    found = score(ONE_IN_TEN, 1000, "recall_at_specificity:0.9", samples=200)
    assert max(found["false_alarms"], found["own_miss"]) <= 0.08
    assert 0.9 < found["own_over_bootstrap"] < 1.1


def test_tied_scores_at_the_threshold_are_allowed_for():
    found = score(Population("steps", levels=10), 1000, "recall_at_precision:0.8", samples=100)
    assert found["false_passes"] <= 0.08
    assert found["usual_false_passes"] > 0.3
