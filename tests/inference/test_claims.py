"""A result claims no more than was measured, and gives one answer."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evalstats as es
from tests.samples import cancer_run, fold_scores


def findings(result):
    return {finding.code: finding for finding in result.findings}


@pytest.mark.parametrize(("test", "claim"), [("corrected_t", "these_rows"), ("paired_t", None)])
def test_a_narrower_test_never_strengthens_the_claim_and_is_named_beside_the_verdict(test, claim):
    comparison = es.compare(cancer_run(), test=test)
    assert comparison.claim == es.compare(fold_scores(), test=test).claim == claim
    assert findings(comparison)["chosen_test"].in_verdict


@pytest.mark.parametrize("step", [1, -1])
def test_a_mean_over_data_sets_names_all_training_sizes(step):
    random, tables = np.random.default_rng(0), []
    for name, rows in zip("ab", [100, 500][::step], strict=True):
        columns = dict(zip(["truth", "old", "new"], random.integers(2, size=(3, rows)), strict=True))
        tables.append(pd.DataFrame({"dataset": name, "id": range(rows), "fold": np.arange(rows) % 5, **columns}))
    assert "80 to 400 rows" in es.compare(es.read_predictions(pd.concat(tables))).scope.sentence


def test_one_huge_score_makes_no_ties_elsewhere():
    losses = np.linspace(0.1, 0.3, 12)
    table = pd.DataFrame({"dataset": list("abcdefghijkl"), "old": losses + np.arange(1, 13) / 1e4, "new": losses})
    table["diverged"] = np.where(table.index == 3, 1e12, losses + 0.1)
    table.loc[11, "old"] = 1e9
    ranking = es.rank(es.read_scores(table, metric="log_loss"), rope=1e-6)
    pair = ranking.pairs.set_index(["a", "b"]).loc["old", "new"]
    assert pair[["wins", "ties", "losses"]].tolist() == [0, 0, 12]
    assert pair["p_value"] == pytest.approx(stats.wilcoxon(table["old"], table["new"]).pvalue)
    assert (pair["p_improvement"], pair["p_b_better"]) == pytest.approx((0, 1), abs=1e-3)
    assert (ranking.ranks["new"] == 1).all()


@pytest.mark.parametrize(
    ("positives", "risks", "code"),
    [(40, (0.5, 0.05), "below_treat_all"), (2, (0.05, 0.5), "below_treat_none"), (40, (0.5, 0.5), None)],
)
def test_a_net_benefit_below_that_of_no_model_is_reported(positives, risks, code):
    """The best model gives each of the two `risks` to half of the positives."""
    row = np.arange(100)
    truth = (row < positives).astype(int)
    best = np.where(truth, np.where(row % 2, *risks), np.where(row % 2, 0.3, 0.02))
    table = pd.DataFrame({"truth": truth, "best": best, "other": np.where(truth, 0.03, 0.4)})
    results = es.read_predictions(table)
    for result in (
        es.compare(results, metric="net_benefit:0.1"),
        es.gate(results, "best", "other", margin=0.01, metric="net_benefit:0.1"),
    ):
        found = {key: each for key, each in findings(result).items() if key.startswith("below_treat")}
        assert list(found) == ([code] if code else [])
        if code:
            assert found[code].in_verdict
            assert found[code].values["treat_all"] == pytest.approx((positives - (100 - positives) / 9) / 100)
