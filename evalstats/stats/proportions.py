"""Intervals that respect the ends of a range: Wilson's for one model's score, and exact bounds for rare events."""

from math import exp, inf, sqrt

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from evalstats.constants import FEWEST_RESOLUTIONS_PER_ROW, MISTAKE_EXPONENT
from evalstats.stats.estimate import Floats, StudentT


def wilson(share: float, rows: float, alpha: float) -> tuple[float, float]:
    return _wilson(share, rows, -float(ndtri(alpha / 2)))


def within_range(estimate: StudentT, alpha: float, lowest: float, highest: float) -> tuple[float, float]:
    """Wilson's interval on the number of rows that would give this variance, capped by the resolution.

    A loss takes the log scale.
    """
    span = highest - lowest
    if span == inf or not estimate.scale > 0:
        return _without_upper_end(estimate, alpha, lowest, highest)
    share = min(max((estimate.value - lowest) / span, 0), 1)
    rows = span / (FEWEST_RESOLUTIONS_PER_ROW * estimate.resolution) if estimate.resolution else inf
    if 0 < share < 1 and estimate.standard_error:
        rows = min(rows, _rows_for(share, estimate.standard_error / span))
    low, high = _wilson(share, rows, -float(stdtrit(estimate.df, alpha / 2)))
    return lowest + span * low, lowest + span * high


def fitted_within_range(estimate: StudentT, alpha: float, lowest: float, highest: float) -> tuple[float, float]:
    """The same for a fitted model, where the allowance for unseen rows fades as events grow many.

    For no events, Wilson's interval is z² rows wide. So each side extends at least z² resolutions, or as far as
    Wilson's on rows of one resolution each if that is less. From about four events on, the variance gives more anyway.
    """
    span = highest - lowest
    if span == inf or not estimate.scale > 0:
        low, high = _without_upper_end(estimate, alpha, lowest, highest)
        above = estimate.value - lowest
        if 0 < above < inf:  # the log scale, on this side too
            low = lowest + above * exp((estimate.bounds(alpha / 2)[0] - estimate.value) / above)
        return low, high
    share, resolution = min(max((estimate.value - lowest) / span, 0), 1), estimate.resolution / span
    low = high = share
    if resolution:
        z = -float(ndtri(alpha / 2))
        low, high = _wilson(share, 1 / resolution, z)
        low, high = max(low, share - z**2 * resolution), min(high, share + z**2 * resolution)
    if 0 < share < 1 and estimate.standard_error:
        rows = _rows_for(share, estimate.standard_error / span)
        seen_low, seen_high = _wilson(share, rows, -float(stdtrit(estimate.df, alpha / 2)))
        low, high = min(low, seen_low), max(high, seen_high)
    return lowest + span * low, lowest + span * high


def _wilson(share: float, rows: float, z: float) -> tuple[float, float]:
    if not rows:
        return 0.0, 1.0
    pull = z**2 / rows
    centre, half_width = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max((centre - half_width) / (1 + pull), 0.0), 1.0 if share == 1 else min(
        (centre + half_width) / (1 + pull), 1.0
    )


def _rows_for(share: float, standard_error: float) -> float:
    return share * (1 - share) / standard_error**2


def _without_upper_end(estimate: StudentT, alpha: float, lowest: float, highest: float) -> tuple[float, float]:
    low, high = estimate.bounds(alpha / 2)
    above = estimate.value - lowest
    if 0 < above < inf:
        high = lowest + above * exp(min((high - estimate.value) / above, 1)) + max(high - estimate.value - above, 0)
    return max(low, lowest), min(high, highest)


def most_events(events: float, rows: float, tail: float) -> float:
    """Clopper and Pearson's exact upper bound on the expected number of events. Counts need not be whole."""
    return rows * float(betaincinv(events + 1, rows - events, 1 - tail)) if events < rows else rows


def confident_mistakes(gains: Floats, cost: float) -> float:
    """How many confident mistakes, of this cost each, a model's gains in log loss hold.

    A lesser loss counts as the cube of its share of that cost, so that ordinary rows add next to nothing.
    """
    return float((np.clip(-gains / cost, 0, 1) ** MISTAKE_EXPONENT).sum())


def exact_half_width(for_it: float, against_it: float, rows: float, tail: float) -> float:
    """How far a net count can fall, in rows, if either of its two counts alone is at its exact bound."""
    more_against = most_events(against_it, rows, tail) - against_it
    fewer_for = most_events(rows - for_it, rows, tail) - (rows - for_it)
    return max(more_against, fewer_for)
