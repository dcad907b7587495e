"""What is on disk after a command fails."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from junitparser import Error, JUnitXml
from pypdf import PdfReader

import evalstats as es

GATE = "gate labels.csv --truth truth --candidate new --baseline old"
COMPARE = "compare scores.csv --metric accuracy"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a limit on file sizes")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def in_a_process(line, setup="pass", **streams):
    script = f"import sys; from evalstats.cli.main import main; {setup}; sys.exit(main({line.split()}))"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-c", script], text=True, check=False, **streams)


def test_a_gates_error_replaces_its_output_in_every_format(cli):
    outputs = " ".join(f"-o g.{suffix}" for suffix in ("md", "xml", "json", "csv", "html", "pdf", "tex"))
    assert cli(f"{GATE} --margin 0.01 {outputs}")[0] == 0
    assert cli(f"{GATE} --margin 0.01 --by nowhere {outputs}")[0] == 2
    for name in ("g.md", "g.html", "g-body.tex"):
        assert "ERROR" in Path(name).read_text("utf-8") and "nowhere" in Path(name).read_text("utf-8")
    assert "nowhere" in PdfReader("g.pdf").pages[0].extract_text()
    assert json.loads(Path("g.json").read_text())["status"] == "error"
    assert pd.read_csv("g.csv")["status"].tolist() == ["error"]
    ((case,),) = JUnitXml.fromfile("g.xml")
    assert isinstance(case.result[0], Error) and "nowhere" in case.result[0].message
    assert not [path for path, content in contents().items() if b"PASS" in content or b"{pass}" in content]
    assert not list(Path().glob("g-figure*"))
    assert cli(f"{GATE} --margin 0.01 {outputs}")[0] == 0


@pytest.mark.parametrize(
    "line",
    [
        f"{GATE} --margin lots -o g.md",
        f"{GATE} --margin -o g.md",
        f"{GATE} --margin 0.01 --no-such-flag --output=g.md",
        f"{GATE} --margin 0.01 -og.md -o",
        f"{GATE} --margin 0.01 -o g.doc -o labels.csv -o g.md",
        f"{GATE} --margin 0.01 --template-dir missing --title g.md -o g.md",
        f"--no-such-flag {GATE} -o g.md",
        "gate -o missing/../g.md",
    ],
)
def test_a_usage_error_replaces_an_earlier_pass(cli, line):
    Path("g.md").write_text("PASS")
    assert cli(line)[0] == 2
    assert Path("g.md").read_text("utf-8").startswith("<!-- evalstats gate -->\n") and "## ERROR" in Path(
        "g.md"
    ).read_text("utf-8")


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_unforeseen_error_or_an_interruption_is_reported(cli, monkeypatch, error):
    def gate(*_, **__):
        raise error("森林")

    monkeypatch.setattr(es, "gate", gate, raising=False)
    assert cli(f"{GATE} --margin 0.01 -o g.md -o g.tex")[0] == 2
    assert "ERROR" in Path("g.md").read_text("utf-8") and "ERROR" in Path("g-body.tex").read_text("utf-8")


@pytest.mark.parametrize(
    "line",
    [
        f"{GATE} --margin 0.01 -o missing/../labels.csv",
        f"{GATE} --margin 0.01 -o missing/../paper.tex",
        f"{GATE} --no-such-flag -o labels.csv -o paper.tex -o notes.txt",
        "gate -o labels.csv --truth truth --candidate new --baseline old --margin 0.01",
        "gate missing/../table.md -o table.md",
        f"{COMPARE} -o missing/../scores.csv",
        f"{COMPARE} -o missing/../paper.tex",
        "compare scores.csv --no-such-flag -o table.md",
        "run ~/data.csv --models lda -o missing/../data.csv",
    ],
)
def test_inputs_and_the_authors_files_are_never_replaced(cli, line, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("paper.tex", "notes.txt", "table.md"):
        Path(name).write_text("mine")
    before = contents()
    assert cli(line)[0] == 2
    assert contents() == before


def test_a_reports_own_table_is_safe_once_it_is_the_input(cli):
    cli("rank many.csv --metric accuracy -o r.tex")
    (table,) = [path for path in Path().glob("r-table-*.csv") if path.read_text("utf-8").startswith("Data set")]
    before = contents()
    code, _, err = cli(f"rank {table} --metric accuracy --models a,b -o r.tex")
    assert code == 2 and "is an input" in err and contents() == before


@pytest.mark.parametrize("failing", ["r.md", "r.html", "r-body.tex"])
def test_a_file_that_cannot_be_replaced_leaves_every_report_as_it_was(cli, monkeypatch, failing):
    cli(f"{COMPARE} --rope 0.01 -o r.md -o r.tex -o r.html")
    before, replace = contents(), Path.replace

    def locked(source, target):
        if target.name == failing:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    code, _, err = cli(f"{COMPARE} --alpha 0.2 -o r.json -o r.md -o r.tex -o r.html")
    assert code == 2 and failing in err and contents() == before


def limit_files_to(size):
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


@linux_only
def test_on_a_full_disk_an_earlier_pass_is_removed(cli):
    cli(f"{GATE} --margin 0.01 -o g.md -o g.pdf")
    done = in_a_process(f"{GATE} --margin 0.01 -o g.md -o g.pdf", limit_files_to(10))
    assert done.returncode == 2 and "Free some space" in done.stderr and "unforeseen" not in done.stderr
    assert not list(Path().glob("g.*")) and not list(Path().glob(".evalstats*"))


@linux_only
@pytest.mark.parametrize("line", [COMPARE, "--help"])
def test_a_full_standard_output_is_one_plain_error(cli, line):
    with Path("/dev/full").open("w") as full:
        done = in_a_process(line, stdout=full)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "Free some space" in done.stderr


@linux_only
def test_an_error_that_cannot_be_printed_still_exits_with_2(cli):
    with Path("/dev/full").open("w") as full:
        assert in_a_process("gate", stderr=full).returncode == 2
