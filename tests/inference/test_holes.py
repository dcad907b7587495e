"""Rankings in which a model failed on a data set, or was not run on it."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evalstats as es


def table(datasets=12, seed=0):
    random = np.random.default_rng(seed)
    level = random.uniform(0.6, 0.8, datasets)
    scores = {
        name: (level + gain + random.normal(0, 0.01, datasets)) for gain, name in ((0, "a"), (0.02, "b"), (0.05, "c"))
    }
    return pd.DataFrame(scores, pd.Index([f"set{n:02}" for n in range(datasets)], name="dataset")).round(6)


def with_cells(scores, cells):
    scores = scores.astype(object)
    for (row, model), text in cells.items():
        scores.loc[f"set{row:02}", model] = text
    return scores


def ranked(scores, metric="accuracy", **options):
    return es.rank(es.read_scores(scores.reset_index(), metric=metric), **options)


def finding(result, code):
    (found,) = (each for each in result.findings if each.code == code)
    return found


@pytest.mark.parametrize("text", ["OOM", "timeout", "failed", "did not converge", "OOM (32 GB)", "✗"])
@pytest.mark.parametrize("metric", ["accuracy", "error"])
def test_a_failure_ranks_last_as_the_worst_score_would(text, metric):
    cells = [(1, "c"), (4, "c"), (7, "a")]
    ranking = ranked(with_cells(table(), dict.fromkeys(cells, text)), metric)
    worst = with_cells(table(), dict.fromkeys(cells, -5.0 if metric == "accuracy" else 5.0)).astype(float)
    assert ranking.ranks.equals(worst.rank(axis=1, ascending=metric == "error"))
    assert ranking.omnibus["p_value"] == pytest.approx(stats.friedmanchisquare(*worst.T.to_numpy()).pvalue)
    for pair in ranking.pairs.itertuples():
        expected = stats.wilcoxon((worst[pair.a] - worst[pair.b]).clip(-1, 1), method=stats.PermutationMethod())
        assert pair.p_value == pytest.approx(expected.pvalue)
    assert ranking.failures.loc["set01", "c"] == text and not ranking.gaps.any(axis=None)
    assert ranking.summary["mean"].dropna().to_dict() == pytest.approx({"b": table()["b"].mean()})
    assert finding(ranking, "failed_results").values["models"] == {"a": ["set07"], "c": ["set01", "set04"]}


@pytest.mark.parametrize("text", ["0.8x", "O.85", "0..85", "0.8.5", "8S", "about 0.8", "a long remark " * 4])
def test_a_mistyped_number_is_an_error(text):
    with pytest.raises(es.EvalstatsError) as error:
        ranked(with_cells(table(), {(3, "b"): text}))
    assert error.value.code == "not_a_number"


def test_failing_never_improves_a_rank_or_a_record():
    random = np.random.default_rng(1)
    for seed in range(8):
        rows = random.choice(12, random.integers(1, 11), replace=False)
        before = ranked(table(seed=seed), baseline="b")
        after = ranked(with_cells(table(seed=seed), {(row, "c"): "OOM" for row in rows}), baseline="b")
        assert after.summary.loc["c", "mean_rank"] >= before.summary.loc["c", "mean_rank"]
        assert after.pairs["losses"].iloc[1] >= len(rows)


@pytest.mark.parametrize("mark", [None, "-", "–", "NA", "n/a", "N.A."])
def test_each_pair_is_tested_on_the_data_sets_that_both_have(mark):
    scores = with_cells(table(), {(row, "abc"[row % 3]): mark for row in range(9)})
    ranking = ranked(scores, rope=0.01)
    assert len(ranking.scores) == 12 and ranking.gaps.sum().tolist() == [3, 3, 3]
    assert ranking.ranked_on == finding(ranking, "not_run").values["ranked_on"] == ["set09", "set10", "set11"]
    assert ranking.summary["mean"].to_dict() == pytest.approx(table().tail(3).mean().to_dict())
    columns = ["difference", "wins", "losses", "p_value", "p_improvement", "improvement_low", "p_equivalent"]
    for _, pair in ranking.pairs.iterrows():
        both = table()[[pair["a"], pair["b"]]].mask(ranking.gaps).dropna()
        assert len(both) == 6
        assert pair["p_value"] == pytest.approx(stats.wilcoxon(*both.T.to_numpy()).pvalue)
        assert pair[columns].tolist() == pytest.approx(ranked(both, rope=0.01).pairs.loc[0, columns].tolist())


def test_nemenyi_rests_on_the_data_sets_without_gaps():
    ranking = ranked(with_cells(table(), {(0, "a"): None}), test="nemenyi")
    assert ranking.pairs["p_value"].equals(ranked(table().tail(11), test="nemenyi").pairs["p_value"])


def test_a_model_with_too_few_data_sets_can_be_left_out():
    with pytest.raises(es.EvalstatsError) as error:
        ranked(with_cells(table(), {(row, "b"): None for row in range(11)}))
    assert error.value.offers == ({"models": ["a", "c"]},)


@pytest.mark.parametrize("key", ["fold", "seed"])
def test_a_failure_in_one_split_is_a_failure_on_the_data_set(key):
    long = pd.concat({n: table(seed=n) for n in range(5)}, names=[key]).reset_index()
    long = long.melt([key, "dataset"], var_name="model", value_name="accuracy").astype({"accuracy": object})
    on = lambda dataset, model: (long["dataset"] == dataset) & (long["model"] == model)  # noqa: E731
    long.loc[on("set02", "c") & (long[key] == 1), "accuracy"] = "timeout"
    long = long[~(on("set02", "c") & (long[key] > 1) | on("set05", "a"))]
    ranking = es.rank(es.read_scores(long), baseline="a")
    assert ranking.ranks.loc["set02", "c"] == 3 and ranking.gaps.loc["set05", "a"]
    assert np.isnan(ranking.marks.loc["set02", "c"]) and ranking.marks.loc["set05"].isna().all()
    assert ranking.summary.loc["b", "ci_low"] < ranking.summary.loc["b", "mean"]


def test_a_failure_among_the_folds_of_one_data_set_is_an_error():
    with pytest.raises(es.EvalstatsError) as error:
        es.read_scores({"a": [0.8, 0.7, 0.9], "b": [0.8, "OOM", 0.7]}, metric="accuracy", folds=3)
    assert error.value.code == "not_a_number"


def test_a_table_from_a_paper_with_mostly_failures():
    printed = table().map(lambda score: f"{100 * score:.1f} ± 0.3")
    printed = with_cells(printed, {(row, "c"): "OOM" for row in range(8)} | {(0, "a"): "OOT", (9, "b"): "–"})
    for layout in (printed, printed.T.rename_axis("model")):
        ranking = ranked(layout)
        assert ranking.failures.count().to_dict() == {"a": 1, "b": 0, "c": 8}
        assert ranking.ranks.loc["set00"].tolist() == [2.5, 1, 2.5]


@pytest.mark.parametrize("suffix", ["html", "md", "tex", "json"])
def test_reports_print_a_failure_as_written(suffix, tmp_path):
    cells = {(1, "a"): "OOM<b>", (2, "b"): "diverged", (3, "c"): "diverged", (4, "c"): None}
    ranking = ranked(with_cells(table(), cells), rope=0.01, baseline="a")
    es.report(ranking, tmp_path / f"report.{suffix}")
    text = "".join(path.read_text() for path in tmp_path.rglob(f"*.{suffix}"))
    assert "diverged" in text and ("OOM<b>" in text) == (suffix == "json")
    if suffix == "json":
        assert json.loads(text)["input"]["left_out"] == {"set04": ["c"]}
