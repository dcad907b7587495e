"""Columns that no argument names, and that would let a gate pass if they went unused or were taken for labels."""

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.reading.samples import refused

ROWS = np.arange(400)
TRUTH = ROWS % 2
MODELS = ["old", "new"]


def table(wrong, **columns):
    return pd.DataFrame({**columns, "truth": TRUTH, "old": np.where(wrong, 1 - TRUTH, TRUTH), "new": TRUTH})


@pytest.mark.parametrize("name", ["group", "cluster", "Session", "document", "query", "case", "video_name", "family"])
def test_a_column_named_like_a_cluster_stops_until_it_is_claimed(name):
    frame = table(ROWS % 5 == 0, **{name: ROWS // 20})
    with refused("repeated_id"):
        es.read_predictions(frame, models=MODELS)
    assert es.read_predictions(frame, models=MODELS, groups=name).design.grouped
    assert not es.read_predictions(frame, models=MODELS, keep=name).design.grouped


@pytest.mark.parametrize("form", ["wide", "long", "files", "items", "scores"])
def test_a_column_of_any_name_stops_where_its_rows_fare_alike(form):
    frame = table(ROWS // 10 % 5 == 0, id=ROWS, herd=[f"h{row // 10}" for row in ROWS])
    long = frame.melt(["id", "herd", "truth"], var_name="model", value_name="prediction")
    noise = np.random.default_rng(0).random(400) / 5
    read = {
        "wide": lambda: es.read_predictions(frame, models=MODELS),
        "long": lambda: es.read_predictions(long),
        "files": lambda: es.read_predictions(
            {model: own.drop(columns="model") for model, own in long.groupby("model")}
        ),
        "items": lambda: es.read_items(frame[["id", "herd"]].assign(old=frame["old"] == TRUTH, new=True)),
        "scores": lambda: es.read_predictions(frame.assign(old=frame["old"] * 0.7 + noise), models="old"),
    }[form]
    with refused("repeated_id", {"groups": "herd"}):
        read()


def test_columns_that_group_nothing_are_let_be():
    random = np.random.default_rng(0)
    for rate in np.repeat([0.02, 0.1, 0.3], 10):
        others = {f"x{count}": random.integers(0, count, 400) for count in (12, 60, 200)}
        frame = table(random.random(400) < rate, site=ROWS // 200, **others)
        assert list(es.read_predictions(frame, models=MODELS).by_model) == MODELS


def test_the_names_of_hard_classes_are_no_clusters():
    truth = ROWS % 20
    frame = pd.DataFrame({"breed": [f"b{each}" for each in truth], "truth": truth, "old": np.maximum(truth, 4)})
    assert list(es.read_predictions(frame, models="old").by_model) == ["old"]


@pytest.mark.parametrize("corrected", [1, 8])
def test_a_label_column_that_nearly_equals_the_truth_is_not_guessed_to_be_the_prediction(corrected):
    label = np.where(corrected > ROWS, 1 - TRUTH, TRUTH)
    new = {"new": pd.DataFrame({"truth": TRUTH, "label": label, "score": np.linspace(0.5, 1, 400)})}
    with refused("copy_of_truth"):
        es.read_predictions(new)
    assert es.read_predictions(new, columns={"prediction": "label"}).by_model["new"].labels.tolist() == label.tolist()


def test_slices_that_differ_in_inner_spaces_are_one():
    region = np.array(["south east", "south east", "south  east", "south\teast", "north"])[ROWS % 5]
    kept = es.read_predictions(table(ROWS < 9, region=region), keep="region").kept["region"]
    assert set(kept) == {"south east", "north"}
