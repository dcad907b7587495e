"""Tests on ranks over data sets (Demšar 2006), and the groups of models that they do not separate.

`ranks` has a line per data set. `differences` has a line per pair; zeros are dropped, and a test returns the
two-sided p-values and a number per pair whose sign says which model leads.
scipy.stats is imported where it is used, because a comparison must not wait for it.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import inf, sqrt

import numpy as np
from numpy.typing import NDArray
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
    """The same p-values as scipy's, which takes up to a second for one pair with ties."""
    datasets = differences.shape[1]
    ranks, signs, has_ties = _signed_ranks(differences)
    lean = np.einsum("ij,ij->i", signs, ranks)
    # The normal approximation. The sum of squared ranks is its variance, ties allowed for.
    p_values = 2 * ndtr(-np.abs(lean) / np.sqrt(np.maximum(np.einsum("ij,ij->i", ranks, ranks), 1)))
    if datasets <= EXACT_UP_TO:
        p_values[~has_ties] = _exact_p_values(tuple(range(2, 2 * datasets + 1, 2)))[np.abs(lean[~has_ties]).astype(int)]
    if datasets <= EXACT_WITH_TIES_UP_TO:
        tied = np.flatnonzero(has_ties)
        for line, doubled in zip(tied, (2 * ranks[tied]).astype(int).tolist(), strict=True):
            p_values[line] = _exact_p_values(tuple(doubled))[int(abs(lean[line]))]
    return p_values, lean


def _signed_ranks(differences: Floats) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Each line's ranks in rising order, with 0 for a zero; their signs; and whether it has a tie or a zero."""
    # Sizes sort as their bits do, so the sign can ride along in the last one.
    keys = np.sort(np.abs(differences, dtype=float).view(np.uint64) << 1 | (differences > 0), axis=1)
    sizes, width = keys >> 1, differences.shape[1]
    starts_tie = np.ones(keys.shape, dtype=bool)
    starts_tie[:, 1:] = sizes[:, 1:] != sizes[:, :-1]
    firsts = np.flatnonzero(starts_tie)
    lengths = np.diff(firsts, append=keys.size)
    zeros = (sizes == 0).sum(axis=1)
    ranks = np.repeat(firsts + (lengths + 1) / 2, lengths).reshape(keys.shape)
    ranks -= (np.arange(0, keys.size, width) + zeros)[:, None]
    return ranks * (sizes > 0), (keys & 1) * 2.0 - 1, (zeros > 0) | ~starts_tie.all(axis=1)


@lru_cache(maxsize=2**14)
def _exact_p_values(doubled_ranks: tuple[int, ...]) -> Floats:
    """For each whole number from 0, the chance that ranks with random signs sum to that or further from zero."""
    total = sum(doubled_ranks)
    chances = np.eye(1, total + 1)[0]  # of each sum of the positive ones, doubled
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return np.minimum(2 * chances[: total // 2 + 1].cumsum()[::-1], 1)


def sign_test(differences: Floats) -> tuple[Floats, Floats]:
    from scipy.stats import binom

    wins, losses = (differences > 0).sum(axis=1), (differences < 0).sum(axis=1)
    return np.minimum(2 * binom.cdf(np.minimum(wins, losses), wins + losses, 0.5), 1), (wins - losses).astype(float)


def maximal_cliques(linked: NDArray[np.bool_]) -> Iterator[list[int]]:
    """The largest sets whose members are all linked to each other, by Bron and Kerbosch's algorithm."""
    linked = linked & ~np.eye(len(linked), dtype=bool)
    none = np.zeros(len(linked), dtype=bool)
    stack = [(none, ~none, none)]
    while stack:
        members, open_, closed = stack.pop()
        if not (open_ | closed).any():
            yield np.flatnonzero(members).tolist()
            continue
        choices = np.flatnonzero(open_ | closed)
        pivot = choices[(linked[choices] & open_).sum(axis=1).argmax()]
        for node in np.flatnonzero(open_ & ~linked[pivot]):
            own = np.arange(len(linked)) == node
            stack.append((members | own, open_ & linked[node], closed & linked[node]))
            open_, closed = open_ & ~own, closed | own
