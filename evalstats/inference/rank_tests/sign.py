"""The sign test."""

from evalstats.core.arrays import FloatArray
from evalstats.core.references import Prose
from evalstats.inference.rank_tests.rank_test import RankTest
from evalstats.stats.signed_ranks import sign_test


class Sign(RankTest):
    name = "sign"
    title = "the sign test"

    def test(self, gains: FloatArray, rank_gains: FloatArray, models: int) -> tuple[FloatArray, FloatArray]:
        return sign_test(gains)

    def description(self) -> Prose:
        return [self.title, ", dropping ties"]


TEST = Sign()
