"""Inference is finished when a result exists, and a finding keeps its advice apart."""

import re

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.inference.test_recorded_numbers import calls


@pytest.fixture
def rare():
    row = np.arange(400)
    truth = (row < 20).astype(int)
    return es.read_predictions(pd.DataFrame({"truth": truth, "old": truth * 0, "new": truth ^ (row % 40 == 0)}))


def test_json_holds_every_finding_that_is_printed(rare):
    comparison = es.compare(rare)
    findings = comparison.to_dict()["findings"]
    assert {"rare_class", "other_metric"} <= {finding["code"] for finding in findings}
    assert [finding["text"] for finding in findings] == list(comparison.notes)
    assert all(note.replace("−", "-") in str(comparison) for note in comparison.notes)


def forbid_inference(comparison, monkeypatch):
    monkeypatch.delattr(es.Metric, "values")
    monkeypatch.setattr(type(comparison.method), "difference", None)


def test_printing_computes_no_metric_and_no_test(rare, monkeypatch):
    results = [es.compare(rare), es.gate(rare, "new", "old", margin=0.01), es.plan(rare, difference=0.01)]
    forbid_inference(results[0], monkeypatch)
    assert all("new" in str(result) and "new" in result._repr_html_() for result in results)


def test_a_report_computes_nothing_that_the_json_lacks(rare, monkeypatch, tmp_path):
    results = [es.compare(rare), es.gate(rare, "new", "old", margin=0.01)]
    assert all(result.to_dict() for result in results)
    forbid_inference(results[0], monkeypatch)
    assert all(es.report(result, tmp_path / "report.html").stat().st_size for result in results)


@pytest.mark.parametrize("design", ["rare class", "time", "holdout", "resubstitution", "fold scores", "data sets"])
def test_a_statement_names_no_argument_or_flag(design):
    found = [
        finding
        for name, call in calls(design).items()
        if name.startswith(("error", "default"))
        for finding in call().findings
    ]
    assert found
    assert not [each.statement for each in found if re.search(r"--[a-z]|[a-z_]=|evalstats run", each.statement)]
