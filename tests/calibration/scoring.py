"""How often one cell's intervals cover the truth, how wide they are, and how often its tests find a difference.

There are four truths, and each has a column of coverage:

- `mean`: the estimate's mean over all samples, which is what the learning methods give under this design;
- `fitted`: the score on fresh rows of the models that this sample's splits fitted;
- `fresh`: the mean of that over all samples, which differs from `mean` where small test folds bias a metric;
- `full_size`: the score on fresh rows of models fitted on a whole sample, on average over samples.

The columns `strict`, `lower` and `upper` are against the truth that the design's default test claims. A sample without
an interval is never covered.
"""

from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

import evalstats as es
from evalstats.core.metrics.table import find_metric
from evalstats.inference.evidence import TooLittleDataError, gather
from evalstats.inference.methods.cross_validation import SIZE_ALPHA, HalfSampleT
from evalstats.inference.methods.select import select, suitable_tests
from evalstats.stats.estimate import StudentT, Variance
from tests.calibration.cells import DEFAULT
from tests.calibration.learners import EQUAL_PAIR, ORDINARY
from tests.calibration.rivals import RIVALS, FirstHalfSampleT

ALPHA, STRICT_ALPHA = 0.05, 0.005
# The second level is what Holm's correction asks of the first of ten pairs. The third gives the one-sided bounds.
LEVELS = (ALPHA, STRICT_ALPHA, 2 * ALPHA)
COST = es.Metric("custom", lambda truth, said: np.mean((truth != said) * (1 + 4 * truth)), higher_is_better=False)
OTHER_TESTS = ("guarded_t", "corrected_t", "paired_t", "5x2cv_t", "5x2cv_f")
KEYS = ["metric", "test", "a", "b"]
BOUNDS = ["low", "high", "strict_low", "strict_high", "lower", "upper"]
NUMBERS = ["value", *BOUNDS, "p", "p_size", "fitted", "full_size"]
ROUNDING = 1e-12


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


def _bounds(estimate, metric):
    return [bound for alpha in LEVELS for bound in metric.clip_difference(estimate.bounds(alpha / 2))]


def intervals(cell, sample, metric):
    """One sample's intervals for each pair, and each model's own, whose `b` is empty."""
    evidence, truths = gather(sample.results, metric), true_scores(sample, metric)
    default = select(evidence)
    others = [kind for kind in suitable_tests(evidence) if kind.name in OTHER_TESTS]
    others = [kind for kind in others if cell.design == DEFAULT or kind.name != default.name]
    tests = {"default": default} | {kind.name: kind(evidence) for kind in others}
    has_halves = isinstance(default, HalfSampleT)
    if cell.design == DEFAULT:
        tests["version_1"] = FirstHalfSampleT(default) if has_halves else default
    for a, b in combinations(evidence.models, 2):
        value, truth = evidence.mean(a, b), truths[a] - truths[b]
        for role, test in tests.items():
            estimate = test.difference(a, b)
            p_size = default.change_with_size(a, b).p_value if has_halves and role == "default" else np.nan
            yield metric.name, role, a, b, value, *_bounds(estimate, metric), estimate.p_value, p_size, *truth
    for model in evidence.models:
        for role in ["default", *tests.keys() & {"guarded_t"}]:
            bounds = *tests[role].interval(model, ALPHA), *[np.nan] * 4
            yield metric.name, role, model, "", evidence.mean(model), *bounds, np.nan, np.nan, *truths[model]


def rival_intervals(cell, sample, random):
    """For the differences in error."""
    X, y, metric = sample.features, sample.results.target.codes, find_metric("error")
    pairs, truths = list(combinations(sample.results.models, 2)), true_scores(sample, metric)

    def losses(trains, tests):
        found = cell.probabilities(X, y, trains, X, tests)
        wrong = {model: (each.argmax(axis=2) != y[tests]).astype(float) for model, each in found.items()}
        return np.array([wrong[a] - wrong[b] for a, b in pairs])

    for name, rival in RIVALS.items():
        for (a, b), value, error in zip(pairs, *rival(losses, cell.rows, random), strict=True):
            estimate, full_size = StudentT(value, Variance(error**2), np.inf, ROUNDING), (truths[a] - truths[b])[1]
            yield "error", name, a, b, value, *_bounds(estimate, metric), estimate.p_value, np.nan, np.nan, full_size


def all_intervals(cell, metrics=None):
    """A row per sample, metric, test and pair, with the truth where it is `known`."""
    rows = []
    for number in range(cell.samples):
        sample = cell.sample(number)
        metrics = metrics or metrics_of(cell, len(sample.results.target.classes))
        for metric in metrics:
            with suppress(TooLittleDataError):  # the user gets an error here, and `rates` misses the row
                rows += intervals(cell, sample, metric)
        if cell.rivals:
            rows += rival_intervals(cell, sample, np.random.default_rng(number))
    known = {
        (metric.name, model): cell.known_truth(metric, model) for metric in metrics for model in sample.results.models
    }
    truths = [known[name, a] - known.get((name, b), 0) for name, _, a, b, *_ in rows]
    return pd.DataFrame(rows, columns=KEYS + NUMBERS).assign(known=truths)


def rates(cell, found):
    """A row per metric, test and pair, from `all_intervals`."""
    records = [
        dict(zip(KEYS, (metric, test, a, b), strict=True))
        | {"kind": "own" if not b else "ordinary" if {a, b} <= ORDINARY.keys() else "hard"}
        | _rates(cell, part, (a, b) == EQUAL_PAIR, own=not b)
        for (metric, test, a, b), part in found.groupby(KEYS, sort=False)
    ]
    return pd.DataFrame(records).assign(design=cell.design, population=cell.population, rows=cell.rows)


def score(cell, metrics=None):
    return rates(cell, all_intervals(cell, metrics))


def _rates(cell, part, equal, own):
    value, low, high, strict_low, strict_high, lower, upper, p, p_size, fitted, _ = part[NUMBERS].to_numpy().T
    known, spread = part["known"].iloc[0], value.std(ddof=1)
    if np.isnan(known):
        truths = {"mean": value.mean(), "fresh": part["fitted"].mean(), "full_size": part["full_size"].mean()}
        truths = (dict.fromkeys(truths, 0) if equal else truths) | {"fitted": fitted}
    else:
        truths = {"fitted": known}

    def share(events):
        return np.sum(events) / cell.samples

    def covered(truth, low=-np.inf, high=np.inf):
        return share((low - ROUNDING <= truth) & (truth <= high + ROUNDING))

    gap, claimed = truths.get("mean", known), truths["mean" if cell.design == DEFAULT else "fitted"]
    rates = {"samples": cell.samples, "no_interval": 1 - share(~np.isnan(low))}
    for name, truth in truths.items():
        if not np.isnan(truth).all():
            rates[name] = covered(truth, low, high)
    if not own:
        # The bounds are on the lead of the model with the truly higher value, whichever way round the pair is named.
        sides = covered(claimed, low=lower), covered(claimed, high=upper)
        rates |= dict(zip(("lower", "upper"), sides if gap >= 0 else sides[::-1], strict=True))
        rates |= {
            "strict": covered(claimed, strict_low, strict_high),
            "wrong_winner": share((p < ALPHA) & (value * claimed <= 0)),
            "false_alarms": share(p < ALPHA) if equal else np.nan,
            "power": np.nan if equal else share((p < ALPHA) & (value * gap > 0)),
            "size_findings": np.nan if np.isnan(p_size).all() else share(p_size < SIZE_ALPHA),
        }
    ideal = -2 * ndtri(ALPHA / 2) * spread
    return rates | {"width": pd.Series(high - low).mean() / ideal if spread > 1e-9 else np.nan}
