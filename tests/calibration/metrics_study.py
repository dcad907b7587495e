"""Weights, the metrics of decisions, and one model's own interval, all on one test set.

Models are fixed, so the truth is their score on a large pool, from which the test sets are drawn.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri, softmax

import evalstats as es
from evalstats.core.design import Design
from evalstats.core.metrics.table import find_metric
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.splits import Splits
from evalstats.inference.evidence import gather
from evalstats.inference.gate.check import Check
from evalstats.inference.methods.select import select
from tests.calibration.fixed_models import draw_test_set
from tests.calibration.layout import coverage, markdown, width
from tests.samples import simulated
from tests.weighted_rows import risks, weighted_items

RESULTS = Path(__file__).with_name("metrics_results.csv")
SAMPLES, POOL_ROWS, ALPHA = 600, 400_000, 0.05
BOOTSTRAPPED, RESAMPLES = 10, 400  # the samples whose own interval is set beside a percentile bootstrap's


@dataclass(frozen=True)
class Population:
    """Two models, "old" and the slightly worse "new", whose scores share some of their noise."""

    name: str
    share: float = 0.3  # of positives
    gap: float = 1.6  # between the classes' mean scores, in standard deviations
    alike: float = 0.85  # the correlation of the models' noise
    tails: float = np.inf  # the noise's degrees of freedom
    levels: int = 0  # the scores take only so many values, as a tree's do
    classes: int = 2
    items: bool = False
    group: int = 1  # rows
    sigma: float = 0  # of the log of the weights
    heavy: tuple[float, float] = (0, 1)  # the share of rows that are heavy, and their weight
    negative_weight: float = 1
    heavy_rows_lose: bool = False
    folds: int = 1  # the test set is scored as a cross-validation


@cache
def pool(population):
    random, groups = np.random.default_rng(crc32(population.name.encode())), np.arange(POOL_ROWS) // population.group

    def noise(*shape):
        size = (2, POOL_ROWS, *shape)
        own, of_group = (
            random.normal(size=size) if population.tails == np.inf else random.standard_t(population.tails, size)
        )
        return own if population.group == 1 else (own + of_group[groups]) / 2**0.5

    def noises(*shape):
        shared = noise(*shape)
        return shared, population.alike * shared + (1 - population.alike**2) ** 0.5 * noise(*shape)

    if population.classes > 2:
        classes = np.arange(population.classes)
        truth = random.choice(classes, POOL_ROWS, p=softmax(-0.25 * classes))
        nearness = population.gap * 0.5 ** np.abs(truth[:, None] - classes)
        scores = [
            softmax(skill * nearness + each, axis=1) for skill, each in zip((1, 0.9), noises(len(classes)), strict=True)
        ]
        outputs = [ModelPredictions(each.argmax(axis=1), each, probabilities=True) for each in scores]
        return simulated(Target(classes, truth), dict(zip(("old", "new"), outputs, strict=True)))
    truth = (random.random(POOL_ROWS) < population.share)[groups]
    weights = np.exp(population.sigma * noise().clip(-4, 4))
    weights *= np.where(random.random(POOL_ROWS) < population.heavy[0], population.heavy[1], 1)
    loses = population.heavy_rows_lose & (weights > np.quantile(weights, 0.9))
    weights *= np.where(truth, 1, population.negative_weight)
    weights = None if np.ptp(weights) == 0 else weights
    skills, by_model = (1, np.where(loses, 0.7, 0.93)), {}
    for name, skill, each in zip(("old", "new"), skills, noises(), strict=True):
        log_odds = population.gap * (skill * population.gap * (truth - 0.5) + each) + logit(population.share)
        if population.levels:
            log_odds = np.round(log_odds * population.levels / 12) * 12 / population.levels + 0.01
        by_model[name] = expit(log_odds.clip(-12, 12))
    if population.items:
        return weighted_items(
            {name: 100 * np.where(truth, each, 1 - each) ** 4 for name, each in by_model.items()}, weights
        )
    return risks(truth, by_model, weights, groups if population.group > 1 else None)


def calibration_slope(truth, risk, sample_weight=None):
    """A metric of the user's that has no value for a flawless model."""
    features, weights = np.array([np.ones(len(risk)), logit(risk)]), 1 if sample_weight is None else sample_weight
    coefficients = np.array([0.0, 0.5])
    for _ in range(6):
        fitted = expit(coefficients @ features)
        curvature = features * (weights * fitted * (1 - fitted)) @ features.T
        coefficients += np.linalg.solve(curvature, features @ (weights * (truth - fitted)))
    return coefficients[1]


def missed_amount(truth, said, sample_weight=None):
    return np.average(truth > said, weights=sample_weight)


CUSTOM = {
    "custom slope": es.Metric("custom slope", calibration_slope, True, needs="probabilities"),
    "custom misses": es.Metric("custom misses", missed_amount, False),
}


def draw(whole, random, rows):
    if not len(whole.target.classes):
        return whole.take(random.integers(whole.row_count, size=rows))
    return draw_test_set(whole, random, rows)


def in_folds(sample, folds):
    rows = np.arange(sample.row_count)
    splits = Splits.of(len(rows), [(None, fold) for fold in np.array_split(rows, folds)])
    return replace(sample, splits=splits, design=Design("kfold", folds=folds))


def bootstrap_width(sample, metric, random):
    times = random.multinomial(sample.unit_count, np.full(sample.unit_count, 1 / sample.unit_count), RESAMPLES)
    values = metric.formula.weighted(sample.target, sample.by_model["old"], times[:, sample.units])
    return 2 * ndtri(1 - ALPHA / 2) * np.nanstd(values, ddof=1)


def outcomes(sample, metric, truth):
    """What one test set leads to. The gate's margin and the null difference are the true loss."""
    evidence = gather(sample, metric)
    method, difference = select(evidence), truth["new"] - truth["old"]
    check = Check(method, "new", "old", 0, ALPHA, ALPHA)
    gain = metric.sign * difference
    low, high = check.estimate.bounds(ALPHA / 2)
    own_low, own_high = method.interval("old", ALPHA)
    # The usual practice: a normal interval with the sandwich standard error, which is what a bootstrap comes to.
    usual_error = np.linalg.norm(evidence.influence("new", "old") * _without_leverage(sample))
    return {
        "gain": check.estimate.value,
        "false_alarms": not low <= gain <= high,
        "usual_false_alarms": abs(check.estimate.value - gain) > ndtri(1 - ALPHA / 2) * usual_error,
        "false_passes": check.lower_bound(1, ALPHA) > gain,
        "usual_false_passes": check.estimate.value - gain > ndtri(1 - ALPHA) * usual_error,
        "width": high - low,
        "own_miss": not own_low - 1e-12 <= truth["old"] <= own_high + 1e-12,
        "own_width": own_high - own_low,
    }


def _without_leverage(sample):
    weights = sample.target.weights
    return 1 if weights is None or sample.grouped else 1 - weights / weights.sum()


def score(population, rows, name, samples=SAMPLES):
    whole, random = pool(population), np.random.default_rng([crc32(population.name.encode()), rows])
    metric = CUSTOM.get(name) or find_metric(name, whole.metrics)
    truth = {model: values[0] for model, values in whole.values(metric).items()}
    records = []
    for number in range(samples):
        sample = draw(whole, random, rows)
        if population.folds > 1:
            sample = in_folds(sample, population.folds)
        records.append(outcomes(sample, metric, truth))
        if number < BOOTSTRAPPED and rows >= 1000 and population.folds == 1:
            records[-1]["own_over_bootstrap"] = records[-1]["own_width"] / bootstrap_width(sample, metric, random)
    table = pd.DataFrame(records).astype(float)
    rates = table.mean().drop(["gain", "own_width"]).to_dict()
    rates["width"] /= 2 * ndtri(1 - ALPHA / 2) * table["gain"].std()
    return {"population": population.name, "rows": rows, "metric": name, "samples": len(table), **rates}


AT_SPECIFICITY = "recall_at_specificity:0.9"
THRESHOLDS = f"{AT_SPECIFICITY} recall_at_precision:0.8"
DECISIONS = f"specificity npv cost:1:5 net_benefit:0.3 {THRESHOLDS}"
RELEASED = "recall precision f1 balanced_accuracy matthews_corrcoef average_precision brier log_loss"
WEIGHTED = "error recall f1 roc_auc"
CLASSES = "top_k:3 quadratic_kappa f1_macro"
# Each is a population, the numbers of test rows, and the metrics.
TUNING = [
    (Population("even"), (150, 1000), f"{DECISIONS} {RELEASED}"),
    (Population("rare", share=0.06, gap=2.4), (200, 1000), f"{DECISIONS} {RELEASED}"),
    (Population("steps", levels=10), (1000,), f"{THRESHOLDS} log_loss"),
    (Population("six classes", classes=6, gap=3), (100, 1000), CLASSES),
    (Population("lognormal 1.2", sigma=1.2, heavy_rows_lose=True), (300, 1500), WEIGHTED),
    (Population("3% × 30", heavy=(0.03, 30), heavy_rows_lose=True), (300,), WEIGHTED),
    (Population("weighted fours", sigma=1.5, group=4, heavy_rows_lose=True), (400,), "error f1"),
]
_HEAVY = Population("", share=0.4, gap=1.9, alike=0.8, heavy_rows_lose=True)
HEAVY_TAILS = Population("heavy tails", share=0.4, gap=1.9, tails=5)
ONE_IN_TEN = Population("one in ten", share=0.1, gap=2.1, alike=0.7)
NEARLY_FLAWLESS = Population("nearly flawless", share=0.5, gap=4, alike=0.9)
SKEWED = replace(_HEAVY, name="lognormal weights, σ = 2", sigma=2)
FEW_HEAVY = replace(_HEAVY, name="2% of rows weigh 50", heavy=(0.02, 50))
CHECKING = [
    (HEAVY_TAILS, (100, 1000), f"{DECISIONS} roc_auc"),
    (ONE_IN_TEN, (150, 1000), f"{DECISIONS} f1 roc_auc"),
    (ONE_IN_TEN, (1000,), "balanced_accuracy matthews_corrcoef average_precision brier log_loss"),
    (NEARLY_FLAWLESS, (100, 1000), f"cost:1:5 {AT_SPECIFICITY} f1 roc_auc"),
    (Population("fifteen scores", share=0.2, gap=2, levels=15), (300, 1000), THRESHOLDS),
    (Population("groups of five", share=0.35, gap=1.8, group=5), (200,), f"error specificity {AT_SPECIFICITY}"),
    (Population("eight classes", classes=8, gap=4), (150, 1000), "top_k:3 quadratic_kappa"),
    (Population("item scores", items=True, gap=2), (100, 1000), "score"),
    (replace(_HEAVY, name="lognormal weights, σ = 1", sigma=1), (200, 1500), "error f1 roc_auc"),
    (SKEWED, (200, 1500), WEIGHTED),
    (FEW_HEAVY, (200, 1500), WEIGHTED),
    (replace(_HEAVY, name="negatives weigh 20", negative_weight=20), (200, 1500), f"recall f1 {AT_SPECIFICITY}"),
    (replace(_HEAVY, name="weighted groups of five", sigma=1.7, group=5), (500, 1500), "error"),
    (replace(_HEAVY, name="weighted item scores", sigma=1.5, items=True), (200, 1500), "score"),
    (replace(SKEWED, name="lognormal weights, σ = 2, in five folds", folds=5), (300, 1500), "error f1"),
    (replace(FEW_HEAVY, name="2% of rows weigh 50, in five folds", folds=5), (300, 1500), "error f1"),
]
# With the share of the samples that each gets: one of the slope takes thousands of calls, and gives only a width.
CHECKING_CUSTOM = [(SKEWED, 1500, "custom misses", 0.5), (ONE_IN_TEN, 1200, "custom slope", 1 / 60)]


def scored(populations, samples):
    return [
        score(population, rows, metric, samples)
        for population, sizes, metrics in populations
        for rows in sizes
        for metric in metrics.split()
    ]


def main(samples=SAMPLES):
    custom = [score(*cell, max(int(share * samples), 2)) for *cell, share in CHECKING_CUSTOM]
    pd.DataFrame(scored(CHECKING, samples) + custom).to_csv(RESULTS, index=False, float_format="%.4g")


def tables():
    """For docs/calibration.md, by the name of its marker."""
    found = pd.read_csv(RESULTS).query("metric != 'custom slope'")
    weighted, folds = (found["population"].str.contains(word) for word in ("weigh", "folds"))
    kinds = {
        "no weights, 100 to 1,000 rows": found[~weighted],
        "weights, 200 to 1,500 rows": found[weighted & ~folds],
        "weights, in five folds (`guarded_t`)": found[folds],
    }
    titles = {
        "false_alarms": "95% interval",
        "usual_false_alarms": "Usual practice",
        "false_passes": "95% lower bound",
        "usual_false_passes": "Usual practice: lower bound",
        "own_miss": "Own score",
    }
    rows = (
        {"Test sets": kind, "Cells": len(part)}
        | {title: coverage(1 - part[name]) for name, title in titles.items()}
        | {"Width": width(part)}
        for kind, part in kinds.items()
    )
    return {"weights": markdown(rows)}
