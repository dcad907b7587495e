"""Tables whose misreading would let a bad model through, or show one number as another."""

import json

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from evalstats.cli.main import main
from tests.reading.samples import csv, refused

TRUTH = np.tile([0, 1], 100)
OLD = np.where(np.arange(200) % 10 < 2, 1 - TRUTH, TRUTH)
IDS = np.arange(200)


def gate(*arguments):
    return main(["gate", "--truth", "truth", "--margin", "0.01", *map(str, arguments)])


def own_file(**columns):
    old = pd.DataFrame({"id": IDS, "truth": TRUTH, "prediction": OLD})
    return {"old": old, "new": pd.DataFrame({"id": IDS, **columns})}


@pytest.mark.parametrize("key", ["patient_id", "customerid", "subject"])
def test_a_repeating_id_is_refused_where_the_models_are_named(key):
    frame = pd.DataFrame({key: IDS // 20, "truth": TRUTH, "old": OLD, "new": TRUTH})
    for source in (frame, own_file(prediction=TRUTH, **{key: IDS // 20})):
        with refused("repeated_id"):
            es.read_predictions(source, models=["old", "new"])
        assert len(set(es.read_predictions(source, models=["old", "new"], groups=key).keys.group)) == 10


def test_other_columns_do_not_get_in_the_way_of_named_models():
    frame = pd.DataFrame(
        {
            "run_id": "a1",
            "remark": ["", "odd"] * 100,
            "resnet_id": OLD,
            "student": OLD,
            "method": ["card", "cash"] * 100,
            "truth": TRUTH,
            "old": OLD,
        }
    )
    assert list(es.read_predictions(frame, models="old").by_model) == ["old"]


def test_the_gate_command_refuses_a_repeating_id(write, capsys):
    frame = pd.DataFrame({"patient_id": IDS // 20, "truth": TRUTH, "old": OLD, "new": TRUTH})
    result = gate(write(frame.to_csv(index=False)), "--baseline", "old", "--candidate", "new")
    assert (result, "--groups patient_id" in capsys.readouterr().err) == (2, True)


def test_the_gate_command_takes_loose_names_and_looks(write, capsys):
    path = write(pd.DataFrame({"truth": TRUTH, "old": OLD, "new": TRUTH}).to_csv(index=False))
    gate(path, "--baseline", "OLD", "--candidate", "New", "--looks", 2, "--json")
    predictions = es.read_predictions(path)
    once, twice = (es.gate(predictions, "new", "old", margin=0.01, looks=n).checks["low"][0] for n in (1, 2))
    assert json.loads(capsys.readouterr().out)["checks"][0]["low"] == pytest.approx(twice)
    assert twice < once


@pytest.mark.parametrize(
    "columns",
    [
        {"label": TRUTH, "score": np.linspace(0, 1, 200)},
        {"class": TRUTH.astype(bool), "proba": np.linspace(0.5, 1, 200)},
        {"outcome": TRUTH},
        {"outcome": TRUTH.astype(float), "loss": np.linspace(0, 1, 200)},
    ],
)
def test_a_copy_of_the_truth_is_not_taken_for_the_prediction(columns):
    with refused("copy_of_truth"):
        es.read_predictions(own_file(**columns))


@pytest.mark.parametrize(
    "name", ["y_true", "GroundTruth", "true label", "target", "acc", "correct", "is_correct", "loss"]
)
def test_a_column_named_like_the_truth_or_a_metric_is_not_taken_for_the_prediction(name):
    with refused("ambiguous_predictions"):
        es.read_predictions(own_file(**{name: OLD}))
    predictions = es.read_predictions(own_file(**{name: TRUTH}, target_pred=OLD))
    assert predictions.by_model["new"].labels.tolist() == OLD.tolist()


def test_a_column_called_prediction_may_be_right_on_every_row():
    assert es.read_predictions(own_file(prediction=TRUTH)).by_model["new"].labels.tolist() == TRUTH.tolist()


def test_slices_and_groups_are_spelled_as_freely_as_labels():
    region = ["South", "south", "south ", "north"] * 50
    patient = [f"P{row // 2}" if row % 2 else f"p{row // 2}" for row in IDS]
    frame = pd.DataFrame({"region": region, "patient": patient, "site": ["01", "1"] * 100, "truth": TRUTH, "a": OLD})
    predictions = es.read_predictions(frame, keep=["region", "site"], groups="patient")
    assert predictions.kept["region"].value_counts().to_dict() == {"north": 50, "south": 150}
    assert list(predictions.kept["site"].categories) == ["01", "1"]
    assert np.bincount(predictions.keys.group).tolist() == [2] * 100
    assert ["south", "South"] in [each for own in predictions.findings for each in own.values["spellings"]]


def test_files_may_spell_a_slice_differently():
    files = own_file(prediction=OLD, region="SOUTH")
    files["old"]["region"] = "south"
    assert list(es.read_predictions(files, keep="region").kept["region"].categories) == ["south"]


def test_models_are_found_in_any_letter_case():
    assert list(es.read_predictions(own_file(prediction=OLD), models=["NEW", "Old"]).by_model) == ["new", "old"]


FIRST_CLASS = ["F_measure", "IR_precision", "IR_recall", "Area_under_ROC", "True_positive_rate", "False_positive_rate"]


@pytest.fixture
def weka(write):
    metrics = [*FIRST_CLASS, "Weighted_avg_F_measure"]
    scores = np.random.default_rng(0).uniform(0.5, 1, (2, 5, len(metrics))).round(3)
    rows = [
        ("iris", 1, fold + 1, model, *scores[i, fold]) for i, model in enumerate(["J48", "OneR"]) for fold in range(5)
    ]
    return write(csv(",".join(["Key_Dataset,Key_Run,Key_Fold,Key_Scheme", *metrics]), rows))


@pytest.mark.parametrize("metric", FIRST_CLASS)
def test_wekas_metrics_of_the_first_class_say_so(weka, metric):
    assert "of the first class" in str(es.compare(es.read_scores(weka), metric=metric))


def test_wekas_weighted_average_is_overall(weka):
    assert "first class" not in str(es.compare(es.read_scores(weka), metric="f1_weighted"))


@pytest.mark.parametrize("metric", ["auc", "f1", "recall", "precision"])
def test_an_overall_metric_never_selects_that_of_the_first_class(weka, metric):
    with refused("metric_conflict"):
        es.read_scores(weka, metric=metric)
    with refused("unknown_name"):
        es.compare(es.read_scores(weka), metric=metric)


def test_outside_weka_f_measure_is_f1(write):
    path = write(csv("fold,model,F-measure", [(1, "a", 0.5), (1, "b", 0.6), (2, "a", 0.7), (2, "b", 0.6)]))
    assert es.read_scores(path, metric="f1").table("f1").metric.label == "F1"
