"""A ranking of more models than a report can show."""

import json

import pytest
from scipy.stats import wilcoxon

import evalstats as es
from tests.samples import dataset_table


def test_a_model_zoo_is_tested_in_full_and_reported_in_part(tmp_path):
    table = dataset_table([f"net{number:03}" for number in range(210)], datasets=20, gap=0.0005).round(3)
    ranking = es.rank(es.read_scores(table, metric="accuracy"))
    assert len(ranking.pairs) == 210 * 209 / 2
    for pair in ranking.pairs.sample(30, random_state=0).itertuples():
        assert pair.p_value == pytest.approx(wilcoxon((table[pair.a] - table[pair.b]).round(3)).pvalue)
    page = es.report(ranking, tmp_path / "zoo.html").read_text("utf-8")
    assert ranking.order[49] in page and ranking.order[100] not in page and "best 50 of 210 models" in page
    assert ranking.order[100] in json.dumps(ranking.to_dict())
