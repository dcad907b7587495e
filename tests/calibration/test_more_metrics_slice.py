"""A slice of the study of ECE, at perfect calibration, where its bias is largest."""

from tests.calibration.more_metrics_study import Forecasts, measured


def test_the_intervals_of_ece_cover_only_with_the_allowance_for_bias():
    forecasts = Forecasts("both perfect", blind=True)
    found = measured(forecasts.name, 1000, "ece", forecasts.sample, {"old": 0, "new": 0}, samples=80)
    assert min(found["own"], found["difference"]) >= 0.93
    assert found["false_passes"] <= 0.05
    assert found["own_unadjusted"] < 0.5
