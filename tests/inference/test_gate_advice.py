"""An unchanged model, what a gate's headline says and asks for, and losses that structure could hide."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evalstats as es
from tests.samples import disagreeing, noisy_scores, refused


def gated(table, reading=None, **options):
    keep = [*{"region"} & set(table)]
    return es.gate(es.read_predictions(table, keep=keep, **reading or {}), "new", "old", **options)


def headline(decision):
    return next(line for line in str(decision).splitlines() if line.startswith(decision.status.upper()))


def codes(result):
    return [finding.code for finding in result.findings]


def twins(rows):
    table = noisy_scores(rows)[["truth", "old"]]
    return table.assign(new=table["old"], region=np.arange(rows) % 3)


@pytest.mark.parametrize("rows", [12, 500])
def test_the_same_continuous_scores_pass_at_any_size(rows):
    margin = {"error": 0.001, "roc_auc": 0.001, "log_loss": 0}
    decision = gated(twins(rows), {"threshold": 0.5}, margin=margin, by="region", require_slices=True)
    assert decision and decision.unchanged and "unchanged" in headline(decision)
    assert (decision.checks[["gain", "low", "high"]] == 0).all(axis=None)


def test_an_unchanged_model_has_no_gain_and_must_still_meet_a_floor():
    assert gated(twins(500), min_gain=0).status == "fail"
    assert gated(twins(500), margin=0.01, require={"roc_auc": 0.999}).status == "fail"


def test_one_changed_score_coarse_scores_or_another_threshold_get_the_usual_bounds():
    table = twins(100)
    coarse = table.assign(old=table["old"].round(0) * 0.8 + 0.1, new=table["old"].round(0) * 0.8 + 0.1)
    for decision in (
        gated(table.assign(new=table["new"].mask(table.index == 3, 0.5)), margin=0.01),
        gated(coarse, margin=0.01),
        gated(table, {"threshold": {"old": 0.5, "new": 0.6}}, margin={"error": 0.001}),
    ):
        assert not decision and not decision.unchanged


def test_items_are_unchanged_only_where_their_values_are_continuous():
    values = np.random.default_rng(0).random(50)
    for own, status in ((values, "pass"), (values.round(), "inconclusive")):
        items = es.read_items(pd.DataFrame({"id": range(50), "old": own, "new": own}), metric="accuracy")
        assert es.gate(items, "new", "old", margin=0.01).status == status


def seeded(old, new, rows=2000):
    """Each model errs on as many rows under each seed."""
    row = np.arange(rows)
    return pd.concat(
        pd.DataFrame(
            {"id": row, "seed": seed, "truth": row % 2, "old": row % 2 ^ (row < a), "new": row % 2 ^ (row < b)}
        )
        for seed, (a, b) in enumerate(zip(old, new, strict=True))
    )


def test_with_paired_seeds_a_model_is_not_inconclusive_against_itself():
    table = seeded([200, 260, 320], [200, 260, 320])
    assert gated(table, margin=0.01).status == "inconclusive" and gated(table, {"paired_seeds": True}, margin=0.01)
    right = table.assign(old=1 * (table["old"] == table["truth"]), new=1 * (table["new"] == table["truth"]))
    items = es.read_items(right.drop(columns="truth"), metric="accuracy", paired_seeds=True)
    assert es.gate(items, "new", "old", margin=0.01)


def test_paired_seeds_have_the_variance_of_a_two_way_analysis_in_any_order():
    random = np.random.default_rng(0)
    old, gains = (
        random.random((4, 300)),
        random.normal(size=(4, 300)) + random.normal(size=(4, 1)) + random.normal(size=300),
    )
    table = pd.concat(
        pd.DataFrame({"model": model, "seed": seed, "id": range(300), "reward": values[seed]})
        for model, values, seeds in (("new", old + gains, range(4)), ("old", old, (2, 0, 3, 1)))
        for seed in seeds
    )
    items = es.read_items(table, metric="reward", higher_is_better=True, paired_seeds=True)
    estimate = es.compare(items).method.difference("new", "old")
    residuals = gains - gains.mean(0) - gains.mean(1, keepdims=True) + gains.mean()
    interaction = (residuals**2).sum() / (3 * 299) / gains.size
    variance = stats.sem(gains.mean(0)) ** 2 + stats.sem(gains.mean(1)) ** 2 - interaction
    assert (estimate.value, estimate.standard_error) == pytest.approx((gains.mean(), variance**0.5), rel=1e-5)


def test_paired_seeds_must_be_shared():
    table = seeded([200, 260, 320], [200, 260, 320]).melt(
        ["id", "seed", "truth"], var_name="model", value_name="prediction"
    )
    for lacking in (table.query("model == 'old' or seed < 2"), table.query("seed == 0")):
        with refused("design_conflict"):
            es.read_predictions(lacking, paired_seeds=True)


def test_a_seed_far_off_the_others_is_named():
    decision = gated(seeded([200, 204, 208, 212], [202, 206, 600, 210]), margin=0.01)
    (seed,) = [each.values for each in decision.findings if each.code == "outlying_seed"]
    assert seed == {"model": "new", "seed": "2", "score": 0.3} and "Seed 2 of new" in headline(decision)
    assert "outlying_seed" not in codes(gated(seeded([200, 260, 320], [320, 200, 260]), margin=0.01))


def in_regions(**parts):
    return pd.concat([part.assign(region=name) for name, part in parts.items()], ignore_index=True)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (disagreeing(4, 4, 100, both_wrong=10), {"margin": {"error": 0.02, "recall": 0.03, "f1": 0.01}}),
        (disagreeing(4, 4, 100, both_wrong=10), {"margin": 0.04, "require": {"accuracy": 0.84}}),
        (disagreeing(2, 6, 100), {"margin": {"error": 0.01, "f1": 0.06}}),
        (disagreeing(0, 0, 50, both_wrong=6), {"margin": 0.01, "looks": 2}),
        (noisy_scores(100), {"margin": {"roc_auc": 0.01, "log_loss": 0.01}, "require": {"roc_auc": 0.8}}),
        (
            in_regions(north=disagreeing(4, 4, 180), south=disagreeing(2, 2, 20)),
            {"margin": 0.02, "by": "region", "slice_margin": 0.05, "require_slices": True},
        ),
    ],
)
def test_at_the_size_in_the_headline_the_gate_asks_for_no_more(table, options):
    first = gated(table, **options)
    size = int(re.search(r"About ([\d,]+) rows", headline(first))[1].replace(",", ""))
    assert size >= first.rows_needed >= first.checks["rows_needed"][first.blocking].max()
    (looks,) = [each.values["looks"] for each in first.findings if each.code == "next_look"]
    again = gated(pd.concat([table] * -(-size // len(table)), ignore_index=True), **options | {"looks": looks})
    assert again.status != "inconclusive" and again.rows_needed is None


def test_no_size_is_promised_where_one_blocking_check_has_none():
    decision = gated(disagreeing(10, 10, 200), margin={"error": 0, "accuracy": 0.01})
    assert decision.checks["rows_needed"].notna().tolist() == [False, True]
    assert decision.rows_needed is None and "About" not in headline(decision)


def test_the_headline_names_every_failed_metric_and_a_slice_that_looks_worse():
    failed = headline(gated(disagreeing(10, 90, 1000), margin={"error": 0.01, "f1": 0.01, "recall": 0.5}))
    assert "error" in failed and "F1" in failed and "recall" not in failed
    table = in_regions(north=disagreeing(100, 20, 3000), south=disagreeing(1, 3, 40), east=disagreeing(1, 1, 40))
    passed = headline(gated(table, margin=0.01, by="region"))
    assert passed.startswith("PASS") and "south" in passed and "east" not in passed


def test_data_sets_that_were_only_inferred_do_not_hide_a_loss_on_the_pooled_rows():
    parts = {"a": disagreeing(100, 360, 2600), "b": disagreeing(80, 5, 200), "c": disagreeing(80, 5, 200)}
    table = pd.concat([part.assign(task=name) for name, part in parts.items()], ignore_index=True)
    assert gated(table.drop(columns="task"), margin=0.01).status == "fail"
    decision = gated(table, margin=0.01)
    assert decision.status == "inconclusive" and "pooled_loss" in codes(decision)
    assert decision.deciding_check[["candidate_score", "worse_on_rows"]].tolist() == [pytest.approx(370 / 3000), True]
    assert not gated(table, require=0.1) and gated(table, {"columns": {"dataset": "task"}}, require=0.1)
    declared = gated(table, {"columns": {"dataset": "task"}}, margin=0.01)
    assert declared and declared.checks["datasets"][0] == 3 and "all rows" not in repr(declared)


def test_a_loss_in_a_few_groups_leads_and_the_gate_asks_for_groups():
    def sites(copies):
        parts = [disagreeing(0, lost, 100, both_wrong=10) for lost in (10, 30, 50) * copies]
        return pd.concat([part.assign(site=number) for number, part in enumerate(parts)], ignore_index=True)

    decision = gated(sites(1), {"groups": "site"}, margin=0.01)
    assert decision.status == "inconclusive" and decision.deciding_check["worse_on_rows"]
    groups = int(re.search(r"new is worse than old .* About (\d+) groups", headline(decision))[1])
    assert gated(sites(-(-groups // 3)), {"groups": "site"}, margin=0.01, looks=5).status == "fail"
