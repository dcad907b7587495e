"""Tables whose plain reading would flatter a model, or show a secret."""

import numpy as np
import pandas as pd
import pytest

import evalstats as es

TRUTH = np.random.default_rng(0).integers(0, 2, 200)


def labels(error, seed):
    return np.where(np.random.default_rng(seed).random(200) < error, 1 - TRUTH, TRUTH)


def table(**columns):
    return pd.DataFrame({"truth": TRUTH, "old": labels(0.1, 1), "new": labels(0.2, 2), **columns})


def refusal(source, **arguments):
    with pytest.raises(es.EvalstatsError) as caught:
        es.read(source, **arguments)
    return caught.value.code, list(caught.value.offers)


def test_training_rows_are_never_offered():
    code, offers = refusal(table(split=["train", "train", "test", "oot"] * 50))
    assert (code, offers) == ("training_results", [{"where": {"split": "test"}}, {"where": {"split": "oot"}}])


@pytest.mark.parametrize(("flag", "held_out"), [("is_train", "0"), ("is_test", "1")])
def test_a_flag_for_training_rows_stops_the_reading(flag, held_out):
    flagged = table(**{flag: [0, 1] * 100})
    assert refusal(flagged) == ("training_results", [{"where": {flag: held_out}}])
    assert es.read(flagged, where={flag: held_out}).row_count == 100
    assert es.read(flagged, drop=flag).row_count == 200


def test_a_stacked_test_set_is_not_more_rows():
    stacked = pd.concat([table()] * 5)
    assert refusal(stacked) == ("repeated_id", [{"groups": "index"}])
    assert es.read(stacked, groups="index").unit_count == 200


def test_a_second_column_of_labels_in_a_models_file_is_not_passed_over():
    old = pd.DataFrame({"truth": TRUTH, "pred": labels(0.1, 1)})
    new = pd.DataFrame({"truth": TRUTH, "teacher_pred": labels(0.03, 2), "student": labels(0.2, 3)})
    assert refusal({"old": old, "new": new}, truth="truth")[0] == "ambiguous_predictions"
    read = es.read({"old": old, "new": old.assign(pred_v2=new["student"])}, truth="truth")
    assert (read.by_model["new"].labels == new["student"]).all()


def test_a_row_of_means_is_no_item():
    old, new = labels(0.1, 1), labels(0.2, 2)
    items = pd.DataFrame({"doc_id": [*range(200), "Mean"], "old": [*old, old.mean()], "new": [*new, new.mean()]})
    assert es.read(items, items=True).row_count == 200


def test_secrets_stay_out_of_the_names_of_candidates():
    settings = [{"api_key": "first-key", "kernel": "rbf"}, {"api_key": "second-key", "kernel": "linear"}]
    results = {"params": settings, "split0_test_score": [0.8, 0.7], "split1_test_score": [0.81, 0.72]}
    assert es.read(results, metric="accuracy").models == ["api_key=#1, kernel=rbf", "api_key=#2, kernel=linear"]
