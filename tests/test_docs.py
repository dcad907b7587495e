"""The examples in the docs and under reports/ run, and the links lead somewhere."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

import evalstats as es
from evalstats.cli.main import command, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?^```(\w+)\n(.*?)^```", re.S | re.M)


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(kind == "python" for _, kind, _ in blocks(page))], ids=lambda p: p.name
)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for name, language, text in blocks(page):
        if name:
            Path(name).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "sh":
            for line in re.findall(r"^evalstats (.*)", text, re.M):
                assert main(shlex.split(line, comments=True)) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_interface_page_names_everything_public():
    text = (ROOT / "docs" / "interface.md").read_text("utf-8")
    flags = [
        flag for each in command.commands.values() for option in each.params for flag in option.opts if flag[0] == "-"
    ]
    assert [name for name in [*es.__all__, *flags] if name not in text] == []


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("script_report", "comparison.pdf"),
        ("ci_gate", "gate.md"),
        ("handout", "handout.pdf"),
        ("paper_appendix", "appendix.tex"),
    ],
)
def test_the_example_scripts_run(script, output, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", [script, str(tmp_path)])
    runpy.run_path(str(ROOT / "reports" / f"{script}.py"))
    assert (tmp_path / output).stat().st_size
