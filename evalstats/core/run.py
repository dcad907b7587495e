"""Everything that a strategy's fits produced. No later metric, test or report needs a refit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray, owners
from evalstats.core.design import Design
from evalstats.core.errors import counted, listing
from evalstats.core.files import PathLike
from evalstats.core.findings import Finding
from evalstats.core.measurement import Measurement, measure
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import find_metric
from evalstats.core.outcomes import ModelPredictions, Target, find_positive
from evalstats.core.source import Source
from evalstats.core.splits import Splits
from evalstats.core.trial import Trial


@dataclass(frozen=True, eq=False)
class Fits:
    """One model's part of a run."""

    output: ModelPredictions  # in the order of `Run.splits.test_rows`
    extra: ModelPredictions | None  # likewise for `Run.extra_splits`
    seconds: FloatArray  # to fit, per iteration
    parameters: str
    shortcut: str | None = None  # in words, where something other than plain refitting gave the predictions


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What `evaluate` returns: every prediction of every model in every iteration."""

    target: Target
    splits: Splits
    design: Design
    fits: Mapping[str, Fits]  # by model
    metrics: tuple[Metric, ...]  # the first is the default
    groups: IntArray | None  # each row's group, numbered from 0
    extra_splits: Splits | None  # leave-one-out's 5-fold run, or the bootstrap's one fit on all rows
    name: str | None  # of the data
    seed: int
    features: int | None
    data_fingerprint: str
    versions: Mapping[str, str]
    findings: tuple[Finding, ...] = ()
    target_name: str | None = None  # the column that the classes came from
    source: Source = field(default=Source("run"))
    # A file cannot hold a custom metric's function, so it holds what was measured with it.
    stored: Mapping[str, Mapping[str, Measurement]] = field(default_factory=dict)

    def errors(self) -> pd.DataFrame:
        """The error rates: a row per iteration, a column per model."""
        return self.scores("error")

    def scores(self, metric: str | Metric | None = None) -> pd.DataFrame:
        """The same for any metric, with no refit. NaN marks an iteration whose truth leaves it undefined.

        Leave-one-out gives a single row, `pooled`, for a metric that is no mean over rows.
        """
        found, trial = self.find_metric(metric), self.trial()
        if found.function is None:
            values = {model: measured.values for model, measured in self.measure(found).items()}
        else:
            values = {model: trial.values(found, model) for model in self.fits}
        table = pd.DataFrame(values, index=["pooled"] if trial.pools(found) else None)
        return table.rename_axis("iteration")

    def predictions(self) -> pd.DataFrame:
        """A row per prediction: `iteration`, `row`, `truth`, and each model's label."""
        rows, classes = self.splits.test_rows.astype(np.intp), self.target.classes
        keys = {
            "iteration": owners(self.splits.test_edges),
            "row": rows,
            "truth": classes[self.target.codes[rows]],
        }
        return pd.DataFrame(keys | {model: classes[fits.output.labels] for model, fits in self.fits.items()})

    def save(self, path: PathLike) -> Path:
        """Write the run to a `.evalstats` file, which `load` reads back."""
        from evalstats.core.run_file import write

        return write(self, path)

    def about(self, positive: object) -> Self:
        """The same run with another positive class. What was stored of custom metrics is about the old one."""
        target = replace(self.target, positive=find_positive(self.target.classes, positive))
        return self if target.positive == self.target.positive else replace(self, target=target, stored={})

    def find_metric(self, metric: str | Metric | None) -> Metric:
        return find_metric(metric or self.metrics[0], self.metrics)

    def trial(self) -> Trial:
        outputs = {model: fits.output for model, fits in self.fits.items()}
        one_by_one = self.design.kind == "loo" or 1 < len(self.splits) == len(self.splits.test_rows)
        return Trial.of(self.target, outputs, self.groups, self.splits, leave_one_out=one_by_one)

    def extra_trial(self) -> Trial:
        outputs = {model: fits.extra for model, fits in self.fits.items() if fits.extra is not None}
        return Trial.of(self.target, outputs, self.groups, self.extra_splits)

    def measure(self, metric: Metric, resampled: bool = False) -> Mapping[str, Measurement]:
        if metric.function is None and metric.name in self.stored:
            return self.stored[metric.name]
        return measure(self.trial(), metric, self.extra_trial() if self.design.kind == "loo" else None, resampled)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(finding.text for finding in self.findings)

    def __repr__(self) -> str:
        return f"<Run of {listing(self.fits)} on {counted(self.splits.rows, 'row')}: {self.design}>"
