"""How often the gate errs when the candidate is exactly at the threshold, and whether rows_needed is enough."""

from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit

import evalstats as es
from evalstats.core.metrics.table import METRICS
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.inference.gate.check import next_looks
from tests.calibration import hard_cases
from tests.calibration.fixed_models import POOL_ROWS, draw_test_set
from tests.calibration.store import code_fingerprint, kept
from tests.samples import simulated

RESULTS = Path(__file__).with_name("gate_results.csv")
SAMPLES, SLICES = 2000, 20
# The share of positives, how far the baseline and the candidate hold the classes apart, and the rows per group.
SCENARIOS = {
    "common errors": (0.5, 0.9, 0.85, 1),
    "rare errors": (0.5, 2.2, 2.0, 1),
    "rare class": (0.1, 1.3, 1.2, 1),
    "grouped rows": (0.5, 1.2, 1.1, 5),
    "almost never disagree": (0.5, 2.2, None, 1),
}


@cache
def pool(scenario):
    share, old_gap, new_gap, size = SCENARIOS[scenario]
    random = np.random.default_rng(crc32(scenario.encode()))
    groups = np.arange(POOL_ROWS) // size
    truth = (random.random(POOL_ROWS) < share).astype(int)[groups]

    def noise():
        return (random.normal(size=POOL_ROWS) + random.normal(size=POOL_ROWS)[groups]) / 2**0.5

    shared = noise()
    old = old_gap * (2 * truth - 1) + shared
    if new_gap is None:  # the candidate turns one answer in a hundred around
        new = np.where(random.random(POOL_ROWS) < 0.01, -old, old)
    else:
        new = new_gap * (2 * truth - 1) + 0.8 * shared + 0.6 * noise()
    outputs = {
        name: ModelPredictions((logit > 0).astype(int), expit(np.column_stack([-logit, logit])), probabilities=True)
        for name, logit in (("old", old), ("new", new))
    }
    target = Target(np.array([0, 1]), truth, 1)
    return simulated(target, outputs, groups if size > 1 else None)


def gain(predictions, metric):
    new, old = (
        METRICS[metric].formula.overall(predictions.target, predictions.by_model[name]) for name in ("new", "old")
    )
    return METRICS[metric].sign * (new - old)


def draws(scenario, rows, samples):
    random = np.random.default_rng([crc32(scenario.encode()), rows])
    return (draw_test_set(pool(scenario), random, rows) for _ in range(samples))


def false_passes(scenario, metric, rows, samples=SAMPLES):
    margin = -gain(pool(scenario), metric)
    outcomes = [
        (bool(es.gate(sample, "new", "old", margin={metric: margin})), gain(sample, metric) >= 0)
        for sample in draws(scenario, rows, samples)
    ]
    return _record("false passes", scenario, metric, rows, outcomes)


def false_failures(scenario, metric, rows, samples=SAMPLES):
    """Every slice is exactly at the threshold too. The plain rule fails when any slice scores less."""
    margin, outcomes = -gain(pool(scenario), metric), []
    for sample in draws(scenario, rows, samples):
        sliced = replace(sample, kept={"slice": pd.Categorical(np.arange(rows) % SLICES)})
        decision = es.gate(sliced, "new", "old", margin={metric: margin}, by="slice")
        outcomes.append((decision.status == "fail", (decision.checks["gain"] < 0).any()))
    return _record("false failures", scenario, metric, rows, outcomes)


def power_at_rows_needed(scenario, metric, rows, samples=SAMPLES):
    """Each inconclusive test set is followed by two of the size that it asked for: one drawn from itself, so that
    the observed gain holds, and a fresh one from the population, where the right outcome is a pass."""
    margin, outcomes = 0.015 - gain(pool(scenario), metric), []
    random = np.random.default_rng(rows)
    judge = partial(es.gate, candidate="new", baseline="old", margin={metric: margin})
    for sample in draws(scenario, rows, samples):
        needed = judge(sample).checks["rows_needed"][0]
        if pd.notna(needed) and needed <= 50_000:
            again, fresh = (
                judge(draw_test_set(each, random, needed), looks=next_looks(1)) for each in (sample, pool(scenario))
            )
            outcomes.append((again.status == ("pass" if gain(sample, metric) > -margin else "fail"), bool(fresh)))
    return _record("decided at rows_needed", scenario, metric, rows, outcomes)


def hard_case(rate, scenario, metric, size, samples=SAMPLES):
    """One of the rates in `hard_cases`, for `size` rows or groups."""
    random = np.random.default_rng([crc32(scenario.encode()), size])
    outcomes = [(hard_cases.RATES[rate](scenario, metric, size, random), np.nan) for _ in range(samples)]
    return _record(rate, scenario, metric, size, outcomes)


def _record(question, scenario, metric, rows, outcomes):
    ours, plain = np.mean(outcomes, axis=0)
    keys = {"question": question, "scenario": scenario, "metric": metric, "rows": rows}
    return keys | {"samples": len(outcomes), "gate": ours, "plain": plain}


_METRICS = ("error", "f1_macro", "roc_auc")
TASKS = [
    *product([false_passes], SCENARIOS, _METRICS, (100, 1000, 10_000), (SAMPLES,)),
    *product([false_failures], ("common errors", "rare errors"), _METRICS, (4000,), (1000,)),
    *product([power_at_rows_needed], ("common errors", "rare errors"), _METRICS, (200,), (1000,)),
    *((hard_case, *case) for case in hard_cases.CASES),
]


def _answer(question, *case):
    return kept((question.__name__, case, code_fingerprint()), lambda: question(*case))


def main(samples=None):
    found = Parallel()(delayed(_answer)(*task, samples or usual) for *task, usual in TASKS)
    pd.DataFrame(found).to_csv(RESULTS, index=False, float_format="%.4g")
