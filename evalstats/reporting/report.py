"""Writing results to a file, in the format that its extension names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.files import PathLike, check_writable, replace_all
from evalstats.core.source import fingerprint
from evalstats.inference.result import Result
from evalstats.reporting.formats import data, latex, pages
from evalstats.reporting.formats.request import Files, Request
from evalstats.reporting.names import check_names

Results = Result | Sequence[Result] | Mapping[str, Result]
FORMATS: dict[str, Callable[[Request], Files]] = {
    ".html": pages.render_html,
    ".pdf": pages.render_pdf,
    ".md": pages.render_markdown,
    ".tex": latex.render,
    ".json": data.render_json,
    ".csv": data.render_csv,
    ".xml": data.render_junit,
}
_HEADER = "# The files that evalstats wrote here. It replaces only these, and only while they are unchanged."


def report(
    result: Results,
    path: PathLike,
    *,
    title: str | None = None,
    names: Mapping[str, str] | None = None,
    full: bool = False,
    template_dir: PathLike | None = None,
) -> Path:
    """Write a result to a file, in the format that the file's extension names.

    Parameters
    ----------
    result : Comparison, Ranking, Decision or Plan, or a list or mapping of them
        What `compare`, `rank`, `gate` or `plan` returned. A mapping's keys name the sections.
    path : str or path-like
        The file to write. It ends in .html, .pdf, .md, .tex, .json, .csv or, for a decision, .xml (JUnit).
        Markdown and LaTeX put their figures beside it. Missing folders are made.
    title : str, optional
        The report's title, in place of the default.
    names : mapping of str to str or Latex, optional
        Display names for models and data sets. It may hold names that the results lack. JSON, CSV, JUnit and the
        names of LaTeX macros keep the original ones.
    full : bool, default False
        Hold every table, figure and finding, and not only those that bear on the verdict.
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
    replace_all(render(result, path, title, template_dir, full, names))
    return path


def render(
    result: Results,
    path: PathLike,
    title: str | None,
    template_dir: PathLike | None,
    full: bool = False,
    names: Mapping[str, str] | None = None,
) -> dict[Path, bytes | None]:
    """The changes to files that `report` makes, for `replace_all`."""
    many, headings = isinstance(result, list | tuple | Mapping), []
    if isinstance(result, Mapping):
        headings, result = [each if isinstance(each, str) else str(each) for each in result], list(result.values())
    check_names(names := {} if names is None else names)
    results = list(result) if isinstance(result, Sequence) else [result]
    if not results or not all(isinstance(each, Result) for each in results):
        raise EvalstatsError(
            "A report needs what compare, rank, gate or plan returns, or a list or mapping of those.",
            code="not_a_result",
        )
    if template_dir is not None and not Path(template_dir).is_dir():
        raise EvalstatsError(
            f"template_dir= (--template-dir) is {template_dir}, which is no folder. Check the path.",
            code="no_template_folder",
            offers=[{"template_dir": None}],
        )
    inputs = [source for each in results for source in each.inputs]
    path = check_report_path(path, inputs)
    folder = None if template_dir is None else Path(template_dir)
    request = Request(results, many, path, title, folder, full=full, headings=headings, names=names)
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
        raise EvalstatsError(
            f"{path} names no report format. End it in {listing(FORMATS, last='or')}.", code="unknown_format"
        )
    path = check_writable(path, inputs)
    if suffix == ".tex":
        latex.check_name(path)
        check_ours(path, path)
    return path


# A report of several files keeps a list of them, so that it never overwrites a file that it did not write.


def check_ours(report: Path, path: Path, content: bytes | None = None) -> None:
    """Refuse a file that an earlier run of this report did not write, or that was edited since."""
    if not path.exists():
        return
    found = _entry(path, path.read_bytes()) if path.is_file() else None
    if found not in _entries(report) and (content is None or found != _entry(path, content)):
        raise EvalstatsError(
            f"{path} was not written by evalstats, or has been edited since, so it is left as it is. "
            "Move it away, or give the report another name.",
            code="not_our_file",
        )


def bundle_changes(report: Path, files: Mapping[Path, bytes]) -> dict[Path, bytes | None]:
    """The files and their new list, and None for each file that only an earlier run of this report wrote."""
    for path, content in files.items():
        check_ours(report, path, content)
    old = _entries(report)
    listed = [report.parent / entry.partition(" ")[2] for entry in old]
    outdated = [path for path in listed if path.is_file() and _entry(path, path.read_bytes()) in old]
    new = sorted(_entry(path, content) for path, content in files.items())
    return {**dict.fromkeys(outdated), **files, _list_path(report): "\n".join([_HEADER, *new, ""]).encode()}


def _list_path(report: Path) -> Path:
    kind = "" if report.suffix.lower() == ".tex" else f"-{report.suffix[1:].lower()}"
    return report.with_name(f"{report.stem}{kind}-files.txt")


def _entry(path: Path, content: bytes) -> str:
    unix_lines = content.replace(b"\r\n", b"\n")  # git on Windows changes the line ends
    return f"{fingerprint([unix_lines])} {path.name}"


def _entries(report: Path) -> list[str]:
    path = _list_path(report)
    if not path.exists():
        return []
    header, *entries = path.read_text("utf-8", errors="replace").splitlines() or [""]
    if header != _HEADER:
        raise EvalstatsError(
            f"{path} was not written by evalstats. Move it away, or give the report another name.", code="not_our_file"
        )
    return entries
