"""Rows and columns of a score table that hold no scores of their own: summaries, times and sizes."""

import re
from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, quoted, words

PARTS = {
    "train": "training", "training": "training", "val": "validation", "valid": "validation",
    "validation": "validation", "dev": "validation", "test": "test", "testing": "test",
}  # fmt: skip
AVERAGES = {"mean", "average", "avg", "median"}
_SUMMARIES = AVERAGES | {
    "std", "sd", "stdev", "stddev", "deviation", "se", "sem", "var", "variance", "min", "max", "minimum", "maximum",
    "total", "sum", "count", "overall", "summary", "wins", "rank", "ci", "win", "ranks", "ranking",
}  # fmt: skip
_QUALIFIERS = {
    "standard",
    "st",
    "dev",
    "grand",
    "score",
    "of",
    "all",
    "95",
    "friedman",
    "tie",
    "ties",
    "draw",
    "losses",
}
_TIMES = {
    "time", "seconds", "secs", "ms", "duration", "runtime", "elapsed", "timestamp", "date", "fittime", "traintime",
}  # fmt: skip
_COUNTS = {
    "id", "index", "idx", "no", "nr", "#", "row", "n", "size", "samples", "instances", "features", "classes",
    "nsamples", "ninstances", "nfeatures", "nclasses", "ntrain", "ntest", "trainsize", "testsize",
    "epoch", "epochs", "step",
}  # fmt: skip
_CHECKPOINT = re.compile(r"(best|last|final|stop|stopped|selected)(epoch|step|iter|iteration|round)")


def without_summaries(table: Table, roles: dict[str, str]) -> Table:
    """Leave out rows such as 'Mean' and 'Std'. A model may be called 'mean', if its row has the other keys."""
    keys = [table.text(header) for role, header in roles.items() if role not in ("model", "metric")]
    others = [column for header, column in table.columns.items() if header not in roles.values()]
    labels = [text for text in (table.index, *(keys or others)) if isinstance(text, Text)]
    marks = [text.where(is_summary) for text in labels]
    if table.index is not None:  # the quartiles of DataFrame.describe
        marks[0] |= table.index.where({"25%", "50%", "75%"}.__contains__)
    if "model" in roles and keys:
        labels.append(table.text(roles["model"]))
        marks.append(labels[-1].where(is_summary) & np.any([text.blank for text in keys], axis=0))
    summary = np.logical_or.reduce([np.zeros(len(table), dtype=bool), *marks])
    if not summary.any():
        return table
    if summary.all():
        raise EvalstatsError(f"{table.name} holds only summaries, such as means. Give the score of each split.")
    names = dict.fromkeys(name for text, rows in zip(labels, marks, strict=True) for name in text[rows].values)
    message = f"Left out the summary rows of {table.name}: {listing(quoted(names))}."
    return table.take(~summary, Finding("summary_rows_left_out", message, {"table": table.name, "rows": list(names)}))


def without_training_rows(table: Table) -> Table:
    """Where a column says 'train', 'validation' or 'test', keep the test rows, or else the validation rows."""
    for header, column in table.columns.items():
        if not isinstance(column, Text) or len(column.values) > 4 or not all(plain(v) in PARTS for v in column.values):
            continue
        parts = column.map(lambda value: PARTS[plain(value)])
        if len(parts.values) == 1 or plain(header) == "model":
            continue
        best = "test" if "test" in parts.values else "validation"
        rows = parts.where(best.__eq__)
        text = f"Only the {best} rows of {table.name} were read, and not those whose {header!r} is "
        text += f"{listing(quoted(column[~rows].values), last='or')}."
        chose = "validation" in parts[~rows].values
        table = table.take(rows, Finding("held_out_rows", text, {"column": header, "kept": best}, in_verdict=chose))
        return replace(table, columns={other: cells for other, cells in table.columns.items() if other != header})
    return table


def is_summary(name: str) -> bool:
    """'Mean', 'Std. dev.' and 'Average rank', but not 'average blend'."""
    if plain(name) in ("wtl", "wdl", "wlt", "pvalue"):
        return True
    parts = words(name)
    rest = [part for part in parts if part not in _SUMMARIES]
    return len(rest) < len(parts) and all(part in _QUALIFIERS or recognise(part) for part in rest)


def is_bookkeeping(header: str) -> bool:
    """Times, sizes and row numbers. 'InceptionTime' and 'time series forest' are models."""
    last = re.split(r"[\W_]+", re.sub(r"[\W_]+(s|sec|min)?\W*$", "", header.casefold()))[-1]
    return plain(header) in _COUNTS or last in _TIMES or bool(_CHECKPOINT.fullmatch(plain(header)))
