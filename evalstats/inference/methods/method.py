"""What a test of two models must provide, and the claims that a test can support."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf, nan
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import counted
from evalstats.core.findings import Finding
from evalstats.core.predictions import Predictions
from evalstats.core.references import WILSON, Prose
from evalstats.inference.evidence import Evidence
from evalstats.stats.estimate import Estimate, Estimates

Claim = Literal["fitted_models", "these_rows", "retraining", "learning_methods"]
STRENGTH = [None, "fitted_models", "these_rows", "retraining", "learning_methods"]  # the weakest claim first
Pairs = Sequence[tuple[str, str]]
UNSEEN_FAILURE = "It does not allow for an occasional failed run that these seeds did not show."


@dataclass(frozen=True)
class Scope:
    claim: Claim | None
    sentence: str  # for the verdict
    variability: str  # what the intervals allow for
    assumptions: str
    limit: str = ""  # a few words that a gate's headline must not leave out


def learning_methods(evidence: Evidence) -> Scope:
    variability = "the sampling of the data set, its splits and the models' own randomness"
    sentence = (
        "This applies to the learning methods on data like these, not to one fitted model, "
        f"when they train on {_training_size(evidence)}."
    )
    return Scope("learning_methods", sentence, variability, f"{independence(evidence)}.")


def these_rows(evidence: Evidence) -> Scope:
    return Scope(
        "these_rows",
        f"This applies to models trained on these rows, {_training_size(evidence)} at a time. "
        "Trained on another sample, they may compare differently.",
        "the sampling of the test rows, the splits and the models' own randomness, for models trained on these rows",
        f"{independence(evidence)}.",
    )


def no_claim(title: str) -> Scope:
    """For a test that takes overlapping iterations to be independent."""
    return Scope(
        None,
        f"This verdict by {title} applies neither to the learning methods nor to models trained on these rows.",
        "the variance between iterations, as if they were independent",
        "The test assumes independent iterations, although these share training rows.",
    )


def over_training_sizes(scope: Scope, evidence: Evidence) -> str:
    """A scope's sentence, for data sets whose training sizes differ."""
    if scope.claim not in ("these_rows", "learning_methods"):
        return scope.sentence
    return (these_rows if scope.claim == "these_rows" else learning_methods)(evidence).sentence


def fitted_models(evidence: Evidence) -> Scope:
    return Scope(
        "fitted_models",
        "This applies to these fitted models, not to the methods that trained them.",
        "the sampling of the test set, for fixed models",
        f"{independence(evidence)}; the fitted models are fixed.",
    )


def retraining_on_this_test_set() -> Scope:
    return Scope(
        "retraining",
        f"This applies to retraining these models, on this test set only. {UNSEEN_FAILURE}",
        "the training seed, on a fixed test set",
        "The intervals assume independent, roughly normal scores over seeds; the test set is fixed.",
        limit="on this test set only",
    )


def independence(evidence: Evidence) -> str:
    return f"The intervals assume that the {evidence.design.units} are drawn independently from one population"


def training_rows(predictions: Predictions) -> int:
    """The distinct rows that a model was trained on, on average over the splits."""
    assert predictions.splits is not None
    return round(len(predictions.rows) / predictions.iterations / predictions.splits.test_train_ratio)


def _training_size(evidence: Evidence) -> str:
    if evidence.predictions is not None:
        sizes = [training_rows(each.per_row) for each in evidence.each_dataset if each.resampled]
        return counted(max(sizes), "row") if min(sizes) == max(sizes) else f"{min(sizes):,} to {max(sizes):,} rows"
    ratio = evidence.results.test_train_ratio
    assert ratio is not None
    return f"{1 / (1 + ratio):.0%} of the rows"


class Method(ABC):
    """A statistical test, applied to some evidence.

    Each model's own interval and the design's findings always come from the design's default test, whichever test
    the pairs use. The one exception is the paired t-test, which brings the textbook's t interval.
    """

    name: str | None  # for test=
    title: str  # in a sentence
    version: int | None = None  # of a formula of ours that has changed between releases
    risk: str = ""  # what to tell a user who picks it in place of the default
    has_posterior: bool = True  # its estimate can give probabilities for rope=
    adds_resolution: bool = True  # to its variance, which the methods section must say
    textbook_column: ClassVar[str | None] = None  # the column of `pairs` that holds its p-value in any case

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence

    @property
    def plain(self) -> "Method":
        """The design's test itself, without any allowance for a metric's bias."""
        return self

    @abstractmethod
    def scope(self) -> Scope:
        """What its verdict is a claim about: no more than the calibration study supports."""

    @abstractmethod
    def difference(self, a: str, b: str) -> Estimate:
        """The score of a less that of b, with its uncertainty."""

    @abstractmethod
    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        """The confidence interval of one model's own score."""

    def formula_versions(self) -> dict[str, int]:
        """By name, the version of each test in use that has one."""
        return {self.name: self.version} if self.name and self.version else {}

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

    def design_findings(self) -> Iterator[Finding]:
        """What the reader should know wherever this is the default test."""
        yield from ()

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        """What the reader should know of the pairs that it tested."""
        yield from ()

    def columns(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """Further columns of `Comparison.pairs`."""
        return {}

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

    def interval_description(self) -> Prose:
        """The end of a sentence that starts with "Each model's own interval". This one suits `stats.proportions`."""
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
