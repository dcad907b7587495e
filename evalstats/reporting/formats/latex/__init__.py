"""A paper's appendix: a whole document, its body for \\input, and its figures, tables, macros and references."""

import re
import unicodedata
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from evalstats.core.errors import EvalstatsError
from evalstats.reporting.escaping import latex, printable
from evalstats.reporting.formats.data import table_csv
from evalstats.reporting.formats.latex.floats import layout, passages, spanning
from evalstats.reporting.formats.latex.paper import Paper, for_a_paper
from evalstats.reporting.formats.request import Files, Request
from evalstats.reporting.names import with_markup
from evalstats.reporting.sections.assemble import headline_numbers
from evalstats.reporting.table import Table
from evalstats.reporting.templating import Templates

_DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]


def check_name(path: Path) -> None:
    if bad := re.search(r'[\\{}%#$&~^"]', path.stem):
        raise EvalstatsError(
            f"LaTeX cannot read a file with {bad[0]!r} in its name. Rename {path.name}.", code="bad_latex_name"
        )


def render(request: Request) -> Files:
    if request.results and all(isinstance(result, Table) for result in request.results):
        return {request.path: tables_alone(request).encode()}
    from evalstats.reporting.plots.drawing import pdf

    # Every table and figure gets its file, whether or not the body has room for it.
    document = request.document(full=True)
    if request.results:
        paper = for_a_paper(document if request.full else request.document(), request.shown, request.full)
        paper, document = with_markup(paper, request.names), with_markup(document, request.names)
        numbers = headline_numbers(request.results, request.headings, request.names)
    else:  # a gate's error, which keeps every word
        paper, numbers = Paper([list(document.blocks)], []), []
    body = request.path.with_name(f"{request.path.stem}-body.tex")
    fill = partial(
        Templates(latex, request.template_dir, angle_brackets=True).render,
        document=document,
        stem=request.stem,
        body=body.stem,
        full=request.full,
        layout=layout,
        passages=[passage for part in paper.parts for passage in passages(part)],
        spanning=spanning([block for part in paper.parts for block in part]),
        remarks=[printable(remark) for remark in paper.remarks],
        macros=named_macros(request.stem, numbers),
    )
    texts = {
        request.path: fill("latex/report.tex.j2"),
        body: fill("latex/body.tex.j2"),
        request.beside("macros.tex"): fill("latex/macros.tex.j2"),
        request.beside("references.bib"): fill("latex/references.bib.j2"),
    }
    files = {path: text.encode() for path, text in texts.items()}
    for table in document.tables:
        files[request.beside(f"table-{table.key}.tex")] = fill("latex/table.tex.j2", block=table, spanning=()).encode()
        files[request.beside(f"table-{table.key}.csv")] = table_csv(table)
    return files | {request.beside(f"figure-{figure.key}.pdf"): pdf(figure) for figure in document.figures}


def tables_alone(request: Request) -> str:
    """Main tables as floats, for \\input."""
    fill = partial(Templates(latex, request.template_dir, angle_brackets=True).render, "latex/table.tex.j2")
    return "".join(
        fill(block=each, stem=request.stem, layout=layout, spanning=()) for each in request.document().tables
    )


def named_macros(stem: str, numbers: list[tuple[list[str], str]]) -> list[tuple[str, str, str]]:
    """For each number, its macro's name, its text and its description, which goes unescaped into a comment."""
    prefix = _letters(stem) or "Report"
    names = _distinct(word for words, _ in numbers for word in words)
    return [
        (prefix[0].lower() + prefix[1:] + "".join(names[word] for word in words), text, printable(" ".join(words)))
        for words, text in numbers
    ]


def _distinct(words: Iterable[str]) -> dict[str, str]:
    """Each word in letters only. Where two would be the same, as C4.5 and C45 are, the later one gains an X."""
    names: dict[str, str] = {}
    for word in sorted(set(words)):
        name = _letters(word)
        while not name or name in names.values():
            name += "X"
        names[word] = name
    return names


def _letters(text: str) -> str:
    """The text in letters only, for a macro's name: 'k-NN(k=1)' becomes KNNKOne."""
    text = re.sub("[Α-ω]", lambda greek: f" {unicodedata.name(greek[0], 'x').split()[-1].lower()} ", text)
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    parts = re.findall(r"[A-Za-z]+|\d", plain)
    return "".join(_DIGITS[int(part)] if part.isdigit() else part[0].upper() + part[1:] for part in parts)
