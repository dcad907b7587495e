"""The paired bootstrap, for any metric on one test set of rows or groups."""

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
ERRORS_PER_JUMP = 1.645  # so that even a one-sided 95% bound reaches across a jump


class PairedBootstrap(OneTestSet):
    name = "paired_bootstrap"
    title = "the paired bootstrap"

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
            form = f", as a t interval with the standard error of {resamples:,} resamples of {units} (seed {SEED})"
        elif self.evidence.metric.traits.picks_threshold:
            form = f" of {units} in its large-sample form, a t interval that allows for the estimated threshold"
        else:
            form = f" of {units} in its large-sample form, a t interval with the jackknife's standard error"
        weights = ", widened where a few rows carry the weight" if self.evidence.weighted else ""
        return [self.title, EFRON_BOOTSTRAP, form + weights]

    def interval_description(self) -> Prose:
        if self.evidence.metric.traits.among is not None and self.has_plain_rows:
            return ["is Wilson's", WILSON]
        return ["rests on the same standard error, and stays within the metric's range"]

    @cached_property
    def _resamples(self) -> dict[str, FloatArray] | None:
        return resample(self.evidence.per_row, self.evidence.metric)


METHOD = PairedBootstrap
