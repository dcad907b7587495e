"""What `compare`, `gate` and `rank` take."""

from collections.abc import Sequence

from evalstats.core.combining import are_runs, combine
from evalstats.core.errors import EvalstatsError
from evalstats.core.outcomes import Label
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.inference.arguments import find_model
from evalstats.inference.shared_items import with_shared_items

Results = Predictions | Scores


def as_results(results: Results | Sequence[Predictions], positive: Label | None = None) -> Results:
    if isinstance(results, Sequence) and are_runs(results):
        results = combine(results)
    if not isinstance(results, Results):
        raise EvalstatsError(
            f"A {type(results).__name__} cannot be compared as it is. Pass a Run, a list of runs, "
            "or what read_scores or read_predictions returns."
        )
    if isinstance(results, Predictions) and results.datasets:
        (results,) = with_shared_items([results])
    if positive is None:
        return results
    if results.fitting is None:  # a reader needs it to know what the scores mean
        raise EvalstatsError("Here positive= is for a run. For a prediction table, pass it to read_predictions.")
    return results.with_positive(positive)


def select_models(results: Results, names: Sequence[str]) -> Results:
    """The same results with only the models of these names."""
    return results.select_models([find_model(name, results.models) for name in names])
