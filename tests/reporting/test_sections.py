"""What the reports say."""

import numpy as np
import pytest

import evalstats as es
from evalstats.core.metrics.table import METRICS
from evalstats.core.numbers import Scale, p_text
from evalstats.reporting.sections.assemble import assemble
from tests.reporting.designs import of_cancer, of_folds
from tests.samples import FOREST, KNN, cancer_run, disagreeing, fold_scores, noisy_scores


def verdict(result):
    return assemble([result]).blocks[0]


def errors(**accuracies):
    return fold_scores({name: 1 - np.array(values) for name, values in accuracies.items()}, metric="error")


@pytest.mark.parametrize("order", [1, -1])
def test_a_difference_is_told_from_the_winners_side(order):
    scores = errors(**dict([("forest", FOREST), ("knn", KNN)][::order]))
    for baseline in (None, "forest", "knn"):
        headline = verdict(es.compare(scores, baseline=baseline)).headline
        assert headline == "forest makes 2.7 points fewer errors than knn (95% interval 0.6 to 4.8)."


def test_no_difference_is_never_called_equal():
    headline = verdict(es.compare(errors(forest=FOREST, knn=np.array(KNN) + 0.02))).headline
    assert headline.startswith("No difference shown") and "from 2.8 points better to 1.4 worse for forest" in headline


def test_the_textbook_test_can_be_checked_by_hand():
    table = next(table for table in assemble([of_folds()]).tables if table.key == "textbook")
    m, s, t = (float(cell.text) for cell in table.rows[0][2:5])
    assert m / (s / 10**0.5) == pytest.approx(t, abs=0.005) == 4.15


def test_strategies_stand_side_by_side_and_k_fold_gives_the_verdict():
    strategies = [es.Resubstitution(), es.Holdout(), None, es.LeaveOneOut(), es.Bootstrap(10)]
    comparisons = [es.compare(cancer_run(strategy)) for strategy in strategies]
    document = assemble(comparisons)
    titles = [column.title for column in document.tables[0].columns]
    assert titles == ["Model", "Resubstitution", "Holdout", "K-fold", "Leave-one-out", "Bootstrap", ".632+"]
    assert document.blocks[0].headline == verdict(comparisons[2]).headline
    assert len(document.figures[0].draw().get_legend().get_texts()) == 5


def test_one_test_set_adds_curves_and_disagreements():
    keys = [block.key for block in assemble([es.compare(es.read_predictions(noisy_scores()))]).figures]
    assert {"roc", "precision-recall"} <= set(keys)
    predictions = es.read_predictions(disagreeing(3, 2, 40).assign(id=[f"{row:03}" for row in range(40)]), id="id")
    for result, key, ids in [
        (es.compare(predictions), "disagreements", ["000", "001", "002", "003", "004"]),
        (es.gate(predictions, "new", "old", margin=0.01), "newly-wrong", ["003", "004"]),
    ]:
        table = next(table for table in assemble([result]).tables if table.key == key)
        assert [row[0].text for row in table.rows] == ids


def test_only_the_works_that_were_used_are_cited():
    assert [work.key for work in assemble([of_folds()]).references] == ["nadeau2003"]
    assert [work.key for work in assemble([of_cancer()]).references] == [
        "cox1958",
        "holm1979",
        "hothorn2008",
        "nadeau2003",
        "wilson1927",
    ]


def test_a_notebook_shows_the_verdict_and_the_tables():
    shown = of_folds()._repr_html_()
    assert "forest is better than knn" in shown and shown.count("<table>") == 2


def test_numbers_are_rounded_to_what_their_intervals_support():
    assert [Scale.of(METRICS["error"], [width]).score(0.123456) for width in (0.05, 0.002)] == ["12.3%", "12.35%"]
    assert Scale.of(METRICS["error"], [0.05]).showing(0.0002).number(0.0002) == "0.02"
    assert [p_text(p, 0.05) for p in (0.04996, 0.2, 1e-9)] == ["0.04996", "0.200", "<0.001"]
