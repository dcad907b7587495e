"""Seeds and several tasks, against a numpy bootstrap and rliable."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd

import evalstats as es
from evalstats.inference.datasets import collect
from evalstats.inference.rank.intervals import THRESHOLDS, RankIntervals
from tests.benchmarks.timing import Row, race

METHODS, SEEDS, ROWS = 5, 10, 100_000


def rows():
    yield from seeds()
    yield from tasks()


def seeds():
    random, share = np.random.default_rng(0), 50
    truth = random.integers(2, size=ROWS)
    labels = truth ^ (random.random((METHODS, SEEDS, ROWS)) < 0.1)
    table = pd.DataFrame({"seed": np.repeat(np.arange(SEEDS), ROWS), "id": np.tile(np.arange(ROWS), SEEDS)})
    table = table.assign(
        truth=np.tile(truth, SEEDS), **{f"model_{name}": own.ravel() for name, own in zip("abcde", labels, strict=True)}
    )

    def bootstrap():
        wrong = labels != truth
        for _ in range(1000 // share):
            drawn = random.integers(ROWS, size=ROWS)
            for own in wrong:
                own[random.integers(SEEDS, size=SEEDS)][:, drawn].mean()

    def compared():
        return es.compare(es.read_predictions(table))

    predictions = es.read_predictions(table)
    es.compare(predictions)
    against = f"a numpy bootstrap of seeds and rows, 1,000 draws ({share} × the time of {1000 // share})"
    for work, call in [
        ("`compare`, 5 methods × 10 seeds × 100,000 rows", partial(es.compare, predictions)),
        ("the same, with reading the DataFrame", compared),
    ]:
        ours, theirs = race(call, bootstrap)
        yield Row(work, against, ours, share * theirs, faster=20)
    tracemalloc.start()
    compared()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Row("its peak memory", "the table's", peak / 1e6, table.memory_usage().sum() / 1e6, within=2, unit="MB")


def tasks():
    """rliable 1.2 does not run with pandas 3, so the rival is its method in plain numpy, which is faster than it."""
    random, draws = np.random.default_rng(0), 2000
    index = pd.MultiIndex.from_product(
        [[f"task {task:02}" for task in range(26)], range(SEEDS)], names=["dataset", "seed"]
    )
    table = pd.DataFrame(random.uniform(0.5, 0.9, (len(index), METHODS)), index, list("abcde")).reset_index()
    scores = es.read_scores(table, metric="accuracy")
    collection, pairs = collect(scores, None), es.rank(scores).pairs

    def intervals():
        found = RankIntervals(collection, 0.05)
        return found.summary(), found.improvement(pairs), found.profile()

    def stratified_bootstrap():
        thresholds = np.linspace(0.5, 0.9, THRESHOLDS)[:, None, None]
        for _ in range(draws):
            drawn = np.take_along_axis(collection.runs, random.integers(SEEDS, size=collection.runs.shape), axis=1)
            for model, own in enumerate(drawn):
                own.mean(), (own > thresholds).mean(axis=(1, 2))
                for other in drawn[:model]:
                    (own[:, None] > other).mean()

    work = "a ranking's means, ranks, chances of improvement and profiles: 5 methods × 10 seeds × 26 tasks"
    yield Row(
        work, "rliable's bootstrap written in numpy, 2,000 draws", *race(intervals, stratified_bootstrap), faster=20
    )
