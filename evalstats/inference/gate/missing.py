"""A candidate must never gain by leaving rows out."""

from collections.abc import Iterable
from typing import Any

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric
from evalstats.inference.inputs import Results


def refuse_gain_by_omission(results: Results, candidate: str, metrics: Iterable[Metric]) -> None:
    """Rows that another model lacks too would have been left out whatever the candidate did."""
    for finding in results.findings:
        values: Any = finding.values
        if finding.code in ("missing_dropped", "samples_left_out") and values["alone"].get(candidate):
            raise EvalstatsError(
                f"The candidate {candidate!r} lacks {values['alone'][candidate]:,} of its results, and could pass by "
                "leaving out its worst. Fill them in, or read them with missing='worst' (--missing worst).",
                code="candidate_lacks_rows",
                offers=[{"missing": "worst"}],
            )
        if finding.code != "missing_as_worst" or candidate not in values["models"]:
            continue
        for metric in metrics:
            if not _is_worst(metric, values["exact"]):
                raise EvalstatsError(
                    f"The candidate {candidate!r} lacks {values['models'][candidate]:,} of its results, and no "
                    f"stand-in is sure to be the worst by {metric.name}, so it could gain by that. "
                    "Fill them in, or gate by a metric such as accuracy.",
                    code="candidate_lacks_rows",
                )


def _is_worst(metric: Metric, exact: bool) -> bool:
    """Among several classes, no answer can be better than a wrong one, which costs another class its precision."""
    if metric.needs == "item_values":
        return exact
    if not metric.built_in or metric.name.startswith("ece"):  # a mistake can make a model look better calibrated
        return False
    return exact or metric.is_row_mean or metric.name.startswith(("recall", "balanced_accuracy"))
