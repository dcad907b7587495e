"""One check of a gate: the candidate's gain on one metric, against one threshold."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, exp, isnan, log, nan

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.method import Method
from evalstats.stats.estimate import Estimate
from evalstats.stats.rare_events import confident_mistakes, exact_reach, most_events

POWER = 0.8
MOST_ROWS_NEEDED = 10**10
# A gate that planned one look has spent its alpha. A second at a fifth of it takes 5% to 6% at most.
UNPLANNED_LOOKS = 5


def next_looks(looks: int) -> int:
    """The `looks` with which to judge an enlarged test set."""
    return UNPLANNED_LOOKS if looks == 1 else looks


@dataclass(frozen=True)
class Check:
    method: Method
    candidate: str
    baseline: str
    threshold: float
    low_tail: float
    high_tail: float
    looks: int = 1  # the tails are shared among these

    @property
    def evidence(self) -> Evidence:
        return self.method.evidence

    @property
    def ordered_models(self) -> tuple[str, str]:
        """In the order whose difference is the candidate's gain."""
        if self.evidence.metric.higher_is_better:
            return self.candidate, self.baseline
        return self.baseline, self.candidate

    @cached_property
    def estimate(self) -> Estimate:
        return self.method.difference(*self.ordered_models)

    def record(self) -> dict[str, object]:
        low, high = self.evidence.metric.clip_difference(self.bounds())
        if self.evidence.identical(self.candidate, self.baseline):
            low = high = nan
        status, rows_needed = "pass" if low > self.threshold else "fail", None
        if not (low > self.threshold or high < self.threshold):
            status, rows_needed = "inconclusive", replace(self, looks=next_looks(self.looks)).rows_needed()
        return {
            "gain": self.estimate.value,
            "low": low,
            "high": high,
            "status": status,
            "rows_needed": rows_needed,
            "test": self.method.name,
            "candidate_score": self.evidence.mean(self.candidate),
            "baseline_score": self.evidence.mean(self.baseline),
        }

    def bounds(self, growth: float = 1) -> tuple[float, float]:
        """One-sided bounds from `growth` times the rows, never narrower than exact binomial ones."""
        estimate = self.estimate.grown(growth)
        low_tail, high_tail = self.low_tail / self.looks, self.high_tail / self.looks
        low, high = estimate.bounds(low_tail)[0], estimate.bounds(high_tail)[1]
        if self._confident_mistakes is not None:
            seen, cost, rows = self._confident_mistakes
            unseen = most_events(seen * growth, rows * growth, low_tail) - seen * growth
            low = min(low, estimate.value - cost * unseen / (rows * growth))
        if self._disagreements is None:
            return low, high
        gained, lost, rows = (count * growth for count in self._disagreements)
        return (
            min(low, estimate.value - exact_reach(gained, lost, rows, low_tail) / rows),
            max(high, estimate.value + exact_reach(lost, gained, rows, high_tail) / rows),
        )

    def rows_needed(self) -> int | None:
        """The rows at which the bound clears the threshold with 80% power, if what was seen holds."""
        rows, room = self.evidence.rows, self.estimate.value - self.threshold
        if rows is None or isnan(self.estimate.standard_error):
            return None

        def clearance(log_growth: float) -> float:
            low, high = self.bounds(exp(log_growth))
            luck = float(ndtri(POWER)) * self.estimate.grown(exp(log_growth)).standard_error
            return (low - self.threshold if room > 0 else self.threshold - high) - luck

        most = log(MOST_ROWS_NEEDED / rows)
        return ceil(rows * exp(brentq(clearance, 0, most))) if clearance(0) <= 0 < clearance(most) else None

    @cached_property
    def _confident_mistakes(self) -> tuple[float, float, float] | None:
        """For log loss, which has no upper end: the candidate's confident mistakes, the cost of one, and the rows."""
        predictions = self.evidence.predictions
        if predictions is None or not self.evidence.metric.traits.punishes_confidence:
            return None
        scores, rows = predictions.by_model[self.candidate].scores, predictions.row_count
        assert scores is not None
        gains = rows * self.evidence.influence(*self.ordered_models)
        return *confident_mistakes(gains, float(max(scores.min(), np.finfo(scores.dtype).eps))), rows

    @cached_property
    def _disagreements(self) -> tuple[float, float, float] | None:
        return self.method.disagreements(*self.ordered_models)
