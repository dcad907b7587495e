"""Predictions of an old and a slightly better new model, in every design that a report must describe."""

import numpy as np
import pandas as pd

import evalstats as es
from evalstats.core.design import Design
from evalstats.core.keys import Keys
from evalstats.core.metrics.items import item_metric
from evalstats.core.metrics.table import METRICS
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.source import Source
from evalstats.core.splits import Splits

ROWS = 1800
ROW = np.arange(ROWS)
REGIONS = pd.Categorical(np.array(["north"] * 9 + ["east"] * 5 + ["south"] * 5 + ["west"])[ROW % 20])
SEEDS = {"old": tuple("abc"), "new": tuple("abcde")}
TASKS = pd.Categorical(np.repeat(["x", "y", "z"], [300, 600, 900]))
DESIGNS = {
    "one test set": {},
    "seeds": {"seeds": SEEDS},
    "folds": {"folds": 5},
    "items": {"items": True},
    "items in groups": {"items": True, "group": ROW // 4},
    "tasks": {"dataset": TASKS},
    "tasks and seeds": {"dataset": TASKS, "seeds": SEEDS},
    "time": {"time": np.datetime64("2026-01-01") + ROW // 10},
    "weights": {"weights": 1.0 + ROW % 3},
}


def predictions(seeds=None, folds=0, weights=None, items=False, harm=0.0, **keys):
    """`harm` is what the new model loses in the south."""
    random = np.random.default_rng(1)
    truth, hardness, by_model = random.integers(2, size=ROWS), random.normal(size=ROWS), {}
    for model, skill in {"old": 1.0, "new": 1.3 - harm * (REGIONS == "south")}.items():
        count = len(seeds[model]) if seeds else 1
        margin = skill + hardness + 0.05 * random.normal(size=(count, 1)) + 0.5 * random.normal(size=(count, ROWS))
        chance = 1 / (1 + np.exp(-1.6 * (2 * truth - 1) * margin).ravel())
        by_model[model] = ModelPredictions((chance > 0.5) * 1, np.column_stack([1 - chance, chance]), True)
        if items:
            by_model[model] = ModelPredictions(None, item_values=(margin > 0).ravel() * 1.0)
    design, splits = Design("seeds" if seeds else "test_set", paired=False, grouped="group" in keys), None
    if folds:
        splits = Splits.of(ROWS, [(None, ROW[fold::folds]) for fold in range(folds)])
        by_model = {model: own.take(splits.test_rows) for model, own in by_model.items()}
        design = Design("kfold", folds=folds)
    return es.Predictions(
        target=Target.of_items(ROWS) if items else Target(np.array([0, 1]), truth, 1, weights),
        by_model=by_model,
        design=design,
        source=Source("prediction table"),
        keys=Keys(seed=seeds or {}, **keys),
        splits=splits,
        kept={"region": REGIONS},
        metrics=(item_metric(METRICS["accuracy"], [own.item_values for own in by_model.values()]),) if items else (),
    )


def seeded_scores(models=("ours", "forest", "k-NN", "SVM"), datasets=10, seeds=5, gap=0.008):
    random = np.random.default_rng(0)
    level = random.uniform(0.7, 0.9, (datasets, 1, 1)) + random.normal(0, 0.006, (datasets, 1, len(models)))
    values = level + random.normal(0, 0.008, (datasets, seeds, len(models))) - gap * np.arange(len(models))
    index = pd.MultiIndex.from_product([[f"set {n}" for n in range(datasets)], range(seeds)], names=["dataset", "seed"])
    return es.read_scores(pd.DataFrame(values.reshape(-1, len(models)), index, models).reset_index(), metric="accuracy")
