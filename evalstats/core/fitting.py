"""What a run knows beyond its predictions: how the models were fitted, any further fits, and what was measured."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.findings import Finding
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.splits import Splits

# The names of the refits.
FIVE_FOLD = "five_fold"  # beside leave-one-out, whose training sets are too alike to show the training variance
ALL_ROWS = "all_rows"  # beside the bootstrap, for the .632 estimates
HALVES = "halves"  # cross-validations within disjoint halves of the rows; repeats 2i and 2i + 1 are a pair of halves


def halves_missing(reason: str) -> Finding:
    """For a run that was meant to have halves. The reason is a clause."""
    text = f"The guarded t-test was used in place of the half-sample t-test, because {reason}."
    return Finding("halves_missing", text, {"reason": reason}, level="assumption")


def model_failed(model: str, reason: str) -> Finding:
    """The reason is a clause, such as 'failed in fold 1: MemoryError'."""
    text = f"{model!r} has no results, because it {reason}."
    return Finding("model_failed", text, {"model": model, "reason": reason}, level="assumption")


@dataclass(frozen=True, eq=False)
class Refit:
    """Predictions on further splits of the same rows. They inform a test, and are no part of any score."""

    splits: Splits
    by_model: Mapping[str, ModelPredictions] = field(default_factory=dict)
    repeat: IntArray | None = None  # of each split, where they come in repeats

    def take(self, rows: IntArray) -> "Refit":
        splits, kept, remaining = self.splits.restricted(rows)
        by_model = {model: own.take(kept) for model, own in self.by_model.items()}
        return Refit(splits, by_model, None if self.repeat is None else self.repeat[remaining])


@dataclass(frozen=True, eq=False)
class ModelFitting:
    """How one model was fitted."""

    seconds: FloatArray  # per iteration
    parameters: str = field(repr=False)  # as `description`, but whole in a run that was saved in format 1 or 2
    shortcut: str | None  # in words, where something other than plain refitting gave the predictions
    description: str  # the parameters without text that may be secret; only this is reported and saved
    # For a search, the parameters that it chose in each iteration, written as in `description`.
    choices: tuple[Mapping[str, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Fitting:
    """What is needed to repeat a run."""

    by_model: Mapping[str, ModelFitting]
    seed: int
    features: int | None
    data_fingerprint: str
    versions: Mapping[str, str]
    failures: Mapping[str, str] = field(default_factory=dict)  # by model, why it has no predictions


@dataclass(frozen=True, eq=False)
class Measurement:
    """All that a test needs from predictions. A saved run keeps this in place of a custom metric's function."""

    values: FloatArray  # per iteration; NaN where undefined
    resolution: float  # the most that one further row could move the mean value
    influence: FloatArray  # the jackknife influence of each row, group or block
    design_effect: float  # Kish's design effect: the factor by which grouping raises the variance
    # How far each iteration's model scores from the others, on the same rows where it can. For leave-one-out, this
    # and the scatter come from the five-fold refit.
    shifts: FloatArray
    scatter: (
        FloatArray  # its sum of squares is the variance of a shift that is only the sampling variance of the test rows
    )
    refit_values: Mapping[str, FloatArray]  # by refit, the value in each of its splits
    resamples: FloatArray | None = None  # a saved run on one test set: the value in each bootstrap resample
    mean_fall: float = 0.0  # what was taken off the influences to centre them
    jump: float = 0.0  # one test set: as `Formula.jump`
