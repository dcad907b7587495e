"""Tables in the shapes that people's own scripts write: read rightly, or refused with the flag that reads them."""

import itertools

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.reading.samples import csv, refused, values

TRUTH = np.arange(40) % 2
GOOD, POOR = np.where(np.arange(40) < 3, 1 - TRUTH, TRUTH), np.where(np.arange(40) > 29, 1 - TRUTH, TRUTH)


@pytest.mark.parametrize("cell", ["{}(0.5)", "{} ± 0.5", "**{}**", "{}†"])
def test_a_first_row_of_printed_scores_is_not_taken_for_the_header(write, cell):
    rows = [("glass", 71.5, 70.1), ("iris", 95.3, 94.2), ("wine", 97.1, 96.4)]
    path = write(csv(",forest,knn", [(name, cell.format(a), cell.format(b)) for name, a, b in rows]))
    assert values(es.read_scores(path, metric="accuracy")) == {"forest": [71.5, 95.3, 97.1], "knn": [70.1, 94.2, 96.4]}


def test_printed_scores_without_a_header_are_refused(write):
    with refused("no_header"):
        es.read_scores(write("71.5 ± 1,70.1 ± 2\n95.3 ± 1,94.2 ± 2\n"), metric="accuracy")


def runs(**columns):
    return pd.DataFrame({"model": ["a"] * 3 + ["b"] * 3, "seed": [1, 2, 3] * 2, **columns})


SCORES = [0.91, 0.92, 0.93, 0.81, 0.82, 0.83]


@pytest.mark.parametrize("other", ["best_epoch", "bestIteration", "rounds_run", "val", "train", "ood"])
def test_a_column_called_test_holds_the_scores_and_is_no_data_set(other):
    extra = [0.5, 0.6, 0.7, 0.8, 0.9, 0.4] if other in ("val", "train", "ood") else [25, 24, 30, 13, 14, 17]
    scores = es.read_scores(runs(**{other: extra}, test=SCORES), metric="accuracy")
    assert values(scores) == {"a": SCORES[:3], "b": SCORES[3:]}


def test_counts_beside_fractions_are_no_data_set():
    scores = es.read_scores(runs(clean=SCORES, leaves=[25, 24, 30, 13, 14, 17]), metric="accuracy")
    assert values(scores) == {"a": SCORES[:3], "b": SCORES[3:]}


@pytest.mark.parametrize("name", ["Truth_label", "expected", "true_fraud", "gold", "y_test"])
def test_predictions_given_as_scores_are_handed_only_their_truth(name):
    table = pd.DataFrame({name: TRUTH, "rf_prediction": GOOD, "rf_probability": GOOD * 0.8 + 0.1, "knn": POOR})
    with refused("wrong_kind", {"truth": name}) as error:
        es.read_scores(table, metric="accuracy", folds=5)
    assert len(error.value.offers) == 1


def test_a_model_may_be_named_like_the_truth():
    table = pd.DataFrame({"fold": [1, 2, 3], "target_encoding": SCORES[:3], "one_hot": SCORES[3:]})
    assert list(values(es.read_scores(table, metric="accuracy"))) == ["target_encoding", "one_hot"]


def test_stacked_predictions_are_not_read_as_scores():
    table = pd.DataFrame({"model": ["a"] * 40 + ["b"] * 40, "y_true": [*TRUTH, *TRUTH]})
    with refused("wrong_kind", {"truth": "y_true"}):
        es.read_scores(table.assign(y_prob=np.linspace(0, 1, 80)), higher_is_better=True, folds=5)


@pytest.mark.parametrize("classes", [np.array(["cat", "dog"]), np.array([0, 1])])
def test_labels_with_a_truth_of_any_name_are_offered_the_truth_flag(classes):
    with refused("wrong_kind") as error:
        es.read_scores(
            pd.DataFrame({"kind": classes[TRUTH], "a": classes[GOOD], "b": classes[POOR]}), metric="accuracy"
        )
    assert "kind" in [offer.get("truth") for offer in error.value.offers]


def test_a_log_of_right_and_wrong_is_handed_the_items_flag():
    log = pd.DataFrame({"model": ["a"] * 40 + ["b"] * 40, "puzzle": [f"p{i}" for i in range(40)] * 2})
    with refused("wrong_kind", {"items": True}):
        es.read_scores(log.assign(result=[*(GOOD == TRUTH), *(POOR == TRUTH)]), metric="accuracy")


def test_settings_that_only_together_tell_runs_apart_are_named():
    grid = itertools.product(["gcn", "gat"], ["cora", "pubmed"], ["max", "sum", "add"], ["wide", "slim", "deep"])
    table = pd.DataFrame(grid, columns=["model", "dataset", "pooling", "shape"]).sample(frac=1, random_state=0)
    table = table.assign(host="box", best_test_acc=np.linspace(0.6, 0.9, 36))
    with refused("missing_key", {"columns": {"model": "model+pooling+shape"}}):
        es.read_scores(table, metric="best_test_acc")
    scores = es.read_scores(table, metric="best_test_acc", columns={"model": "model+pooling+shape"})
    assert scores.table().values.shape == (2, 18)
    assert scores.table().metric.higher_is_better


def test_a_final_loss_is_better_when_lower():
    assert not es.read_scores(runs(final_log_loss=SCORES)).table().metric.higher_is_better


@pytest.mark.parametrize("failed", [[], [("knn", "b", 1, "", "auc", "")]])
def test_a_framework_with_a_failed_fold_lacks_that_task_and_the_verdict_says_so(write, failed):
    grid = itertools.product(["forest", "knn"], "abc", range(2))
    rows = [(*key, 0.7 + i / 100, "auc", 0.7 + i / 100) for i, key in enumerate(grid) if key != ("knn", "b", 1)]
    scores = es.read_scores(write(csv("framework,task,fold,result,metric,auc", rows + failed)))
    assert scores.table().values.notna().sum().to_dict() == {"forest": 6, "knn": 4}
    (finding,) = (each for each in scores.findings if each.code == "failed_folds")
    assert finding.in_verdict
    assert finding.values["results"] == ["knn on b"]


def test_a_metric_is_not_offered_as_what_tells_rows_apart():
    grid = pd.DataFrame(itertools.product(["rf"], range(20), "vwxyz"), columns=["method", "seed", "cohort"])
    grid.insert(0, "pr_area", np.arange(100) % 37 / 40)
    with refused("missing_key", {"columns": {"model": "method+cohort"}}):
        es.read_scores(grid.assign(auc=np.linspace(0.6, 0.9, 100)), metric="auc")


def test_models_named_by_two_unknown_columns_are_offered_and_not_the_metrics():
    grid = itertools.product("ab", range(3), ["p", "q", "r"], ["1h", "4h", "8h"])
    table = pd.DataFrame(grid, columns=["task", "fold", "engine", "budget"])
    with refused("missing_key", {"columns": {"model": "engine+budget"}}):
        es.read_scores(table.assign(acc=np.linspace(0.6, 0.9, 54), norm=np.linspace(0.5, 1, 54)), metric="acc")


def test_a_feature_beside_the_labels_of_many_classes_is_no_model():
    labels = np.arange(30) % 3
    table = pd.DataFrame({"width": np.linspace(0.7, 2, 30), "truth": labels, "a": labels, "b": labels[::-1]})
    assert es.read_predictions(table).models == ["a", "b"]
