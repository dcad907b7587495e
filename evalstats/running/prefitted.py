"""Models that arrive already fitted, and so may have seen the test rows."""

from collections.abc import Iterable
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

from evalstats.core.findings import Finding
from evalstats.running.learners import Learner
from evalstats.running.parts import parts


def prefitted_findings(learners: Iterable[Learner]) -> list[Finding]:
    return [
        Finding(
            "prefitted_model",
            f"{learner.name!r} is or holds a model that was fitted beforehand. This assumes that it was fitted on "
            "other rows: if it saw these, its results are too good. To rule that out, pass it unfitted.",
            {"model": learner.name},
            in_verdict=True,
        )
        for learner in learners
        if any(map(_is_fitted, parts(learner.model)))
    ]


def _is_fitted(part: Any) -> bool:
    """Cloning removes what an estimator has learnt, unless it is frozen or inside an object that is copied whole."""
    if isinstance(part, FrozenEstimator):
        return True
    return isinstance(part, BaseEstimator) and not {"n_features_in_", "vocabulary_"}.isdisjoint(vars(part))
