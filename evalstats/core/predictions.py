"""The one container for per-row results, which `evaluate` and the readers both produce."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.fitting import Fitting, Measurement, Refit
from evalstats.core.keys import Keys, rows_by_value
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS, metric_for
from evalstats.core.outcomes import Label, ModelPredictions, Target, find_positive, without_absent_classes
from evalstats.core.source import Source
from evalstats.core.splits import Splits


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Predictions:
    """Several models' predictions on the same rows, for `compare`, `gate` or `rank`.

    `read_predictions` returns this, and a `Run` is one too.

    Attributes
    ----------
    models : list of str
        The models' names.
    design : Design
        How the rows were split. It prints as words.
    findings : tuple of Finding
        What was noticed or assumed while the results were read or made.
    notes : tuple of str
        The findings' sentences.
    name, target_name : str or None
        The name of the data, and of the column that the classes came from.
    source : Source
        The layout and the files that were read.
    target : Target
        Each row's class and weight.
    by_model : mapping of str to ModelPredictions
        Each model's predictions, iteration by iteration or seed by seed.
    keys : Keys
        Each row's id, group, time and data set, each iteration's repeat and fold, and each model's seeds.
    splits : sequence of (ndarray, ndarray) or None
        The positions of each iteration's training rows and test rows. None where every row is predicted once.
    metrics : tuple of Metric
        Those that were named. The first is the default.
    kept : mapping of str to Categorical
        Columns to slice by.
    fitting : Fitting or None
        For a run: its seed, fit times, parameters and library versions.
    refits : mapping of str to Refit
        For a run: predictions on further splits, which some tests use.
    measurements : mapping
        For a saved run: by custom metric and model, what was measured, since a file cannot hold the function.

    Examples
    --------
    >>> es.read_predictions(pd.DataFrame({"truth": [0, 1, 1], "old": [0, 1, 0], "new": [0, 1, 1]}))
    <Predictions of old and new on 3 rows: one test set>
    """

    target: Target
    by_model: Mapping[str, ModelPredictions]
    design: Design
    source: Source
    keys: Keys = field(default_factory=Keys)
    splits: Splits | None = None
    metrics: tuple[Metric, ...] = ()
    kept: Mapping[str, pd.Categorical] = field(default_factory=dict)
    name: str | None = None
    target_name: str | None = None
    findings: tuple[Finding, ...] = ()
    refits: Mapping[str, Refit] = field(default_factory=dict)
    fitting: Fitting | None = None
    measurements: Mapping[str, Mapping[str, Measurement]] = field(default_factory=dict)
    searched: ClassVar[bool] = False  # as in `Scores`

    @property
    def models(self) -> list[str]:
        return list(self.by_model)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(finding.text for finding in self.findings)

    @property
    def per_row(self) -> Self:
        """The predictions behind the results, which a table of scores lacks."""
        return self

    @property
    def datasets(self) -> list[str]:
        """The names of the data sets, where there are several."""
        return [] if self.keys.dataset is None else list(self.keys.dataset.remove_unused_categories().categories)

    @cached_property
    def rows(self) -> IntArray:
        """The row that each prediction is about."""
        return np.arange(len(self.target.codes)) if self.splits is None else self.splits.test_rows

    @cached_property
    def truth(self) -> Target:
        """The target of each prediction."""
        return self.target if self.splits is None else self.target.take(self.rows)

    @cached_property
    def edges(self) -> IntArray:
        """Where each iteration's predictions start and end."""
        return np.array([0, len(self.target.codes)]) if self.splits is None else self.splits.test_edges

    @property
    def iterations(self) -> int:
        """The number of splits."""
        return len(self.edges) - 1

    @property
    def test_train_ratio(self) -> float | None:
        """Test rows per training row, where there are several splits."""
        if self.splits is None or self.iterations == 1:
            return None
        # A table of holdouts lacks the rows that were never tested, so only its design knows the ratio.
        stated = self.design.test_train_ratio if self.fitting is None and self.design.kind == "holdout" else None
        return stated or self.splits.test_train_ratio

    @property
    def grouped(self) -> bool:
        """Whether rows belong together in groups."""
        return self.keys.group is not None

    @cached_property
    def units(self) -> IntArray:
        """Each prediction's group or else its row, numbered without gaps: what a new sample would draw afresh."""
        origins = self.rows if self.keys.group is None else self.keys.group[self.rows]
        return (np.cumsum(np.bincount(origins) > 0) - 1)[origins]

    @cached_property
    def unit_count(self) -> int:
        """The number of groups, or else of rows, that were tested."""
        return int(self.units.max()) + 1

    @cached_property
    def class_counts(self) -> IntArray:
        """Of the distinct rows that were tested."""
        tested = self.target if self.splits is None else self.target.take(np.flatnonzero(np.bincount(self.rows)))
        return tested.counts

    @property
    def row_count(self) -> int:
        """The number of distinct rows that were tested."""
        return len(self.target.codes) if self.splits is None else int(self.class_counts.sum())

    @property
    def group_size(self) -> float:
        """Rows per unit, on average."""
        return self.row_count / self.unit_count

    @property
    def leaves_one_out(self) -> bool:
        """Whether each iteration tests one row, or one group under `LeaveOneOut`."""
        return self.design.kind == "loo" or 1 < self.iterations == len(self.rows)

    def pools(self, metric: Metric) -> bool:
        """Whether all iterations are scored together. Leave-one-out must, since one row has no F1 or AUC.

        :meta private:
        """
        return self.leaves_one_out and not metric.is_row_mean

    def edges_for(self, metric: Metric) -> IntArray:
        """Where each set of predictions that this metric is computed on starts and ends.

        :meta private:
        """
        return self.edges[[0, -1]] if self.pools(metric) else self.edges

    def find_metric(self, metric: str | Metric | None) -> Metric:
        """The metric of this name, or the default one.

        :meta private:
        """
        return metric_for(self.target, metric or self._default_metric(), self.metrics)

    def gives(self, model: str, metric: Metric) -> bool:
        """Whether a model's predictions are of the kind that a metric needs.

        :meta private:
        """
        own = self.by_model[model]
        if metric.needs == "labels":
            return own.has_labels
        return own.probabilities if metric.needs == "probabilities" else metric.needs in own.held

    def stored(self, metric: Metric) -> Mapping[str, Measurement] | None:
        """What a saved run holds of a custom metric whose function is gone.

        :meta private:
        """
        return self.measurements.get(metric.name) if metric.function is None else None

    def values(self, metric: Metric) -> dict[str, FloatArray]:
        """By model, the metric in each iteration or seed; NaN where the truth leaves it undefined.

        :meta private:
        """
        if stored := self.stored(metric):
            return {model: measurement.values for model, measurement in stored.items()}
        if self.keys.seed:
            return {model: self.of_model(model).values(metric)[model] for model in self.by_model}
        edges = self.edges_for(metric)
        return {model: metric.values(model, self.truth, own, edges) for model, own in self.by_model.items()}

    def labelled(self, metric: Metric, values: Mapping[str, FloatArray]) -> pd.DataFrame:
        """What `values` gave, with a row per iteration or seed under its keys. NaN where a model has no value.

        :meta private:
        """
        keys = self.keys
        if keys.seed:
            by_seed = {model: pd.Series(own, keys.seed[model]) for model, own in values.items()}
            return pd.concat(by_seed, axis="columns", sort=False).rename_axis("seed")
        table = pd.DataFrame(values)
        if self.design.kind == "loo" and keys.group is not None:
            groups = keys.group[self.rows[self.edges[:-1]]]
            names = groups if keys.group_names is None else keys.group_names[groups]
            return table.set_axis(pd.Index(names, name="group"))
        if keys.repeat is not None and keys.fold is not None and keys.repeat.any():
            return table.set_axis(pd.MultiIndex.from_arrays([keys.repeat, keys.fold], names=["repeat", "fold"]))
        return table.rename_axis("iteration")

    def refit(self, name: str) -> "Predictions":
        """A refit's predictions in place of the main ones.

        :meta private:
        """
        refit = self.refits[name]
        return Predictions(
            target=self.target,
            by_model={model: refit.by_model[model] for model in self.by_model},
            design=Design("splits", repeats=len(refit.splits), grouped=self.grouped),
            source=self.source,
            keys=replace(self.keys, repeat=refit.repeat, fold=None),
            splits=refit.splits,
        )

    def select_models(self, models: Sequence[str]) -> Self:
        """The same results with only these models.

        :meta private:
        """
        measurements = {name: {model: each[model] for model in models} for name, each in self.measurements.items()}
        return replace(self, by_model={model: self.by_model[model] for model in models}, measurements=measurements)

    def with_positive(self, positive: Label) -> Self:
        """The same results with another positive class. Stored measurements are about the old one, so they go.

        :meta private:
        """
        target = replace(self.target, positive=find_positive(self.target.classes, positive))
        return self if target.positive == self.target.positive else replace(self, target=target, measurements={})

    def of_model(self, model: str) -> "Predictions":
        """One model's predictions. Where it has seeds, each becomes an iteration that tests every row.

        :meta private:
        """
        own, rows = self.select_models([model]), len(self.target.codes)
        if not self.keys.seed:
            return own
        splits = Splits.of(rows, [(None, np.arange(rows))] * len(self.keys.seed[model]))
        return replace(own, splits=splits, keys=replace(self.keys, seed={}))

    def each_seed(self, model: str) -> Iterator["Predictions"]:
        """One model's predictions under each of its seeds, as a test set each.

        :meta private:
        """
        design, keys = replace(self.design, kind="test_set", repeats=1), replace(self.keys, seed={})
        for start, end in pairwise(self._seed_edges(model)):
            yield replace(
                self, by_model={model: self.by_model[model].take(slice(start, end))}, design=design, keys=keys
            )

    def take(self, rows: IntArray) -> Self:
        """The predictions on these rows, without the columns to slice by.

        :meta private:
        """
        part = replace(self, target=self.target.take(rows), kept={}, measurements={})
        if self.splits is None:
            by_model = {
                model: own.take((self._seed_edges(model)[:-1, None] + rows).ravel())
                for model, own in self.by_model.items()
            }
            return replace(part, by_model=by_model, keys=self.keys.take(rows))
        splits, kept, remaining = self.splits.restricted(rows)
        return replace(
            part,
            by_model={model: own.take(kept) for model, own in self.by_model.items()},
            keys=self.keys.take(rows, remaining),
            splits=splits,
            refits={name: refit.take(rows) for name, refit in self.refits.items()},
        )

    def by_dataset(self, metric: Metric | None = None) -> dict[str, Self]:
        """The predictions on each data set, with only that data set's classes.

        :meta private:
        """
        if self.keys.dataset is None:
            return {self.name or "": self}
        whole, parts = replace(self, keys=replace(self.keys, dataset=None)), {}
        for name, rows in rows_by_value(self.keys.dataset).items():
            part = whole.take(rows)
            target, by_model = without_absent_classes(part.target, part.by_model)
            kept = {key: column[rows] for key, column in self.kept.items()}
            parts[name] = replace(part, target=target, by_model=by_model, kept=kept, name=name)
        return parts

    def of_datasets(self, names: Sequence[str]) -> Self:
        """The predictions on these data sets.

        :meta private:
        """
        return self.take(np.flatnonzero(pd.Series(self.keys.dataset).isin(names)))

    def _seed_edges(self, model: str) -> IntArray:
        seeds = len(self.keys.seed[model]) if self.keys.seed else 1
        return np.arange(seeds + 1) * len(self.target.codes)

    def _default_metric(self) -> Metric:
        if self.metrics:
            return self.metrics[0]
        no_labels = [model for model, own in self.by_model.items() if not own.has_labels]
        no_scores = [model for model, own in self.by_model.items() if "scores" not in own.held]
        if no_labels and no_scores:
            are_risks = all(self.by_model[model].probabilities for model in no_labels)
            raise EvalstatsError(
                f"No metric fits both the labels of {listing(map(repr, no_scores))} and the scores of "
                f"{listing(map(repr, no_labels))}. Give a threshold= (--threshold) for the scores, "
                "or name any that are not models in keep= (--keep).",
                code="no_common_metric",
                offers=[*([{"threshold": 0.5}] if are_risks else []), {"keep": no_labels}, {"keep": no_scores}],
            )
        return METRICS["roc_auc" if no_labels else "error"]

    def __repr__(self) -> str:
        rows = counted(len(self.target.codes), "row")
        return f"<{type(self).__name__} of {listing(self.by_model)} on {rows}: {self.design}>"
