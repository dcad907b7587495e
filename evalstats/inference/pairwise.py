"""The table of pairs: each difference with its interval, p-value and verdict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from evalstats.inference.methods.corrected_t import CorrectedT
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.paired_t import PairedT
from evalstats.inference.pairs import ROPE_COLUMNS, add_verdicts
from evalstats.stats.estimate import UNTESTED, rope_probabilities
from evalstats.stats.sample_size import detectable

COLUMNS = ["a", "b", "difference", "ci_low", "ci_high", "statistic", "df", "p_value"]


def tested_pairs(
    method: Method, pairs: Sequence[tuple[str, str]], alpha: float, joint_alpha: float, rope: float | None = None
) -> pd.DataFrame:
    """Without verdicts. `joint_alpha` is the error rate at which one interval counts as one of its family."""
    records = [_pair(method, a, b, alpha, joint_alpha, rope) for a, b in pairs]
    table = (
        pd.DataFrame(records) if records else pd.DataFrame(columns=[*COLUMNS, "joint_low", "joint_high"], dtype=float)
    )
    reach = ((table["joint_high"] - table["joint_low"]) / 2).where(lambda reach: reach > 0)
    return table.assign(detectable=detectable(reach, reach / -ndtri(joint_alpha / 2)))


def with_verdicts(pairs: pd.DataFrame, adjusted: np.ndarray, lead: pd.Series, alpha: float) -> pd.DataFrame:
    """Add `p_adjusted` and `better`. A joint interval is widened to zero where the verdict shows no difference."""
    pairs.insert(len(COLUMNS), "p_adjusted", adjusted)
    add_verdicts(pairs, lead, alpha)
    shown = pairs["better"].notna()
    return pairs.assign(
        joint_low=pairs["joint_low"].where(shown, pairs["joint_low"].clip(upper=0)),
        joint_high=pairs["joint_high"].where(shown, pairs["joint_high"].clip(lower=0)),
    )


def _pair(method: Method, a: str, b: str, alpha: float, joint_alpha: float, rope: float | None) -> dict[str, object]:
    evidence, estimate = method.evidence, method.difference(a, b)
    low, high = evidence.metric.clip_difference(estimate.bounds(alpha / 2))
    values = [a, b, evidence.mean(a, b), low, high, estimate.statistic, estimate.df, estimate.p_value]
    record = dict(zip(COLUMNS, values, strict=True))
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
    if joint_alpha < alpha:
        low, high = evidence.metric.clip_difference(estimate.bounds(joint_alpha / 2))
    return record | {"joint_low": low, "joint_high": high}
