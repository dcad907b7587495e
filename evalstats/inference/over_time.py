"""A record of predictions in time order: how its periods move a metric, and the difference in each."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.inference.evidence import Evidence
from evalstats.inference.row_influences import row_influences
from evalstats.stats.estimate import StudentT
from evalstats.stats.serial import MOST_STRETCHES, Timeline, from_drift, join_periods, lasting_variance, shows_drift

MOST_PLOTTED, FEWEST_ROWS_PLOTTED = 60, 50
MOST_STRETCHES_LEFT_OUT = 64  # for a custom metric that is called once without each
FEWEST_DAYS, FEWEST_PERIODS = 60, 30


class Record:
    """The rows that were tested and carry weight, by time."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        predictions = evidence.per_row
        assert predictions.keys.time is not None
        tested = np.flatnonzero(np.bincount(predictions.rows))
        weights = predictions.target.weights
        self.rows = tested if weights is None else tested[weights[tested] > 0]
        self.weights = None if weights is None else weights[self.rows]
        self.times, self.periods = np.unique(predictions.keys.time[self.rows], return_inverse=True)

    @property
    def days(self) -> float:
        """The span of the record, or 0 where the times are no dates."""
        if self.times.dtype.kind != "M":
            return 0
        return float((self.times[-1] - self.times[0]) / np.timedelta64(1, "D")) + 1

    @property
    def is_short(self) -> bool:
        """Whether it is too short to tell a drift that fades from one that lasts."""
        return self.days < FEWEST_DAYS if self.days else len(self.times) < FEWEST_PERIODS

    @cached_property
    def timeline(self) -> Timeline:
        most = MOST_STRETCHES if self._by_row else MOST_STRETCHES_LEFT_OUT
        return Timeline.of(self.periods, self.days, self.weights, most)

    def drift(self, rows: StudentT, a: str, b: str | None) -> StudentT:
        """The estimate `rows`, with the variance that the slowest waves give it, and groups that return."""
        groups, lasting = self.evidence.per_row.keys.group, 0.0
        if groups is not None and self._by_row:
            influence = self._by_row[a] - (0 if b is None else self._by_row[b])
            lasting = lasting_variance(influence, self.timeline.stretches, groups[self.rows])
        elif groups is not None:  # the part that the waves have counted already is unknown, so none comes off
            lasting = rows.standard_error**2
        influence = self._by_stretch[a] - (0 if b is None else self._by_stretch[b])
        if b is not None and self.is_short and shows_drift(rows, influence, self.timeline):
            return StudentT(rows.value, np.nan, np.nan)
        return from_drift(rows, influence, self.timeline, lasting)

    def means(self, rows: IntArray) -> dict[str, float]:
        """Each model's score on these rows; NaN where they leave it undefined."""
        parts = self.evidence.per_row.take(rows).by_dataset().values()
        values = [part.values(self.evidence.metric) for part in parts]
        return {model: _mean([_mean(each[model]) for each in values]) for model in self.evidence.models}

    @cached_property
    def _by_row(self) -> Mapping[str, FloatArray]:
        return {model: each[self.rows] for model, each in row_influences(self.evidence).items()}

    @cached_property
    def _by_stretch(self) -> Mapping[str, FloatArray]:
        stretches = self.timeline.stretches
        if self._by_row:
            return {model: np.bincount(stretches, each).astype(float) for model, each in self._by_row.items()}
        without = pd.DataFrame([self.means(self.rows[stretches != each]) for each in range(stretches.max() + 1)])
        falls = (pd.Series(self.evidence.means) - without).fillna(0)
        return {model: falls[model].to_numpy() for model in self.evidence.models}


def _mean(values: FloatArray | list[float]) -> float:
    """Of those that are not NaN."""
    return float(pd.Series(values, dtype=float).mean())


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
