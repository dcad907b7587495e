"""The paired bootstrap, for any metric on one test set of rows or groups."""

from functools import cached_property

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.references import Prose, Reference
from evalstats.inference.methods.one_test_set import OneTestSet
from evalstats.measuring.resampling import RESAMPLES, SEED, resample
from evalstats.stats import row_level
from evalstats.stats.estimate import StudentT
from evalstats.stats.proportions import within_range

EFRON_BOOTSTRAP = Reference(
    "efron1979", ("Efron, B.",), 1979,
    "Bootstrap methods: another look at the jackknife",
    "The Annals of Statistics", 7, "1", "1–26")  # fmt: skip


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
        return row_level.fixed_models(evidence.mean(a, b), float(variance), influence, evidence.resolution(a, b))

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return within_range(self.difference(model, None), alpha, *self.evidence.metric.bounds)

    def description(self) -> Prose:
        units = self.evidence.design.units
        if self._resamples is None:
            form = f" of {units} in its large-sample form, a t interval with the jackknife's standard error"
        else:
            form = f", as a t interval with the standard error of {RESAMPLES:,} resamples of {units} (seed {SEED})"
        return [self.title, EFRON_BOOTSTRAP, form]

    def interval_description(self) -> Prose:
        return ["rests on the same resamples, and stays within the metric's range"]

    @cached_property
    def _resamples(self) -> dict[str, FloatArray] | None:
        return resample(self.evidence.per_row, self.evidence.metric)


METHOD = PairedBootstrap
