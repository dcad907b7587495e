"""The tests of two models over several data sets: Wilcoxon's, Nemenyi's and the sign test."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import unknown
from evalstats.core.references import DEMSAR, Prose, Reference
from evalstats.stats.multiplicity import adjust
from evalstats.stats.ranks import critical_difference, nemenyi, sign_test, wilcoxon

WILCOXON = Reference(
    "wilcoxon1945", ("Wilcoxon, F.",), 1945,
    "Individual comparisons by ranking methods",
    "Biometrics Bulletin", 1, "6", "80–83")  # fmt: skip


class RankTest(ABC):
    name: ClassVar[str]  # for test=
    title: ClassVar[str]  # in a sentence
    assumptions: ClassVar[str] = "that the data sets are independent"
    uses_critical_difference: ClassVar[bool] = False  # then its p-values already allow for all pairs

    @abstractmethod
    def test(self, gains: FloatArray, rank_gains: FloatArray, models: int) -> tuple[FloatArray, FloatArray]:
        """Each pair's p-value, and a number that is positive where its first model leads.

        `gains` has a line per pair and a column per data set. `rank_gains` holds each pair's lead in mean rank.
        """

    @abstractmethod
    def description(self) -> Prose:
        """Its name and citation, for a methods section."""

    def can_decide(self, datasets: int, models: int, pairs: int, correction: str, alpha: float) -> bool:
        """Whether a win on every data set would be significant."""
        return bool(adjust(np.full(pairs, 2.0 ** (1 - datasets)), correction).min() < alpha)


class Wilcoxon(RankTest):
    name = "wilcoxon"
    title = "Wilcoxon's signed-rank test"
    assumptions = "that the data sets are independent, and that differences in score are comparable across them"

    def test(self, gains: FloatArray, rank_gains: FloatArray, models: int) -> tuple[FloatArray, FloatArray]:
        return wilcoxon(gains)

    def description(self) -> Prose:
        return [self.title, WILCOXON, ", dropping zero differences"]


class Nemenyi(RankTest):
    name = "nemenyi"
    title = "Nemenyi's test"
    uses_critical_difference = True

    def test(self, gains: FloatArray, rank_gains: FloatArray, models: int) -> tuple[FloatArray, FloatArray]:
        return nemenyi(rank_gains, models, gains.shape[1]), rank_gains

    def can_decide(self, datasets: int, models: int, pairs: int, correction: str, alpha: float) -> bool:
        return critical_difference(models, datasets, alpha) < models - 1

    def description(self) -> Prose:
        return [self.title, DEMSAR, ", which allows for the number of pairs"]


class Sign(RankTest):
    name = "sign"
    title = "the sign test"

    def test(self, gains: FloatArray, rank_gains: FloatArray, models: int) -> tuple[FloatArray, FloatArray]:
        return sign_test(gains)

    def description(self) -> Prose:
        return [self.title, ", dropping ties"]


def find_rank_test(name: str) -> RankTest:
    tests = {test.name: test for test in (Wilcoxon(), Nemenyi(), Sign())}
    if name not in tests:
        raise unknown("test", name, tests, "test")
    return tests[name]
