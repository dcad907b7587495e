"""Small made-up results that many tests share."""

from contextlib import contextmanager
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import evalstats as es
from evalstats.core.design import Design
from evalstats.core.keys import Keys
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source
from evalstats.stats.estimate import StudentT, Variance

FOREST = [0.91, 0.88, 0.93, 0.86, 0.90, 0.95, 0.89, 0.92, 0.87, 0.94]
KNN = [0.88, 0.87, 0.89, 0.87, 0.85, 0.91, 0.88, 0.88, 0.86, 0.89]
AWKWARD_NAMES = ["_svm C=1 & 50% <b>$x$</b>", '=1+1 #[k]{5}^~\\ "ñ" |*']


def fold_scores(columns=None, metric="accuracy", **options):
    table = pd.DataFrame(columns or {"forest": FOREST, "knn": KNN})
    return es.read_scores(table.assign(fold=range(1, len(table) + 1)), metric=metric, **options)


def learners():
    return {"lda": LinearDiscriminantAnalysis(), "bayes": GaussianNB(), "stump": DecisionTreeClassifier(max_depth=1)}


@cache
def cancer(rows=200):
    X, y = load_breast_cancer(return_X_y=True)
    chosen = np.random.default_rng(0).permutation(len(y))[:rows]
    return X[chosen, :8], y[chosen]


@cache
def cancer_run(strategy=None):
    return es.evaluate(learners(), *cancer(), strategy=strategy, name="cancer")


def disagreeing(only_old_wrong, only_new_wrong, rows, both_wrong=0):
    """A table of labels with exactly these counts."""
    truth = np.arange(rows) % 2
    kind = np.repeat([1, 2, 3, 0], [only_old_wrong, only_new_wrong, both_wrong, rows])[:rows]
    return pd.DataFrame({"truth": truth, "old": truth ^ (kind & 1), "new": truth ^ (kind >> 1)})


def noisy_labels(rows=300, classes=3, errors=(0.3, 0.2, 0.25), seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=rows)
    guesses = {
        name: np.where(random.random(rows) < error, random.integers(classes, size=rows), truth)
        for name, error in zip(("old", "new", "third"), errors, strict=False)
    }
    return pd.DataFrame({"truth": truth, **guesses})


def noisy_scores(rows=300, share=0.4, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < share).astype(int)
    shared = random.normal(size=rows)
    logits = {name: gap * (truth - 0.5) + shared + random.normal(size=rows) for name, gap in (("old", 1.5), ("new", 2))}
    return pd.DataFrame({"truth": truth, **{name: 1 / (1 + np.exp(-logit)) for name, logit in logits.items()}})


def dataset_table(names=("a", "b", "c", "d"), datasets=20, gap=0.02, seed=0):
    """Accuracies in which each model is `gap` behind the one before."""
    random = np.random.default_rng(seed)
    values = random.uniform(0.7, 0.9, (datasets, 1)) + random.normal(0, 0.015, (datasets, len(names)))
    table = pd.DataFrame((values - gap * np.arange(len(names))).round(4), columns=list(names))
    return table.assign(dataset=[f"set{number:03}" for number in range(datasets)])


def ranked(table=None, **options):
    return es.rank(es.read_scores(dataset_table() if table is None else table, metric="accuracy"), **options)


def simulated(target, by_model, groups=None):
    design = Design("test_set", grouped=groups is not None)
    return Predictions(
        target=target, by_model=by_model, design=design, source=Source("simulation"), keys=Keys(group=groups)
    )


def t_estimate(value, standard_error, df, resolution=0.0):
    return StudentT(value, Variance(standard_error**2), df, resolution)


@contextmanager
def refused(code):
    """Expect the EvalstatsError with this code."""
    with pytest.raises(es.EvalstatsError) as caught:
        yield caught
    assert caught.value.code == code


def findings(result):
    """By code."""
    return {finding.code: finding for finding in result.findings}
