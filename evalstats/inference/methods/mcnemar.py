"""McNemar's exact test, for a share of right or wrong rows on one test set of independent rows."""

from functools import cached_property
from typing import TypeVar

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.references import WILSON, Prose, Reference
from evalstats.inference.methods.method import Pairs
from evalstats.inference.methods.one_test_set import OneTestSet
from evalstats.stats.estimates import Estimates
from evalstats.stats.mcnemar import ManyMcNemars, McNemar, cochran_q, wrong_together
from evalstats.stats.proportions import wilson

MCNEMAR = Reference(
    "mcnemar1947", ("McNemar, Q.",), 1947,
    "Note on the sampling error of the difference between correlated proportions or percentages",
    "Psychometrika", 12, "2", "153–157")  # fmt: skip
TANGO = Reference(
    "tango1998", ("Tango, T.",), 1998,
    "Equivalence test and confidence interval for the difference in proportions for the paired-sample design",
    "Statistics in Medicine", 17, "8", "891–908")  # fmt: skip
FEW_PAIRS = 15  # up to which arrays cost more than they save
_COLUMNS = ("only_a_wrong", "only_b_wrong")
Count = TypeVar("Count", int, IntArray)


class McNemarTest(OneTestSet):
    name = "mcnemar"
    title = "McNemar's exact test"
    adds_resolution = False

    def fits(self) -> bool:
        return self.has_plain_rows and self.evidence.metric.is_share

    def difference(self, a: str, b: str) -> McNemar:
        return McNemar(*self._raising_first(*self._only_wrong(a, b)), self.evidence.per_row.row_count)

    def differences(self, pairs: Pairs) -> Estimates:
        if len(pairs) <= FEW_PAIRS:
            return super().differences(pairs)
        return ManyMcNemars(*self._raising_first(*self._only_wrong_in(pairs)), self.evidence.per_row.row_count)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return wilson(self.evidence.mean(model), self.evidence.per_row.row_count, alpha)

    def influences(self, model: str) -> FloatArray:
        wrong = self.evidence.wrong[model]
        return (wrong.mean() - wrong) * (self.evidence.metric.sign / (len(wrong) - 1))

    def pair_columns(self, a: str, b: str) -> dict[str, float]:
        return dict(zip(_COLUMNS, self._only_wrong(a, b), strict=True))

    def columns_of_pairs(self, pairs: Pairs) -> dict[str, np.ndarray]:
        return dict(zip(_COLUMNS, self._only_wrong_in(pairs), strict=True))

    def disagreements(self, a: str, b: str) -> tuple[float, float, float]:
        estimate = self.difference(a, b)
        return estimate.only_a, estimate.only_b, estimate.rows

    def omnibus(self) -> dict[str, float] | None:
        models = self.evidence.models
        return cochran_q(np.array([self.evidence.wrong[model] for model in models]).T) if len(models) > 2 else None

    def description(self) -> Prose:
        return [self.title, MCNEMAR, ", with ", *self.bounds_description()]

    def bounds_description(self) -> Prose:
        return ["Tango's score interval", TANGO]

    def variance_description(self) -> Prose:
        return ["is that of a difference between paired proportions"]

    def interval_description(self) -> Prose:
        return ["is Wilson's", WILSON]

    def _only_wrong(self, a: str, b: str) -> tuple[int, int]:
        """The numbers of rows that only a gets wrong, and that only b does."""
        first, second = self.evidence.wrong[a], self.evidence.wrong[b]
        return int(np.count_nonzero(first & ~second)), int(np.count_nonzero(second & ~first))

    def _only_wrong_in(self, pairs: Pairs) -> tuple[IntArray, IntArray]:
        models = self.evidence.models
        if len(pairs) <= len(models):  # as against a baseline, where most of the product would go unused
            only_a, only_b = np.array([self._only_wrong(a, b) for a, b in pairs], dtype=int).reshape(-1, 2).T
            return only_a, only_b
        place, together = {model: number for number, model in enumerate(models)}, self._wrong_together
        first, second = np.array([place[a] for a, _ in pairs]), np.array([place[b] for _, b in pairs])
        return together[first, first] - together[first, second], together[second, second] - together[first, second]

    @cached_property
    def _wrong_together(self) -> IntArray:
        return wrong_together([self.evidence.wrong[model] for model in self.evidence.models])

    def _raising_first(self, only_a_wrong: Count, only_b_wrong: Count) -> tuple[Count, Count]:
        """The rows that raise a − b, and those that lower it."""
        if self.evidence.metric.higher_is_better:
            return only_b_wrong, only_a_wrong
        return only_a_wrong, only_b_wrong


METHOD = McNemarTest
