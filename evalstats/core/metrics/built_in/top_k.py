"""Top-k accuracy: the share of rows whose class is among the k with the highest scores."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.metrics.row_means import RowMean
from evalstats.core.outcomes import ModelPredictions, Target


@dataclass(frozen=True)
class TopK(RowMean):
    k: int

    def check_target(self, target: Target) -> None:
        if self.k >= len(target.real_classes):
            raise EvalstatsError(
                f"top_k:{self.k} is 100% for any model, since there are only {len(target.real_classes)} classes. "
                "Use a smaller k, or accuracy."
            )


def top_k(name: str, k: float) -> Metric:
    formula, label = TopK(partial(_is_among_top, int(k)), int(k)), f"top-{k:.0f} accuracy"
    traits = Traits(among=_all_rows)
    return Metric(name, formula, True, needs="scores", bounds=(0, 1), label=label, percent=True, traits=traits)


def _is_among_top(k: int, target: Target, predictions: ModelPredictions) -> FloatArray:
    """Ties go as in scikit-learn: to the first of two classes, and to the later of many."""
    scores, classes, true = predictions.scores, np.arange(len(target.classes)), target.codes[:, None]
    assert scores is not None
    own = np.take_along_axis(scores, true, axis=1)
    wins_tie = classes < true if len(classes) == 2 else classes > true
    ahead = np.count_nonzero((scores > own) | ((scores == own) & wins_tie), axis=1)
    return np.asarray(ahead < k, dtype=float)


def _all_rows(target: Target, predictions: ModelPredictions) -> BoolArray:
    return np.ones(len(target.codes), dtype=bool)
