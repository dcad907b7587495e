"""Tables of pairs: each difference with its interval and verdict, and which way round a reader should see it."""

from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import ndtri

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.method import Method, Pairs
from evalstats.inference.methods.textbook import CorrectedT, PairedT
from evalstats.stats.estimate import Estimates
from evalstats.stats.sample_size import detectable

ROPE_COLUMNS = ["p_a_better", "p_equivalent", "p_b_better"]
# When a and b change places, some columns do too, some change their sign, and some become 1 less themselves.
_MIRRORED = [
    ("a", "b"),
    ("ci_low", "ci_high"),
    ("joint_low", "joint_high"),
    ("improvement_low", "improvement_high"),
    ("mean_a", "mean_b"),
    ("low_a", "low_b"),
    ("high_a", "high_b"),
    ("wins", "losses"),
    ("p_a_better", "p_b_better"),
    ("only_a_wrong", "only_b_wrong"),
]
_SIGNED = ["difference", "ci_low", "ci_high", "joint_low", "joint_high", "t_paired"]
_COMPLEMENTED = ["p_improvement", "improvement_low", "improvement_high"]
COLUMNS = ["a", "b", "difference", "ci_low", "ci_high", "statistic", "df", "p_value"]


class Pairwise(Protocol):
    """A comparison or a ranking."""

    @property
    def pairs(self) -> pd.DataFrame: ...
    @property
    def order(self) -> list[str]: ...
    @property
    def baseline(self) -> str | None: ...
    @property
    def correction(self) -> str: ...


def add_verdicts(pairs: pd.DataFrame, lead: FloatArray | pd.Series, alpha: float) -> None:
    """Add `better`, and with a rope `equivalent`. `lead` is positive where a is ahead."""
    significant = (pairs["p_adjusted"] < alpha) & (lead != 0)
    winners = np.where(significant, np.where(lead > 0, pairs["a"], pairs["b"]), np.array(None))
    pairs.insert(list(pairs).index("p_adjusted") + 1, "better", pd.Series(winners, pairs.index, dtype=object))
    if "p_equivalent" in pairs:
        pairs["equivalent"] = pairs["p_equivalent"] >= 1 - alpha


def turned(result: Pairwise, table: pd.DataFrame) -> pd.DataFrame:
    """A table of pairs with the model that leads overall as `a`; a baseline stays `b`."""
    first, second = _places(result, table)
    turn = (first > second) & (result.baseline is None)
    if not turn.any():
        return table.copy()
    columns = {name: column.to_numpy() for name, column in table.items()}
    for one, other in _MIRRORED:
        if one in columns:
            ours, theirs = columns[one], columns[other]
            columns[one], columns[other] = np.where(turn, theirs, ours), np.where(turn, ours, theirs)
    for name in columns.keys() & _SIGNED:
        columns[name] = np.where(turn, -columns[name], columns[name])
    for name in columns.keys() & _COMPLEMENTED:
        columns[name] = np.where(turn, 1 - columns[name], columns[name])
    return pd.DataFrame(columns | {"better": table["better"]}, table.index)


def oriented(result: Pairwise, table: pd.DataFrame | None = None) -> pd.DataFrame:
    """The result's pairs, or some of them, turned and with the best models first."""
    pairs = turned(result, result.pairs if table is None else table)
    first, second = _places(result, pairs)
    return pairs.iloc[np.lexsort((second, first))].reset_index(drop=True)


def leading(result: Pairwise) -> pd.DataFrame:
    """The pairs that answer the question: each model against the best one, or against the baseline."""
    pairs, best = result.pairs, result.order[0]
    return oriented(
        result, pairs if result.baseline is not None else pairs[(pairs["a"] == best) | (pairs["b"] == best)]
    )


def is_equivalent(pairs: pd.DataFrame) -> pd.Series:
    return pairs["equivalent"].astype(bool) if "equivalent" in pairs else pd.Series(False, pairs.index)


def is_adjusted(result: Pairwise) -> bool:
    return len(result.pairs) > 1 and result.correction != "none"


def with_gains(pairs: pd.DataFrame, sign: int) -> pd.DataFrame:
    """Add `gain`, `low` and `high`: the difference and its interval, positive where `a` is better.

    Where that interval is clear of zero and the difference is still not significant, they are the joint interval,
    and `joint` is true.
    """
    joint = pairs["better"].isna() & ((pairs["ci_low"] > 0) | (pairs["ci_high"] < 0))
    low, high = pairs["ci_low"].mask(joint, pairs["joint_low"]), pairs["ci_high"].mask(joint, pairs["joint_high"])
    if sign > 0:
        return pairs.assign(gain=pairs["difference"], low=low, high=high, joint=joint)
    return pairs.assign(gain=-pairs["difference"], low=-high, high=-low, joint=joint)


def _places(result: Pairwise, pairs: pd.DataFrame) -> tuple[IntArray, IntArray]:
    """Where each pair's a and b stand in the order of the models."""
    order = pd.Index(result.order)
    return order.get_indexer(pairs["a"]), order.get_indexer(pairs["b"])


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
    columns |= method.columns(pairs)
    if rope is not None:
        columns |= zip(ROPE_COLUMNS, _rope_probabilities(evidence, pairs, found, rope), strict=True)
    half_width = np.where(joint[1] > joint[0], (joint[1] - joint[0]) / 2, np.nan)
    least = half_width * detectable(1, 1 / -float(ndtri(joint_alpha / 2)))
    return pd.DataFrame(columns | {"joint_low": joint[0], "joint_high": joint[1], "detectable": least})


def with_verdicts(pairs: pd.DataFrame, adjusted: FloatArray, lead: pd.Series, alpha: float) -> pd.DataFrame:
    """Add `p_adjusted` and `better`. A joint interval is widened to zero where the difference is not significant."""
    pairs.insert(len(COLUMNS), "p_adjusted", adjusted)
    add_verdicts(pairs, lead, alpha)
    significant, low, high = (
        each.to_numpy() for each in (pairs["better"].notna(), pairs["joint_low"], pairs["joint_high"])
    )
    return pairs.assign(
        joint_low=np.where(significant, low, np.minimum(low, 0)),
        joint_high=np.where(significant, high, np.maximum(high, 0)),
    )


def _rope_probabilities(evidence: Evidence, pairs: Pairs, found: Estimates, rope: float) -> FloatArray:
    """That a is better by more than the rope, that the two are within it, and that b is better by more."""
    under, not_over = found.below(-rope), found.below(rope)
    higher, lower = 1 - not_over, under
    better, worse = (higher, lower) if evidence.metric.higher_is_better else (lower, higher)
    return np.where([evidence.identical(a, b) for a, b in pairs], np.nan, [better, not_over - under, worse])
