"""The Bayesian signed-rank test of Benavoli, Corani, Demšar and Zaffalon (2017)."""

import numpy as np

from evalstats.stats.estimate import Floats

SAMPLES = 50_000
PRIOR = 0.5  # the weight of one imagined data set with no difference
SEED = 0
# Ours, from simulation: on fewer data sets, models that often differ widely are too often called equivalent.
FEWEST_FOR_EQUIVALENCE = 8


def dirichlet_weights(datasets: int, samples: int = SAMPLES) -> Floats:
    """Posterior weights of the imagined data set and the real ones. All pairs can share them."""
    random = np.random.default_rng(SEED)
    weights = random.standard_exponential((samples, datasets + 1), dtype=np.float32)
    weights[:, 0] = random.standard_gamma(PRIOR, samples)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def posterior(differences: Floats, rope: float, weights: Floats, tolerance: float) -> Floats:
    """Per sample, the chances that a pair of data sets averages above, within and below the rope."""
    with_prior = np.append(0, differences)
    averages = (with_prior[:, None] + with_prior) / 2

    def beyond(excess: Floats) -> Floats:
        counts = np.where(np.abs(excess) <= tolerance, 0.5, excess > 0).astype(np.float32)
        return np.einsum("ij,ij->i", weights @ counts, weights)

    above, below = beyond(averages - rope), beyond(-averages - rope)
    return np.column_stack([above, 1 - above - below, below])


def probabilities(samples: Floats) -> Floats:
    """How often each of the three regions is the most probable."""
    return np.bincount(samples.argmax(axis=1), minlength=3) / len(samples)
