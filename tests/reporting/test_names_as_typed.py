"""Users' text in GitHub's Markdown, and in a PDF whose fonts lack a character."""

import html
import re

import pytest
from cmarkgfm import github_flavored_markdown_to_html
from cmarkgfm.cmark import Options
from pypdf import PdfReader

import evalstats as es
from tests.reporting.contents import in_markdown
from tests.samples import FOREST, KNN, fold_scores

NO_FONT = "\N{KHITAN SMALL SCRIPT CHARACTER-18B00}\N{NUSHU CHARACTER-1B170}\N{MAKASAR LETTER KA}"


@pytest.mark.parametrize(
    "text",
    [
        *["100. x", "123456789) x", "7.", " 1. x", " - x", "    x", "-1.5", "1.5 x", "---", "[ ] x"],
        *["bob@example.com", "a+b@my_site.org", "a@-b.org", "mailto:a@b.org", "www.example.com", "ftp://example.com"],
    ],
)
def test_github_shows_text_as_typed(text, tmp_path):
    page = github_flavored_markdown_to_html(in_markdown(text, tmp_path), Options.CMARK_OPT_UNSAFE)
    assert re.findall(r"<(\w+)", page) == ["p"]
    assert html.unescape(re.sub("<.*?>", "", page)).strip() == text.strip()


def test_a_missing_character_is_remarked_and_spares_the_rest_of_its_label(tmp_path):
    comparison = es.compare(fold_scores({f"forest {NO_FONT}": FOREST, "knn": KNN}))
    with pytest.warns(UserWarning, match="No installed font") as caught:
        path = es.report(comparison, tmp_path / "r.pdf")
    page = PdfReader(path).pages[0]
    assert "No installed font has U+" in page.extract_text() and caught[0].filename == __file__
    assert b"LastResort" not in path.read_bytes()


def test_a_pdf_whose_characters_all_have_a_font_has_no_such_note(tmp_path):
    comparison = es.compare(fold_scores({"α-лес אב ❤\ufe0f e\u0301": FOREST, "knn": KNN}))
    assert "installed font" not in PdfReader(es.report(comparison, tmp_path / "r.pdf")).pages[0].extract_text()
