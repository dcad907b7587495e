"""Alpaydin's combined F-test, for five repeats of 2-fold cross-validation."""

import numpy as np
import pandas as pd

from evalstats.core.references import Prose, Reference
from evalstats.inference.methods.five_by_two_t import FiveByTwoT
from evalstats.stats.estimate import StudentT
from evalstats.stats.five_by_two import five_by_two_f

ALPAYDIN = Reference(
    "alpaydin1999", ("Alpaydin, E.",), 1999,
    "Combined 5×2 cv F test for comparing supervised classification learning algorithms",
    "Neural Computation", 11, "8", "1885–1892")  # fmt: skip


class FiveByTwoF(FiveByTwoT):
    name = "5x2cv_f"
    title = "the combined 5×2cv F-test"
    risk = ""

    def difference(self, a: str, b: str | None) -> StudentT:
        return five_by_two_f(*self.evidence.series(a, b))

    def direction(self, pairs: pd.DataFrame) -> pd.Series:
        return np.sign(pairs["difference"])

    def description(self) -> Prose:
        return [self.title, ALPAYDIN]


METHOD = FiveByTwoF
