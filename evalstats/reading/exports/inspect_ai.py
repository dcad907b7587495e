"""Inspect: a log, as .eval or .json, and the table of `samples_df`."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any
from zlib import error as ZlibError

import pandas as pd

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.exports.columns import has, prefixed, present, varies, with_columns
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.tables.frames import read_frame
from evalstats.reading.tables.limits import check_bytes
from evalstats.reading.tables.table import Table

START = re.compile(r'\A\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
# Correct, partly correct, incorrect and no answer, as Inspect counts them.
_GRADES = {"c": "1", "p": "0.5", "i": "0", "n": "0", "yes": "1", "no": "0", "true": "1", "false": "0"}


def parse(name: str, text: str) -> Table:
    try:
        log = json.loads(text)
        return _table(name, log, log.get("samples") or [])
    except (json.JSONDecodeError, KeyError, TypeError, AttributeError, RecursionError):
        raise _broken(name) from None


def unpack(name: str, data: bytes) -> Table:
    """An .eval file is a zip archive, whose summaries hold every score without the transcripts."""
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            parts = [archive.getinfo(part) for part in ("header.json", "summaries.json")]
            check_bytes(f"Unpacked, {name}", sum(part.file_size for part in parts))
            header, samples = (json.loads(archive.read(part)) for part in parts)
        return _table(name, header, samples)
    except (zipfile.BadZipFile, ZstdError, ZlibError, json.JSONDecodeError, KeyError, TypeError, AttributeError):
        raise _broken(name) from None


def _broken(name: str) -> EvalstatsError:
    return EvalstatsError(f"{name} is not a whole Inspect log. Wait for the evaluation to end, or save the log again.")


def _table(name: str, log: Mapping[str, Any], samples: Sequence[Mapping[str, Any]]) -> Table:
    """The columns that `samples_df` has too."""
    if log["status"] != "success" or not samples:
        raise EvalstatsError(
            f"{name} has the status {log['status']!r} and {len(samples):,} samples. "
            "Finish the evaluation, with samples logged; `inspect eval-retry` takes up one that stopped."
        )
    rows = []
    for sample in samples:
        row = {
            "model": log["eval"]["model"],
            "task_name": log["eval"]["task"],
            "id": sample["id"],
            "epoch": sample["epoch"],
        }
        for scorer, score in (sample.get("scores") or {}).items():
            if isinstance(score["value"], dict):
                row |= {f"score_{scorer}_{part}": value for part, value in score["value"].items()}
            else:
                row[f"score_{scorer}"] = score["value"]
        metadata = sample.get("metadata") or {}
        rows.append(row | {f"metadata_{key}": value for key, value in metadata.items() if isinstance(value, str | int)})
    reducers = log["eval"].get("config", {}).get("epochs_reducer") or ["mean"]
    table = replace(read_frame(name, pd.DataFrame(rows)), unit="sample")
    if reducers == ["mean"]:
        return table
    text = f"{name} asks for {listing(reducers)} over epochs, but here they are averaged."
    return replace(table, findings=(Finding("epochs_averaged", text, {"reducers": reducers}, in_verdict=True),))


def read(table: Table, given: Roles) -> Export | None:
    scores = prefixed(table, "score_")
    if not scores or not has(table, "id", "epoch") or not (has(table, "task_name") or has(table, "eval_id")):
        return None
    # Joined with evals_df, the table also has each log's totals, such as score_match_accuracy.
    totals = ("headline_", *(f"{scorer}_" for scorer in scores)) if "headline_name" in scores else ()
    scores = {scorer: header for scorer, header in scores.items() if not scorer.startswith(totals)}
    graded = [name for name, header in scores.items() if table.text(header).where(lambda v: v in ("C", "I")).any()]
    numbers = {h: table.text(h).map(lambda value: _GRADES.get(value.casefold(), value)) for h in scores.values()}
    if len(scores) == 1 and graded:
        scores, graded = {"accuracy": scores[graded[0]]}, ["accuracy"]
    roles = present(table, model="eval_id") | present(
        table, model="model", dataset="task_name", id="id", sample="epoch"
    )
    model = None
    if "model" in roles and not varies(table, roles["model"]):
        name = table.text(roles.pop("model")).at(0)
        model = name if has(table, "model") else None
    return Export(
        "Inspect",
        "items",
        with_columns(table, numbers),
        roles,
        metrics=scores,
        higher_is_better=dict.fromkeys(graded, True),
        default_metric=next(iter(scores), None),
        model=model,
    )
