"""Bounds for models that seldom disagree, where a normal approximation is too sure of itself."""

from math import log

import numpy as np
from scipy.special import betaincinv

from evalstats.stats.estimate import Floats

# The log loss of a row whose class was given a probability of 1e-7, where common libraries clip.
CONFIDENT_MISTAKE = -log(1e-7)


def most_events(events: float, rows: float, tail: float) -> float:
    """Clopper and Pearson's exact upper bound on the expected number of events. Counts need not be whole."""
    return rows * float(betaincinv(events + 1, rows - events, 1 - tail)) if events < rows else rows


def confident_mistakes(gains: Floats, least_probability: float) -> tuple[float, float]:
    """How many confident mistakes a model's gains in log loss hold, and what one costs.

    A lesser loss counts as the cube of its share of that cost, so that ordinary rows add next to nothing.
    """
    cost = max(CONFIDENT_MISTAKE, -log(least_probability))
    return float((np.clip(-gains / cost, 0, 1) ** 3).sum()), cost


def exact_reach(for_it: float, against_it: float, rows: float, tail: float) -> float:
    """How far a net count can fall, in rows, if either of its two counts alone was luck."""
    more_against = most_events(against_it, rows, tail) - against_it
    fewer_for = most_events(rows - for_it, rows, tail) - (rows - for_it)
    return max(more_against, fewer_for)
