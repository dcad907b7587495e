"""A small made-up comparison of each design. Where the models are old and new, new is better on the whole."""

from functools import cache

import numpy as np
import pandas as pd

import evalstats as es
from tests.samples import cancer_run, disagreeing, fold_scores


def answers(rows=3000, seed=0):
    """Labels that new gets right more often than old, except in the west."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"truth": random.integers(2, size=rows)})
    table["region"] = np.resize(["north", "south", "east", "centre", "west"], rows)
    for model, error in {"old": 0.2, "new": np.where(table["region"] == "west", 0.35, 0.08)}.items():
        table[model] = table["truth"] ^ (random.random(rows) < error)
    return table


@cache
def sliced():
    return es.compare(es.read_predictions(answers(), keep="region"), by="region")


@cache
def over_tasks():
    return es.compare(es.read_predictions(answers().rename(columns={"region": "dataset"})))


@cache
def in_time():
    table = answers().assign(day=np.datetime64("2025-01-01") + np.arange(3000) // 10)
    return es.compare(es.read_predictions(table, keep="region", time="day"))


def seed_table(seeds=3):
    """The same rows under several seeds, which differ in which rows they get wrong."""
    truth = answers(600)["truth"]
    tables = [answers(600, seed).assign(seed=seed, id=range(600)) for seed in range(seeds)]
    return pd.concat(
        each.assign(**{model: truth ^ each[model] ^ each["truth"] for model in ("old", "new")}, truth=truth)
        for each in tables
    )


@cache
def over_seeds():
    table = seed_table().drop(columns="region").melt(["seed", "id", "truth"], var_name="model", value_name="prediction")
    return es.compare(es.read_predictions(table.query("model == 'new' or seed < 2")))


@cache
def of_items():
    table = answers()
    right = {model: (table[model] == table["truth"]).astype(int) for model in ("old", "new")}
    return es.compare(es.read_items(pd.DataFrame({"id": table.index, **right})))


@cache
def of_cancer():
    """A run's comparison. Tests that share it share the drawings of its ten figures too."""
    return es.compare(cancer_run())


@cache
def of_folds():
    return es.compare(fold_scores())


@cache
def passed_gate():
    return es.gate(es.read_predictions(disagreeing(60, 10, 1000)), "new", "old", margin=0.01)
