"""The guarded t-test, for several splits' predictions: the more cautious of a row-level test and the corrected t."""

from collections.abc import Iterator
from functools import cached_property
from math import nan, sqrt

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.findings import Finding
from evalstats.core.fitting import FIVE_FOLD, HALVES
from evalstats.core.metrics.table import METRICS
from evalstats.core.references import Prose
from evalstats.inference import scopes
from evalstats.inference.methods.corrected_t import NADEAU, CorrectedT
from evalstats.inference.methods.method import Method
from evalstats.inference.scopes import Scope
from evalstats.inference.thresholds import coarse_findings, threshold_bias, too_coarse
from evalstats.stats import row_level
from evalstats.stats.estimate import Estimate, StudentT, Widest
from evalstats.stats.proportions import within_range


class GuardedT(Method):
    name = "guarded_t"
    title = "the guarded t-test"
    risk = "It speaks only of models trained on these rows, and can be too sure about the learning methods."

    def fits(self) -> bool:
        return self.evidence.resampled and self.evidence.predictions is not None

    def scope(self) -> Scope:
        return scopes.these_rows(self.evidence)

    def difference(self, a: str, b: str) -> Estimate:
        return Widest(self._row_level(a, b), CorrectedT(self.evidence).difference(a, b))

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        if too_coarse(self.evidence, model):
            return nan, nan
        return within_range(self._row_level(model, None), alpha, *self.evidence.metric.bounds)

    def description(self) -> Prose:
        return [
            f"{self.title} of evalstats. It takes the larger p-value and the wider interval of two tests: "
            "the corrected resampled t-test",
            NADEAU,
            ", and a t-test whose variance comes from a jackknife over the test rows, with an allowance for training "
            "that was calibrated by simulation",
        ]

    def interval_description(self) -> Prose:
        return self.range_interval_description()

    def design_findings(self) -> Iterator[Finding]:
        yield from coarse_findings(self.evidence)
        if self.evidence.has_refit(HALVES):
            metric = self.evidence.metric
            yield Finding(
                "halves_undefined",
                f"The {metric.label} cannot be computed in enough halves of the data, "
                "so the guarded t-test stands in for the half-sample t-test.",
                {"metric": metric.name},
                in_verdict=True,
            )

    def _row_level(self, a: str, b: str | None) -> StudentT:
        evidence = self.evidence
        value, ratio = evidence.mean(a, b), evidence.results.test_train_ratio
        assert ratio is not None
        values, gap = np.subtract(*evidence.series(a, b)), 0.0
        five_folds = evidence.refit_values(FIVE_FOLD, a, b)
        if five_folds is not None:
            # Leave-one-out's training sets barely differ. The refit shows what training does, and pooling's bias.
            values, ratio = five_folds[~np.isnan(five_folds)], 1 / 4
            gap = value - float(values.mean())
        weight = self._training_weight * (row_level.OWN_FOLD_FACTOR if b is None else 1)
        shifts, scatter = (evidence.measured_difference(part, a, b) for part in ("shifts", "scatter"))
        training = row_level.from_training(values, shifts, scatter, ratio, weight) + gap**2
        training += evidence.unseen_group_variance(a, b)
        if b is None:
            training += threshold_bias(evidence, a) ** 2
        variance = row_level.from_rows(evidence.influence(a, b)) + training
        return StudentT(value, sqrt(variance), evidence.degrees_of_freedom(a, b), evidence.resolution(a, b))

    @cached_property
    def _training_weight(self) -> float:
        """A custom metric of labels gets the most cautious weight, unless it is a built-in one in other units."""
        metric, predictions = self.evidence.metric, self.evidence.per_row
        if metric.built_in or metric.needs != "labels":
            return metric.traits.training_weight
        of_labels = [each for each in METRICS.values() if each.needs == "labels"]
        usable = [
            each for each in of_labels if not each.traits.about_positive or predictions.target.positive is not None
        ]
        own, edges = _unitless(list(self.evidence.all_values.values())), predictions.edges_for(metric)
        alike = []
        for known in usable:
            values = [
                known.formula.by_iteration(predictions.truth, each, edges) for each in predictions.by_model.values()
            ]
            if np.allclose(_unitless(values), own, equal_nan=True):
                alike.append(known)
        return max(each.traits.training_weight for each in alike or of_labels)


def _unitless(by_model: list[FloatArray]) -> FloatArray:
    values = np.concatenate(by_model)
    return values / (np.nansum(values) or 1)


METHOD = GuardedT
