"""Arrays with many classes."""

import tracemalloc

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import log_loss

import evalstats as es


def test_logits_of_many_classes_are_not_copied_until_a_metric_needs_probabilities():
    random = np.random.default_rng(0)
    truth = np.arange(20_000) % 200
    logits = {name: random.standard_normal((20_000, 200), dtype=np.float32) for name in "ab"}
    es.compare(es.read_predictions({name: own[:400] for name, own in logits.items()}, truth=truth[:400]))
    tracemalloc.start()
    predictions = es.read_predictions(logits, truth=truth)
    errors = es.compare(predictions).summary["mean"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < logits["a"].nbytes / 2
    assert errors["a"] == pytest.approx(np.mean(logits["a"].argmax(axis=1) != truth))
    expected = log_loss(truth, softmax(logits["a"].astype(float), axis=1))
    assert es.compare(predictions, metric="log_loss").summary["mean"]["a"] == pytest.approx(expected)
