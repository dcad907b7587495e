"""evalstats run with times, weights, slices and halves."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.samples import cancer

RUN = "run orders.csv --models lda,naive_bayes -o run.evalstats --json"
DAYS = pd.date_range("2024-01-01", periods=40).repeat(3)[::-1]
AMOUNTS = np.arange(120) % 7 + 0.5


@pytest.fixture
def run(cli):
    X, y = cancer(120)
    table = pd.DataFrame(X[:, :3], columns=["a", "b", "c"])
    table = table.assign(amount=AMOUNTS, region=["north", "south"] * 60, fraud=y, ordered=DAYS.strftime("%d/%m/%Y"))
    table.to_csv("orders.csv", index=False)

    def run(flags):
        code, output, errors = cli(f"{RUN} {flags}")
        assert code == 0, errors
        return es.load("run.evalstats"), json.loads(output)

    return run


def test_time_weights_and_slices(run):
    saved, result = run("--time Ordered --splits 3 --gap 1 --weights amount --by region")
    assert (str(saved.design), saved.target_name, saved.fitting.features) == ("3 splits forward in time", "fraud", 4)
    assert (saved.keys.time == DAYS).all()
    assert all((DAYS[test].min() - DAYS[train].max()).days == 2 for train, test in saved.splits)
    np.testing.assert_array_equal(saved.target.weights, AMOUNTS)
    assert {row["slice"] for row in result["slices"]} == {"north", "south"}


def test_a_column_of_weights_can_be_a_feature_and_reach_a_fit(run):
    plain, _ = run("--time ordered --weights amount --keep amount")
    weighted, _ = run("--time ordered --fit-params Naive_Bayes:sample_weight=amount --keep amount")
    assert plain.fitting.features == weighted.fitting.features == 5
    same = [np.array_equal(plain.by_model[model].scores, weighted.by_model[model].scores) for model in plain.models]
    assert same == [True, False]


@pytest.mark.parametrize("flags", ["--strategy kfold --target fraud", "--drop ordered"])
def test_dated_rows_are_shuffled_on_request_and_the_verdict_says_so(run, flags):
    saved, _ = run(f"--folds 2 {flags}")
    assert [finding.code for finding in saved.findings if finding.in_verdict] == ["dates_ignored"]


@pytest.mark.parametrize(("flags", "fits"), [("--repeats 1", 100), ("--halves 0", 0), ("--folds 2 --halves 5", 50)])
def test_halves(run, flags, fits):
    saved, _ = run(f"--drop ordered --drop region {flags}")
    assert sum(len(refit.splits) for refit in saved.refits.values()) == fits


def test_a_metric_from_a_file(run):
    Path("mine.py").write_text(
        "import evalstats as es\nHITS = es.Metric('hits', lambda y, p: (y == p).mean(), higher_is_better=True)"
    )
    saved, _ = run("--drop ordered --folds 2 --metric mine.py:HITS")
    np.testing.assert_allclose(saved.scores("hits"), 1 - saved.errors())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target fraud", "'ordered' seems to date the rows, and shuffling"),
        ("--target fraud --strategy forward", "Name it with --time"),
        ("--time ordered --strategy loo", "ignores --time"),
        ("--time ordered --folds 3", "--folds does not apply to forward"),
        ("--time region", "no date or number"),
        ("--time ordered --target ordered", "The target cannot be"),
        ("--time ordered --by country", "--by"),
        ("--time ordered --fit-params amount", "Write it as in"),
        ("--drop ordered --halves 2", "Give 0, or"),
    ],
)
def test_refusals(cli, run, flags, message):
    code, _, errors = cli(f"{RUN} {flags}")
    assert code == 2
    assert message in " ".join(errors.split())
