"""What a test of two models over several data sets must provide."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.references import Prose
from evalstats.stats.corrections import adjust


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
        """Whether a win on every data set would reach alpha."""
        return bool(adjust(np.full(pairs, 2.0 ** (1 - datasets)), correction).min() < alpha)
