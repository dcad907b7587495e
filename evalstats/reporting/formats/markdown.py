"""Markdown. A gate's is brief and stands alone, for a pull request; others have their figures beside them."""

from evalstats.inference.decision import Decision
from evalstats.reporting import escaping
from evalstats.reporting.formats.request import Files, Request
from evalstats.reporting.templating import Templates


def render(request: Request) -> Files:
    document = request.document(brief=all(isinstance(result, Decision) for result in request.results))
    paths = {figure.key: request.beside(f"figure-{figure.key}.svg") for figure in document.figures}
    text = Templates(escaping.markdown, request.template_dir).render(
        "markdown/report.md.j2", document=document, titled=request.title is not None, figure_paths=paths
    )
    files = {request.path: text.encode()}
    if document.figures:  # a gate's needs no matplotlib
        from evalstats.reporting.drawing import svg

        files |= {paths[figure.key]: svg(figure).encode() for figure in document.figures}
    return files
