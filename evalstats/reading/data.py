"""Features and classes for `evalstats run`, from a file or from one of scikit-learn's bundled data sets."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import lgamma, log
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding, Level
from evalstats.core.source import Source
from evalstats.reading.declared import select
from evalstats.reading.labels import Classes, Truth, merge_spellings, read_labels
from evalstats.reading.names import names_id, names_truth
from evalstats.reading.options import Options, as_list
from evalstats.reading.per_row.checks import is_repeating_id
from evalstats.reading.row_values import as_slices, read_times, read_weights
from evalstats.reading.rules.row_keys import time_columns
from evalstats.reading.rules.summaries import without_totals
from evalstats.reading.rules.truth import truth_offers
from evalstats.reading.schema import Input, source_of
from evalstats.reading.tables.frames import read_frame
from evalstats.reading.tables.numbers import Numbers
from evalstats.reading.tables.read import TableSource, read_table
from evalstats.reading.tables.table import Table, blank
from evalstats.reading.tables.text import Text, first, spell

BUNDLED = ("iris", "wine", "breast_cancer", "digits")
# With fewer rows, an honest feature is too often different in every one of them.
_ROWS_TO_TELL_AN_ID = 30
_ID_STEP = 10  # the largest typical step of an id with gaps
_MANY = 10  # distinct values
_NEAR_COPY = 0.02  # the share of rows in which a near copy of the target may differ from it
_AMOUNT = re.compile(r"-?[$€£¥] ?-?\d[\d., ]*|-?\d[\d., ]*?(?: ?[$€£¥]| [^\W\d]{1,4}|[kcm]?[gm])")
_ACCOUNTING_NEGATIVE = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-")


@dataclass(frozen=True, eq=False)
class LabelledData:
    """The features, the classes and the other columns read from one table."""

    X: pd.DataFrame  # columns of floats and of categories, with NaN for what is missing
    y: NDArray[Any]
    groups: NDArray[Any] | None
    time: NDArray[Any] | None
    weights: FloatArray | None
    slices: dict[str, pd.Categorical]  # by header
    for_fitting: dict[str, FloatArray]  # by the name that was asked for
    dates: dict[str, bool]  # the columns that date the rows, unless `time` names one; true if dropped or the groups
    name: str
    target: str  # the column that `y` came from
    findings: tuple[Finding, ...]
    source: Source


def read_data(
    source: TableSource,
    *,
    target: str | None = None,
    groups: str | None = None,
    time: str | None = None,
    weights: str | None = None,
    by: str | Iterable[str] = (),
    for_fitting: Iterable[str] = (),
    drop: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
    where: Mapping[str, Any] | None = None,
    header_rows: int = 1,
) -> LabelledData:
    """The target is the last column unless named. `keep` names features that would be left out or refused.

    The time, the weights and the numbers `for_fitting` are no features unless kept. The columns to slice `by` are.
    """
    bundled = isinstance(source, str) and source in BUNDLED
    as_typed = [spell(name) for name in (target, groups, *as_list(by)) if name is not None]
    settings: dict[str, Any] = {"encoding": encoding, "sheet": sheet, "as_typed": as_typed, "header_rows": header_rows}
    whole = Input(_bundled(str(source)) if bundled else read_table(source, **settings))
    (whole,) = select([whole], Options.of({"where": where}))
    table, (without_dropped,) = whole.table, select([whole], Options.of({"drop": drop}))
    groups = None if groups is None else table.require(groups, "groups")
    dropped = [header for header in table.columns if header not in without_dropped.table.columns]
    kept = [table.require(name, "keep") for name in as_list(keep)]
    time = None if time is None else table.require(time, "time")
    weights = None if weights is None else table.require(weights, "weights")
    sliced = [table.require(name, "by") for name in as_list(by)]
    fitted = {name: table.require(name, "fit-params") for name in for_fitting}
    set_aside = [time, weights, *fitted.values()]
    target = _target(table, target, [groups, *dropped, *set_aside, *(sliced if target is None else [])])
    table = without_totals(table, target)
    truth = Truth.of(read_labels(table, target))

    others = {target, groups, *dropped, *(header for header in set_aside if header not in kept)}
    headers = [header for header in table.columns if header not in others]
    features, findings = _read_features(table, headers, kept, truth, has_groups=groups is not None)
    findings = [*table.findings, *truth.classes.findings, *findings, *_missing_marks_as_classes(truth, target)]
    if not features:
        reasons = [finding.text for finding in findings]
        raise EvalstatsError(
            " ".join([f"{table.name} has no features beside {target!r}. Add some.", *reasons]), code="no_features"
        )
    group_names = None
    if groups is not None:
        merged, spelling_findings = merge_spellings(table.filled(groups), groups)
        group_names = merged.cells
        findings += spelling_findings
    slices = {}
    for header in sliced:
        slices[header], spelling_findings = as_slices(table.text(header), header)
        findings += spelling_findings
    dates = time_columns(table, [header for header in table.columns if time is None and header != target])
    return LabelledData(
        X=pd.DataFrame(features),
        y=truth.classes.labels[truth.codes],
        groups=group_names,
        time=None if time is None else read_times(table, time),
        weights=None if weights is None else read_weights(table, weights),
        slices=slices,
        for_fitting={name: read_weights(table, header) for name, header in fitted.items()},
        dates={header: header in (groups, *dropped) for header in dates},
        name=spell(table.path.stem) if table.path else str(source) if bundled else "data",
        target=target,
        findings=tuple(findings),
        source=source_of("bundled data set" if bundled else "data table", [whole]),
    )


def _target(table: Table, name: str | None, otherwise_used: list[str | None]) -> str:
    free = [header for header in table.columns if header not in otherwise_used]
    # The last column, unless it cannot hold classes and just one other is named like the truth and can.
    offers = [offer["truth"] for offer in truth_offers(table, free) if names_truth(offer["truth"])]
    is_continuous = bool(free) and table.distinct(free[-1]) > max(20, len(table) / 2)
    header = offers[0] if is_continuous and len(offers) == 1 else next(reversed(free), None)
    if name is not None:
        header = table.require(name, "target")
    if header is None or header not in free:
        raise EvalstatsError(
            "The target cannot be dropped or be the groups, the time or the weights. "
            "Name another with target= (--target).",
            code="two_roles",
        )
    return header


def _missing_marks_as_classes(truth: Truth, target: str) -> Iterator[Finding]:
    for label in truth.classes.labels.tolist():
        if truth.text.is_missing(str(label)):
            text = f"{label!r} in {target!r} was read as a class."
            remedy = "If it marks a missing label, leave those rows out with --where."
            yield Finding("missing_mark_as_class", text, {"column": target, "label": label}, remedy=remedy)


def _bundled(name: str) -> Table:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    frame = bunch.data.assign(target=np.asarray(bunch.target_names)[bunch.target])
    return read_frame(name, frame)


def _read_features(
    table: Table, headers: list[str], kept: list[str], truth: Truth, *, has_groups: bool
) -> tuple[dict[str, FloatArray | pd.Categorical], list[Finding]]:
    """The columns that a model may learn from, and why the others were left out."""
    features, findings = {}, []
    if table.index is not None:
        findings.append(Finding("index_left_out", "The index was left out."))
    for header in headers:
        if header not in kept and (reason := _reason_to_leave_out(table, header, truth)):
            findings.append(reason)
            continue
        if header not in kept and not has_groups:
            _refuse_repeating_id(table, header)
        features[header], more = _read_feature(table, header, kept=header in kept)
        findings += more
    return features, findings


def _read_feature(table: Table, header: str, *, kept: bool) -> tuple[FloatArray | pd.Categorical, list[Finding]]:
    """The column as numbers or categories. A few words among numbers are an error, unless it is `kept`."""
    parsed = table.parsed(header)
    if not kept and header not in table.nominal and parsed.foreign.any():
        _refuse_amounts(table, header)
    if header in table.nominal or (parsed.foreign.any() and (kept or _are_categories(table, header, parsed))):
        text = _without_missing_marks(table.text(header))
        classes = Classes.of(text)
        categories = text.map(lambda value: classes.spellings[classes.key(value)]).categorical()
        findings = [replace(finding, statement=f"{header!r}: {finding.statement}") for finding in classes.findings]
        return categories.remove_categories([""] if text.blank.any() else []), findings
    if parsed.foreign.any():
        raise _no_numbers(header, f"{table.cell(header, first(parsed.foreign))}, among numbers. Correct the cell")
    values = table.numbers(header, parsed)
    if np.isinf(values).any():
        raise EvalstatsError(
            f"{table.cell(header, first(np.isinf(values)))}. Give a finite number or leave it empty.",
            code="not_a_number",
        )
    return values, []


def _without_missing_marks(text: Text) -> Text:
    return text.map(lambda value: "" if text.is_missing(value) else value)


def _refuse_amounts(table: Table, header: str) -> None:
    """As categories, '$52,041' and '52.3 kg' would lose their order and size."""
    foreign = table.text(header)[table.parsed(header).foreign].values
    if len(foreign) and all(_ACCOUNTING_NEGATIVE.fullmatch(value) for value in foreign):
        problem = f"{header!r} in {table.name} holds numbers such as {foreign[0]!r}"
        raise _no_numbers(header, f"{problem}. Write negative ones with a leading minus")
    amounts = [value for value in table.text(header).values if _AMOUNT.fullmatch(value)]
    if len(amounts) > max(_MANY, 0.8 * len(table.text(header).values)):
        problem = f"{header!r} in {table.name} holds numbers with a unit, such as {amounts[0]!r}"
        raise _no_numbers(header, f"{problem}. Remove the unit")


def _no_numbers(header: str, problem: str) -> EvalstatsError:
    return EvalstatsError(
        f"{problem}; or name the column in --drop, or in --keep to read it as categories.",
        code="not_a_number",
        offers=[{"drop": [header]}, {"keep": [header]}],
    )


def _refuse_repeating_id(table: Table, header: str) -> None:
    """One patient's rows on both sides of a split would flatter any model that remembers them."""
    if is_repeating_id(table.distinct(header), header) and not table.has_fractions(header):
        raise EvalstatsError(
            f"{header!r} in {table.name} is an id that repeats. If rows that share one belong together, name it in "
            "groups= (--groups); otherwise in drop= (--drop), or in keep= (--keep) to learn from it.",
            code="repeated_id",
            offers=[{"groups": header}, {"drop": [header]}, {"keep": [header]}],
        )


def _are_categories(table: Table, header: str, parsed: Numbers) -> bool:
    """True for 2, 4 and 'more'; false for ages with an 'unknown' here and there."""
    text, numbers = table.text(header), ~np.isnan(parsed.values) | parsed.ambiguous
    few_rows = parsed.foreign.sum() * 4 <= numbers.sum()
    few_words = len(text[parsed.foreign].values) <= 3 and len(text[numbers].values) > 10
    return not (few_rows or few_words)


def _reason_to_leave_out(table: Table, header: str, truth: Truth) -> Finding | None:
    if blank(table.columns[header]).all():
        return _left_out(header, "empty_column", "it is empty")
    distinct = table.distinct(header)
    if distinct > 0.9 * len(table) and names_id(header) and not table.has_fractions(header):
        return _left_out(header, "row_id_column", "it is a row id")
    if distinct == len(table) >= _ROWS_TO_TELL_AN_ID and (finding := _like_row_id(table, header)):
        return finding
    if 1 < len(truth.classes) <= distinct <= 2 * len(truth.classes) + 1 + _NEAR_COPY * min(len(table), 1000):
        differing = _rows_unlike_target(table, header, truth)
        if differing == 0:
            return _left_out(header, "target_copy", "it is a copy of the target")
        if differing is not None:
            # It could also be an honest feature that is very strong.
            reason = f"it is a copy of the target in all but {counted(differing, 'row')}"
            return _left_out(header, "target_near_copy", reason, level="assumption")
    return None


def _like_row_id(table: Table, header: str) -> Finding | None:
    """For a column in which no value repeats."""
    if table.counts_rows(header) or table.parsed(header).foreign.mean() > 0.5:
        _refuse_amounts(table, header)  # they too are text that differs in every row
        return _left_out(header, "row_id_column", "it is different in every row, like a row id")
    parsed = table.parsed(header)
    if parsed.has_fractions or not np.isfinite(parsed.values).all():
        return None
    steps = np.diff(parsed.values)
    steps *= np.sign(steps[0])
    if steps.min() == 1 and np.median(steps) <= _ID_STEP:
        # It could also be an honest feature by which the rows are sorted.
        return _left_out(header, "row_id_column", "it counts through the rows, like a row id", level="assumption")
    return None


def _left_out(header: str, code: str, reason: str, *, level: Level = "note") -> Finding:
    text = f"{header!r} was left out: {reason}."
    return Finding(code, text, {"column": header}, remedy="To learn from it, name it in --keep.", level=level)


def _rows_unlike_target(table: Table, header: str, truth: Truth) -> int | None:
    """The number of rows in which a copy of the target differs from it, or None if the column is no copy.

    In a copy each class has a value of its own, gaps aside, on too many rows for that to be chance.
    """
    classes, codes = truth.classes, truth.codes
    text = table.text(header).map(classes.key)
    filled = ~_without_missing_marks(table.text(header)).blank
    if filled.mean() > 0.5 and len(text.values) > len(classes):
        text, codes = text[filled], codes[filled]
    most_common_first = pd.DataFrame({"class": codes, "value": text.codes}).value_counts().reset_index()
    own_values = most_common_first.drop_duplicates("class").sort_values("class")["value"].to_numpy()
    if len(np.unique(own_values)) < len(classes):
        return None
    rows = len(codes)
    differing = int(np.count_nonzero(own_values[codes] != text.codes))
    # Where a class is rare, even an unrelated column agrees on most rows.
    outside_largest_class = rows - np.bincount(codes).max()
    if differing > max(1, min(_NEAR_COPY * rows, 0.1 * outside_largest_class)):
        return None
    if differing == 0 and classes.labels.dtype == object and (classes.codes(text) == codes).all():
        return 0
    log_one_match = float(text.counts @ np.log(text.counts / rows))
    log_ways = lgamma(len(classes) + 1) + differing * log(rows * len(classes)) - lgamma(differing + 1)
    return differing if log_one_match + log_ways + log(len(table.columns)) < log(0.001) else None
