"""The formats for people to read: HTML, Markdown and PDF."""

import re
import shutil
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from markupsafe import Markup

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.files import writing
from evalstats.inference.gate.decision import Decision
from evalstats.reporting import escaping
from evalstats.reporting.document import Document, Figure, Heading, Items, Verdict
from evalstats.reporting.formats.request import Files, Request
from evalstats.reporting.templating import Templates

if TYPE_CHECKING:
    from typst import Fonts

COMMENT_MARKER = "<!-- evalstats gate -->\n"  # hidden, so that a CI job can find its earlier comment and update it


def render_html(request: Request) -> Files:
    """One file that needs no network."""
    templates = Templates(escaping.html, request.template_dir)
    return {request.path: templates.render("html/report.html.j2", document=request.document(), svg=_inline).encode()}


def _inline(figure: Figure) -> Markup:
    from evalstats.reporting.plots.drawing import svg

    opening, rest = svg(figure).split(">", 1)
    # The page sizes the figure, and matplotlib's names for its groups would repeat from figure to figure.
    opening = re.sub(r' (width|height|xmlns(:\w+)?|version)="[^"]*"', "", opening)
    return Markup(f"{opening}>" + re.sub(r'<g id="[^"]*"', "<g", rest))


def render_markdown(request: Request) -> Files:
    """A gate's is brief and stands alone, for a pull request. Others have their figures beside them."""
    is_comment = all(isinstance(result, Decision) for result in request.results)
    document = _first_screens(request.document(brief=True)) if is_comment else request.document()
    paths = {figure.key: request.beside(f"figure-{figure.key}.svg") for figure in document.figures}
    text = Templates(escaping.markdown, request.template_dir).render(
        "markdown/report.md.j2", document=document, titled=request.title is not None, figure_paths=paths
    )
    files = {request.path: (COMMENT_MARKER + text if is_comment else text).encode()}
    if document.figures:  # a gate's needs no matplotlib
        from evalstats.reporting.plots.drawing import svg

        files |= {paths[figure.key]: svg(figure).encode() for figure in document.figures}
    return files


def _first_screens(document: Document) -> Document:
    """Without the line on the input, and without all that stands under an ordinary heading."""
    kept = [own for own in document.sections if not isinstance(own[0], Heading) or own[0].part]
    blocks = [replace(block, understood="") if isinstance(block, Verdict) else block for own in kept for block in own]
    return replace(document, blocks=blocks)


def render_pdf(request: Request) -> Files:
    """Typeset by Typst."""
    import matplotlib
    import typst

    from evalstats.reporting.plots.drawing import svg

    document = request.document()
    fill = partial(Templates(escaping.typst, request.template_dir).render, "typst/report.typ.j2")
    source = fill(document=document)
    figures = {figure.key: svg(figure) for figure in document.figures}
    with writing("the PDF's parts in the temporary folder"), TemporaryDirectory() as folder:
        # The figures were laid out in matplotlib's fonts, so Typst needs those too.
        # LastResort has a box for every character, and Typst would set whole labels in it.
        for font in Path(matplotlib.get_data_path(), "fonts", "ttf").glob("*.ttf"):
            if not font.name.startswith("LastResort"):
                shutil.copyfile(font, Path(folder, font.name))
        fonts = typst.Fonts(font_paths=[folder])
        missing = _missing_characters("".join([source, *figures.values()]), fonts)
        if missing:
            note = (
                f"No installed font has {listing(f'U+{ord(char):04X}' for char in missing)}, so the PDF shows a "
                "placeholder for each. Install a font that has them, such as Noto, or write the report as .html."
            )
            warnings.warn(note, stacklevel=4)
            source = fill(document=replace(document, blocks=[Items([note]), *document.blocks]))
        # In a figure, Typst seeks no font for the characters that follow a missing one.
        placeholders = dict.fromkeys(map(ord, missing), "\N{REPLACEMENT CHARACTER}")
        for key, drawing in figures.items():
            Path(folder, f"{key}.svg").write_text(drawing.translate(placeholders), "utf-8")
        main = Path(folder, "report.typ")
        main.write_text(source, "utf-8")
        try:
            content = typst.compile(main, font_paths=fonts)
        except typst.TypstError as error:
            raise EvalstatsError(
                f"Typst could not set the report: {error}. Check any template that you override.", code="typst_failed"
            ) from error
    assert isinstance(content, bytes)
    return {request.path: content}


def _missing_characters(text: str, fonts: "Fonts") -> list[str]:
    """The characters that none of the fonts has. Typst names no such character, but refuses one in PDF/A."""
    import typst

    def can_set(characters: str) -> bool:
        try:
            typst.compile(f"#{escaping.typst(characters)}".encode(), font_paths=fonts, pdf_standards=["a-2b"])
        except typst.TypstError:
            return False
        return True

    characters = sorted(char for char in set(text) if not char.isascii() and char.isprintable())
    return [] if can_set(" ".join(characters)) else [char for char in characters if not can_set(char)]
