"""Where training changes nothing, a loss is fixed for each row, and the standard error of its mean is known."""

import numpy as np
import pytest
from scipy import stats

from tests.calibration.rivals import FITS, RIVALS, conservative_z, nested_cv

FIXED = np.random.default_rng(0).normal(size=100)


def fixed_losses(trains, tests):
    assert not np.take_along_axis(trains, tests, axis=1).any()
    return FIXED[tests]


def test_nested_cross_validation_finds_the_standard_error():
    estimate, error = nested_cv(fixed_losses, len(FIXED), np.random.default_rng(1), repeats=2000)
    assert estimate == pytest.approx(FIXED.mean())
    assert error == pytest.approx(stats.sem(FIXED), rel=0.08)


def test_the_conservative_z_finds_the_error_at_half_size():
    """A half's mean has twice the variance, and 15 holdouts of a fifth of the half add 8/15 more."""
    _, error = conservative_z(fixed_losses, len(FIXED), np.random.default_rng(1), halvings=1000)
    assert error == pytest.approx(stats.sem(FIXED) * np.sqrt(2 + 8 / 15), rel=0.08)


@pytest.mark.parametrize("name", RIVALS)
def test_the_stated_numbers_of_fits(name):
    fits = []
    RIVALS[name](lambda trains, tests: fits.append(len(trains)) or FIXED[tests], len(FIXED), np.random.default_rng(1))
    assert sum(fits) == FITS[name]
