"""Logs of evaluations of language models: lm-evaluation-harness and Inspect."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any
from zlib import error as ZlibError

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.exports import steps
from evalstats.reading.exports.export import Export, Roles, Spec, has, header_of, prefixed, varies
from evalstats.reading.tables.frames import read_frame, read_records
from evalstats.reading.tables.limits import check_bytes
from evalstats.reading.tables.table import Column, Table, match_lines
from evalstats.reading.tables.text import Text

HARNESS_START = re.compile(r'\A\s*\{(?=.*"doc_id":)(?=.*"doc":)')
INSPECT_START = re.compile(r'\A\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')

_HARNESS_FILE = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl(\.gz)?")
_HARNESS_OWN = "doc target arguments resps filtered_resps filter metrics doc_hash prompt_hash target_hash"
_HARNESS_GAINS = [
    "acc", "acc_norm", "acc_mutual_info", "exact_match", "math_verify", "em", "f1", "prompt_level_strict_acc",
    "prompt_level_loose_acc",
]  # fmt: skip
_LONGEST_FIELD = 100  # a longer field of a document is its text, and nothing to group or slice by
# Correct, partly correct, incorrect and no answer, as Inspect counts them.
_GRADES = {"c": "1", "p": "0.5", "i": "0", "n": "0", "yes": "1", "no": "0", "true": "1", "false": "0"}


def parse_harness(name: str, text: str) -> Table:
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                rows[number] = _flat(json.loads(line))
        except (ValueError, AttributeError, RecursionError):
            raise _broken(f"Line {number} of {name}") from None
    return read_records(name, rows)


def _flat(sample: Mapping[str, object]) -> dict[str, object]:
    """A sample's numbers and short texts. Metrics of a whole corpus, such as BLEU, log lists and are left out."""
    doc = sample.get("doc")
    fields = {**sample, **{f"doc.{key}": value for key, value in (doc.items() if isinstance(doc, dict) else ())}}
    flat: dict[str, object] = {"target": ""}
    for key, value in fields.items():
        if isinstance(value, int | float) or (isinstance(value, str) and len(value) <= _LONGEST_FIELD):
            flat[key] = int(value) if isinstance(value, bool) else value
    return flat


def _harness(export: Export, given: Roles) -> Export:
    others = [header for header in export.others(*_HARNESS_OWN.split()) if not header.startswith("doc.")]
    export = steps.find_keys(steps.drop_summaries(export), others)
    export = steps.with_metrics(export, [h for h in others if h not in export.columns.values()])
    gains = [name for name in export.metrics if name.casefold() in _HARNESS_GAINS]
    export = replace(export, higher_is_better=dict.fromkeys(gains, True), default_metric=next(iter(gains), None))
    if (header := header_of(export.table, "filter")) and varies(export.table, header):
        export = _by_filter(export, header)
    path = export.table.path
    if path and (found := _HARNESS_FILE.fullmatch(path.name)):
        export = export.with_columns({"task": Text.constant(found[1], len(export.table))})
        return replace(export, model=path.parent.name, columns={"dataset": "task", **export.columns})
    return export


def _by_filter(export: Export, header: str) -> Export:
    """Each filter scores the same answers again. Its scores are other metrics, named as the harness names them."""
    table, filters = export.table, export.table.text(header)
    items = match_lines(table.combined(h for role, h in export.columns.items() if role != "value"), filters.codes)
    columns: dict[str, Column] = {}
    for name, column in export.metrics.items():
        spread = np.full((len(filters.values), items.max() + 1), np.nan)
        spread[filters.codes, items] = table.numbers(column)
        columns |= {f"{name},{each}": values for each, values in zip(filters.values, spread, strict=True)}
    firsts = table.take(np.unique(items, return_index=True)[1])
    return replace(
        export,
        table=firsts.with_columns(columns, without=[header, *export.metrics.values()]),
        metrics={name: name for name in columns},
        higher_is_better={f"{name},{each}": True for name in export.higher_is_better for each in filters.values},
        default_metric=None,
    )


def parse_inspect(name: str, text: str) -> Table:
    try:
        log = json.loads(text)
        return _inspect_table(name, log, log.get("samples") or [])
    except (json.JSONDecodeError, KeyError, TypeError, AttributeError, RecursionError):
        raise _broken(name) from None


def unpack_inspect(name: str, data: bytes) -> Table:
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
        return _inspect_table(name, header, samples)
    except (zipfile.BadZipFile, ZstdError, ZlibError, json.JSONDecodeError, KeyError, TypeError, AttributeError):
        raise _broken(name) from None


def _broken(place: str) -> EvalstatsError:
    return EvalstatsError(f"{place} is not whole. Let the evaluation end, or save its log again.", code="broken_export")


def _inspect_table(name: str, log: Mapping[str, Any], samples: Sequence[Mapping[str, Any]]) -> Table:
    """The columns that `samples_df` has too."""
    if log["status"] != "success" or not samples:
        raise EvalstatsError(
            f"{name} has the status {log['status']!r} and {len(samples):,} samples. "
            "Finish the evaluation, with samples logged; `inspect eval-retry` takes up one that stopped.",
            code="unfinished",
        )
    run, rows = log["eval"], []
    for sample in samples:
        row = {"model": run["model"], "task_name": run["task"], "id": sample["id"], "epoch": sample["epoch"]}
        for scorer, score in (sample.get("scores") or {}).items():
            if isinstance(score["value"], dict):
                row |= {f"score_{scorer}_{part}": value for part, value in score["value"].items()}
            else:
                row[f"score_{scorer}"] = score["value"]
        metadata = sample.get("metadata") or {}
        rows.append(row | {f"metadata_{key}": value for key, value in metadata.items() if isinstance(value, str | int)})
    table = replace(read_frame(name, pd.DataFrame(rows)), unit="sample")
    reducers = run.get("config", {}).get("epochs_reducer") or ["mean"]
    if reducers == ["mean"]:
        return table
    text = f"{name} asks for {listing(reducers)} over epochs, but here they are averaged."
    return replace(table, findings=(Finding("epochs_averaged", text, {"reducers": reducers}, level="assumption"),))


def _inspect(export: Export, given: Roles) -> Export:
    table, scores = export.table, prefixed(export.table, "score_")
    # Joined with evals_df, the table also has each log's totals, such as score_match_accuracy.
    totals = ("headline_", *(f"{scorer}_" for scorer in scores)) if "headline_name" in scores else ()
    scores = {scorer: header for scorer, header in scores.items() if not scorer.startswith(totals)}
    graded = [name for name, header in scores.items() if {"C", "I"} & set(table.text(header).values)]
    numbers = {h: table.text(h).map(lambda value: _GRADES.get(value.casefold(), value)) for h in scores.values()}
    if len(scores) == 1 and graded:
        scores, graded = {"accuracy": scores[graded[0]]}, ["accuracy"]
    if (header := export.columns.get("model")) and not varies(table, header):
        export = replace(export, model=table.text(header).at(0) if has(table, "model") else None).with_roles(model=None)
    export = replace(export, metrics=scores, default_metric=next(iter(scores), None))
    return replace(export, higher_is_better=dict.fromkeys(graded, True)).with_columns(numbers)


SPECS = [
    Spec(
        "lm-eval",
        "lm-evaluation-harness",
        "items",
        ["doc_id", "target", "|".join(["doc_hash", *_HARNESS_GAINS])],
        _harness,
        {"id": "doc_id"},
    ),
    Spec(
        "inspect",
        "Inspect",
        "items",
        ["id", "epoch", "task_name|eval_id", "score_*"],
        _inspect,
        {"model": "model|eval_id", "dataset": "task_name", "id": "id", "sample": "epoch"},
    ),
]
