"""Dietterich's t-test, for five repeats of 2-fold cross-validation."""

import numpy as np
import pandas as pd

from evalstats.core.references import Prose, Reference
from evalstats.inference.methods.corrected_t import CorrectedT
from evalstats.stats.estimate import StudentT
from evalstats.stats.five_by_two import five_by_two_t

DIETTERICH = Reference(
    "dietterich1998", ("Dietterich, T. G.",), 1998,
    "Approximate statistical tests for comparing supervised classification learning algorithms",
    "Neural Computation", 10, "7", "1895–1923")  # fmt: skip


class FiveByTwoT(CorrectedT):
    name = "5x2cv_t"
    title = "the 5×2cv t-test"
    textbook_column = None
    has_posterior = False
    risk = "Its statistic and its interval rest on the first fold's difference, not on the mean."

    def fits(self) -> bool:
        evidence, predictions = self.evidence, self.evidence.predictions
        if not evidence.resampled or len(evidence.values[evidence.models[0]]) != 10 or evidence.left_out:
            return False
        if predictions is None or evidence.design.folds:
            return evidence.design.folds == 2
        repeats = np.split(predictions.units, predictions.edges[2:-1:2])
        whole = all(len(np.unique(units)) == predictions.unit_count for units in repeats)
        return whole and predictions.test_train_ratio == 1

    def difference(self, a: str, b: str | None) -> StudentT:
        return five_by_two_t(*self.evidence.series(a, b))

    def direction(self, pairs: pd.DataFrame) -> pd.Series:
        """Where the first fold opposes the mean, no one wins."""
        signs = np.sign(pairs["difference"])
        return signs.where(signs == np.sign(pairs["statistic"]), 0)

    def description(self) -> Prose:
        return [self.title, DIETTERICH]


METHOD = FiveByTwoT
