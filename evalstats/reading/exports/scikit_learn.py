"""scikit-learn's searches: a fitted one, its `cv_results_`, or that saved as a table."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.reading.exports import steps
from evalstats.reading.exports.export import Export, Roles, Spec, has, parse_dictionary, prefixed, present, stack
from evalstats.reading.tables.frames import read_frame
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text

_SPLIT = re.compile(r"split ?(\d+)[_ ]test[_ ](.+)", re.IGNORECASE)


def _results(export: Export, given: Roles) -> Export | None:
    table = export.table
    splits: dict[int, dict[str, str]] = {}
    for found in filter(None, map(_SPLIT.fullmatch, table.columns)):
        splits.setdefault(int(found[1]), {})[found[2].casefold() if found[0].isupper() else found[2]] = found[0]
    if len(splits) < (1 if has(table, "params|param_*") else 2):
        return None
    if has(table, "n_resources"):
        raise EvalstatsError(
            "A successive-halving search scores its candidates on different amounts of data, so they do not pair. "
            "Run the finalists through GridSearchCV or evaluate.",
            code="unequal_training",
        )
    if max(splits) >= len(splits) or any(each.keys() != splits[0].keys() for each in splits.values()):
        raise EvalstatsError(f"{table.name} lacks some split columns. Save all of cv_results_.", code="broken_export")
    if "model" not in given:
        export = export.with_columns({"candidate": _candidate_names(table)}).with_roles(model="candidate")
    # A fit that fails leaves NaN for every metric of its split.
    missing = [[table.text(h).where(table.text(h).is_missing) for h in each.values()] for each in splits.values()]
    failed = np.asarray(np.all(missing, axis=1).any(axis=0))
    names = export.table.text(export.columns["model"]).cells[failed].tolist()
    listed = listing(f"[{name}]" for name in names)
    text = f"Left out {counted(len(names), 'candidate')} whose fit or scoring failed: {listed}."
    export = export.without(failed, Finding("failed_candidates", text, {"models": names}))
    table = stack(export.table, "split", {str(number): splits[number] for number in sorted(splits)})
    export = replace(export, table=table, metrics={name: name for name in splits[0]}, maximised=True, searched=True)
    return export.with_roles(iteration="split")


def _candidate_names(table: Table) -> Text:
    """The parameters that differ. Unlike the columns param_*, `params` tells None from unused and 2 from 2.0."""
    parsed = [parse_dictionary(text) for header in present(table, ["params"]) for text in table.text(header).cells]
    settings = [setting for setting in parsed if setting is not None]
    if len(settings) < len(table):
        columns = {name: table.text(header) for name, header in prefixed(table, "param_").items()}
        settings = [{name: text.at(i) for name, text in columns.items() if text.at(i)} for i in range(len(table))]
    parameters = {parameter for setting in settings for parameter in setting}
    shown = {name: steps.without_secrets(name, (each.get(name, "") for each in settings)) for name in parameters}
    settings = [{name: shown[name][value] for name, value in setting.items()} for setting in settings]
    spellings = {name: _rounded({setting.get(name, "") for setting in settings}) for name in parameters}
    seen: Counter[str] = Counter()
    names = []
    for setting in settings:
        parts = [f"{key}={spellings[key][value]}" for key, value in setting.items() if len(spellings[key]) > 1]
        name = ", ".join(parts) or "candidate"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return Text.of(np.array(names, dtype=object))


def _rounded(values: set[str]) -> dict[str, str]:
    """Each value with long fractions cut to four digits, if the values stay distinct."""
    short = {v: repr(float(f"{float(v):.4g}")) if re.fullmatch(r"-?\d+\.\d{7,}(e[+-]\d+)?", v) else v for v in values}
    return short if len(set(short.values())) == len(values) else {value: value for value in values}


def export_of_search(source: Any) -> Export | None:
    """A fitted search or its `cv_results_` as an export, and None for anything else."""
    results = getattr(source, "cv_results_", source)
    if not isinstance(results, Mapping) or not any(_SPLIT.fullmatch(str(key)) for key in results):
        return None
    try:
        frame = pd.DataFrame(dict(results))
    except ValueError as error:
        problem = f"Cannot read cv_results_ ({error}). Pass it as the search made it."
        raise EvalstatsError(problem, code="broken_export") from None
    export = _SEARCH.read(read_frame("cv_results_", frame), {})
    if export is None or results is source:
        return export
    metrics = {_metric_name(source): "score"} if list(export.metrics) == ["score"] else export.metrics
    refit = getattr(source, "refit", None)
    default = refit if isinstance(refit, str) and refit in metrics else None
    design = _design(getattr(source, "cv", object()), len(export.table.text("split").values))
    return replace(export, metrics=metrics, default_metric=default, design=design)


def _metric_name(search: Any) -> str:
    scoring = getattr(search, "scoring", None)
    if isinstance(scoring, str):
        return scoring
    model: Any = getattr(search, "estimator", None)
    model = model.steps[-1][1] if hasattr(model, "steps") else model
    # Without a scorer the search calls the model's own `score`, which is accuracy unless it is overridden.
    method = getattr(getattr(model, "score", None), "__qualname__", "")
    accuracy = scoring is None and method in ("ClassifierMixin.score", "KNeighborsClassifier.score")
    return "accuracy" if accuracy else "score"


def _design(cv: Any, splits: int) -> Design:
    """The design of a splitter, known by its name so that reading does not import scikit-learn."""
    name = type(cv).__name__
    design = Design("unknown", stratified="Stratified" in name, grouped="Group" in name, ordered="TimeSeries" in name)
    folded = re.fullmatch(r"(Repeated)?(Stratified)?(Group)?KFold|LeaveOne(Group)?Out", name)
    if cv is None or isinstance(cv, int | np.integer) or folded:
        repeats = getattr(cv, "n_repeats", 1)
        return replace(design, kind="kfold", folds=splits // repeats, repeats=repeats)
    if name.endswith("ShuffleSplit") and (share := _test_share(cv, default=0.2 if design.grouped else 0.1)):
        return replace(design, kind="holdout", repeats=splits, test_size=share)
    if name == "TimeSeriesSplit" and not (cv.test_size or cv.max_train_size or cv.gap):
        # Each split tests one block of rows, and trains on (splits + 1) / 2 blocks on average.
        return replace(design, kind="forward", repeats=splits, test_size=2 / (splits + 3))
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


_SEARCH = Spec("scikit-learn", "a scikit-learn search", "scores", ["split*test*"], _results)


def _cross_validate(export: Export, given: Roles) -> Export:
    metrics = prefixed(export.table, "test_")
    return replace(export, metrics=metrics, maximised=True, wide=True)


SPECS = [
    Spec("cross_validate", "scikit-learn", "scores", ["fit_time", "score_time", "test_*"], _cross_validate),
    _SEARCH,
    replace(
        _SEARCH,
        signature=["mean_test_*", "params|param_*"],
        hook=steps.refuse_means("Save all of cv_results_, with its columns split0_test_score and so on."),
    ),
]
