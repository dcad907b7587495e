"""How each test reads the evidence. With b=None, each estimates one model's own score."""

from typing import Any

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.inference.evidence import Evidence
from evalstats.stats import five_by_two, row_level, t_tests
from evalstats.stats.delong import delong as delong_estimate
from evalstats.stats.estimate import Estimate, StudentT, Widest
from evalstats.stats.mcnemar import McNemar
from evalstats.stats.unequal_groups import unseen_group_variance


def paired_t(evidence: Evidence, a: str, b: str | None) -> StudentT:
    return t_tests.paired_t(*_series(evidence, a, b))


def corrected_t(evidence: Evidence, a: str, b: str | None) -> StudentT:
    assert evidence.test_train_ratio is not None
    first, second = _series(evidence, a, b)
    ratio = 1 / (len(first) - 1) if evidence.pooled else evidence.test_train_ratio
    return t_tests.corrected_t(first, second, ratio)


def welch_t(evidence: Evidence, a: str, b: str) -> StudentT:
    return t_tests.welch_t(evidence.values[a], evidence.values[b])


def five_by_two_t(evidence: Evidence, a: str, b: str) -> StudentT:
    return five_by_two.five_by_two_t(*_series(evidence, a, b))


def five_by_two_f(evidence: Evidence, a: str, b: str) -> StudentT:
    return five_by_two.five_by_two_f(*_series(evidence, a, b))


def guarded_t(evidence: Evidence, a: str, b: str) -> Estimate:
    return Widest(by_rows(evidence, a, b), corrected_t(evidence, a, b))


def by_rows(evidence: Evidence, a: str, b: str | None) -> StudentT:
    assert evidence.test_train_ratio is not None
    value, weight = mean(evidence, a, b), evidence.fold_weight * (row_level.OWN_FOLD_FACTOR if b is None else 1)
    values, ratio, gap = np.subtract(*_series(evidence, a, b)), evidence.test_train_ratio, 0.0
    shifts, scatter = (_difference(evidence, part, a, b) for part in ("shifts", "scatter"))
    five_folds = _difference(evidence, "five_fold", a, b)
    if five_folds is not None:
        # Leave-one-out's training sets barely differ. The extra run shows what training does, and pooling's bias.
        values, ratio = five_folds[~np.isnan(five_folds)], 1 / 4
        gap = value - float(values.mean())
    training = row_level.from_training(values, shifts, scatter, ratio, weight) + gap**2
    training += _unseen_groups(evidence, a, b)
    return row_level.row_level(value, influence(evidence, a, b), step(evidence, a, b), training)


def mcnemar(evidence: Evidence, a: str, b: str) -> McNemar:
    only_a, only_b = only_wrong(evidence, a, b)
    counts = (only_a, only_b) if evidence.metric.kind == "error" else (only_b, only_a)
    return McNemar(*counts, rows=evidence.rows or 0)


def delong(evidence: Evidence, a: str, b: str | None) -> Widest:
    assert evidence.trial is not None
    classes = np.empty(evidence.trial.unit_count, dtype=int)
    classes[evidence.trial.units] = evidence.trial.target.codes
    floor = row_level.FEWEST_STEPS * step(evidence, a, b)
    return delong_estimate(mean(evidence, a, b), influence(evidence, a, b), classes, floor)


def paired_bootstrap(evidence: Evidence, a: str, b: str | None) -> StudentT:
    moves = influence(evidence, a, b)
    resamples = _difference(evidence, "resamples", a, b)
    variance = moves @ moves * (1 - 1 / len(moves)) if resamples is None else np.nanvar(resamples, ddof=1)
    variance += _unseen_groups(evidence, a, b)
    return row_level.fixed_models(mean(evidence, a, b), float(variance), moves, step(evidence, a, b))


def mean(evidence: Evidence, a: str, b: str | None) -> float:
    return float(evidence.values[a].mean() - (0 if b is None else evidence.values[b].mean()))


def identical(evidence: Evidence, a: str, b: str) -> bool:
    """The same scores, and no rows to show on how much the models agree. One may be a copy of the other."""
    return evidence.trial is None and t_tests.same_scores(evidence.values[a], evidence.values[b])


def influence(evidence: Evidence, a: str, b: str | None) -> FloatArray:
    return _difference(evidence, "influence", a, b)


def step(evidence: Evidence, a: str, b: str | None) -> float:
    return max(each.step * each.together for each in (evidence.measured[a], evidence.measured[b or a]))


def wrong(evidence: Evidence, model: str) -> BoolArray:
    assert evidence.trial is not None
    return np.asarray(evidence.trial.outputs[model].labels != evidence.trial.target.codes)


def only_wrong(evidence: Evidence, a: str, b: str) -> tuple[int, int]:
    """The rows that only a gets wrong, and those that only b does."""
    first, second = wrong(evidence, a), wrong(evidence, b)
    return int(np.count_nonzero(first & ~second)), int(np.count_nonzero(second & ~first))


def _unseen_groups(evidence: Evidence, a: str, b: str | None) -> float:
    if evidence.trial is None or not evidence.trial.grouped:
        return 0.0
    return unseen_group_variance(influence(evidence, a, b), np.bincount(evidence.trial.units).astype(float))


def _difference(evidence: Evidence, part: str, a: str, b: str | None) -> Any:
    """Of one array of the models' measurements, or None where they lack it."""
    own = getattr(evidence.measured[a], part)
    return own if own is None or b is None else own - getattr(evidence.measured[b], part)


def _series(evidence: Evidence, a: str, b: str | None) -> tuple[FloatArray, FloatArray]:
    own = evidence.series[a]
    return own, np.zeros(len(own)) if b is None else evidence.series[b]
