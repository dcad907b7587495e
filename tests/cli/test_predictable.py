"""What a command reads is what was typed, whatever else the file holds."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.reading.unrelated import unrelated_columns
from tests.samples import cancer, disagreeing, noisy_labels, noisy_scores

GATE = "gate --candidate new --baseline old --margin 0.01"
LABELS = noisy_labels(150, classes=2, errors=(0.3, 0.5))


@pytest.mark.parametrize("line", [GATE, "compare"])
@pytest.mark.parametrize("layout", ["wide", "long", "files"])
def test_an_unrelated_column_changes_no_verdict(cli, layout, line):
    def verdict(table):
        rest = [name for name in table if name not in ("old", "new")]
        files = {
            "wide": lambda: {"p.csv": table},
            "long": lambda: {"p.csv": table.melt(rest, var_name="classifier", value_name="prediction")},
            "files": lambda: {f"{name}.csv": table[rest].assign(risk=table[name]) for name in ("old", "new")},
        }[layout]()
        for name, own in files.items():
            own.to_csv(name, index=False)
        code, out, err = cli(f"{line} {' '.join(files)} --json")
        return err if code == 2 else (code, json.loads(out)["pairs" if line == "compare" else "checks"])

    table = (noisy_scores(150) if layout == "files" else LABELS).assign(id=range(150))
    expected = verdict(table)
    assert expected[0] in (0, 1, 3)
    cases = list(unrelated_columns(table, len(layout + line), each=1))[line == GATE :: 2]
    assert {case: own for case, changed in cases if (own := verdict(changed)) != expected} == {}


def test_run_learns_from_an_unrelated_column_on_the_same_splits(cli):
    def design(table):
        table.to_csv("d.csv", index=False)
        code, out, err = cli("run d.csv --target tumour --models naive_bayes --strategy holdout --jobs 1 --json")
        return err if code else (json.loads(out)["input"], json.loads(out)["test"])

    X, y = cancer(90)
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "tumour": y})
    expected = design(table)
    assert not isinstance(expected, str)
    cases = [*unrelated_columns(table, 0, each=1), ("weekday", table.assign(date=np.arange(90) % 7))]
    assert {case: own for case, changed in cases if (own := design(changed)) != expected} == {}


@pytest.mark.parametrize("layout", ["wide", "long", "files", "scores"])
@pytest.mark.parametrize(("typed", "other"), [("qwen-1.5b", "qwen-15b"), ("bert++", "bert"), ("bert", "bert++")])
def test_a_candidate_is_never_taken_for_one_with_a_similar_name(cli, layout, typed, other):
    def status(**models):
        table = pd.DataFrame({"id": labels.index, "truth": labels["truth"], "base": labels["old"], **models})
        names = ["base", *models]
        files = {
            "wide": {"p.csv": table},
            "long": {"p.csv": table.melt(["id", "truth"], var_name="model", value_name="prediction")},
            "files": {f"{name}.csv": table[["id", "truth"]].assign(prediction=table[name]) for name in names},
            "scores": {"p.csv": table[names].eq(table["truth"], axis=0).groupby(table["id"].rename("fold") % 5).mean()},
        }[layout]
        for name, own in files.items():
            own.to_csv(name, index=layout == "scores")
        return cli(f"gate {' '.join(files)} --candidate {typed} --baseline base --metric accuracy --margin 0.01")[0]

    labels = disagreeing(43, 0, 300)
    good, poor = labels["new"], labels["old"].where(labels.index < 228, 1 - labels["truth"])
    assert status(**{other: good}) == 2
    assert status(**{other: good, typed: poor}) == 1
    assert status(**{other: poor, typed: good}) == 0


@pytest.mark.parametrize(
    "line",
    [
        "compare labels.csv --metric accuracy --metric f1",
        "compare labels.csv --id a --id=b",
        "compare scores.csv --metric accuracy --folds 5 --folds 10",
        "rank many.csv --metric accuracy --alpha 0.1 --alpha 0.05",
        f"{GATE} labels.csv --candidate old",
        "run data.csv --target a --target tumour",
    ],
)
def test_a_flag_that_takes_one_value_refuses_two(cli, line):
    code, _, err = cli(line)
    flag = [word for word in line.split() if word.startswith("--")][-1].partition("=")[0]
    assert code == 2 and flag in err.splitlines()[0]


def test_the_flags_that_read_a_table_as_it_is(cli):
    rows = pd.concat([LABELS.assign(part="a"), LABELS.assign(part="b", new=LABELS["old"])])
    words = rows["truth"].map({0: "No", 1: "Yes"})
    rows[["part"]].assign(label=words, pred=rows["old"], pred_raw=rows["new"]).to_csv("m-old.csv", index=False)
    rows[["part"]].assign(gold=words, pred=rows["new"], pred_raw=rows["old"]).to_csv("m-new.csv", index=False)
    flags = "--truth label --truth gold --where part=a --drop *_raw --label 1=Yes --label 0=No --metric error --json"
    for more in ("", "--no-infer --column prediction=pred"):
        _, out, err = cli(f"compare m-{{model}}.csv {flags} {more}")
        assert not err
        errors = {row["model"]: row["mean"] for row in json.loads(out)["summary"]}
        assert errors == pytest.approx(LABELS[["old", "new"]].ne(LABELS["truth"], axis=0).mean().to_dict())


def test_header_rows(cli):
    Path("t.csv").write_text(
        "budget,small,small,large,large\ndataset,a,b,a,b\nmodel,,,,\nx,60,70,80,90\ny,50,62,81,93\n"
    )
    _, out, _ = cli("rank t.csv --metric accuracy --header-rows 2 --where budget=large --json")
    assert {row["model"]: row["mean"] for row in json.loads(out)["summary"]} == {"x": 85, "y": 87}
