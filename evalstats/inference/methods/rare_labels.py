"""Any test, widened for a mean over the labels of multi-label data, which rare labels bias."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from evalstats.core.findings import Finding
from evalstats.core.numbers import Scale
from evalstats.core.references import Prose, Reference
from evalstats.inference.methods.bias import AllowingForBias
from evalstats.measuring.label_sets import rare_label_bias
from evalstats.stats.estimate import Biased

QUENOUILLE = Reference(
    "quenouille1956", ("Quenouille, M. H.",), 1956,
    "Notes on bias in estimation",
    "Biometrika", 43, "3/4", "353–360")  # fmt: skip


class AllowingForRareLabels(AllowingForBias):
    """The bias can have either sign, and much of it cancels in a difference."""

    has_posterior = True  # each of its probabilities takes the less favourable end of the allowance

    def difference(self, a: str, b: str) -> Biased:
        bias = self._biases[a] - self._biases[b]
        return Biased(self.test.difference(a, b), max(bias, 0), max(-bias, 0))

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        (low, high), bias = self.test.interval(model, alpha), self._biases[model]
        lowest, highest = self.evidence.metric.bounds
        return max(low - max(bias, 0), lowest), min(high - min(bias, 0), highest)

    def description(self) -> Prose:
        allowance = "the jackknife estimate of the bias from rare labels"
        return [*self.test.description(), f". One of its bounds is widened by {allowance}", QUENOUILLE]

    def interval_description(self) -> Prose:
        return [*self.test.interval_description(), ", with one end moved by the allowance for bias"]

    def design_findings(self) -> Iterator[Finding]:
        yield from self.test.design_findings()
        metric, model = self.evidence.metric, max(self._biases, key=lambda model: abs(self._biases[model]))
        (low, high), bias = self.test.interval(model, 0.05), self._biases[model]
        if abs(bias) > (high - low) / 4:  # its standard error
            yield Finding(
                "rare_labels",
                f"Some labels have so few test rows that the {metric.label} of {model} is too "
                f"{'high' if bias > 0 else 'low'} by about {Scale.of(metric, [abs(bias)]).gap(abs(bias))} or more. "
                "Confidence intervals are widened for that, and may still be too narrow if many labels are that rare.",
                {"bias": self._biases},
                remedy="Test on more rows, or use a micro average.",
                level="assumption",
            )

    @cached_property
    def _biases(self) -> dict[str, float]:
        datasets = self.evidence.each_dataset
        return {
            model: float(np.mean([rare_label_bias(each.per_row, each.metric, model) for each in datasets]))
            for model in self.evidence.models
        }
