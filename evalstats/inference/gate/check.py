"""One check of a gate: the candidate's gain on one metric, against one threshold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from math import ceil, isnan, nan
from typing import Self

import numpy as np
from scipy.special import ndtri

from evalstats.constants import UNPLANNED_LOOKS
from evalstats.inference.evidence import Evidence
from evalstats.inference.gate.exact_bounds import ConfidentMistakes, Disagreements, candidate_mistakes, disagreements
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.select import select
from evalstats.stats.estimate import Estimate
from evalstats.stats.sample_size import MOST_ROWS, POWER, RANGE_TAIL, detectable, sample_sizes


def next_looks(looks: int) -> int:
    """The `looks` with which to judge an enlarged test set."""
    return UNPLANNED_LOOKS if looks == 1 else looks


@dataclass(frozen=True)
class ThresholdCheck(ABC):
    """A loss on the recorded rows is real whatever comes later, so only the lower bound allows for time."""

    method: Method
    candidate: str
    baseline: str | None
    threshold: float
    low_tail: float
    high_tail: float
    looks: int = 1  # the tails are shared among these

    @property
    def evidence(self) -> Evidence:
        return self.method.evidence

    @property
    @abstractmethod
    def gain(self) -> float: ...

    @property
    @abstractmethod
    def estimate(self) -> Estimate: ...

    @abstractmethod
    def _test_bounds(self, growth: float, tail: float) -> tuple[float, float]:
        """On the gain, from the design's test alone."""

    @abstractmethod
    def _within_range(self, low: float, high: float) -> tuple[float, float]: ...

    @property
    @abstractmethod
    def _disagreements(self) -> Disagreements | None:
        """The rows that raise the gain, and those that lower it."""

    @property
    def _rival(self) -> str | None:
        """The model that the gain is over."""
        return self.baseline

    def scores(self) -> dict[str, object]:
        return {
            "gain": self.gain,
            "candidate_score": self.evidence.mean(self.candidate),
            "baseline_score": nan if self.baseline is None else self.evidence.mean(self.baseline),
        }

    def record(self) -> dict[str, object]:
        bounds = self.lower_bound(1, self.low_tail / self.looks), self.upper_bound(1, self.high_tail / self.looks)
        low, high = self._within_range(*bounds)
        if self._rival is not None and self.evidence.identical(self.candidate, self._rival):
            low = high = nan
        record = self.scores() | {"low": low, "high": high, "test": self.method.name}
        if low > self.threshold or high < self.threshold:
            return record | {"status": "pass" if low > self.threshold else "fail"}
        record["status"] = "inconclusive"
        if isnan(low):
            return record
        return record | {"detectable": self.detectable(1, self.looks), **self._rows_needed()}

    def fails(self) -> bool:
        return self.gain < self.threshold and self.upper_bound(1, self.high_tail / self.looks) < self.threshold

    def lower_bound(self, growth: float, tail: float) -> float:
        """From `growth` times the rows, and never above an exact binomial bound."""
        low = self._test_bounds(growth, tail)[0]
        if self._without_time is not None:
            return min(low, self._without_time.lower_bound(growth, tail))
        if self._confident_mistakes is not None:
            low = min(low, self.gain - self._confident_mistakes.distance_below(growth, tail))
        if self._disagreements is not None:
            low = min(low, self.gain - self._disagreements.distance_below(growth, tail))
        return low

    def upper_bound(self, growth: float, tail: float) -> float:
        """From `growth` times the rows, and never below an exact binomial bound."""
        if self._without_time is not None:
            return self._without_time.upper_bound(growth, tail)
        high = self._test_bounds(growth, tail)[1]
        if self._disagreements is not None:
            high = max(high, self.gain + self._disagreements.reversed().distance_below(growth, tail))
        return high

    def detectable(self, growth: float, looks: int, power: float = POWER) -> float:
        """The least distance from the threshold, on the side of the observed gain, that would be decided."""
        gain = self.gain
        if gain < self.threshold and self._without_time is not None:
            return self._without_time.detectable(growth, looks, power)
        if gain >= self.threshold:
            half_width = gain - self.lower_bound(growth, self.low_tail / looks)
        else:
            half_width = self.upper_bound(growth, self.high_tail / looks) - gain
        return detectable(half_width, self.estimate.grown(growth).standard_error, power)

    def _rows_needed(self) -> dict[str, int | None]:
        """If the observed gain holds; and, for the range, if the true one lies further from the threshold or nearer."""
        rows = self.evidence.rows
        if rows is None:
            return {}
        at_next_look = cache(partial(self.detectable, looks=next_looks(self.looks)))
        distance = abs(self.gain - self.threshold)
        doubt = -float(ndtri(RANGE_TAIL)) * self.estimate.standard_error
        distances = {"rows_needed": distance, "rows_needed_low": distance + doubt, "rows_needed_high": distance - doubt}
        sizes = sample_sizes(at_next_look, distances, rows, fewest=rows, most=MOST_ROWS)
        return {key: None if size is None else ceil(size) for key, size in sizes.items()}

    @cached_property
    def _without_time(self) -> Self | None:
        """The same check without the rows' times, where they have any."""
        predictions = self.evidence.predictions
        if predictions is None or predictions.keys.time is None:
            return None
        return replace(self, method=select(without_time(self.evidence)))

    @cached_property
    def _confident_mistakes(self) -> ConfidentMistakes | None:
        return candidate_mistakes(self.method, self.candidate, self._rival)


@dataclass(frozen=True)
class Check(ThresholdCheck):
    """Of the gain over the baseline."""

    baseline: str

    @property
    def ordered_models(self) -> tuple[str, str]:
        """In the order whose difference is the candidate's gain."""
        if self.evidence.metric.higher_is_better:
            return self.candidate, self.baseline
        return self.baseline, self.candidate

    @property
    def gain(self) -> float:
        return self.evidence.mean(*self.ordered_models)

    @cached_property
    def estimate(self) -> Estimate:
        return self.method.difference(*self.ordered_models)

    def _test_bounds(self, growth: float, tail: float) -> tuple[float, float]:
        return self.estimate.grown(growth).bounds(tail)

    def _within_range(self, low: float, high: float) -> tuple[float, float]:
        """No gain can take the baseline's score, anywhere in its own interval, out of the metric's range.

        This decides nothing, so a bound is never moved across the threshold.
        """
        metric, score = self.evidence.metric, self.evidence.mean(self.baseline)
        room = metric.sign * np.subtract(metric.bounds, score)
        if low < room.min() or high > room.max():
            method = (self._without_time or self).method
            room = metric.sign * np.subtract.outer(metric.bounds, method.interval(self.baseline, self.high_tail))
            if not np.isnan(room).any():
                low, high = max(low, min(room.min(), self.threshold)), min(high, max(room.max(), self.threshold))
        return metric.clip_difference((low, high))

    @cached_property
    def _disagreements(self) -> Disagreements | None:
        return disagreements(self.method, *self.ordered_models)


def without_time(evidence: Evidence) -> Evidence:
    """Times widen the bounds. That must make a pass harder, and never hide a loss."""
    predictions = evidence.per_row
    return replace(
        evidence,
        results=replace(predictions, keys=replace(predictions.keys, time=None)),
        by_dataset={name: without_time(dataset) for name, dataset in evidence.by_dataset.items()},
    )
