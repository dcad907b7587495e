"""The time of every public function, on inputs of several shapes. There is no peer here: it shows what grows."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import BernoulliNB, GaussianNB

import evalstats as es
from evalstats.running.models import built_in_models
from tests.benchmarks.bench_commands import evalstats
from tests.benchmarks.run import amount
from tests.samples import dataset_table

FORMATS = ("html", "pdf", "md", "tex", "json", "csv")


def inputs():
    def blobs(rows, classes=2):
        return make_blobs(rows, 20, centers=classes, cluster_std=15, random_state=1)

    def bayes(count, kind=GaussianNB, parameter="var_smoothing"):
        return {f"m{number}": kind(**{parameter: 0.01 * (number + 1)}) for number in range(count)}

    yield "300 rows", bayes(2), *blobs(300)
    yield "200,000 rows", bayes(2), *blobs(200_000)
    X, y = sparse.random_array((20_000, 20_000), density=0.002, format="csr", rng=0), np.arange(20_000) % 2
    yield "sparse, 20,000²", bayes(2, BernoulliNB, "alpha"), X, y
    X, y = blobs(20_000)
    frame = pd.DataFrame(X[:, :10]).add_prefix("x").assign(kind=pd.Categorical((X[:, 10] // 5).astype(int).astype(str)))
    yield "categories, 20,000 rows", built_in_models(["naive_bayes", "lda"], frame), frame, y
    yield "100 models", bayes(100), *blobs(1000)
    yield "100 classes", bayes(2), *blobs(10_000, classes=100)


def timed(times, name, call):
    start = perf_counter()
    result = call()
    times[name] = amount(perf_counter() - start, "s")
    return result


def _reports(step, result, folder):
    """Each format gets a result of its own, so that none reuses another's figures."""
    for suffix in FORMATS:
        step(f"`report`, .{suffix}", partial(es.report, result(), folder / f"report.{suffix}"))


def one_data_set(models, X, y, folder):
    step = partial(timed, times := {})
    run = step("`evaluate`, the default strategy", partial(es.evaluate, models, X, y))
    path = step("`Run.save`", partial(run.save, folder / "run.evalstats"))
    step("`load`", partial(es.load, path))
    step("`Run.predictions`", run.predictions)
    for metric in ("error", "f1_macro", "roc_auc"):
        step(f"`compare`, {metric}", partial(es.compare, run, metric=metric))
    step("`gate`", partial(es.gate, run, *list(models)[:2], margin=0.01))
    step("`print`", partial(str, es.compare(run)))
    _reports(step, partial(es.compare, run), folder)
    step("`evalstats compare` of the saved run", evalstats(f"compare {path}"))
    rows = run.predictions().query("iteration < 5").drop(columns=["iteration", "row"])
    rows.to_csv(folder / "rows.csv", index=False)
    step("`read_predictions`", partial(es.read_predictions, folder / "rows.csv"))
    return times


def many_data_sets(models, datasets, folder):
    step = partial(timed, times := {})
    path = folder / "scores.csv"
    dataset_table([f"m{number}" for number in range(models)], datasets, gap=0.002).to_csv(path, index=False)
    scores = step("`read_scores`", partial(es.read_scores, path, metric="accuracy"))
    for test in ("wilcoxon", "nemenyi", "sign"):
        step(f"`rank`, {test}", partial(es.rank, scores, test=test))
    step("`rank`, a rope and a baseline", partial(es.rank, scores, rope=0.01, baseline="m0"))
    _reports(step, partial(es.rank, scores), folder)
    step("`evalstats rank`", evalstats(f"rank {path} --metric accuracy"))
    return times


def _markdown(columns):
    yield f"| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}"
    for name, cells in pd.DataFrame(columns).iterrows():
        yield f"| {name} | {' | '.join(cells)} |"


def table():
    with TemporaryDirectory() as name:
        folder = Path(name)
        one_data_set(*next(inputs())[1:], folder), many_data_sets(3, 8, folder)  # imports are not what is timed
        yield from _markdown({name: one_data_set(*case, folder) for name, *case in inputs()})
        yield ""
        shapes = [(2, 12), (12, 12), (100, 150)]
        yield from _markdown(
            {f"{shape[0]} models, {shape[1]} data sets": many_data_sets(*shape, folder) for shape in shapes}
        )
