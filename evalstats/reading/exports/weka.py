"""Weka's "Output predictions", as CSV or plain text, alone or within the rest of its output."""

import re

import numpy as np

from evalstats.core.arrays import IntArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.reading.exports.columns import has, prefixed, present, with_columns
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.held_out import only_training
from evalstats.reading.tables.delimited import WEKA_QUOTING, Body, read_body
from evalstats.reading.tables.table import Column, Table
from evalstats.reading.tables.text import spell

START = re.compile(r'^[ "]*inst#[ "]*([,;\t| ])[ "]*actual\b.*\n', re.IGNORECASE | re.MULTILINE)
_PRINTED = re.compile(r" *(\d+) +(\d+:.*?) +(\d+:.*?|\?) +(\+?) *([\d.,*]+|\?) *(?:\(.*)?")
_LABEL = re.compile(r"(\d+):(.*)")


def parse(name: str, text: str) -> Table:
    starts = list(START.finditer(text))
    if len(starts) != 1:
        raise EvalstatsError(f"{name} has {len(starts)} lists of predictions. Save one to a file.")
    (start,) = starts
    if re.search(r"=== Predictions on training", text[: start.start()]):
        raise only_training(name)
    rows = text[start.end() :].partition("\n===")[0]
    first_line = text.count("\n", 0, start.end()) + 1
    if start[1] == " ":
        rows, mark = _as_csv(name, rows, first_line), ","
        headers = start[0].split()[:5]
        headers += [""] * (rows.partition("\n")[0].rpartition('"')[2].count(",") - 2)
    else:
        mark = start[1]
        headers = [spell(header.strip('"\n ')) for header in start[0].split(mark)]
    # Only the first of the columns with the classes' probabilities has a header.
    if "distribution" in (folded := [header.casefold() for header in headers]):
        first = folded.index("distribution")
        count = next((i for i, header in enumerate(headers[first + 1 :], 1) if header), len(headers) - first)
        headers[first : first + count] = [f"distribution {number}" for number in range(1, count + 1)]
    dialect = {"delimiter": mark, **(WEKA_QUOTING if f"{mark}'" in rows else {})}
    return read_body(Body(name, rows.replace(f"{mark}*", mark).encode(), first_line, dialect), headers, ())


def _as_csv(name: str, rows: str, first_line: int) -> str:
    lines = []
    for number, line in enumerate(rows.split("\n"), first_line):
        found = _PRINTED.fullmatch(line)
        if line.strip() and not found:
            raise EvalstatsError(f"Line {number} of {name} is no prediction. In Weka, output the predictions as CSV.")
        lines.append(found.expand(r'\1,"\2","\3",\4,\5') if found else "")
    return "\n".join(lines)


def read(table: Table, given: Roles) -> Export | None:
    if not has(table, "inst#", "actual", "predicted"):
        return None
    roles = present(table, id="inst#", truth="actual", prediction="predicted", confidence="prediction", fold="fold")
    labels = {roles[role]: table.text(roles[role]) for role in ("truth", "prediction")}
    classes = _classes([label for text in labels.values() for label in text.values])
    columns: dict[str, Column] = {
        header: text.map(lambda label: classes.get(label.partition(":")[0], label) if ":" in label else label)
        for header, text in labels.items()
    }
    probabilities = {
        classes.get(number, f"class {number}"): header for number, header in prefixed(table, "distribution ").items()
    }
    design, findings = None, []
    if not table.text(roles["id"]).unique and not {"id", "fold", "model"} & {*given, *(roles.keys() - {"id"})}:
        folds = _folds(table, roles["id"])
        columns |= {"fold": folds, "position": np.arange(1, len(table) + 1)}
        roles |= {"fold": "fold", "id": "position"}
        design = Design("loo") if folds[-1] == len(table) else Design("kfold", folds=int(folds[-1]), stratified=True)
        text = "Weka does not say which row a prediction is for, so every model must have been run with the same seed."
        findings.append(Finding("paired_by_position", text, in_verdict=True))
    table = with_columns(table, columns)
    return Export("Weka", "predictions", table, roles, probabilities, design=design, findings=tuple(findings))


def _classes(labels: list[str]) -> dict[str, str]:
    """Each class's name by its number, from labels such as '2:yes'. Names that were cut to the same keep the number."""
    names = {found[1]: found[2] for label in labels if (found := _LABEL.fullmatch(label))}
    if len(set(names.values())) < len(names):
        return {number: f"{number}:{name}" for number, name in names.items()}
    return names


def _folds(table: Table, header: str) -> IntArray:
    """Under cross-validation, the count starts again with each fold."""
    counts = table.numbers(header)
    if counts[0] != 1 or not ((np.diff(counts) == 1) | (counts[1:] == 1)).all():
        raise EvalstatsError(
            f"The rows of {table.name} are not in Weka's order, which alone shows their folds. Export them again."
        )
    return np.cumsum(counts == 1)
