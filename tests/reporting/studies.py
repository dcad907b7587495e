"""Predictions of an old and a slightly better new model, in every design that a report must describe."""

import numpy as np
import pandas as pd

import evalstats as es

ROWS = 1800
ROW = np.arange(ROWS)
REGIONS = np.array(["north"] * 9 + ["east"] * 5 + ["south"] * 5 + ["west"])[ROW % 20]
SEEDS = {"old": 3, "new": 5}
TASKS = np.repeat(["x", "y", "z"], [300, 600, 900])
DESIGNS = {
    "one test set": {},
    "seeds": {"seeds": SEEDS},
    "folds": {"fold": ROW % 5},
    "items": {"items": True},
    "items in groups": {"items": True, "groups": ROW // 4},
    "tasks": {"dataset": TASKS},
    "tasks and seeds": {"dataset": TASKS, "seeds": SEEDS},
    "time": {"time": np.datetime64("2026-01-01") + ROW // 10},
    "weights": {"weights": 1.0 + ROW % 3},
}


def answers(seeds=None, harm=0.0):
    """A row per model, seed and test row. `harm` is what the new model loses in the south."""
    random = np.random.default_rng(1)
    truth, hardness, parts = random.integers(2, size=ROWS), random.normal(size=ROWS), []
    for model, skill in {"old": 1.0, "new": 1.3 - harm * (REGIONS == "south")}.items():
        count = seeds[model] if seeds else 1
        margins = skill + hardness + 0.05 * random.normal(size=(count, 1)) + 0.5 * random.normal(size=(count, ROWS))
        for seed, margin in enumerate(margins):
            chance = 1 / (1 + np.exp(-1.6 * (2 * truth - 1) * margin))
            own = {"model": model, "seed": seed, "prediction": (chance > 0.5) * 1, "probability": chance}
            parts.append(pd.DataFrame({"id": ROW, "truth": truth, "region": REGIONS, **own}))
    table = pd.concat(parts, ignore_index=True)
    return table if seeds else table.drop(columns="seed")


def right(model, harm=0.0):
    """Whether the model gets each row right."""
    return answers(harm=harm).query("model == @model").eval("prediction == truth").to_numpy()


def predictions(seeds=None, items=False, harm=0.0, **columns):
    """`columns` have a value per row, and are named as the readers' roles are."""
    table = answers(seeds, harm)
    table = table.assign(**{name: np.asarray(column)[table["id"]] for name, column in columns.items()})
    options = {"keep": "region", **{name: name for name in ("groups", "time", "weights") if name in columns}}
    if not items:
        return es.read_predictions(table, **options)
    table["accuracy"] = (table.pop("prediction") == table.pop("truth")) * 1
    return es.read_items(table.drop(columns="probability"), metric="accuracy", **options)


def seeded_scores(models=("ours", "forest", "k-NN", "SVM"), datasets=10, seeds=5, gap=0.008):
    random = np.random.default_rng(0)
    level = random.uniform(0.7, 0.9, (datasets, 1, 1)) + random.normal(0, 0.006, (datasets, 1, len(models)))
    values = level + random.normal(0, 0.008, (datasets, seeds, len(models))) - gap * np.arange(len(models))
    index = pd.MultiIndex.from_product([[f"set {n}" for n in range(datasets)], range(seeds)], names=["dataset", "seed"])
    return es.read_scores(pd.DataFrame(values.reshape(-1, len(models)), index, models).reset_index(), metric="accuracy")
