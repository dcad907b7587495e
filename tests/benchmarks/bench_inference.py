"""Comparing, ranking and reporting, against what people use now."""

import tracemalloc
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import baycomp
import pandas as pd
import scikit_posthocs
from scipy import stats
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalstats as es
from evalstats.core.metrics.table import METRICS
from evalstats.measuring import resampling
from evalstats.reporting.sections.assemble import assemble
from evalstats.stats.bayesian_signed_rank import SAMPLES
from tests.benchmarks.timing import Row, race
from tests.samples import dataset_table, noisy_labels, noisy_scores


def rows():
    for part in (delong, bootstrap, guard, ranking, reports):
        yield from part()


def _compared(table, **options):
    resampling._draw.cache_clear()
    return es.compare(es.read_predictions(table), **options)


def delong():
    large, small = noisy_scores(1_000_000), noisy_scores(100_000)

    def areas():
        return [roc_auc_score(large["truth"], large[model]) for model in ("old", "new")]

    _compared(small)
    work = "DeLong from a DataFrame, 1,000,000 rows, two models"
    yield Row(work, "two calls of `roc_auc_score`", *race(partial(_compared, large), areas), within=3)
    yield Row("the same", "100,000 rows", *race(partial(_compared, large), partial(_compared, small)), within=12)
    yield Row("its peak memory", "100,000 rows", _peak(large), _peak(small), within=12, unit="MB")


def _peak(table):
    tracemalloc.start()
    _compared(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def bootstrap():
    table, share = noisy_labels(100_000, classes=5).drop(columns="third"), 20

    def difference(truth, old, new):
        return f1_score(truth, old, average="macro") - f1_score(truth, new, average="macro")

    options = {
        "paired": True,
        "vectorized": False,
        "method": "percentile",
        "n_resamples": resampling.RESAMPLES // share,
    }
    ours, theirs = race(
        partial(_compared, table, metric="f1_macro"),
        partial(stats.bootstrap, table.to_numpy().T, difference, **options),
    )
    work = "paired bootstrap of macro-F1, 100,000 rows, 2,000 resamples"
    yield Row(work, f"`scipy.stats.bootstrap`, {share} × the time of 100", ours, share * theirs, faster=100)


def _cancer_run():
    classifiers = {"logistic": LogisticRegression(), "knn": KNeighborsClassifier()}
    models = {name: make_pipeline(StandardScaler(), model) for name, model in classifiers.items()}
    return partial(es.evaluate, models, *load_breast_cancer(return_X_y=True))


def guard():
    evaluate = _cancer_run()
    run = evaluate()
    times = {metric: race(partial(es.compare, run, metric=metric), evaluate, 5) for metric in METRICS}
    worst = max(times, key=lambda metric: times[metric][0] / times[metric][1])
    work = f"all of `compare` with the guard, logistic and k-NN on breast_cancer, slowest metric ({worst})"
    yield Row(work, "`evaluate`", *times[worst], within=0.1)


def ranking():
    two = dataset_table("ab", datasets=54, gap=0.005)
    ours = partial(es.rank, es.read_scores(two, metric="accuracy"), rope=0.01)
    theirs = partial(baycomp.two_on_multiple, two["a"].to_numpy(), two["b"].to_numpy(), rope=0.01, nsamples=SAMPLES)
    yield Row(
        "`rank` with the Bayesian signed-rank test, 54 data sets, 50,000 samples",
        "baycomp",
        *race(ours, theirs),
        faster=5,
    )
    many = dataset_table([f"m{number}" for number in range(40)], datasets=150, gap=0.001)
    long = pd.melt(many, "dataset", var_name="model", value_name="accuracy")
    theirs = partial(scikit_posthocs.posthoc_wilcoxon, long, "accuracy", "model", p_adjust="holm")
    times = race(lambda: es.rank(es.read_scores(long)), theirs)
    yield Row("reading and ranking 40 models on 150 data sets", "scikit-posthocs' Wilcoxon-Holm", *times, faster=5)


def reports():
    run = _cancer_run()()

    def figures():
        for figure in assemble([es.compare(run)]).figures:
            figure.draw().figure.savefig(BytesIO(), format="svg")

    with TemporaryDirectory() as folder:

        def both():
            comparison = es.compare(run)
            for name in ("r.html", "r.pdf"):
                es.report(comparison, Path(folder, name))

        both()
        yield Row("HTML and PDF of a comparison", "drawing their figures once", *race(both, figures, 5), within=2)
