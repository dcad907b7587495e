"""How the test results came about. Together with the metric, this picks the statistical test."""

from dataclasses import dataclass
from typing import Literal

from evalstats.core.errors import counted

Kind = Literal[
    "resubstitution", "holdout", "kfold", "loo", "bootstrap", "forward", "splits", "test_set", "seeds", "unknown"
]


@dataclass(frozen=True)
class Design:
    kind: Kind
    folds: int | None = None
    repeats: int = 1  # of a k-fold or a holdout; for other kinds the number of draws, splits or seeds
    test_size: float | None = None  # a share of the rows
    stratified: bool = False
    grouped: bool = False
    paired: bool = True  # false for seeds that do not match across models
    ordered: bool = False  # every split tests on later rows than it trains on
    splitter: str | None = None  # the user's own splitter, by name

    @property
    def tests_on_training_rows(self) -> bool:
        return self.kind == "resubstitution"

    @property
    def units(self) -> str:
        """What is drawn independently."""
        return "groups" if self.grouped else "rows"

    @property
    def over_seeds(self) -> bool:
        return self.kind == "seeds"

    @property
    def test_train_ratio(self) -> float | None:
        """Test rows per training row, where the design alone says it."""
        if self.folds:
            return 1 / (self.folds - 1)
        return self.test_size / (1 - self.test_size) if self.test_size else None

    def __str__(self) -> str:
        stratified = "stratified " if self.stratified else ""
        times = f"{self.repeats} × " if self.repeats > 1 else ""
        text = {
            "resubstitution": "resubstitution",
            "holdout": f"{times}{stratified}holdout of {self.test_size or 0:.0%}",
            "kfold": f"{stratified}{times}{self.folds}-fold cross-validation",
            "loo": "leave-one-out cross-validation",
            "bootstrap": counted(self.repeats, "bootstrap draw"),
            "forward": f"{counted(self.repeats, 'split')} forward in time",
            "splits": f"{counted(self.repeats, 'split')} from {self.splitter or 'a list'}",
            "test_set": "one test set in time order" if self.ordered else "one test set",
            "seeds": f"{'paired' if self.paired else 'independent'} training seeds on one test set",
            "unknown": "splits of unstated design",
        }[self.kind]
        if not self.grouped:
            return text
        # Splits in time order do not move whole groups: a group may return.
        return f"{text}, with groups" if self.kind == "forward" else f"{text}, by group"
