"""A small made-up comparison of each design. In all of them, new is better than old on the whole."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import evalstats as es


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
    p = es.read_predictions(answers(), keep="region")
    return es.compare(replace(p, keys=replace(p.keys, dataset=p.kept["region"]), kept={}))


@cache
def in_time():
    p = es.read_predictions(answers(), keep="region")
    days = np.datetime64("2025-01-01") + np.arange(3000) // 10
    return es.compare(replace(p, keys=replace(p.keys, time=days), design=replace(p.design, ordered=True)))
