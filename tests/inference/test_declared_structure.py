"""Declaring dates, groups or seeds never turns a gate's fail into a pass."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

import evalstats as es
from tests.calibration.hard_cases import Column

STRUCTURES = [each for size in (1, 2, 3) for each in combinations(("date", "group", "seed"), size)]


def year(rows=3000, positives=0.5, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"id": range(rows), "truth": 1 * (random.random(rows) < positives)})
    return table.assign(date=pd.Timestamp("2025-01-01") + pd.to_timedelta(table["id"] * 365 // rows, unit="D"))


def answered(table, seed=1, **errors):
    random = np.random.default_rng([seed, 1])
    return table.assign(**{name: table["truth"] ^ (random.random(len(table)) < each) for name, each in errors.items()})


def gated(table, declared=(), **options):
    table = table.drop(columns=[name for name in ("date", "group", "seed") if name not in declared], errors="ignore")
    roles = {"groups": "group"} if "group" in declared else {}
    predictions = es.read_predictions(table, keep=[name for name in ("site",) if name in table], **roles)
    return es.gate(predictions, "new", "old", **{"margin": 0.01} | options)


def uneven_loss(random, place, seeds, datasets):
    """A loss of random size that varies with time, group and seed. The candidate gains on the other rows."""
    table = year(1200, 0.08 if place == "class" else 0.5, random.integers(1000))
    table["site"] = np.where(table["id"] % 5 == 0, "south", "north")
    table["group"] = np.where(table["site"] == "south", table["id"] // 5 % random.choice([1, 2, 8]), 8 + table["id"])
    if datasets > 1:
        table["dataset"] = table["id"] // 7 % datasets
    hit = {"all": True, "slice": table["site"] == "south", "class": table["truth"] == 1}[place]
    loss = random.uniform(0.05, 0.5) * np.linspace(0, 2, 1200) * random.uniform(0.3, 1.7, 1208)[table["group"]]
    loss *= 3 if place == "class" else 1  # balanced accuracy sets it against the other class's gain
    return [
        answered(table, random.integers(1000), old=0.25, new=np.where(hit, 0.25 + loss * random.uniform(0.5, 2), 0.02))
        for _ in range(seeds)
    ]


@pytest.mark.parametrize("place", ["all", "slice", "class"])
@pytest.mark.parametrize("declared", STRUCTURES, ids="+".join)
def test_more_structure_never_turns_a_fail_into_a_pass(declared, place):
    """Without seeds, a user has one training run. The gate fails without them if it does whichever that is."""
    random, fails = np.random.default_rng([STRUCTURES.index(declared), len(place), place == "class"]), 0
    for sample in range(12):
        tables = uneven_loss(random, place, seeds=3 if "seed" in declared else 1, datasets=1 + sample % 2)
        options = {"by": "site"} if place == "slice" else {}
        if place != "class":
            options["metric"] = ("error", "f1", "balanced_accuracy")[sample % 3]
        if all(gated(table, **options).status == "fail" for table in tables):
            fails += 1
            whole = pd.concat([table.assign(seed=seed) for seed, table in enumerate(tables)])
            decision = gated(whole, declared, **options)
            assert decision.status == "fail" if declared == ("date",) else decision.status != "pass"
    assert fails >= 3


@pytest.mark.parametrize("seed", range(5))
def test_a_slice_or_a_rare_class_that_decays_fails(seed):
    table = year(seed=seed).assign(site=np.tile(["south", *["north"] * 9], 300))
    decay = np.linspace(0.25, 0.5, 3000)
    sliced = answered(table, seed, old=0.1, new=np.where(table["site"] == "south", decay, 0.02))
    table = year(positives=0.05, seed=seed)
    rare = answered(table, seed, old=0.1, new=np.where(table["truth"], 2 * decay - 0.2, 0.02))
    for table, options in ((sliced, {"by": "site"}), (rare, {})):
        dated, plain = gated(table, ["date"], **options), gated(table, **options)
        assert dated.status == "fail" and dated.checks["status"][0] == "pass"
        assert dated.checks["high"].tolist() == plain.checks["high"].tolist()
        assert (dated.checks["low"] <= plain.checks["low"]).all()


@pytest.mark.parametrize(
    ("old", "new", "status"), [((0.2, 0.3), (0.05, 0.05), "pass"), ((0.05, 0.05), (0.3, 0.45), "fail")]
)
def test_a_trend_has_bounds_and_a_finding_with_the_latest_level(old, new, status):
    table = answered(year(14_600), old=np.linspace(*old, 14_600), new=np.linspace(*new, 14_600))
    decision = gated(table, ["date"])
    assert decision.status == status
    (trend,) = [finding.values for finding in decision.findings if finding.code == "trend"]
    latest = table[table["date"] >= trend["from"]]
    assert trend["rows"] == len(latest) == pytest.approx(14_600 / 4, abs=40)
    assert trend["latest"] == pytest.approx({name: (latest[name] != latest["truth"]).mean() for name in ("old", "new")})


def test_a_steady_record_has_no_trend_and_a_late_decay_blocks_a_pass():
    steady = gated(answered(year(), old=0.2, new=0.16), ["date"])
    assert steady and "trend" not in [finding.code for finding in steady.findings]
    table = answered(year(), old=0.2, new=np.linspace(0, 0.32, 3000))
    assert gated(table) and gated(table, ["date"]).status == "inconclusive"


@pytest.mark.parametrize("column", ["seed", "dataset"])
def test_a_trend_is_reported_over_seeds_and_data_sets(column):
    parts = [
        answered(year(seed=0 if column == "seed" else n), n, old=np.linspace(0.1, 0.4, 3000), new=0.05) for n in (0, 1)
    ]
    table = pd.concat([part.assign(**{column: number}) for number, part in enumerate(parts)])
    assert "trend" in [finding.code for finding in gated(table, ["date", "seed"]).findings]


def test_groups_that_return_do_not_hide_a_trend():
    table = year().assign(group=np.arange(3000) % 20)
    table = answered(table, old=np.linspace(0.25, 0.45, 3000), new=np.where(table["group"] == 7, 1, 0.03))
    assert "trend" in [finding.code for finding in gated(table, ["date", "group"]).findings]


def test_a_slice_of_one_group_that_is_always_wrong_blocks_the_pass_and_leads(tmp_path):
    table = year(30_000).drop(columns="date").assign(site=np.arange(30_000) // 300)
    table = answered(table, old=0.2, new=np.where(table["site"] == 7, 1, 0.05))
    decision = es.gate(es.read_predictions(table, groups="site", keep="site"), "new", "old", margin=0.01, by="site")
    assert (decision.status, decision.checks["status"][0]) == ("inconclusive", "pass")
    assert decision.deciding_check[["slice", "candidate_score", "worse_on_rows"]].tolist() == ["7", 1, True]
    assert decision.checks["worse_on_rows"].sum() == 1
    assert decision.checks[["gain", "candidate_score", "baseline_score"]].notna().all(axis=None)
    assert "site = 7." in repr(decision).partition("Error on")[0]
    es.report(decision, tmp_path / "gate.xml")
    failed = ElementTree.parse(tmp_path / "gate.xml").findall(".//testcase[failure]")
    assert [case.get("name") for case in failed] == ["error on site = 7"]


def test_a_slice_that_is_worse_under_each_of_three_seeds_blocks_the_pass():
    table = year().assign(site=np.tile(["south", *["north"] * 19], 150))
    seeds = [
        answered(table, seed, old=0.1, new=np.where(table["site"] == "south", error, 0.02)).assign(seed=seed)
        for seed, error in enumerate([0.3, 0.45, 0.6])
    ]
    decision = gated(pd.concat(seeds), ["seed"], by="site")
    assert not decision and decision.checks["status"][0] == "pass"
    assert decision.deciding_check["slice"] == "south"


def test_a_slice_of_two_groups_in_a_cross_validation_blocks_the_pass():
    table = year(6000).assign(group=np.arange(6000) // 60)
    table["site"] = np.where(table["group"] < 2, "south", "north")
    table = answered(table, old=0.2, new=np.select([table["group"] == 0, table["group"] == 1], [0.5, 1], 0.05))
    models, X = {"old": Column(0), "new": Column(1)}, table[["old", "new"]].to_numpy()
    run = es.evaluate(models, X, table["truth"], groups=table["group"], keep=table[["site"]], progress=False)
    decision = es.gate(run, "new", "old", margin=0.01, by="site")
    assert not decision and decision.checks["status"][0] == "pass"
    assert decision.deciding_check["slice"] == "south"


def test_a_bound_on_the_gain_in_f1_leaves_the_baseline_a_score_that_f1_allows():
    table = answered(year(2000), old=0.04, new=0.02).assign(group=np.arange(2000) % 8)
    check = gated(table, ["group"], metric="f1").checks.iloc[0]
    predictions = es.read_predictions(table.drop(columns="date"), groups="group")
    lowest = es.compare(predictions, metric="f1").summary.loc["old", "ci_low"]
    assert check["gain"] < check["high"] == pytest.approx(1 - lowest)


def forward(strategy=None, **options):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=600)
    X = random.normal(size=(600, 3)) + random.normal(size=(600, 1)) + [1, 0, 0] * truth[:, None]
    models = {"bayes": GaussianNB(), "lda": LinearDiscriminantAnalysis()}
    days = pd.date_range("2025-01-01", periods=600)
    return es.evaluate(models, X, truth, time=days, strategy=strategy or es.Forward(5), progress=False, **options)


def test_a_forward_run_claims_only_its_rows(tmp_path):
    comparison = es.compare(forward())
    assert comparison.claim == "these_rows"
    es.report(comparison, tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text("utf-8")
    assert "serial t-test of evalstats" in page and "the choice of evalstats" in page


@pytest.mark.parametrize("other", [es.Forward(3), es.Forward(5, gap=10)], ids=["splits", "gap"])
def test_two_forward_runs_share_a_report(other, tmp_path):
    comparisons = [es.compare(forward()), es.compare(forward(other))]
    es.report(comparisons, tmp_path / "both.html")
    page = (tmp_path / "both.html").read_text("utf-8")
    assert all(str(each.evidence.design) in page for each in comparisons)


@pytest.mark.parametrize("groups", [None, np.arange(600) % 40], ids=["rows", "groups"])
def test_a_saved_run_keeps_a_custom_metric_over_time(groups, tmp_path):
    wrong = es.Metric("wrong", lambda truth, said: np.mean(truth != said), higher_is_better=False)
    run = forward(metrics=[wrong], groups=groups)
    run.save(tmp_path / "run.evalstats")
    saved = es.compare(es.load(tmp_path / "run.evalstats"))
    before = es.compare(run).over_time
    assert saved.over_time["time"].tolist() == before["time"][::2].tolist()
    by_split = before["difference"].to_numpy().reshape(5, 2).mean(axis=1)
    assert saved.over_time["difference"].tolist() == pytest.approx(by_split)
    # Five splits have four cosine components, which together give the t-test on the splits.
    assert saved.pairs["p_value"][0] >= stats.ttest_1samp(by_split, 0).pvalue
