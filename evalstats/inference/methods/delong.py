"""DeLong's test, for the ROC AUC on one test set of independent rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalstats.core.findings import Finding
from evalstats.core.references import Prose, Reference
from evalstats.inference.methods.one_test_set import OneTestSet
from evalstats.stats import row_level
from evalstats.stats.delong import delong
from evalstats.stats.estimate import Widest

DELONG = Reference(
    "delong1988", ("DeLong, E. R.", "DeLong, D. M.", "Clarke-Pearson, D. L."), 1988,
    "Comparing the areas under two or more correlated receiver operating characteristic curves: "
    "a nonparametric approach",
    "Biometrics", 44, "3", "837–845")  # fmt: skip


class DeLongTest(OneTestSet):
    name = "delong"
    title = "DeLong's test"
    adds_resolution = False

    def fits(self) -> bool:
        return self.has_plain_rows and self.evidence.metric.traits.share_of_pairs

    def difference(self, a: str, b: str | None) -> Widest:
        evidence, predictions = self.evidence, self.evidence.per_row
        classes = np.empty(predictions.unit_count, dtype=int)
        classes[predictions.units] = predictions.truth.codes
        floor = row_level.FEWEST_STEPS * evidence.resolution(a, b)
        return delong(evidence.mean(a, b), evidence.influence(a, b), classes, floor)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return self.clipped(self.difference(model, None), alpha)

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        subjects = [*pairs[["a", "b"]].to_numpy(), *((model, None) for model in self.evidence.models)]
        parts = (self.difference(a, b).parts for a, b in subjects)
        if any(published.bounds(0.025)[1] < floor.bounds(0.025)[1] for published, floor in parts):
            yield Finding(
                "delong_floor",
                "So few rows are ranked wrongly or differently that DeLong's variance would be too small. "
                "Some intervals are therefore wider than the published formula gives.",
            )

    def description(self) -> Prose:
        floor = f"{row_level.FEWEST_STEPS} times the most that one further row could move the metric"
        return [self.title, DELONG, f", whose standard error evalstats keeps above {floor}"]

    def interval_description(self) -> Prose:
        return ["is a normal interval with DeLong's standard error, cut to the metric's range"]


METHOD = DeLongTest
