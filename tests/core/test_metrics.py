"""Naming a metric, and the errors that say what it needs."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import evalstats as es
from tests.core.errors import refused
from tests.samples import FOREST, KNN, fold_scores, noisy_labels, noisy_scores


def named(metric):
    return es.compare(es.read_predictions(noisy_scores(), threshold=0.5), metric=metric).metric


def animals(**options):
    return es.read_predictions(noisy_labels().map(["cat", "dog", "fox"].__getitem__), **options)


def test_quadratic_kappa_orders_numbers_by_value_and_refuses_words():
    table = pd.DataFrame({"truth": [1, 2, 10, 10, 2, 1], "model": [2, 2, 10, 1, 10, 1]})
    found = es.compare(es.read_predictions(table.astype(str)), metric="quadratic_kappa").summary["mean"].item()
    assert found == pytest.approx(sk.cohen_kappa_score(table["truth"], table["model"], weights="quadratic"))
    with refused("unordered_classes"):
        es.compare(animals(), metric="quadratic_kappa")


def test_top_k_refuses_a_k_that_holds_every_class():
    with refused("too_few_classes"):
        named("top5_accuracy")


def test_a_name_has_one_spelling():
    assert named("ROC AUC") == "roc_auc"
    assert named("Recall at specificity: .90") == "recall_at_specificity:0.9"
    assert named("cost:1.5:5") != named("cost:1:5.5")
    with refused("unknown_name") as caught:
        named("acuracy")
    assert caught.value.offers == ({"metric": "accuracy"},)


@pytest.mark.parametrize(
    "name",
    ["cost", "cost:1", "cost:-1:5", "cost:0:0", "cost:1:nan", "top_k:2.5", "top_k:inf", "net_benefit:30", "top_k:"],
)
def test_wrong_parameters_get_an_example(name):
    with refused("bad_metric_parameters") as caught:
        named(name)
    assert caught.value.offers[0]["metric"].startswith(f"{name.partition(':')[0]}:")


@pytest.mark.parametrize(
    ("name", "best"),
    [("Percent_correct", "forest"), ("Val Log-Loss", "knn"), ("test_cost:1:5", "knn"), ("neg_log_loss", "forest")],
)
def test_the_name_of_a_tables_metric_gives_its_direction(name, best):
    shift = -1 if name.startswith("neg") else 0
    scores = fold_scores({"forest": np.add(FOREST, shift), "knn": np.add(KNN, shift)}, metric=name)
    assert es.compare(scores).order[0] == best


@pytest.mark.parametrize("name", ["quality", "cost"])
def test_another_name_gives_no_direction(name):
    with pytest.raises(es.EvalstatsError, match="higher_is_better"):
        es.compare(fold_scores(metric=name))


def test_a_custom_metric_must_say_its_direction():
    with refused("no_direction"):
        es.Metric("cost", sk.zero_one_loss)


@pytest.mark.parametrize(
    ("classes", "positive", "expected"),
    [([0, 1], None, 1), ([False, True], None, 1), ([1, 2], "1", 0), (["ham", "spam"], "Spam", 1)],
)
def test_the_positive_class(classes, positive, expected):
    table = pd.DataFrame({"truth": [0, 0, 1, 1], "model": [0, 0, 0, 1]}).map(classes.__getitem__)
    recall = es.compare(es.read_predictions(table, positive=positive), metric="recall").summary["mean"].item()
    assert recall == [1, 0.5][expected]


def test_a_metric_of_one_class_offers_each_class_and_the_averages():
    with refused("no_positive_class") as caught:
        es.compare(animals(), metric="f1")
    assert caught.value.offers[:4] == (*({"positive": each} for each in ("cat", "dog", "fox")), {"metric": "f1_macro"})
    assert es.compare(animals(**caught.value.offers[0]), metric="f1").metric == "f1"


def test_a_metric_of_labels_offers_a_threshold_for_scores():
    with refused("needs_labels") as caught:
        es.compare(es.read_predictions(noisy_scores()), metric="error")
    assert caught.value.offers == ({"threshold": 0.5}, {"metric": "roc_auc"})


def test_scores_of_several_metrics_offer_each():
    table = pd.DataFrame({"model": list("aaabbb"), "fold": [1, 2, 3] * 2, "accuracy": FOREST[:6], "f1": KNN[:6]})
    with refused("several_metrics") as caught:
        es.compare(es.read_scores(table))
    assert caught.value.offers == ({"metric": "accuracy"}, {"metric": "f1"})
