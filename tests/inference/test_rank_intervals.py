import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

import evalstats as es
from tests.inference.test_seeds_tasks_and_time import SEEDS, TASKS, predictions


def seeded(tasks=6, seeds=5):
    random = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([[f"t{task}" for task in range(tasks)], range(seeds)], names=["dataset", "seed"])
    level = np.repeat(random.uniform(0.6, 0.85, tasks), seeds)
    gains = {"a": 0.05, "b": 0.001, "c": 0}
    scores = {model: level + gain + random.normal(0, 0.01, len(index)) for model, gain in gains.items()}
    return pd.DataFrame(scores, index).reset_index()


def ranked(table, metric="accuracy", **options):
    return es.rank(es.read_scores(table, metric=metric), **options)


def test_seeds_give_intervals_for_these_data_sets():
    table = seeded()
    ranking = ranked(table)
    expected = stats.ttest_1samp(table.groupby("seed")["a"].mean(), 0).confidence_interval()
    assert tuple(ranking.summary.loc["a", ["ci_low", "ci_high"]]) == pytest.approx(expected)
    assert ranking.summary[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 1], [2, 3], [2, 3]]
    assert ranking.spread["b"].to_numpy() == pytest.approx(table.groupby("dataset")["b"].std())
    assert ranking.datasets["seeds"].tolist() == [5] * 6


def test_one_score_each_gives_intervals_over_data_sets():
    table = seeded(seeds=1).drop(columns="seed")
    ranking = ranked(table)
    expected = stats.ttest_1samp(table["a"], 0).confidence_interval()
    assert tuple(ranking.summary.loc["a", ["ci_low", "ci_high"]]) == pytest.approx(expected)
    assert ranking.interval_scope == "the sampling of data sets"


def test_the_chance_of_improvement_is_mann_and_whitneys_averaged_over_data_sets():
    table = seeded().round(2)
    expected = np.mean([stats.mannwhitneyu(own["b"], own["c"]).statistic / 25 for _, own in table.groupby("dataset")])
    pair = ranked(table).pairs.set_index(["a", "b"]).loc["b", "c"]
    assert pair["improvement_low"] < pair["p_improvement"] == pytest.approx(expected)


def test_error_and_a_shuffled_table_give_the_same_intervals():
    table = seeded()
    errors = table.assign(**{model: 1 - table[model] for model in "abc"}).sample(frac=1, random_state=0)
    one, other = ranked(table), ranked(errors, "error")
    assert other.summary["ci_low"].to_numpy() == pytest.approx(1 - one.summary["ci_high"])
    assert other.pairs["improvement_low"].to_numpy() == pytest.approx(one.pairs["improvement_low"])
    line = other.profile.iloc[20]
    assert line["share"] == pytest.approx((errors["a"] < line["threshold"]).mean())


@pytest.mark.parametrize("design", [{}, {"seeds": SEEDS}, {"folds": 5}])
def test_predictions_are_ranked_with_the_intervals_that_compare_gives(design):
    results = predictions(dataset=TASKS, **design)
    ranking, columns = es.rank(results, baseline="old"), ["mean", "ci_low", "ci_high"]
    assert ranking.summary[columns].to_numpy() == pytest.approx(es.compare(results).summary.loc[ranking.order, columns])
    assert ranking.datasets["rows"].tolist() == [100, 200, 300]
    assert ranking.marks.shape == (3, 1)


def test_an_undecided_pair_says_what_it_could_have_found():
    ranking = ranked(seeded(20).drop(columns="a").assign(b=lambda table: table["b"] - 0.001))
    spread = (ranking.scores["b"] - ranking.scores["c"]).std()
    by_t_test = TTestPower().solve_power(nobs=20, alpha=0.05, power=0.8) * spread
    assert ranking.pairs["detectable"].item() == pytest.approx(by_t_test, rel=0.04)
    assert "detectable" in {finding.code for finding in ranking.findings}


@pytest.mark.parametrize(("tasks", "equivalent"), [(2, False), (7, False), (8, True)])
def test_few_data_sets_show_no_equivalence(tasks, equivalent):
    ranking = ranked(seeded(tasks).drop(columns="a"), rope=0.03)
    assert ranking.pairs["p_equivalent"].item() > 0.99
    assert ranking.pairs["equivalent"].item() == equivalent
    assert ("too_few_for_equivalence" in {finding.code for finding in ranking.findings}) != equivalent
