"""Which of several models is better on one data set, by how much, and how sure that is."""

from collections.abc import Sequence
from dataclasses import replace

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import Label
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.inference.arguments import check_alpha, check_distance, find_correction, find_model
from evalstats.inference.caveats import comparison_findings
from evalstats.inference.comparison import Comparison
from evalstats.inference.evidence import gather
from evalstats.inference.imbalance import imbalance_findings, majority_score
from evalstats.inference.inputs import as_results
from evalstats.inference.methods import default_method, named_method
from evalstats.inference.pairwise import compare_pairs


def compare(
    results: Predictions | Scores | Sequence[Predictions],
    *,
    metric: str | Metric | None = None,
    baseline: str | None = None,
    alpha: float = 0.05,
    test: str = "auto",
    correction: str = "holm",
    rope: float | None = None,
    positive: Label | None = None,
) -> Comparison:
    """Say which models are better, by how much, and how sure that is.

    Parameters
    ----------
    results : Run, Predictions, Scores or list of Run
        What `evaluate` or a reader returned. Several runs must share their data and splits.
    metric : str or Metric, optional
        By default, the results' own: a run's first metric, a table's scores, or the error of predicted labels.
    baseline : str, optional
        Compare each model with this one only.
    alpha : float, default 0.05
        The rate of false verdicts to allow. Intervals have the level 1 − alpha.
    test : str, default "auto"
        A test in place of the one that the design and the metric pick. One that does not fit is an error.
    correction : str, default "holm"
        How p-values allow for the number of pairs: "holm", "shaffer", "hochberg", "bonferroni",
        "benjamini_hochberg" or "none".
    rope : float, optional
        The largest difference that does not matter. With it, each pair also gets Bayesian probabilities.
    positive : str, int or bool, optional
        The class that a run's binary metrics are about, if `evaluate` did not name it.

    Returns
    -------
    Comparison
        It prints its verdict, and `report` writes it to a file.

    Examples
    --------
    >>> row = np.arange(200)
    >>> table = pd.DataFrame({"truth": row % 2, "old": row % 2 ^ (row < 40), "new": row % 2 ^ (row < 10)})
    >>> comparison = es.compare(es.read_predictions(table))
    >>> comparison.test, comparison.pairs["better"].tolist()
    ('mcnemar', ['new'])
    """
    check_alpha(alpha)
    correction = find_correction(correction, baseline)
    evidence = gather(as_results(results, positive), metric)
    default = default_method(evidence)
    method = default if test in ("auto", default.name) else named_method(evidence, test)
    if rope is not None:
        rope = check_distance(rope, "rope= (--rope)", evidence.metric)
        if not method.has_posterior:
            raise EvalstatsError(f"{test} gives no probabilities for rope= (--rope). Use the default test.")
    baseline = None if baseline is None else find_model(baseline, evidence.models)
    comparison = compare_pairs(method, default, alpha, correction, baseline, rope)
    findings = (*imbalance_findings(comparison), *comparison_findings(comparison))
    return replace(comparison, findings=findings, majority_score=majority_score(evidence))
