"""Every formula against scikit-learn, on resamples and without each row too, which no public result shows."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from evalstats.core.metrics.table import METRICS, find_metric
from evalstats.core.outcomes import ModelPredictions, Target
from tests.weighted_rows import risks

OF_LABELS = {
    "error": sk.zero_one_loss,
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "matthews_corrcoef": sk.matthews_corrcoef,
    "cohen_kappa": sk.cohen_kappa_score,
}
for base in ("precision", "recall", "f1"):
    function = partial(getattr(sk, f"{base}_score"), zero_division=0)
    OF_LABELS[base] = partial(function, labels=[1], average="macro")
    OF_LABELS |= {f"{base}_{average}": partial(function, average=average) for average in ("macro", "weighted")}
OF_SCORES = {
    "roc_auc": partial(sk.roc_auc_score, multi_class="ovr"),
    "average_precision": sk.average_precision_score,
    "log_loss": sk.log_loss,
    "brier": sk.brier_score_loss,
}


def of_positive(function, **options):
    return lambda truth, said, **weights: function(truth == 1, said == 1, **options, **weights)


def cost(truth, said, sample_weight):
    (_, false_alarms), (misses, _) = matrix = sk.confusion_matrix(truth, said, sample_weight=sample_weight)
    return (2 * false_alarms + 5 * misses) / matrix.sum()


def net_benefit(truth, risk, sample_weight):
    (_, false), (_, true) = matrix = sk.confusion_matrix(truth, risk >= 0.25, sample_weight=sample_weight)
    return (true - false / 3) / matrix.sum()


def recall_at_specificity(truth, score, sample_weight):
    false_alarms, recall, _ = sk.roc_curve(truth, score, sample_weight=sample_weight, drop_intermediate=False)
    return recall[false_alarms <= 0.25 + 1e-12].max()


def recall_at_precision(truth, score, sample_weight):
    precision, recall, _ = sk.precision_recall_curve(truth, score, sample_weight=sample_weight)
    return recall[precision >= 0.6 - 1e-12].max()


def specificity_at_recall(truth, score, sample_weight):
    false_alarms, recall, _ = sk.roc_curve(truth, score, sample_weight=sample_weight, drop_intermediate=False)
    return 1 - false_alarms[recall >= 0.6 - 1e-12].min()


def precision_at_recall(truth, score, sample_weight):
    precision, recall, _ = sk.precision_recall_curve(truth, score, sample_weight=sample_weight)
    return precision[recall >= 0.6 - 1e-12].max()


def ece(truth, scores, sample_weight):
    """By its definition in Guo et al. (2017)."""
    chosen, confidence = (1, scores) if scores.ndim == 1 else (scores.argmax(axis=1), scores.max(axis=1))
    weights = np.ones(len(truth)) if sample_weight is None else sample_weight
    gaps = pd.Series(weights * ((truth == chosen) - confidence))
    return gaps.groupby(np.digitize(confidence, np.arange(16) / 15)).sum().abs().sum() / weights.sum()


OF_SCORES["ece"] = ece
OF_LABELS |= {
    "f_beta:2": of_positive(sk.fbeta_score, beta=2),
    "f_beta:0.5": of_positive(sk.fbeta_score, beta=0.5),
    "specificity": of_positive(sk.recall_score, pos_label=False),
    "npv": of_positive(sk.precision_score, pos_label=False),
    "cost:2:5": of_positive(cost),
    "quadratic_kappa": partial(sk.cohen_kappa_score, weights="quadratic"),
}
OF_SCORES["top_k:1"] = partial(sk.top_k_accuracy_score, k=1)
OF_POSITIVE_SCORES = {
    "net_benefit:0.25": net_benefit,
    "recall_at_specificity:0.75": recall_at_specificity,
    "recall_at_precision:0.6": recall_at_precision,
    "specificity_at_recall:0.6": specificity_at_recall,
    "precision_at_recall:0.6": precision_at_recall,
    "partial_auc:0.3": partial(sk.roc_auc_score, max_fpr=0.3),
    "partial_auc:1": sk.roc_auc_score,
}


def sample(classes, rows=60):
    random = np.random.default_rng(classes)
    truth = np.tile(np.arange(classes), rows // classes)
    votes = random.multinomial(6, np.full(classes, 1 / classes), rows) + 2 * np.eye(classes)[truth] * (
        random.random((rows, 1)) < 0.6
    )
    scores = votes / votes.sum(axis=1, keepdims=True)  # with ties and exact zeros
    return Target(np.arange(classes), truth.astype(np.int8), 1), ModelPredictions(
        scores.argmax(axis=1).astype(np.int8), scores, True
    )


def by_sklearn(name, target, output, rows):
    target, output = target.take(rows), output.take(rows)
    weights = {"sample_weight": target.weights}
    if name in OF_LABELS:
        return OF_LABELS[name](target.codes, output.labels, **weights)
    if name in OF_POSITIVE_SCORES:
        return OF_POSITIVE_SCORES[name](target.codes == 1, output.scores[:, 1], **weights)
    return OF_SCORES[name](target.codes, output.scores[:, 1] if len(target.classes) == 2 else output.scores, **weights)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("name", dict.fromkeys([*METRICS, *OF_LABELS, *OF_SCORES, *OF_POSITIVE_SCORES]))
def test_every_way_of_computing_a_metric_equals_scikit_learn(name, classes, weighted):
    target, output = sample(classes)
    rows = np.arange(60)
    if weighted:
        target = replace(target, weights=np.random.default_rng(1).lognormal(0, 1.5, 60) * (rows % 14 != 7))
    metric, expected = find_metric(name), partial(by_sklearn, name, target, output)
    edges = np.array([0, 15, 40, 60])
    by_iteration = metric.formula.by_iteration(target, output, edges)
    assert by_iteration == pytest.approx([expected(r) for r in np.split(rows, edges[1:-1])])
    times = np.random.default_rng(0).integers(0, 4, (2, 60))
    assert metric.formula.weighted(target, output, times) == pytest.approx([expected(rows.repeat(t)) for t in times])
    if not metric.traits.picks_threshold:
        without = metric.formula.without_each(target, output)[::7]
        assert without == pytest.approx([expected(rows != row) for row in rows[::7]])


def test_weighted_average_precision_without_each_row_equals_scikit_learn_on_distinct_scores():
    random, rows = np.random.default_rng(0), np.arange(80)
    truth, weights = random.random(80) < 0.4, random.lognormal(0, 3, 80)
    predictions = risks(truth, {"m": 0.3 * truth + 0.7 * random.random(80)}, weights)
    target, output = predictions.target, predictions.by_model["m"]
    expected = [by_sklearn("average_precision", target, output, rows != row) for row in rows]
    assert METRICS["average_precision"].formula.without_each(target, output) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("k", [2, 3, 4])
def test_top_k_breaks_ties_as_scikit_learn_does(k):
    target, output = sample(5)
    expected = sk.top_k_accuracy_score(target.codes, output.scores, k=k)
    assert find_metric(f"top_k:{k}").formula.overall(target, output) == pytest.approx(expected)


def test_the_metrics_of_a_risk_model_equal_r(reference):
    table = pd.read_csv(reference / "tools" / "risks.csv")
    figures = json.loads((reference / "tools" / "expected.json").read_text())["risks"]
    predictions = risks(table["truth"], {"m": table["risk"].to_numpy()})
    output = replace(predictions.by_model["m"], labels=(table["risk"].to_numpy() >= 0.3).astype(int))
    expected = figures["threshold_0.3"] | {"recall_at_specificity:0.8": figures["recall_at_specificity_0.8"]}
    expected["net_benefit:0.3"] = expected.pop("net_benefit")
    assert {name: find_metric(name).formula.overall(predictions.target, output) for name in expected} == pytest.approx(
        expected
    )


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("name", OF_LABELS)
def test_a_predicted_label_that_no_row_has_counts_as_in_scikit_learn(name):
    target, output = sample(5)
    rows = target.codes != 3
    found = find_metric(name).formula.overall(target.take(rows), output.take(rows))
    assert found == pytest.approx(by_sklearn(name, target, output, rows))


def test_an_answer_that_is_no_class_is_wrong_and_is_no_class_to_average_over():
    truth, said = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 3, 1, 3, 2, 1])
    target, output = Target(np.array(["a", "b", "c", "[invalid]"]), truth, 1, invalid=3), ModelPredictions(said)
    expected = {
        "f1_macro": sk.f1_score(truth, said, labels=[0, 1, 2], average="macro"),
        "specificity": 2 / 4,
        "npv": 2 / 3,
        "cost:1:5": (2 + 5) / 6,
    }
    assert {name: find_metric(name).formula.overall(target, output) for name in expected} == pytest.approx(expected)


def test_compact_labels_of_many_classes_do_not_overflow():
    target, output = sample(100, rows=1000)
    formula = METRICS["f1_macro"].formula
    assert formula.overall(target, output) == pytest.approx(by_sklearn("f1_macro", target, output, slice(None)))
    assert formula.without_each(target, output)[-1] == pytest.approx(by_sklearn("f1_macro", target, output, slice(-1)))


@pytest.mark.parametrize(
    "name", ["roc_auc", "average_precision", "recall", "precision", "f1", "balanced_accuracy", "matthews_corrcoef"]
)
def test_a_truth_with_no_positives_leaves_the_metric_undefined_and_not_zero(name):
    target, output = sample(2)
    negatives = target.codes == 0
    assert np.isnan(METRICS[name].formula.overall(target.take(negatives), output.take(negatives)))
