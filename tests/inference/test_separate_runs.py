"""`compare` on a mapping of data set to results."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

import evalstats as es


def table(name, classes, seed):
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=200)
    said = {model: (truth + (random.random(200) < rate)) % classes for model, rate in (("old", 0.3), ("new", 0.2))}
    ids, region = [f"{name}{n}" for n in range(200)], random.choice(["north", "south"], 200)
    return pd.DataFrame({"id": ids, "truth": truth, **said, "region": region})


def test_a_mapping_gives_what_one_table_with_a_column_of_data_sets_gives():
    tables = {"moss": table("moss", 2, 0), "peat": table("peat", 3, 1)}
    apart = es.compare({name: es.read_predictions(own, keep="region") for name, own in tables.items()}, by="region")
    joined = pd.concat(own.assign(dataset=name) for name, own in tables.items())
    whole = es.compare(es.read_predictions(joined, keep="region"), by="region")
    for part in ("summary", "pairs", "tasks", "slices"):
        pd.testing.assert_frame_equal(getattr(apart, part), getattr(whole, part))


@pytest.fixture(scope="module")
def runs():
    models = {"bayes": GaussianNB(), "majority": DummyClassifier()}
    wine = load_wine(return_X_y=True)
    return {
        "iris": es.evaluate(models, *load_iris(return_X_y=True), strategy=es.KFold(5), name="iris"),
        "wine": es.evaluate(
            models, wine[0], np.array(["dry", "rosé", "sweet"])[wine[1]], strategy=es.Holdout(), name="wine"
        ),
    }


def test_runs_with_their_own_classes_and_designs(runs, tmp_path):
    comparison = es.compare(runs)
    expected = pd.DataFrame([run.errors().mean() for run in runs.values()]).mean()
    assert comparison.summary["mean"].to_dict() == pytest.approx(expected.to_dict())
    assert comparison.pairs.equals(es.compare(list(runs.values())).pairs)
    assert all(str(run.design) in str(comparison).replace("\n", " ") for run in runs.values())
    for suffix in ("json", "csv", "tex", "md"):
        path = es.report(comparison, tmp_path / f"report.{suffix}")
    assert "rosé" in path.read_text() and "Results per class on iris" in path.read_text()


def test_a_model_that_some_data_sets_lack_is_named(runs):
    more = es.evaluate(
        {"guess": DummyClassifier(strategy="uniform"), "bayes": GaussianNB()},
        *load_wine(return_X_y=True),
        strategy=es.KFold(3),
    )
    comparison = es.compare({"iris": runs["iris"], "wine": more})
    (finding,) = (each for each in comparison.findings if each.code == "models_left_out")
    assert finding.values["models"] == {"majority": ["wine"], "guess": ["iris"]}
