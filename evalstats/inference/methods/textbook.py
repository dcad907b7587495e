"""The published tests on a score per split or per seed, and resubstitution, which no test fits."""

from collections.abc import Iterator
from math import nan
from typing import ClassVar

import numpy as np
import pandas as pd

from evalstats.core.findings import Finding
from evalstats.core.references import Prose, Reference
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.method import Method, Scope, no_claim, retraining_on_this_test_set, these_rows
from evalstats.stats.estimate import UNTESTED, Estimate, StudentT
from evalstats.stats.t_tests import corrected_t, five_by_two_f, five_by_two_t, paired_t, welch_t

NADEAU = Reference(
    "nadeau2003", ("Nadeau, C.", "Bengio, Y."), 2003,
    "Inference for the generalization error",
    "Machine Learning", 52, "3", "239–281")  # fmt: skip
# The worst non-coverage of a 95% corrected t interval for k-fold in the calibration study; a test keeps it current.
WORST_MISS = 0.62
WELCH = Reference(
    "welch1947", ("Welch, B. L.",), 1947,
    "The generalization of ‘Student’s’ problem when several different population variances are involved",
    "Biometrika", 34, "1/2", "28–35")  # fmt: skip
DIETTERICH = Reference(
    "dietterich1998", ("Dietterich, T. G.",), 1998,
    "Approximate statistical tests for comparing supervised classification learning algorithms",
    "Neural Computation", 10, "7", "1895–1923")  # fmt: skip
ALPAYDIN = Reference(
    "alpaydin1999", ("Alpaydin, E.",), 1999,
    "Combined 5×2 cv F test for comparing supervised classification learning algorithms",
    "Neural Computation", 11, "8", "1885–1892")  # fmt: skip


class CorrectedT(Method):
    name = "corrected_t"
    title = "the corrected resampled t-test"
    textbook_column: ClassVar[str | None] = "p_corrected_t"
    adds_resolution = False
    risk = "Its intervals can be too narrow for unstable learners, even for models trained on these rows."

    def scope(self) -> Scope:
        return these_rows(self.evidence)

    def difference(self, a: str, b: str | None) -> StudentT:
        return corrected_estimate(self.evidence, a, b)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return self.clipped(self.difference(model, None), alpha)

    def description(self) -> Prose:
        return [self.title, NADEAU, ", which allows for overlapping training sets"]

    def interval_description(self) -> Prose:
        return ["is the corrected t interval, cut to the metric's range"]

    def design_findings(self) -> Iterator[Finding]:
        yield Finding(
            "scores_only",
            "Scores alone do not show how much a result depends on particular rows. In the calibration study of "
            "evalstats, a 95% corrected t interval from k-fold covered the true difference between unstable learning "
            f"methods in as few as {1 - WORST_MISS:.0%} of samples.",
            {"worst_miss": WORST_MISS},
            remedy="If evaluate (evalstats run) can fit the models, use it: its test has far better coverage.",
            level="assumption",
        )


class WelchT(Method):
    name = "welch_t"
    title = "Welch's t-test"
    adds_resolution = False
    risk = "It counts the variance between seeds and not that of the test rows, so it applies to this test set only."

    def scope(self) -> Scope:
        return retraining_on_this_test_set()

    def difference(self, a: str, b: str) -> StudentT:
        return welch_t(self.evidence.values[a], self.evidence.values[b])

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return self.clipped(paired_t(*self.evidence.series(model, None), over_seeds=True), alpha)

    def description(self) -> Prose:
        return [self.title, WELCH]

    def interval_description(self) -> Prose:
        return ["is Student's t interval over the seeds"]

    def design_findings(self) -> Iterator[Finding]:
        yield Finding(
            "seeds_only", "Seeds vary the training and not the test rows, so the claim holds for this test set only."
        )


class PairedT(WelchT):
    name = "paired_t"
    title = "the paired t-test"
    textbook_column = "p_paired_t"
    risk = "It takes overlapping iterations to be independent, which inflates the rate of false positives."

    def scope(self) -> Scope:
        return no_claim(self.title) if self.evidence.resampled else super().scope()

    def difference(self, a: str, b: str) -> StudentT:
        return paired_t(*self.evidence.series(a, b), over_seeds=self.evidence.design.over_seeds)

    def description(self) -> Prose:
        return [self.title]


class FiveByTwoT(CorrectedT):
    name = "5x2cv_t"
    title = "the 5×2cv t-test"
    textbook_column = None
    has_posterior = False
    risk = "Its statistic and its interval rest on the first fold's difference, not on the mean."

    def difference(self, a: str, b: str | None) -> StudentT:
        return five_by_two_t(*self.evidence.series(a, b))

    def direction(self, pairs: pd.DataFrame) -> pd.Series:
        """Where the first fold opposes the mean, no one wins."""
        signs = np.sign(pairs["difference"])
        return signs.where(signs == np.sign(pairs["statistic"]), 0)

    def description(self) -> Prose:
        return [self.title, DIETTERICH]


class FiveByTwoF(FiveByTwoT):
    name = "5x2cv_f"
    title = "the combined 5×2cv F-test"
    risk = ""

    def difference(self, a: str, b: str | None) -> StudentT:
        return five_by_two_f(*self.evidence.series(a, b))

    def direction(self, pairs: pd.DataFrame) -> pd.Series:
        return np.sign(pairs["difference"])

    def description(self) -> Prose:
        return [self.title, ALPAYDIN]


class Untested(Method):
    name = None
    title = "no test"

    def scope(self) -> Scope:
        return Scope(None, "", "", "")

    def difference(self, a: str, b: str) -> Estimate:
        return UNTESTED

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return nan, nan

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        yield Finding(
            "resubstitution",
            "Resubstitution tests each model on the rows it was trained on, which rewards overfitting. "
            "No test or confidence interval is given.",
            remedy="Use cross-validation for a verdict.",
        )


def corrected_estimate(evidence: Evidence, a: str, b: str | None) -> StudentT:
    first, second = evidence.series(a, b)
    ratio = 1 / (len(first) - 1) if evidence.pooled else evidence.results.test_train_ratio
    assert ratio is not None
    return corrected_t(first, second, ratio)


def is_five_by_two(evidence: Evidence) -> bool:
    """Whether the splits are five repeats of 2-fold cross-validation."""
    predictions = evidence.predictions
    if len(evidence.values[evidence.models[0]]) != 10 or evidence.left_out:
        return False
    if predictions is None or evidence.design.folds:
        return evidence.design.folds == 2
    repeats = np.split(predictions.units, predictions.edges[2:-1:2])
    whole = all(len(np.unique(units)) == predictions.unit_count for units in repeats)
    return whole and predictions.test_train_ratio == 1
