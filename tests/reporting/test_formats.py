import csv
import json
import re
from html.parser import HTMLParser

import pytest
from junitparser import Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt
from pypdf import PdfReader

import evalstats as es
from tests.core.errors import refused
from tests.reporting.contents import in_markdown
from tests.reporting.designs import of_cancer
from tests.samples import AWKWARD_NAMES, cancer_run, dataset_table, disagreeing, fold_scores, ranked

KINDS = ["comparison", "decision", "ranking"]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def from_markdown(source):
    return Page(MarkdownIt().enable(["table", "strikethrough"]).render(source))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("suffix", "parse"), [(".html", Page), (".md", from_markdown)])
def test_names_stay_text_in_html_and_markdown(awkward, kind, suffix, parse, tmp_path):
    page = parse(es.report(awkward[kind], tmp_path / f"r{suffix}", title="<script>*t*", full=True).read_text("utf-8"))
    assert not page.tags & {"b", "i", "em", "script", "a"}
    assert all(name in page.text for name in [*AWKWARD_NAMES, "<script>*t*"])


@pytest.mark.parametrize(
    "text", ["1. one", "- a", "+ b", "_a_ b_c", "~~a~~", "[a](b)", "&amp;", "`a`", "# a", "a\\", "==="]
)
def test_markdown_escaping_round_trips(text, tmp_path):
    page = from_markdown(in_markdown(text, tmp_path))
    assert (page.tags, page.text.strip()) == ({"p"}, text)


@pytest.mark.parametrize("kind", KINDS)
def test_the_pdf_has_names_as_selectable_text_page_numbers_and_no_bitmaps(awkward, kind, tmp_path):
    pages = PdfReader(es.report(awkward[kind], tmp_path / "r.pdf", full=True)).pages
    text = re.sub(r"\s", "", "".join(page.extract_text() for page in pages))
    assert all(name.replace(" ", "") in text for name in AWKWARD_NAMES)
    assert f"{len(pages)}/{len(pages)}" in text
    assert not any(page.images for page in pages)


def test_a_long_table_repeats_its_header(tmp_path):
    pages = PdfReader(es.report(ranked(dataset_table(datasets=120)), tmp_path / "r.pdf")).pages
    with_rows = [text for page in pages if re.search(r"set\d\d\d", text := page.extract_text())]
    assert len(with_rows) > 1 and all("Data set" in text for text in with_rows)


@pytest.mark.parametrize("kind", KINDS)
def test_a_csv_cell_is_never_a_formula(awkward, kind, tmp_path):
    es.report(awkward[kind], tmp_path / "r.csv")
    es.report(awkward[kind], tmp_path / "r.tex")
    cells = [
        cell
        for path in tmp_path.glob("*.csv")
        for row in csv.reader(path.read_text("utf-8").splitlines())
        for cell in row
    ]
    assert f"'{AWKWARD_NAMES[1]}" in cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-(?![\d.])", cell)]


@pytest.mark.parametrize("suffix", [".html", ".pdf", ".md", ".tex", ".json", ".csv"])
def test_the_same_result_renders_to_the_same_bytes(suffix, tmp_path):
    def files(folder):
        es.report(es.compare(fold_scores()), tmp_path / folder / f"r{suffix}")
        return {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()}

    assert files("one") == files("two")


def test_json_is_the_dict_or_a_list_of_them(awkward, tmp_path):
    results = list(awkward.values())
    assert json.loads(es.report(results, tmp_path / "r.json").read_text()) == [each.to_dict() for each in results]
    assert json.loads(es.report(results[0], tmp_path / "r.json").read_text()) == results[0].to_dict()


@pytest.mark.parametrize(("require_slices", "slice_outcome"), [(False, Skipped), (True, Failure)])
def test_junit_has_a_case_per_check_and_is_red_when_the_gate_blocks(require_slices, slice_outcome, tmp_path):
    table = disagreeing(0, 0, 1000).assign(part=["<a>&\x07"] * 4 + ["rest"] * 996)
    predictions = es.read_predictions(table, keep="part")
    decision = es.gate(predictions, "new", "old", margin=0.01, by="part", require_slices=require_slices)
    (suite,) = JUnitXml.fromfile(str(es.report(decision, tmp_path / "r.xml")))
    assert {case.name.strip(): [type(result) for result in case.result] for case in suite} == {
        "error on all rows": [],
        "error on part = <a>&": [slice_outcome],
        "error on part = rest": [],
    }
    assert bool(suite.failures) == (not decision)


def test_a_gates_markdown_is_one_file_with_the_verdict_first(awkward, tmp_path):
    _, first, *_ = filter(None, es.report(awkward["decision"], tmp_path / "r.md").read_text("utf-8").splitlines())
    assert first.startswith(f"## {awkward['decision'].status.upper()}")
    assert [path.name for path in tmp_path.iterdir()] == ["r.md"]


def test_one_template_can_be_overridden(tmp_path):
    template = tmp_path / "html" / "verdict.html.j2"
    template.parent.mkdir()
    template.write_text("<aside>{{ block.headline }}</aside>")
    text = es.report(of_cancer(), tmp_path / "r.html", template_dir=tmp_path).read_text("utf-8")
    assert "<aside>" in text and "<table>" in text
    template.write_text("{{ block.nothing }}")
    with refused("template_failed"):
        es.report(of_cancer(), tmp_path / "r.html", template_dir=tmp_path)
    assert (tmp_path / "r.html").read_text("utf-8") == text


def test_what_cannot_be_written_is_refused_and_nothing_is_lost(tmp_path):
    source = tmp_path / "scores.csv"
    source.write_text(content := "fold,a,b\n1,.9,.8\n2,.8,.8\n3,.7,.5\n")
    comparison = es.compare(es.read_scores(source, metric="accuracy"))
    for result, name, code in [
        (comparison, "scores.csv", "output_is_input"),
        (comparison, "r.docx", "unknown_format"),
        (comparison, "r.xml", "junit_needs_gate"),
        (cancer_run(), "r.html", "not_a_result"),
    ]:
        with refused(code):
            es.report(result, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]
