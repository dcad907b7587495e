"""Use a closed form for leave-one-out where one applies and a few real fits agree with it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from evalstats.core.errors import counted
from evalstats.core.outcomes import ModelPredictions
from evalstats.running.collector import FitCollector
from evalstats.running.data import Data
from evalstats.running.exact import knn, lda, naive_bayes, ridge
from evalstats.running.exact.sample import LeftOut, Sample, margin
from evalstats.running.fitting import Fit, Job
from evalstats.running.isolation import isolated

CLOSED_FORMS: dict[type, Callable[[Any, Sample], LeftOut | None]] = {
    KNeighborsClassifier: knn.leave_one_out,
    LinearDiscriminantAnalysis: lda.leave_one_out,
    RidgeClassifier: ridge.leave_one_out,
    GaussianNB: naive_bayes.leave_one_out,
}
SAME_SCORE = 1e-7
FARTHEST_MEAN = 1e5  # in standard deviations; beyond it, scikit-learn's own rounding shows


def fill_left_out(job: Job, collector: FitCollector) -> None:
    """Enter the leave-one-out fits that a closed form gives. The others stay missing."""
    *before, classifier = (step.estimator for step in job.learners[collector.model].steps)
    scaled = len(before) == 1 and type(before[0]) is StandardScaler and before[0].with_mean and before[0].with_std
    if job.plan.design.kind != "loo" or job.data.groups is not None or type(classifier) not in CLOSED_FORMS:
        return
    if job.learners[collector.model].whole.arguments:
        return
    if (before and not scaled) or (sample := _sample(job.data, scaled)) is None:
        return

    def refit(row: int) -> Fit:
        (fit,) = job.run((row, (collector.model,)))
        collector.add(fit)
        return fit

    checks = [refit(0)]  # first, since it reports bad parameters in scikit-learn's words
    with isolated(), np.errstate(all="ignore"):
        found = CLOSED_FORMS[type(classifier)](classifier, sample)
        if found is None:
            return
        sure = ~(found.unsure | sample.fragile) & np.isfinite(found.scores).all(axis=1)
    if not len(rows := np.flatnonzero(sure)):
        return
    closest_call, farthest_out = margin(found.scores[rows]).argmin(), np.abs(sample.X[rows]).max(axis=1).argmax()
    checks += [refit(row) for row in sorted({int(rows[i]) for i in (closest_call, farthest_out, -1)} - {0})]
    checks = [fit for fit in checks if sure[fit.number]]
    output = ModelPredictions(found.scores.argmax(axis=1), found.scores, found.probabilities, found.decision_values)
    if checks and all(_agrees(fit, output) for fit in checks):
        words = f"leave-one-out in closed form for {len(rows):,} of {len(sure):,} rows"
        collector.add_left_out(output, sure, f"{words}, checked by {counted(len(checks), 'real fit')}")


def _sample(data: Data, scaled: bool) -> Sample | None:
    """The features, if they are dense, finite numbers that scikit-learn computes with in double precision."""
    if not isinstance(data.X, np.ndarray | pd.DataFrame) or data.features is None:
        return None
    types = set(data.X.dtypes) if isinstance(data.X, pd.DataFrame) else {data.X.dtype}
    if not all(isinstance(each, np.dtype) and (each == np.float64 or each.kind in "iu") for each in types):
        return None
    X = np.asarray(data.X, dtype=float)
    if not np.isfinite(X).all() or not (varies := (X[0] != X).any(axis=0)).any():
        return None
    X, constants = X[:, varies], X[0, ~varies]
    means, spreads = X.mean(axis=0), X.std(axis=0)
    if (np.abs(means) >= FARTHEST_MEAN * spreads).any() or (np.abs(constants) > FARTHEST_MEAN * spreads.max()).any():
        return None
    return Sample(X - means, means, constants, data.target.codes, scaled)


def _agrees(fit: Fit, output: ModelPredictions) -> bool:
    real, ours = fit.output, output.take(slice(fit.number, fit.number + 1))
    for one, other in ((real.scores, ours.scores), (real.decision_values, ours.decision_values)):
        if one is None or other is None:
            if one is not other:
                return False
        elif not np.allclose(one, other, rtol=SAME_SCORE, atol=SAME_SCORE):
            return False
    return bool(real.labels == ours.labels) and not fit.warnings
