"""What a ranking's report says, and a list's."""

import pytest

import evalstats as es
from tests.reporting.contents import blocks, figures, verdict
from tests.reporting.contents import table as table_of
from tests.reporting.studies import predictions, seeded_scores
from tests.samples import FOREST, KNN, cancer_run, dataset_table, fold_scores, ranked


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_each_data_set_has_its_mean_and_deviation_over_the_named_seeds():
    scores = seeded_scores()
    table = table_of(es.rank(scores), "datasets")
    own = 100 * scores.table().values.loc["set 0", "ours"]
    assert texts(table)[0][:2] == ["set 0", f"{own.mean():.2f} ± {own.std(ddof=1):.2f}"]
    assert "standard deviation over 5 training seeds" in table.caption


def test_the_data_sets_are_described_where_something_is_known_of_them():
    assert texts(table_of([es.rank({"a": cancer_run(), "b": cancer_run()})], "data"))[0] == ["a", "200", "8", "2"]
    assert table_of([ranked()], "data") is None


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_the_probability_of_improvement_is_the_first_named_models(order):
    scores = dataset_table("ab", gap=0.01)
    a, b, wins = texts(table_of([ranked(scores[[*order, "dataset"]])], "improvement"))[0]
    assert (a, b) == ("a", "b") and wins.startswith(f"{100 * (scores['a'] > scores['b']).mean():.0f} (")


@pytest.mark.parametrize("metric", ["accuracy", "error"])
def test_the_profile_draws_the_share_of_runs_that_do_better(metric):
    scores = dataset_table("ab")
    ranking = es.rank(es.read_scores(scores, metric=metric))
    thresholds, shares = es.plots.performance_profile(ranking).lines[0].get_data()
    own = 100 * scores[ranking.order[0]]
    better = own > thresholds[20] if metric == "accuracy" else own < thresholds[20]
    assert shares[20] == pytest.approx(100 * better.mean())


def test_the_ruler_is_labelled_and_fits_even_where_it_is_longer_than_the_axis():
    ranking = ranked(dataset_table(datasets=2), test="nemenyi")
    ax = es.plots.critical_difference(ranking)
    assert f"Critical difference (CD) = {ranking.critical_difference:.2f}" in [text.get_text() for text in ax.texts]
    assert ax.get_xlim()[1] > 1 + ranking.critical_difference > 4


def test_a_small_but_steady_lead_is_called_equivalent_and_not_better():
    found = verdict(ranked(dataset_table("a").assign(b=lambda table: table["a"] - 0.002), rope=0.01))
    assert "practically equivalent" in found.headline and "better" not in found.headline
    assert any("the likeliest outcome on a new data set" in line for line in found.lines)


def test_identical_scores_get_no_posterior_figure():
    assert "simplex" not in figures(ranked(dataset_table("a").assign(b=lambda table: table["a"]), rope=0.01))


def test_a_list_opens_with_one_table_whose_rows_name_its_parts():
    results = predictions()
    comparisons = [es.compare(results, metric=metric) for metric in ("error", "roc_auc")]
    table, *others = blocks(comparisons)
    assert [row[:2] for row in texts(table)] == [["Error", "error (%)"], ["ROC AUC", "ROC AUC"]]
    assert texts(table)[0][2].startswith(f"{100 * comparisons[0].summary.loc['new', 'mean']:.1f} (")
    assert "McNemar" in table.caption and "DeLong" in table.caption
    assert [block.text for block in others if getattr(block, "part", False)] == ["Error", "ROC AUC"]


def test_many_models_stay_in_one_table_and_alike_results_are_numbered():
    comparison = es.compare(fold_scores({name: [FOREST, KNN][number % 2] for number, name in enumerate("abcdef")}))
    rows = texts(table_of([comparison, comparison], "summary"))
    assert len(rows) == 12 and [row[0] for row in rows if row[0]] == ["Result 1", "Result 2"]


def test_a_list_of_gates_opens_with_their_outcomes():
    decisions = [es.gate(predictions(), *models, margin=0.01) for models in (("new", "old"), ("old", "new"))]
    assert [row[:2] for row in texts(table_of(decisions, "summary"))] == [
        ["Gate of new", "pass"],
        ["Gate of old", "fail"],
    ]
