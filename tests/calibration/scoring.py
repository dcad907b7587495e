"""How often one cell's intervals miss, how wide they are, and how often its tests find a difference."""

from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd

import evalstats as es
from evalstats.core.metrics.table import METRICS
from evalstats.inference.evidence import TooLittleDataError, gather
from evalstats.inference.methods import METHODS, default_method
from tests.calibration.cells import EQUAL_PAIR

ALPHA = 0.05
COST = es.Metric("custom", lambda truth, said: np.mean((truth != said) * (1 + 4 * truth)), higher_is_better=False)
RIVALS = ("paired_t", "corrected_t", "5x2cv_t", "5x2cv_f")


def metrics_of(cell, classes):
    """Accuracy mirrors error. The weighted averages are left out; they lie between it and the macro ones."""
    averaged = ["precision", "recall", "f1"] if classes == 2 else ["precision_macro", "recall_macro"]
    names = "error balanced_accuracy f1_macro matthews_corrcoef cohen_kappa roc_auc average_precision log_loss brier"
    custom = [COST] * (classes == 2 and cell.design == "5 × 5-fold")
    return [*(METRICS[name] for name in [*names.split(), *averaged]), *custom]


def intervals(results, metric):
    """One sample's intervals: by the default test and its rivals for each pair, and each model's own."""
    evidence = gather(results, metric)
    default = default_method(evidence)
    rivals = (METHODS[test](evidence) for test in RIVALS)
    tests = {"default": default} | {method.name: method for method in rivals if method.applies()}
    for a, b in combinations(evidence.models, 2):
        value = evidence.values[a].mean() - evidence.values[b].mean()
        for role, test in tests.items():
            estimate = test.difference(a, b)
            yield metric.name, role, a, b, value, *metric.clip_difference(estimate.bounds(ALPHA / 2)), estimate.p_value
    for model in evidence.models:
        yield (
            metric.name,
            "own",
            model,
            "",
            evidence.values[model].mean(),
            *default.interval(model, ALPHA),
            1,
        )


def score(cell, samples, metrics=None):
    """A row per metric, test and pair, from an iterable of the cell's results."""
    rows = []
    for results in samples:
        metrics = metrics or metrics_of(cell, len(results.target.classes))
        for metric in metrics:
            with suppress(TooLittleDataError):  # the user gets an error here, not an interval
                rows += intervals(results, metric)
    table = pd.DataFrame(rows, columns=["metric", "test", "a", "b", "value", "low", "high", "p"])
    by_name = {metric.name: metric for metric in metrics}
    records = [
        {
            "metric": name,
            "test": test,
            "a": a,
            "b": b,
            **_rates(part, cell.truth(by_name[name], a, b), (a, b) == EQUAL_PAIR),
        }
        for (name, test, a, b), part in table.groupby(["metric", "test", "a", "b"], sort=False)
    ]
    return pd.DataFrame(records).assign(design=cell.design, population=cell.population, rows=cell.rows)


def _rates(part, truth, equal):
    truth = 0 if equal else part["value"].mean() if truth is None else truth
    spread, found = part["value"].std(), part["p"] < ALPHA
    missed = (truth < part["low"] - 1e-12) | (truth > part["high"] + 1e-12) | (found & part["low"].isna())
    return {
        "samples": len(part),
        "miss": missed.mean(),
        "width": (part["high"] - part["low"]).mean() / (2 * 1.96 * spread) if spread > 1e-9 else np.nan,
        "false_alarms": found.mean() if equal else np.nan,
        "power": np.nan if equal else (found & (part["value"] * truth > 0)).mean(),
    }
