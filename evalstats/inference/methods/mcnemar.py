"""McNemar's exact test, for error or accuracy on one test set of independent rows."""

import numpy as np

from evalstats.core.references import WILSON, Prose, Reference
from evalstats.inference.methods.one_test_set import OneTestSet
from evalstats.stats.mcnemar import McNemar, cochran_q
from evalstats.stats.proportions import wilson

MCNEMAR = Reference(
    "mcnemar1947", ("McNemar, Q.",), 1947,
    "Note on the sampling error of the difference between correlated proportions or percentages",
    "Psychometrika", 12, "2", "153–157")  # fmt: skip
TANGO = Reference(
    "tango1998", ("Tango, T.",), 1998,
    "Equivalence test and confidence interval for the difference in proportions for the paired-sample design",
    "Statistics in Medicine", 17, "8", "891–908")  # fmt: skip


class McNemarTest(OneTestSet):
    name = "mcnemar"
    title = "McNemar's exact test"

    def fits(self) -> bool:
        return self.has_plain_rows and self.evidence.metric.traits.share_of is not None

    def difference(self, a: str, b: str) -> McNemar:
        only_a, only_b = self._only_wrong(a, b)
        if self.evidence.metric.traits.share_of == "wrong":
            return McNemar(only_a, only_b, self.evidence.per_row.row_count)
        return McNemar(only_b, only_a, self.evidence.per_row.row_count)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return wilson(self.evidence.mean(model), self.evidence.per_row.row_count, alpha)

    def pair_columns(self, a: str, b: str) -> dict[str, float]:
        only_a, only_b = self._only_wrong(a, b)
        return {"only_a_wrong": only_a, "only_b_wrong": only_b}

    def disagreements(self, a: str, b: str) -> tuple[float, float, float]:
        estimate = self.difference(a, b)
        return estimate.only_a, estimate.only_b, estimate.rows

    def omnibus(self) -> dict[str, float] | None:
        models = self.evidence.models
        return cochran_q(np.column_stack([self.evidence.wrong[model] for model in models])) if len(models) > 2 else None

    def description(self) -> Prose:
        return [self.title, MCNEMAR, ", with ", *self.bounds_description()]

    def bounds_description(self) -> Prose:
        return ["Tango's score interval", TANGO]

    def interval_description(self) -> Prose:
        return ["is Wilson's", WILSON]

    def _only_wrong(self, a: str, b: str) -> tuple[int, int]:
        """The numbers of rows that only a gets wrong, and that only b does."""
        first, second = self.evidence.wrong[a], self.evidence.wrong[b]
        return int(np.count_nonzero(first & ~second)), int(np.count_nonzero(second & ~first))


METHOD = McNemarTest
