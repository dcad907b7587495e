"""The serial t-test, for rows in time order, whose difference may drift."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import sqrt

import pandas as pd

from evalstats.core.errors import counted
from evalstats.core.findings import Finding
from evalstats.core.references import Prose, Reference
from evalstats.inference.methods.guarded_t import GuardedT
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.paired_bootstrap import PairedBootstrap
from evalstats.inference.over_time import Record, trend_findings
from evalstats.inference.scopes import Scope
from evalstats.stats.estimate import Estimate, StudentT
from evalstats.stats.proportions import fitted_within_range
from evalstats.stats.serial import serial_t
from evalstats.stats.task_mean import as_t

LAZARUS = Reference(
    "lazarus2018", ("Lazarus, E.", "Lewis, D. J.", "Stock, J. H.", "Watson, M. W."), 2018,
    "HAR inference: recommendations for practice",
    "Journal of Business & Economic Statistics", 36, "4", "541–559")  # fmt: skip
RECORDED_PERIOD = "It applies to the average over the recorded period, not to later times."
TIME_ASSUMPTION = "The intervals assume that only their times and groups make rows depend on each other"


class SerialT(Method):
    name = "serial_t"
    title = "the serial t-test"

    def fits(self) -> bool:
        return self.has_times and not self.evidence.tasks and not self.evidence.design.over_seeds

    @property
    def has_times(self) -> bool:
        predictions = self.evidence.predictions
        return predictions is not None and predictions.keys.time is not None and len(self.record.times) > 1

    @cached_property
    def record(self) -> Record:
        return Record(self.evidence)

    def remedy(self) -> str:
        return "" if self.has_times else "Name the rows' times with time= (--time)."

    def scope(self) -> Scope:
        """Time widens the intervals of the test without it, and adds nothing to that test's claim."""
        scope = self._timeless.scope()
        return replace(
            scope,
            sentence=f"{scope.sentence} {RECORDED_PERIOD}",
            variability=f"drift over time and {scope.variability}",
            assumptions=f"{TIME_ASSUMPTION}.",
        )

    def difference(self, a: str, b: str) -> Estimate:
        rows = self._timeless.difference(a, b)
        return serial_t(rows, self.record.drift(as_t(rows), a, b))

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        drift = self._own_drift(model)
        low, high = self._timeless.interval(model, alpha)
        if not drift.standard_error:
            return low, high
        drift_low, drift_high = fitted_within_range(drift, alpha, *self.evidence.metric.bounds)
        return min(low, drift_low), max(high, drift_high)

    def influences(self, model: str) -> None:
        """Four components say too little of how the pairs covary."""

    def description(self) -> Prose:
        return [
            f"{self.title} of evalstats. It takes the larger p-value and the wider interval of two tests. "
            "One ignores time: it is ",
            *self._timeless.description(),
            ". The other is a t-test that allows for drift. ",
            *self.drift_description(),
        ]

    def drift_description(self) -> Prose:
        components = counted(self.record.timeline.components, "cosine component")
        return [
            "The variance from drift is the equal-weighted cosine estimate",
            LAZARUS,
            f" from {components}, a number that is the choice of evalstats and not of those authors",
        ]

    def interval_description(self) -> Prose:
        return [*self._timeless.interval_description(), ", or the like interval for the variance from drift if wider"]

    def design_findings(self) -> Iterator[Finding]:
        if self.evidence.resampled and not self.evidence.design.ordered:
            yield Finding(
                "trained_on_later_rows",
                "The rows have times, but the splits train on rows later than those that they test, which flatters "
                "the scores. To learn how the models will do on rows to come, split forward in time (Forward).",
                in_verdict=True,
            )

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        """A trend in the leading pair's difference."""
        if self.has_times and len(pairs):
            place = {model: number for number, model in enumerate(self.evidence.best_first)}
            pair = min(zip(pairs["a"], pairs["b"], strict=True), key=lambda pair: sorted(place[each] for each in pair))
            yield from trend_findings(self.record, *pair)

    def _own_drift(self, model: str) -> StudentT:
        influence = self.evidence.influence(model, None)
        rows = StudentT(self.evidence.mean(model), sqrt(influence @ influence), len(influence) - 1)
        return self.record.drift(rows, model, None)

    @cached_property
    def _timeless(self) -> Method:
        """The test that would apply without the times. Cosines cannot show the variance from shared training rows."""
        return GuardedT(self.evidence) if self.evidence.resampled else PairedBootstrap(self.evidence)


METHOD = SerialT
