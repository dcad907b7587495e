"""Levels at which several intervals or tests hold at once, from how the models' scores covary.

Each function gives an error rate for a single interval or test. Each test then keeps its own shape and degrees of
freedom, and only the allowance for multiplicity comes from a normal model. Without draws, it is Bonferroni's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from evalstats.stats.estimate import Floats

SEED = 0
FEWEST_DRAWS, MOST_DRAWS = 2000, 20_000
DRAWS_TIMES_MODELS = 200_000


@dataclass(frozen=True)
class Luck:
    """Normal draws of the models' errors of estimation: a line per model."""

    draws: Floats
    covariance: Floats

    @classmethod
    def of(cls, covariance: Floats) -> Self:
        models = len(covariance)
        covariance = covariance / (covariance.diagonal().max() or 1)
        variances, axes = np.linalg.eigh(covariance)
        # The symmetric root is unique, so that the draws do not depend on the signs of the axes.
        root = (axes * np.sqrt(variances.clip(0))) @ axes.T
        size = int(np.clip(DRAWS_TIMES_MODELS // models, FEWEST_DRAWS, MOST_DRAWS))
        normal = np.random.default_rng(SEED).standard_normal((models, size), dtype=np.float32)
        return cls(root.astype(np.float32) @ normal, covariance)

    def spreads(self, model: int) -> Floats:
        """The standard deviation of each model's difference from this one; infinite where they never differ."""
        variances = self.covariance.diagonal()
        spreads = np.sqrt((variances + variances[model] - 2 * self.covariance[model]).clip(0))
        return np.where(spreads > 1e-4, spreads, np.inf).astype(np.float32)

    def leads(self, model: int, others: slice = slice(None)) -> Floats:
        """In each draw, by how many standard deviations each of the others leads this model."""
        leads = self.draws[others] - self.draws[model]
        leads /= self.spreads(model)[others, None]
        return leads


def joint_level(luck: Luck | None, pairs: int, alpha: float, baseline: int | None = None) -> float:
    """For two-sided intervals of all pairs (Tukey's max-t), or of each model against a baseline (Dunnett's)."""
    if luck is None:
        return alpha / max(pairs, 1)
    if baseline is not None:
        largest = np.abs(luck.leads(baseline)).max(axis=0)
    else:
        largest = np.zeros(luck.draws.shape[1], dtype=np.float32)
        for model in range(len(luck.draws) - 1):
            leads = luck.leads(model, slice(model + 1, None))
            largest = np.maximum(largest, np.abs(leads, out=leads).max(axis=0))
    return float(np.clip(2 * ndtr(-np.quantile(largest, 1 - alpha)), alpha / pairs, alpha))


def picked_levels(luck: Luck | None, gaps: Sequence[float], alpha: float) -> tuple[float, float]:
    """For the two ends of the winner's own interval, the worse end first: the zoom correction of Zrnic and Fithian.

    `gaps` holds each model's distance behind the winner, in standard errors. Only the near ones count in full.
    """
    sizes = None
    if luck is not None:
        sizes = np.abs(luck.draws) / np.sqrt(luck.covariance.diagonal().clip(1e-12))[:, None].astype(np.float32)

    def misses(thresholds: Floats) -> float:
        if sizes is None:
            return float(2 * ndtr(-thresholds).sum())
        return float((sizes > thresholds[:, None].astype(np.float32)).any(axis=0).mean())

    def level(direction: int) -> float:
        radii = np.linspace(-ndtri(alpha / 2 / len(gaps)), -ndtri(alpha / 2), 25)  # from Bonferroni's down
        for radius, smaller in pairwise(radii):
            if misses(np.maximum(smaller, (np.array(gaps) + direction * smaller) / 3)) > 1.02 * alpha:
                return float(2 * ndtr(-radius))
        return alpha

    return level(-1), level(1)
