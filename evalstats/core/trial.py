"""The predictions of all models, lined up with the truth: the form in which metrics see any design."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.row_means import RowMean
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.splits import Splits

DOUBT = 0.05


@dataclass(frozen=True, eq=False)
class Trial:
    target: Target  # of each prediction
    outputs: Mapping[str, ModelPredictions]
    edges: IntArray  # where each iteration's predictions start and end
    rows: IntArray  # that each prediction is about
    origins: IntArray  # the same, or their groups
    class_counts: IntArray  # of the distinct rows
    grouped: bool
    leave_one_out: bool = False

    @classmethod
    def of(
        cls,
        target: Target,
        outputs: Mapping[str, ModelPredictions],
        groups: IntArray | None,
        splits: Splits | None = None,
        leave_one_out: bool = False,
    ) -> Self:
        """Without `splits`, every row was predicted once."""
        grouped = groups is not None
        if splits is None:
            rows = np.arange(len(target.codes))
            origins = rows if groups is None else groups
            return cls(target, outputs, np.array([0, len(rows)]), rows, origins, target.counts, grouped)
        tested = splits.test_rows
        origins = tested if groups is None else groups[tested]
        counts = target.take(np.flatnonzero(np.bincount(tested))).counts
        return cls(target.take(tested), outputs, splits.test_edges, tested, origins, counts, grouped, leave_one_out)

    @property
    def iterations(self) -> int:
        return len(self.edges) - 1

    @cached_property
    def units(self) -> IntArray:
        """`origins`, numbered without gaps. These are what a new sample would draw afresh."""
        return (np.cumsum(np.bincount(self.origins) > 0) - 1)[self.origins]

    @cached_property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @property
    def row_count(self) -> int:
        """The distinct rows that were tested."""
        return int(self.class_counts.sum())

    @property
    def group_size(self) -> float:
        """Rows per unit, on average."""
        return self.row_count / self.unit_count

    def pools(self, metric: Metric) -> bool:
        """One row has no F1 or AUC, so leave-one-out scores all its predictions together."""
        return self.leave_one_out and not isinstance(metric.function, RowMean)

    def edges_for(self, metric: Metric) -> IntArray:
        return self.edges[[0, -1]] if self.pools(metric) else self.edges

    def values(self, metric: Metric, model: str) -> FloatArray:
        """The metric in each iteration; NaN where the truth leaves it undefined."""
        output, edges = self.outputs[model], self.edges_for(metric)
        metric.check_target(self.target)
        metric.check_model(
            model,
            labels=output.labels is not None,
            scores=output.scores is not None,
            probabilities=output.probabilities,
        )
        values = metric.formula.by_iteration(self.target, output, edges)
        for iteration in np.flatnonzero(np.isnan(values)):
            truth = self.target.take(slice(edges[iteration], edges[iteration + 1]))
            if truth.counts.all() or not np.isnan(
                metric.formula.overall(truth, answers(truth.codes, len(truth.classes)))
            ):
                raise EvalstatsError(
                    f"{metric.name} is not a finite number for {model!r} in iteration {iteration}, whose rows hold "
                    f"{listing(truth.classes[truth.counts > 0])}. Make the metric give a number for any predictions."
                )
        low, high = metric.bounds
        if not metric.built_in and (outside := values[(values < low - 1e-9) | (values > high + 1e-9)]).size:
            raise EvalstatsError(
                f"{metric.name} is {outside[0]:g} for {model!r}, outside its bounds of {low:g} to {high:g}. "
                "Correct the function or bounds=."
            )
        return values


def answers(labels: IntArray, classes: int, doubt: float = DOUBT) -> ModelPredictions:
    """The output of a model that is nearly sure of each of these labels."""
    scores = np.full((len(labels), classes), doubt / max(classes - 1, 1))
    scores[np.arange(len(labels)), labels] = 1 - doubt
    return ModelPredictions(labels, scores, probabilities=True)
