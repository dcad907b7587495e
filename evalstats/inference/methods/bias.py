"""Any test, widened for a metric that sampling error raises on average, as it does the expected calibration error."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from evalstats.constants import MOST_COMPONENTS
from evalstats.core.arrays import FloatArray
from evalstats.core.findings import Finding
from evalstats.core.numbers import Scale
from evalstats.core.references import Prose
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.method import Method, Pairs, Scope
from evalstats.stats.estimate import Biased

_ALLOWANCE = (
    "an allowance for the metric's upward bias: one standard error of each bin's gap, "
    "which fades where the gap is clearly above zero"
)


class AllowingForBias(Method):
    """The two models' biases need not cancel: the better calibrated one has more."""

    has_posterior = False  # the bias has bounds, and no distribution

    def __init__(self, test: Method) -> None:
        super().__init__(test.evidence)
        self.test, self.name, self.title, self.risk = test, test.name, test.title, test.risk
        self.adds_resolution = test.adds_resolution

    @property
    def plain(self) -> Method:
        return self.test

    def difference(self, a: str, b: str) -> Biased:
        return Biased(self.test.difference(a, b), self._biases[a], self._biases[b])

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        low, high = self.test.interval(model, alpha)
        # An interval that keeps clear of the range's end is too short below, where the truth may be that very end.
        low = min(low, self.evidence.mean(model) - (high - low) / 2)
        return max(low - self._biases[model], float(self.evidence.metric.bounds[0])), high

    def description(self) -> Prose:
        return [*self.test.description(), f". Its bounds are widened by {_ALLOWANCE}"]

    def interval_description(self) -> Prose:
        return [*self.test.interval_description(), ", with its lower end lowered by the allowance for bias"]

    def design_findings(self) -> Iterator[Finding]:
        yield from self.test.design_findings()
        metric, most = self.evidence.metric, max(self._biases.values())
        where = "in each fold" if self.evidence.resampled and not self.evidence.pooled else "in the test set"
        yield Finding(
            "biased_metric",
            f"Sampling error raises the measured {metric.label}, here by up to about "
            f"{Scale.of(metric, [most]).gap(most)}. Confidence intervals and verdicts allow for that.",
            {"bias": self._biases},
            remedy=f"More rows {where} reduce it. The Brier score has no such bias.",
            level="assumption",
        )

    def scope(self) -> Scope:
        return self.test.scope()

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        return self.test.findings(pairs)

    def columns(self, pairs: Pairs) -> dict[str, np.ndarray]:
        return self.test.columns(pairs)

    def influences(self, model: str) -> FloatArray | None:
        """The rows do not say how the pairs' biases covary."""
        return None

    @cached_property
    def _biases(self) -> dict[str, float]:
        datasets = self.evidence.each_dataset
        return {model: float(np.mean([_bias(each, model) for each in datasets])) for model in self.evidence.models}


def _bias(evidence: Evidence, model: str) -> float:
    """On one data set, as a mean over its iterations or seeds. It cannot exceed the value itself."""
    own, metric = evidence.per_row.of_model(model), evidence.metric
    clusterings = [own.units]
    if own.keys.time is not None:  # rows of one period may err together, like those of one group
        times = np.unique(own.keys.time[own.rows], return_inverse=True)[1]
        clusterings.append(times * MOST_COMPONENTS // (times.max() + 1))
    edges = own.edges_for(metric)
    biases = (np.nanmean(metric.formula.bias(own.truth, own.by_model[model], edges, units)) for units in clusterings)
    return min(float(max(biases)), evidence.mean(model))
