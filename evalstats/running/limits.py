"""The size of the largest run, checked before its splits are made."""

import os
from dataclasses import dataclass
from math import inf

from evalstats.core.errors import EvalstatsError, counted

MOST_SPLITS = 1_000_000
MOST_SCORES = 2_000_000_000  # per model: 16 GB
REMEDY = "Lower repeats= (--repeats) or iterations= (--iterations), or sample the rows."


@dataclass(frozen=True)
class SizeLimit:
    classes: int
    models: int

    def check(self, splits: int, predictions: int) -> None:
        """Refuse a run that makes this many splits, and this many predictions per model."""
        if predictions * self.classes > MOST_SCORES:
            raise EvalstatsError(
                f"Each model would keep {predictions:,} predictions of {self.classes:,} class scores, and the limit "
                f"is {MOST_SCORES:,} scores. {REMEDY}"
            )
        if splits > MOST_SPLITS:
            raise EvalstatsError(f"strategy= would make {splits:,} splits, and the limit is {MOST_SPLITS:,}. {REMEDY}")
        # Eight bytes for each score, and about as many for the row numbers in the splits.
        needed, memory = 8 * predictions * (self.classes * self.models + 1), _memory()
        if needed > memory:
            raise EvalstatsError(
                f"The predictions of {counted(self.models, 'model')} would take {needed / 1e9:,.1f} GB, and the limit "
                f"is this computer's {memory / 1e9:,.1f} GB of memory. {REMEDY}"
            )


def _memory() -> float:
    if not hasattr(os, "sysconf"):  # Windows
        return inf
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
