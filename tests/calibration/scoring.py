"""How often one cell's intervals miss, how wide they are, and how often its tests find a difference.

There are four truths, and each is a column of misses:

- `mean`: the estimate's mean over all samples, which is what the learning methods give under this design;
- `fitted`: the score on fresh rows of the models that this sample's splits fitted;
- `fresh`: the mean of that over all samples, which differs from `mean` where small test folds bias a metric;
- `full_size`: the score on fresh rows of models fitted on a whole sample, on average over samples.
"""

from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

import evalstats as es
from evalstats.core.metrics.table import find_metric
from evalstats.inference.evidence import TooLittleDataError, gather
from evalstats.inference.methods.cross_validation import SIZE_ALPHA
from evalstats.inference.methods.select import select, suitable_tests
from tests.calibration.cells import DEFAULT
from tests.calibration.learners import EQUAL_PAIR
from tests.calibration.rivals import RIVALS

ALPHA = 0.05
COST = es.Metric("custom", lambda truth, said: np.mean((truth != said) * (1 + 4 * truth)), higher_is_better=False)
OTHER_TESTS = ("guarded_t", "corrected_t", "paired_t", "5x2cv_t", "5x2cv_f")
KEYS = ["metric", "test", "a", "b"]
NUMBERS = ["value", "low", "high", "p", "p_size", "fitted", "full_size"]


def metrics_of(cell, classes):
    """Accuracy mirrors error. The weighted averages are left out; they lie between it and the macro ones."""
    averaged = ["precision", "recall", "f1"] if classes == 2 else ["precision_macro", "recall_macro"]
    return [find_metric(name, [COST]) for name in ["error", *averaged, *cell.metrics.split()]]


def true_scores(sample, metric):
    """By model, its `fitted` and `full_size` scores."""
    if sample.fresh is None:
        return dict.fromkeys(sample.results.models, np.full(2, np.nan))
    values = {model: sample.fresh.values(metric, model) for model in sample.results.models}
    return {model: np.array([np.nanmean(each[:-1]), each[-1]]) for model, each in values.items()}


def intervals(cell, sample, metric):
    """One sample's intervals for each pair, and each model's own, whose `b` is empty."""
    evidence, truths = gather(sample.results, metric), true_scores(sample, metric)
    default = select(evidence)
    others = [kind for kind in suitable_tests(evidence) if kind.name in OTHER_TESTS]
    others = [kind for kind in others if cell.design == DEFAULT or kind.name != default.name]
    tests = {"default": default} | {kind.name: kind(evidence) for kind in others}
    for a, b in combinations(evidence.models, 2):
        for role, test in tests.items():
            estimate = test.difference(a, b)
            bounds = metric.clip_difference(estimate.bounds(ALPHA / 2))
            p_size = test.change_with_size(a, b).p_value if test.name == "half_sample_t" else np.nan
            yield (
                metric.name,
                role,
                a,
                b,
                evidence.mean(a, b),
                *bounds,
                estimate.p_value,
                p_size,
                *(truths[a] - truths[b]),
            )
    for model in evidence.models:
        for role in tests.keys() & {"default", "guarded_t"}:
            bounds = tests[role].interval(model, ALPHA)
            yield metric.name, role, model, "", evidence.mean(model), *bounds, np.nan, np.nan, *truths[model]


def rival_intervals(cell, sample, random):
    """For the differences in error."""
    X, y = sample.features, sample.results.target.codes
    pairs, truths = list(combinations(sample.results.models, 2)), true_scores(sample, find_metric("error"))

    def losses(trains, tests):
        found = cell.probabilities(X, y, trains, X, tests)
        wrong = {model: (each.argmax(axis=2) != y[tests]).astype(float) for model, each in found.items()}
        return np.array([wrong[a] - wrong[b] for a, b in pairs])

    for name, rival in RIVALS.items():
        for (a, b), value, error in zip(pairs, *rival(losses, cell.rows, random), strict=True):
            reach, p = -ndtri(ALPHA / 2) * error, 2 * ndtr(-abs(value) / max(error, 1e-12))
            yield (
                "error",
                name,
                a,
                b,
                value,
                value - reach,
                value + reach,
                p,
                np.nan,
                np.nan,
                (truths[a] - truths[b])[1],
            )


def score(cell, samples, metrics=None):
    """A row per metric, test and pair, from this many samples of the cell."""
    rows = []
    for number in range(samples):
        sample = cell.sample(number)
        metrics = metrics or metrics_of(cell, len(sample.results.target.classes))
        for metric in metrics:
            with suppress(TooLittleDataError):  # the user gets an error here, not an interval
                rows += intervals(cell, sample, metric)
        if cell.rivals:
            rows += rival_intervals(cell, sample, np.random.default_rng(number))
    by_name, records = {metric.name: metric for metric in metrics}, []
    for keys, part in pd.DataFrame(rows, columns=KEYS + NUMBERS).groupby(KEYS, sort=False):
        name, _, a, b = keys
        known = cell.known_truth(by_name[name], a) - (cell.known_truth(by_name[name], b) if b else 0)
        records.append(dict(zip(KEYS, keys, strict=True)) | _rates(part, known, (a, b) == EQUAL_PAIR))
    return pd.DataFrame(records).assign(design=cell.design, population=cell.population, rows=cell.rows)


def _rates(part, known, equal):
    value, low, high, p, p_size, fitted, _ = part[NUMBERS].to_numpy().T
    found, spread = p < ALPHA, value.std(ddof=1)
    if np.isnan(known):
        truths = {"mean": value.mean(), "fresh": part["fitted"].mean(), "full_size": part["full_size"].mean()}
        truths = (dict.fromkeys(truths, 0) if equal else truths) | {"fitted": fitted}
    else:
        truths = {"fitted": known}
    rates = {"samples": len(part)}
    for name, truth in truths.items():
        if not np.isnan(truth).all():
            missed = (truth < low - 1e-12) | (truth > high + 1e-12) | (found & np.isnan(low))
            rates[f"miss_{name}"] = missed.mean()
            rates[f"wrong_{name}"] = np.mean(found & (value * truth <= 0))
    return rates | {
        "width": np.nanmean(high - low) / (2 * 1.96 * spread) if spread > 1e-9 else np.nan,
        "false_alarms": found.mean() if equal else np.nan,
        "power": np.nan if equal else np.mean(found & (value * truths.get("mean", known) > 0)),
        "size_findings": np.nan if np.isnan(p_size).all() else np.mean(p_size < SIZE_ALPHA),
    }
