"""A paper's main table, against the ranking that it shows."""

from functools import partial

import numpy as np
import pandas as pd

import evalstats as es
from tests.benchmarks.timing import Row, race


def by_seed(datasets, models):
    keys = [[f"set {number}" for number in range(datasets)], [f"model {number}" for number in range(models)], range(5)]
    index = pd.MultiIndex.from_product(keys, names=["dataset", "model", "seed"])
    return pd.DataFrame({"accuracy": np.random.default_rng(0).normal(0.8, 0.02, len(index))}, index).reset_index()


def ranked(scores):
    return es.rank(es.read_scores(scores))


def tabled(scores):
    return es.table(ranked(scores)).to_latex()


def rows():
    for datasets, models in ((10, 5), (100, 5), (100, 20)):
        scores = by_seed(datasets, models)
        work = f"reading, `rank` and `table` as LaTeX, {datasets} data sets, {models} models, 5 seeds"
        yield Row(work, "reading and `rank`", *race(partial(tabled, scores), partial(ranked, scores)))
