"""Tests on ranks over data sets (Demšar 2006), and the groups of models that they do not separate.

`ranks` has a line per data set. `differences` has a line per pair; zeros are dropped, and a test returns the
two-sided p-values and a number per pair whose sign says which model leads.
scipy.stats is imported where it is used, because a comparison must not wait for it.
"""

from collections.abc import Iterator, Sequence
from math import inf, sqrt

import numpy as np
from scipy.special import ndtr

from evalstats.stats.estimate import Floats

# scipy's own rule, applied to each pair rather than once to all of them.
EXACT_UP_TO = 50
EXACT_WITH_TIES_UP_TO = 13


def friedman(ranks: Floats) -> dict[str, float]:
    """Friedman's tie-corrected statistic and Iman and Davenport's F. Unlike scipy's, it takes two models."""
    from scipy.stats import chi2, f

    datasets, models = ranks.shape
    centred = ranks - (models + 1) / 2
    spread = float((centred**2).sum())
    statistic = (models - 1) * float((centred.sum(axis=0) ** 2).sum()) / spread if spread else 0.0
    room = datasets * (models - 1) - statistic
    ratio = (datasets - 1) * statistic / room if room > 1e-9 else inf
    return {
        "chi2": statistic,
        "p_value": float(chi2.sf(statistic, models - 1)),
        "f": ratio,
        "f_p_value": float(f.sf(ratio, models - 1, (models - 1) * (datasets - 1))),
    }


def nemenyi(rank_gaps: Floats, models: int, datasets: int) -> Floats:
    """p-values for differences in mean rank. They already allow for all pairs."""
    from scipy.stats import studentized_range

    gaps, positions = np.unique(np.abs(rank_gaps), return_inverse=True)
    return studentized_range.sf(gaps / _rank_scale(models, datasets), models, inf)[positions]


def critical_difference(models: int, datasets: int, alpha: float) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.isf(alpha, models, inf)) * _rank_scale(models, datasets)


def _rank_scale(models: int, datasets: int) -> float:
    return sqrt(models * (models + 1) / (12 * datasets))


def wilcoxon(differences: Floats) -> tuple[Floats, Floats]:
    from scipy.stats import rankdata
    from scipy.stats import wilcoxon as scipy_wilcoxon

    datasets = differences.shape[1]
    sizes = np.abs(differences)
    ranks = np.where(sizes > 0, rankdata(sizes, axis=1) - (sizes == 0).sum(axis=1, keepdims=True), 0)
    lean = (np.sign(differences) * ranks).sum(axis=1)
    if datasets <= EXACT_WITH_TIES_UP_TO:
        return _all_signs(ranks, lean), lean
    untied = np.diff(np.sort(sizes, axis=1), axis=1, prepend=0).all(axis=1)
    exact = untied & (datasets <= EXACT_UP_TO)
    # The normal approximation. The sum of squared ranks is its variance, ties allowed for.
    p_values = 2 * ndtr(-np.abs(lean) / np.sqrt(np.maximum((ranks**2).sum(axis=1), 1)))
    if exact.any():
        p_values[exact] = scipy_wilcoxon(differences[exact], method="exact", axis=1).pvalue
    return p_values, lean


def _all_signs(ranks: Floats, lean: Floats) -> Floats:
    """scipy's permutation test gives the same values, but takes up to a second for each pair."""
    datasets = ranks.shape[1]
    signs = (np.arange(2**datasets)[:, None] >> np.arange(datasets) & 1) * 2.0 - 1
    return np.array([np.mean(np.abs(signs @ pair) >= abs(seen)) for pair, seen in zip(ranks, lean, strict=True)])


def sign_test(differences: Floats) -> tuple[Floats, Floats]:
    from scipy.stats import binom

    wins, losses = (differences > 0).sum(axis=1), (differences < 0).sum(axis=1)
    return np.minimum(2 * binom.cdf(np.minimum(wins, losses), wins + losses, 0.5), 1), (wins - losses).astype(float)


def maximal_cliques(neighbours: Sequence[set[int]]) -> Iterator[list[int]]:
    """The largest sets of mutual neighbours, by Bron and Kerbosch's algorithm."""

    def grow(members: set[int], open_: set[int], closed: set[int]) -> Iterator[list[int]]:
        if not open_ and not closed:
            yield sorted(members)
            return
        pivot = max(open_ | closed, key=lambda node: len(open_ & neighbours[node]))
        for node in sorted(open_ - neighbours[pivot]):
            yield from grow(members | {node}, open_ & neighbours[node], closed & neighbours[node])
            open_, closed = open_ - {node}, closed | {node}

    return grow(set(), set(range(len(neighbours))), set())
