"""The published error rates hold for these constants only. After changing one, run `make calibration`."""

from evalstats import constants

CALIBRATED = {
    "HALF_SAMPLE_WEIGHT": 1.7,
    "EXPLAINED_WEIGHT": 2.25,
    "IGNORED_RESOLUTIONS": 2.0,
    "FEWEST_PAIRS_OF_HALVES": 5,
    "GUARDED_ROW_WEIGHT": 1.3,
    "OWN_SCORE_FACTOR": 3,
    "FEWEST_RESOLUTIONS_PER_ROW": 2,
    "TRAINING_WEIGHT_ERROR": 0.3,
    "TRAINING_WEIGHT_AVERAGED_F1": 0.6,
    "TRAINING_WEIGHT_F1": 1.0,
    "TRAINING_WEIGHT_RECALL": 1.7,
    "DELONG_FLOOR": 1.9,
    "ERRORS_PER_JUMP": 1.645,
    "DOUBT": 0.05,
    "COARSE_DOUBT": 1e-15,
    "EVEN_ENOUGH": 0.5,
    "SIZE_TREND_WEIGHT": 3,
    "MOST_LARGEST_GROUPS": 5,
    "FEW_SEEDS_ALLOWANCE": 8,
    "FEWEST_COMPONENTS": 4,
    "MOST_COMPONENTS": 12,
    "DAYS_PER_COMPONENT": 90,
    "DRIFT_DF_WEIGHT": 2,
    "SHARED_ITEMS_ALPHA": 0.001,
    "BIAS_FADING": 4,
    "FEW_EVENTS": 10,
    "LOPSIDED": 0.8,
    "MISTAKE_EXPONENT": 3,
    "UNPLANNED_LOOKS": 5,
}


def test_the_constants_are_those_that_the_calibration_study_measured():
    assert {name: value for name, value in vars(constants).items() if name.isupper()} == CALIBRATED
