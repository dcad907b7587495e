"""What the default test is measured against: its own first version, and two published intervals that refit.

Those two have the settings that mlr3inferr gives them by default.
Each takes `losses(trains, tests)`, which fits on each row of the 0/1 matrix `trains` and returns the losses on that row
of `tests`, a matrix of positions. The losses may have leading axes, such as one for each pair of models.
Each returns an estimate and its standard error, for a normal interval.
"""

from itertools import permutations

import numpy as np

from evalstats.stats.estimate import StudentT, Variance, Widest


class FirstHalfSampleT:
    """Version 1 of the half-sample t-test's formula, on the quantities that today's `method` has measured."""

    def __init__(self, method):
        self.method = method

    def difference(self, a, b):
        evidence, halves = self.method.evidence, self.method._halves(a, b)
        value, influence, resolution = evidence.mean(a, b), evidence.influence(a, b), evidence.resolution(a, b)
        rows, unseen = float(influence @ influence), evidence.unseen_group_variance(a, b)
        seen = halves.spread + min(halves.size_effect**2, halves.spread)
        excess = max(seen - 1.25 * self.method._test_variance(a, b, rows) - (2 * resolution) ** 2, 0)
        return Widest(
            StudentT(value, Variance(1.6 * rows + unseen, 2 * excess), len(influence) - 1, resolution),
            StudentT(value, Variance(rows + unseen), evidence.degrees_of_freedom(a, b), resolution),
        )


def _members(rows, positions):
    members = np.zeros((len(positions), rows))
    np.put_along_axis(members, positions, 1, axis=1)
    return members


def conservative_z(losses, rows, random, halvings=10, repeats=15):
    """Nadeau and Bengio (2003): 15 holdouts of a tenth, on all rows and in each of 20 halves; 315 fits."""
    tested, half = rows - round(0.9 * rows), rows // 2

    def holdouts(parts):
        shuffled = random.permuted(np.repeat(parts, repeats, axis=0), axis=1)
        found = losses(_members(rows, shuffled[:, tested:]), shuffled[:, :tested])
        return found.reshape(*found.shape[:-2], len(parts), -1).mean(axis=-1)

    estimate = holdouts(np.arange(rows)[None])[..., 0]
    halves = holdouts(np.array([random.permutation(rows)[: 2 * half] for _ in range(halvings)]).reshape(-1, half))
    return estimate, np.sqrt(np.mean((halves[..., ::2] - halves[..., 1::2]) ** 2, axis=-1) / 2)


def nested_cv(losses, rows, random, repeats=10, folds=5):
    """Bates, Hastie and Tibshirani (2024), with their correction for bias; 250 fits. `folds` must divide `rows`."""
    parts = np.array([random.permutation(rows) for _ in range(repeats)]).reshape(repeats * folds, -1)
    inside = _members(rows, parts)
    held, tested = (
        np.array(list(permutations(range(folds), 2))).T[:, None] + folds * np.arange(repeats)[:, None]
    ).reshape(2, -1)
    outer = losses(1 - inside, parts)
    inner = losses(1 - inside[held] - inside[tested], parts[tested]).reshape(*outer.shape[:-1], -1)

    squared_gaps = (inner.mean(axis=-1) - outer.mean(axis=-1)) ** 2
    squared_error = np.mean(squared_gaps - outer.var(axis=-1, ddof=1) / parts.shape[1], axis=-1) * (folds - 1) / folds
    naive = inner.var(axis=(-2, -1), ddof=1) / rows
    inner_mean, outer_mean = inner.mean(axis=(-2, -1)), outer.mean(axis=(-2, -1))
    bias = (1 + (folds - 2) / folds) * (inner_mean - outer_mean)
    return inner_mean - bias, np.sqrt(np.clip(squared_error, naive, folds * naive))


RIVALS = {"conservative_z": conservative_z, "nested_cv": nested_cv}
FITS = {"conservative_z": 315, "nested_cv": 250}
