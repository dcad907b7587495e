"""A report of several files keeps a list of them, so that it never overwrites a file that it did not write."""

from collections.abc import Mapping
from pathlib import Path

from evalstats.core.errors import EvalstatsError
from evalstats.core.source import fingerprint

_HEADER = "# The files that evalstats wrote here. It replaces only these, and only while they are unchanged."


def check_ours(report: Path, path: Path, content: bytes | None = None) -> None:
    """Refuse a file that an earlier run of this report did not write, or that was edited since."""
    if not path.exists():
        return
    found = _entry(path, path.read_bytes()) if path.is_file() else None
    if found not in _entries(report) and (content is None or found != _entry(path, content)):
        raise EvalstatsError(
            f"{path} was not written by evalstats, or has been edited since, so it is left as it is. "
            "Move it away, or give the report another name."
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
        raise EvalstatsError(f"{path} was not written by evalstats. Move it away, or give the report another name.")
    return entries
