"""From the files and flags of a command line to results."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import evalstats as es
from evalstats.core.errors import EvalstatsError, listing

SAVED_RUN = ".evalstats"
_SCORE_FLAGS = ("folds", "test_size", "dataset", "paired_seeds", "higher_is_better")
_PREDICTION_FLAGS = ("truth", "id", "positive", "groups", "keep")


def read(files: Sequence[Path], metric: str | None, flags: Mapping[str, Any]) -> Any:
    """Saved runs as a list, a score table, or with --truth a prediction table."""
    given = {name: value for name, value in flags.items() if value not in (None, [])}
    if not given.get("paired_seeds"):
        given.pop("paired_seeds", None)
    source = files[0] if len(files) == 1 else list(files)
    saved = [path.suffix.lower() == SAVED_RUN for path in files]
    if any(saved):
        if not all(saved):
            raise EvalstatsError("Saved runs and tables cannot be paired. Give files of one kind.")
        positive = given.pop("positive", None)
        _refuse(given, _SCORE_FLAGS + _PREDICTION_FLAGS, "a saved run, which knows its own design. Leave it out")
        return [run if positive is None else run.with_positive(positive) for run in map(es.load, files)]
    if "truth" in given:
        _refuse(given, _SCORE_FLAGS, "a prediction table. Leave it out, or leave out --truth to read scores")
        return es.read_predictions(source, **given)
    _refuse(given, _PREDICTION_FLAGS, "a score table. To read predictions, name their true class with --truth")
    given.pop("models", None)
    return es.read_scores(source, metric=metric, **given)


def _refuse(given: Mapping[str, object], flags: Sequence[str], why: str) -> None:
    if found := [f"--{flag.replace('_', '-')}" for flag in flags if flag in given]:
        raise EvalstatsError(f"{listing(found)} cannot apply to {why}.")
