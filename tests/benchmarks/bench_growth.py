"""What ten times the rows, seeds, models or slices costs, from a DataFrame to the printed result."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd

import evalstats as es
from tests.benchmarks.timing import race


def predictions(rows=20_000, models=2, seeds=1, slices=1, tasks=1, days=0, weighted=False):
    random, row = np.random.default_rng(1), np.tile(np.arange(rows), seeds)
    truth = random.integers(2, size=rows)[row]
    table = {"id": row, "truth": truth, "part": row % slices}
    table |= {f"m{number}": 1 / (1 + np.exp(1 - 2 * truth - random.normal(size=len(row)))) for number in range(models)}
    keys = {
        "seed": np.repeat(np.arange(seeds), rows) if seeds > 1 else None,
        "dataset": row % tasks if tasks > 1 else None,
        "date": np.datetime64("2025-01-01") + row * days // rows if days else None,
        "amount": random.lognormal(size=rows)[row] if weighted else None,
    }
    return pd.DataFrame(table | {name: column for name, column in keys.items() if column is not None})


def read(table):
    return es.read_predictions(table, keep="part", weights="amount" if "amount" in table else None, threshold=0.5)


def compare(table, **options):
    return str(es.compare(read(table), **options))


def gate(table):
    return str(es.gate(read(table), "m1", "m0", margin=0.01, by="part"))


def plan(table):
    return str(es.plan(read(table), difference=0.01))


def rank(table):
    return str(es.rank(read(table)))


CASES = [
    ("`compare`, AUC", partial(compare, metric="roc_auc"), {}, "rows", 100_000),
    ("`compare`, weights and dates", compare, {"weighted": True, "days": 365}, "rows", 100_000),
    ("`compare`, recall at a specificity", partial(compare, metric="recall_at_specificity:0.9"), {}, "rows", 100_000),
    ("`compare`, 20,000 rows", compare, {}, "seeds", 5),
    ("`compare` with a baseline, 20,000 rows", partial(compare, baseline="m0"), {}, "models", 10),
    ("`compare` by slice, 100,000 rows", partial(compare, by="part"), {"rows": 100_000}, "slices", 20),
    ("`gate`, 100,000 rows", gate, {"rows": 100_000}, "slices", 20),
    ("`rank`, 100,000 rows", rank, {"rows": 100_000, "models": 4}, "tasks", 10),
    ("`plan`, 5 seeds", plan, {"seeds": 5}, "rows", 20_000),
]


def peak(call):
    tracemalloc.start()
    call()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def table():
    yield "| Work | Size | Time | Ten times the size takes | and in memory |\n|---|---|--:|--:|--:|"
    for work, function, settings, grown, size in CASES:
        small, large = (partial(function, predictions(**settings, **{grown: each})) for each in (size, 10 * size))
        small()
        before, after = race(small, large)
        time, memory = after / before, peak(large) / peak(small)
        yield f"| {work} | {size:,} {grown} | {1000 * before:,.0f} ms | {time:.1f}× | {memory:.1f}× |"
