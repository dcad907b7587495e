from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk

import evalstats as es
from evalstats.core.metrics.table import METRICS, find_metric, recognise
from evalstats.core.outcomes import ModelPredictions, Target, find_positive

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
    if name in OF_LABELS:
        return OF_LABELS[name](target.codes[rows], output.labels[rows])
    scores = output.scores[rows]
    return OF_SCORES[name](target.codes[rows], scores[:, 1] if scores.shape[1] == 2 else scores)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("name", METRICS)
def test_every_way_of_computing_a_metric_equals_scikit_learn(name, classes):
    target, output = sample(classes)
    formula, expected = METRICS[name].formula, partial(by_sklearn, name, target, output)
    rows = np.arange(60)
    edges = np.array([0, 15, 40, 60])
    assert formula.by_iteration(target, output, edges) == pytest.approx(
        [expected(r) for r in np.split(rows, edges[1:-1])]
    )
    weights = np.random.default_rng(0).integers(0, 4, (2, 60))
    assert formula.weighted(target, output, weights) == pytest.approx([expected(np.repeat(rows, w)) for w in weights])
    assert formula.without_each(target, output)[::7] == pytest.approx([expected(rows != row) for row in rows[::7]])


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


def test_names_are_recognised_in_any_spelling():
    assert find_metric("ROC AUC").name == "roc_auc"
    assert recognise("Percent_correct").higher_is_better
    assert not recognise("Val Log-Loss").higher_is_better
    assert recognise("neg_log_loss").higher_is_better
    assert recognise("quality") is None
    with pytest.raises(es.EvalstatsError, match="Did you mean 'accuracy'"):
        find_metric("acuracy")


def test_a_custom_metric_must_say_its_direction():
    with pytest.raises(es.EvalstatsError, match="higher_is_better"):
        es.Metric("cost", sk.zero_one_loss)


@pytest.mark.parametrize(
    ("classes", "positive", "expected"),
    [([0, 1], None, 1), ([False, True], None, 1), ([1, 2], None, None), ([1, 2], "1", 0), (["ham", "spam"], "Spam", 1)],
)
def test_the_positive_class(classes, positive, expected):
    assert find_positive(np.array(classes), positive) == expected
