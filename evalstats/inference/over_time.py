"""A record of predictions in time order: how its periods move a metric, and the difference in each."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.predictions import Predictions
from evalstats.inference.evidence import Evidence
from evalstats.measuring.jackknife import goes_by_block
from evalstats.stats.serial import MOST_STRETCHES, Timeline, join_periods, lasting_variance

MOST_PLOTTED, FEWEST_ROWS_PLOTTED = 60, 50
MOST_STRETCHES_LEFT_OUT = 64  # for a custom metric that is called once without each


class Record:
    """The rows that were tested and carry weight, by time."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        predictions = evidence.per_row
        assert predictions.keys.time is not None
        tested = np.flatnonzero(np.bincount(predictions.rows))
        weights = predictions.target.weights
        self._weighs = np.ones(len(tested), dtype=bool) if weights is None else weights[tested] > 0
        self.rows = tested[self._weighs]
        self.weights = None if weights is None else weights[self.rows]
        self.times, self.periods = np.unique(predictions.keys.time[self.rows], return_inverse=True)

    @property
    def days(self) -> float:
        """The span of the record, or 0 where the times are no dates."""
        if self.times.dtype.kind != "M":
            return 0
        return float((self.times[-1] - self.times[0]) / np.timedelta64(1, "D")) + 1

    @cached_property
    def timeline(self) -> Timeline:
        most = MOST_STRETCHES if self._by_row else MOST_STRETCHES_LEFT_OUT
        return Timeline.of(self.periods, self.days, self.weights, most)

    def influence(self, a: str, b: str | None) -> FloatArray:
        """How far a − b falls without each stretch of the timeline."""
        return self._by_stretch[a] - (0 if b is None else self._by_stretch[b])

    def lasting_variance(self, a: str, b: str | None) -> float:
        """The variance from groups that return in later stretches."""
        groups = self.evidence.per_row.keys.group
        if groups is None:
            return 0.0
        if not self._by_row:  # the part that the waves have counted already is unknown, so none comes off
            return float(np.sum(self.evidence.influence(a, b) ** 2))
        influence = self._by_row[a] - (0 if b is None else self._by_row[b])
        return lasting_variance(influence, self.timeline.stretches, groups[self.rows])

    def means(self, rows: IntArray) -> dict[str, float]:
        """Each model's score on these rows; NaN where they leave it undefined."""
        values = self.evidence.per_row.take(rows).values(self.evidence.metric)
        return {model: pd.Series(each).mean() for model, each in values.items()}

    @cached_property
    def _by_row(self) -> Mapping[str, FloatArray]:
        """Each row's influence. Empty for a custom metric that was measured on blocks of rows, which mix periods."""
        evidence = self.evidence
        if not evidence.metric.built_in and goes_by_block(evidence.per_row, evidence.metric):
            return {}
        if evidence.per_row.grouped:
            evidence = replace(evidence, results=_without_groups(evidence.per_row))
        influences = {model: evidence.influence(model, None) for model in evidence.models}
        if any(len(each) != len(self._weighs) for each in influences.values()):  # saved by group
            return {}
        return {model: each[self._weighs] for model, each in influences.items()}

    @cached_property
    def _by_stretch(self) -> Mapping[str, FloatArray]:
        stretches = self.timeline.stretches
        if self._by_row:
            return {model: np.bincount(stretches, each).astype(float) for model, each in self._by_row.items()}
        without = pd.DataFrame([self.means(self.rows[stretches != each]) for each in range(stretches.max() + 1)])
        falls = (pd.Series(self.evidence.means) - without).fillna(0)
        return {model: falls[model].to_numpy() for model in self.evidence.models}


def _without_groups(predictions: Predictions) -> Predictions:
    return replace(predictions, keys=replace(predictions.keys, group=None))


def differences_over_time(evidence: Evidence, pairs: pd.DataFrame) -> pd.DataFrame | None:
    """Each pair's difference in up to 60 stretches of about equal size, or None where the rows have no times.

    The columns are `a`, `b`, `time` (the stretch's first), `rows` and `difference`.
    """
    if evidence.tasks or evidence.predictions is None or evidence.predictions.keys.time is None or pairs.empty:
        return None
    record = Record(evidence)
    most = int(np.clip(len(record.rows) // FEWEST_ROWS_PLOTTED, 5, MOST_PLOTTED))
    stretch_of_period = join_periods(np.bincount(record.periods).astype(float), most)
    stretches = stretch_of_period[record.periods]
    sizes = np.bincount(stretches)
    try:
        means = pd.DataFrame(map(record.means, np.split(record.rows[np.argsort(stretches)], sizes.cumsum()[:-1])))
    except EvalstatsError:  # a custom metric whose function is gone, or that so few rows do not define
        return None
    starts = record.times[np.unique(stretch_of_period, return_index=True)[1]]
    tables = [
        pd.DataFrame({"a": a, "b": b, "time": starts, "rows": sizes, "difference": means[a] - means[b]})
        for a, b in pairs[["a", "b"]].to_numpy()
    ]
    return pd.concat(tables, ignore_index=True)
