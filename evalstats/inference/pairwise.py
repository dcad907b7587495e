"""Test the pairs of models on one metric."""

from math import comb

import numpy as np
import pandas as pd

from evalstats.inference.arguments import choose_pairs
from evalstats.inference.comparison import Comparison
from evalstats.inference.methods.corrected_t import CorrectedT
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.paired_t import PairedT
from evalstats.inference.pairs import ROPE_COLUMNS, add_verdicts
from evalstats.inference.summary import summarise
from evalstats.stats.corrections import adjust
from evalstats.stats.estimate import UNTESTED, rope_probabilities

MOST_MODELS_IN_ALL_PAIRS = 300
_COLUMNS = ["a", "b", "difference", "ci_low", "ci_high", "statistic", "df", "p_value"]


def compare_pairs(
    method: Method, default: Method, alpha: float, correction: str, baseline: str | None, rope: float | None = None
) -> Comparison:
    """A comparison that has no findings yet."""
    evidence = method.evidence
    against_best = baseline is None and len(evidence.models) > MOST_MODELS_IN_ALL_PAIRS
    named = choose_pairs(evidence.models, evidence.best_first[0] if against_best else baseline)
    records = [_pair(method, a, b, alpha, rope) for a, b in named]
    pairs = pd.DataFrame(records) if records else pd.DataFrame(columns=_COLUMNS, dtype=float)
    p_values = pairs["p_value"].to_numpy(float)
    if against_best and correction != "none":
        # The best was picked from the data, so the pairs that were not computed still count.
        correction, adjusted = "bonferroni", np.minimum(p_values * comb(len(evidence.models), 2), 1)
    else:
        adjusted = adjust(p_values, correction)
    pairs.insert(len(_COLUMNS), "p_adjusted", adjusted)
    add_verdicts(pairs, method.direction(pairs) * evidence.metric.sign, alpha)
    return Comparison(
        summary=summarise(default, alpha),
        pairs=pairs,
        alpha=alpha,
        correction=correction,
        baseline=baseline,
        rope=rope,
        omnibus=method.omnibus(),
        method=method,
        default_method=default,
    )


def _pair(method: Method, a: str, b: str, alpha: float, rope: float | None) -> dict[str, object]:
    evidence, estimate = method.evidence, method.difference(a, b)
    low, high = evidence.metric.clip_difference(estimate.bounds(alpha / 2))
    values = [a, b, evidence.mean(a, b), low, high, estimate.statistic, estimate.df, estimate.p_value]
    record = dict(zip(_COLUMNS, values, strict=True))
    if evidence.resampled:
        textbook = PairedT(evidence).difference(a, b)
        record["p_paired_t"] = textbook.p_value
        record["p_corrected_t"] = CorrectedT(evidence).difference(a, b).p_value
        record["sd"] = textbook.standard_error * (textbook.df + 1) ** 0.5
        record["t_paired"] = textbook.statistic
    record |= method.pair_columns(a, b)
    if rope is not None:
        above, within, below = rope_probabilities(UNTESTED if evidence.identical(a, b) else estimate, rope)
        chances = (above, within, below) if evidence.metric.higher_is_better else (below, within, above)
        record |= zip(ROPE_COLUMNS, chances, strict=True)
    return record
