"""What a test of two models on one data set must provide, and what it may."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import inf, nan
from typing import ClassVar

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.findings import Finding
from evalstats.core.references import WILSON, Prose
from evalstats.inference.evidence import Evidence
from evalstats.inference.scopes import Scope
from evalstats.stats.estimate import Estimate
from evalstats.stats.estimates import Estimates
from evalstats.stats.unequal_groups import size_factor

Pairs = Sequence[tuple[str, str]]
FEW_EVENTS = 10
LOPSIDED = 0.8


def event_counts(moves: FloatArray, rows: float) -> tuple[float, float, float]:
    """`Method.disagreements`, from influences in units of one mistake."""
    # Where nearly all rows pull one way, the estimate is skewed long after the events stop being few.
    lopsided = abs(moves**2 @ moves) > LOPSIDED * (moves**2 @ abs(moves))
    events = min(float(moves @ moves), inf if lopsided else FEW_EVENTS, rows / 2)
    return events, events, rows


class Method(ABC):
    """A statistical test, applied to some evidence.

    Each model's own interval and the design's findings always come from the design's default test, whichever test
    the pairs use.
    """

    name: ClassVar[str | None]  # for test=
    title: str  # in a sentence
    refits: ClassVar[tuple[str, ...]] = ()  # those that it cannot do without
    risk: ClassVar[str] = ""  # what to tell a user who picks it in place of the default
    why_untested: ClassVar[str] = "a difference that never varies cannot be tested"
    has_posterior: ClassVar[bool] = True  # its estimate can give probabilities for rope=
    adds_resolution: ClassVar[bool] = True  # to its variance, which the methods section must say
    textbook_column: ClassVar[str | None] = None  # the column of `pairs` that holds its p-value in any case

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence

    @abstractmethod
    def fits(self) -> bool:
        """Whether it suits the design and the metric."""

    @abstractmethod
    def scope(self) -> Scope:
        """What its verdict is a claim about: no more than the calibration study supports."""

    @abstractmethod
    def difference(self, a: str, b: str) -> Estimate:
        """The score of a less that of b, with its uncertainty."""

    @abstractmethod
    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        """The confidence interval of one model's own score."""

    @abstractmethod
    def interval_description(self) -> Prose:
        """The end of a sentence that starts with "Each model's own interval"."""

    def differences(self, pairs: Pairs) -> Estimates:
        """The same as `difference`, for many pairs at once."""
        return Estimates([self.difference(a, b) for a, b in pairs])

    def description(self) -> Prose:
        """Its name and citation, for a methods section."""
        return [self.title]

    def bounds_description(self) -> Prose:
        """The same for a gate, which uses only its bounds."""
        return self.description()

    def variance_description(self) -> Prose:
        """The end of a sentence that starts with "The variance", where a mean over data sets uses only that."""
        return ["is that of ", *self.description()]

    def remedy(self) -> str:
        """What would make it fit, where it does not."""
        return ""

    def design_findings(self) -> Iterator[Finding]:
        """What the reader should know wherever this is the default test."""
        yield from ()

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        """What the reader should know of the pairs that it tested."""
        yield from ()

    def pair_columns(self, a: str, b: str) -> dict[str, float]:
        """Further columns of `Comparison.pairs`."""
        return {}

    def columns_of_pairs(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """The same as `pair_columns`, for many pairs at once."""
        records = [self.pair_columns(a, b) for a, b in pairs]
        return {name: np.array([each[name] for each in records]) for name in (records[0] if records else ())}

    def omnibus(self) -> dict[str, float] | None:
        """A test of whether any of the models differ."""
        return None

    def direction(self, pairs: pd.DataFrame) -> pd.Series:
        """For each pair, the sign of the difference that a small p-value stands for."""
        return np.sign(pairs["difference"])

    def influences(self, model: str) -> FloatArray | None:
        """Values whose products show how the models' scores covary, up to a factor; None where that is unknown."""
        evidence = self.evidence
        if evidence.predictions is not None:
            return evidence.influence(model, None)
        return evidence.values[model] - evidence.mean(model) if evidence.resampled else None

    def disagreements(self, a: str, b: str) -> tuple[float, float, float] | None:
        """For a gate's exact bounds: the rows that raise a − b, those that lower it, and all rows.

        A metric that counts no rows is put in those terms through its resolution, the worth of one mistake.
        """
        evidence = self.evidence
        if evidence.predictions is None:
            return None
        if not (mistake := self._one_mistake(a, b)):
            return None
        return event_counts(evidence.influence(a, b) / mistake, self.disagreement_unit(a, b) / mistake)

    def disagreement_unit(self, a: str, b: str) -> float:
        """How far a − b would move if all the rows of `disagreements` did."""
        metric = self.evidence.metric
        span = metric.bounds[1] - metric.bounds[0]
        if self.evidence.predictions is None or metric.traits.punishes_confidence or span <= 2:
            return 1.0
        return span if span < inf else self._one_mistake(a, b) * self.evidence.predictions.unit_count

    def _one_mistake(self, a: str, b: str) -> float:
        """A gate must allow for a whole group that breaks, whether or not any in the sample did."""
        return max(self.evidence.measured[model].resolution for model in (a, b)) * self._unseen_group_size

    @cached_property
    def _unseen_group_size(self) -> float:
        predictions = self.evidence.per_row
        return predictions.group_size * size_factor(np.bincount(predictions.units)) if predictions.grouped else 1

    def applies(self) -> bool:
        return all(map(self.evidence.has_refit, self.refits)) and self.fits()

    def range_interval_description(self) -> Prose:
        """`interval_description`, for the intervals of `stats.proportions`."""
        lowest, highest = self.evidence.metric.bounds
        if highest - lowest < inf:
            rows = "on the number of rows that would give its variance"
            return ["is Wilson's", WILSON, f" {rows} under {self.title}, widened where events are few"]
        scale = ", on the log scale" if lowest > -inf else ""
        return [f"is a t interval with its variance under {self.title}{scale}"]

    def clipped(self, estimate: Estimate, alpha: float) -> tuple[float, float]:
        """An interval held to the metric's range. Scores that never vary say nothing of their uncertainty."""
        low, high = estimate.bounds(alpha / 2)
        lowest, highest = self.evidence.metric.bounds
        return (max(low, lowest), min(high, highest)) if low < high else (nan, nan)
