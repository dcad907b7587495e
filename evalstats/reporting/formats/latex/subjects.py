"""What each table and figure shows, for the sentence that points to it where it floats."""

from evalstats.reporting.document import Figure, ReportTable

_SUBJECTS = {
    "all-pairs": "every pair",
    "calibration": "the calibration curves",
    "cost": "the scores against the time to fit",
    "decision-curve": "the decision curves",
    "iterations": "the single scores behind the means",
    "over-time": "the difference over time",
    "power": "the power at each size",
    "plan": "the sizes that are needed",
    "scorecard": "each model on several metrics",
    "slice-scores": "each model within each slice",
    "slices": "the difference within each slice",
    "tasks": "the difference on each data set",
    "variance": "where the uncertainty comes from",
    "checks": "the checks against their thresholds",
    "slice-checks": "the checks within each slice",
    "summary": "the results side by side",
    "data": "the facts of each data set",
    "improvement": "the probability of improvement",
    "profile": "the performance profile",
    "classes": "the results for each class",
    "confusion": "which classes are confused",
    "critical-difference": "the mean ranks and the groups",
    "datasets": "the scores on each data set",
    "differences": "the differences with their intervals",
    "disagreements": "rows on which the two leading models disagree",
    "fit-times": "the time that fitting took",
    "matrix": "the models head to head",
    "models": "each model's results",
    "newly-wrong": "those rows",
    "pairs": "the test of each pair",
    "posterior": "the posterior of the leading pair",
    "precision-recall": "precision against recall",
    "roc": "the ROC curves",
    "rope": "the posterior probabilities",
    "scatter": "the leading pair on each data set",
    "scores": "the scores with their uncertainty",
    "simplex": "the posterior of the leading pair",
    "strategies": "the estimates under each strategy",
    "textbook": "its steps beside the corrected test",
}


def family(block: ReportTable | Figure) -> str:
    """The block's key without its numbers: "confusion" for "2-confusion-1"."""
    return block.key.strip("0123456789-")


def subject(block: ReportTable | Figure) -> str:
    return _SUBJECTS[family(block)]
