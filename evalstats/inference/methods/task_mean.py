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
from evalstats.inference import methods, scopes
from evalstats.inference.clusters import Clusters, shared_clusters
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.crossed_t import SATTERTHWAITE, CrossedT, seed_share_findings
from evalstats.inference.methods.method import Method, event_counts
from evalstats.inference.methods.paired_bootstrap import PairedBootstrap
from evalstats.inference.methods.serial_t import SerialT
from evalstats.inference.scopes import Scope
from evalstats.stats import crossed
from evalstats.stats.estimate import Estimate, StudentT
from evalstats.stats.proportions import fitted_within_range
from evalstats.stats.row_level import degrees_of_freedom
from evalstats.stats.serial import serial_t
from evalstats.stats.task_mean import as_t, mean_over_tasks, row_part


class TaskMean(Method):
    name = "task_mean"
    title = "the t-test on the mean over the data sets"

    def __init__(self, evidence: Evidence, test: str | None = None) -> None:
        """`test` names one for every task, in place of their defaults."""
        super().__init__(evidence)
        self.by_task: dict[str, Method] = {
            name: methods.default_method(task) if test is None else methods.named_method(task, test)
            for name, task in evidence.tasks.items()
        }
        first, *others = [*self.by_task.values()] or [self]
        if all(other.name == first.name for other in others):
            self.name, self.risk = first.name, first.risk  # type: ignore[misc,assignment]

    @cached_property
    def _kinds(self) -> list[Method]:
        return list({method.title: method for method in self.by_task.values()}.values())

    def fits(self) -> bool:
        return bool(self.by_task)

    def scope(self) -> Scope:
        own = min((method.scope() for method in self._kinds), key=lambda scope: scopes.STRENGTH.index(scope.claim))
        sentence = own.sentence
        if len({method.scope().sentence for method in self.by_task.values()}) > 1:
            sentence = scopes.over_training_sizes(own, self.evidence)
        tasks = f"The mean is over these {len(self.by_task)} data sets, each counting equally, and not over others."
        apart = f", apart from the {self.evidence.design.units} that they share" if self.clusters else ""
        assumptions = f"{own.assumptions} The data sets are taken to be independent{apart}."
        return replace(own, sentence=f"{tasks} {sentence}", assumptions=assumptions)

    @cached_property
    def clusters(self) -> Clusters | None:
        """Where some items or groups occur in several data sets."""
        return shared_clusters(list(self.evidence.tasks.values()), self.evidence.per_row.keys.dataset is not None)

    def covariance(self, a: str, b: str) -> float:
        """What shared rows add to the variance of the difference."""
        assert self.clusters is not None
        parts = [row_part(method.difference(a, b)) for method in self.by_task.values()]
        return self.clusters.covariance(np.nan_to_num([each.standard_error for each in parts]), a, b)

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
        if self.clusters and len(counts) == len(self.by_task):  # one item can be wrong in all its data sets at once
            mistake, influence = self.clusters.largest_sum(worth) / len(counts), self.clusters.influence(a, b)
            rows = self.disagreement_unit(a, b) / mistake
            if influence is not None:
                return event_counts(influence / mistake, rows)
            return float(counts[:, 0].mean()), float(counts[:, 1].mean()), rows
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
        prose: Prose = [
            f"{self.title}, as evalstats defines it. Its variance combines those within the data sets, "
            "with Satterthwaite's degrees of freedom",
            SATTERTHWAITE,
        ]
        if self.clusters:
            prose += [f", and adds the covariance from the {self.evidence.design.units} that they share, as clusters"]
        if self.evidence.design.over_seeds:
            prose += [". A seed of one name is taken to be the same training in all data sets"]
        if self._has_times:
            prose += [". The mean is also tested as one series over time, and the wider interval is kept"]
        for method in self._kinds:
            names = [name for name, each in self.by_task.items() if each.title == method.title]
            where = "each data set" if len(self._kinds) == 1 else listing(names)
            prose += [f". Within {where}, the variance ", *method.variance_description()]
        return prose

    def interval_description(self) -> Prose:
        return self.range_interval_description()

    def design_findings(self) -> Iterator[Finding]:
        found = {finding.text: finding for method in self.by_task.values() for finding in method.design_findings()}
        yield from found.values()
        if self.clusters:
            units = self.evidence.design.units
            yield Finding(
                "shared_rows",
                f"The data sets share {units}: there are {self.clusters.count:,} distinct ones, each counted once as "
                "a cluster.",
                {"clusters": self.clusters.count},
                in_verdict=True,
            )
        if left_out := [name for name, task in self.evidence.tasks.items() if task.left_out]:
            yield Finding(
                "undefined_iterations",
                f"In {listing(left_out)}, the {self.evidence.metric.label} is undefined in some iterations whose test "
                "rows lack a class. Those were left out for all models.",
                {"metric": self.evidence.metric.name, "datasets": left_out},
            )

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        if self._has_times:
            yield from self._serial.findings(pairs)
        yield from seed_share_findings(pairs, self.evidence.design.units)

    def _mean(self, estimates: Sequence[Estimate], a: str, b: str | None) -> Estimate:
        mean = mean_over_tasks(estimates)
        if isnan(mean.standard_error) or len(estimates) == 1:
            return mean
        # An item, a group or a day can occur in several data sets, and its effects in them do not cancel.
        rows = self._with_clusters(row_part(mean), [row_part(each) for each in estimates], a, b)
        if self._has_times:
            rows = as_t(serial_t(rows, self._serial.record.drift(rows, a, b)))
        return crossed.crossed_t(rows, mean.spreads) if isinstance(mean, crossed.CrossedT) else rows

    def _with_clusters(self, mean: StudentT, parts: Sequence[StudentT], a: str, b: str | None) -> StudentT:
        if self.clusters is None:
            return mean
        errors, steps = np.array([(each.standard_error, each.step) for each in parts]).T
        influence = self.clusters.influence(a, b)
        return StudentT(
            mean.value,
            sqrt(mean.standard_error**2 + self.clusters.covariance(errors, a, b)),
            min(mean.df, self.clusters.count - 1 if influence is None else degrees_of_freedom(influence)),
            self.clusters.largest_sum(steps) / len(parts),
        )

    @property
    def _has_times(self) -> bool:
        """Separate runs have no timeline in common."""
        return self.evidence.per_row.keys.dataset is not None and self._serial.has_times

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
