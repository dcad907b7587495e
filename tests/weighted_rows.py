"""Test sets built straight from arrays, with weights or item values."""

from dataclasses import replace
from math import inf

import numpy as np

import evalstats as es
from evalstats.core.metrics.items import item_metric
from evalstats.core.outcomes import ModelPredictions, Target
from tests.samples import simulated


def weighted_items(values, weights=None, classes=None, bounds=(-inf, inf)):
    rows = len(next(iter(values.values())))
    target = Target.of_items(rows, weights) if classes is None else Target(np.unique(classes), classes, None, weights)
    predictions = simulated(target, {name: ModelPredictions(None, item_values=each) for name, each in values.items()})
    return replace(predictions, metrics=(item_metric(es.Metric("score", None, True, bounds=bounds), values.values()),))


def risks(truth, by_model, weights=None, groups=None):
    """Two classes, from each model's probability of the positive one."""
    outputs = {
        name: ModelPredictions((risk > 0.5).astype(int), np.column_stack([1 - risk, risk]), probabilities=True)
        for name, risk in by_model.items()
    }
    return simulated(Target(np.array([0, 1]), np.asarray(truth, dtype=int), 1, weights), outputs, groups)
