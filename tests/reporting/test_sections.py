"""What the reports say."""

import re

import numpy as np
import pytest

import evalstats as es
from tests.reporting.contents import blocks, figures, table, tables, texts, verdict
from tests.reporting.designs import of_cancer, of_folds
from tests.samples import FOREST, KNN, cancer_run, disagreeing, fold_scores, noisy_scores


def errors(**accuracies):
    return fold_scores({name: 1 - np.array(values) for name, values in accuracies.items()}, metric="error")


@pytest.mark.parametrize("order", [1, -1])
def test_a_difference_is_told_from_the_winners_side(order):
    scores = errors(**dict([("forest", FOREST), ("knn", KNN)][::order]))
    for baseline in (None, "forest", "knn"):
        headline = verdict(es.compare(scores, baseline=baseline)).headline
        assert headline.startswith("forest") and re.findall(r"\d\.\d\b", headline) == ["2.7", "0.6", "4.8"]


def test_a_difference_that_is_not_significant_comes_with_its_confidence_interval():
    found = verdict(es.compare(errors(forest=FOREST, knn=np.array(KNN) + 0.02)))
    assert found.answer.startswith("No ") and {"2.8", "1.4"} <= set(re.findall(r"\d\.\d", found.headline))


def test_the_textbook_test_can_be_checked_by_hand():
    m, s, t = (float(cell.text) for cell in table(of_folds(), "textbook").rows[0][2:5])
    assert m / (s / 10**0.5) == pytest.approx(t, abs=0.005) == 4.15


def test_strategies_stand_side_by_side_and_k_fold_gives_the_verdict():
    strategies = [es.Resubstitution(), es.Holdout(), None, es.LeaveOneOut(), es.Bootstrap(10)]
    comparisons = [es.compare(cancer_run(strategy)) for strategy in strategies]
    titles = [row[0].text for row in table(comparisons, "strategies").rows]
    assert titles == ["Resubstitution", "Holdout", "K-fold", "Leave-one-out", "Bootstrap", "Bootstrap, .632+"]
    assert verdict(comparisons).headline == verdict(comparisons[2]).headline
    assert len(es.plots.strategies(comparisons).get_legend().get_texts()) == 5


def test_one_test_set_adds_curves_and_disagreements():
    keys = figures(es.compare(es.read_predictions(noisy_scores())))
    assert {"roc", "precision-recall"} <= set(keys)
    predictions = es.read_predictions(disagreeing(3, 2, 40).assign(id=[f"{row:03}" for row in range(40)]), id="id")
    for result, key, ids in [
        (es.compare(predictions), "disagreements", ["000", "001", "002", "003", "004"]),
        (es.gate(predictions, "new", "old", margin=0.01), "newly-wrong", ["003", "004"]),
    ]:
        assert [row[0].text for row in table(result, key).rows] == ids


def test_only_the_works_that_were_used_are_cited():
    def cited(result):
        return {work for block in blocks(result) if block.kind == "paragraph" for work in block.cited}

    assert cited(of_folds()) == {"Nadeau and Bengio, 2003"}
    others = {"Cox, 1958", "Holm, 1979", "Hothorn et al., 2008", "Satterthwaite, 1946", "Wilson, 1927"}
    assert cited(of_cancer()) - cited(of_folds()) == others


def test_a_notebook_shows_the_verdict_and_the_tables():
    shown = of_folds()._repr_html_()
    assert verdict(of_folds()).headline in shown and shown.count("<table>") == 2


@pytest.mark.parametrize(("rows", "mean"), [(1000, "12.0"), (100_000, "12.00")])
def test_numbers_are_rounded_to_what_their_intervals_support(rows, mean):
    comparison = es.compare(es.read_predictions(disagreeing(0, 0, rows, both_wrong=rows * 12 // 100)[["truth", "old"]]))
    assert table(comparison, "models").rows[0][1].text == mean


def test_a_p_value_is_never_rounded_to_the_other_side_of_alpha():
    predictions = es.read_predictions(disagreeing(17, 6, 100))
    for alpha, text in [(0.05, "0.035"), (0.0348, "0.0347")]:
        assert texts(tables(es.compare(predictions, alpha=alpha))["pairs"]["p"]) == [text]
    assert texts(tables(es.compare(es.read_predictions(disagreeing(60, 6, 100))))["pairs"]["p"]) == ["<0.001"]
