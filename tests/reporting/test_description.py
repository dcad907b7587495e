"""The confusion matrices and curves, against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics

import evalstats as es
from evalstats.measuring import description
from tests.samples import cancer, cancer_run, noisy_labels, noisy_scores


def weighted(table):
    weights = np.random.default_rng(1).lognormal(size=len(table)) * (np.arange(len(table)) % 10 > 0)
    return es.read_predictions(table.assign(weight=weights), weights="weight"), weights


def test_repeats_do_not_multiply_the_rows_of_a_confusion_matrix():
    run = cancer_run(es.KFold(5, repeats=3))
    table = run.predictions()
    matrix = description.confusion_matrix(run, "lda")
    assert matrix == pytest.approx(metrics.confusion_matrix(table["truth"], table["lda"]) / 3)
    assert matrix.sum(axis=1) == pytest.approx(np.bincount(cancer()[1]))


def test_confusions_and_class_scores_weigh_the_rows():
    table = noisy_labels()
    predictions, weights = weighted(table)
    expected = metrics.confusion_matrix(table["truth"], table["old"], sample_weight=weights)
    assert description.confusion_matrix(predictions, "old") == pytest.approx(expected)
    expected = metrics.precision_recall_fscore_support(table["truth"], table["old"], sample_weight=weights)[:3]
    assert pytest.approx(np.array(expected)) == description.class_scores(predictions, "old").to_numpy().T


@pytest.mark.parametrize(
    ("curve", "metric"),
    [
        (description.roc_curve, metrics.roc_auc_score),
        (description.precision_recall_curve, metrics.average_precision_score),
    ],
)
def test_curves_weigh_the_rows(curve, metric):
    table = noisy_scores(150)
    predictions, weights = weighted(table)
    x, y = curve(predictions, "old")
    assert np.trapezoid(y, x) == pytest.approx(metric(table["truth"], table["old"], sample_weight=weights))


@pytest.mark.parametrize(
    ("curve", "metric"), [(description.roc_curve, "roc_auc"), (description.precision_recall_curve, "average_precision")]
)
def test_the_area_under_a_runs_curve_is_its_mean_score(curve, metric):
    run = cancer_run(es.KFold(5, repeats=3))
    for model in run.models:
        x, y = curve(run, model)
        assert np.trapezoid(y, x) == pytest.approx(run.scores(metric)[model].mean(), abs=0.002)


def test_net_benefit_is_true_positives_less_false_ones_at_the_thresholds_odds():
    table = noisy_scores().round(1)
    (predictions, weights), thresholds = weighted(table), np.array([0.1, 0.3, 0.55])
    for threshold, benefit in zip(thresholds, description.net_benefits(predictions, "old", thresholds), strict=True):
        shares = metrics.confusion_matrix(
            table["truth"], table["old"] >= threshold, sample_weight=weights, normalize="all"
        )
        assert benefit == pytest.approx(shares[1, 1] - shares[0, 1] * threshold / (1 - threshold))
    share = np.average(table["truth"], weights=weights)
    assert description.net_benefits_of_all(predictions, np.array([0, share])) == pytest.approx([share, 0])
