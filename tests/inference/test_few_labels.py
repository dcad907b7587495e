"""A gate on many unlabelled rows and a few labelled disagreements."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import evalstats as es

MODELS = ["old", "new"]


def table(rows=20_000, classes=2, old=0.02, new=0.02):
    """Each model spoils its own share of answers that are right in 90% of the rows."""
    rng = np.random.default_rng(1)

    def spoil(labels, share):
        return (labels + (rng.random(rows) < share) * rng.integers(1, classes, rows)) % classes

    truth = rng.integers(classes, size=rows)
    common = spoil(truth, 0.1)
    return pd.DataFrame({"id": np.arange(rows), "truth": truth, "old": spoil(common, old), "new": spoil(common, new)})


def read(whole, ids=(), **options):
    known = whole["truth"].where(whole["id"].isin([*map(int, ids)]))
    return es.read(whole.assign(truth=known), models=MODELS, unlabelled="random", **options)


def drawn(whole, labels, **options):
    return read(whole, es.rows_to_label(read(whole), "new", "old", labels)["id"], **options)


def gate(results, **options):
    return es.gate(results, "new", "old", **({} if "min_gain" in options else {"margin": 0.01}) | options)


def test_without_labels_the_bound_is_clopper_and_pearsons_on_the_disagreements():
    whole = table(old=0.003, new=0.003)
    differing, decision = (whole["old"] != whole["new"]).sum(), gate(read(whole))
    check = decision.checks.iloc[0]
    assert decision.status == "pass"
    assert -check.low == check.high == pytest.approx(beta.ppf(0.95, differing + 1, len(whole) - differing), rel=1e-4)
    assert (check.rows, check.disagreements, check.labels) == (len(whole), differing, 0)
    assert np.isnan([check.gain, check.candidate_score, check.baseline_score]).all()


def test_an_unchanged_model_passes_without_a_truth():
    labels = (np.arange(400) < 8).astype(int)
    assert gate(es.read({"old": labels, "new": labels}, unlabelled="random"))
    scores = np.linspace(0.01, 0.99, 30)
    assert gate(es.read({"old": scores, "new": scores}, unlabelled="random", threshold=0.5)).unchanged


def test_on_many_rows_the_bounds_are_clopper_and_pearsons_on_the_wins():
    whole = table(400_000)
    ids = es.rows_to_label(read(whole), "new", "old", 60)["id"].astype(int)
    share, wins = (whole["old"] != whole["new"]).mean(), (whole["new"] == whole["truth"])[ids].sum()
    check = gate(read(whole, ids)).checks.iloc[0]
    exact = beta.ppf([0.05, 0.95], [wins, wins + 1], [61 - wins, 60 - wins])
    assert check.gain == pytest.approx(share * (2 * wins / 60 - 1))
    assert [check.low, check.high] == pytest.approx(share * (2 * exact - 1), abs=5e-5)


@pytest.mark.parametrize(("metric", "prices"), [("error", (1, 1)), ("accuracy", (1, 1)), ("cost:1:5", (1, 5))])
def test_each_pair_of_predictions_may_have_its_own_rate_of_labels(metric, prices):
    """Against draws from the distribution whose moments the formula uses."""
    pairs = {(1, 0): (300, 10, 50), (0, 1): (700, 20, 5)}  # by (old, new): rows, and labels with the truth 0 and 1
    parts = [
        pd.DataFrame({"old": old, "new": new, "truth": [0] * zeros + [1] * ones + [None] * (rows - zeros - ones)})
        for (old, new), (rows, zeros, ones) in [*pairs.items(), ((0, 0), (9000, 0, 0))]
    ]
    results = es.read(
        pd.concat([each.astype(float) for each in parts], ignore_index=True), unlabelled="random", models=MODELS
    )
    check, (alarm, miss), rng = gate(results, metric=metric).checks.iloc[0], prices, np.random.default_rng(0)
    assert check.gain == pytest.approx(0.03 * (10 * alarm - 50 * miss) / 60 + 0.07 * (5 * miss - 20 * alarm) / 25)
    shares, first, second = rng.dirichlet([300, 700, 1, 9000], 10**6), rng.beta(10, 51, 10**6), rng.beta(5, 21, 10**6)
    gains = [first * alarm - (1 - first) * miss, second * miss - (1 - second) * alarm, -miss, 0]
    least = sum(share * gain for share, gain in zip(shares.T, gains, strict=True))
    assert check.low == pytest.approx(np.quantile(least, 0.05), rel=0.004)


def test_a_pair_without_labels_counts_at_its_worst():
    whole = table(classes=10, old=0.02, new=0.05)
    wins = whole[(whole["old"] != whole["new"]) & (whole["new"] < 2)]
    decision = gate(read(whole, wins["id"]))
    true = (whole["old"] != whole["truth"]).mean() - (whole["new"] != whole["truth"]).mean()
    assert decision.checks["low"][0] < true < decision.checks["high"][0]
    assert "pairs_without_labels" in [each.code for each in decision.findings]


@pytest.mark.parametrize("classes", [2, 10, 200])
def test_a_few_labels_decide(classes):
    assert gate(drawn(table(classes=classes), 200)).status == "pass"
    assert gate(drawn(table(classes=classes, new=0.06), 200)).status == "fail"
    assert gate(drawn(table(classes=classes, old=0.06), 200), min_gain=0.01).status == "pass"


def test_a_second_round_goes_on_from_the_first_and_takes_a_look():
    whole = table(old=0.04, new=0.04)
    unlabelled, first = gate(read(whole)), gate(drawn(whole, 20))
    assert unlabelled.status == first.status == "inconclusive"
    # 80% power for a gain of 0: the normal approximation, to which exact bounds add a little.
    usual = (2.49 * (whole["old"] != whole["new"]).mean() / 0.01) ** 2
    assert usual < unlabelled.labels_needed < 1.3 * usual
    assert "next_look" not in [each.code for each in unlabelled.findings]
    assert "next_look" in [each.code for each in first.findings]
    everything = es.rows_to_label(read(whole.sample(frac=1, random_state=0)), "new", "old", 50)["id"].tolist()
    assert es.rows_to_label(drawn(whole, 20), "new", "old", 30)["id"].tolist() == everything[20:]
    assert gate(drawn(whole, 20), looks=2).checks["low"][0] < first.checks["low"][0]


def test_labels_that_were_drawn_for_another_candidate_do_not_mislead():
    whole = table(old=0.04, new=0.0)
    earlier = es.rows_to_label(read(whole), "new", "old", 300)["id"].tolist()
    whole["new"] = whole["new"].mask((whole["id"] % 12 == 0) & (whole["old"] == whole["truth"]), 1 - whole["truth"])
    decision = gate(read(whole, earlier))  # the earlier labels mostly favour the candidate, which is now far worse
    assert not decision
    assert "labels_unused" in [each.code for each in decision.findings]
    more = es.rows_to_label(read(whole, earlier), "new", "old", 200)["id"].tolist()
    check = gate(read(whole, earlier + more)).checks.iloc[0]
    assert check.status == "fail"
    assert check.labels > 250


def test_a_slice_can_fail_and_its_labels_are_scaled_to_all_rows():
    whole = table().assign(region=lambda rows: np.where(rows["id"] < 1000, "south", "north"))
    undecided = gate(read(whole, keep="region"), by="region", require_slices=True, slice_margin=0.02)
    south = undecided.checks.set_index("slice").loc["south"]
    assert undecided.labels_needed > 10 * south.labels_needed
    whole.loc[:199, "new"] = 1 - whole["truth"][:200]
    checks = gate(drawn(whole, 300, keep="region"), by="region", margin=0.03).checks
    assert checks["status"].tolist() == ["pass", "pass", "fail"]


@pytest.mark.parametrize(
    "options", [{"metric": "f1"}, {"metric": "roc_auc"}, {"require": {"error": 0.2}}, {"by": "truth"}], ids=str
)
def test_what_needs_the_other_labels_is_refused(options):
    with pytest.raises(es.EvalstatsError) as raised:
        gate(drawn(table(2000), 20), **options)
    assert raised.value.code == "needs_labels"


def test_a_rare_class_is_not_lost_in_silence():
    results = es.read({"old": (np.arange(5000) < 20).astype(int), "new": np.zeros(5000, int)}, unlabelled="random")
    with pytest.raises(es.EvalstatsError) as raised:
        gate(results)
    assert raised.value.code == "rare_class_unchecked"
    assert gate(results, metric="error")
    assert not gate(results, metric="cost:1:10")


@pytest.mark.parametrize("labels", [0, 30])
@pytest.mark.parametrize("suffix", ["html", "md", "tex", "pdf", "json", "csv", "xml"])
def test_every_format(tmp_path, labels, suffix):
    whole = table(4000).assign(region=lambda rows: (rows["id"] // 1999).map("r{}".format))
    decision = gate(drawn(whole, labels, keep="region") if labels else read(whole, keep="region"), by="region")
    es.report(decision, path := tmp_path / f"gate.{suffix}")
    if suffix == "json":
        assert json.loads(path.read_text())["checks"][0]["labels"] == labels
    elif suffix in ("md", "xml", "tex"):
        assert " nan" not in path.read_text()


@pytest.mark.parametrize("metric", ["error", "cost:0:1"])
def test_models_that_never_agree_may_differ_by_anything(metric):
    labels = np.arange(100_000) % 2
    check = gate(es.read({"old": labels, "new": 1 - labels}, unlabelled="random"), metric=metric).checks.iloc[0]
    assert [-check.low, check.high] == pytest.approx([1 if metric == "error" else 0.5] * 2, abs=0.003)
