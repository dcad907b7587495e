"""The Bayesian signed-rank test of Benavoli, Corani, Demšar and Zaffalon (2017)."""

import numpy as np
from scipy.special import ndtri

from evalstats.stats.estimate import Floats
from evalstats.stats.ties import tied_differences, tolerance

SAMPLES = 50_000
PRIOR = 0.5  # the weight of one imagined data set with no difference
SEED = 0
SHIFTS = 200  # quantiles of an error that all data sets share
# Ours, from simulation: on fewer data sets, models that often differ widely are too often called equivalent.
FEWEST_FOR_EQUIVALENCE = 8


def dirichlet_weights(datasets: int, samples: int = SAMPLES) -> Floats:
    """Posterior weights of the imagined data set and the real ones. All pairs can share them."""
    random = np.random.default_rng(SEED)
    weights = random.standard_exponential((samples, datasets + 1), dtype=np.float32)
    weights[:, 0] = random.standard_gamma(PRIOR, samples)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def posterior(a: Floats, b: Floats, rope: float, weights: Floats, covariance: float = 0) -> Floats:
    """Per sample, the chances that a − b, averaged over a pair of data sets, is above, within and below the rope.

    A `covariance` between the data sets is an error that they all share, so it shifts all differences together.
    """
    shifts = ndtri((np.arange(SHIFTS) + 0.5) / SHIFTS) * covariance**0.5 if covariance else np.zeros(1)
    # The scores decide which random weight a data set gets, so that its name and place change no probability.
    order = np.lexsort((a - b, a + b, np.abs(a - b)))
    differences, tolerances = tied_differences(a, b)[order], tolerance(a, b)[order]
    blocks = zip(shifts, np.array_split(weights, len(shifts)), strict=True)
    return np.concatenate([_chances(differences + shift, tolerances, rope, own) for shift, own in blocks])


def _chances(differences: Floats, tolerances: Floats, rope: float, weights: Floats) -> Floats:
    averages, rounding = (np.add.outer(*[np.append(0, each)] * 2) / 2 for each in (differences, tolerances))

    def beyond(excess: Floats) -> Floats:
        counts = np.where(np.abs(excess) <= rounding, 0.5, excess > 0).astype(np.float32)
        return np.einsum("ij,ij->i", weights @ counts, weights)

    above, below = beyond(averages - rope), beyond(-averages - rope)
    return np.column_stack([above, 1 - above - below, below])


def probabilities(samples: Floats) -> Floats:
    """How often each of the three regions is the most probable."""
    return np.bincount(samples.argmax(axis=1), minlength=3) / len(samples)
