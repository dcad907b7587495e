"""Which columns of a table hold which model's predictions."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.column_names import (
    LABELS,
    SCORES,
    named_like_bookkeeping,
    named_like_confidence,
    named_like_truth_or_metric,
)
from evalstats.reading.labels import Classes
from evalstats.reading.per_row.alignment import Block
from evalstats.reading.per_row.inputs import Input, Request
from evalstats.reading.per_row.wide import refuse_doubtful, wide_blocks
from evalstats.reading.roles import flag, unsettled
from evalstats.reading.tables.numbers import is_number
from evalstats.reading.tables.table import Table, blank
from evalstats.reading.tables.text import Text, plain, quoted, spell

ANSWER_ROLES = ("prediction", "score", "confidence")
_BY_CLASS = re.compile(r"(?:(.+?)[:_ ])??(proba|prob|logit|score)[_ ](.+)", re.IGNORECASE)
_COMPANION = re.compile(r"(.+?)[:_ .-](score|proba|prob|probability|logit|decision|conf|confidence)", re.IGNORECASE)
_LABELS_OF = re.compile(r"(.+?)[:_ .-](pred|prediction|label|class)", re.IGNORECASE)


def could_predict(table: Table, header: str, classes: Classes) -> bool:
    """Whether a column holds scores or classes, as that of a model called 'resnet_id' does."""
    column = table.columns[header]
    if isinstance(column, Text):
        return all(value in classes for value in column.values) or has_fractions(table, header)
    if has_fractions(table, header):
        return True
    values = (value for value in pd.Series(column[:10_000]).dropna().unique().tolist())
    return all(spell(value) in classes for value in values)


def has_fractions(table: Table, header: str) -> bool:
    """Judged by the first thousand rows."""
    head = replace(table, columns={header: table.columns[header]}, index=None).take(np.arange(min(len(table), 1000)))
    return head.parsed(header).has_fractions


def find_blocks(each: Input, request: Request, classes: Classes) -> list[Block]:
    """A block for each model that has columns of its own, or one for a table of one model or with a model column."""
    if each.is_array:
        blocks = [_of_array(each)]
    elif each.export:
        columns = {role: each.roles[role] for role in ANSWER_ROLES if role in each.roles}
        blocks = [Block(each, columns, each.model, each.seed, each.export.probabilities)]
    elif _is_wide(each, request, classes):
        return _column_per_model(each, request, classes)
    else:
        blocks = [_of_one_model(each, classes)]
    each.taken_for |= {header: f"score of class {label}" for label, header in blocks[0].by_class.items()}
    each.taken_for |= {header: role for role, header in blocks[0].columns.items()}
    return blocks


def _of_array(each: Input) -> Block:
    if len(each.table.columns) == 1:
        return Block(each, {"prediction": "0"}, each.model, each.seed)
    return Block(each, {}, each.model, each.seed, {header: header for header in each.table.columns}, "array")


def _is_wide(each: Input, request: Request, classes: Classes) -> bool:
    if not each.alone or each.roles.keys() & {"model", *ANSWER_ROLES}:
        return False
    if any(map(each.table.find, request.models)):
        return True
    names = {plain(header) for header in each.free}
    return not ((names & LABELS and names & SCORES) or "" in _class_columns(each.free, classes))


def _class_columns(headers: Sequence[str], classes: Classes) -> dict[str, tuple[str, dict[str, str]]]:
    """By model: the kind of its scores, and the header for each class. proba_forest and proba_knn name no class."""
    found: dict[tuple[str, str], dict[str, str]] = {}
    for header in headers:
        if match := _BY_CLASS.fullmatch(header):
            kind = "proba" if match[2].casefold() == "prob" else match[2].casefold()
            found.setdefault((match[1] or "", kind), {})[match[3]] = header
    by_model = {}
    for (model, kind), columns in sorted(found.items(), key=lambda item: item[0][1] == "proba"):
        known = sum(label in classes for label in columns)
        if known > 1 or (known and kind == "proba"):
            by_model[model] = kind, columns
    return by_model


def _column_per_model(each: Input, request: Request, classes: Classes) -> list[Block]:
    """Each column is a model, except those such as old_score and old_proba_cat, which belong to the model old."""
    headers = [header for header in each.free if header not in request.models]
    by_class = _class_columns(headers, classes)
    used = {header for _, columns in by_class.values() for header in columns.values()}
    blocks = {header: Block(each, {"prediction": header}, header) for header in each.free if header not in used}
    labels_of = {match[1]: header for header in headers if (match := _LABELS_OF.fullmatch(header))}
    for model, (kind, columns) in by_class.items():
        labels = blocks.pop(labels_of.get(model, model), Block(each, {}, model))
        blocks[model] = replace(labels, model=model, by_class=columns, kind=kind)
    for header in headers:
        match = _COMPANION.fullmatch(header)
        owner = match and next((name for name in (match[1], labels_of.get(match[1])) if name in blocks), None)
        if match and owner and header in blocks and not has_fractions(each.table, blocks[owner].headers[0]):
            role = "confidence" if named_like_confidence(header) else "score"
            role = "decision" if blocks[owner].by_class and role == "score" else role
            block = blocks.pop(owner)
            blocks[match[1]] = replace(block, model=match[1], columns={**block.columns, role: header})
            del blocks[header]
    position = {header: i for i, header in enumerate(each.table.columns)}
    found = wide_blocks(each, sorted(blocks.values(), key=lambda block: position[block.headers[0]]), request)
    if not request.models:
        doubts = _doubts(each.table, found, classes)
        if doubts:  # the models that the error offers must be readable
            doubts |= {b.headers[0]: "holds no class" for b in found if _are_other_words(each.table, b, classes)}
        refuse_doubtful(each, found, doubts)
    return found


def _are_other_words(table: Table, block: Block, classes: Classes) -> bool:
    column = table.columns[block.headers[0]]
    return isinstance(column, Text) and not any(value in classes or is_number(value) for value in column.values)


def _features(table: Table, headers: Sequence[str], classes: Classes) -> list[str]:
    """The columns of fractions beside columns of labels, where there are too many classes for one score."""
    if len(classes.spellings) <= 2:
        return []
    fractions = [header for header in headers if has_fractions(table, header)]
    features = [header for header in fractions if table.text(header).at(0) not in classes]
    return features if len(features) < len(headers) else []


def _doubts(table: Table, blocks: Sequence[Block], classes: Classes) -> dict[str, str]:
    """Why a column may be no model, by its header."""
    headers = [block.headers[0] for block in blocks if len(block.headers) == 1]
    features = _features(table, headers, classes)
    doubts, ranges = {}, {}
    for header in headers:
        if blank(table.columns[header]).all():
            raise EvalstatsError(f"{header!r} in {table.name} is empty. Fill it in, or remove the column.")
        has_labels = could_predict(table, header, classes) and not has_fractions(table, header)
        if reason := _doubt_by_name(header, has_labels=has_labels):
            doubts[header] = reason
        elif header in features:
            doubts[header] = "holds fractions, which are none of the classes"
        elif not has_labels and not np.isnan(values := table.parsed(header).values).any():
            ranges[header] = values.min(), values.max()
    probabilities = [header for header, (low, high) in ranges.items() if 0 <= low < high <= 1]
    for header, (low, high) in ranges.items():
        if low == high:
            doubts[header] = "has the same number in every row"
        elif len(probabilities) > 1 and header not in probabilities:
            doubts[header] = "holds no probabilities, unlike the other columns"
    return doubts


def _doubt_by_name(header: str, *, has_labels: bool) -> str | None:
    if named_like_truth_or_metric(header, whole_name=has_labels):
        return "is named like the truth or a metric"
    if named_like_confidence(header):
        return "is named like the confidence in a label, which is no class score"
    if named_like_bookkeeping(header):
        return "is named like a parameter, a time or a size"
    return None


def _of_one_model(each: Input, classes: Classes) -> Block:
    """One model's labels, scores or both. Where columns have the usual names, the others are left out."""
    columns = {role: each.roles[role] for role in ANSWER_ROLES if role in each.roles}
    kind, by_class = _class_columns(each.free, classes).get("", ("proba", {}))
    free = [header for header in each.free if header not in by_class.values()]
    named = {
        "prediction": [header for header in free if plain(header) in LABELS],
        "score": [header for header in free if plain(header) in SCORES and not by_class],
        "confidence": [header for header in free if named_like_confidence(header) and not by_class],
    }
    if not (named["prediction"] or "prediction" in columns):
        named["prediction"] = _guess_labels(each, free, bool(named["score"] or named["confidence"]), bool(by_class))
    for role, headers in named.items():
        if role not in columns and len(headers) > 1:
            problem = f"{each.table.name} should hold one model's predictions, but has {listing(quoted(headers))}."
            remedy = f"Say which to use, as with {flag('column', f'{role}={headers[0]}')}."
            raise unsettled(problem, each.table, each.taken_for, remedy)
        if role not in columns and headers:
            columns[role] = headers[0]
    if "score" in columns:
        columns.pop("confidence", None)
    if not (by_class or columns.keys() - {"confidence"}):
        suspects = listing(quoted(header for header in free if named_like_truth_or_metric(header)))
        reason = f" What is named like the truth or a metric is not taken for them: {suspects}." if suspects else ""
        remedy = "Name them with --column prediction=NAME or --column score=NAME. For a score per item, pass --items."
        raise unsettled(f"{each.table.name} has no predictions.{reason}", each.table, each.taken_for, remedy)
    if rest := [header for header in free if header not in columns.values()]:
        text = f"Left out of {each.table.name}, as neither labels nor class scores: {listing(quoted(rest))}."
        each.findings.append(Finding("columns_left_out", text, {"table": each.table.name, "columns": rest}))
    return Block(each, columns, each.model, each.seed, by_class, kind)


def _guess_labels(each: Input, free: Sequence[str], has_score: bool, by_class: bool) -> list[str]:
    """The columns that may hold the predictions of a table that has none called 'prediction'."""
    if by_class or "score" in each.roles:
        return []
    if has_score:
        guessed = [header for header in free if plain(header) in ("label", "class")]
    else:
        guessed = [h for h in free if not (named_like_truth_or_metric(h) or named_like_bookkeeping(h))]
    for header in guessed:
        text = f"The predictions in {each.table.name} were taken from {header!r}. To name others, use --column."
        values = {"table": each.table.name, "column": header}
        each.findings.append(Finding("prediction_column_guessed", text, values, in_verdict=True))
    return guessed
