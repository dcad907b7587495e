"""Cases that defeat the usual bounds: rare confident mistakes, very unequal groups, and a second look."""

from functools import cache
from zlib import crc32

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin

import evalstats as es
from evalstats.core.metrics.table import METRICS
from evalstats.core.outcomes import ModelPredictions, Target
from tests.calibration.fixed_models import draw_test_set
from tests.samples import simulated

POOL_ROWS, POOL_GROUPS, MOST_ROWS = 400_000, 60_000, 20_000
# The share of rows whose class the candidate rules out, with what probability, and the noise between the logits.
SCORED = {
    "confident mistakes": (0.002, 1e-7, 0.1),
    "confident mistakes, unlike models": (0.002, 1e-7, 0.8),
    "hard zeros": (0.0003, 0, 0.1),
    "no confident mistakes": (0, 0, 0.8),
    "a second look": (0, 0, 0.8),
}
# The candidate's error by the size of the group. The baseline's is 5%.
GROUPED = {
    "large groups lose more": lambda sizes: 0.04 + 0.15 * sizes / (sizes + 150),
    "groups over 50 rows lose": lambda sizes: np.where(sizes > 50, 0.15, 0.05),
    "large groups collapse": lambda sizes: 0.03 + 0.7 * sizes / (sizes + 200),
    "only the 1% largest groups lose": lambda sizes: np.where(sizes > 110, 0.5, 0.05),
    "size does not matter": lambda sizes: np.full(len(sizes), 0.06),
}


@cache
def pool(scenario):
    random, groups = np.random.default_rng(crc32(scenario.encode())), None
    if scenario in GROUPED:
        sizes = np.ceil(random.lognormal(1.2, 1.5, POOL_GROUPS)).astype(int)
        groups = np.repeat(np.arange(POOL_GROUPS), sizes)
        truth = random.integers(2, size=len(groups))
        errors = {"old": 0.05, "new": GROUPED[scenario](sizes)[groups]}
        outputs = {name: ModelPredictions(truth ^ (random.random(len(truth)) < each)) for name, each in errors.items()}
    else:
        share, probability, noise = SCORED[scenario]
        old = random.normal(0, 2.5, POOL_ROWS)
        truth = (random.random(POOL_ROWS) < expit(old)).astype(int)
        new = old + random.normal(0, noise, POOL_ROWS)
        new = np.where(random.random(POOL_ROWS) < share, logit(probability) * (2 * truth - 1), new)
        outputs = {
            name: ModelPredictions((odds > 0).astype(int), expit(np.column_stack([-odds, odds])), probabilities=True)
            for name, odds in (("old", old), ("new", new))
        }
    return simulated(Target(np.array([0, 1]), truth, 1), outputs, groups)


@cache
def loss(scenario, metric):
    whole = pool(scenario)
    new, old = (METRICS[metric].formula.overall(whole.target, whole.by_model[name]) for name in ("new", "old"))
    return METRICS[metric].sign * (old - new)


def draw(scenario, size, random):
    """`size` rows, or groups where there are any."""
    whole = pool(scenario)
    return draw_test_set(whole, random, size if whole.keys.group is None else size * whole.row_count / POOL_GROUPS)


def passes(scenario, metric, size, random, room=0.0):
    return bool(es.gate(draw(scenario, size, random), "new", "old", margin={metric: loss(scenario, metric) + room}))


def passes_in_two_looks(scenario, metric, size, random, looks):
    """An inconclusive test set is enlarged once, to the rows that it asks for or else fourfold, up to MOST_ROWS."""
    whole, margin = pool(scenario), {metric: loss(scenario, metric)}
    rows = random.integers(POOL_ROWS, size=size)
    first = es.gate(whole.take(rows), "new", "old", margin=margin, looks=looks[0])
    if first.status != "inconclusive":
        return bool(first)
    needed = min(first.checks["rows_needed"].fillna(4 * size)[0], MOST_ROWS)
    rows = np.append(rows, random.integers(POOL_ROWS, size=needed - size))
    return bool(es.gate(whole.take(rows), "new", "old", margin=margin, looks=looks[1]))


class Column(ClassifierMixin, BaseEstimator):
    """Answers with one feature, so that a run's truth is the pool's."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return X[:, self.column].astype(int)


def misses(scenario, metric, size, random, as_run=False):
    results = draw(scenario, size, random)
    if as_run:
        X = np.column_stack([output.labels for output in results.by_model.values()])
        models = {name: Column(column) for column, name in enumerate(results.by_model)}
        results = es.evaluate(
            models, X, results.target.codes, groups=results.keys.group, strategy=es.KFold(5), progress=False
        )
    pair = es.compare(results, metric=metric, baseline="old").pairs.iloc[0]
    return not pair["ci_low"] <= -METRICS[metric].sign * loss(scenario, metric) <= pair["ci_high"]


RATES = {
    "false passes at the margin": passes,
    "passes, 0.03 inside the margin": lambda *case: passes(*case, room=0.03),
    "non-coverage of compare, one test set": misses,
    "non-coverage of compare, 5-fold": lambda *case: misses(*case, as_run=True),
    "false passes, looks=2 both times": lambda *case: passes_in_two_looks(*case, looks=(2, 2)),
    "false passes, looks=1 then 5": lambda *case: passes_in_two_looks(*case, looks=(1, 5)),
}
_FALSE, _POWER, _MISSES, _RUN_MISSES, _PLANNED, _UNPLANNED = RATES
CASES = [
    *((_FALSE, name, "log_loss", rows, 1000) for name in list(SCORED)[:2] for rows in (1000, 3000, 10_000)),
    *((_FALSE, "hard zeros", "log_loss", rows, 1000) for rows in (5000, 12_000, 30_000)),
    *((_POWER, "no confident mistakes", "log_loss", rows, 200) for rows in (1000, 3000, 5000)),
    *(
        (rate, name, "error", groups, samples)
        for name in list(GROUPED)[:3]
        for rate, samples in ((_FALSE, 2000), (_MISSES, 500), (_RUN_MISSES, 200))
        for groups in (100, 300)
    ),
    *((_POWER, "size does not matter", "error", groups, 200) for groups in (100, 300)),
    *((rate, "a second look", "error", 1000, 5000) for rate in (_PLANNED, _UNPLANNED)),
    *((_FALSE, "only the 1% largest groups lose", "error", groups, 500) for groups in (100, 300, 1000)),
]
