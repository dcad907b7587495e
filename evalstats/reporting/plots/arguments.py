"""What a plot needs of a result, or the error that says why it cannot be drawn."""

from evalstats.core.errors import EvalstatsError
from evalstats.core.predictions import Predictions
from evalstats.inference.arguments import check_model
from evalstats.inference.comparison import Comparison
from evalstats.inference.ranking import Ranking
from evalstats.reporting.selection import top_pair, with_classes


def class_predictions(comparison: Comparison) -> Predictions:
    predictions = with_classes(comparison)
    if predictions is None:
        raise EvalstatsError(
            "This plot needs each row's class and prediction, on one data set. Compare a Run or a prediction table, "
            "and choose one of several data sets with dataset=."
        )
    return predictions


def choose_pair(result: Comparison | Ranking, a: str | None, b: str | None) -> tuple[str, str]:
    """The named pair, or the one at the top."""
    if a is None and b is None and len(result.pairs):
        return top_pair(result)
    if a is None or b is None or a == b:
        raise EvalstatsError("This plot is of two models. Name both, as a= and b=.")
    for model in (a, b):
        check_model(model, result.order)
    return a, b
