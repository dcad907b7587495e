"""Features and classes for `evalstats run`, from a file or from one of scikit-learn's bundled data sets."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.core.source import Source
from evalstats.reading.declared import select
from evalstats.reading.features import read_feature, reason_to_leave_out, refuse_repeating_id
from evalstats.reading.labels import Truth, merge_spellings, read_labels
from evalstats.reading.names import names_truth
from evalstats.reading.options import Options, as_list
from evalstats.reading.row_values import read_slices, read_times, read_weights
from evalstats.reading.rules.row_keys import time_columns
from evalstats.reading.rules.truth import truth_offers
from evalstats.reading.schema import Input, source_of
from evalstats.reading.summaries import without_totals
from evalstats.reading.tables.frames import read_frame
from evalstats.reading.tables.read import TableSource, read_table
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import spell

BUNDLED = ("iris", "wine", "breast_cancer", "digits")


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

    features = {}
    findings = [*table.findings, *truth.classes.findings]
    if table.index is not None:
        findings.append(Finding("index_left_out", "The index was left out."))
    for header in table.columns:
        if header in (target, groups, *dropped) or (header in set_aside and header not in kept):
            continue
        if header not in kept and (reason := reason_to_leave_out(table, header, truth)):
            findings.append(reason)
            continue
        if groups is None and header not in kept:
            refuse_repeating_id(table, header)
        features[header], more = read_feature(table, header, kept=header in kept)
        findings += more
    findings += _missing_marks_as_classes(truth, target)
    if not features:
        reasons = [finding.text for finding in findings]
        raise EvalstatsError(
            " ".join([f"{table.name} has no features beside {target!r}. Add some.", *reasons]), code="no_features"
        )
    name = str(source) if bundled else "data"
    if table.path:
        name = spell(table.path.stem)
    origin = source_of("bundled data set" if bundled else "data table", [whole])
    group_names = None
    if groups is not None:
        merged, spelling_findings = merge_spellings(table.filled(groups), groups)
        group_names = merged.cells
        findings += spelling_findings
    slices = {}
    for header in sliced:
        slices[header], spelling_findings = read_slices(table, header)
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
        name=name,
        target=target,
        findings=tuple(findings),
        source=origin,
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
