"""Tests of fitted models on one test set: McNemar's, DeLong's and the paired bootstrap."""

from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from evalstats.constants import DELONG_FLOOR, ERRORS_PER_JUMP
from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.findings import Finding
from evalstats.core.references import WILSON, Prose, Reference
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.method import Method, Pairs, Scope, fitted_models
from evalstats.measuring.resampling import SEED
from evalstats.stats.estimate import Estimates, StudentT, Variance, Widest
from evalstats.stats.influences import delong
from evalstats.stats.mcnemar import ManyMcNemars, McNemar, cochran_q, wrong_together
from evalstats.stats.proportions import fitted_within_range, wilson

MCNEMAR = Reference(
    "mcnemar1947", ("McNemar, Q.",), 1947,
    "Note on the sampling error of the difference between correlated proportions or percentages",
    "Psychometrika", 12, "2", "153–157")  # fmt: skip
TANGO = Reference(
    "tango1998", ("Tango, T.",), 1998,
    "Equivalence test and confidence interval for the difference in proportions for the paired-sample design",
    "Statistics in Medicine", 17, "8", "891–908")  # fmt: skip
FEW_PAIRS = 15  # up to which arrays cost more than they save
_COLUMNS = ("only_a_wrong", "only_b_wrong")
Count = TypeVar("Count", int, IntArray)
DELONG = Reference(
    "delong1988", ("DeLong, E. R.", "DeLong, D. M.", "Clarke-Pearson, D. L."), 1988,
    "Comparing the areas under two or more correlated receiver operating characteristic curves: "
    "a nonparametric approach",
    "Biometrics", 44, "3", "837–845")  # fmt: skip
EFRON_BOOTSTRAP = Reference(
    "efron1979", ("Efron, B.",), 1979,
    "Bootstrap methods: another look at the jackknife",
    "The Annals of Statistics", 7, "1", "1–26")  # fmt: skip
EFRON_STEIN = Reference(
    "efron1981", ("Efron, B.", "Stein, C."), 1981,
    "The jackknife estimate of variance",
    "The Annals of Statistics", 9, "3", "586–596")  # fmt: skip


class OneTestSet(Method):
    def scope(self) -> Scope:
        return fitted_models(self.evidence)

    def design_findings(self) -> Iterator[Finding]:
        if self.evidence.results.fitting:
            yield Finding(
                "one_split",
                "One split cannot show how much the result depends on its training rows.",
                remedy="To compare the learning methods, use several iterations, as the default strategy does.",
            )


class McNemarTest(OneTestSet):
    name = "mcnemar"
    title = "McNemar's exact test"
    adds_resolution = False

    def difference(self, a: str, b: str) -> McNemar:
        return McNemar(*self._raising_first(*self._only_wrong(a, b)), self.evidence.per_row.row_count)

    def differences(self, pairs: Pairs) -> Estimates:
        if len(pairs) <= FEW_PAIRS:
            return super().differences(pairs)
        return ManyMcNemars(*self._raising_first(*self._only_wrong_in(pairs)), self.evidence.per_row.row_count)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return wilson(self.evidence.mean(model), self.evidence.per_row.row_count, alpha)

    def influences(self, model: str) -> FloatArray:
        wrong = self.evidence.wrong[model]
        return (wrong.mean() - wrong) * (self.evidence.metric.sign / (len(wrong) - 1))

    def columns(self, pairs: Pairs) -> dict[str, np.ndarray]:
        return dict(zip(_COLUMNS, self._only_wrong_in(pairs), strict=True))

    def omnibus(self) -> dict[str, float] | None:
        models = self.evidence.models
        return cochran_q(np.array([self.evidence.wrong[model] for model in models]).T) if len(models) > 2 else None

    def description(self) -> Prose:
        return [self.title, MCNEMAR, ", with ", *self.bounds_description()]

    def bounds_description(self) -> Prose:
        return ["Tango's score interval", TANGO]

    def variance_description(self) -> Prose:
        return ["is that of a difference between paired proportions"]

    def interval_description(self) -> Prose:
        return ["is Wilson's", WILSON]

    def _only_wrong(self, a: str, b: str) -> tuple[int, int]:
        """The numbers of rows that only a gets wrong, and that only b does."""
        first, second = self.evidence.wrong[a], self.evidence.wrong[b]
        return int(np.count_nonzero(first & ~second)), int(np.count_nonzero(second & ~first))

    def _only_wrong_in(self, pairs: Pairs) -> tuple[IntArray, IntArray]:
        models = self.evidence.models
        if len(pairs) <= len(models):  # as against a baseline, where most of the product would go unused
            only_a, only_b = np.array([self._only_wrong(a, b) for a, b in pairs], dtype=int).reshape(-1, 2).T
            return only_a, only_b
        place, together = {model: number for number, model in enumerate(models)}, self._wrong_together
        first, second = np.array([place[a] for a, _ in pairs]), np.array([place[b] for _, b in pairs])
        return together[first, first] - together[first, second], together[second, second] - together[first, second]

    @cached_property
    def _wrong_together(self) -> IntArray:
        return wrong_together([self.evidence.wrong[model] for model in self.evidence.models])

    def _raising_first(self, only_a_wrong: Count, only_b_wrong: Count) -> tuple[Count, Count]:
        """The rows that raise a − b, and those that lower it."""
        if self.evidence.metric.higher_is_better:
            return only_b_wrong, only_a_wrong
        return only_a_wrong, only_b_wrong


class DeLongTest(OneTestSet):
    name = "delong"
    title = "DeLong's test"
    adds_resolution = False

    def difference(self, a: str, b: str | None) -> Widest:
        evidence, predictions = self.evidence, self.evidence.per_row
        classes = np.empty(predictions.unit_count, dtype=int)
        classes[predictions.units] = predictions.truth.codes
        floor = DELONG_FLOOR * evidence.resolution(a, b)
        return delong(evidence.mean(a, b), evidence.influence(a, b), classes, floor)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return self.clipped(self.difference(model, None), alpha)

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        requirements = [*pairs[["a", "b"]].to_numpy(), *((model, None) for model in self.evidence.models)]
        parts = (self.difference(a, b).parts for a, b in requirements)
        if any(published.bounds(0.025)[1] < floor.bounds(0.025)[1] for published, floor in parts):
            yield Finding(
                "delong_floor",
                "So few rows are ranked wrongly or differently that DeLong's variance would be too small. "
                "Some intervals are therefore wider than the published formula gives.",
            )

    def description(self) -> Prose:
        floor = f"{DELONG_FLOOR} times the most that one further row could move the metric"
        return [self.title, DELONG, f", whose standard error evalstats keeps above {floor}"]

    def interval_description(self) -> Prose:
        return ["is a normal interval with DeLong's standard error, cut to the metric's range"]


class PairedBootstrap(OneTestSet):
    name = "paired_bootstrap"

    @property
    def title(self) -> str:  # type: ignore[override]
        if self.evidence.resamples is not None:
            return "the paired bootstrap"
        return (
            "the influence-function t-test" if self.evidence.metric.traits.picks_threshold else "the jackknife t-test"
        )

    def difference(self, a: str, b: str | None) -> StudentT:
        return row_estimate(self.evidence, a, b)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        evidence, among = self.evidence, self.evidence.metric.traits.among
        if among is not None and self.evidence.has_plain_rows:
            rows = np.count_nonzero(among(evidence.per_row.truth, evidence.per_row.by_model[model]))
            return wilson(evidence.mean(model), int(rows), alpha)
        return fitted_within_range(self.difference(model, None), alpha, *evidence.metric.bounds)

    def description(self) -> Prose:
        units = self.evidence.design.units
        if self.evidence.resamples is not None:
            resamples = len(next(iter(self.evidence.resamples.values())))
            form = f", a t-test with the standard error of {resamples:,} resamples of {units} (seed {SEED})"
            return [self.title, EFRON_BOOTSTRAP, form]
        if self.evidence.metric.traits.picks_threshold:
            return [f"{self.title} over {units}, whose variance allows for the estimated threshold and for tied scores"]
        blocks = "blocks of " if self._by_block else ""
        return [f"{self.title}, whose standard error comes from leaving out {blocks}{units} in turn", EFRON_STEIN]

    def interval_description(self) -> Prose:
        if self.evidence.metric.traits.among is not None and self.evidence.has_plain_rows:
            return ["is Wilson's", WILSON]
        return super().interval_description()

    @property
    def _by_block(self) -> bool:
        return len(self.evidence.influence(self.evidence.models[0], None)) < self.evidence.per_row.unit_count


class RowJackknife(PairedBootstrap):
    """For rows that were predicted several times, with the fitted models taken as fixed. Each row counts once."""

    def difference(self, a: str, b: str | None) -> StudentT:
        return _over_rows(self.evidence, a, b, _jackknife_variance(self.evidence, a, b))


def row_estimate(evidence: Evidence, a: str, b: str | None) -> StudentT:
    """The difference on one test set, with the variance from its rows by the bootstrap or the jackknife."""
    if evidence.resamples is None:
        variance = _jackknife_variance(evidence, a, b)
    else:
        variance = float(np.nanvar(evidence.resamples[a] - (0 if b is None else evidence.resamples[b]), ddof=1))
    jumps = sum((evidence.measured[model].jump / ERRORS_PER_JUMP) ** 2 for model in (a, b) if model is not None)
    return _over_rows(evidence, a, b, variance + jumps)


def _jackknife_variance(evidence: Evidence, a: str, b: str | None) -> float:
    influence = evidence.influence(a, b)
    return float(influence @ influence) * (1 - 1 / len(influence))


def _over_rows(evidence: Evidence, a: str, b: str | None, variance: float) -> StudentT:
    rows = Variance(rows=variance + evidence.unseen_group_variance(a, b))
    return StudentT(evidence.mean(a, b), rows, evidence.degrees_of_freedom(a, b), evidence.resolution(a, b))
