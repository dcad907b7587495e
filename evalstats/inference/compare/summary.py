"""Each model's own score, and the best model: its contenders, and its interval after selection."""

from collections.abc import Mapping
from math import comb, isnan, nan

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from evalstats.core.fitting import ALL_ROWS
from evalstats.core.predictions import Predictions
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.method import Method
from evalstats.stats.cross_validation import no_information_rate, point632, point632_plus
from evalstats.stats.multiplicity import JointErrors, picked_levels

MOST_MODELS_IN_ALL_PAIRS = 300


def summarise(method: Method, joint: JointErrors | None, alpha: float) -> pd.DataFrame:
    evidence, rows = method.evidence, []
    for model, values in evidence.values.items():
        low, high = method.interval(model, alpha)
        spread = values.std(ddof=1) if len(values) > 1 else nan
        rows.append({"mean": evidence.mean(model), "sd": spread, "ci_low": low, "ci_high": high})
    summary = pd.DataFrame(rows, index=pd.Index(evidence.models, name="model"))
    share_of = evidence.metric.traits.share_of
    if evidence.has_refit(ALL_ROWS) and share_of and not evidence.multi_label:
        errors = np.array([_points632(evidence.per_row, model) for model in evidence.models])
        summary[["point632", "point632_plus"]] = errors if share_of == "wrong" else 1 - errors
    picked = picked_interval(method, joint, alpha, (summary["ci_high"] - summary["ci_low"]).to_dict())
    for column, bound in zip(["picked_low", "picked_high"], picked, strict=True):
        summary[column] = np.where(summary.index == evidence.best_first[0], bound, nan)
    return summary


def with_t_intervals(summary: pd.DataFrame, evidence: Evidence, alpha: float, shown: bool) -> pd.DataFrame:
    """Add the textbook's interval, which is not cut to the metric's range. If `shown`, it is each model's own too."""
    sizes = np.array([len(values) for values in evidence.values.values()])
    half_width = stdtrit(sizes - 1, 1 - alpha / 2) * summary["sd"] / np.sqrt(sizes)
    summary = summary.assign(t_low=summary["mean"] - half_width, t_high=summary["mean"] + half_width)
    if shown:
        known = summary["ci_low"].notna() & summary["sd"].notna()  # scores that never vary still get no interval
        summary.loc[known, ["ci_low", "ci_high"]] = summary.loc[known, ["t_low", "t_high"]].to_numpy()
    return summary


def _points632(predictions: Predictions, model: str) -> tuple[float, float]:
    target, on_all_rows = predictions.target, predictions.refits[ALL_ROWS].by_model[model].labels
    assert on_all_rows is not None
    weights = np.ones(len(target.codes)) if target.weights is None else target.weights
    times_tested = np.bincount(predictions.rows, minlength=len(weights))
    wrong = predictions.by_model[model].labels != predictions.truth.codes
    times_wrong, tested = np.bincount(predictions.rows, wrong, len(weights)), times_tested > 0
    out_of_bag = float(np.average(times_wrong[tested] / times_tested[tested], weights=weights[tested]))
    apparent = float(np.average(on_all_rows != target.codes, weights=weights))
    true, predicted = (np.bincount(each, weights, len(target.classes)) for each in (target.codes, on_all_rows))
    chance = no_information_rate(true / weights.sum(), predicted / weights.sum())
    return point632(apparent, out_of_bag), point632_plus(apparent, out_of_bag, chance)


def joint_errors(method: Method) -> JointErrors | None:
    """In the order of `best_first`, which no renaming or reordering changes. None where it is unknown or needless."""
    models = method.evidence.best_first
    if not 2 < len(models) <= MOST_MODELS_IN_ALL_PAIRS or method.name is None:
        return None
    influences = [method.influences(model) for model in models]
    if any(each is None for each in influences):
        return None
    matrix = np.array(influences)
    return JointErrors.of(matrix @ matrix.T) if np.isfinite(matrix).all() else None


def contenders(method: Method, pairs: pd.DataFrame, baseline: str | None, alpha: float) -> list[str]:
    """The best model, and those that the verdicts in `pairs` do not call worse than it or than the baseline."""
    if method.name is None:
        return []
    best, *others = models = method.evidence.best_first
    won = pairs[pairs["better"].isin({best, baseline} - {None})]
    beaten = set(won["a"].where(won["a"] != won["better"], won["b"]))
    if baseline not in (None, best):  # the table lacks the best model's other pairs
        rivals = [model for model in others if model != baseline]
        p_values = [method.difference(best, rival).p_value * comb(len(models), 2) for rival in rivals]
        beaten |= {rival for rival, p in zip(rivals, p_values, strict=True) if p < alpha}
    return [best, *(model for model in others if model not in beaten)]


def picked_interval(
    method: Method, joint: JointErrors | None, alpha: float, widths: Mapping[str, float]
) -> tuple[float, float]:
    """The best model's own interval, widened for its having been picked. `widths` are those of the plain intervals."""
    evidence, best = method.evidence, method.evidence.best_first[0]
    if len(widths) == 1 or isnan(widths[best]):
        return method.interval(best, alpha)
    per_standard_error = -2 * float(ndtri(alpha / 2))
    gaps = [
        abs(evidence.mean(best, model)) * per_standard_error / (np.fmax(widths[best], widths[model]) or 1)
        for model in evidence.best_first
    ]
    worse_end, better_end = picked_levels(joint, gaps, alpha)
    low, high = (worse_end, better_end) if evidence.metric.higher_is_better else (better_end, worse_end)
    return method.interval(best, low)[0], method.interval(best, high)[1]
