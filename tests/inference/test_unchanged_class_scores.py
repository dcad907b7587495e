"""An unchanged model is recognised where it has a score for each class."""

import numpy as np
import pytest
from scipy.special import softmax

import evalstats as es


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("as_probabilities", [False, True])
def test_equal_arrays_pass_a_small_gate_and_others_do_not(classes, as_probabilities):
    truth = np.arange(60) % classes
    logits = np.random.default_rng(0).normal(size=(60, classes)) + 2 * np.eye(classes)[truth]
    old, other = (softmax(each, axis=1) if as_probabilities else each for each in (logits, 1.1 * logits))

    def status(new):
        return es.gate(es.read_predictions({"old": old, "new": new}, truth=truth), "new", "old", margin=0.01).status

    assert (status(old.copy()), status(other)) == ("pass", "inconclusive")
