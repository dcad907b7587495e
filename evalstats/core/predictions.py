"""Several models' predictions on one test set."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import IntArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    target: Target
    outputs: Mapping[str, ModelPredictions]  # by model
    ids: NDArray[Any] | pd.Index  # what to call each row: its id as typed, or its number
    source: Source
    groups: IntArray | None = None  # numbered in the sorted order of their names, so row order cannot matter
    kept: Mapping[str, pd.Categorical] = field(default_factory=dict)  # columns to slice by, with no gaps
    truth_column: str = "truth"
    name: str | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def design(self) -> Design:
        return Design("test_set", grouped=self.groups is not None)

    @property
    def default_metric(self) -> Metric:
        no_labels = [model for model, output in self.outputs.items() if output.labels is None]
        no_scores = [model for model, output in self.outputs.items() if output.scores is None]
        if no_labels and no_scores:
            raise EvalstatsError(
                f"No metric fits both the labels of {listing(map(repr, no_scores))} and the scores of "
                f"{listing(map(repr, no_labels))}. If some are no models, name them in keep= (--keep)."
            )
        return METRICS["roc_auc" if no_labels else "error"]

    def take(self, rows: IntArray) -> Self:
        return replace(
            self,
            target=self.target.take(rows),
            outputs={model: output.take(rows) for model, output in self.outputs.items()},
            ids=self.ids[rows],
            groups=None if self.groups is None else np.asarray(self.groups[rows]),
            kept={},
        )

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(finding.text for finding in self.findings)

    def __repr__(self) -> str:
        return f"<Predictions of {listing(self.outputs)} on {counted(len(self.target.codes), 'row')}>"
