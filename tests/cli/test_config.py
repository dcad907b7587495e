"""A set-up that is saved once gives the same outcome, whatever happens to the other columns."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evalstats.cli.main import main

RANDOM = np.random.default_rng(22)
ROWS = 600
TRUTH = RANDOM.integers(2, size=ROWS)
SCORES = {model: 1 / (1 + np.exp(RANDOM.normal(1 - 2 * TRUTH, noise))) for model, noise in [("old", 1.5), ("new", 1)]}
LABELS = {model: (score > 0.5).astype(int) for model, score in SCORES.items()}
ROW = pd.DataFrame({"doc_id": RANDOM.permutation(ROWS) * 3, "age": RANDOM.integers(18, 90, ROWS), "label": TRUTH})
DATES = pd.date_range("2024-01-01", periods=ROWS).strftime("%Y-%m-%d")
FOLDS = pd.DataFrame({"fold": range(5), "old": [0.8, 0.82, 0.79, 0.81, 0.83], "new": [0.85, 0.86, 0.83, 0.88, 0.86]})
GATE = "--baseline old --candidate new --margin 0.01"


def own(model):
    return ROW.assign(prediction=LABELS[model], proba=SCORES[model])


LAYOUTS = {
    "wide, dated": ({"p.csv": ROW.assign(seen=DATES, **LABELS)}, "p.csv --truth label"),
    "wide, with folds": ({"p.csv": ROW.assign(outer_fold=np.arange(ROWS) % 5, **LABELS)}, "p.csv --truth label"),
    "with training rows": ({"p.csv": ROW.assign(part=["train", "test"] * 300, **LABELS)}, "p.csv --truth label"),
    "labels and scores": (
        {"p.csv": ROW.assign(**{f"{m}_pred": LABELS[m] for m in LABELS}, **{f"{m}_proba": SCORES[m] for m in LABELS})},
        "p.csv --truth label --metric roc_auc",
    ),
    "long, with seeds": (
        {"p.csv": pd.concat(own(model).assign(model=model, seed=seed) for model in LABELS for seed in (1, 2))},
        "p.csv --truth label",
    ),
    "a file per model": ({f"{model}.csv": own(model) for model in LABELS}, "old.csv new.csv --truth label"),
    "items": ({"p.csv": ROW[["doc_id"]].assign(**{m: LABELS[m] == TRUTH for m in LABELS})}, "p.csv --items"),
    "scores": ({"p.csv": FOLDS}, "p.csv --metric accuracy"),
    "long scores": ({"p.csv": FOLDS.melt("fold", var_name="method", value_name="accuracy")}, "p.csv"),
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    LAYOUTS["wide, dated"][0]["p.csv"].to_csv("p.csv", index=False)

    def command(line):
        code = main(line.split())
        output, errors = capsys.readouterr()
        return code, json.loads(output) if "--json" in line and code != 2 else errors

    return command


def with_awkward_columns(table):
    rows = np.arange(len(table))
    added = {
        "score": RANDOM.random(len(table)),
        "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(rows, unit="D"),
        "patient_id": rows // 2,
        "dataset": rows % 2,
        "split": np.where(rows % 2, "train", "test"),
        "old_score": RANDOM.random(len(table)),
        "prediction_label": rows % 2,
    }
    return table.assign(**added).iloc[:, ::-1]


@pytest.mark.parametrize(("tables", "flags"), LAYOUTS.values(), ids=LAYOUTS)
def test_no_added_or_reordered_column_changes_a_saved_gate(run, tables, flags):
    for name, table in tables.items():
        table.to_csv(name, index=False)
    code, first = run(f"gate {flags} {GATE} --json --save-config evalstats.toml")
    assert code != 2, first
    assert tomllib.loads(Path("evalstats.toml").read_text())["infer"] is False
    for name, table in tables.items():
        with_awkward_columns(table).to_csv(name, index=False)
    again_code, again = run("gate --json")
    assert again_code == code, again
    assert again["checks"] == first["checks"]


def test_the_file_holds_the_command_and_every_inferred_role(run):
    run("gate p.csv --truth label --baseline old --candidate new --margin f1=0.02 --looks 2 --save-config g.toml")
    assert tomllib.loads(Path("g.toml").read_text()) == {
        "files": ["p.csv"],
        "candidate": "new",
        "baseline": "old",
        "margin": {"f1": 0.02},
        "looks": 2,
        "truth": "label",
        "id": "doc_id",
        "time": "seen",
        "infer": False,
        "use": ["doc_id", "label", "seen", "old", "new"],
    }


@pytest.mark.parametrize("column", ["doc_id", "label", "seen", "new"])
def test_a_column_that_has_gone_is_an_error_that_replaces_the_outputs(run, column):
    run(f"gate p.csv --truth label {GATE} -o gate.json --save-config evalstats.toml")
    pd.read_csv("p.csv").drop(columns=column).to_csv("p.csv", index=False)
    code, errors = run("gate")
    assert (code, repr(column) in errors) == (2, True)
    assert json.loads(Path("gate.json").read_text())["status"] == "error"


@pytest.mark.parametrize("column", ["prediction", "proba"])
def test_a_candidate_cannot_change_the_metric_by_losing_a_column(run, column):
    for model in LABELS:
        own(model).to_csv(f"{model}.csv", index=False)
    assert run(f"gate old.csv new.csv --truth label {GATE} --save-config evalstats.toml")[0] == 0
    own("new").drop(columns=column).to_csv("new.csv", index=False)
    code, errors = run("gate")
    assert (code, repr(column) in errors, "new.csv" in errors) == (2, True, True)


def test_a_candidate_cannot_change_the_metric_by_giving_scores_for_labels(run):
    own("old").to_csv("old.csv", index=False)
    own("new").drop(columns="proba").to_csv("new.csv", index=False)
    assert run(f"gate old.csv new.csv --truth label {GATE} --save-config evalstats.toml")[0] == run("gate")[0] == 0
    own("new").drop(columns="prediction").to_csv("new.csv", index=False)
    assert run("gate")[0] == 2


def test_a_floor_takes_a_lone_file_by_its_name(run):
    own("new").to_csv("new.csv", index=False)
    first = run("gate new.csv --truth label --candidate new --require accuracy=0.7 --json --save-config evalstats.toml")
    assert first[1]["checks"][0]["candidate_score"] == pytest.approx((LABELS["new"] == TRUTH).mean())
    with_awkward_columns(own("new")).to_csv("new.csv", index=False)
    assert run("gate --json")[1]["checks"] == first[1]["checks"]
    ROW.assign(**LABELS).to_csv("new.csv", index=False)
    wide = run("gate new.csv --truth label --candidate new --require accuracy=0.7 --json")
    assert wide[1]["checks"] == first[1]["checks"]


def test_a_gate_that_was_saved_without_labels_takes_them_later(run):
    ROW[["doc_id"]].assign(**LABELS).to_csv("p.csv", index=False)
    typed = f"gate p.csv --unlabelled random {GATE}"
    assert run(f"{typed} --to-label next.csv --save-config evalstats.toml")[0] == 3
    ids = pd.read_csv("next.csv").set_axis(["doc_id"], axis=1).head(30)
    ids.merge(ROW[["doc_id", "label"]]).to_csv("labelled.csv", index=False)
    code, saved = run("gate --truth labelled.csv --json")
    assert code != 2, saved
    assert saved["checks"] == run(f"{typed} --truth labelled.csv --json")[1]["checks"]
    assert saved["checks"][0]["labels"] == 30


def test_paths_are_relative_to_the_file(run, tmp_path, monkeypatch):
    Path("ci").mkdir()
    code, _ = run(f"gate p.csv --truth label {GATE} -o gate.json --save-config ci/evalstats.toml")
    Path("gate.json").unlink()
    assert run("gate --config ci/evalstats.toml")[0] == code
    monkeypatch.chdir("ci")
    assert (run("gate")[0], (tmp_path / "gate.json").exists()) == (code, True)


SET_UP = 'files = ["p.csv"]\ntruth = "label"\nbaseline = "old"\ncandidate = "new"\nmargin = 0.01\n'


def test_typed_flags_win_and_other_commands_take_the_file(run):
    Path("pyproject.toml").write_text(f"[project]\nname = 'x'\n[tool.evalstats]\n{SET_UP}")
    for flags, threshold in [("", -0.01), ("--margin 0.03", -0.03), ("--min-gain 0.02", 0.02)]:
        assert run(f"gate --json {flags}")[1]["checks"][0]["threshold"] == threshold
    assert run("compare --config pyproject.toml --json")[1]["pairs"][0]["b"] == "old"


def test_an_unknown_key_suggests_the_right_one_and_leaves_no_old_pass(run):
    Path("evalstats.toml").write_text(f'{SET_UP}output = "gate.json"\nslice_margn = 0.1\n')
    Path("gate.json").write_text('{"status": "pass"}')
    code, errors = run("gate")
    assert (code, "'slice-margin'" in errors) == (2, True)
    assert json.loads(Path("gate.json").read_text())["status"] == "error"


@pytest.mark.parametrize("text", ["margin = [", 'require-slices = "false"', "margin = true"])
def test_a_broken_file_is_named(run, text):
    Path("evalstats.toml").write_text(text)
    code, errors = run("gate")
    assert (code, "evalstats.toml" in errors) == (2, True)


def test_a_file_that_is_found_by_itself_runs_no_code(run):
    Path("mine.py").write_text(
        "import evalstats as es\nopen('ran', 'w').close()\n"
        "MISSES = es.Metric('misses', lambda y, p: (y != p).mean(), higher_is_better=False)"
    )
    Path("evalstats.toml").write_text(f'{SET_UP}metric = "mine.py:MISSES"\n')
    assert (run("gate")[0], Path("ran").exists()) == (2, False)
    assert (run("gate --config evalstats.toml")[0] != 2, Path("ran").exists()) == (True, True)


@pytest.mark.parametrize("name", ["pyproject.toml", "ruff.toml", "p.csv"])
def test_no_other_file_is_replaced(run, name):
    before = Path(name).read_text() if name == "p.csv" else "line-length = 120\n"
    Path(name).write_text(before)
    assert run(f"gate p.csv --truth label {GATE} --save-config {name}")[0] == 2
    assert Path(name).read_text() == before


def test_a_comparison_and_a_run_can_be_saved(run):
    for line in ("compare p.csv --truth label", "run iris --models lda,knn --folds 3 --jobs 1"):
        first = run(f"{line} --json --save-config saved.toml")[1]
        assert run(f"{line.split()[0]} --config saved.toml --json")[1]["pairs"] == first["pairs"]
