"""What the readers assume or leave out comes with a code and values."""

import json

import pytest

import evalstats as es
from tests.reading.samples import LONG_ROWS, ROWS, WIDE, csv

SCORES = [
    ("Results\n" + WIDE, "title_left_out", {"lines": 1}),
    (WIDE + "Mean,0.9,0.88\n", "summary_rows_left_out", {"rows": ["Mean"]}),
    (csv("fold,forest,knn,time", [(*row, 3) for row in ROWS]), "not_taken_for_models", {"columns": ["time"]}),
    (",forest,knn\niris,0.9,0.8\nwine,0.7,0.6\n", "index_read_as_key", {"role": "dataset"}),
    (csv("model,accuracy", [row[1:] for row in LONG_ROWS]), "paired_by_order", {}),
    (WIDE + "11,0.9,0.88\n", "design_not_shown", {"folds": 11, "repeats": 1}),
]
PREDICTIONS = [
    ("truth,a\nyes,yes\nYes,no\nyes,no\nno,no\n", "labels_merged", {"spellings": [["yes", "Yes"]]}),
    ("truth,a\n1,5\n0,2\n1,4\n0,3\n", "grades_read_as_scores", {"column": "a"}),
    ("truth,a\nu,u\nv,v\nw,x\n", "class_not_in_test_set", {"classes": ["x"]}),
]


def check(findings, code, values):
    (finding,) = findings
    assert finding.code == code
    assert json.loads(json.dumps(finding.values)).items() >= values.items()


@pytest.mark.parametrize(("text", "code", "values"), SCORES)
def test_scores(write, text, code, values):
    findings = es.read_scores(write(text), metric="accuracy").findings
    check([each for each in findings if each.code != "assumed_one_repeat"], code, values)


@pytest.mark.parametrize(("text", "code", "values"), PREDICTIONS)
def test_predictions(write, text, code, values):
    check(es.read_predictions(write(text)).findings, code, values)


def test_a_guessed_column_of_predictions_is_stated_in_the_verdict(write):
    findings = es.read_predictions({"a": write("truth,guess\n1,1\n0,1\n")}).findings
    check(findings, "prediction_column_guessed", {"column": "guess"})
    assert findings[0].in_verdict
