"""One check of a gate: the candidate's gain on one metric, against one threshold."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, exp, inf, isnan, log, nan

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from evalstats.inference import estimates
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods import METHODS, choose_test
from evalstats.stats.estimate import Estimate
from evalstats.stats.mcnemar import McNemar
from evalstats.stats.rare_events import confident_mistakes, exact_reach, most_events

POWER = 0.8
MOST_ROWS_NEEDED = 10**10
FEW_EVENTS = 10
LOPSIDED = 0.8
# A gate that planned one look has spent its alpha. A second at a fifth of it takes 5% to 6% at most.
UNPLANNED_LOOKS = 5


def next_looks(looks: int) -> int:
    """The `looks` with which to judge an enlarged test set."""
    return UNPLANNED_LOOKS if looks == 1 else looks


@dataclass(frozen=True)
class Check:
    evidence: Evidence
    candidate: str
    baseline: str
    threshold: float
    low_tail: float
    high_tail: float
    looks: int = 1  # the tails are shared among these

    @cached_property
    def test(self) -> str:
        return str(choose_test(self.evidence))

    @cached_property
    def estimate(self) -> Estimate:
        """Of the gain: the models are ordered so that positive is better."""
        a, b = (self.candidate, self.baseline)[:: self.evidence.metric.sign]
        return METHODS[self.test].difference(self.evidence, a, b)

    def record(self) -> dict[str, object]:
        low, high = self.evidence.metric.clip_difference(self.bounds())
        if estimates.identical(self.evidence, self.candidate, self.baseline):
            low = high = nan
        status = "pass" if low > self.threshold else "fail" if high < self.threshold else "inconclusive"
        return {
            "gain": self.estimate.value,
            "low": low,
            "high": high,
            "status": status,
            "rows_needed": replace(self, looks=next_looks(self.looks)).rows_needed()
            if status == "inconclusive"
            else None,
            "test": self.test,
            "candidate_score": estimates.mean(self.evidence, self.candidate, None),
            "baseline_score": estimates.mean(self.evidence, self.baseline, None),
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
        trial, metric = self.evidence.trial, self.evidence.metric
        if trial is None or not metric.built_in or metric.name != "log_loss":
            return None
        scores = trial.outputs[self.candidate].scores
        assert scores is not None
        gains = trial.row_count * estimates.influence(self.evidence, self.baseline, self.candidate)
        return *confident_mistakes(gains, float(max(scores.min(), np.finfo(scores.dtype).eps))), trial.row_count

    @cached_property
    def _disagreements(self) -> tuple[float, float, float] | None:
        """Rows gained, rows lost and all rows. Other metrics count in steps, the worth of one mistake."""
        if isinstance(self.estimate, McNemar):
            return self.estimate.only_a, self.estimate.only_b, self.estimate.rows
        # A gate must allow for a whole group that breaks, whether or not any in the sample did.
        trial = self.evidence.trial
        step = max(each.step for each in self.evidence.measured.values()) * trial.group_size if trial else 0
        if not step:
            return None
        moves = estimates.influence(self.evidence, self.candidate, self.baseline)
        # Where nearly all rows pull one way, the estimate is skewed long after the events stop being few.
        lopsided = abs(moves**2 @ moves) > LOPSIDED * (moves**2 @ abs(moves))
        rows = 1 / step
        events = min(float(moves @ moves) * rows**2, inf if lopsided else FEW_EVENTS, rows / 2)
        return events, events, rows
