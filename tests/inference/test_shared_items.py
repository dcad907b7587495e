"""Several data sets that are made of the same items, and ids that merely restart in each."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import evalstats as es


def levels(seed=0, datasets=5, rows=300, shared=True, lead=0.0):
    """Two equally good models, unless `new` has a `lead`. A shared item is about as hard for a model at every level."""
    random, tables = np.random.default_rng(seed), []
    for level in range(datasets):
        if not (shared and level):
            truth, hardness = random.integers(3, size=rows), random.normal(size=(2, rows))
        old, new = hardness + 0.4 * random.normal(size=(2, rows)) > [[0.7], [0.7 + lead]]
        columns = {"truth": truth, "old": (truth + old) % 3, "new": (truth + new) % 3}
        tables.append(pd.DataFrame({"dataset": f"level {level}", "id": range(rows), **columns}))
    return pd.concat(tables, ignore_index=True)


def as_items(table):
    right = {model: (table[model] == table["truth"]).astype(int) for model in ("old", "new")}
    return es.read_items(table.drop(columns="truth").assign(**right))


def shares_rows(result):
    return "shared_rows" in {finding.code for finding in result.findings}


def width(comparison):
    return (comparison.pairs["ci_high"] - comparison.pairs["ci_low"]).item()


@pytest.mark.parametrize("read", [es.read_predictions, as_items])
@pytest.mark.parametrize("dropped", [[], ["id"]])
def test_the_interval_is_that_of_a_t_test_on_each_items_mean(read, dropped):
    table = levels()
    wrong = table[["old", "new"]].ne(table["truth"], axis=0).groupby(table["id"]).mean()
    low, high = stats.ttest_rel(wrong["old"], wrong["new"]).confidence_interval()
    comparison = es.compare(read(table.drop(columns=dropped)))
    assert shares_rows(comparison)
    assert width(comparison) == pytest.approx(high - low, rel=0.02)


@pytest.mark.parametrize("read", [es.read_predictions, as_items])
def test_ids_that_restart_change_nothing(read):
    table = levels(shared=False)
    restarting, unique = (es.compare(read(each)) for each in (table, table.assign(id=table.index)))
    assert not shares_rows(restarting)
    pd.testing.assert_frame_equal(restarting.pairs, unique.pairs)


def test_data_sets_that_are_sorted_by_class_are_not_taken_for_the_same_items():
    table = levels(shared=False).sort_values(["dataset", "truth"]).drop(columns="id")
    table.loc[table["truth"] == 0, ["old", "new"]] = 0
    assert not shares_rows(es.compare(es.read_predictions(table)))


def test_groups_within_each_data_set_do_not_hide_that_items_are_shared():
    table = levels()
    nested = table.assign(batch=table["dataset"] + (table["id"] // 3).astype(str))
    across = table.assign(batch=table["id"] // 3)
    first, second = (es.compare(es.read_predictions(each, groups="batch")) for each in (nested, across))
    assert width(first) == pytest.approx(width(second))


def test_a_corrected_label_does_not_hide_that_items_are_shared():
    table = levels(datasets=2)
    table.loc[0, "truth"] = (table.loc[0, "truth"] + 1) % 3
    assert shares_rows(es.compare(es.read_predictions(table)))


def test_two_families_of_data_sets_have_their_own_items():
    other = levels(1, datasets=3)
    table = pd.concat([levels(0, datasets=3), other.assign(dataset="other " + other["dataset"])], ignore_index=True)
    (finding,) = (each for each in es.compare(es.read_predictions(table)).findings if each.code == "shared_rows")
    assert finding.values == {"clusters": 600}


@pytest.mark.parametrize("agree", [False, True])
def test_copies_of_a_test_set_do_not_narrow_a_gates_bounds(agree):
    one = levels(datasets=1)
    one = one.assign(new=one["old"]) if agree else one
    copies = pd.concat([one.assign(dataset=name) for name in "vwxyz"], ignore_index=True)
    alone, copied = (es.gate(es.read_predictions(each), "new", "old", margin=0.005) for each in (one, copies))
    assert copied.status == alone.status == "inconclusive"
    assert copied.checks["low"][0] == pytest.approx(alone.checks["low"][0], rel=0.1)


def test_copies_of_a_test_set_do_not_rule_out_more_confident_mistakes():
    random = np.random.default_rng(0)
    one = pd.DataFrame({"id": range(500), "truth": random.integers(2, size=500), "old": random.uniform(0.3, 0.7, 500)})
    one["new"] = one["old"] + 0.001
    copies = pd.concat([one.assign(dataset=name) for name in "vwxyz"], ignore_index=True)
    alone, copied = (
        es.gate(es.read_predictions(each), "new", "old", margin=0.1, metric="log_loss") for each in (one, copies)
    )
    assert copied.checks["low"][0] == pytest.approx(alone.checks["low"][0], rel=0.01)


def test_equal_models_seldom_get_a_winner():
    results = [es.read_predictions(levels(seed, datasets=10, rows=150)) for seed in range(40)]
    for judge in (es.compare, es.rank):
        assert sum(judge(each).pairs["better"].notna().item() for each in results) <= 4


def test_a_ranking_still_finds_a_real_lead_and_gives_no_friedman_p_value():
    ranking = es.rank(es.read_predictions(levels(datasets=10, lead=0.6)))
    assert ranking.pairs["better"].tolist() == ["new"]
    assert shares_rows(ranking) and np.isnan(ranking.omnibus["p_value"])


def test_a_rankings_posterior_is_near_that_of_a_t_test_on_each_items_mean():
    table = levels(2, datasets=10)
    wrong = table[["old", "new"]].ne(table["truth"], axis=0).groupby(table["id"]).mean()
    expected = stats.ttest_rel(wrong["old"], wrong["new"], alternative="less").pvalue
    ranking = es.rank(es.read_predictions(table), rope=1e-4)
    assert ranking.pairs["p_b_better"].item() == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("grouped", [False, True])
def test_runs_on_the_same_rows_are_clusters_too(grouped):
    random = np.random.default_rng(0)
    y, other = random.integers(2, size=(2, 200))
    X = y[:, None] + random.normal(size=(200, 2))
    models = {"bayes": GaussianNB(), "tree": DecisionTreeClassifier(max_depth=2)}

    def run(X, y):
        groups = np.arange(200) // 2 if grouped else None
        return es.evaluate(models, X, y, groups=groups, strategy=es.KFold(5, repeats=1, halves=0))

    runs = [run(X * scale, y) for scale in (1, 2, 4, 8)]
    alone = es.compare(runs[0]).summary.eval("ci_high - ci_low")
    for results in (runs, dict(zip("abcd", runs, strict=True))):
        ranking = es.rank(results)
        assert shares_rows(ranking)
        assert (ranking.summary.eval("ci_high - ci_low") / alone).between(0.9, 1.2).all()
    assert not shares_rows(es.rank([runs[0], run(X, other)]))
