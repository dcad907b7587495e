"""Adjusted p-values, and the levels at which several intervals hold at once.

A level is the error rate for a single interval. Each test keeps its own shape and degrees of freedom, and only the
allowance for multiplicity comes from a normal model of the errors. Without that model, it is Bonferroni's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import comb, isqrt
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from evalstats.stats.estimate import Floats

SEED = 0
FEWEST_DRAWS, MOST_DRAWS = 2000, 20_000
DRAWS_TIMES_MODELS = 200_000


def _step_down(p_values: Floats, possibly_true: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * possibly_true), 1)
    return adjusted


def holm(p_values: Floats) -> Floats:
    return _step_down(p_values, np.arange(len(p_values), 0, -1.0))


def shaffer(p_values: Floats) -> Floats:
    """Shaffer's (1986) static rule for all pairs: only some numbers of pairs can be equal at once."""
    models = (1 + isqrt(1 + 8 * len(p_values))) // 2
    possible = [1]  # for each number of models, a bit for each possible number of equal pairs
    for count in range(1, models + 1):
        possible.append(0)
        for equal in range(1, count + 1):
            possible[count] |= possible[count - equal] << comb(equal, 2)
    counts = np.array([pairs for pairs in range(len(p_values) + 1) if possible[models] >> pairs & 1], dtype=float)
    return _step_down(p_values, counts[np.searchsorted(counts, np.arange(len(p_values), 0, -1), side="right") - 1])


def _from_statsmodels(method: str, p_values: Floats) -> Floats:
    from statsmodels.stats.multitest import multipletests  # slow to import

    return multipletests(p_values, method=method)[1]


CORRECTIONS: dict[str, Callable[[Floats], Floats]] = {
    "holm": holm,
    "shaffer": shaffer,
    "hochberg": partial(_from_statsmodels, "simes-hochberg"),
    "bonferroni": partial(_from_statsmodels, "bonferroni"),
    "benjamini_hochberg": partial(_from_statsmodels, "fdr_bh"),
    "none": np.copy,
}


def adjust(p_values: Floats, correction: str) -> Floats:
    """A pair with no p-value still counts as one of the family, and gets none."""
    missing = np.isnan(p_values)
    if missing.all():
        return p_values.copy()
    return np.where(missing, np.nan, CORRECTIONS[correction](np.where(missing, 1, p_values)))


@dataclass(frozen=True)
class JointErrors:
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


def joint_level(joint: JointErrors | None, pairs: int, alpha: float, baseline: int | None = None) -> float:
    """For two-sided intervals of all pairs (Tukey's max-t), or of each model against a baseline (Dunnett's)."""
    if joint is None:
        return alpha / max(pairs, 1)
    if baseline is not None:
        largest = np.abs(joint.leads(baseline)).max(axis=0)
    else:
        largest = np.zeros(joint.draws.shape[1], dtype=np.float32)
        for model in range(len(joint.draws) - 1):
            leads = joint.leads(model, slice(model + 1, None))
            largest = np.maximum(largest, np.abs(leads, out=leads).max(axis=0))
    return float(np.clip(2 * ndtr(-np.quantile(largest, 1 - alpha)), alpha / pairs, alpha))


def picked_levels(joint: JointErrors | None, gaps: Sequence[float], alpha: float) -> tuple[float, float]:
    """For the two ends of the winner's own interval, the worse end first: the zoom correction of Zrnic and Fithian.

    `gaps` holds each model's distance behind the winner, in standard errors. Only the near ones count in full.
    """
    sizes = None
    if joint is not None:
        sizes = np.abs(joint.draws) / np.sqrt(joint.covariance.diagonal().clip(1e-12))[:, None].astype(np.float32)

    def non_coverage(thresholds: Floats) -> float:
        if sizes is None:
            return float(2 * ndtr(-thresholds).sum())
        return float((sizes > thresholds[:, None].astype(np.float32)).any(axis=0).mean())

    def level(direction: int) -> float:
        radii = np.linspace(-ndtri(alpha / 2 / len(gaps)), -ndtri(alpha / 2), 25)  # from Bonferroni's down
        for radius, smaller in pairwise(radii):
            if non_coverage(np.maximum(smaller, (np.array(gaps) + direction * smaller) / 3)) > 1.02 * alpha:
                return float(2 * ndtr(-radius))
        return alpha

    return level(-1), level(1)
