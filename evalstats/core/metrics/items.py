"""Metrics of items: the mean of what another tool measured on each, and pass@k from their samples."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.metrics.formulas import RowMean
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import ModelPredictions, Target


def item_metric(metric: Metric, values: Iterable[FloatArray]) -> Metric:
    """The mean of the items' values, under the name, direction and range of `metric`.

    Where all `values` are 0 or 1, it is a share of the items, as error and accuracy are.
    """
    metric = replace(metric, function=RowMean(_item_values), needs="item_values", traits=Traits())
    if not all(np.isin(each, (0, 1)).all() for each in values):
        return metric
    traits = Traits(share_of="right" if metric.higher_is_better else "wrong")
    return replace(metric, bounds=(0, 1), percent=True, scale=1, traits=traits)


def _item_values(target: Target, predictions: ModelPredictions) -> FloatArray:
    assert predictions.item_values is not None
    return predictions.item_values


@dataclass(frozen=True)
class PassAtK(RowMean):
    k: int

    def check_predictions(self, model: str, predictions: ModelPredictions) -> None:
        samples = predictions.item_samples
        if samples is None:
            raise EvalstatsError(
                f"pass@{self.k} is computed from items' samples that are each right or wrong, which {model!r} does "
                "not give. Read a line per sample, with 1 for right and 0 for wrong, with read_items (--items).",
                code="needs_samples",
            )
        if (fewest := int(samples.min())) < self.k:
            raise EvalstatsError(
                f"pass@{self.k} needs {self.k} samples of each item, and {model!r} has as few as {fewest}, with too "
                f"few for {counted(int((samples < self.k).sum()), 'item')}. Draw more, or use pass@{fewest}. "
                f"If the scores are each item's pass@{self.k} already, put that in their columns' names.",
                code="too_few_samples",
                offers=[{"metric": f"pass@{fewest}"}],
            )


def pass_at_k(k: int) -> Metric:
    formula = PassAtK(partial(_any_right, k), k)
    return Metric(f"pass@{k}", formula, True, needs="item_values", bounds=(0, 1), percent=True)


def _any_right(k: int, target: Target, predictions: ModelPredictions) -> FloatArray:
    """Chen et al. (2021): the chance that k of an item's samples, drawn without replacement, are not all wrong."""
    samples = predictions.item_samples
    assert samples is not None
    wrong, all_wrong = samples - np.rint(samples * _item_values(target, predictions)), np.ones(len(samples))
    for drawn in range(k):
        all_wrong *= np.maximum(wrong - drawn, 0) / (samples - drawn)
    return 1 - all_wrong
