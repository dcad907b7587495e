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
    width = max(values.shape[-1], 1)
    by_line = np.argsort(values, axis=-1).reshape(-1, width)
    order = (by_line + np.arange(0, values.size, width)[:, None]).ravel()  # one flat index is several times quicker
    ordered = values.ravel()[order]
    own = (tolerance(values, values) if tolerances is None else tolerances).ravel()[order]
    starts_run = np.ones(values.size, dtype=bool)
    starts_run[1:] = np.diff(ordered) > np.maximum(own[1:], own[:-1])
    starts_run[::width] = True
    merged = np.empty_like(ordered)
    merged[order] = ordered[starts_run][starts_run.cumsum() - 1]
    return merged.reshape(values.shape)


def tied_differences(a: Floats, b: Floats) -> Floats:
    """a − b, where differences of equal size are made exactly so, and those of no size are made zero."""
    differences, tolerances = a - b, tolerance(a, b)
    sizes = np.abs(differences)
    nonzero = sizes > tolerances
    sizes[~nonzero] = -np.finfo(float).max
    return np.sign(differences) * nonzero * merge_ties(sizes, tolerances) + 0.0
