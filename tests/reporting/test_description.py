"""The confusion matrices and curves, against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics

import evalstats as es
from tests.reporting.contents import tables, values
from tests.samples import cancer, cancer_run, noisy_labels, noisy_scores


def weighted(table):
    weights = np.random.default_rng(1).lognormal(size=len(table)) * (np.arange(len(table)) % 10 > 0)
    return es.compare(es.read_predictions(table.assign(weight=weights), weights="weight")), weights


def confusion_matrix(comparison, model):
    """From the table, which a report has for three models or more."""
    cells = tables(comparison)["confusion"]
    counts = np.transpose([values(column) for title, column in cells.items() if title.startswith("→")])
    return counts[[cell.value == model for cell in cells["Model"]]]


def curve(plot, comparison, model):
    return plot(comparison).lines[comparison.order.index(model)].get_data()


def test_repeats_do_not_multiply_the_rows_of_a_confusion_matrix():
    run = cancer_run(es.KFold(5, repeats=3))
    table = run.predictions()
    matrix = confusion_matrix(es.compare(run), "lda")
    assert matrix == pytest.approx(metrics.confusion_matrix(table["truth"], table["lda"]) / 3)
    assert matrix.sum(axis=1) == pytest.approx(np.bincount(cancer()[1]))


def test_confusions_and_class_scores_weigh_the_rows():
    table = noisy_labels()
    comparison, weights = weighted(table)
    expected = metrics.confusion_matrix(table["truth"], table["old"], sample_weight=weights)
    assert confusion_matrix(comparison, "old") == pytest.approx(expected)
    expected = metrics.precision_recall_fscore_support(table["truth"], table["old"], sample_weight=weights)[:3]
    cells = tables(comparison)["classes"]
    scores = np.array([values(cells[title]) for title in ("Precision", "Recall", "F1")])
    assert scores[:, [cell.value == "old" for cell in cells["Model"]]] == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("plot", "metric"),
    [(es.plots.roc, metrics.roc_auc_score), (es.plots.precision_recall, metrics.average_precision_score)],
)
def test_curves_weigh_the_rows(plot, metric):
    table = noisy_scores(150)
    comparison, weights = weighted(table)
    x, y = curve(plot, comparison, "old")
    assert np.trapezoid(y, x) == pytest.approx(metric(table["truth"], table["old"], sample_weight=weights))


@pytest.mark.parametrize(
    ("plot", "metric"), [(es.plots.roc, "roc_auc"), (es.plots.precision_recall, "average_precision")]
)
def test_the_area_under_a_runs_curve_is_its_mean_score(plot, metric):
    run = cancer_run(es.KFold(5, repeats=3))
    comparison = es.compare(run)
    for model in run.models:
        x, y = curve(plot, comparison, model)
        assert np.trapezoid(y, x) == pytest.approx(run.scores(metric)[model].mean(), abs=0.002)


def test_net_benefit_is_true_positives_less_false_ones_at_the_thresholds_odds():
    table = noisy_scores().round(1)
    comparison, weights = weighted(table)
    thresholds, benefits = curve(es.plots.decision_curve, comparison, "old")
    for place in (20, 60, 110):
        threshold, called = thresholds[place], table["old"] >= thresholds[place].round(3)
        shares = metrics.confusion_matrix(table["truth"], called, sample_weight=weights, normalize="all")
        assert benefits[place] == pytest.approx(shares[1, 1] - shares[0, 1] * threshold / (1 - threshold))
    share = np.average(table["truth"], weights=weights)
    of_all = es.plots.decision_curve(comparison).lines[2].get_ydata()
    assert of_all == pytest.approx(share - (1 - share) * thresholds / (1 - thresholds))
