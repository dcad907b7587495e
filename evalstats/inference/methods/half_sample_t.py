"""The half-sample t-test, for a cross-validation that was repeated on disjoint halves of the rows."""

from collections.abc import Iterator
from functools import cached_property
from math import nan, sqrt

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.findings import Finding
from evalstats.core.fitting import HALVES
from evalstats.core.numbers import Scale
from evalstats.core.references import Prose
from evalstats.inference import scopes
from evalstats.inference.methods.corrected_t import NADEAU
from evalstats.inference.methods.method import Method
from evalstats.inference.scopes import Scope
from evalstats.inference.thresholds import coarse_findings, threshold_bias, too_coarse
from evalstats.stats import half_samples
from evalstats.stats.estimate import Estimate, StudentT, Widest
from evalstats.stats.half_samples import Halves
from evalstats.stats.proportions import fitted_within_range

SIZE_ALPHA = 0.05  # for saying that a lead changes with training size, over all of the best model's pairs


class HalfSampleT(Method):
    name = "half_sample_t"
    title = "the half-sample t-test"
    refits = (HALVES,)

    def fits(self) -> bool:
        if not self.evidence.resampled or self.evidence.pooled:
            return False
        return all(len(table) >= half_samples.FEWEST_PAIRS for table in self._by_pair.values())

    def scope(self) -> Scope:
        return scopes.learning_methods(self.evidence)

    def difference(self, a: str, b: str) -> Estimate:
        return Widest(*self._estimates(a, b))

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        if too_coarse(self.evidence, model):
            return nan, nan
        bounds, estimates = self.evidence.metric.bounds, self._estimates(model, None)
        intervals = [fitted_within_range(each, alpha, *bounds) for each in estimates]
        if self.evidence.mean(model) in bounds and estimates[0].scale:
            # Wilson's interval takes no variance at an end of the range, though the halves may show some.
            intervals.append(self.clipped(estimates[0], alpha))
        lows, highs = zip(*intervals, strict=True)
        return min(lows), max(highs)

    def description(self) -> Prose:
        pairs = len(self._by_pair[self.evidence.models[0]])
        return [
            f"{self.title} of evalstats. Its variance comes from a jackknife over the test rows, and from repeating "
            f"the cross-validation on {pairs} pairs of disjoint halves of the data, as in the conservative Z-test",
            NADEAU,
            ", with weights that were calibrated by simulation",
        ]

    def interval_description(self) -> Prose:
        return self.range_interval_description()

    def remedy(self) -> str:
        return "It needs a run that was repeated on halves of the data: pass halves= (--halves) to KFold."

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
        return half_samples.change_with_size(self._halves(a, b), self.evidence.resolution(a, b))

    def _estimates(self, a: str, b: str | None) -> tuple[StudentT, StudentT]:
        """The test proper, and a floor for when a few rows make up the variance: the draw of the test rows alone."""
        evidence = self.evidence
        value, influence, step = evidence.mean(a, b), evidence.influence(a, b), evidence.resolution(a, b)
        rows, unseen = float(influence @ influence), evidence.unseen_group_variance(a, b)
        variance = half_samples.variance(self._halves(a, b), rows, self._test_luck(a, b, rows), step)
        if b is None:
            variance += threshold_bias(evidence, a) ** 2
        return (
            StudentT(value, sqrt(variance + unseen), len(influence) - 1, step),
            StudentT(value, sqrt(rows + unseen), evidence.degrees_of_freedom(a, b), step),
        )

    def _halves(self, a: str, b: str | None) -> Halves:
        by_pair = self._by_pair[a] if b is None else self._by_pair[a] - self._by_pair[b]
        return Halves.of(self.evidence.mean(a, b), by_pair)

    def _test_luck(self, a: str, b: str | None, row_variance: float) -> float:
        """The variance from the test rows in one repeat, as a half has. Further repeats average some of it away."""
        predictions, scatter = self.evidence.per_row, self.evidence.measured_difference("scatter", a, b)
        repeats = len(predictions.rows) / predictions.row_count
        per_repeat = float(scatter @ scatter) * repeats / predictions.iterations
        if len(scatter) == predictions.iterations * len(self.evidence.measured[a].influence):
            return per_repeat  # measured in blocks, whose scatter holds the draw of the rows too
        return row_variance + per_repeat * (1 - 1 / repeats)

    @cached_property
    def _by_pair(self) -> dict[str, FloatArray]:
        """By model, its mean value in each half, with a row for each pair whose halves both define the metric."""
        evidence = self.evidence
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

    def _size_finding(self, best: str, rival: str) -> Finding:
        evidence, metric = self.evidence, self.evidence.metric
        change = self.change_with_size(best, rival)
        lead = metric.sign * evidence.mean(best, rival)
        lead_in_halves = lead - metric.sign * change.value
        rows, rows_in_halves = (
            scopes.training_rows(evidence.per_row),
            scopes.training_rows(evidence.per_row.refit(HALVES)),
        )
        scale = Scale.of(metric, [abs(change.value)])
        standing = "leads" if lead_in_halves >= 0 else "trails"
        return Finding(
            "lead_changes_with_size",
            f"The lead changes with training size. Trained on {rows_in_halves:,} rows, {best} {standing} {rival} by "
            f"{scale.gap(abs(lead_in_halves))}; on {rows:,} it leads by {scale.gap(lead)}. "
            "Expect another difference on more rows.",
            {"a": best, "b": rival, "training_rows": [rows_in_halves, rows], "leads": [lead_in_halves, lead]},
            in_verdict=True,
        )


METHOD = HalfSampleT
