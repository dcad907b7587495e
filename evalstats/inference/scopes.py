"""What a verdict is a claim about."""

from dataclasses import dataclass
from typing import Literal

from evalstats.core.errors import counted
from evalstats.core.predictions import Predictions
from evalstats.inference.evidence import Evidence

Claim = Literal["fitted_models", "these_rows", "retraining", "learning_methods"]
STRENGTH = [None, "fitted_models", "these_rows", "retraining", "learning_methods"]  # the weakest claim first


@dataclass(frozen=True)
class Scope:
    claim: Claim | None
    sentence: str  # for the verdict
    variability: str  # what the intervals allow for
    assumptions: str
    limit: str = ""  # a few words that a gate's headline must not leave out


def learning_methods(evidence: Evidence) -> Scope:
    variability = "the draw of the data set, its splits and the models' own randomness"
    sentence = (
        "This speaks of the learning methods on data like these, not of one fitted model, "
        f"when they train on {_training_size(evidence)}."
    )
    return Scope("learning_methods", sentence, variability, f"{independence(evidence)}.")


def these_rows(evidence: Evidence) -> Scope:
    return Scope(
        "these_rows",
        f"This speaks of models trained on these rows, {_training_size(evidence)} at a time. "
        "Trained on another sample, they may compare differently.",
        "the draw of the test rows, the splits and the models' own randomness, for models trained on these rows",
        f"{independence(evidence)}.",
    )


def no_claim(title: str) -> Scope:
    """For a test that takes overlapping iterations to be independent."""
    return Scope(
        None,
        f"This verdict by {title} applies neither to the learning methods nor to models trained on these rows.",
        "the variance between iterations, as if they were independent",
        "The test assumes independent iterations, although these share training rows.",
    )


def over_training_sizes(scope: Scope, evidence: Evidence) -> str:
    """A scope's sentence, for data sets whose training sizes differ."""
    if scope.claim not in ("these_rows", "learning_methods"):
        return scope.sentence
    return (these_rows if scope.claim == "these_rows" else learning_methods)(evidence).sentence


def fitted_models(evidence: Evidence) -> Scope:
    return Scope(
        "fitted_models",
        "One test set speaks of these fitted models, not of the methods that trained them.",
        "the draw of the test set, for fixed models",
        f"{independence(evidence)}; the fitted models are fixed.",
    )


def retraining_on_this_test_set() -> Scope:
    return Scope(
        "retraining",
        "This speaks of retraining these models, on this test set only.",
        "the training seed, on a fixed test set",
        "The intervals assume independent, roughly normal scores over seeds; the test set is fixed.",
        limit="on this test set only",
    )


def independence(evidence: Evidence) -> str:
    return f"The intervals assume that the {evidence.design.units} are drawn independently from one population"


def training_rows(predictions: Predictions) -> int:
    """The distinct rows that a model was trained on, on average over the splits."""
    assert predictions.splits is not None
    return round(len(predictions.rows) / predictions.iterations / predictions.splits.test_train_ratio)


def _training_size(evidence: Evidence) -> str:
    if evidence.predictions is not None:
        sizes = [training_rows(each.per_row) for each in evidence.tasks.values() or [evidence] if each.resampled]
        return counted(max(sizes), "row") if min(sizes) == max(sizes) else f"{min(sizes):,} to {max(sizes):,} rows"
    ratio = evidence.results.test_train_ratio
    assert ratio is not None
    return f"{1 / (1 + ratio):.0%} of the rows"
