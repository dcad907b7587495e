"""A column is a model only where that is the plain reading."""

import json
import shlex
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import evalstats as es
from evalstats.cli.main import main
from tests.reading.samples import refused

RANDOM = np.random.default_rng(3)
ROWS = 80
TRUTH = RANDOM.integers(0, 2, ROWS)
SCORES = {model: 1 / (1 + np.exp(RANDOM.normal(1 - 2 * TRUTH, noise))) for model, noise in [("rf", 0.8), ("lr", 2)]}
LABELS = {model: (score > 0.5).astype(int) for model, score in SCORES.items()}
KEYS = {"id": range(ROWS), "truth": TRUTH}
TABLES = {
    "labels": (es.read_predictions, pd.DataFrame(KEYS | LABELS)),
    "scores": (es.read_predictions, pd.DataFrame(KEYS | SCORES)),
    "long": (es.read_predictions, pd.DataFrame(KEYS | LABELS).melt(list(KEYS), None, "model", "prediction")),
    "items": (es.read_items, pd.DataFrame({"id": range(ROWS)} | {m: LABELS[m] == TRUTH for m in LABELS})),
}
TABLES["long items"] = es.read_items, TABLES["items"][1].melt("id", None, "model", "correct")
NAMES = ["learning_rate", "params_depth", "latency_ms", "fit time", "n_tokens", "size", "loss", "auc", "rf_correct"]
KINDS = [
    lambda random, rows: random.random(rows),
    lambda random, rows: random.integers(0, 2, rows),
    lambda random, rows: random.integers(10, 500, rows),
    lambda random, rows: random.lognormal(3, 1, rows),
    lambda random, rows: np.full(rows, 0.01),
]


def verdict(results):
    return es.compare(results).pairs[["a", "b", "difference", "p_value"]].to_dict("list")


@pytest.mark.parametrize(("read", "table"), TABLES.values(), ids=TABLES)
def test_an_irrelevant_column_leaves_the_verdict_or_gives_an_error(read, table):
    random, expected = np.random.default_rng(0), verdict(read(table))
    for name in NAMES:
        for kind in KINDS:
            changed = table.copy()
            changed.insert(random.integers(len(table.columns) + 1), name, kind(random, len(table)))
            with suppress(es.EvalstatsError):
                assert verdict(read(changed)) == expected, name


@pytest.mark.parametrize(
    "column",
    [{"latency": np.linspace(0, 1, ROWS)}, {"odd": np.linspace(3, 90, ROWS)}, {"odd": 0.1}, {"y_true": TRUTH}],
)
def test_the_error_shows_the_roles_and_a_command_that_works(column, write, capsys):
    path = str(write(pd.DataFrame(KEYS | SCORES | column).to_csv(index=False)))
    assert main(["compare", path, "--truth", "truth"]) == 2
    error = capsys.readouterr().err
    assert f"'id' (id), 'truth' (truth), 'rf' (model), 'lr' (model) and {next(iter(column))!r} (?)" in error
    advice = shlex.split(error.partition("as with ")[2])[:2]
    assert main(["compare", path, "--truth", "truth", "--json", *advice]) == 0
    assert [row["model"] for row in json.loads(capsys.readouterr().out)["summary"]] == ["rf", "lr"]


def test_the_models_that_an_error_offers_can_be_read():
    with refused("--models rf,lr "):
        es.read_predictions(pd.DataFrame(KEYS | LABELS | {"age": 40, "method": ["card", "cash"] * 40}))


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
    with refused("confidence"):
        es.read_predictions(pd.DataFrame(KEYS | {"confidence": confidence, "lr": SCORES["lr"]}))


def test_a_key_of_zeros_and_ones_is_no_model():
    table = pd.concat(pd.DataFrame({"run": run, "truth": TRUTH} | LABELS) for run in (0, 1))
    assert dict(es.read_predictions(table).keys.seed) == {"rf": ("0", "1"), "lr": ("0", "1")}


def means(results, metric):
    return {model: np.mean(each) for model, each in results.values(results.find_metric(metric)).items()}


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
