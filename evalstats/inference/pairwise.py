"""The table of pairs: each difference with its interval, p-value and verdict."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from evalstats.core.arrays import FloatArray
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.corrected_t import CorrectedT
from evalstats.inference.methods.method import Method, Pairs
from evalstats.inference.methods.paired_t import PairedT
from evalstats.inference.pairs import ROPE_COLUMNS, add_verdicts
from evalstats.stats.estimates import Estimates
from evalstats.stats.sample_size import detectable

COLUMNS = ["a", "b", "difference", "ci_low", "ci_high", "statistic", "df", "p_value"]


def tested_pairs(
    method: Method, pairs: Pairs, alpha: float, joint_alpha: float, rope: float | None = None
) -> pd.DataFrame:
    """Without verdicts. `joint_alpha` is the error rate at which one interval counts as one of its family."""
    evidence, found = method.evidence, method.differences(pairs)
    span = evidence.metric.bounds[1] - evidence.metric.bounds[0]
    interval = np.clip(found.bounds(alpha / 2), -span, span)
    joint = np.clip(found.bounds(joint_alpha / 2), -span, span) if joint_alpha < alpha else interval
    means = evidence.means
    differences = np.array([means[a] - means[b] for a, b in pairs], dtype=float)
    values = [
        [a for a, _ in pairs],
        [b for _, b in pairs],
        differences,
        *interval,
        found.statistic,
        found.df,
        found.p_value,
    ]
    columns = dict(zip(COLUMNS, values, strict=True))
    if evidence.resampled and pairs:
        textbook = PairedT(evidence).differences(pairs)
        columns["p_paired_t"] = textbook.p_value
        columns["p_corrected_t"] = CorrectedT(evidence).differences(pairs).p_value
        columns["sd"] = textbook.standard_error * np.sqrt(textbook.df + 1)
        columns["t_paired"] = textbook.statistic
    columns |= method.columns_of_pairs(pairs)
    if rope is not None:
        columns |= zip(ROPE_COLUMNS, _rope_probabilities(evidence, pairs, found, rope), strict=True)
    reach = np.where(joint[1] > joint[0], (joint[1] - joint[0]) / 2, np.nan)
    least = reach * detectable(1, 1 / -float(ndtri(joint_alpha / 2)))
    return pd.DataFrame(columns | {"joint_low": joint[0], "joint_high": joint[1], "detectable": least})


def with_verdicts(pairs: pd.DataFrame, adjusted: FloatArray, lead: pd.Series, alpha: float) -> pd.DataFrame:
    """Add `p_adjusted` and `better`. A joint interval is widened to zero where the verdict shows no difference."""
    pairs.insert(len(COLUMNS), "p_adjusted", adjusted)
    add_verdicts(pairs, lead, alpha)
    shown, low, high = (each.to_numpy() for each in (pairs["better"].notna(), pairs["joint_low"], pairs["joint_high"]))
    return pairs.assign(
        joint_low=np.where(shown, low, np.minimum(low, 0)), joint_high=np.where(shown, high, np.maximum(high, 0))
    )


def _rope_probabilities(evidence: Evidence, pairs: Pairs, found: Estimates, rope: float) -> FloatArray:
    """That a is better by more than the rope, that the two are within it, and that b is better by more."""
    under, not_over = found.below(-rope), found.below(rope)
    higher, lower = 1 - not_over, under
    better, worse = (higher, lower) if evidence.metric.higher_is_better else (lower, higher)
    return np.where([evidence.identical(a, b) for a, b in pairs], np.nan, [better, not_over - under, worse])
