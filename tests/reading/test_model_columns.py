"""A column is a model only where that is the plain reading."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import evalstats as es
from tests.reading.samples import means

RANDOM = np.random.default_rng(3)
ROWS = 80
TRUTH = RANDOM.integers(0, 2, ROWS)
SCORES = {model: 1 / (1 + np.exp(RANDOM.normal(1 - 2 * TRUTH, noise))) for model, noise in [("rf", 0.8), ("lr", 2)]}
LABELS = {model: (score > 0.5).astype(int) for model, score in SCORES.items()}
KEYS = {"id": range(ROWS), "truth": TRUTH}


@pytest.mark.parametrize(
    "column", [{"latency": np.linspace(0, 1, ROWS)}, {"odd": np.linspace(3, 90, ROWS)}, {"y_true": TRUTH}]
)
def test_what_could_have_been_a_model_is_named_in_the_verdict(column):
    predictions = es.read(pd.DataFrame(KEYS | SCORES | column))
    (finding,) = predictions.findings
    assert predictions.models == ["rf", "lr"]
    assert (finding.code, finding.in_verdict, finding.values["columns"]) == ("not_taken_for_models", True, [*column])


@pytest.mark.parametrize("outputs", [LABELS, SCORES])
@pytest.mark.parametrize("correct", [LABELS["rf"] == TRUTH, np.arange(ROWS) % 2])
def test_whether_a_model_was_right_is_no_model(outputs, correct):
    assert es.read(pd.DataFrame(KEYS | outputs | {"rf_correct": correct})).models == ["rf", "lr"]


def test_a_method_of_payment_that_takes_turns_names_no_models():
    assert es.read(pd.DataFrame(KEYS | LABELS | {"age": 40, "method": ["card", "cash"] * 40})).models == ["rf", "lr"]


def test_a_models_label_and_score_stand_together():
    for label, score in [("{}", "{}_score"), ("{}_pred", "{}_proba"), ("{}", "{}_proba_1")]:
        columns = {label.format(m): LABELS[m] for m in LABELS} | {score.format(m): SCORES[m] for m in SCORES}
        by_model = es.read_predictions(pd.DataFrame(KEYS | columns)).by_model
        assert list(by_model) == ["rf", "lr"]
        for model, own in by_model.items():
            assert (own.labels.tolist(), own.scores[:, 1].tolist()) == (LABELS[model].tolist(), SCORES[model].tolist())


def test_a_confidence_is_no_class_score():
    confidence = np.maximum(SCORES["rf"], 1 - SCORES["rf"])
    own = pd.DataFrame(KEYS | {"prediction": LABELS["rf"], "score": confidence})
    assert es.read_predictions({"rf": own}).by_model["rf"].scores is None
    for stated in (
        es.read_predictions({"rf": own}, columns={"confidence": "score"}),
        es.read_predictions({"rf": own.rename(columns={"score": "confidence"})}),
        es.read_predictions(pd.DataFrame(KEYS | {"rf": LABELS["rf"], "rf_confidence": confidence})),
    ):
        assert roc_auc_score(TRUTH, stated.by_model["rf"].scores[:, 1]) == roc_auc_score(TRUTH, SCORES["rf"])
    assert es.read(pd.DataFrame(KEYS | {"confidence": confidence, "lr": SCORES["lr"]})).models == ["lr"]


def test_a_key_of_zeros_and_ones_is_no_model():
    table = pd.concat(pd.DataFrame({"run": run, "truth": TRUTH} | LABELS) for run in (0, 1))
    assert dict(es.read_predictions(table).keys.seed) == {"rf": ("0", "1"), "lr": ("0", "1")}


def test_the_tools_own_figures(reference):
    folder = reference / "tools"
    expected = json.loads((folder / "expected.json").read_text())
    caret = es.read_predictions({model: folder / f"caret_pred_{model}.csv" for model in ("glm", "rpart")})
    tidy = es.read_predictions(folder / "tidymodels_predictions.csv")
    logs = es.read_items(folder / "lm_eval")
    found = {
        "caret": means(caret, "accuracy") | {"auc_glm": means(caret, "auc")["glm"]},
        "tidymodels": means(tidy, "accuracy") | {"auc_plain_glm": means(tidy, "auc")["plain_glm"]},
        "lm_eval": {model.removeprefix("toy__"): mean for model, mean in means(logs, None).items()},
    }
    found["caret"]["corrected_p"] = es.compare(caret, test="corrected_t").pairs["p_value"][0]
    for tool, figures in found.items():
        assert figures == pytest.approx(expected[tool]), tool


def test_with_a_threshold_a_trees_zeros_and_ones_are_compared_with_probabilities():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=300)
    logistic, forest, tree = 1 / (1 + np.exp(1 - 2 * truth + random.normal(size=(3, 300))))
    table = pd.DataFrame(
        {"truth": truth, "proba_logistic": logistic, "proba_forest": forest, "proba_tree": tree.round()}
    )
    errors = es.compare(es.read(table, threshold=0.5)).summary
    assert errors["mean"]["proba_tree"] == pytest.approx(np.mean(tree.round() != truth))
