"""The memory that `evaluate` takes, each case in a process of its own."""

import resource
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import evalstats as es
from tests.benchmarks.timing import Row

MB = 1e6


def rows():
    for case in (million_rows, leave_one_out):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield from process.submit(case).result()


def million_rows():
    """The peak of what is allocated during the call, the models' own working arrays included."""
    X, y = _data(1_000_000)
    models = {
        "logistic": LogisticRegression(),
        "ridge": RidgeClassifier(),
        "sgd": SGDClassifier(max_iter=2, tol=None),
        "bayes": GaussianNB(),
        "stump": DecisionTreeClassifier(max_depth=1, max_features=2),
    }
    run, peak = _traced(es.evaluate, models, X, y)
    train, _ = run.splits[0]
    own = max(_traced(model.fit, X[train], y[train])[1] for model in models.values())
    parts = [run, *run.refits.values()]
    outputs = [own for part in parts for own in part.by_model.values()]
    predictions = sum(part.splits.test_rows.nbytes for part in parts)
    predictions += sum(each.labels.nbytes + each.scores.nbytes for each in outputs)
    work = "memory: 1,000,000 × 20, five models, the default strategy"
    against = "twice the data plus the stored predictions"
    allowed = (2 * X.nbytes + predictions) / MB
    return [
        Row(work, against, peak / MB, allowed, within=1, unit="MB"),
        Row(f"{work}, less the hungriest model's own arrays", against, (peak - own) / MB, allowed, within=1, unit="MB"),
    ]


def leave_one_out():
    classifiers = [KNeighborsClassifier(), LinearDiscriminantAnalysis(), RidgeClassifier(), GaussianNB()]
    models = {type(model).__name__: make_pipeline(StandardScaler(), model) for model in classifiers}
    es.evaluate(models, *_data(20_000), strategy=es.LeaveOneOut()).errors()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    work = "memory of the whole process: leave-one-out, 20,000 × 20, four models"
    return [Row(work, "1 GB", peak / MB, 1000, within=1, unit="MB")]


def _traced(function, *arguments):
    tracemalloc.start()
    result, peak = function(*arguments), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, peak


def _data(count):
    random = np.random.default_rng(0)
    X = random.normal(size=(count, 20))
    return X, (X[:, :3].sum(axis=1) + random.normal(size=count) > 0).astype(int)
