"""The paired bootstrap, or the jackknife in its place, for any metric on one test set of rows or groups."""

from functools import cached_property
from math import sqrt

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.references import WILSON, Prose, Reference
from evalstats.inference.methods.one_test_set import OneTestSet
from evalstats.measuring.resampling import SEED, resample
from evalstats.stats.estimate import StudentT
from evalstats.stats.proportions import fitted_within_range, wilson

EFRON_BOOTSTRAP = Reference(
    "efron1979", ("Efron, B.",), 1979,
    "Bootstrap methods: another look at the jackknife",
    "The Annals of Statistics", 7, "1", "1–26")  # fmt: skip
EFRON_STEIN = Reference(
    "efron1981", ("Efron, B.", "Stein, C."), 1981,
    "The jackknife estimate of variance",
    "The Annals of Statistics", 9, "3", "586–596")  # fmt: skip
ERRORS_PER_JUMP = 1.645  # so that even a one-sided 95% bound reaches across a jump


class PairedBootstrap(OneTestSet):
    name = "paired_bootstrap"

    @property
    def title(self) -> str:  # type: ignore[override]
        if self._resamples is not None:
            return "the paired bootstrap"
        return (
            "the influence-function t-test" if self.evidence.metric.traits.picks_threshold else "the jackknife t-test"
        )

    def fits(self) -> bool:
        return self.evidence.one_test_set

    def difference(self, a: str, b: str | None) -> StudentT:
        evidence, influence = self.evidence, self.evidence.influence(a, b)
        if self._resamples is None:
            variance = influence @ influence * (1 - 1 / len(influence))
        else:
            variance = np.nanvar(self._resamples[a] - (0 if b is None else self._resamples[b]), ddof=1)
        variance += evidence.unseen_group_variance(a, b)
        variance += sum((evidence.measured[model].jump / ERRORS_PER_JUMP) ** 2 for model in (a, b) if model is not None)
        return StudentT(
            evidence.mean(a, b), sqrt(variance), evidence.degrees_of_freedom(a, b), evidence.resolution(a, b)
        )

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        evidence, among = self.evidence, self.evidence.metric.traits.among
        if among is not None and self.has_plain_rows:
            rows = np.count_nonzero(among(evidence.per_row.truth, evidence.per_row.by_model[model]))
            return wilson(evidence.mean(model), int(rows), alpha)
        return fitted_within_range(self.difference(model, None), alpha, *evidence.metric.bounds)

    def description(self) -> Prose:
        units = self.evidence.design.units
        if self._resamples is not None:
            resamples = len(next(iter(self._resamples.values())))
            form = f", a t-test with the standard error of {resamples:,} resamples of {units} (seed {SEED})"
            return [self.title, EFRON_BOOTSTRAP, form]
        if self.evidence.metric.traits.picks_threshold:
            return [f"{self.title} over {units}, whose variance allows for the estimated threshold and for tied scores"]
        blocks = "blocks of " if self._by_block else ""
        return [f"{self.title}, whose standard error comes from leaving out {blocks}{units} in turn", EFRON_STEIN]

    def interval_description(self) -> Prose:
        if self.evidence.metric.traits.among is not None and self.has_plain_rows:
            return ["is Wilson's", WILSON]
        return self.range_interval_description()

    @property
    def _by_block(self) -> bool:
        return len(self.evidence.influence(self.evidence.models[0], None)) < self.evidence.per_row.unit_count

    @cached_property
    def _resamples(self) -> dict[str, FloatArray] | None:
        return resample(self.evidence.per_row, self.evidence.metric)


METHOD = PairedBootstrap
