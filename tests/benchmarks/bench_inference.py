"""Comparing, ranking and reporting, against what people use now."""

import subprocess
import sys
import tracemalloc
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import baycomp
import numpy as np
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

ROOT = Path(__file__).parents[2]
FIRST_RELEASE = "61fdbd8"
MANY_MODELS = """
import time, numpy as np, pandas as pd, evalstats as es
random = np.random.default_rng(1)
truth = random.integers(2, size=2000)
models = {f"m{n}": truth ^ (random.random(2000) < 0.1 + n / 3000) for n in range(300)}
predictions, compare = es.read_predictions(pd.DataFrame({"truth": truth, **models})), es.compare
start = time.perf_counter()
pairs = compare(predictions).pairs
print(time.perf_counter() - start, *pairs[["ci_low", "ci_high", "p_adjusted"]].sum())
"""


def rows():
    for part in (delong, bootstrap, many_models, custom_metric, default_test, ranking, reports):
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
    work = "an interval for a difference in macro-F1, 100,000 rows"
    yield Row(
        work, f"`scipy.stats.bootstrap`, 2,000 resamples ({share} × the time of 100)", ours, share * theirs, faster=100
    )


def many_models():
    """Both sides time themselves, each in a process of its own."""
    with TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        printed = [subprocess.check_output([sys.executable, "-c", MANY_MODELS], cwd=place) for place in (ROOT, folder)]
    (ours, *found), (theirs, *expected) = (map(float, each.split()) for each in printed)
    np.testing.assert_allclose(found, expected, rtol=1e-9)
    yield Row("`compare`, error, 300 models on 2,000 rows", "evalstats 0.1.0", ours, theirs, faster=10)


def custom_metric():
    table = noisy_labels(1000, classes=5).drop(columns="third").map(lambda label: f"class {label}")
    function, predictions = partial(f1_score, average="macro"), es.read_predictions(table)
    ours = partial(es.compare, predictions, metric=es.Metric("own", function, higher_is_better=True))
    once = partial(function, table["truth"].to_numpy(), table["old"].to_numpy())
    np.testing.assert_allclose(ours().summary.loc["old", "mean"], once())
    yield Row("a custom macro-F1, 1,000 rows of five text labels", "one call of it", *race(ours, once, 5), within=500)


def _cancer_run():
    classifiers = {"logistic": LogisticRegression(), "knn": KNeighborsClassifier()}
    models = {name: make_pipeline(StandardScaler(), model) for name, model in classifiers.items()}
    return partial(es.evaluate, models, *load_breast_cancer(return_X_y=True))


def default_test():
    evaluate = _cancer_run()
    run = evaluate()
    times = {metric: race(partial(es.compare, run, metric=metric), evaluate, 1) for metric in METRICS}
    worst = max(times, key=lambda metric: times[metric][0] / times[metric][1])
    work = f"all of `compare` on the default strategy, logistic and k-NN on breast_cancer, slowest metric ({worst})"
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
