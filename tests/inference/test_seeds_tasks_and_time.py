from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import fft, stats

import evalstats as es
from evalstats.core.design import Design
from evalstats.core.keys import Keys
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.source import Source
from evalstats.core.splits import Splits
from tests.samples import refused

ROWS = 600
ROW = np.arange(ROWS)
DAYS = np.datetime64("2026-01-01") + ROW // 5
TASKS = pd.Categorical(np.repeat(["x", "y", "z"], [100, 200, 300]))
DRIFT = np.repeat(np.random.default_rng(0).normal(size=40), 15)


def predictions(seeds=None, drift=0.0, folds=0, weights=None, **keys):
    """Two models, of which `new` is a little better. `seeds` gives each one's seed names."""
    random = np.random.default_rng(1)
    truth, hardness, by_model = random.integers(2, size=ROWS), random.normal(size=ROWS), {}
    for model, skill in {"old": 0.8, "new": 1 + drift}.items():
        count = len(seeds[model]) if seeds else 1
        margin = skill + hardness + 0.2 * random.normal(size=(count, 1)) + 0.7 * random.normal(size=(count, ROWS))
        chance = stats.norm.cdf((2 * truth - 1) * margin).ravel()
        by_model[model] = ModelPredictions((chance > 0.5) * 1, np.column_stack([1 - chance, chance]), True)
    design, splits = Design("seeds" if seeds else "test_set", paired=False, grouped="group" in keys), None
    if folds:
        splits = Splits.of(ROWS, [(None, ROW[fold::folds]) for fold in range(folds)])
        by_model = {model: own.take(splits.test_rows) for model, own in by_model.items()}
        design = Design("kfold", folds=folds, grouped="group" in keys)
    target = Target(np.array([0, 1]), truth, 1, weights)
    keys = Keys(seed=seeds or {}, **keys)
    return es.Predictions(target=target, by_model=by_model, design=design, source=Source("x"), keys=keys, splits=splits)


def wrong(results, model):
    return (results.by_model[model].labels.reshape(-1, ROWS) != results.target.codes) * 1.0


def f1(truth, labels):
    return 2 * (truth & labels).sum() / (truth.sum() + labels.sum())


def roc_auc(truth, scores):
    others = np.sort(scores[truth == 0])
    return np.searchsorted(others, scores[truth == 1]).mean() / len(others)


def standard_error(comparison):
    return comparison.method.difference("old", "new").standard_error


def codes(result):
    return {finding.code for finding in result.findings}


SEEDS = {"old": tuple("abc"), "new": tuple("abcde")}
DESIGNS = {
    "seeds": ({"seeds": SEEDS}, "crossed_t"),
    "seeds, groups": ({"seeds": SEEDS, "group": ROW // 4}, "crossed_t"),
    "seeds, time": ({"seeds": SEEDS, "time": DAYS}, "crossed_t"),
    "seeds, tasks": ({"seeds": SEEDS, "dataset": TASKS}, "crossed_t"),
    "time": ({"time": DAYS}, "serial_t"),
    "time, groups": ({"time": DAYS, "group": ROW % 37}, "serial_t"),
    "time, folds": ({"time": ROW, "folds": 5}, "serial_t"),
    "time, tasks": ({"time": DAYS, "dataset": TASKS}, "serial_t"),
    "tasks, groups": ({"dataset": TASKS, "group": ROW // 4}, "paired_bootstrap"),
    "tasks, folds": ({"dataset": TASKS, "folds": 5}, "guarded_t"),
}


@pytest.mark.parametrize("metric", ["error", "f1", "roc_auc", "log_loss"])
@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_is_compared_and_gated(design, metric):
    arguments, test = DESIGNS[design]
    results = predictions(**arguments)
    comparison = es.compare(results, metric=metric)
    pair, summary = comparison.pairs.iloc[0], comparison.summary
    assert comparison.test == test
    assert pair["ci_low"] < pair["difference"] < pair["ci_high"]
    assert ((summary["ci_low"] < summary["mean"]) & (summary["mean"] < summary["ci_high"])).all()
    swapped = es.compare(results.select_models(["new", "old"]), metric=metric)
    assert swapped.pairs["p_value"].item() == pytest.approx(pair["p_value"])
    assert es.gate(results, "new", "old", margin=0.9, metric=metric).status == "pass"


@pytest.mark.parametrize("design", DESIGNS)
def test_accuracy_and_error_agree(design):
    results = predictions(**DESIGNS[design][0])
    error, accuracy = (es.compare(results, metric=metric).pairs["p_value"].item() for metric in ("error", "accuracy"))
    assert error == pytest.approx(accuracy)


def test_seeds_add_their_variance_to_that_of_the_rows():
    results = predictions(SEEDS)
    old, new = wrong(results, "old"), wrong(results, "new")
    rows, seeds = stats.sem(old.mean(axis=0) - new.mean(axis=0)) ** 2, 0
    for table in (old, new):
        residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
        interaction = (residuals**2).sum() / (len(table) - 1) / (ROWS - 1)
        seeds += stats.sem(table.mean(axis=1)) ** 2 - interaction / table.size
    comparison = es.compare(results)
    assert standard_error(comparison) ** 2 == pytest.approx(rows + seeds)
    assert comparison.pairs["seed_share"].item() == pytest.approx(seeds / (rows + seeds), abs=0.01)
    assert "seed_share" in codes(comparison)
    assert comparison.claim == "retraining"


def test_one_seed_borrows_its_rivals_luck_and_a_model_without_seeds_does_not():
    once, fixed = (es.compare(predictions({**SEEDS, "old": (name,)})) for name in ("a", ""))
    assert standard_error(once) > 1.2 * standard_error(fixed)
    assert "one_seed" in codes(once)
    assert "no_seeds" in codes(fixed)


def test_a_test_of_seeds_never_takes_tasks_for_seeds():
    results = predictions(SEEDS, dataset=TASKS)
    assert es.compare(results).pairs["difference"].abs().item() == pytest.approx(
        abs(pd.Series(wrong(results, "old").mean(0) - wrong(results, "new").mean(0)).groupby(TASKS).mean().mean())
    )
    with refused("unsuitable_test"):
        es.compare(results, test="paired_t")


def test_tasks_count_equally():
    results = predictions(dataset=TASKS)
    by_task = pd.Series(wrong(results, "old")[0] - wrong(results, "new")[0]).groupby(TASKS)
    comparison = es.compare(results)
    assert comparison.test == "mcnemar"
    assert comparison.method.difference("old", "new").value == pytest.approx(by_task.mean().mean())
    assert standard_error(comparison) == pytest.approx(np.linalg.norm(by_task.sem()) / 3)


def test_time_takes_its_variance_from_the_daily_differences_cosine_components():
    results = predictions(time=DAYS, drift=DRIFT)
    daily = (wrong(results, "old") - wrong(results, "new")).reshape(-1, 5).mean(axis=1)
    expected = np.sqrt(np.mean(fft.dct(daily, norm="ortho")[1:5] ** 2) / len(daily))
    assert standard_error(es.compare(results)) == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("keys", [{"group": ROW // 4}, {"time": DAYS}], ids=["groups", "days"])
def test_copies_of_a_task_that_share_its_groups_or_days_add_no_certainty(keys):
    one = predictions(drift=DRIFT, **keys)
    copies = one.take(np.tile(ROW, 3))
    copies = replace(copies, keys=replace(copies.keys, dataset=pd.Categorical(np.repeat(list("xyz"), ROWS))))
    assert standard_error(es.compare(copies)) == pytest.approx(standard_error(es.compare(one)), rel=0.03)


def test_a_trend_counts_as_noise_and_is_reported():
    results = predictions(time=DAYS, drift=np.linspace(-3, 3, ROWS))
    daily = (wrong(results, "old") - wrong(results, "new")).reshape(-1, 5).mean(axis=1)
    statistic = daily.mean() / np.sqrt(np.mean(fft.dct(daily, norm="ortho")[1:5] ** 2) / len(daily))
    comparison = es.compare(results)
    assert comparison.pairs["p_value"].item() == pytest.approx(2 * stats.t.sf(abs(statistic), 4), rel=0.01)
    assert "trend" in codes(comparison)


@pytest.mark.parametrize("design", ["seeds", "time", "time, groups", "seeds, time", "time, tasks", "tasks, groups"])
@pytest.mark.parametrize(("name", "function", "needs"), [("f1", f1, "labels"), ("roc_auc", roc_auc, "scores")])
def test_a_custom_metric_agrees_with_its_built_in_twin(design, name, function, needs):
    results = predictions(
        **DESIGNS[design][0] | ({"seeds": {"old": ("",), "new": ("a", "b")}} if "seeds" in design else {})
    )
    custom = es.Metric("mine", function, higher_is_better=True, needs=needs)
    assert standard_error(es.compare(results, metric=custom)) == pytest.approx(
        standard_error(es.compare(results, metric=name)), rel=0.45
    )


def test_the_order_of_dated_rows_changes_nothing():
    results = predictions(time=DAYS, drift=DRIFT, group=ROW % 37)
    shuffled = results.take(np.random.default_rng(1).permutation(ROWS))
    assert standard_error(es.compare(shuffled)) == pytest.approx(standard_error(es.compare(results)))


def test_the_differences_over_time_average_to_the_whole():
    results = predictions(time=DAYS)
    comparison = es.compare(results)
    pairs, table = comparison.pairs, comparison.over_time
    pairs = pairs.assign(difference=pairs["difference"] * (1 if table["a"][0] == pairs["a"][0] else -1))
    assert table["time"].is_monotonic_increasing
    assert len(table) == 12
    assert np.average(table["difference"], weights=table["rows"]) == pytest.approx(pairs["difference"].item())
