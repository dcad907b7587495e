"""Results with holes, against the same work on whole results."""

import numpy as np
import pandas as pd

import evalstats as es
from tests.benchmarks.timing import Row, race


def ranking(datasets, models):
    random = np.random.default_rng(0)
    whole = pd.DataFrame(random.uniform(0.7, 0.9, (datasets, models)).round(4)).add_prefix("model ")
    chance = random.random(whole.shape)
    holed = whole.astype(object).mask(chance < 0.03, "OOM").mask(chance > 1 - 0.5 / models, "-")
    names = [f"set {number}" for number in range(datasets)]
    calls = [
        lambda own=own: es.rank(es.read_scores(own.assign(dataset=names), metric="accuracy")) for own in (holed, whole)
    ]
    return Row(
        f"rank {models} models on {datasets} data sets, with failures and gaps", "without", *race(*calls), within=5
    )


def reading(rows, missing):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=rows)
    whole = pd.DataFrame({"truth": truth, **{name: truth ^ (random.random(rows) < 0.1) for name in ("old", "new")}})
    holed = whole.assign(new=whole["new"].mask(random.random(rows) < 0.01))
    calls = [lambda own=own: es.compare(es.read_predictions(own, missing=missing)) for own in (holed, whole)]
    return Row(f"compare {rows:,} rows, missing={missing}", "no row missing", *race(*calls), within=3)


def rows():
    yield from (ranking(30, 10), ranking(100, 30))
    for size in (100_000, 1_000_000):
        yield from (reading(size, missing) for missing in ("drop", "worst"))
