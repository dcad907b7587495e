"""Which of several models is better on one data set, by how much, and how sure that is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import comb

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import Label
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.inference.arguments import check_alpha, check_distance, choose_pairs, find_correction, find_model
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.findings import comparison_findings, majority_score
from evalstats.inference.compare.summary import (
    MOST_MODELS_IN_ALL_PAIRS,
    contenders,
    joint_errors,
    summarise,
    with_t_intervals,
)
from evalstats.inference.evidence import gather
from evalstats.inference.inputs import find_scored_model
from evalstats.inference.labels import LabelTests
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.select import select
from evalstats.inference.methods.textbook import PairedT
from evalstats.inference.methods.time_series import differences_over_time
from evalstats.inference.pairs import leading, tested_pairs, with_verdicts
from evalstats.inference.result import repeatable
from evalstats.inference.separate_runs import as_compared
from evalstats.inference.slices import column_names, dataset_table, slice_table
from evalstats.stats.multiplicity import JointErrors, adjust, joint_level

MOST_PAIRS_OVER_TIME = 4


@repeatable
def compare(
    results: Predictions | Scores | Mapping[str, Predictions] | Sequence[Predictions],
    *,
    metric: str | Metric | None = None,
    baseline: str | None = None,
    by: str | Sequence[str] | None = None,
    alpha: float = 0.05,
    test: str = "auto",
    correction: str = "holm",
    rope: float | None = None,
    positive: Label | None = None,
) -> Comparison:
    """Say which models are better, by how much, and how sure that is.

    Parameters
    ----------
    results : Run, Predictions, Scores, list of Run, or mapping of str to Run
        What `evaluate` or a reader returned. Runs on the same data must share their splits. A mapping holds
        the results on each of several data sets, as for `rank`: the models are compared by their mean over these.
    metric : str or Metric, optional
        By default, the results' own: a run's first metric, a table's scores, or the error of predicted labels.
    baseline : str, optional
        Compare each model with this one only.
    by : str or list of str, optional
        Columns within whose every value the models are compared too. Name them in ``keep=`` when you read or fit.
    alpha : float, default 0.05
        The rate of false verdicts to allow. Intervals have the level 1 − alpha.
    test : str, default "auto"
        A test in place of the one that the design and the metric pick. One that does not fit is an error.
        With "paired_t", each model's own interval is the textbook's t interval too.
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
    evidence = gather(as_compared(results, positive), metric)
    default = select(evidence)
    method = default if test in ("auto", default.name) else select(evidence, test)
    if rope is not None:
        rope = check_distance(rope, "rope= (--rope)", evidence.metric)
        if not default.has_posterior and evidence.metric.traits.biased_upward:
            message = f"{evidence.metric.name} is biased, and gives no probabilities for rope= (--rope). Leave it out."
            raise EvalstatsError(message, code="argument_does_not_apply", offers=[{"rope": None}])
        if not method.has_posterior:
            raise EvalstatsError(
                f"{test} gives no probabilities for rope= (--rope). Use the default test.",
                code="argument_does_not_apply",
                offers=[{"test": None}],
            )
    if baseline is not None:  # it may have failed, or lack this metric
        baseline = find_model(find_scored_model(baseline, evidence.results), evidence.models)
    joint = joint_errors(method)
    pairs, correction = _all_pairs(method, joint, alpha, correction, baseline, rope)
    named = list(zip(pairs["a"].tolist(), pairs["b"].tolist(), strict=True))
    textbook = isinstance(method, PairedT) and method is not default
    comparison = Comparison(
        summary=with_t_intervals(summarise(method if textbook else default, joint, alpha), evidence, alpha, textbook),
        pairs=pairs,
        contenders=contenders(method, pairs, baseline, alpha),
        slices=slice_table(evidence, column_names(by), named, alpha),
        tasks=dataset_table(evidence, named, alpha),
        alpha=alpha,
        correction=correction,
        baseline=baseline,
        rope=rope,
        omnibus=method.omnibus(),
        majority_score=majority_score(evidence),
        method=method,
        default_method=default,
    )
    top = leading(comparison)[["a", "b"]].itertuples(index=False, name=None)
    comparison = replace(comparison, label_tests=LabelTests.of(evidence, next(top, None), alpha))
    over_time = differences_over_time(evidence, leading(comparison).head(MOST_PAIRS_OVER_TIME))
    return replace(comparison, over_time=over_time, findings=tuple(comparison_findings(comparison)))


def _all_pairs(
    method: Method, joint: JointErrors | None, alpha: float, correction: str, baseline: str | None, rope: float | None
) -> tuple[pd.DataFrame, str]:
    """The table of pairs, and the correction that it used."""
    evidence = method.evidence
    against_best = baseline is None and len(evidence.models) > MOST_MODELS_IN_ALL_PAIRS
    named = choose_pairs(evidence.models, evidence.best_first[0] if against_best else baseline)
    # Where the best was picked from the data, the pairs that are not computed still count.
    family = comb(len(evidence.models), 2) if against_best else len(named)
    place = None if baseline is None else evidence.best_first.index(baseline)
    pairs = tested_pairs(method, named, alpha, joint_level(joint, family, alpha, place), rope)
    p_values = pairs["p_value"].to_numpy(float)
    if against_best and correction != "none":
        correction, adjusted = "bonferroni", np.minimum(p_values * family, 1)
    else:
        adjusted = adjust(p_values, correction)
    return with_verdicts(pairs, adjusted, method.direction(pairs) * evidence.metric.sign, alpha), correction
