"""A threshold that each fold picks flatters a model with few distinct scores."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import evalstats as es


@pytest.mark.parametrize("halves", [0, 10])
def test_a_model_with_few_distinct_scores_gets_no_interval_of_its_own(halves, tmp_path):
    X, y = make_classification(400, flip_y=0.2, random_state=0)
    models = {"tree": DecisionTreeClassifier(max_depth=2), "logistic": LogisticRegression()}
    run = es.evaluate(models, X, y, strategy=es.KFold(5, halves=halves))
    comparison = es.compare(run, metric="recall_at_specificity:0.9")
    assert np.isnan(comparison.summary["ci_low"]).to_dict() == {"tree": True, "logistic": False}
    assert comparison.pairs["ci_low"].notna().all()
    es.report(comparison, tmp_path / "report.html")
    assert "few distinct scores" in (tmp_path / "report.html").read_text("utf-8")
    assert es.compare(run, metric="roc_auc").summary["ci_low"].notna().all()
