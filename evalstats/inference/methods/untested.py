"""Resubstitution, which no test fits."""

from collections.abc import Iterator
from math import nan

import pandas as pd

from evalstats.core.findings import Finding
from evalstats.core.references import Prose
from evalstats.inference.methods.method import Method
from evalstats.inference.scopes import Scope
from evalstats.stats.estimate import UNTESTED, Estimate


class Untested(Method):
    name = None
    title = "no test"

    def fits(self) -> bool:
        return self.evidence.design.tests_on_training_rows

    def scope(self) -> Scope:
        return Scope(None, "", "", "")

    def difference(self, a: str, b: str) -> Estimate:
        return UNTESTED

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return nan, nan

    def interval_description(self) -> Prose:
        return []

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        yield Finding(
            "resubstitution",
            "Resubstitution tests each model on the rows it was trained on, which rewards overfitting. "
            "No test or interval is given; use cross-validation for a verdict.",
        )


METHOD = Untested
