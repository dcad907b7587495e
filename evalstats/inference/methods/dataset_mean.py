"""The t-test on the mean over several fixed data sets, which may share items or groups."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import isnan, nan

import numpy as np
import pandas as pd
from scipy.special import ndtri

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import listing
from evalstats.core.findings import Finding
from evalstats.core.predictions import Predictions
from evalstats.core.references import Prose
from evalstats.inference.evidence import Evidence, row_influences
from evalstats.inference.methods.method import STRENGTH, Method, Pairs, Scope, over_training_sizes
from evalstats.inference.methods.one_test_set import row_estimate
from evalstats.inference.methods.seeds import SATTERTHWAITE, CrossedT, seed_share_findings
from evalstats.inference.methods.time_series import SerialT, TimeSeries, trend_findings
from evalstats.stats.dataset_mean import as_t, mean_over_datasets, row_part
from evalstats.stats.estimate import Estimate, StudentT, Variance
from evalstats.stats.influences import degrees_of_freedom
from evalstats.stats.proportions import fitted_within_range
from evalstats.stats.seeds import CrossedEstimate, crossed_t


class Clusters:
    """A cluster is a group if there are groups, and else an item. A cell is its part in one data set."""

    def __init__(self, datasets: Sequence[Evidence], keys: Sequence[IntArray]) -> None:
        """`keys` holds the cluster of each row of each data set."""
        self._datasets = datasets
        factorized = [pd.factorize(each) for each in keys]
        self._cell_of_row = [cells for cells, _ in factorized]
        self._cluster_of_cell = pd.factorize(np.concatenate([names for _, names in factorized]))[0]
        self._dataset_of_cell = np.repeat(np.arange(len(datasets)), [len(names) for _, names in factorized])
        self.count = int(self._cluster_of_cell.max()) + 1

    @property
    def are_shared(self) -> bool:
        return self.count < len(self._cluster_of_cell)

    def largest_sum(self, by_dataset: FloatArray) -> float:
        """The largest sum of these values over the data sets that hold one cluster."""
        return float(np.bincount(self._cluster_of_cell, by_dataset[self._dataset_of_cell]).max())

    def influence(self, a: str, b: str | None) -> FloatArray | None:
        """Each cluster's influence on the mean over the data sets, where the metric gives one."""
        cells = self._cell_influence(a, b)
        return None if cells is None else np.bincount(self._cluster_of_cell, cells).astype(float) / len(self._datasets)

    def covariance(self, errors: FloatArray, a: str, b: str | None) -> float:
        """What the data sets' covariances add to the variance of their mean. `errors` are their standard errors."""
        cells = self._cell_influence(a, b)
        if cells is None:  # as if a cluster had the same effect in all its data sets
            cells = (errors / np.sqrt(np.bincount(self._dataset_of_cell)))[self._dataset_of_cell]
        else:
            # With several splits, a standard error includes training, which is taken to correlate as the rows do.
            norms = np.sqrt(np.bincount(self._dataset_of_cell, cells**2))
            scaled = np.array([dataset.resampled for dataset in self._datasets]) & (norms > 1e-12)
            cells = cells * np.divide(errors, norms, out=np.ones(len(norms)), where=scaled)[self._dataset_of_cell]
        clusters = np.bincount(self._cluster_of_cell, cells)
        return max(float(clusters @ clusters - cells @ cells), 0) / len(self._datasets) ** 2

    def _cell_influence(self, a: str, b: str | None) -> FloatArray | None:
        if not self._by_model:
            return None
        return self._by_model[a] - (0 if b is None else self._by_model[b])

    @cached_property
    def _by_model(self) -> dict[str, FloatArray]:
        by_dataset = [row_influences(dataset) for dataset in self._datasets]
        if not all(by_dataset):
            return {}
        return {
            model: np.concatenate(
                [np.bincount(cells, own[model]) for cells, own in zip(self._cell_of_row, by_dataset, strict=True)]
            )
            for model in by_dataset[0]
            if all(model in own for own in by_dataset)
        }


def shared_clusters(datasets: Sequence[Evidence], in_one_table: bool) -> Clusters | None:
    """None where the data sets share nothing. Only within one table does a group's number mean the same in all."""
    groups = [dataset.per_row.keys.group for dataset in datasets] if in_one_table else [None]
    for keys in (groups, [_items(dataset.per_row) for dataset in datasets]):
        known = [each for each in keys if each is not None]
        if len(known) == len(datasets) > 1 and (clusters := Clusters(datasets, known)).are_shared:
            return clusters
    return None


def _items(dataset: Predictions) -> IntArray | None:
    """A group goes by its first item."""
    keys = dataset.keys
    if keys.item is None or keys.group is None:
        return keys.item
    return pd.Series(keys.item).groupby(keys.group).transform("min").to_numpy()


class DatasetMean(Method):
    name: str | None = "task_mean"
    title = "the t-test on the mean over the data sets"

    def __init__(self, evidence: Evidence, by_dataset: Mapping[str, Method]) -> None:
        """Where all data sets have the same test, the mean takes its name."""
        super().__init__(evidence)
        self.by_dataset = by_dataset
        first, *others = by_dataset.values()
        if all(other.name == first.name for other in others):
            self.name, self.risk = first.name, first.risk

    @cached_property
    def _kinds(self) -> list[Method]:
        return list({method.title: method for method in self.by_dataset.values()}.values())

    def scope(self) -> Scope:
        own = min((method.scope() for method in self._kinds), key=lambda scope: STRENGTH.index(scope.claim))
        sentence = own.sentence
        if len({method.scope().sentence for method in self.by_dataset.values()}) > 1:
            sentence = over_training_sizes(own, self.evidence)
        mean = f"The mean is over these {len(self.by_dataset)} data sets, each counting equally, and not over others."
        apart = f", apart from the {self.evidence.design.units} that they share" if self.clusters else ""
        assumptions = f"{own.assumptions} The data sets are taken to be independent{apart}."
        return replace(own, sentence=f"{mean} {sentence}", assumptions=assumptions)

    @cached_property
    def clusters(self) -> Clusters | None:
        """Where some items or groups occur in several data sets."""
        return shared_clusters(list(self.evidence.by_dataset.values()), self.evidence.per_row.keys.dataset is not None)

    def covariance(self, a: str, b: str) -> float:
        """What shared rows add to the variance of the difference."""
        assert self.clusters is not None
        parts = [row_part(method.difference(a, b)) for method in self.by_dataset.values()]
        return self.clusters.covariance(np.nan_to_num([each.standard_error for each in parts]), a, b)

    def difference(self, a: str, b: str) -> Estimate:
        return self._mean([method.difference(a, b) for method in self.by_dataset.values()], a, b)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        estimates = [own_estimate(method, model, alpha) for method in self.by_dataset.values()]
        estimate = as_t(self._mean(estimates, model, None))
        if isnan(estimate.standard_error):
            return nan, nan
        return fitted_within_range(estimate, alpha, *self.evidence.metric.bounds)

    def formula_versions(self) -> dict[str, int]:
        return dict(each for method in self._kinds for each in method.formula_versions().items())

    def influences(self, model: str) -> None:
        """The rows of all data sets together do not say how the pairs' means covary."""

    def columns(self, pairs: Pairs) -> dict[str, np.ndarray]:
        estimates = [self.difference(a, b) for a, b in pairs] if self.evidence.design.over_seeds else []
        shares = [each.seed_share if isinstance(each, CrossedEstimate) else nan for each in estimates]
        return {} if np.isnan(shares).all() else {"seed_share": np.array(shares)}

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
        if self._series:
            prose += [". The mean is also tested as one series over time, and the wider interval is kept"]
        for method in self._kinds:
            names = [name for name, each in self.by_dataset.items() if each.title == method.title]
            where = "each data set" if len(self._kinds) == 1 else listing(names)
            prose += [f". Within {where}, the variance ", *method.variance_description()]
        return prose

    def design_findings(self) -> Iterator[Finding]:
        found = {finding.text: finding for method in self.by_dataset.values() for finding in method.design_findings()}
        yield from found.values()
        if self.clusters:
            units = self.evidence.design.units
            yield Finding(
                "shared_rows",
                f"The data sets share {units}: there are {self.clusters.count:,} distinct ones, each counted once as "
                "a cluster.",
                {"clusters": self.clusters.count},
                level="assumption",
            )
        if left_out := [name for name, dataset in self.evidence.by_dataset.items() if dataset.left_out]:
            yield Finding(
                "undefined_iterations",
                f"In {listing(left_out)}, the {self.evidence.metric.label} is undefined in some iterations whose test "
                "rows lack a class. Those were left out for all models.",
                {"metric": self.evidence.metric.name, "datasets": left_out},
            )

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        if self._series:
            yield from trend_findings(self._series, pairs)
        yield from seed_share_findings(pairs, self.evidence.design.units)

    def _mean(self, estimates: Sequence[Estimate], a: str, b: str | None) -> Estimate:
        mean = mean_over_datasets(estimates)
        if isnan(mean.standard_error) or len(estimates) == 1:
            return mean
        # An item, a group or a day can occur in several data sets, and its effects in them do not cancel.
        rows = self._with_clusters(row_part(mean), [row_part(each) for each in estimates], a, b)
        if self._series:
            rows = self._series.widened(rows, a, b)
        return crossed_t(rows, mean.spreads) if isinstance(mean, CrossedEstimate) else rows

    def _with_clusters(self, mean: StudentT, parts: Sequence[StudentT], a: str, b: str | None) -> StudentT:
        if self.clusters is None:
            return mean
        errors, resolutions = np.array([(each.standard_error, each.resolution) for each in parts]).T
        influence = self.clusters.influence(a, b)
        return StudentT(
            mean.value,
            mean.variance.plus(Variance(rows=self.clusters.covariance(errors, a, b))),
            min(mean.df, self.clusters.count - 1 if influence is None else degrees_of_freedom(influence)),
            self.clusters.largest_sum(resolutions) / len(parts),
        )

    @cached_property
    def _series(self) -> TimeSeries | None:
        """Separate runs have no timeline in common."""
        in_one_table = self.evidence.per_row.keys.dataset is not None
        return TimeSeries(self.evidence) if in_one_table and self.evidence.has_times else None


def own_estimate(method: Method, model: str, alpha: float) -> StudentT:
    """One model's score on one data set. Where the test gives only an interval, this is the estimate as wide as it."""
    if isinstance(method, CrossedT):
        return method.difference(model, None)
    if method.evidence.one_test_set and not isinstance(method, SerialT):
        return row_estimate(method.evidence, model, None)
    low, high = method.interval(model, alpha)
    error = (low - high) / 2 / float(ndtri(alpha / 2))
    return StudentT(method.evidence.mean(model), Variance(error**2), np.inf)
