"""The shares of rows that are wrong and right."""

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.metrics.row_means import RowMean
from evalstats.core.outcomes import ModelPredictions, Target


def wrong(target: Target, predictions: ModelPredictions) -> FloatArray:
    return np.asarray(predictions.labels != target.codes, dtype=float)


def right(target: Target, predictions: ModelPredictions) -> FloatArray:
    return np.asarray(predictions.labels == target.codes, dtype=float)


_ERROR = "err error_rate misclassification misclassification_rate zero_one_loss percent_incorrect classif_ce"
_ACCURACY = (
    "acc top1 top_1 top1_accuracy top_1_accuracy percent_correct classif_acc "
    "mean_accuracy mean_acc cv_accuracy cv_acc acc1 acc_1"
)
METRICS = [
    Metric("error", RowMean(wrong), False, bounds=(0, 1), percent=True, traits=Traits(_ERROR, share_of="wrong")),
    Metric("accuracy", RowMean(right), True, bounds=(0, 1), percent=True, traits=Traits(_ACCURACY, share_of="right")),
]
