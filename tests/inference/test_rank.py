import json

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.samples import cancer, cancer_run, dataset_table, findings, fold_scores, learners, ranked, refused


def test_subtraction_noise_does_not_split_ties():
    a = [0.71, 0.82, 0.93, 0.64, 0.55, 0.86, 0.77, 0.68, 0.99, 0.60]
    b = [0.70, 0.81, 0.94, 0.62, 0.53, 0.88, 0.74, 0.65, 0.98, 0.56]
    pair = ranked(pd.DataFrame({"dataset": list("klmnopqrst"), "a": a, "b": b})).pairs.iloc[0]
    assert pair[["wins", "ties", "losses", "p_value"]].tolist() == [8, 0, 2, pytest.approx(0.0625)]


@pytest.mark.parametrize(("models", "needed"), [("ab", 6), ("abcd", 8)])
def test_too_few_data_sets_are_told_how_many_it_takes(models, needed):
    few, enough = (ranked(dataset_table(models, count, gap=0.1)) for count in (needed - 1, needed))
    assert few.pairs["better"].isna().all() and findings(few)["too_few_datasets"].values["needed"] == needed
    assert enough.pairs["better"].notna().all() and not enough.notes


def test_perfect_agreement_and_perfect_ties_are_strict_json():
    sweep, tied = ranked(dataset_table(gap=0.1)), ranked(dataset_table("a").assign(b=lambda table: table["a"]))
    assert json.loads(json.dumps(sweep.to_dict(), allow_nan=False))["omnibus"]["f_p_value"] == 0
    assert sweep.groups == [["a"], ["b"], ["c"], ["d"]]
    assert (tied.omnibus["p_value"], tied.pairs["p_value"][0], tied.groups) == (1, 1, [["a", "b"]])


def test_data_sets_that_a_model_lacks_are_named_and_left_out_of_the_mean_ranks():
    long = dataset_table().melt("dataset", var_name="model", value_name="accuracy")
    ranking = ranked(long.query("not (model == 'b' and dataset == 'set003')"))
    assert (len(ranking.scores), len(ranking.ranked_on)) == (20, 19)
    assert "set003" in str(ranking)


def test_the_winner_is_the_side_that_the_test_leans_to_whatever_the_mean():
    gains = np.append(np.linspace(0.001, 0.01, 19), -0.3)
    pair = ranked(pd.DataFrame({"dataset": range(20), "a": 0.6 + gains, "b": 0.6})).pairs.iloc[0]
    assert pair["difference"] < 0 and pair["better"] == "a"


def test_runs_rank_by_name_and_mark_wins_against_the_baseline():
    runs = {f"{rows} rows": es.evaluate(learners(), *cancer(rows), strategy=es.KFold(5)) for rows in (100, 300, 569)}
    ranking = es.rank(runs, baseline="stump")
    assert ranking.scores.loc["300 rows"].tolist() == pytest.approx(runs["300 rows"].errors().mean().tolist())
    assert set(ranking.pairs["b"]) == {"stump"}
    for name, run in runs.items():
        pairs = es.compare(run, baseline="stump", correction="none").pairs
        assert (ranking.marks.loc[name] == 1).tolist() == (pairs["better"] == pairs["a"]).tolist()


def test_a_rope_finds_practical_equivalence():
    ranking = ranked(dataset_table("ab", gap=0), rope=0.05)
    assert ranking.pairs["p_equivalent"][0] > 0.99 and ranking.pairs["equivalent"][0]


def test_ranking_needs_two_models_and_two_data_sets():
    with refused("too_few_models"):
        ranked(dataset_table("a"))
    for results in (es.read_scores(dataset_table(datasets=1), metric="accuracy"), fold_scores(), [cancer_run()]):
        with refused("too_few_datasets") as caught:
            es.rank(results)
        assert caught.value.offers == ({"command": "compare"},)
