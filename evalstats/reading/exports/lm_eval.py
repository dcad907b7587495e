"""lm-evaluation-harness: MODEL/samples_TASK_DATE.jsonl from --log_samples, or its columns as a table."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.reading.exports.columns import constant, has, header_of, present, unclaimed, with_columns
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.models import find_keys
from evalstats.reading.layouts.extras import without_summaries
from evalstats.reading.layouts.records import holds_numbers
from evalstats.reading.tables.frames import read_frame
from evalstats.reading.tables.table import Column, Table

START = re.compile(r'\A\s*\{(?=.*"doc_id":)(?=.*"doc":)')
_FILE = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl(\.gz)?")
_OWN = [
    "doc",
    "target",
    "arguments",
    "resps",
    "filtered_resps",
    "filter",
    "metrics",
    "doc_hash",
    "prompt_hash",
    "target_hash",
]
_GAINS = ["acc", "acc_norm", "acc_mutual_info", "exact_match", "math_verify", "em", "f1"]
_GAINS += ["prompt_level_strict_acc", "prompt_level_loose_acc"]
_LONGEST_FIELD = 100  # a longer field of a document is its text, and nothing to group or slice by


def parse(name: str, text: str) -> Table:
    rows, lines = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                rows.append(_flat(json.loads(line)))
            except (ValueError, AttributeError, RecursionError):
                raise EvalstatsError(f"Line {number} of {name} is not a whole sample. Save the log again.") from None
            lines.append(number)
    table = read_frame(name, pd.DataFrame(rows))
    return replace(table, lines=np.array(lines)[table.lines - 1], unit="line")


def _flat(sample: Mapping[str, object]) -> dict[str, object]:
    """A sample's numbers and short texts. Metrics of a whole corpus, such as BLEU, log lists and are left out."""
    doc = sample.get("doc")
    fields = {**sample, **{f"doc.{key}": value for key, value in (doc.items() if isinstance(doc, dict) else ())}}
    flat: dict[str, object] = {"target": ""}
    for key, value in fields.items():
        if isinstance(value, int | float):
            flat[key] = int(value) if isinstance(value, bool) else value
        elif isinstance(value, str) and len(value) <= _LONGEST_FIELD:
            flat[key] = value
    return flat


def read(table: Table, given: Roles) -> Export | None:
    if not has(table, "doc_id", "target") or not any(has(table, name) for name in ("doc_hash", *_GAINS)):
        return None
    roles = present(table, id="doc_id")
    table = without_summaries(table, roles)
    others = [header for header in unclaimed(table, roles, _OWN) if not header.startswith("doc.")]
    roles = find_keys(table, others, {**roles, **given})
    metrics = {header: header for header in others if header not in roles.values() and holds_numbers(table, header)}
    directions = {name: True for name in metrics if name.casefold() in _GAINS}
    default = next(iter(directions), None)
    if (header := header_of(table, "filter")) and len(filters := table.text(header).values) > 1:
        table, metrics = _by_filter(table, header, roles, metrics)
        directions, default = {f"{name},{each}": True for name in directions for each in filters}, None
    model = None
    if table.path and (found := _FILE.fullmatch(table.path.name)):
        model = table.path.parent.name
        table = with_columns(table, {"task": constant(found[1], len(table))})
        roles.setdefault("dataset", "task")
    return Export(
        "lm-evaluation-harness",
        "items",
        table,
        roles,
        metrics=metrics,
        higher_is_better=directions,
        default_metric=default,
        model=model,
    )


def _by_filter(table: Table, header: str, roles: Roles, metrics: Mapping[str, str]) -> tuple[Table, dict[str, str]]:
    """Each filter scores the same answers again. Its scores are other metrics, named as the harness names them."""
    filters = table.text(header)
    keys = pd.DataFrame({role: table.text(column).codes for role, column in roles.items()})
    # A repeated item gets a row of its own, so that pairing reports it.
    keys["occurrence"] = keys.groupby([*keys, filters.codes]).cumcount()
    items = keys.groupby(list(keys), sort=False).ngroup().to_numpy()
    columns: dict[str, Column] = {}
    for name, column in metrics.items():
        spread = np.full((len(filters.values), items.max() + 1), np.nan)
        spread[filters.codes, items] = table.numbers(column)
        columns |= {f"{name},{each}": values for each, values in zip(filters.values, spread, strict=True)}
    firsts = table.take(np.unique(items, return_index=True)[1])
    kept = {old: cells for old, cells in firsts.columns.items() if old not in (header, *metrics.values())}
    return replace(firsts, columns=kept | columns), {name: name for name in columns}
