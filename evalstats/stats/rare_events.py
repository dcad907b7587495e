"""Bounds for models that seldom disagree, where a normal approximation is too sure of itself."""

import numpy as np
from scipy.special import betaincinv

from evalstats.stats.estimate import Floats


def most_events(events: float, rows: float, tail: float) -> float:
    """Clopper and Pearson's exact upper bound on the expected number of events. Counts need not be whole."""
    return rows * float(betaincinv(events + 1, rows - events, 1 - tail)) if events < rows else rows


def confident_mistakes(gains: Floats, cost: float) -> float:
    """How many confident mistakes, of this cost each, a model's gains in log loss hold.

    A lesser loss counts as the cube of its share of that cost, so that ordinary rows add next to nothing.
    """
    return float((np.clip(-gains / cost, 0, 1) ** 3).sum())


def exact_reach(for_it: float, against_it: float, rows: float, tail: float) -> float:
    """How far a net count can fall, in rows, if either of its two counts alone was luck."""
    more_against = most_events(against_it, rows, tail) - against_it
    fewer_for = most_events(rows - for_it, rows, tail) - (rows - for_it)
    return max(more_against, fewer_for)
