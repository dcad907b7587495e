"""Joint intervals, contenders and the winner's own interval."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evalstats as es
from evalstats.stats.multiplicity import JointErrors, joint_level, picked_levels


def with_errors(random, errors, rows=1000):
    truth = random.integers(2, size=rows)
    models = {f"m{number}": truth ^ (random.random(rows) < error) for number, error in enumerate(errors)}
    return pd.DataFrame({"truth": truth, **models})


def test_the_joint_level_of_independent_models_is_tukeys():
    critical = stats.studentized_range.isf(0.05, 6, np.inf) / 2**0.5
    assert stats.norm.isf(joint_level(JointErrors.of(np.eye(6)), 15, 0.05) / 2) == pytest.approx(critical, abs=0.02)


def test_the_level_against_one_model_is_dunnetts():
    """Dunnett's (1955) tables for nine treatments and infinite degrees of freedom: 2.69 two-sided."""
    luck = JointErrors.of(np.eye(10))
    assert stats.norm.isf(joint_level(luck, 9, 0.05, baseline=0) / 2) == pytest.approx(2.69, abs=0.025)


def test_a_clear_winner_pays_nothing_and_a_tied_one_pays_bonferronis_price():
    assert picked_levels(None, [0, 30, 40], 0.05) == (0.05, 0.05)
    assert picked_levels(None, [0, 0, 0], 0.05) == pytest.approx((0.05 / 3, 0.05 / 3), rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_contenders_do_not_depend_on_the_order_or_the_metrics_direction(seed):
    table = with_errors(np.random.default_rng(seed), np.linspace(0.1, 0.15, 8))
    plain = es.compare(es.read_predictions(table))
    assert es.compare(es.read_predictions(table.iloc[:, ::-1])).contenders == plain.contenders
    assert es.compare(es.read_predictions(table), metric="accuracy").contenders == plain.contenders


@pytest.mark.parametrize("options", [{}, {"correction": "none"}, {"correction": "bonferroni"}, {"baseline": "m1"}])
def test_contenders_agree_with_the_verdicts(options):
    for seed in range(30):
        table = with_errors(np.random.default_rng(seed), [0.1, 0.125, 0.13, 0.135])
        comparison = es.compare(es.read_predictions(table), **options)
        best = comparison.order[0]
        for a, b, better in comparison.pairs[["a", "b", "better"]].to_numpy():
            if best in (a, b):
                assert ((b if a == best else a) in comparison.contenders) == (better != best)


def test_among_equal_models_the_joint_claims_hold_where_the_plain_ones_fail():
    random, found = np.random.default_rng(1), []
    for _ in range(100):
        comparison = es.compare(es.read_predictions(with_errors(random, [0.15] * 10, rows=400)))
        pairs, best = comparison.pairs, comparison.summary.loc[comparison.order[0]]
        found.append(
            {
                "contender": "m0" in comparison.contenders,
                "joint": ((pairs["joint_low"] <= 0) & (pairs["joint_high"] >= 0)).all(),
                "picked": best["picked_low"] <= 0.15 <= best["picked_high"],
                "plain": ((pairs["ci_low"] <= 0) & (pairs["ci_high"] >= 0)).all(),
            }
        )
    rates = pd.DataFrame(found).mean()
    assert rates[["contender", "joint", "picked"]].min() >= 0.9 and rates["plain"] < 0.6


def test_no_sentence_puts_an_interval_clear_of_zero_beside_not_shown():
    random = np.random.default_rng(0)
    for _ in range(10):
        pairs = es.compare(es.read_predictions(with_errors(random, np.linspace(0.1, 0.14, 6)))).pairs
        undecided = pairs[pairs["better"].isna()]
        assert (undecided["joint_low"] <= 0).all() and (undecided["joint_high"] >= 0).all()
        assert (pairs["joint_low"] <= pairs["ci_low"]).all()


def test_a_lead_that_does_not_matter_is_not_called_better():
    table = with_errors(np.random.default_rng(0), [0.1, 0.105], rows=100_000)
    comparison = es.compare(es.read_predictions(table), rope=0.02)
    assert comparison.pairs["better"][0] == "m0"
    assert comparison.pairs["equivalent"].all()
