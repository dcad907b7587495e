"""Scores made elsewhere: a value per model and iteration, with no rows behind them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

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
    NaN stands only for a data set that a model lacks altogether, or for an unpaired seed that it lacks.
    """

    metric: Metric
    values: pd.DataFrame

    @property
    def datasets(self) -> list[str]:
        index = self.values.index
        return list(index.unique("dataset")) if "dataset" in index.names else []


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    tables: Mapping[str, ScoreTable]  # by the metric's name
    metric: str | None  # the default; None where the source holds several and none was chosen
    design: Design
    source: Source
    name: str | None = None  # of the one data set, where it is known
    findings: tuple[Finding, ...] = ()
    searched: bool = False  # the models are the candidates of a search
    designs: Mapping[str, Design] = field(default_factory=dict)  # by data set, where they differ from `design`
    unusable: Mapping[str, str] = field(default_factory=dict)  # other metrics in the source, and what is wrong

    def table(self, metric: str | Metric | None = None) -> ScoreTable:
        name = metric.name if isinstance(metric, Metric) else metric or self.metric
        if name is None:
            raise EvalstatsError(
                f"The scores hold several metrics: {listing(self.tables)}. Choose one with metric= (--metric)."
            )
        known = [*self.tables, *self.unusable]
        matches = [name] if name in known else [each for each in known if plain_name(each) == plain_name(name)]
        if len(matches) != 1:
            raise unknown("single metric" if matches else "metric", name, matches or known)
        if matches[0] in self.unusable:
            raise EvalstatsError(self.unusable[matches[0]])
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
