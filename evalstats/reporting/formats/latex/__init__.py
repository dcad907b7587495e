"""A paper's appendix: a whole document, its body for \\input, and its figures, tables, macros and references."""

import re
from functools import partial
from pathlib import Path

from evalstats.core.errors import EvalstatsError
from evalstats.reporting.escaping import printable
from evalstats.reporting.formats.data import table_csv
from evalstats.reporting.formats.latex.macros import named_macros
from evalstats.reporting.formats.latex.paper import Paper, for_a_paper
from evalstats.reporting.formats.latex.passages import passages, spanning
from evalstats.reporting.formats.latex.tables import layout
from evalstats.reporting.formats.latex.text import latex
from evalstats.reporting.formats.request import Files, Request
from evalstats.reporting.sections.assemble import headline_numbers
from evalstats.reporting.templating import Templates


def check_name(path: Path) -> None:
    if bad := re.search(r'[\\{}%#$&~^"]', path.stem):
        raise EvalstatsError(f"LaTeX cannot read a file with {bad[0]!r} in its name. Rename {path.name}.")


def render(request: Request) -> Files:
    from evalstats.reporting.drawing import pdf

    document = request.document()
    if request.results:
        paper, numbers = for_a_paper(document, request.results), headline_numbers(request.results)
    else:  # a gate's error, which keeps every word
        paper, numbers = Paper([list(document.blocks)], []), []
    body = request.path.with_name(f"{request.path.stem}-body.tex")
    fill = partial(
        Templates(latex, request.template_dir, angle_brackets=True).render,
        document=document,
        stem=request.stem,
        body=body.stem,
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
