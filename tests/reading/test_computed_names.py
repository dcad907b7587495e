"""A metric's name that implies a computation is computed or refused, and regression metrics have a direction."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.samples import dataset_table, refused


def sampled(items=40, samples=10):
    """The steady model solves half of the items always, and the varied one each item now and then."""
    item, sample = np.divmod(np.arange(items * samples), samples)
    return pd.DataFrame({"id": item, "sample": sample, "steady": item % 2, "varied": (sample < 2 + item % 3) * 1})


def means(results, metric=None):
    return es.compare(results, metric=metric).summary["mean"].to_dict()


@pytest.mark.parametrize("name", ["pass@5", "Pass@5", "pass_at_5"])
def test_pass_at_k_is_the_estimate_of_chen_and_others(name):
    expected = np.mean([1 - comb(8 - item % 3, 5) / comb(10, 5) for item in range(40)])
    assert means(es.read_items(sampled(), metric=name)) == pytest.approx({"steady": 0.5, "varied": expected})
    assert means(es.read_items(sampled()), name) == pytest.approx({"steady": 0.5, "varied": expected})


def test_pass_at_k_is_the_share_of_draws_with_a_right_sample_whatever_their_number():
    table = sampled(12, 8).query("sample < 4 + id % 5")
    by_item = table.groupby("id")["varied"].agg(lambda own: np.mean([any(draw) for draw in combinations(own, 3)]))
    assert means(es.read_items(table, metric="pass@3"))["varied"] == pytest.approx(by_item.mean())


@pytest.mark.parametrize("column", ["correct", "passed", "accuracy", "score"])
def test_pass_at_k_is_computed_from_a_line_per_model_and_sample(column):
    long = sampled().melt(["id", "sample"], var_name="model", value_name=column)
    assert means(es.read_items(long, metric="pass@5")) == means(es.read_items(sampled(), metric="pass@5"))


def test_asking_for_pass_at_k_says_that_the_lines_are_samples():
    table = sampled().drop(columns="sample", errors="ignore")
    for metric, warned in (("pass@5", False), ("accuracy", True)):
        findings = es.read_items(table, metric=metric).findings
        assert [each.in_verdict for each in findings if each.code == "samples_averaged"] == [warned]


def test_one_gate_holds_several_k():
    items = es.read_items(sampled(200), metric="pass@5")
    assert es.gate(items, "varied", "steady", margin={"pass@5": 0.01}).status == "pass"
    assert es.gate(items, "varied", "steady", margin={"pass@5": 0.01, "pass@1": 0.01}).status == "fail"


@pytest.mark.parametrize("key", ["weights", "groups", "seed", "dataset"])
def test_pass_at_k_is_tested_as_the_items_own_estimates_would_be(key):
    table = sampled().assign(**{key: lambda table: table["id"] // 4 + 1})
    if key == "seed":
        table = pd.concat([table.assign(seed=0), table.assign(seed=1, varied=table["varied"] * (table["sample"] > 0))])
    options = {key: key} if key in ("weights", "groups") else {}
    counts = table.groupby(["id", key])[["steady", "varied"]].sum()
    own = counts.map(lambda right: 1 - comb(10 - right, 5) / comb(10, 5)).reset_index()
    computed, given = es.read_items(table, metric="pass@5", **options), es.read_items(own, metric="accuracy", **options)
    found, expected = (es.compare(each).pairs.loc[0, ["difference", "ci_low", "ci_high"]] for each in (computed, given))
    assert found.tolist() == pytest.approx(expected.tolist(), abs=0.01)
    assert es.plan(computed, difference=0.1).detectable > 0


@pytest.mark.parametrize("table", [sampled().drop(index=range(6)), sampled(samples=1).drop(columns="sample")])
def test_an_item_with_too_few_samples_is_refused(table):
    with refused("too_few_samples"):
        es.read_items(table, metric="pass@5")


def test_pass_at_k_needs_samples_that_are_right_or_wrong():
    with refused("needs_samples"):
        es.read_items(sampled().assign(varied=0.5), metric="pass@5")
    with refused("needs_samples"):
        means(es.read_items(sampled(), metric="error"), "pass@5")
    with refused("needs_samples"):
        means(es.read_predictions(pd.DataFrame({"truth": [0, 1, 1], "old": [0, 1, 0], "new": [0, 1, 1]})), "pass@2")


@pytest.mark.parametrize("name", ["f1", "top_k:5", "roc_auc", "ece", "f_beta:2", "pass^5", "maj@5"])
def test_other_computations_are_not_printed_over_a_mean(name):
    with refused("not_a_mean"):
        es.read_items(sampled(), metric=name, higher_is_better=name != "ece")
    with pytest.raises(es.EvalstatsError):
        means(es.read_items(sampled()), name)


@pytest.mark.parametrize("name", ["f1", "pass@5"])
def test_scores_that_the_table_itself_names_are_averaged(name):
    scores = [0.5, 1, 0, 0.25, 0.75, 1]
    long = pd.DataFrame({"id": [1, 2, 3] * 2, "model": [*"aaabbb"], name: scores})
    wide = pd.DataFrame({"id": [1, 2, 3], f"a_{name}": scores[:3], f"b_{name}": scores[3:]})
    for table in (long, wide):
        assert list(means(es.read_items(table, metric=name)).values()) == pytest.approx([1 / 2, 2 / 3])


@pytest.mark.parametrize(("name", "best"), [("r2", "high"), ("R²", "high"), ("rmse", "low"), ("mae", "low")])
def test_regression_metrics_have_a_direction_and_their_reports_speak_of_models(name, best, tmp_path):
    table = dataset_table(("high", "low"), gap=0.1)
    table[["high", "low"]] -= best == "high"  # R² may be negative
    items = es.compare(es.read_items(table.rename(columns={"dataset": "id"}), metric=name))
    folds = es.compare(es.read_scores(table.drop(columns="dataset"), metric=name, folds=10))
    ranking = es.rank(es.read_scores(table, metric=name))
    assert [result.order[0] for result in (items, folds, ranking)] == [best] * 3
    for results in (folds, ranking, [items, ranking]):
        es.report(results, tmp_path / "report.json")
        es.report(results, tmp_path / "report.tex")
        text = (tmp_path / "report.json").read_text() + (tmp_path / "report.tex").read_text()
        assert "classifier" not in text.casefold().replace("evalstats-classifiers", "")


def test_models_called_r1_r2_and_r3_stay_models():
    table = dataset_table(("r1", "r2", "r3"))
    assert es.read_scores(table, metric="accuracy").models == ["r1", "r2", "r3"]
    assert es.read_items(table.rename(columns={"dataset": "id"}), metric="accuracy").models == ["r1", "r2", "r3"]
