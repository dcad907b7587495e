"""`evaluate` against scikit-learn's and mlxtend's loops, on the same splits and with the same cores."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from mlxtend.evaluate import bootstrap_point632_score
from sklearn import clone, config_context, model_selection
from sklearn.datasets import load_breast_cancer, load_digits, load_wine, make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import evalstats as es
from tests.benchmarks.timing import Row, race

CLOSED_FORMS = {
    "k-NN": KNeighborsClassifier(),
    "LDA": LinearDiscriminantAnalysis(),
    "ridge": RidgeClassifier(),
    "Gaussian naive Bayes": GaussianNB(),
}


def rows():
    parts = light_pipelines, text, single_model, forest, halves, two_cores, command, tiny_work, leave_one_out, bootstrap
    for part in parts:
        yield from part()


def light_pipelines():
    classifiers = {"logistic": LogisticRegression(), **CLOSED_FORMS}
    models = {name: make_pipeline(StandardScaler(), model) for name, model in classifiers.items()}
    # The more of the time that the fits themselves take, as on digits, the less there is to gain.
    data = {
        "breast_cancer": load_breast_cancer(return_X_y=True),
        "wine": load_wine(return_X_y=True),
        "1,000 × 20 made-up rows": make_classification(1000, random_state=0),
        "digits": load_digits(return_X_y=True),
    }
    for name, (X, y) in data.items():
        work = f"five light pipelines that share a scaler, 5 × 5-fold, {name}"
        times = _against_cross_validate(models, X, y, es.KFold(5, repeats=5), ["accuracy"])
        yield Row(f"{work}, one metric", "cross_validate", *times, faster=2)
        yield Row("the same", "the bare fits and predictions", *_against_bare_fits(classifiers, models, X, y))
        others = ["f1", "roc_auc"] if y.max() == 1 else ["f1_macro", "precision_macro"]
        times = _against_cross_validate(
            models, X, y, es.KFold(5, repeats=5), ["accuracy", "balanced_accuracy", *others]
        )
        yield Row(f"{work}, four metrics", "cross_validate", *times, faster=4)


def text():
    classifiers = {"logistic": LogisticRegression(), "svm": LinearSVC(), "sgd": SGDClassifier(random_state=0)}
    models = {name: make_pipeline(TfidfVectorizer(), model) for name, model in classifiers.items()}
    times = _against_cross_validate(models, *_texts(), es.KFold(5), ["accuracy"])
    yield Row("TF-IDF shared by three linear models, 3,000 made-up texts, 5-fold", "cross_validate", *times, faster=2)


def single_model():
    models = {"tree": DecisionTreeClassifier(random_state=0)}
    times = _against_cross_validate(models, *load_digits(return_X_y=True), es.KFold(5, repeats=5), ["accuracy"])
    yield Row("one tree, with nothing to share, 5 × 5-fold, digits", "cross_validate", *times, within=1)
    # The worst case: hashing the data and keeping class scores weigh most beside a few very cheap fits.
    # The hashing runs in a second thread.
    X, y = make_classification(200_000, random_state=0)
    times = _against_cross_validate({"bayes": GaussianNB()}, X, y, es.KFold(5), ["accuracy"])
    yield Row("one naive Bayes, 5-fold, 200,000 × 20", "cross_validate", *times, within=1)


def forest():
    X, y = load_digits(return_X_y=True)
    model = RandomForestClassifier(random_state=0)
    ours = partial(es.evaluate, {"forest": model}, X, y, strategy=es.KFold(10))
    splits = list(ours().splits)

    def bare():
        for train, test in splits:
            clone(model).fit(X[train], y[train]).predict(X[test])

    yield Row("a forest, 10-fold, digits", "the bare fits and predictions", *race(ours, bare), within=1.05)


def halves():
    X, y = make_classification(10_000, random_state=0)
    run, errors = partial(es.evaluate, {"forest": RandomForestClassifier()}, X, y), []
    times = race(lambda: errors.append(run().errors()), lambda: errors.append(run(strategy=es.KFold(5, 5)).errors()), 1)
    assert errors[0].equals(errors[1])
    yield Row("the default strategy with its halves, a forest, 10,000 × 20", "the 25 main fits", *times, within=3)


def command():
    X, y = make_classification(5000, random_state=0)
    tables = []
    with TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        pd.DataFrame(X).add_prefix("x").assign(target=y).to_csv(path, index=False)

        def run(*flags):
            call = [sys.executable, "-m", "evalstats", "run", path, *flags, "-o", path.with_name("run.evalstats")]
            subprocess.run(call, check=True, capture_output=True)
            tables.append(es.load(path.with_name("run.evalstats")).predictions(scores=True))

        times = race(run, partial(run, "--jobs", "1"), 1)
    assert tables[0].equals(tables[1])
    yield Row("evalstats run with the default models, 5,000 × 20, on two cores", "--jobs 1", *times, faster=1.6)


def two_cores():
    X, y = load_digits(return_X_y=True)
    run = partial(es.evaluate, {"forest": RandomForestClassifier()}, X, y, strategy=es.KFold(10, repeats=3))
    times = race(partial(run, n_jobs=2), partial(run, n_jobs=1))
    yield Row("a forest, 3 × 10-fold, digits, n_jobs=2, once the workers are up", "n_jobs=1", *times, faster=1.7)


def tiny_work():
    X, y = load_breast_cancer(return_X_y=True)
    run = partial(es.evaluate, {"bayes": GaussianNB(), "lda": LinearDiscriminantAnalysis()}, X, y)
    times = race(partial(run, n_jobs=2), partial(run, n_jobs=1), rounds=9)
    yield Row("tiny work: two light models, the default strategy, n_jobs=2", "n_jobs=1", *times, within=1.2)


def leave_one_out():
    X, y = make_classification(2000, random_state=0)
    for name, classifier in CLOSED_FORMS.items():
        for label, model in [(name, classifier), (f"scaler and {name}", make_pipeline(StandardScaler(), classifier))]:
            ours = partial(es.evaluate, {name: model}, X, y, strategy=es.LeaveOneOut())
            theirs = partial(model_selection.cross_val_predict, model, X, y, cv=model_selection.LeaveOneOut())
            ours()  # their 2,000 fits hide what a first call loads; our single round would not
            yield Row(f"leave-one-out, 2,000 × 20: {label}", "cross_val_predict", *race(ours, theirs, 1), faster=50)


def bootstrap():
    X, y = make_classification(2000, random_state=0)
    compare = es.compare

    def ours():
        return compare(es.evaluate({"bayes": GaussianNB()}, X, y, strategy=es.Bootstrap(200))).summary["point632_plus"]

    theirs = partial(bootstrap_point632_score, GaussianNB(), X, y, n_splits=10, method=".632+", random_seed=0)
    all_draws, ten_draws = race(ours, theirs, 1)  # its draws all cost the same, and 200 take minutes
    work = ".632+ bootstrap, 200 draws, 2,000 rows, naive Bayes"
    yield Row(work, "mlxtend, 20 × the time of 10 draws", all_draws, 20 * ten_draws, faster=20)


def _against_bare_fits(classifiers, models, X, y):
    """The scaler is fitted once per split, and scikit-learn's optional checks are off."""
    ours = partial(es.evaluate, models, X, y, strategy=es.KFold(5, repeats=5))
    splits = list(ours().splits)

    def bare():
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for train, test in splits:
                scaler = StandardScaler()
                fitted, tested = scaler.fit_transform(X[train]), scaler.transform(X[test])
                for model in classifiers.values():
                    model.fit(fitted, y[train]).predict(tested)

    return race(lambda: ours().errors(), bare)


def _against_cross_validate(models, X, y, strategy, metrics):
    splits = list(es.evaluate(models, X, y, strategy=strategy).splits)

    def ours():
        run = es.evaluate(models, X, y, strategy=strategy, metrics=metrics)
        return [run.scores(metric) for metric in metrics]

    def theirs():
        scoring = metrics if len(metrics) > 1 else metrics[0]
        return [model_selection.cross_validate(model, X, y, cv=splits, scoring=scoring) for model in models.values()]

    results = theirs()
    for metric, scores in zip(metrics, ours(), strict=True):
        key = f"test_{metric}" if len(metrics) > 1 else "test_score"
        np.testing.assert_allclose(scores.T, [result[key] for result in results], rtol=1e-12)
    return race(ours, theirs)


def _texts(count=3000, length=120, vocabulary=20_000):
    """Words with Zipf's frequencies, which each of two classes tilts its own way."""
    random = np.random.default_rng(0)
    words = np.array([f"word{rank}" for rank in range(vocabulary)])
    weights = random.lognormal(0, 0.2, (2, vocabulary)) / np.arange(1, vocabulary + 1)
    drawn = [random.choice(words, (count // 2, length), p=each / each.sum()) for each in weights]
    return [" ".join(row) for row in np.vstack(drawn)], np.repeat([0, 1], count // 2)
