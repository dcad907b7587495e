"""Predictions in arrays, other libraries' tables, JSON Lines and gzip."""

import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import softmax
from sklearn.metrics import accuracy_score, log_loss

import evalstats as es
from evalstats.reading.tables import limits
from tests.reading.samples import explained, refused

RANDOM = np.random.default_rng(2)
TRUTH = np.arange(30) % 3
LOGITS = RANDOM.normal(size=(30, 3)) + np.eye(3)[TRUTH]
LABELS = LOGITS.argmax(axis=1)
TABLE = pd.DataFrame({"id": [f"r{row}" for row in range(30)], "truth": TRUTH, "a": LABELS})


class Tensor:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


def value(predictions, metric, model="a"):
    return predictions.values(predictions.find_metric(metric))[model][0]


@pytest.mark.parametrize("array", [LOGITS, softmax(LOGITS, axis=1), LOGITS.tolist(), Tensor(LOGITS.astype("f4"))])
@pytest.mark.parametrize("truth", [TRUTH, TRUTH + 1, np.array(["cat", "dog", "owl"])[TRUTH], pd.Series(TRUTH)])
def test_logits_and_probabilities(array, truth):
    predictions = es.read_predictions({"a": array}, truth=truth)
    assert value(predictions, "log_loss") == pytest.approx(log_loss(TRUTH, softmax(LOGITS, axis=1)))
    assert value(predictions, "accuracy") == accuracy_score(TRUTH, LABELS)


def test_npy_files_are_never_unpickled(tmp_path):
    for name, array in {"a": LOGITS, "b": LABELS[:, None], "y": TRUTH, "objects": LABELS.astype(object)}.items():
        np.save(tmp_path / name, array)
    predictions = es.read_predictions([tmp_path / "a.npy", tmp_path / "b.npy"], truth=str(tmp_path / "y.npy"))
    assert value(predictions, "accuracy") == value(predictions, "accuracy", "b") == accuracy_score(TRUTH, LABELS)
    assert tmp_path / "y.npy" in predictions.source.paths
    with explained("pickled"):
        es.read_predictions({"a": tmp_path / "objects.npy"}, truth=TRUTH)


def test_a_table_may_describe_the_rows_of_arrays():
    rows = pd.DataFrame({"truth": TRUTH, "patient": np.arange(30) // 2})
    assert es.read_predictions({"rows": rows, "a": LOGITS}, groups="patient").unit_count == 15
    assert es.read_predictions({"truth": TRUTH, "a": LOGITS}).models == ["a"]


@pytest.mark.parametrize(
    ("array", "code"),
    [
        (LABELS[1:], "missing_rows"),
        (np.append(LABELS, 0), "missing_rows"),
        (LOGITS[:, :2], "unknown_labels"),
        (np.full((30, 3), 0.5), "out_of_range"),
        (np.where(TRUTH == 1, np.nan, LABELS), "missing_prediction"),
        (pd.Series(LABELS, index=range(100, 130)), "index_conflict"),
        ({"prediction": LABELS}, "bad_source"),
    ],
)
def test_arrays_that_are_refused(array, code):
    with refused(code):
        es.read_predictions({"a": array}, truth=pd.Series(TRUTH, index=TABLE["id"]))


def test_an_array_of_truths_does_not_override_ids():
    own = TABLE[["id", "a"]].rename(columns={"a": "prediction"})
    with refused("tables_disagree"):
        es.read_predictions({"a": own, "b": own[::-1].reset_index(drop=True)}, truth=TRUTH)


def test_files_without_ids_pair_only_where_their_truths_agree():
    own = pd.DataFrame({"truth": TRUTH, "prediction": LABELS})
    assert [each.code for each in es.read_predictions({"a": own, "b": own}).findings] == ["paired_by_position"]
    for other, code in [(own.assign(truth=TRUTH[::-1]), "tables_disagree"), (own[["prediction"]], "no_ids")]:
        with refused(code):
            es.read_predictions({"a": own, "b": other})


def test_seeds_are_not_a_third_axis():
    with explained("seed"):
        es.read_predictions({"a": np.stack([LOGITS, LOGITS])}, truth=TRUTH)


def test_other_tables_and_formats(write):
    polars = pytest.importorskip("polars")
    lines = TABLE.to_json(orient="records", lines=True)
    for source in (
        polars.DataFrame(TABLE.to_dict("list")),
        pa.table(TABLE),
        write(lines, "p.jsonl"),
        write(gzip.compress(lines.encode()), "p.jsonl.gz"),
        write(gzip.compress(TABLE.to_csv(index=False).encode()), "p.csv.gz"),
    ):
        predictions = es.read_predictions(source)
        assert predictions.keys.row.tolist() == TABLE["id"].tolist()
        assert value(predictions, "accuracy") == accuracy_score(TRUTH, LABELS)


def test_broken_and_oversized_files(write, monkeypatch):
    with explained("Line 3.*JSON object"):
        es.read_predictions(write('{"truth": 1, "a": 1}\n\n{"truth": 0,\n', "p.jsonl"))
    packed = gzip.compress(b"truth,a\n" + b"1,0\n" * 1000)
    with explained("not a whole gzip"):
        es.read_predictions(write(packed[:-9], "p.csv.gz"))
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with explained("Unpacked.*limit"):
        es.read_predictions(write(packed, "p.csv.gz"))
