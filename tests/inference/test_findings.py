"""Inference is finished when a result exists, and a test is all in its own object."""

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from evalstats.inference.methods.one_test_set import McNemarTest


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


def forbid_inference(monkeypatch):
    monkeypatch.delattr(es.Metric, "values")
    monkeypatch.setattr(McNemarTest, "difference", None)


def test_printing_computes_no_metric_and_no_test(rare, monkeypatch):
    results = [es.compare(rare), es.gate(rare, "new", "old", margin=0.01), es.plan(rare, difference=0.01)]
    forbid_inference(monkeypatch)
    assert all("new" in str(result) and "new" in result._repr_html_() for result in results)


def test_a_report_computes_nothing_that_the_json_lacks(rare, monkeypatch, tmp_path):
    results = [es.compare(rare), es.gate(rare, "new", "old", margin=0.01)]
    assert all(result.to_dict() for result in results)
    forbid_inference(monkeypatch)
    assert all(es.report(result, tmp_path / "report.html").stat().st_size for result in results)
