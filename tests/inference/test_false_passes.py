"""Ways in which a bad model could pass a gate, or be called equivalent."""

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.calibration.gate_study import hard_case
from tests.samples import FOREST, KNN, dataset_table, disagreeing, findings, fold_scores, noisy_scores, refused


def gated(table, **options):
    return es.gate(es.read_predictions(table), "new", "old", **options)


def rare_class(found_by_new):
    rows = np.arange(3000)
    old = (rows < 14) | (rows >= 2990)
    return pd.DataFrame({"truth": rows < 15, "old": old, "new": rows < found_by_new}).astype(int)


def seed_scores(new, old):
    table = pd.DataFrame({"seed": range(len(new)), "new": new, "old": old})
    return es.read_scores(table, metric="accuracy")


def test_a_candidate_that_flags_nothing_fails_unless_a_metric_is_named():
    decision = gated(rare_class(0), margin=0.01)
    assert decision.checks.set_index("metric")["status"].to_dict() == {"error": "pass", "balanced_accuracy": "fail"}
    assert decision.checks["gain"][1] == pytest.approx(0.5 - (14 / 15 + 2975 / 2985) / 2)
    assert decision.status == "fail" and decision.deciding_check["metric"] == "balanced_accuracy"
    assert gated(rare_class(0), margin=0.01, metric="error") and gated(rare_class(0), margin={"error": 0.01})


def test_undecided_balanced_accuracy_does_not_block():
    decision = gated(rare_class(14), margin=0.01)
    assert decision and decision.checks["status"].tolist() == ["pass", "inconclusive"]
    assert len(gated(disagreeing(5, 5, 100), margin=0.01).checks) == 1


def test_names_are_matched_whatever_their_case():
    scores = fold_scores({"Big Forest": FOREST, "knn": KNN})
    decision = es.gate(scores, " big forest", "KNN", margin=0.01)
    assert (decision.candidate, decision.baseline, decision.status) == ("Big Forest", "knn", "pass")
    assert es.compare(scores, baseline="KNN ").baseline == "knn"
    assert es.rank(es.read_scores(dataset_table(), metric="accuracy"), baseline="B").baseline == "b"
    with refused("same_model"):
        es.gate(scores, "KNN", "knn", margin=0.01)


def test_an_exact_name_comes_first_and_an_ambiguous_one_is_refused():
    scores = fold_scores({"net": FOREST, "Net": KNN})
    assert es.compare(scores, baseline="Net").baseline == "Net"
    with refused("ambiguous_name"):
        es.compare(scores, baseline="NET")


@pytest.mark.parametrize("read", [lambda new, old: fold_scores({"new": new, "old": old}), seed_scores])
def test_identical_scores_decide_nothing(read):
    scores = read(FOREST, FOREST)
    for distance in ({"margin": 0.0001}, {"margin": 0.5}, {"min_gain": 0.5}):
        decision = es.gate(scores, "new", "old", **distance)
        assert decision.status == "inconclusive" and "identical_scores" in findings(decision)
    comparison = es.compare(scores, rope=0.5)
    assert not comparison.pairs["equivalent"].any() and comparison.pairs["p_equivalent"].isna().all()


def test_identical_scores_on_all_data_sets_are_not_equivalent():
    table = dataset_table(("a", "b"))
    ranking = es.rank(es.read_scores(table.assign(b=table["a"]), metric="accuracy"), rope=0.01)
    assert not ranking.pairs["equivalent"].any()


def test_a_gate_on_seeds_says_in_its_headline_that_it_holds_for_this_test_set():
    assert (decision := es.gate(seed_scores(FOREST, KNN), "new", "old", margin=0.01)).scope.limit
    assert decision.scope.limit in repr(decision)


def test_log_loss_allows_for_confident_mistakes_that_were_not_drawn():
    table = noisy_scores(1000)
    low = gated(table.assign(new=table["old"] * 0.9999), margin={"log_loss": 0.01}).checks.eval("low - gain")[0]
    assert low == pytest.approx(np.log(np.finfo(float).eps) * (1 - 0.05 ** (1 / 1000)))  # for no events
    assert hard_case("false passes at the margin", "confident mistakes", "log_loss", 1000, 100)["gate"] <= 0.06
    assert hard_case("false passes at the margin", "hard zeros", "log_loss", 5000, 100)["gate"] <= 0.06


@pytest.mark.parametrize("rate", ["false passes at the margin", "non-coverage of compare, one test set"])
def test_very_unequal_groups_keep_the_rate(rate):
    assert hard_case(rate, "large groups collapse", "error", 150, 100)["gate"] <= 0.08


def test_looks_share_alpha_and_the_advice_names_them():
    table = disagreeing(30, 30, 1000)
    twice, halved = gated(table, margin=0.01, looks=2), gated(table, margin=0.01, alpha=0.025)
    assert twice.checks[["low", "high"]].equals(halved.checks[["low", "high"]])
    assert "keep looks=2" in " ".join(str(twice).split())
    once = gated(table, margin=0.01)
    assert "with looks=5" in " ".join(str(once).split())
    assert once.checks["rows_needed"][0] == gated(table, margin=0.01, looks=5).checks["rows_needed"][0]


@pytest.mark.parametrize("looks", [0, 1.5, True, "2", 10**30])
def test_looks_is_a_count(looks):
    with refused("bad_argument"):
        gated(disagreeing(3, 3, 100), margin=0.01, looks=looks)


def test_a_candidate_that_flags_nothing_fails_over_several_data_sets_too():
    row = np.arange(6000)
    truth = np.where(row < 4000, row % 100 == 0, row % 2).astype(int)
    table = pd.DataFrame({"dataset": row // 2000, "truth": truth, "old": truth, "new": np.where(row < 4000, 0, truth)})
    predictions = es.read_predictions(table)
    decision = es.gate(predictions, "new", "old", margin=0.02)
    assert decision.status == "fail" and decision.checks["gain"].min() == pytest.approx(-0.5)
    assert es.gate(predictions, "new", "old", margin=0.02, metric="error")
    assert "rare_class" in [finding.code for finding in es.compare(predictions).findings]


@pytest.fixture
def three_tasks():
    random, row = np.random.default_rng(0), np.arange(6000)
    truth = random.integers(2, size=6000)
    table = pd.DataFrame({"dataset": row % 3, "region": np.where(row % 8 < 2, "west", "east"), "truth": truth})
    return table.assign(old=truth ^ (random.random(6000) < 0.1), new=truth ^ (random.random(6000) < 0.02))


def test_a_slice_is_tested_although_one_data_set_has_no_positives_in_it(three_tasks):
    west = three_tasks["region"] == "west"
    three_tasks.loc[west & (three_tasks["dataset"] == 0), "truth"] = 0
    three_tasks.loc[west & (three_tasks.index % 5 == 0), "new"] = 0
    predictions = es.read_predictions(three_tasks, keep="region")
    decision = es.gate(predictions, "new", "old", margin={"recall": 0.02}, by="region")
    assert decision.checks.set_index("slice").loc["west", "status"] == "fail"
    assert es.compare(predictions, metric="recall", by="region").slices["better"][0] == "old"


def test_a_pass_on_the_mean_names_a_data_set_that_collapsed(three_tasks):
    three_tasks.loc[(three_tasks["dataset"] == 1) & (three_tasks.index % 7 == 0), "new"] ^= 1
    predictions = es.read_predictions(three_tasks, keep="region")
    decision = es.gate(predictions, "new", "old", margin=0.01)
    assert decision and [each.values["where"] for each in decision.findings if each.code == "worse_task"] == [["1"]]
    assert es.gate(predictions, "new", "old", margin=0.01, by="dataset").status == "fail"
    assert es.plan(predictions, difference=0.3).datasets >= 6


@pytest.mark.parametrize("drift", [0, 0.06])
def test_a_short_record_gets_a_verdict_and_says_whether_it_changes(drift):
    random, day = np.random.default_rng(0), np.arange(6000) // 600
    truth = random.integers(2, size=6000)
    errors = {"old": 0.3, "new": 0.15 + drift * np.sin(day / 2)}
    table = pd.DataFrame({name: truth ^ (random.random(6000) < error) for name, error in errors.items()})
    table = table.assign(truth=truth, date=pd.Timestamp("2025-01-01") + pd.to_timedelta(day, unit="D"))
    decision = es.gate(es.read_predictions(table), "new", "old", min_gain=0)
    codes = [finding.code for finding in decision.findings]
    assert decision and "short_record" in codes and ("trend" in codes) == bool(drift)


def test_a_verdict_says_when_a_few_rows_carry_the_weight(three_tasks):
    table = three_tasks[["truth", "old", "new"]].assign(amount=np.where(three_tasks.index < 3, 1e5, 1))
    found = {finding.code: finding for finding in es.compare(es.read_predictions(table, weights="amount")).findings}
    assert found["heavy_rows"].values == {"effective_rows": 3}
