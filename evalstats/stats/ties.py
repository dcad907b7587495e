"""Making equal what only floating-point arithmetic has made different."""

import numpy as np

from evalstats.stats.estimate import Floats

RELATIVE_TOLERANCE = 1e-10
ABSOLUTE_TOLERANCE = 1e-15  # what is left when scores near 1 cancel


def tolerance(a: Floats, b: Floats) -> Floats:
    """The rounding error of each a − b. It depends on those two scores alone."""
    return RELATIVE_TOLERANCE * np.maximum(np.abs(a), np.abs(b)) + ABSOLUTE_TOLERANCE


def merge_ties(values: Floats, tolerances: Floats | None = None) -> Floats:
    """Along the last axis, each run of values within rounding error of the next takes its smallest value."""
    order = np.argsort(values, axis=-1)
    ordered = np.take_along_axis(values, order, axis=-1)
    own = np.take_along_axis(tolerance(values, values) if tolerances is None else tolerances, order, axis=-1)
    starts_run = np.ones(values.shape, dtype=bool)
    starts_run[..., 1:] = np.diff(ordered, axis=-1) > np.maximum(own[..., 1:], own[..., :-1])
    merged = np.empty_like(ordered)
    np.put_along_axis(merged, order, np.maximum.accumulate(np.where(starts_run, ordered, -np.inf), axis=-1), axis=-1)
    return merged


def tied_differences(a: Floats, b: Floats) -> Floats:
    """a − b, where differences of equal size are made exactly so, and those of no size are made zero."""
    sizes, tolerances = np.abs(a - b), tolerance(a, b)
    nonzero = sizes > tolerances
    return np.sign(a - b) * nonzero * merge_ties(np.where(nonzero, sizes, -np.finfo(float).max), tolerances) + 0.0
