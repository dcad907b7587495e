"""Swapping models, shuffling a keyed table, or using accuracy for error never changes a verdict."""

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.samples import cancer_run, dataset_table, noisy_labels, noisy_scores, ranked

SEEDS = range(4)


def verdicts(result):
    return {frozenset((pair.a, pair.b)): (round(pair.p_adjusted, 9), pair.better) for pair in result.pairs.itertuples()}


def scrambled(table, seed):
    return table.sample(frac=1, random_state=seed, ignore_index=True).iloc[:, ::-1]


@pytest.mark.parametrize("strategy", [None, es.Holdout(), es.LeaveOneOut(), es.Bootstrap(10)], ids=repr)
def test_runs(strategy):
    run = cancer_run(strategy)
    swapped = run.select_models(["stump", "bayes", "lda"])
    assert verdicts(es.compare(run)) == verdicts(es.compare(swapped, metric="accuracy"))
    assert verdicts(es.compare(run, metric="f1")) == verdicts(es.compare(swapped, metric="f1"))


@pytest.mark.parametrize("key", ["fold", "seed"])
@pytest.mark.parametrize("seed", SEEDS)
def test_score_tables(seed, key):
    wide = dataset_table(datasets=10, seed=seed).drop(columns="dataset").rename_axis(key)
    accuracy = wide.reset_index().melt(key, var_name="model", value_name="accuracy")
    error = (1 - wide).reset_index().melt(key, var_name="model", value_name="error")
    assert verdicts(es.compare(es.read_scores(accuracy))) == verdicts(
        es.compare(es.read_scores(scrambled(error, seed)))
    )


@pytest.mark.parametrize("groups", [None, "patient"])
@pytest.mark.parametrize("seed", SEEDS)
def test_prediction_tables(seed, groups):
    for table, metrics in [
        (noisy_labels(seed=seed), [("error", "accuracy"), ("f1_macro",) * 2]),
        (noisy_scores(seed=seed), [("roc_auc",) * 2, ("average_precision",) * 2]),
    ]:
        table = table.assign(patient=np.arange(len(table)) // 4) if groups else table
        plain, other = (es.read_predictions(each, groups=groups) for each in (table, scrambled(table, seed)))
        for first, second in metrics:
            assert verdicts(es.compare(plain, metric=first)) == verdicts(es.compare(other, metric=second))
            one, two = (
                es.gate(each, "new", "old", margin=0.01, metric=m) for each, m in ((plain, first), (other, second))
            )
            pd.testing.assert_frame_equal(
                one.checks[["gain", "low", "high", "status"]], two.checks[["gain", "low", "high", "status"]]
            )


@pytest.mark.parametrize("test", ["wilcoxon", "nemenyi", "sign"])
@pytest.mark.parametrize("seed", SEEDS)
def test_rankings(seed, test):
    accuracy = dataset_table(seed=seed).round(2)
    error = scrambled((1 - accuracy.set_index("dataset")).reset_index(), seed)
    one, other = ranked(accuracy, test=test), es.rank(es.read_scores(error, metric="error"), test=test)
    assert verdicts(one) == verdicts(other)
    assert one.groups == other.groups
