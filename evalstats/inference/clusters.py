"""Groups or items that occur in several data sets, and so correlate the data sets' results."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.predictions import Predictions
from evalstats.inference.evidence import Evidence
from evalstats.inference.row_influences import row_influences


class Clusters:
    """A cluster is a group if there are groups, and else an item. A cell is its part in one data set."""

    def __init__(self, tasks: Sequence[Evidence], keys: Sequence[IntArray]) -> None:
        """`keys` holds the cluster of each row of each data set."""
        self._tasks = tasks
        factorized = [pd.factorize(each) for each in keys]
        self._cell_of_row = [cells for cells, _ in factorized]
        self._cluster_of_cell = pd.factorize(np.concatenate([names for _, names in factorized]))[0]
        self._task_of_cell = np.repeat(np.arange(len(tasks)), [len(names) for _, names in factorized])
        self.count = int(self._cluster_of_cell.max()) + 1

    @property
    def are_shared(self) -> bool:
        return self.count < len(self._cluster_of_cell)

    def largest_sum(self, by_task: FloatArray) -> float:
        """The largest sum of these values over the data sets that hold one cluster."""
        return float(np.bincount(self._cluster_of_cell, by_task[self._task_of_cell]).max())

    def influence(self, a: str, b: str | None) -> FloatArray | None:
        """Each cluster's influence on the mean over the data sets, where the metric gives one."""
        cells = self._cell_influence(a, b)
        return None if cells is None else np.bincount(self._cluster_of_cell, cells).astype(float) / len(self._tasks)

    def covariance(self, errors: FloatArray, a: str, b: str | None) -> float:
        """What the data sets' covariances add to the variance of their mean. `errors` are their standard errors."""
        cells = self._cell_influence(a, b)
        if cells is None:  # as if a cluster had the same effect in all its data sets
            cells = (errors / np.sqrt(np.bincount(self._task_of_cell)))[self._task_of_cell]
        else:
            # With several splits, a standard error includes training, which is taken to correlate as the rows do.
            norms = np.sqrt(np.bincount(self._task_of_cell, cells**2))
            scaled = np.array([task.resampled for task in self._tasks]) & (norms > 1e-12)
            cells = cells * np.divide(errors, norms, out=np.ones(len(norms)), where=scaled)[self._task_of_cell]
        clusters = np.bincount(self._cluster_of_cell, cells)
        return max(float(clusters @ clusters - cells @ cells), 0) / len(self._tasks) ** 2

    def _cell_influence(self, a: str, b: str | None) -> FloatArray | None:
        if not self._by_model:
            return None
        return self._by_model[a] - (0 if b is None else self._by_model[b])

    @cached_property
    def _by_model(self) -> dict[str, FloatArray]:
        by_task = [row_influences(task) for task in self._tasks]
        if not all(by_task):
            return {}
        return {
            model: np.concatenate(
                [np.bincount(cells, own[model]) for cells, own in zip(self._cell_of_row, by_task, strict=True)]
            )
            for model in by_task[0]
        }


def shared_clusters(tasks: Sequence[Evidence], in_one_table: bool) -> Clusters | None:
    """None where the data sets share nothing. Only within one table does a group's number mean the same in all."""
    groups = [task.per_row.keys.group for task in tasks] if in_one_table else [None]
    for keys in (groups, [_items(task.per_row) for task in tasks]):
        known = [each for each in keys if each is not None]
        if len(known) == len(tasks) > 1 and (clusters := Clusters(tasks, known)).are_shared:
            return clusters
    return None


def _items(task: Predictions) -> IntArray | None:
    """A group goes by its first item."""
    keys = task.keys
    if keys.item is None or keys.group is None:
        return keys.item
    return pd.Series(keys.item).groupby(keys.group).transform("min").to_numpy()
