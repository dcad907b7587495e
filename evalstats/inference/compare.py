"""Which of several models is better on one data set, by how much, and how sure that is."""

from collections.abc import Sequence
from dataclasses import replace
from math import comb

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric
from evalstats.core.run import Run
from evalstats.inference import estimates
from evalstats.inference.arguments import check_alpha, check_distance, choose_pairs, find_correction, find_model
from evalstats.inference.caveats import comparison_caveats
from evalstats.inference.comparison import Comparison
from evalstats.inference.evidence import Evidence, Results, as_results, gather
from evalstats.inference.methods import METHODS, choose_test
from evalstats.inference.summary import summarise
from evalstats.inference.verdicts import ROPE_COLUMNS, add_verdicts
from evalstats.stats.corrections import adjust
from evalstats.stats.estimate import UNTESTED, rope_probabilities
from evalstats.stats.mcnemar import cochran_q

MOST_MODELS_IN_ALL_PAIRS = 300
_COLUMNS = ["a", "b", "difference", "ci_low", "ci_high", "statistic", "df", "p_value"]


def compare(
    results: Results | Sequence[Run],
    *,
    metric: str | Metric | None = None,
    baseline: str | None = None,
    alpha: float = 0.05,
    test: str = "auto",
    correction: str = "holm",
    rope: float | None = None,
    positive: object = None,
) -> Comparison:
    """Compare the models of a run, of several runs on the same splits, or of what a reader returned.

    `test="auto"` picks the test from the design and the metric. `baseline` keeps only the pairs with that model.
    `rope` is the largest difference that does not matter; with it, each pair also gets Bayesian probabilities.
    `positive` names the class that a run's binary metrics are about, if `evaluate` did not.
    """
    check_alpha(alpha)
    correction = find_correction(correction, baseline)
    evidence = gather(as_results(results, positive), metric, resampled=test == "paired_bootstrap")
    chosen = choose_test(evidence, test)
    if rope is not None:
        rope = check_distance(rope, "rope= (--rope)", evidence.metric)
        if chosen in ("5x2cv_t", "5x2cv_f"):
            raise EvalstatsError(f"{chosen} gives no probabilities for rope= (--rope). Use the default test.")
    baseline = None if baseline is None else find_model(baseline, evidence.models)
    against_best = baseline is None and len(evidence.models) > MOST_MODELS_IN_ALL_PAIRS
    named = choose_pairs(evidence.models, evidence.best_first[0] if against_best else baseline)
    records = [_pair(evidence, a, b, chosen, alpha, rope) for a, b in named]
    pairs = pd.DataFrame(records) if records else pd.DataFrame(columns=_COLUMNS, dtype=float)
    p_values = pairs["p_value"].to_numpy(float)
    if against_best and correction != "none":
        # The best was picked from the data, so the pairs that were not computed still count.
        correction, adjusted = "bonferroni", np.minimum(p_values * comb(len(evidence.models), 2), 1)
    else:
        adjusted = adjust(p_values, correction)
    pairs.insert(len(_COLUMNS), "p_adjusted", adjusted)
    add_verdicts(pairs, _lean(pairs, chosen) * evidence.metric.sign, alpha)
    omnibus = None
    if chosen == "mcnemar" and len(evidence.models) > 2:
        omnibus = cochran_q(np.column_stack([estimates.wrong(evidence, model) for model in evidence.models]))
    comparison = Comparison(
        summarise(evidence, alpha), pairs, chosen, alpha, correction, baseline, rope, omnibus, (), evidence
    )
    return replace(comparison, notes=tuple(comparison_caveats(comparison)))


def _pair(evidence: Evidence, a: str, b: str, test: str | None, alpha: float, rope: float | None) -> dict[str, object]:
    estimate = METHODS[test].difference(evidence, a, b) if test else UNTESTED
    low, high = evidence.metric.clip_difference(estimate.bounds(alpha / 2))
    values = [a, b, estimates.mean(evidence, a, b), low, high, estimate.statistic, estimate.df, estimate.p_value]
    record = dict(zip(_COLUMNS, values, strict=True))
    if METHODS["corrected_t"].fits(evidence):
        record["p_paired_t"] = estimates.paired_t(evidence, a, b).p_value
        record["p_corrected_t"] = estimates.corrected_t(evidence, a, b).p_value
    if test == "mcnemar":
        record["only_a_wrong"], record["only_b_wrong"] = estimates.only_wrong(evidence, a, b)
    if rope is not None:
        estimate = UNTESTED if estimates.identical(evidence, a, b) else estimate
        record |= zip(ROPE_COLUMNS, rope_probabilities(estimate, rope)[:: evidence.metric.sign], strict=True)
    return record


def _lean(pairs: pd.DataFrame, test: str | None) -> pd.Series:
    """The 5x2cv t-test looks at the first fold alone; where that opposes the mean, no one wins."""
    lean = np.sign(pairs["difference"])
    return lean.where(lean == np.sign(pairs["statistic"]), 0) if test == "5x2cv_t" else lean
