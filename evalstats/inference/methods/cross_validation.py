"""Tests on the predictions from several splits: the half-sample t-test, and without halves the guarded t-test."""

from collections.abc import Iterator
from functools import cached_property
from math import nan

import numpy as np
import pandas as pd

from evalstats.constants import FEWEST_PAIRS_OF_HALVES, GUARDED_ROW_WEIGHT, OWN_SCORE_FACTOR
from evalstats.core.arrays import FloatArray
from evalstats.core.errors import some_names
from evalstats.core.findings import Finding
from evalstats.core.fitting import FIVE_FOLD, HALVES
from evalstats.core.metrics.table import METRICS
from evalstats.core.numbers import Scale
from evalstats.core.references import Prose
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.method import Method, Scope, learning_methods, these_rows, training_rows
from evalstats.inference.methods.seeds import SATTERTHWAITE
from evalstats.inference.methods.textbook import NADEAU, corrected_estimate
from evalstats.stats.cross_validation import Halves, change_with_size, guarded_training_variance, half_sample_t
from evalstats.stats.estimate import Estimate, StudentT, Variance, Widest
from evalstats.stats.proportions import fitted_within_range, within_range

SIZE_ALPHA = 0.05  # for saying that a lead changes with training size, over all of the best model's pairs
FEW_SCORES = 20


class HalfSampleT(Method):
    name = "half_sample_t"
    title = "the half-sample t-test"
    version = 2

    def scope(self) -> Scope:
        return learning_methods(self.evidence)

    def difference(self, a: str, b: str | None) -> StudentT:
        evidence = self.evidence
        influence, bias = evidence.influence(a, b), threshold_bias(evidence, a) if b is None else 0.0
        rows, df = float(influence @ influence), evidence.degrees_of_freedom(a, b)
        jackknife = StudentT(evidence.mean(a, b), Variance(rows), df, evidence.resolution(a, b))
        allowance = evidence.unseen_group_variance(a, b) + bias**2
        return half_sample_t(jackknife, self._halves(a, b), self._test_variance(a, b, rows), allowance)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        if too_coarse(self.evidence, model):
            return nan, nan
        bounds, estimate = self.evidence.metric.bounds, self.difference(model, None)
        low, high = fitted_within_range(estimate, alpha, *bounds)
        if estimate.value in bounds and estimate.scale:
            # Wilson's interval takes no variance at an end of the range, though the halves may show some.
            t_low, t_high = self.clipped(estimate, alpha)
            return min(low, t_low), max(high, t_high)
        return low, high

    def description(self) -> Prose:
        pairs = len(self._by_pair[self.evidence.models[0]])
        return [
            f"{self.title} of evalstats (formula version {self.version}). Its variance comes from a jackknife over the "
            f"test rows, and from repeating the cross-validation on {pairs} pairs of disjoint halves of the data, "
            "as in the conservative Z-test",
            NADEAU,
            ", with weights that were calibrated by simulation. The degrees of freedom are Satterthwaite's",
            SATTERTHWAITE,
        ]

    def design_findings(self) -> Iterator[Finding]:
        return coarse_findings(self.evidence)

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        best = self.evidence.best_first[0]
        rivals = [*pairs["b"][pairs["a"] == best], *pairs["a"][pairs["b"] == best]]
        p_values = {rival: self.change_with_size(best, rival).p_value for rival in rivals}
        changing = [rival for rival in rivals if p_values[rival] * len(rivals) < SIZE_ALPHA]
        if changing:  # the closest rival is the one that could overtake
            yield self._size_finding(best, min(changing, key=self.evidence.best_first.index))

    def change_with_size(self, a: str, b: str) -> StudentT:
        """How far a − b moves when the models train on all rows' folds in place of a half's."""
        return change_with_size(self._halves(a, b), self.evidence.resolution(a, b))

    def _halves(self, a: str, b: str | None) -> Halves:
        by_pair = self._by_pair[a] if b is None else self._by_pair[a] - self._by_pair[b]
        return Halves.of(self.evidence.mean(a, b), by_pair)

    def _test_variance(self, a: str, b: str | None, row_variance: float) -> float:
        """The variance from the test rows in one repeat, as a half has. Further repeats average some of it away."""
        predictions, scatter = self.evidence.per_row, self.evidence.measured_difference("scatter", a, b)
        repeats = len(predictions.rows) / predictions.row_count
        per_repeat = float(scatter @ scatter) * repeats / predictions.iterations
        if len(scatter) == predictions.iterations * len(self.evidence.measured[a].influence):
            return per_repeat  # measured in blocks, whose scatter holds the draw of the rows too
        return row_variance + per_repeat * (1 - 1 / repeats)

    @cached_property
    def _by_pair(self) -> dict[str, FloatArray]:
        return _values_in_halves(self.evidence)

    def _size_finding(self, best: str, rival: str) -> Finding:
        evidence, metric = self.evidence, self.evidence.metric
        change = self.change_with_size(best, rival)
        lead = metric.sign * evidence.mean(best, rival)
        lead_in_halves = lead - metric.sign * change.value
        rows, rows_in_halves = (
            training_rows(evidence.per_row),
            training_rows(evidence.per_row.refit(HALVES)),
        )
        scale = Scale.of(metric, [abs(change.value)])
        standing = "leads" if lead_in_halves >= 0 else "trails"
        return Finding(
            "lead_changes_with_size",
            f"The lead changes with training size. Trained on {rows_in_halves:,} rows, {best} {standing} {rival} by "
            f"{scale.gap(abs(lead_in_halves))}; on {rows:,} it leads by {scale.gap(lead)}. "
            "On more rows the difference may change again.",
            {"a": best, "b": rival, "training_rows": [rows_in_halves, rows], "leads": [lead_in_halves, lead]},
            level="assumption",
        )


class GuardedT(Method):
    name = "guarded_t"
    title = "the guarded t-test"
    risk = "It applies only to models trained on these rows; for the learning methods its intervals can be too narrow."

    def scope(self) -> Scope:
        return these_rows(self.evidence)

    def difference(self, a: str, b: str) -> Estimate:
        return Widest(self._row_level(a, b), corrected_estimate(self.evidence, a, b))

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

    def design_findings(self) -> Iterator[Finding]:
        yield from coarse_findings(self.evidence)
        if self.evidence.has_refit(HALVES):
            metric = self.evidence.metric
            yield Finding(
                "halves_undefined",
                f"The {metric.label} cannot be computed in enough halves of the data, "
                "so the guarded t-test is used in place of the half-sample t-test.",
                {"metric": metric.name},
                level="assumption",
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
        weight = self._training_weight * (OWN_SCORE_FACTOR if b is None else 1)
        shifts, scatter = (evidence.measured_difference(part, a, b) for part in ("shifts", "scatter"))
        training = guarded_training_variance(values, shifts, scatter, ratio, weight) + gap**2
        influence, bias = evidence.influence(a, b), threshold_bias(evidence, a) if b is None else 0.0
        rows = GUARDED_ROW_WEIGHT * float(influence @ influence) + evidence.unseen_group_variance(a, b) + bias**2
        return StudentT(value, Variance(rows, training), evidence.degrees_of_freedom(a, b), evidence.resolution(a, b))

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


def has_halves(evidence: Evidence) -> bool:
    """Whether the run was repeated on enough pairs of halves that define the metric."""
    if not evidence.has_refit(HALVES) or evidence.pooled:
        return False
    return all(len(table) >= FEWEST_PAIRS_OF_HALVES for table in _values_in_halves(evidence).values())


def _values_in_halves(evidence: Evidence) -> dict[str, FloatArray]:
    """By model, its mean value in each half, with a row for each pair whose halves both define the metric."""
    half = evidence.per_row.refits[HALVES].repeat
    found = {model: evidence.refit_values(HALVES, model, None) for model in evidence.models}
    by_model = {model: values for model, values in found.items() if values is not None}
    if half is None or len(by_model) < len(found):
        return dict.fromkeys(found, np.empty((0, 2)))
    defined = ~np.isnan(list(by_model.values())).any(axis=0)
    count = 2 * (int(half.max()) // 2 + 1)
    folds = np.bincount(half[defined], minlength=count).reshape(-1, 2)
    whole = folds.all(axis=1)
    return {
        model: np.bincount(half[defined], values[defined], count).reshape(-1, 2)[whole] / folds[whole]
        for model, values in by_model.items()
    }


def _unitless(by_model: list[FloatArray]) -> FloatArray:
    values = np.concatenate(by_model)
    return values / (np.nansum(values) or 1)


def threshold_bias(evidence: Evidence, model: str) -> float:
    """A threshold that each small fold picks for itself can bias a score, above all one with tied scores.

    This is how far the folds' mean lies from the value at one threshold for all predictions.
    """
    metric, predictions = evidence.metric, evidence.per_row
    if not metric.traits.picks_threshold:
        return 0.0
    return evidence.mean(model) - metric.formula.overall(predictions.truth, predictions.by_model[model])


def too_coarse(evidence: Evidence, model: str) -> bool:
    """With few distinct scores, as a tree has, that bias can exceed any interval, and the data do not show it."""
    if not evidence.metric.traits.picks_threshold:
        return False
    predictions = evidence.per_row
    scores = predictions.by_model[model].scores
    assert scores is not None
    folds = np.split(scores[:, -1], predictions.edges[1:-1])
    distinct, rows = np.median([(len(np.unique(fold)), len(fold)) for fold in folds], axis=0)
    return bool(distinct <= min(FEW_SCORES, rows / 2))


def coarse_findings(evidence: Evidence) -> Iterator[Finding]:
    if models := [model for model in evidence.models if too_coarse(evidence, model)]:
        yield Finding(
            "coarse_scores",
            f"No confidence interval is given for the {evidence.metric.label} of {some_names(models)}. With so few "
            "distinct scores, the threshold that each fold picks biases a model's score upward.",
            {"models": models},
            remedy="Measure it on one large test set.",
            level="assumption",
        )
