import json

import numpy as np
import pandas as pd
import pytest
from mlxtend.evaluate import combined_ftest_5x2cv, paired_ttest_5x2cv
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import TimeSeriesSplit, train_test_split

import evalstats as es
from tests.samples import (
    FOREST,
    KNN,
    cancer,
    cancer_run,
    disagreeing,
    findings,
    fold_scores,
    learners,
    noisy_labels,
    noisy_scores,
    refused,
)  # fmt: skip


def first_pair(results, **options):
    return es.compare(results, **options).pairs.iloc[0]


def test_the_corrected_t_of_a_table():
    pair = first_pair(fold_scores())
    columns = ["difference", "statistic", "p_value", "ci_low", "ci_high", "p_paired_t"]
    assert pair[columns].tolist() == pytest.approx(
        [0.027, 2.856058, 0.0189015, 0.005614, 0.048386, 0.0024853], abs=1e-6
    )
    assert pair["better"] == "forest"


@pytest.mark.parametrize(
    ("strategy", "metric", "test"),
    [
        (None, "error", "half_sample_t"),
        (None, "roc_auc", "half_sample_t"),
        (es.KFold(5), "error", "guarded_t"),
        (es.LeaveOneOut(), "f1", "guarded_t"),
        (es.Bootstrap(10), "error", "guarded_t"),
        (es.Holdout(), "accuracy", "mcnemar"),
        (es.Holdout(), "roc_auc", "delong"),
        (es.Holdout(), "f1", "paired_bootstrap"),
        (es.Resubstitution(), "error", None),
    ],
)
def test_the_design_and_the_metric_pick_the_test(strategy, metric, test):
    comparison = es.compare(cancer_run(strategy), metric=metric)
    assert comparison.test == test
    assert comparison.pairs[["a", "b"]].to_numpy().tolist() == [["lda", "bayes"], ["lda", "stump"], ["bayes", "stump"]]
    assert json.loads(json.dumps(comparison.to_dict(), allow_nan=False))["test"] == test
    if test is None:
        assert comparison.pairs["p_value"].isna().all() and comparison.summary["ci_low"].isna().all()
    else:
        assert comparison.summary.eval("ci_low < mean < ci_high").all()


def test_a_test_that_does_not_fit_names_those_that_do():
    with refused("unsuitable_test") as caught:
        es.compare(cancer_run(), test="mcnemar")
    assert caught.value.offers == ({"test": "half_sample_t"},)
    assert all(name in caught.value.message for name in ("guarded_t", "corrected_t", "paired_t"))


def test_the_guarded_t_follows_its_documented_formula():
    run = cancer_run()
    rows = run.predictions()
    losses = (rows["lda"] != rows["truth"]).astype(int) - (rows["stump"] != rows["truth"])
    folds = losses.groupby(rows["iteration"]).mean()
    squares = ((losses - folds.mean()).groupby(rows["row"]).sum() / (len(rows) - 1)) ** 2
    df = min(199, 2 * squares.sum() ** 2 / ((squares - squares.mean()) ** 2).sum())
    residuals = (losses - losses.groupby(rows["row"]).transform("mean")) * (5 / 4) ** 0.5 * 1000 / 999
    noise = (residuals**2).mean() / 40 * (1 + 2 * (2 / 24) ** 0.5)
    excess = (residuals.groupby(rows["iteration"]).mean() ** 2).mean() - noise
    variance = 1.3 * squares.sum() + max(0.3 * 0.25**0.5 * folds.var(), excess / 0.25) + 1 / 200**2
    reaches = stats.t.ppf(0.975, df) * variance**0.5, stats.t.ppf(0.975, 24) * (folds.var() * (1 / 25 + 0.25)) ** 0.5
    pair = first_pair(run, baseline="stump", test="guarded_t")
    assert (pair["ci_low"], pair["ci_high"]) == pytest.approx(
        (folds.mean() - max(reaches), folds.mean() + max(reaches))
    )


@pytest.mark.parametrize("metric", ["error", "f1", "roc_auc", "log_loss"])
@pytest.mark.parametrize("strategy", [es.KFold(5, repeats=5), es.LeaveOneOut(), es.Bootstrap(10)], ids=repr)
def test_a_guarded_verdict_also_holds_under_the_corrected_t_and_agrees_with_its_posterior(strategy, metric):
    guarded, corrected = (
        es.compare(cancer_run(strategy), metric=metric, test=test, rope=0).pairs for test in ("auto", "corrected_t")
    )
    assert (guarded["p_value"] >= corrected["p_value"]).all()
    assert (guarded["ci_low"] <= corrected["ci_low"]).all() and (guarded["ci_high"] >= corrected["ci_high"]).all()
    assert guarded["p_corrected_t"].equals(corrected["p_value"])
    assert 2 * guarded[["p_a_better", "p_b_better"]].min(axis=1).to_numpy() == pytest.approx(guarded["p_value"])


@pytest.mark.parametrize("metric", ["error", "f1", "roc_auc", "log_loss"])
def test_the_half_sample_test_agrees_with_its_posterior(metric):
    """Unlike the guarded test, it does not include the corrected t-test, and can be narrower."""
    pairs, corrected = (
        es.compare(cancer_run(), metric=metric, test=test, rope=0).pairs for test in ("half_sample_t", "corrected_t")
    )
    assert pairs["p_corrected_t"].equals(corrected["p_value"])
    assert 2 * pairs[["p_a_better", "p_b_better"]].min(axis=1).to_numpy() == pytest.approx(pairs["p_value"])


def widths(strategy, metric):
    test = "paired_bootstrap" if isinstance(strategy, es.Holdout) else "auto"
    return es.compare(cancer_run(strategy), metric=metric, test=test).pairs.eval("ci_high - ci_low").to_numpy()


@pytest.mark.parametrize("strategy", [None, es.Holdout(), es.LeaveOneOut()], ids=repr)
def test_a_custom_metric_gets_about_the_interval_of_the_built_in_one(strategy):
    assert widths(
        strategy, es.Metric("mine", lambda t, s: 2 * (t & s).sum() / (t.sum() + s.sum()), True)
    ) == pytest.approx(widths(strategy, "f1"))
    squares = es.Metric("mine", lambda truth, scores: np.mean((truth - scores) ** 2), False, needs="probabilities")
    assert widths(strategy, squares) == pytest.approx(widths(strategy, "brier"), rel=0.25)


def test_a_custom_metrics_units_do_not_change_its_interval_and_its_faults_are_named():
    def percent_wrong(truth, said):
        return 100 * np.mean(truth != said)

    assert widths(None, es.Metric("mine", percent_wrong, False)) == pytest.approx(100 * widths(None, "error"))
    with pytest.raises(es.EvalstatsError, match="outside its bounds"):
        widths(None, es.Metric("mine", percent_wrong, False, bounds=(0, 1)))
    with pytest.raises(es.EvalstatsError, match="not a finite number"):
        widths(None, es.Metric("mine", lambda truth, said: np.nan, False))


def test_a_custom_metric_of_many_classes_serves_good_and_poor_models_alike():
    predictions = es.read_predictions(noisy_labels(1500, classes=20, errors=(0.02, 0.9)))
    own = es.Metric("mine", lambda truth, said: np.mean(truth != said), False)
    custom, built_in = (first_pair(predictions, metric=metric) for metric in (own, "error"))
    assert custom["ci_high"] - custom["ci_low"] == pytest.approx(built_in["ci_high"] - built_in["ci_low"], rel=0.2)


def test_a_total_cost_has_the_interval_of_the_mean_cost_times_the_rows():
    def cost(summary):
        return es.Metric("cost", lambda truth, said: summary((truth != said) * (1 + 4 * truth)), False)

    assert widths(None, cost(np.sum)) == pytest.approx(40 * widths(None, cost(np.mean)), rel=0.02)


def test_a_learner_that_swings_with_its_training_rows_gets_the_jackknifes_variance():
    class Swinging:
        """Its threshold is forty times its training mean, so training alone sets its error."""

        def fit(self, X, y):
            self.threshold = 40 * X[:, 1].mean()

        def predict(self, X):
            return (X[:, 0] > self.threshold).astype(int)

    def own(seed):
        random = np.random.default_rng(seed)
        y = np.arange(4000) % 2
        X = random.normal(size=(4000, 2)) + np.outer(y, [2, 0])
        return es.compare(es.evaluate({"swinging": Swinging()}, X, y)).summary.iloc[0]

    samples = pd.DataFrame(map(own, range(30)))
    assert samples.eval("ci_high - ci_low").mean() / (2 * 1.96 * samples["mean"].std()) == pytest.approx(1, abs=0.35)


def test_copies_of_a_row_in_one_group_add_no_certainty():
    table = noisy_labels(200)
    copies = pd.concat([table] * 10).rename_axis("patient").reset_index()
    grouped = first_pair(es.read_predictions(copies, groups="patient"))
    plain = first_pair(es.read_predictions(table), test="paired_bootstrap")
    assert grouped["ci_high"] - grouped["ci_low"] == pytest.approx(plain["ci_high"] - plain["ci_low"], rel=0.06)


def test_a_model_that_wins_in_each_of_a_few_large_groups_is_better():
    table = noisy_labels(5000, errors=(0.3, 0.1)).assign(site=np.arange(5000) % 10)
    assert first_pair(es.read_predictions(table, groups="site"))["better"] == "new"


def test_a_positive_class_is_asked_for_and_can_be_named_later():
    X, y = cancer()
    run = es.evaluate(learners(), X, np.array(["bad", "good"])[y])
    own = es.Metric("own", lambda truth, scores: roc_auc_score(truth == "bad", scores), True, needs="scores")
    for metric, same in (("f1", "f1"), (own, "roc_auc")):
        with pytest.raises(es.EvalstatsError, match="positive="):
            es.compare(run, metric=metric)
        expected = es.compare(cancer_run(), metric=same, positive=0).summary["mean"]
        assert es.compare(run, metric=metric, positive="bad").summary["mean"].tolist() == pytest.approx(
            expected.tolist()
        )


def test_five_by_two_tests_equal_mlxtend():
    X, y = cancer()
    random, splits = np.random.RandomState(1), []
    for _ in range(5):  # the halves that mlxtend draws
        halves = train_test_split(np.arange(len(y)), test_size=0.5, random_state=random.randint(0, 32767))
        splits += [halves, halves[::-1]]
    models = {name: learners()[name] for name in ("lda", "bayes")}
    run = es.evaluate(models, X, y, strategy=splits, metrics="accuracy")
    for test, theirs in (("5x2cv_t", paired_ttest_5x2cv), ("5x2cv_f", combined_ftest_5x2cv)):
        pair = first_pair(run, test=test)
        assert (pair["statistic"], pair["p_value"]) == pytest.approx(theirs(*models.values(), X, y, random_seed=1))


def test_the_632_estimates_follow_the_papers_steps():
    (X, y), run = cancer(), cancer_run(es.Bootstrap(10))
    rows = run.predictions()
    out_of_bag = (rows["bayes"] != rows["truth"]).groupby(rows["row"]).mean().mean()
    said = learners()["bayes"].fit(X, y).predict(X)
    apparent, chance = np.mean(said != y), np.mean(said[:, None] != y)
    weight = 0.632 / (1 - 0.368 * max(out_of_bag - apparent, 0) / (chance - apparent))
    expected = [0.368 * apparent + 0.632 * out_of_bag, (1 - weight) * apparent + weight * out_of_bag]
    assert es.compare(run).summary.loc["bayes", ["point632", "point632_plus"]].tolist() == pytest.approx(expected)


def test_mcnemar_labels_its_counts():
    comparison = es.compare(es.read_predictions(disagreeing(11, 1, 40, both_wrong=1)))
    pair = comparison.pairs.iloc[0]
    assert comparison.summary["mean"].tolist() == pytest.approx([0.30, 0.05])
    assert (pair["only_a_wrong"], pair["only_b_wrong"], pair["better"]) == (11, 1, "new")
    assert pair["p_value"] == pytest.approx(0.00634766)


@pytest.mark.parametrize(
    ("table", "metric", "function"),
    [
        (noisy_labels(400)[["truth", "old", "new"]], "f1_macro", lambda *pair: f1_score(*pair, average="macro")),
        (noisy_scores(1500), "roc_auc", roc_auc_score),
    ],
    ids=["resampled", "large-sample form"],
)
def test_the_paired_bootstrap_agrees_with_scipy(table, metric, function):
    theirs = stats.bootstrap(
        table.to_numpy().T,
        lambda truth, old, new: function(truth, old) - function(truth, new),
        paired=True, vectorized=False, n_resamples=300, method="percentile", rng=0,
    )  # fmt: skip
    pair = first_pair(es.read_predictions(table), metric=metric, test="paired_bootstrap")
    assert pair["ci_high"] - pair["ci_low"] == pytest.approx(2 * 1.96 * theirs.standard_error, rel=0.12)


def test_seeds_take_welch_unless_they_are_said_to_be_paired():
    table = pd.DataFrame({"seed": range(10), "forest": FOREST, "knn": KNN})
    for paired, test, theirs in [
        (False, "welch_t", stats.ttest_ind(FOREST, KNN, equal_var=False)),
        (True, "paired_t", stats.ttest_rel(FOREST, KNN)),
    ]:
        comparison = es.compare(es.read_scores(table, metric="accuracy", paired_seeds=paired))
        assert (comparison.test, comparison.pairs["p_value"][0]) == (test, pytest.approx(theirs.pvalue))
        assert "seeds_only" in findings(comparison)


def test_scores_with_no_design_or_several_data_sets_ask_for_what_is_missing():
    with refused("no_design") as caught:
        es.compare(es.read_scores({"forest": FOREST, "knn": KNN}, metric="accuracy"))
    assert caught.value.offers == ({"folds": 10}, {"folds": 5}, {"test_size": 0.2}, {"paired_seeds": True})
    table = pd.DataFrame({"dataset": list("aaaaabbbbb"), "fold": [*range(5)] * 2, "forest": FOREST, "knn": KNN})
    with refused("several_datasets") as caught:
        es.compare(es.read_scores(table, metric="accuracy"))
    assert caught.value.offers == ({"command": "rank"}, {"dataset": "a"}, {"dataset": "b"})


def test_very_many_models_are_tested_against_the_best_with_all_pairs_counted():
    values = np.random.default_rng(0).uniform(0.6, 0.7, (301, 10))
    values[5] += 0.2
    comparison = es.compare(fold_scores({f"m{number}": list(row) for number, row in enumerate(values)}))
    assert set(comparison.pairs["b"]) == {"m5"}
    assert comparison.pairs["p_adjusted"].tolist() == pytest.approx(np.minimum(comparison.pairs["p_value"] * 45150, 1))
    assert comparison.order[0] == "m5"


def test_models_within_the_rope_are_practically_equivalent():
    comparison = es.compare(fold_scores(), rope=0.06)
    assert comparison.pairs["equivalent"][0]
    assert comparison.pairs["equivalent"].all()


@pytest.mark.parametrize(
    "options",
    [{"alpha": 5}, {"baseline": "tree"}, {"correction": "tukey"}, {"rope": 1}, {"rope": -0.1}, {"metric": "f1"}],
)
def test_bad_arguments_are_refused(options):
    with pytest.raises(es.EvalstatsError):
        es.compare(fold_scores(), **options)


class TestDegenerateCases:
    def test_models_that_never_disagree_have_bounds_that_shrink_with_the_rows(self):
        twins = {"a": learners()["lda"], "b": learners()["lda"]}
        few, many = (first_pair(es.evaluate(twins, *cancer(rows))) for rows in (100, 400))
        assert few["p_value"] == many["p_value"] == 1
        assert few["ci_high"] > 3 * many["ci_high"] > 0

    def test_identical_scores(self):
        comparison = es.compare(fold_scores({"a": FOREST, "b": FOREST}))
        assert comparison.pairs.loc[0, ["p_value", "ci_low", "ci_high"]].tolist() == [1, 0, 0]
        assert "identical_scores" in findings(comparison)

    def test_a_constant_difference_has_no_p_value_and_no_winner(self):
        comparison = es.compare(fold_scores({"a": FOREST, "b": np.round(np.array(FOREST) - 0.02, 2)}))
        assert comparison.pairs.loc[0, ["p_value", "ci_low", "ci_high", "better"]].isna().all()
        assert "constant_difference" in findings(comparison)

    @pytest.mark.parametrize("metric", ["error", "f1", "roc_auc"])
    @pytest.mark.parametrize("strategy", [None, es.Holdout()], ids=repr)
    def test_a_flawless_model_has_an_interval(self, strategy, metric):
        y = np.arange(90) % 2
        run = es.evaluate({"stump": learners()["stump"]}, y[:, None], y, strategy=strategy)
        own = es.compare(run, metric=metric).summary.iloc[0]
        assert own["mean"] in (0, 1)
        assert 0.02 < own["ci_high"] - own["ci_low"] < 0.4

    def test_a_fold_without_the_rare_class_is_left_out_for_all(self):
        X, y = cancer()[0], (np.arange(200) < 3).astype(int)
        run = es.evaluate(learners(), X, y, strategy=es.KFold(5), metrics="roc_auc")
        comparison = es.compare(run)
        assert run.scores().isna().sum().tolist() == [2, 2, 2]
        assert comparison.summary["mean"].tolist() == pytest.approx(run.scores().mean().tolist())
        assert len(findings(comparison)["undefined_iterations"].values["iterations"]) == 2

    def test_predicting_no_positives_scores_zero_with_a_note(self):
        never = DummyClassifier(strategy="constant", constant=0)
        comparison = es.compare(es.evaluate({"never": never}, *cancer(), metrics="precision"))
        assert comparison.summary["mean"].tolist() == [0]
        assert findings(comparison)["unpredicted_class"].values["model"] == "never"

    def test_a_custom_metric_cannot_drop_a_fold_for_what_a_model_did(self):
        picky = es.Metric("picky", lambda truth, said: 1 if (truth == said).all() else np.nan, higher_is_better=True)
        with pytest.raises(es.EvalstatsError, match="'lda' in iteration"):
            es.compare(cancer_run(), metric=picky)

    def test_an_auc_below_chance_is_not_flipped(self):
        table = noisy_scores().assign(old=lambda table: 1 - table["old"])
        expected = roc_auc_score(table["truth"], table["old"])
        assert es.compare(es.read_predictions(table)).summary.loc["old", "mean"] == pytest.approx(expected)
        assert expected < 0.5

    def test_leave_one_out_pools_and_says_so(self):
        run = cancer_run(es.LeaveOneOut())
        comparison, rows = es.compare(run, metric="f1"), run.predictions()
        assert comparison.summary.loc["lda", "mean"] == pytest.approx(f1_score(rows["truth"], rows["lda"]))
        assert "pooled" in findings(comparison)

    def test_ordered_splits_get_the_test_for_time(self):
        comparison = es.compare(es.evaluate(learners(), *cancer(), strategy=TimeSeriesSplit(4)))
        assert comparison.test == "serial_t"
