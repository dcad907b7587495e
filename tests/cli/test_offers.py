"""An error is short, has a code, and ends with commands that work."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from evalstats.cli.main import main
from tests.samples import FOREST, KNN, dataset_table, noisy_labels, noisy_scores

LABELS, SCORES = noisy_labels(120, classes=2, errors=(0.4, 0.2)), noisy_scores(120)
ROWS = np.arange(120)
WORDS = np.where(LABELS["truth"], "Yes", "No")
DAYS = pd.date_range("2024-01-01", periods=120)
FOLDS = pd.DataFrame({"fold": range(10), "forest": FOREST, "knn": KNN})
LONG = FOLDS.melt("fold", var_name="model", value_name="accuracy")
DATA = pd.DataFrame({"x": SCORES["old"], "z": SCORES["new"], "kind": SCORES["truth"]})
GATE = "gate --candidate new --baseline old --margin 0.05"
RUN = "run --models naive_bayes --folds 2 --repeats 1 --halves 0 --jobs 1"

# The table, the command, and what the first offer has.
REFUSED = {
    "no truth": (LABELS.rename(columns={"truth": "y true"}), "compare", "--truth 'y true'"),
    "misspelt truth": (LABELS.rename(columns={"truth": "label"}), "compare --truth lable", "--truth label"),
    "no truth in a gate": (LABELS.rename(columns={"truth": "label"}), GATE, "--truth label"),
    "another code": (LABELS.assign(truth=WORDS), "compare --models old,new", "--label 1=Yes"),
    "another code in a gate": (LABELS.assign(truth=WORDS), GATE, "--label 1=Yes"),
    "no positive class": (SCORES.assign(truth=np.where(SCORES["truth"], "spam", "ham")), "compare", "--positive spam"),
    "an id that repeats": (LABELS.assign(patient_id=ROWS // 4), "compare", "--groups patient_id"),
    "two faults": (LABELS.assign(patient_id=ROWS // 4).rename(columns={"truth": "y"}), GATE, "--groups patient_id"),
    "two dates": (LABELS.assign(opened=DAYS, closed=DAYS[::-1]), "compare", "--time opened"),
    "stacked test sets": (pd.concat(LABELS.assign(ckpt=i) for i in (1, 2)), "compare", "--column seed=ckpt"),
    "items": (LABELS[["old", "new"]], "compare", "--items"),
    "items with a truth": (LABELS, "compare --items --truth truth", "--truth truth"),
    "no metric": (FOLDS, "compare", "--"),
    "unknown direction": (LONG.rename(columns={"accuracy": "$cost"}), "compare", "-is-better"),
    "several metrics": (LONG.assign(f1=LONG["accuracy"] ** 2), "compare", "--metric"),
    "misspelt metric": (LONG, "compare --metric acuracy", "--metric accuracy"),
    "another metric": (FOLDS.rename(columns={"forest": "a_error", "knn": "b_error"}), "compare --metric f1", "error"),
    "no design": (FOLDS.drop(columns="fold"), "compare --metric accuracy", "--"),
    "an unknown key": (LONG.rename(columns={"fold": "part"}), "compare", "--column fold=part"),
    "a setting": (
        pd.concat(LONG.assign(C=i, accuracy=LONG["accuracy"] - i / 99) for i in (1, 5)),
        "compare",
        "model+C",
    ),
    "many data sets": (dataset_table(datasets=6), "compare --metric accuracy", "evalstats rank"),
    "one data set": (LONG, "rank", "evalstats compare"),
    "out of line": (dataset_table(datasets=8).assign(noise=0.05 + ROWS[:8] / 99), "rank --metric acc", "--drop noise"),
    "an id among features": (DATA.assign(user_id=ROWS // 4), f"{RUN} --target kind", "--groups user_id"),
    "a word among features": (DATA.assign(age=["old", *ROWS[1:] % 50]), f"{RUN} --target kind", "--drop age"),
    "a misspelt target": (DATA, f"{RUN} --target kinds", "--target kind"),
}


@pytest.fixture
def errors(monkeypatch, tmp_path):
    """Collects the errors that a command raises."""
    monkeypatch.chdir(tmp_path)
    raised, create = [], es.EvalstatsError.__init__

    def record(error, *arguments, **options):
        create(error, *arguments, **options)
        raised.append(error)

    monkeypatch.setattr(es.EvalstatsError, "__init__", record)
    return raised


@pytest.mark.parametrize(("table", "line", "first"), REFUSED.values(), ids=REFUSED)
def test_every_offered_command_works(table, line, first, errors, capsys):
    table.to_csv("my results.csv", index=False)
    assert main([*line.split(), "my results.csv"]) == 2
    message, *offers = capsys.readouterr().err.splitlines()
    assert len(message) < 330
    assert {error.code for error in errors if error.message in message} - {"bad_input"}
    assert offers and first in offers[0], message
    for offer in offers:
        words = shlex.split(offer)
        assert words[:2] == ["Try:", "evalstats"]
        assert main(words[2:]) in ((0, 1, 3) if words[2] == "gate" else (0,)), offer


def test_no_command_is_offered_twice(cli):
    tags = np.resize(["ml|nlp", "nlp|cv", "cv|ml", "ml", ""], 100)
    table = pd.DataFrame({"id": range(100), "truth": tags, "old": np.roll(tags, 1), "new": tags})
    table.to_csv("p.csv", index=False)
    offers = [tuple(sorted(shlex.split(line))) for line in cli("compare p.csv")[2].splitlines()[1:]]
    assert len(set(offers)) == len(offers) > 1


def test_trying_the_offers_writes_and_prints_nothing(cli):
    LABELS.assign(patient_id=ROWS // 4).to_csv("p.csv", index=False)
    code, out, err = cli("compare p.csv -o report.md")
    assert (code, out, "Try: " in err, Path("report.md").exists()) == (2, "", True, False)
