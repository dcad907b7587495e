"""The serial t-test, for rows in time order, whose difference may drift."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import isnan, nan, sqrt

import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.findings import Finding
from evalstats.core.references import Prose, Reference
from evalstats.inference.methods.guarded_t import GuardedT
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.paired_bootstrap import PairedBootstrap
from evalstats.inference.over_time import Record
from evalstats.inference.scopes import Scope
from evalstats.stats.estimate import Estimate, StudentT
from evalstats.stats.proportions import fitted_within_range
from evalstats.stats.serial import serial_t
from evalstats.stats.task_mean import as_t

LAZARUS = Reference(
    "lazarus2018", ("Lazarus, E.", "Lewis, D. J.", "Stock, J. H.", "Watson, M. W."), 2018,
    "HAR inference: recommendations for practice",
    "Journal of Business & Economic Statistics", 36, "4", "541–559")  # fmt: skip
STEADY_DRIFT = "The intervals assume that scores drift about a steady level, and faster than the record is long"


class SerialT(Method):
    name = "serial_t"
    title = "the serial t-test"
    why_untested = "the record is too short for its drift"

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
        if self.evidence.resampled and not self.evidence.design.ordered:
            return replace(self._timeless.scope(), assumptions=f"{STEADY_DRIFT}.")
        if self.evidence.resampled:
            return Scope(
                "learning_methods",
                "This speaks of the learning methods, refitted as they were here, on average over times like these.",
                "drift over time, the draw of the rows and the refitting",
                f"{STEADY_DRIFT}.",
            )
        return Scope(
            "fitted_models",
            "This speaks of these fitted models, on average over times like these.",
            "drift over time and the draw of the rows, for fixed models",
            f"{STEADY_DRIFT}; the fitted models are fixed.",
        )

    def difference(self, a: str, b: str) -> Estimate:
        rows = self._timeless.difference(a, b)
        return serial_t(rows, self.record.drift(as_t(rows), a, b))

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        drift = self._own_drift(model)
        if isnan(drift.standard_error):
            return nan, nan
        low, high = self._timeless.interval(model, alpha)
        if not drift.standard_error:
            return low, high
        drift_low, drift_high = fitted_within_range(drift, alpha, *self.evidence.metric.bounds)
        return min(low, drift_low), max(high, drift_high)

    def influences(self, model: str) -> None:
        """Four waves say too little of how the pairs covary."""

    def description(self) -> Prose:
        return [f"{self.title}. ", *self.drift_description(), f", and it is never surer than {self._timeless.title}"]

    def drift_description(self) -> Prose:
        waves = counted(self.record.timeline.used, "slowest cosine wave")
        return [f"The variance from drift comes from the series' {waves}", LAZARUS]

    def interval_description(self) -> Prose:
        return ["allows for drift in the same way, and stays within the metric's range"]

    def design_findings(self) -> Iterator[Finding]:
        if self.evidence.resampled and not self.evidence.design.ordered:
            yield Finding(
                "trained_on_later_rows",
                "The rows have times, but the splits train on rows later than those that they test, which flatters "
                "the scores. To learn how the models will do on rows to come, split forward in time (Forward).",
                in_verdict=True,
            )

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        yield from too_short_findings(pairs)
        if models := [model for model in self.evidence.models if isnan(self._own_drift(model).standard_error)]:
            yield Finding(
                "drifting_scores",
                f"The {self.evidence.metric.label} of {listing(models)} drifts too slowly for this record to give it "
                "an interval. A difference between models can be steady all the same.",
                {"models": models},
            )

    def _own_drift(self, model: str) -> StudentT:
        influence = self.evidence.influence(model, None)
        rows = StudentT(self.evidence.mean(model), sqrt(influence @ influence), len(influence) - 1)
        return self.record.drift(rows, model, None)

    @cached_property
    def _timeless(self) -> Method:
        """The test that would apply without the times. Waves cannot see the luck of training rows that splits share."""
        return GuardedT(self.evidence) if self.evidence.resampled else PairedBootstrap(self.evidence)


def too_short_findings(pairs: pd.DataFrame) -> Iterator[Finding]:
    if untested := pairs.loc[pairs["p_value"].isna(), ["a", "b"]].to_numpy().tolist():
        others = f" (and for {counted(len(untested) - 1, 'other pair')})" if len(untested) > 1 else ""
        yield Finding(
            "record_too_short",
            f"The difference between {listing(untested[0])}{others} drifts about as slowly as the record is long, so "
            "the record cannot show its lasting level. Use a longer record, or look at the difference over time.",
            {"pairs": untested},
            in_verdict=True,
        )


METHOD = SerialT
