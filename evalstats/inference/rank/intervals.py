"""A ranking's confidence intervals: of each model's mean and rank, the chance of improvement, and the profile."""

from itertools import combinations

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.inference.datasets import Collection
from evalstats.stats import dataset_scores
from evalstats.stats.ties import merge_ties

THRESHOLDS = 50
IMPROVEMENT_COLUMNS = ["p_improvement", "improvement_low", "improvement_high"]


class RankIntervals:
    """Where the results have rows or seeds, the data sets are taken as fixed. Otherwise they are the sample."""

    def __init__(self, collection: Collection, alpha: float) -> None:
        self.collection, self.alpha = collection, alpha
        self.models = list(collection.means.columns)
        runs = collection.metric.sign * collection.runs
        # By model, seed and data set, with higher better. Rounding must not turn a tie into a win.
        by_dataset = np.moveaxis(runs, 2, 0).reshape(runs.shape[2], -1)
        merged = np.where(np.isnan(by_dataset), np.nan, merge_ties(by_dataset))
        self._merits = np.ascontiguousarray(merged.T).reshape(runs.shape)
        self._new_datasets = bool((np.count_nonzero(~np.isnan(runs), axis=1) < 2).any())
        self._on_rows = collection.mean_test

    @property
    def share_scope(self) -> str:
        """What the intervals of the profile and of the probability of improvement allow for."""
        scope = "the sampling of data sets" if self._new_datasets else "the training seeds, on these data sets"
        return (
            f"{scope}, but not for the sampling of the rows that they share" if self.collection.shares_rows else scope
        )

    @property
    def scope(self) -> str:
        """What the intervals of the means and ranks allow for."""
        return f"{self._on_rows.scope().variability}, within these data sets" if self._on_rows else self.share_scope

    def summary(self) -> pd.DataFrame:
        means = np.nanmean(self._merits, axis=1).mean(axis=1)
        means, p_values, lines = merge_ties(means), self._p_values(), []
        for number, model in enumerate(self.models):
            gains, own = np.delete(means[number] - means, number), np.delete(p_values[number], number)
            ranks = 1 + int(np.sum(gains < 0)), *dataset_scores.rank_bounds(gains, own, self.alpha)
            lines.append((*self._mean_interval(number, model), *ranks))
        return pd.DataFrame(lines, self.models, ["ci_low", "ci_high", "rank", "rank_low", "rank_high"])

    def improvement(self, pairs: pd.DataFrame) -> FloatArray:
        """A line per pair, with the probability that a run of a beats one of b, and its bounds."""
        a, b = (self.collection.means.columns.get_indexer(pairs[side]) for side in "ab")
        table = np.empty((len(pairs), 3))
        for model in np.unique(b):  # a model at a time, so that memory does not grow with the pairs
            own, others = self._merits[model], self._merits[a[b == model]]
            shares = dataset_scores.probability_of_improvement(others, own, self.alpha, self._new_datasets)
            table[b == model] = np.column_stack(shares)
        return table

    def profile(self) -> pd.DataFrame:
        thresholds = np.linspace(np.nanmin(self._merits), np.nanmax(self._merits), THRESHOLDS)
        shares = [
            dataset_scores.performance_profile(own, thresholds, self.alpha, self._new_datasets) for own in self._merits
        ]
        share, low, high = np.concatenate(shares, axis=1)
        threshold = np.tile(self.collection.metric.sign * thresholds, len(self.models))
        model = np.repeat(self.models, THRESHOLDS)
        return pd.DataFrame({"model": model, "threshold": threshold, "share": share, "low": low, "high": high})

    def _mean_interval(self, number: int, model: str) -> tuple[float, float]:
        if self._on_rows:
            return self._on_rows.interval(model, self.alpha)
        metric = self.collection.metric
        bounds = dataset_scores.mean_score(self.collection.runs[number], self._new_datasets).bounds(self.alpha / 2)
        low, high = np.clip(bounds, *metric.bounds)
        return (low, high) if low < high else (np.nan, np.nan)

    def _p_values(self) -> FloatArray:
        """For the difference between each two models' means."""
        if not self._on_rows:
            return np.array(
                [dataset_scores.mean_p_value(own, self._merits, self._new_datasets) for own in self._merits]
            )
        p_values = np.ones((len(self.models), len(self.models)))
        for (i, a), (j, b) in combinations(enumerate(self.models), 2):
            p_values[i, j] = p_values[j, i] = self._on_rows.difference(a, b).p_value
        return p_values
