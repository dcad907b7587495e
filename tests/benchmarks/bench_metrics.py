"""A whole comparison on each newer metric, against one on a familiar metric of the same rows."""

from functools import partial

import numpy as np
import pandas as pd

import evalstats as es
from tests.benchmarks.timing import Row, race
from tests.samples import noisy_scores

NAMES = ("f_beta:2", "partial_auc:0.1", "specificity_at_recall:0.9", "precision_at_recall:0.9", "ece")


def compare_items(table, metric):
    return es.compare(es.read_items(table, metric=metric))


def rows():
    for size in (100_000, 1_000_000):
        compare = partial(es.compare, es.read_predictions(noisy_scores(size), threshold=0.5))
        for name in NAMES:
            times = race(partial(compare, metric=name), partial(compare, metric="roc_auc"))
            yield Row(f"`compare` by `{name}`, {size:,} rows", "by `roc_auc`", *times)
        item, sample = np.divmod(np.arange(size), 20)
        old, new = np.random.default_rng(0).random((2, size)) < 0.2
        compare = partial(compare_items, pd.DataFrame({"id": item, "sample": sample, "old": old, "new": new}))
        times = race(partial(compare, "pass@10"), partial(compare, "accuracy"))
        yield Row(f"`read_items` and `compare` by `pass@10`, {size:,} samples", "by `accuracy`", *times)
