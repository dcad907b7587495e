"""Each model on its own: mean, spread and interval."""

from math import nan

import numpy as np
import pandas as pd

from evalstats.core.fitting import ALL_ROWS
from evalstats.core.predictions import Predictions
from evalstats.inference.best import picked_interval
from evalstats.inference.methods.method import Method
from evalstats.stats.point632 import no_information_rate, point632, point632_plus
from evalstats.stats.simultaneous import Luck


def summarise(method: Method, luck: Luck | None, alpha: float) -> pd.DataFrame:
    evidence, rows = method.evidence, []
    for model, values in evidence.values.items():
        low, high = method.interval(model, alpha)
        spread = values.std(ddof=1) if len(values) > 1 else nan
        rows.append({"mean": evidence.mean(model), "sd": spread, "ci_low": low, "ci_high": high})
    summary = pd.DataFrame(rows, index=pd.Index(evidence.models, name="model"))
    share_of = evidence.metric.traits.share_of
    if evidence.has_refit(ALL_ROWS) and share_of:
        errors = np.array([_points632(evidence.per_row, model) for model in evidence.models])
        summary[["point632", "point632_plus"]] = errors if share_of == "wrong" else 1 - errors
    picked = picked_interval(method, luck, alpha, (summary["ci_high"] - summary["ci_low"]).to_dict())
    for column, bound in zip(["picked_low", "picked_high"], picked, strict=True):
        summary[column] = np.where(summary.index == evidence.best_first[0], bound, nan)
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
