"""Nemenyi's test of mean ranks."""

from evalstats.core.arrays import FloatArray
from evalstats.core.references import DEMSAR, Prose
from evalstats.inference.rank_tests.rank_test import RankTest
from evalstats.stats.friedman import critical_difference, nemenyi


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


TEST = Nemenyi()
