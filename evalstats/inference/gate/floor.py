"""The check of a floor: a level that the candidate's own score must be shown to meet."""

from dataclasses import dataclass, field
from functools import cached_property
from math import inf, isnan, nan

from evalstats.inference.gate.check import ThresholdCheck
from evalstats.inference.gate.exact_bounds import Disagreements, disagreements
from evalstats.inference.methods.dataset_mean import own_estimate
from evalstats.inference.methods.one_test_set import DeLongTest
from evalstats.stats.estimate import Estimate


@dataclass(frozen=True)
class Floor(ThresholdCheck):
    """Its gain is how much better the score is than the floor, so its threshold is 0. The baseline plays no part."""

    floor: float = field(kw_only=True)

    @property
    def gain(self) -> float:
        return self.evidence.metric.sign * (self.evidence.mean(self.candidate) - self.floor)

    @cached_property
    def estimate(self) -> Estimate:
        """Of the score. Only its spread is used, to say how the bounds narrow as rows are added."""
        if isinstance(self.method, DeLongTest):  # which needs no bootstrap
            return self.method.difference(self.candidate, None)
        return own_estimate(self.method, self.candidate, 2 * self.low_tail)

    def _test_bounds(self, growth: float, tail: float) -> tuple[float, float]:
        """From the score's own confidence interval, which unlike a t interval allows for skew."""
        score, sign = self.evidence.mean(self.candidate), self.evidence.metric.sign
        interval = self.method.interval(self.candidate, 2 * tail)
        if isnan(interval[0]):
            return nan, nan
        now, then = (each.bounds(tail)[1] - score for each in (self.estimate, self.estimate.grown(growth)))
        narrowing = then / now if 0 < now < inf else growth**-0.5
        low, high = sorted(self.gain + sign * (end - score) * narrowing for end in interval)
        return low, high

    def _within_range(self, low: float, high: float) -> tuple[float, float]:
        metric = self.evidence.metric
        least, most = sorted(metric.sign * (end - self.floor) for end in metric.bounds)
        return max(low, least), min(high, most)

    @cached_property
    def _disagreements(self) -> Disagreements | None:
        counts = disagreements(self.method, self.candidate, None)
        return counts if counts is None or self.evidence.metric.higher_is_better else counts.reversed()

    @property
    def _rival(self) -> None:
        return None
