"""The serial t-test, for rows in time order, and the series of periods that it works on."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray, owners
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.numbers import Scale, fixed
from evalstats.core.references import Prose, Reference
from evalstats.inference.evidence import Evidence, row_influences
from evalstats.inference.methods.method import Method, Scope
from evalstats.stats.dataset_mean import as_t
from evalstats.stats.estimate import Estimate, StudentT, Variance, Widest
from evalstats.stats.proportions import fitted_within_range
from evalstats.stats.time_series import (
    MOST_STRETCHES,
    Timeline,
    from_drift,
    join_periods,
    lasting_variance,
    shows_trend,
    visits,
)

LAZARUS = Reference(
    "lazarus2018", ("Lazarus, E.", "Lewis, D. J.", "Stock, J. H.", "Watson, M. W."), 2018,
    "HAR inference: recommendations for practice",
    "Journal of Business & Economic Statistics", 36, "4", "541–559")  # fmt: skip
RECORDED_PERIOD = "It applies to the average over the recorded period, not to later times."
TIME_ASSUMPTION = "The intervals assume that only their times and groups make rows depend on each other"
MOST_PLOTTED, FEWEST_ROWS_PLOTTED = 60, 50
MOST_STRETCHES_LEFT_OUT = 64  # for a custom metric that is called once without each
FEWEST_DAYS, FEWEST_PERIODS = 60, 30
QUARTERS = 4


class SerialT(Method):
    name = "serial_t"
    title = "the serial t-test"

    def __init__(self, without_time: Method) -> None:
        """So few cosine components can be small by chance, so it is at least as wide as the test `without_time`."""
        super().__init__(without_time.evidence)
        self._without_time, self._series = without_time, TimeSeries(self.evidence)

    def scope(self) -> Scope:
        """Time widens the intervals of the test without it, and adds nothing to that test's claim."""
        scope = self._without_time.scope()
        return replace(
            scope,
            sentence=f"{scope.sentence} {RECORDED_PERIOD}",
            variability=f"drift over time and {scope.variability}",
            assumptions=f"{TIME_ASSUMPTION}.",
        )

    def difference(self, a: str, b: str) -> Estimate:
        rows = self._without_time.difference(a, b)
        return Widest(rows, self._series.drift(as_t(rows), a, b))

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        influence = self.evidence.influence(model, None)
        rows = StudentT(self.evidence.mean(model), Variance(float(influence @ influence)), len(influence) - 1)
        drift = self._series.drift(rows, model, None)
        low, high = self._without_time.interval(model, alpha)
        if not drift.standard_error:
            return low, high
        drift_low, drift_high = fitted_within_range(drift, alpha, *self.evidence.metric.bounds)
        return min(low, drift_low), max(high, drift_high)

    def influences(self, model: str) -> None:
        """So few cosine components cannot estimate the covariance between pairs."""

    def description(self) -> Prose:
        return [
            f"{self.title} of evalstats. It takes the larger p-value and the wider interval of two tests. "
            "One ignores time: it is ",
            *self._without_time.description(),
            ". The other is a t-test that allows for drift. ",
            *self._series.description(),
        ]

    def interval_description(self) -> Prose:
        return [
            *self._without_time.interval_description(),
            ", or the same kind of interval for the variance from drift if wider",
        ]

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        return trend_findings(self._series, pairs)

    def design_findings(self) -> Iterator[Finding]:
        if self.evidence.resampled and not self.evidence.design.ordered:
            yield Finding(
                "trained_on_later_rows",
                "The rows have times, but the splits train on rows later than those that they test, which can bias "
                "the scores in the models' favour.",
                remedy="To learn how the models will do on later rows, split forward in time (Forward).",
                level="assumption",
            )


class TimeSeries:
    """The rows that were tested and carry weight, by time."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        predictions = evidence.per_row
        assert predictions.keys.time is not None
        self.rows, weights = evidence.counted_rows, predictions.target.weights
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
        if self._only_by_split and not self._by_row:
            return Timeline.of(np.unique(self._splits, return_inverse=True)[1], self.days, self.weights, len(self.rows))
        most = MOST_STRETCHES if self._by_row else MOST_STRETCHES_LEFT_OUT
        return Timeline.of(self.periods, self.days, self.weights, most)

    def drift(self, rows: StudentT, a: str, b: str | None) -> StudentT:
        """The estimate `rows`, with the variance that the cosine components give it, and groups that return."""
        groups, lasting = self.evidence.per_row.keys.group, 0.0
        if groups is not None and self._by_row:
            influence = self._by_row[a] - (0 if b is None else self._by_row[b])
            lasting = lasting_variance(influence, self.timeline.stretches, groups[self.rows])
        elif groups is not None:  # the part that the cosines have counted already is unknown, so none comes off
            lasting = rows.variance.total
        influence = self._by_stretch[a] - (0 if b is None else self._by_stretch[b])
        return from_drift(rows, influence, self.timeline, lasting)

    def widened(self, rows: StudentT, a: str, b: str | None) -> StudentT:
        """The wider of `rows` and its `drift`, as one t estimate to which further variance can be added."""
        return as_t(Widest(rows, self.drift(rows, a, b)))

    def description(self) -> Prose:
        components = counted(self.timeline.components, "cosine component")
        return [
            "The variance from drift is the equal-weighted cosine estimate",
            LAZARUS,
            f" from {components}, a number that is the choice of evalstats and not of those authors",
        ]

    def has_trend(self, a: str, b: str) -> bool:
        """Whether the difference moves over the record by more than sampling explains."""
        evidence, groups = self.evidence, self.evidence.per_row.keys.group
        datasets = evidence.each_dataset
        if self._by_row:  # by group within each period, since a group that returns does not make the periods differ
            influence = self._by_row[a] - self._by_row[b]
            if groups is not None:
                influence = np.bincount(visits(self.timeline.stretches, groups[self.rows]), influence).astype(float)
        else:
            influence = np.concatenate([dataset.influence(a, b) for dataset in datasets]) / len(datasets)
        resolution = max(dataset.measured[model].resolution for dataset in datasets for model in (a, b)) / len(datasets)
        variance = float(influence @ influence) + resolution**2
        return shows_trend(variance, self._by_stretch[a] - self._by_stretch[b], self.timeline)

    def by_period(self, most: int) -> pd.DataFrame:
        """Each model's score in up to `most` stretches of about equal size, indexed by first `time` and `rows`."""
        if self._only_by_split:
            stretches, means = self._splits, pd.DataFrame(self.evidence.all_values)
        else:
            stretches = join_periods(np.bincount(self.periods).astype(float), most)[self.periods]
            parts = np.split(self.rows[np.argsort(stretches)], np.bincount(stretches).cumsum()[:-1])
            means = pd.DataFrame(map(self.means, parts))
        keys = pd.Series(self.times[self.periods]).groupby(stretches).agg(time="min", rows="size")
        return means.loc[keys.index].set_axis(pd.MultiIndex.from_frame(keys))

    def means(self, rows: IntArray) -> dict[str, float]:
        """Each model's score on these rows; NaN where they leave it undefined."""
        parts = self.evidence.per_row.take(rows).by_dataset().values()
        values = [part.values(self.evidence.metric) for part in parts]
        return {model: _mean([_mean(each[model]) for each in values]) for model in self.evidence.models}

    @property
    def _only_by_split(self) -> bool:
        """A saved run lacks a custom metric's function, but has its value in each split, in time order."""
        predictions, metric = self.evidence.per_row, self.evidence.metric
        return metric.function is None and not predictions.pools(metric)

    @cached_property
    def _splits(self) -> IntArray:
        """The split that tested each row."""
        predictions = self.evidence.per_row
        split_of_row = np.zeros(len(predictions.target.codes), dtype=int)
        split_of_row[predictions.rows] = owners(predictions.edges)
        return split_of_row[self.rows]

    @cached_property
    def _by_row(self) -> Mapping[str, FloatArray]:
        return {model: each[self.rows] for model, each in row_influences(self.evidence).items()}

    @cached_property
    def _by_stretch(self) -> Mapping[str, FloatArray]:
        stretches = self.timeline.stretches
        if self._by_row:
            return {model: np.bincount(stretches, each).astype(float) for model, each in self._by_row.items()}
        if self._only_by_split and stretches.any():
            values = pd.DataFrame(self.evidence.all_values).iloc[np.unique(self._splits)]
            falls = ((values - values.mean()) / (len(values) - 1)).fillna(0)
            return {model: falls[model].to_numpy() for model in self.evidence.models}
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
    if evidence.by_dataset or evidence.predictions is None or evidence.predictions.keys.time is None or pairs.empty:
        return None
    series = TimeSeries(evidence)
    most = int(np.clip(len(series.rows) // FEWEST_ROWS_PLOTTED, 5, MOST_PLOTTED))
    try:
        means = series.by_period(most)
    except EvalstatsError:  # a custom metric that so few rows do not define
        return None
    tables = [
        (means[a] - means[b]).reset_index(name="difference").assign(a=a, b=b) for a, b in pairs[["a", "b"]].to_numpy()
    ]
    return pd.concat(tables, ignore_index=True)[["a", "b", "time", "rows", "difference"]]


def trend_findings(series: TimeSeries, pairs: pd.DataFrame) -> Iterator[Finding]:
    """A trend in the leading pair: the verdict is about the whole record, and the reader will act on its end."""
    if pairs.empty:
        return
    place = {model: number for number, model in enumerate(series.evidence.best_first)}
    a, b = min(zip(pairs["a"], pairs["b"], strict=True), key=lambda pair: sorted(place[each] for each in pair))
    if not series.has_trend(a, b):
        return
    try:
        latest = series.by_period(QUARTERS).dropna().tail(1)
    except EvalstatsError:  # a custom metric that so few rows do not define
        return
    metric, means = series.evidence.metric, series.evidence.means
    for (time, rows), scores in latest.iterrows():
        scale, start = Scale.of(metric, [abs(scores[a] - scores[b])]), time_text(time)
        yield Finding(
            "trend",
            f"The difference in {metric.label} changes over time. In the latest period ({rows:,} rows, from {start}), "
            f"{a} has {scale.score(scores[a])} and {b} {scale.score(scores[b])}; over the whole record, "
            f"{scale.score(means[a])} and {scale.score(means[b])}.",
            {"metric": metric.name, "from": start, "rows": int(rows), "latest": scores[[a, b]].to_dict()},
            level="assumption",
        )


def time_text(time: float | np.generic | pd.Timestamp) -> str:
    if isinstance(time, np.datetime64 | pd.Timestamp):
        return str(pd.Timestamp(time).date())
    number = float(time)
    return f"time {fixed(number, 0) if number.is_integer() else number}"
