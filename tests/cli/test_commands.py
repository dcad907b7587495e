import json
import subprocess
import sys

import pytest

import evalstats as es

GATE = "gate labels.csv --truth truth --candidate new --baseline old"


def test_run_says_what_it_learned_from_and_its_saved_run_says_the_same(cli, tmp_path):
    code, out, _ = cli("run data.csv --models lda,tree --positive bad --metric f1 -o run.evalstats -o out/r.html")
    assert code == 0 and "tumour" in out and "patient_id" in out and "positive class bad" in out
    assert cli("compare run.evalstats -o again.html")[0] == 0
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "out" / "r.html").read_bytes()


def test_all_strategies_announce_their_fits_and_print_a_list(cli):
    _, out, err = cli("run data.csv --models lda --strategy all --iterations 4 --folds 3 --json")
    assert f"{1 + 1 + 3 + (60 + 5) + (4 + 1)} fits" in err
    assert [each["test"] for each in json.loads(out)] == [None, "mcnemar", *["guarded_t"] * 3]


def test_own_models_and_saved_runs_combine_and_rank(cli, tmp_path):
    (tmp_path / "mine.py").write_text("from sklearn.naive_bayes import GaussianNB\nMODELS = {'mine': GaussianNB()}")
    for data in ("iris", "wine"):
        cli(f"run {data} --models mine.py:MODELS --folds 3 -o {data}-1.evalstats")
        cli(f"run {data} --models lda --folds 3 -o {data}-2.evalstats")
    assert json.loads(cli("compare iris-1.evalstats iris-2.evalstats --json")[1])["input"]["models"] == ["mine", "lda"]
    ranking = json.loads(cli("rank iris-1.evalstats wine-1.evalstats iris-2.evalstats wine-2.evalstats --json")[1])
    assert ranking["input"]["datasets"] == ["iris", "wine"]
    assert cli("compare iris-1.evalstats wine-2.evalstats")[0] == 2


def test_json_stands_alone_on_standard_output(cli):
    _, out, _ = cli("compare scores.csv --metric accuracy --json -o r.csv")
    assert json.loads(out) == es.compare(es.read_scores("scores.csv", metric="accuracy")).to_dict()


def test_a_direction_flag_turns_the_verdict(cli):
    for flag, winner in (("--higher-is-better", "forest"), ("--lower-is-better", "knn")):
        assert json.loads(cli(f"compare scores.csv {flag} --json")[1])["pairs"][0]["better"] == winner


def test_models_can_be_chosen(cli):
    assert json.loads(cli("rank many.csv --metric accuracy --models b,d --json")[1])["input"]["models"] == ["b", "d"]


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--margin 0.01", 0),
        ("--min-gain 0.05", 1),
        ("--min-gain 0", 3),
        ("--margin error=0.01 --margin f1=0.02 --by region", 0),
    ],
)
def test_the_gates_exit_codes_with_every_output_written(cli, flags, code, tmp_path):
    assert cli(f"{GATE} {flags} -o g.md -o g.xml -o g.json")[0] == code
    assert len(list(tmp_path.glob("g.*"))) == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{GATE} --margin 1", "scale"),
        (f"{GATE} --margin lots", "0.01"),
        (f"{GATE} --margin 0.01 -o labels.csv", "is an input"),
        ("gate empty.csv --truth truth --candidate a --baseline b --margin 0.01", "empty"),
        ("gate scores.csv", "--candidate"),
        ("compare missing.csv", "missing.csv"),
        ("compare scores.csv --metric accuracy --id fold", "--id"),
        ("compare scores.csv --metric accuracy -o r.xml", "gate"),
        ("compare many.csv --metric accuracy", "rank"),
        ("run data.csv --target a", "continuous"),
        ("run data.csv --folds 61", "more folds"),
        ("run data.csv --test-size 0.2", "holdout"),
        ("run data.csv --metric f1", "--positive"),
        ("run data.csv --strategy all -o r.evalstats", "one strategy"),
    ],
)
def test_an_error_is_one_line_before_its_offers_and_exit_code_2(cli, line, message):
    code, out, err = cli(line)
    error, *offers = err.splitlines()
    assert (code, out) == (2, "") and message in error and "unforeseen" not in error
    assert all(offer.startswith("Try: evalstats ") for offer in offers)


def test_outputs_are_checked_before_any_fit(cli, monkeypatch):
    monkeypatch.setattr(es, "evaluate", lambda *_, **__: pytest.fail("fitted"), raising=False)
    for output in ("data.csv", "data.csv/r.html", "r.doc"):
        assert cli(f"run data.csv -o {output}")[0] == 2


def test_an_unforeseen_error_never_looks_like_a_verdict(cli, monkeypatch):
    monkeypatch.setattr(es, "gate", lambda *_, **__: 1 / 0, raising=False)
    code, _, err = cli(f"{GATE} --margin 0.01")
    assert code == 2 and "ZeroDivisionError" in err and "Traceback" not in err


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", {"numpy", "pandas"}),
        (f"{GATE} --margin 0.01 -o g.md -o g.xml", {"sklearn", "matplotlib", "statsmodels"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(cli, line, unwanted):
    script = f"import sys; from evalstats.cli.main import main; assert main({line.split()}) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not unwanted & set(loaded)
