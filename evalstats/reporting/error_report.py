"""The report of a gate that stopped with an error, in each format."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evalstats.core.files import replace_all
from evalstats.inference.result import JSON_FORMAT
from evalstats.reporting.document import Document, Verdict
from evalstats.reporting.formats import data
from evalstats.reporting.formats.request import Request
from evalstats.reporting.report import FORMATS, changes, check_report_path

HEADLINE = "ERROR: the gate reached no decision."


@dataclass(frozen=True)
class _ErrorRequest(Request):
    message: str

    def document(self, brief: bool = False, full: bool = False) -> Document:
        return Document(self.title or "Model gate", [Verdict(HEADLINE, [self.message], "bad")])


def report_error(message: str, path: Path, title: str | None, inputs: list[Path]) -> None:
    """Write the error to `path`. The user's templates are not used, since they may be its cause."""
    path = check_report_path(path, inputs)
    suffix = path.suffix.lower()
    fields = {"status": "error", "error": message.encode(errors="backslashreplace").decode()}
    if suffix == ".json":
        files = {path: f"{json.dumps({'format': JSON_FORMAT, **fields}, indent=2)}\n".encode()}
    elif suffix == ".csv":
        files = {path: data.to_csv(pd.DataFrame([fields]))}
    elif suffix == ".xml":
        files = {path: data.error_xml(message, title or "Model gate")}
    else:
        if suffix == ".tex":  # the error may quote a name that pdflatex cannot set
            message, title = message.encode("ascii", "backslashreplace").decode(), None
        files = FORMATS[suffix](_ErrorRequest([], False, path, title, None, message))
    replace_all(changes(path, files, inputs))


def is_gate_csv(path: Path) -> bool:
    """Whether a CSV file has the header of a gate's checks, or of its error."""
    with path.open(encoding="utf-8", errors="replace") as stream:
        header = next(csv.reader([stream.readline(10_000)]))
    return header == ["status", "error"] or {"status", "gain", "threshold", "candidate", "baseline"} <= set(header)
