"""The mean over several fixed tasks, each of which gets its own test."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import isnan, nan, sqrt

import numpy as np
import pandas as pd
from scipy.special import ndtri

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import listing
from evalstats.core.findings import Finding
from evalstats.core.references import Prose
from evalstats.inference import methods
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.crossed_t import CrossedT, seed_share_findings
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.paired_bootstrap import PairedBootstrap
from evalstats.inference.methods.serial_t import SerialT, too_short_findings
from evalstats.inference.row_influences import row_influences
from evalstats.inference.scopes import Scope
from evalstats.stats import crossed
from evalstats.stats.estimate import Estimate, StudentT
from evalstats.stats.proportions import fitted_within_range
from evalstats.stats.serial import lasting_variance, serial_t
from evalstats.stats.task_mean import as_t, mean_over_tasks


class TaskMean(Method):
    name = "task_mean"
    title = "a t-test on the mean over the data sets"
    why_untested = SerialT.why_untested

    def __init__(self, evidence: Evidence, test: str | None = None) -> None:
        """`test` names one for every task, in place of their defaults."""
        super().__init__(evidence)
        self.by_task: dict[str, Method] = {
            name: methods.default_method(task) if test is None else methods.named_method(task, test)
            for name, task in evidence.tasks.items()
        }
        self._kinds = list({method.name: method for method in self.by_task.values()}.values())
        if len(self._kinds) == 1:
            self.name, self.risk = self._kinds[0].name, self._kinds[0].risk  # type: ignore[misc,assignment]

    def fits(self) -> bool:
        return bool(self.by_task)

    def scope(self) -> Scope:
        own = self._kinds[0].scope()
        tasks = f"The mean is over these {len(self.by_task)} data sets, each counting equally, and not over others."
        return replace(
            own, sentence=f"{tasks} {own.sentence}", assumptions=f"{own.assumptions} The data sets share no rows."
        )

    def difference(self, a: str, b: str) -> Estimate:
        return self._mean([method.difference(a, b) for method in self.by_task.values()], a, b)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        estimates = [_own_estimate(method, model, alpha) for method in self.by_task.values()]
        estimate = as_t(self._mean(estimates, model, None))
        if isnan(estimate.standard_error):
            return nan, nan
        return fitted_within_range(estimate, alpha, *self.evidence.metric.bounds)

    def influences(self, model: str) -> None:
        """The rows of all tasks together do not say how the pairs' means covary."""

    def disagreements(self, a: str, b: str) -> tuple[float, float, float] | None:
        """In rows of the task where one weighs most. Other rows count by their share of such a row's variance."""
        counts = self._disagreements(a, b)
        if not len(counts):
            return None
        worth = counts[:, 3] / counts[:, 2]
        raising, lowering = (worth / worth.max()) ** 2 @ counts[:, :2]
        return float(raising), float(lowering), self.disagreement_unit(a, b) * len(self.by_task) / float(worth.max())

    def disagreement_unit(self, a: str, b: str) -> float:
        return float(self._disagreements(a, b)[:, 3].max(initial=0)) or 1.0

    def pair_columns(self, a: str, b: str) -> dict[str, float]:
        if not self.evidence.design.over_seeds:
            return {}
        estimate = self.difference(a, b)
        return {"seed_share": estimate.seed_share} if isinstance(estimate, crossed.CrossedT) else {}

    def description(self) -> Prose:
        prose: Prose = [f"{self.title}, whose variance adds up those of each data set's own test"]
        if self.evidence.design.over_seeds:
            prose = [*prose, " and lets a seed's luck carry across data sets"]
        if len(self._kinds) > 1:
            return [*prose, f": {listing(method.title for method in self._kinds)}"]
        return [*prose, ". That test is ", *self._kinds[0].description()]

    def interval_description(self) -> Prose:
        return ["adds up its variances on the data sets in the same way, and stays within the metric's range"]

    def design_findings(self) -> Iterator[Finding]:
        found = {finding.text: finding for method in self.by_task.values() for finding in method.design_findings()}
        yield from found.values()
        if left_out := [name for name, task in self.evidence.tasks.items() if task.left_out]:
            yield Finding(
                "undefined_iterations",
                f"In {listing(left_out)}, the {self.evidence.metric.label} is undefined in some iterations whose test "
                "rows lack a class. Those were left out for all models.",
                {"metric": self.evidence.metric.name, "datasets": left_out},
            )

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        if self.evidence.per_row.keys.time is not None:
            yield from too_short_findings(pairs)
        yield from seed_share_findings(pairs, self.evidence.design.units)

    def _mean(self, estimates: Sequence[Estimate], a: str, b: str | None) -> Estimate:
        mean = mean_over_tasks(estimates)
        if isnan(mean.standard_error) or self.evidence.per_row.keys.dataset is None:
            return mean
        if isinstance(mean, crossed.CrossedT):
            return crossed.crossed_t(self._with_shared_luck(mean.rows, a, b), mean.spreads)
        return mean if len(estimates) == 1 else self._with_shared_luck(as_t(mean), a, b)

    def _with_shared_luck(self, rows: StudentT, a: str, b: str | None) -> StudentT:
        """A group or a day can touch several tasks, and its luck in them does not cancel."""
        keys = self.evidence.per_row.keys
        assert keys.dataset is not None
        if keys.group is not None and self._by_row:
            influence = self._by_row[a] - (0 if b is None else self._by_row[b])
            shared = lasting_variance(influence, keys.dataset.codes, keys.group)
            rows = replace(
                rows, standard_error=sqrt(rows.standard_error**2 + shared), df=min(rows.df, self._groups - 1)
            )
        elif keys.group is not None:  # as if each group had the same luck in all its tasks
            tasks_per_group = sum(task.per_row.unit_count for task in self.evidence.tasks.values()) / self._groups
            rows = replace(rows, standard_error=rows.standard_error * sqrt(tasks_per_group))
        if self._serial.has_times:
            rows = as_t(serial_t(rows, self._serial.record.drift(rows, a, b)))
        return rows

    @property
    def _groups(self) -> int:
        return self.evidence.per_row.unit_count

    @cached_property
    def _by_row(self) -> dict[str, FloatArray]:
        return row_influences(self.evidence)

    @cached_property
    def _serial(self) -> SerialT:
        return SerialT(self.evidence)

    def _disagreements(self, a: str, b: str) -> FloatArray:
        """A line for each task that counts them, with its three counts and their unit."""
        found = ((method.disagreements(a, b), method.disagreement_unit(a, b)) for method in self.by_task.values())
        return np.array([(*counts, unit) for counts, unit in found if counts]).reshape(-1, 4)


def _own_estimate(method: Method, model: str, alpha: float) -> StudentT:
    """One model's score on one task. Where the test gives only an interval, this is the estimate as wide as it."""
    if isinstance(method, CrossedT):
        return method.difference(model, None)
    if method.evidence.one_test_set and not isinstance(method, SerialT):
        return PairedBootstrap(method.evidence).difference(model, None)
    low, high = method.interval(model, alpha)
    return StudentT(method.evidence.mean(model), (low - high) / 2 / float(ndtri(alpha / 2)), np.inf)


METHOD = TaskMean
