"""The readers' arguments on the command line."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from evalstats.cli.main import main

RANDOM = np.random.default_rng(4)
TRUTH = RANDOM.integers(0, 2, 200)
TABLE = pd.DataFrame(
    {"key": range(200), "y": TRUTH, "w": RANDOM.uniform(1, 2, 200), "region": ["north", "south"] * 100}
    | {model: 1 / (1 + np.exp(RANDOM.normal(1 - 2 * TRUTH, noise))) for model, noise in [("new", 0.8), ("old", 2)]}
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("p.csv", index=False)

    def command(line):
        code = main(line.split())
        captured = capsys.readouterr()
        return json.loads(captured.out) if "--json" in line and code != 2 else captured.out + captured.err

    return command


def test_compare_with_weights_a_threshold_and_slices(run):
    printed = run("compare p.csv --truth y --id key --weights w --threshold 0.4 --by region --metric f1 --json")
    predictions = es.read_predictions("p.csv", truth="y", id="key", weights="w", threshold=0.4, keep="region")
    expected = es.compare(predictions, metric="f1", by="region")
    assert printed["pairs"][0]["p_value"] == pytest.approx(expected.pairs["p_value"][0])
    assert {row["slice"] for row in printed["slices"]} == {"north", "south"}


def test_gate_with_a_metric_that_has_a_parameter(run):
    printed = run("gate p.csv --truth y --baseline old --candidate new --margin recall_at_specificity:0.9=0.02 --json")
    assert (printed["checks"][0]["metric"], printed["checks"][0]["threshold"]) == ("recall_at_specificity:0.9", -0.02)


def test_a_metric_of_the_users(run, tmp_path):
    code = "import evalstats as es\nMISSES = es.Metric('misses', lambda y, p: (y != p).mean(), higher_is_better=False)"
    (tmp_path / "mine.py").write_text(code)
    flags = "p.csv --truth y --models old,new --threshold old=0.5 --threshold new=0.5"
    own, known = (run(f"compare {flags} --metric {metric} --json") for metric in ("mine.py:MISSES", "error"))
    assert own["pairs"][0]["difference"] == pytest.approx(known["pairs"][0]["difference"])
    gate = run(f"gate {flags} --baseline old --candidate new --metric mine.py:MISSES --margin misses=0.01 --json")
    assert gate["checks"][0]["metric"] == "misses"
    assert "is no Metric" in run(f"compare {flags} --metric mine.py:es")


def test_items_by_task_are_ranked(run):
    rows = [
        (model, task, item, RANDOM.random() < p)
        for model, p in [("a", 0.9), ("b", 0.5)]
        for task in "uvwxyz"
        for item in range(30)
    ]
    pd.DataFrame(rows, columns=["llm", "subject", "q", "correct"]).to_csv("i.csv", index=False)
    printed = run("rank i.csv --items --column model=llm --column dataset=subject --id q")
    assert "6 data sets" in printed


def test_slicing_by_a_key_keeps_the_design(run):
    TABLE.drop(columns="w").rename(columns={"region": "fold"}).to_csv("p.csv", index=False)
    assert "2-fold cross-validation" in run("compare p.csv --truth y --by fold")


def test_resamples_without_ids_are_read_as_scores(run, tmp_path):
    for model, resample in product("ab", range(3)):
        start = f"toy,{model},TEST,{resample},MILLISECONDS,PREDICTIONS,x\n{{}}\n0.5,1,1,-1,-1,2,,-1,-1\n"
        lines = "".join(f"{row % 2},{RANDOM.integers(2)},,0.5,0.5\n" for row in range(20))
        (tmp_path / f"{model}{resample}.csv").write_text(start + lines)
    assert "3 × holdout of 30%" in run("compare a0.csv a1.csv a2.csv b0.csv b1.csv b2.csv --test-size 0.3")


def test_read_shows_roles_and_assumptions(run):
    TABLE.drop(columns="w").assign(day=pd.date_range("2024-01-01", periods=200)).to_csv("p.csv", index=False)
    lines = [line.split()[:2] for line in run("read p.csv --truth y --keep region").splitlines()]
    for role in (
        ["y", "truth"],
        ["key", "id"],
        ["region", "kept"],
        ["new", "prediction"],
        ["day", "time"],
        ["Assumptions:"],
    ):
        assert role in lines


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--truth y --items", "--truth"),
        ("--items --threshold 0", "--threshold"),
        ("--truth y --column colour=w", "no role 'colour'"),
        ("--truth y --column seed", "ROLE=NAME"),
        ("--truth y --column seed=sed", "no column 'sed'"),
    ],
)
def test_flags_that_do_not_fit(run, flags, message):
    error = run(f"compare p.csv {flags}").splitlines()[0]
    assert error.startswith("error: ") and message in error
