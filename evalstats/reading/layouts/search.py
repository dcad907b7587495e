"""scikit-learn's searches: a fitted one, its `cv_results_`, or that saved as a table."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.reading.layouts.candidates import candidate_names
from evalstats.reading.layouts.records import UNNAMED, Records, Values, described, located, stacked
from evalstats.reading.layouts.request import Request
from evalstats.reading.tables.frames import read_frame
from evalstats.reading.tables.table import Table

SPLIT_COLUMN = re.compile(r"split ?(\d+)[_ ]test[_ ](.+)", re.IGNORECASE)


def matches(table: Table, request: Request) -> bool:
    return any(map(SPLIT_COLUMN.fullmatch, table.columns))


def read(table: Table, request: Request) -> Records:
    if table.find("n_resources"):
        raise EvalstatsError(
            "A successive-halving search scores its candidates on different amounts of data, so they do not pair. "
            "Run the finalists through GridSearchCV or evaluate."
        )
    headers: dict[str, dict[int, str]] = {}
    for found in filter(None, map(SPLIT_COLUMN.fullmatch, table.columns)):
        headers.setdefault(found[2].casefold() if found[0].isupper() else found[2], {})[int(found[1])] = found[0]
    splits = sorted(next(iter(headers.values())))
    if any(sorted(by_split) != list(range(len(splits))) for by_split in headers.values()):
        raise EvalstatsError(f"{table.name} lacks some of its split columns. Save all of cv_results_.")
    naming = request.roles.get("model")
    names = table.filled(naming).cells if naming else np.array(candidate_names(table), dtype=object)
    # A fit that fails leaves NaN for every metric of its split.
    missing = np.array([[_is_missing(table, by_split[split]) for split in splits] for by_split in headers.values()])
    failed = np.asarray(missing.all(axis=0).any(axis=0))
    if failed.any() and not failed.all():
        table, names = table.take(~failed, _failed_candidates(names[failed].tolist())), names[~failed]
    metrics = {
        metric: Values.joined([Values.read(table, by_split[split]) for split in splits])
        for metric, by_split in headers.items()
    }
    keys = stacked(located(pd.DataFrame({"model": names}), table), "iteration", splits)
    shown = described(table, request.roles, [header for by_split in headers.values() for header in by_split.values()])
    return Records(
        "scikit-learn search", keys, metrics, table.findings, maximised=True, searched=True, columns={table.name: shown}
    )


def _failed_candidates(names: list[str]) -> Finding:
    listed = listing(f"[{name}]" for name in names)
    text = f"Left out {counted(len(names), 'candidate')} whose fit or scoring failed: {listed}."
    return Finding("failed_candidates", text, {"models": names})


def results_table(results: Any) -> Table:
    try:
        frame = pd.DataFrame(results)
    except ValueError as error:
        raise EvalstatsError(f"Cannot read cv_results_ ({error}). Pass it as the search made it.") from None
    return read_frame("cv_results_", frame)


def read_fitted(search: Any) -> Records:
    records = read(results_table(search.cv_results_), Request())
    if list(records.metrics) == [UNNAMED]:
        records = replace(records, metrics={_metric_name(search): records.metrics[UNNAMED]})
    refit = getattr(search, "refit", None)
    design = _design(getattr(search, "cv", object()), records.keys["iteration"].nunique())
    default = refit if isinstance(refit, str) and refit in records.metrics else None
    return replace(records, default=default, designs={None: design})


def _is_missing(table: Table, header: str) -> BoolArray:
    parsed = table.parsed(header)
    return np.isnan(parsed.values) & ~parsed.foreign & ~parsed.ambiguous


def _metric_name(search: Any) -> str:
    scoring = getattr(search, "scoring", None)
    if isinstance(scoring, str):
        return scoring
    model: Any = getattr(search, "estimator", None)
    model = model.steps[-1][1] if hasattr(model, "steps") else model
    # Without a scorer the search calls the model's own `score`, which is accuracy unless it is overridden.
    method = getattr(getattr(model, "score", None), "__qualname__", "")
    accuracy = scoring is None and method in ("ClassifierMixin.score", "KNeighborsClassifier.score")
    return "accuracy" if accuracy else UNNAMED


def _design(cv: Any, splits: int) -> Design:
    """The design of a splitter, known by its name so that reading does not import scikit-learn."""
    name = type(cv).__name__
    design = Design("unknown", stratified="Stratified" in name, grouped="Group" in name, ordered="TimeSeries" in name)
    if cv is None or isinstance(cv, int | np.integer) or re.fullmatch(r"(Repeated)?(Stratified)?(Group)?KFold", name):
        repeats = getattr(cv, "n_repeats", 1)
        return replace(design, kind="kfold", folds=splits // repeats, repeats=repeats)
    if name in ("LeaveOneOut", "LeaveOneGroupOut"):
        return replace(design, kind="kfold", folds=splits)
    if name.endswith("ShuffleSplit") and (share := _test_share(cv, default=0.2 if design.grouped else 0.1)):
        return replace(design, kind="holdout", repeats=splits, test_size=share)
    return design


def _test_share(cv: Any, default: float) -> float | None:
    """The test rows' share of the rows in use, or None where a size given as a count leaves it open."""
    test, train = cv.test_size, cv.train_size
    if test is not None and train is not None:
        return test / (test + train) if (test < 1) == (train < 1) else None
    if test is None and train is None:
        return default
    share = test if train is None else 1 - train
    return share if 0 < share < 1 else None
