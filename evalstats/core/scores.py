"""Scores made elsewhere: a value per model and iteration, with no rows behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import plain_name
from evalstats.core.source import Source


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """One metric's values: a column per model, and rows sorted by their keys.

    The index has the levels that apply of `dataset`, `repeat`, `fold`, `seed` and `iteration`, in that order.
    NaN stands only for a data set that a model lacks altogether or failed on, or for an unpaired seed that it lacks.
    """

    metric: Metric
    values: pd.DataFrame
    failures: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by data set and model, such as 'OOM'

    @property
    def datasets(self) -> list[str]:
        index = self.values.index
        return list(index.unique("dataset")) if "dataset" in index.names else []


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """A score per model and split, with no rows behind them, for `compare`, `gate` or `rank`.

    Attributes
    ----------
    models : list of str
        The models' names.
    design : Design
        How the rows were split. It prints as words.
    findings : tuple of Finding
        What was noticed or assumed while the scores were read.
    notes : tuple of str
        The findings' sentences.
    name : str or None
        The name of the one data set, where it is known.
    source : Source
        The layout and the files that were read.
    tables : mapping of str to ScoreTable
        The scores, by metric.
    metric : str or None
        The default metric. None where the source holds several and none was chosen.
    searched : bool
        Whether the models are the candidates of a search.
    designs : mapping of str to Design
        The data sets whose design differs from `design`.
    unusable : mapping of str to str
        Other metrics in the source, and what is wrong with each.

    Examples
    --------
    >>> es.read_scores({"old": [0.81, 0.84, 0.80], "new": [0.83, 0.88, 0.81]}, metric="accuracy", folds=3).models
    ['old', 'new']
    """

    tables: Mapping[str, ScoreTable]
    metric: str | None
    design: Design
    source: Source
    name: str | None = None
    findings: tuple[Finding, ...] = ()
    searched: bool = False
    designs: Mapping[str, Design] = field(default_factory=dict)
    unusable: Mapping[str, str] = field(default_factory=dict)

    # What `Predictions` hold and scores lack.
    per_row: ClassVar[None] = None
    fitting: ClassVar[None] = None
    target_name: ClassVar[None] = None

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(model for table in self.tables.values() for model in table.values.columns.tolist()))

    @property
    def datasets(self) -> list[str]:
        """The names of the data sets, where there are several."""
        return next(iter(self.tables.values())).datasets

    @property
    def test_train_ratio(self) -> float | None:
        """Test rows per training row, where the design says it."""
        return self.design.test_train_ratio

    def find_metric(self, metric: str | Metric | None) -> Metric:
        """The metric of this name, or the default one.

        :meta private:
        """
        return self.table(metric).metric

    def values(self, metric: Metric) -> dict[str, FloatArray]:
        """By model, the scores that it has.

        :meta private:
        """
        table = self.table(metric).values
        cells = table.to_numpy(float, copy=True).T
        by_model = [own[~np.isnan(own)] for own in cells] if np.isnan(cells).any() else cells
        return dict(zip(map(str, table.columns.tolist()), by_model, strict=True))

    def failed(self, metric: Metric) -> Mapping[str, str]:
        """By model, the text that stands in place of its scores on this one data set.

        :meta private:
        """
        return self.table(metric).failures.get(self.name or "", {})

    def labelled(self, metric: Metric, values: Mapping[str, FloatArray]) -> pd.DataFrame:
        """What `values` gave, with a row per iteration or seed under its keys. NaN where a model has no value.

        :meta private:
        """
        table = self.table(metric).values[list(values)]
        return table if all(table.index.names) else table.reset_index(drop=True).rename_axis("iteration")

    def select_models(self, models: Sequence[str]) -> Self:
        """The same results with only these models, and only the metrics that they all have.

        :meta private:
        """
        tables = {
            name: replace(table, values=table.values[list(models)])
            for name, table in self.tables.items()
            if set(models) <= set(table.values)
        }
        return replace(self, tables=tables)

    def by_dataset(self, metric: Metric) -> dict[str, Self]:
        """One metric's scores on each data set.

        :meta private:
        """
        table = self.table(metric)
        if not table.datasets:
            return {self.name or "": self}
        parts = {}
        for name, values in table.values.groupby(level="dataset", sort=False):
            own = values.droplevel("dataset") if values.index.nlevels > 1 else values.reset_index(drop=True)
            tables, design = {metric.name: replace(table, values=own)}, self.designs.get(name, self.design)
            parts[name] = replace(self, tables=tables, metric=metric.name, design=design, name=name)
        return parts

    def table(self, metric: str | Metric | None = None) -> ScoreTable:
        """Give the scores of one metric.

        Parameters
        ----------
        metric : str or Metric, optional
            By default, the one that was chosen when reading.

        Returns
        -------
        ScoreTable
            Its `values` are a DataFrame with a row per split and a column per model.

        Examples
        --------
        >>> es.read_scores({"old": [0.81, 0.84], "new": [0.83, 0.88]}, metric="accuracy").table().values.shape
        (2, 2)
        """
        name = metric.name if isinstance(metric, Metric) else metric or self.metric
        if name is None:
            raise EvalstatsError(
                f"The scores hold several metrics: {listing(self.tables)}. Choose one with metric= (--metric).",
                code="several_metrics",
                offers=[{"metric": each} for each in self.tables],
            )
        known = [*self.tables, *self.unusable]
        matches = [name] if name in known else [each for each in known if plain_name(each) == plain_name(name)]
        if len(matches) != 1:
            raise unknown("single metric" if matches else "metric", name, matches or known, "metric")
        if matches[0] in self.unusable:
            raise EvalstatsError(
                self.unusable[matches[0]], code="unusable_metric", offers=[{"metric": each} for each in self.tables]
            )
        return self.tables[matches[0]]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(finding.text for finding in self.findings)

    def __repr__(self) -> str:
        values = next(iter(self.tables.values())).values
        return (
            f"<Scores from a {self.source.layout}: {listing(values.columns)}; {listing(self.tables)}; "
            f"{counted(len(values), 'row')}; {self.design}>"
        )
