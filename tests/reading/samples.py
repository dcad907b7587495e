"""Ten folds of two models, in the forms that the tests start from."""

from contextlib import contextmanager

import pytest

import evalstats as es
from evalstats.cli.main import main

FOREST = [0.91, 0.88, 0.93, 0.86, 0.9, 0.95, 0.89, 0.92, 0.87, 0.94]
KNN = [0.88, 0.87, 0.89, 0.87, 0.85, 0.91, 0.88, 0.88, 0.86, 0.89]
CLEAN = {"forest": FOREST, "knn": KNN}
ROWS = list(zip(range(1, 11), FOREST, KNN, strict=True))
LONG_ROWS = [(fold, model, score) for model, scores in CLEAN.items() for fold, score in enumerate(scores, 1)]


def csv(header, rows):
    return "".join(f"{line}\n" for line in [header, *(",".join(map(str, row)) for row in rows)])


WIDE = csv("fold,forest,knn", ROWS)
LONG = csv("fold,model,accuracy", LONG_ROWS)


def values(scores, metric=None):
    return scores.table(metric).values.to_dict("list")


@contextmanager
def refused(code, offering=None):
    """Expects an error with this code, whose first offer has the arguments `offering`."""
    with pytest.raises(es.EvalstatsError) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    if offering:
        assert caught.value.offers[0].items() >= offering.items()


@contextmanager
def explained(pattern):
    """Expects an error with a code of its own that says where a file is broken, which no code can."""
    with pytest.raises(es.EvalstatsError, match=pattern) as caught:
        yield
    assert caught.value.code != "bad_input"


def codes(results):
    return [finding.code for finding in results.findings]


def in_verdict(results):
    return [finding.code for finding in results.findings if finding.in_verdict]


def means(predictions, metric=None):
    return {model: each.mean() for model, each in predictions.values(predictions.find_metric(metric)).items()}


def run_on(table, folder, *flags):
    """What `evalstats run` saves of one quick fit."""
    table.to_csv(folder / "data.csv", index=False)
    quick = ["--models", "naive_bayes", "--strategy", "holdout", "--jobs", "1", "-o", folder / "run.evalstats"]
    assert main([*map(str, ["run", folder / "data.csv", *quick, *flags])]) == 0
    return es.load(folder / "run.evalstats")
