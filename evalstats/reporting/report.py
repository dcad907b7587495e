"""Writing results to a file, in the format that its extension names."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.files import PathLike, check_writable, replace_all
from evalstats.inference.result import Result
from evalstats.reporting.bundle import bundle_changes, check_ours
from evalstats.reporting.formats import data, html, junit, latex, markdown, pdf
from evalstats.reporting.formats.request import Files, Request

FORMATS: dict[str, Callable[[Request], Files]] = {
    ".html": html.render,
    ".pdf": pdf.render,
    ".md": markdown.render,
    ".tex": latex.render,
    ".json": data.render_json,
    ".csv": data.render_csv,
    ".xml": junit.render,
}


def report(
    result: Result | Sequence[Result], path: PathLike, *, title: str | None = None, template_dir: PathLike | None = None
) -> Path:
    """Write a result to a file, in the format that the file's extension names.

    Parameters
    ----------
    result : Comparison, Ranking, Decision or Plan, or a list of them
        What `compare`, `rank`, `gate` or `plan` returned.
    path : str or path-like
        The file to write. It ends in .html, .pdf, .md, .tex, .json, .csv or, for a decision, .xml (JUnit).
        Markdown and LaTeX put their figures beside it. Missing folders are made.
    title : str, optional
        The report's title, in place of the default.
    template_dir : str or path-like, optional
        A folder of templates. One such as ``html/table.html.j2`` replaces the built-in template of that name.

    Returns
    -------
    pathlib.Path
        The file that was written.

    Raises
    ------
    EvalstatsError
        If a file cannot be written, or is one that the result was read from. No file has changed then.

    Examples
    --------
    >>> scores = {"forest": [0.91, 0.88, 0.93, 0.86, 0.90], "knn": [0.88, 0.87, 0.89, 0.87, 0.85]}
    >>> comparison = es.compare(es.read_scores(scores, metric="accuracy", folds=5))
    >>> es.report(comparison, "report.html", title="Forest or neighbours?").name
    'report.html'
    """
    path = check_report_path(path)
    replace_all(render(result, path, title, template_dir))
    return path


def render(
    result: Result | Sequence[Result], path: PathLike, title: str | None, template_dir: PathLike | None
) -> dict[Path, bytes | None]:
    """The changes to files that `report` makes, for `replace_all`."""
    many = isinstance(result, list | tuple)
    results = list(result) if isinstance(result, Sequence) else [result]
    if not results or not all(isinstance(each, Result) for each in results):
        raise EvalstatsError("A report needs what compare, rank, gate or plan returns, or a list of those.")
    if template_dir is not None and not Path(template_dir).is_dir():
        raise EvalstatsError(f"template_dir= (--template-dir) is {template_dir}, which is no folder. Check the path.")
    inputs = [source for each in results for source in each.inputs]
    path = check_report_path(path, inputs)
    request = Request(results, many, path, title, None if template_dir is None else Path(template_dir))
    return changes(path, FORMATS[path.suffix.lower()](request), inputs)


def changes(path: Path, files: Files, inputs: Sequence[Path]) -> dict[Path, bytes | None]:
    """What to write and remove for the report at `path`, once it is known that none of it is the user's."""
    # A .tex file of the same name is likely to be the author's paper, so it is guarded like the files beside it.
    guarded = {each: content for each, content in files.items() if each != path or path.suffix.lower() == ".tex"}
    changed = bundle_changes(path, guarded) if guarded else {}
    for each in changed:
        check_writable(each, inputs)
    return {**changed, **files}


def check_report_path(path: PathLike, inputs: Iterable[Path] = ()) -> Path:
    """Refuse, before any work is done, a path that no report can be written to."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise EvalstatsError(f"{path} names no report format. End it in {listing(FORMATS, last='or')}.")
    path = check_writable(path, inputs)
    if suffix == ".tex":
        latex.check_name(path)
        check_ours(path, path)
    return path
