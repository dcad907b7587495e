"""One model's values on one metric, and how much they depend on each row."""

from collections.abc import Mapping
from dataclasses import dataclass

from evalstats.core.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Measurement:
    """All that a test needs from predictions. A saved run keeps this in place of a custom metric's function."""

    values: FloatArray  # per iteration; NaN where undefined
    resolution: float  # the most that one further row could move the mean value
    influence: FloatArray  # how far the value falls without each row, group or block
    design_effect: float  # Kish's: how many rows of a group act as one
    # How far each iteration's model scores from the others, on the same rows where it can. For leave-one-out, this
    # and the scatter come from the five-fold refit.
    shifts: FloatArray
    scatter: FloatArray  # its sum of squares is the variance of a shift that is only the luck of the test rows
    refit_values: Mapping[str, FloatArray]  # by refit, the value in each of its splits
    resamples: FloatArray | None = None  # a saved run on one test set: the value in each bootstrap resample
    mean_fall: float = 0.0  # what was taken off the influences to centre them
    jump: float = 0.0  # one test set: as `Formula.jump`
