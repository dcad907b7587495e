"""Large results: logits of many classes, a model zoo, and two files with text ids."""

import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon
from sklearn.metrics import classification_report, roc_auc_score

import evalstats as es
from tests.benchmarks.timing import Row, race
from tests.samples import dataset_table, noisy_scores

MB = 1e6


def rows():
    with TemporaryDirectory() as folder:
        for part in (logits, zoo, two_files):
            yield from part(Path(folder))


def peak(call):
    tracemalloc.start()
    call()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most / MB


def logits(folder, size=50_000, classes=1000):
    random = np.random.default_rng(7)
    truth = random.integers(classes, size=size)
    arrays = {name: random.standard_normal((size, classes), dtype=np.float32) for name in ("old", "new")}
    for array, skill in zip(arrays.values(), (4, 4.1), strict=True):
        array[np.arange(size), truth] += skill

    def ours():
        return es.compare(es.read_predictions(arrays, truth=truth))

    def theirs():
        return [classification_report(truth, array.argmax(axis=1)) for array in arrays.values()]

    work, peer = "read and compare two arrays of 50,000 × 1,000 logits", "argmax and `classification_report`"
    yield Row(work, peer, *race(ours, theirs), within=3)
    yield Row("its memory", "the two arrays", peak(ours), sum(own.nbytes for own in arrays.values()) / MB, unit="MB")
    yield Row("the same with an HTML report", peer, *race(lambda: es.report(ours(), folder / "logits.html"), theirs))


def zoo(folder):
    table = dataset_table([f"net{number}" for number in range(1500)], datasets=30, gap=0.00005).round(4)
    scores = table.drop(columns="dataset").to_numpy().T
    share = 1500 * 1499 / 2 / 1000

    def ours():
        return es.rank(es.read_scores(table, metric="accuracy"))

    seconds, some = race(ours, lambda: [wilcoxon(scores[0], other) for other in scores[1:1001]])
    peer = "scipy's `wilcoxon` on each pair (1,124 × the time of 1,000)"
    yield Row("read and rank 1,500 models on 30 data sets", peer, seconds, some * share, faster=2)
    yield Row("its memory", "a gigabyte", peak(ours), 1000, within=1, unit="MB")
    yield Row("its HTML report", "the ranking", *race(partial(es.report, ours(), folder / "zoo.html"), ours, 1))


def two_files(folder, size=1_000_000):
    random = np.random.default_rng(7)
    table = noisy_scores(size).assign(id=[f"{number:012x}" for number in random.choice(2**47, size, replace=False)])
    paths = [folder / "old.csv", folder / "new.csv"]
    for path in paths:
        own = table[["id", "truth", path.stem]].rename(columns={path.stem: "score"})
        own.iloc[random.permutation(size)].to_csv(path, index=False)

    def theirs():
        both = pd.read_csv(paths[0]).merge(pd.read_csv(paths[1]), on="id")
        return [roc_auc_score(both["truth_x"], both[score]) for score in ("score_x", "score_y")]

    times = race(lambda: es.gate(es.read(paths, truth="truth"), "new", "old", margin=0.01), theirs)
    peer = "a pandas merge and two calls of `roc_auc_score`"
    yield Row("gate two files of 1,000,000 scores with text ids", peer, *times, within=1)
