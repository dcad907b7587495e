"""A metric that another tool measured on each item, so that only its mean is left to take."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evalstats.core.arrays import FloatArray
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
