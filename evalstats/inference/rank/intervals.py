"""A ranking's confidence intervals: of each model's mean and rank, the chance of improvement, and the profile."""

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.inference.datasets import Collection
from evalstats.inference.rank.holes import by_shared_datasets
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
        self._all_merits = np.ascontiguousarray(merged.T).reshape(runs.shape)
        self._all_merits = np.where(collection.failures.notna().to_numpy().T[:, None], -np.inf, self._all_merits)
        self._ranked = collection.means.index.isin(collection.ranked_on)
        self._merits = self._all_merits[..., self._ranked]
        self._new_datasets = bool((np.count_nonzero(~np.isnan(runs), axis=1) == 1).any())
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
        """Of the models that have a mean, which one that failed has not."""
        means = np.nanmean(self._merits, axis=1).mean(axis=1)
        scored = np.flatnonzero(np.isfinite(means))
        means, p_values, lines = merge_ties(means[scored]), self._p_values(scored), {}
        for place, number in enumerate(scored.tolist()):
            gains, own = np.delete(means[place] - means, place), np.delete(p_values[place], place)
            ranks = 1 + int(np.sum(gains < 0)), *dataset_scores.rank_bounds(gains, own, self.alpha)
            lines[self.models[number]] = (*self._mean_interval(number), *ranks)
        return pd.DataFrame(list(lines.values()), list(lines), ["ci_low", "ci_high", "rank", "rank_low", "rank_high"])

    def improvement(self, a: IntArray, b: IntArray) -> FloatArray:
        """A line per pair, with the probability that a run of a beats one of b, and its bounds."""
        table = np.empty((len(a), 3))
        for lines, shared in by_shared_datasets(self.collection, a, b):
            first, second = self._all_merits[..., shared][[a[lines], b[lines]], ...]
            shares = dataset_scores.probability_of_improvement(first, second, self.alpha, self._new_datasets)
            table[lines] = np.column_stack(shares)
        return table

    def profile(self) -> pd.DataFrame:
        scores = self._merits[np.isfinite(self._merits)]
        thresholds = np.linspace(scores.min(), scores.max(), THRESHOLDS)
        shares = [
            dataset_scores.performance_profile(own, thresholds, self.alpha, self._new_datasets) for own in self._merits
        ]
        share, low, high = np.concatenate(shares, axis=1)
        threshold = np.tile(self.collection.metric.sign * thresholds, len(self.models))
        model = np.repeat(self.models, THRESHOLDS)
        return pd.DataFrame({"model": model, "threshold": threshold, "share": share, "low": low, "high": high})

    def _mean_interval(self, number: int) -> tuple[float, float]:
        if self._on_rows:
            return self._on_rows.interval(self.models[number], self.alpha)
        runs = self.collection.runs[number][:, self._ranked]
        bounds = dataset_scores.mean_score(runs, self._new_datasets).bounds(self.alpha / 2)
        low, high = np.clip(bounds, *self.collection.metric.bounds)
        return (low, high) if low < high else (np.nan, np.nan)

    def _p_values(self, numbers: IntArray) -> FloatArray:
        """For the difference between the means of each two of these models."""
        p_values, merits = np.zeros((len(numbers), len(numbers))), self._merits[numbers]
        for i, number in enumerate(numbers[:-1]):
            p_values[i, i + 1 :] = (
                [self._on_rows.difference(self.models[number], self.models[b]).p_value for b in numbers[i + 1 :]]
                if self._on_rows
                else dataset_scores.mean_p_value(merits[i], merits[i + 1 :], self._new_datasets)
            )
        return p_values + p_values.T
