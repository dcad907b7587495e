"""Wilcoxon's signed-rank test."""

from evalstats.core.arrays import FloatArray
from evalstats.core.references import Prose, Reference
from evalstats.inference.rank_tests.rank_test import RankTest
from evalstats.stats.signed_ranks import wilcoxon

WILCOXON = Reference(
    "wilcoxon1945", ("Wilcoxon, F.",), 1945,
    "Individual comparisons by ranking methods",
    "Biometrics Bulletin", 1, "6", "80–83")  # fmt: skip


class Wilcoxon(RankTest):
    name = "wilcoxon"
    title = "Wilcoxon's signed-rank test"
    assumptions = "that the data sets are independent, and that differences in score are comparable across them"

    def test(self, gains: FloatArray, rank_gains: FloatArray, models: int) -> tuple[FloatArray, FloatArray]:
        return wilcoxon(gains)

    def description(self) -> Prose:
        return [self.title, WILCOXON, ", dropping zero differences"]


TEST = Wilcoxon()
