"""A name alone drops no row, drops or refuses no model, and changes no test. Nor does an unrelated column."""

import zlib

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.reading.samples import CLEAN
from tests.reading.unrelated import AWKWARD_COLUMNS, unrelated_columns
from tests.samples import dataset_table, noisy_labels, noisy_scores

MODEL_NAMES = [
    "MC Dropout", "Focal loss", "Delta", "resnet50_se", "SD", "Mean teacher", "mean", "median", "max", "rank", "time",
    "weight", "score", "label smoothing", "target_encoding", "benchmark", "pipeline", "system", "lasso_cv", "seed",
    "student", "resnet_id", "alpha", "lr", "size", "depth", "F1", "self-training", "train", "test", "epoch",
    "date", "confidence", "class weights", "id", "model",
]  # fmt: skip
ROW_NAMES = ["SD", "SE", "mean", "Average", "median", "Total", "max", "min", "rank", "count", "overall", "NA", "wins"]
LABELS, SCORES = noisy_labels(150, classes=2, errors=(0.5, 0.3, 0.4)), noisy_scores(150)
FOLDS = pd.DataFrame({"fold": range(10), **CLEAN})
PAPER = dataset_table(("old", "new", "third"), datasets=10)
ITEMS = LABELS[["old", "new", "third"]].eq(LABELS["truth"], axis=0)


def reading(source, **options):
    """All that a verdict rests on: the design, and each model's values."""
    try:
        read = es.read(source, **options)
    except es.EvalstatsError as error:
        return error.code
    if isinstance(read, es.Scores):
        return read.design, read.table().metric, read.table().values.to_numpy().T.tolist()
    outputs = [
        [None if array is None else array.tolist() for array in (own.labels, own.scores, own.item_values)]
        for own in read.by_model.values()
    ]
    return read.design, read.target.weights, read.datasets, outputs


def changes(readings, expected):
    assert not isinstance(expected, str)
    return {name: own if isinstance(own, str) else "misread" for name, own in readings.items() if own != expected}


def stacked(table, keys, value):
    return table.melt(keys, var_name="classifier", value_name=value)


WIDE_TABLES = {
    "folds": (FOLDS.rename(columns={"fold": "Fold no", "knn": "new"}), {"metric": "accuracy"}),
    "data sets": (PAPER, {"metric": "accuracy"}),
    "labels": (LABELS, {}),
    "probabilities": (SCORES, {}),
    "items": (ITEMS, {"items": True}),
}


@pytest.mark.parametrize(("table", "options"), WIDE_TABLES.values(), ids=WIDE_TABLES)
def test_a_model_in_a_column_may_have_any_name(table, options):
    readings = {name: reading(table.rename(columns={"new": name}), **options) for name in MODEL_NAMES}
    assert changes(readings, reading(table, **options)) == {}


LONG_TABLES = {
    "folds": stacked(WIDE_TABLES["folds"][0], "Fold no", "accuracy"),
    "data sets": stacked(PAPER, "dataset", "accuracy"),
    "labels": stacked(LABELS.assign(id=LABELS.index), ["id", "truth"], "prediction"),
}


@pytest.mark.parametrize("table", LONG_TABLES.values(), ids=LONG_TABLES)
def test_a_model_in_a_row_may_have_any_name(table):
    readings = {name: reading(table.replace({"new": name})) for name in MODEL_NAMES}
    assert changes(readings, reading(table)) == {}


@pytest.mark.parametrize("row", [3, 9])
@pytest.mark.parametrize("layout", ["wide", "long", "across"])
def test_a_data_set_may_have_any_name(layout, row):
    def rows(name):
        table = PAPER.replace({PAPER["dataset"][row]: name})
        across = table.set_index("dataset").T.rename_axis(index="model", columns=None)
        read = reading(
            {"wide": table, "long": stacked(table, "dataset", "score"), "across": across}[layout], metric="acc"
        )
        return read if isinstance(read, str) else sorted(zip(*read[2], strict=True))

    assert changes({name: rows(name) for name in ROW_NAMES}, rows("plain")) == {}


@pytest.mark.parametrize("column", ["id", "state"])
def test_the_last_test_row_may_have_any_name(column, write):
    def named(name):
        cells = [f"{column}{row if column == 'id' else row % 3}" for row in range(149)]
        return reading(write(pd.concat([pd.Series([*cells, name], name=column), LABELS], axis=1).to_csv(index=False)))

    assert changes({name: named(name) for name in ROW_NAMES}, reading(LABELS)) == {}


def per_model(table, value):
    rest = table.drop(columns=["old", "new"])
    return {model: rest.assign(**{value: table[model]}) for model in ("old", "new")}


PAIR = LABELS.drop(columns="third")
IDS = np.random.default_rng(0).permutation(9000)[:150]
MARKED = {"old": "pred_a", "new": "pred_b"}
LAYOUTS = {
    "marked labels": (PAIR, lambda table: reading(table.rename(columns=MARKED))),
    "plain labels": (PAIR, reading),
    "plain probabilities": (SCORES, reading),
    "declared models": (PAIR, lambda table: reading(table, models=["old", "new"])),
    "long": (
        PAIR.assign(id=IDS),
        lambda table: reading(stacked(table, [name for name in table if name not in MARKED], "prediction")),
    ),
    "files of labels": (PAIR.assign(id=IDS), lambda table: reading(per_model(table, "prediction"))),
    "files of scores": (SCORES, lambda table: reading(per_model(table, "risk"))),
    "declared items": (ITEMS, lambda table: reading(table, items=True, models=["old", "new"])),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_unrelated_column_changes_no_predictions(layout):
    table, read = LAYOUTS[layout]
    readings = {case: read(changed) for case, changed in unrelated_columns(table, zlib.crc32(layout.encode()))}
    assert len(readings) >= len(AWKWARD_COLUMNS)
    assert changes(readings, read(table)) == {}


SCORE_TABLES = {
    "wide": FOLDS,
    "long": stacked(FOLDS, "fold", "accuracy"),
    "long, by data set": LONG_TABLES["data sets"],
    "long, by metric": stacked(FOLDS, "fold", "value").assign(metric="accuracy"),
}


@pytest.mark.parametrize("layout", SCORE_TABLES)
def test_an_unrelated_column_changes_no_scores(layout):
    # With a column per model, numbers that could be accuracies are a model's.
    table, kinds = SCORE_TABLES[layout], ["words", "text", "large"] if layout.startswith("wide") else None
    cases = unrelated_columns(table, zlib.crc32(layout.encode()), kinds)
    readings = {case: reading(changed, metric="accuracy") for case, changed in cases}
    assert changes(readings, reading(table, metric="accuracy")) == {}
