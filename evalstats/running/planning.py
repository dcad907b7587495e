"""From whatever was passed as `strategy=` to its splits."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection

from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import Target
from evalstats.running.describing import shown
from evalstats.running.labels import read_groups, read_target
from evalstats.running.limits import SizeLimit
from evalstats.running.own_splits import check_apart, plan_own_splits
from evalstats.running.parts import seeded_copy
from evalstats.running.split_plan import SplitPlan
from evalstats.running.strategies import Forward, KFold, LeaveOneOut, Strategy, count_splits, plan_strategy
from evalstats.running.units import Units

MANY_UNITS = 5000  # from here on, fewer halves serve as well
MANY_FITS = 10_000  # from here on, a run says beforehand what is coming


def default_strategy(units: int) -> KFold:
    """For this many rows, or groups if there are any."""
    return KFold(5, repeats=5, halves=10 if units < MANY_UNITS else 6)


def make_plan(
    strategy: Any, given: tuple[Any, Any, Any], units: Units, seed: int, models: int = 1, announce: bool = False
) -> SplitPlan:
    """`given` is the user's X, y and groups, for their own splitter. With `announce`, very many fits are announced."""
    if strategy is None:
        strategy = default_strategy(units.count) if units.time is None else Forward()
    _check_type(strategy)
    leaves_group_out = type(strategy) is model_selection.LeaveOneGroupOut and units.grouped
    if leaves_group_out or type(strategy) is model_selection.LeaveOneOut:
        strategy = LeaveOneOut()
    limit = SizeLimit(int(units.codes.max()) + 1, models)
    if isinstance(strategy, Strategy):
        _check_keeps_order(strategy, units)
        splits = count_splits(strategy, units, limit)
        if announce:  # before the splits are made, which itself takes a while
            _announce(splits, models)
        plan = plan_strategy(strategy, units, np.random.default_rng(seed))
        if not isinstance(strategy, Forward):
            return plan
    else:
        source = seeded_copy(strategy, seed) if hasattr(strategy, "split") else strategy
        plan = plan_own_splits(source, given, units, limit)
        if announce:
            _announce(plan.size, models)
    # One split of the first rows from the last says nothing of time.
    in_time = plan.design.ordered and (isinstance(strategy, Forward) or units.time is not None or len(plan.splits) > 1)
    check_apart(plan.splits, units, groups_may_return=in_time)
    return _with_time(plan, units) if in_time else plan


def _announce(splits: int, models: int) -> None:
    """A progress bar would not show in a log."""
    if splits * models >= MANY_FITS and sys.stderr is not None:
        size = f"{splits * models:,} fits: {counted(models, 'model')} on {counted(splits, 'split')}"
        print(f"This run takes up to {size}.", file=sys.stderr, flush=True)


def _check_keeps_order(strategy: Strategy, units: Units) -> None:
    if units.time is not None and not isinstance(strategy, Forward):
        raise EvalstatsError(
            f"{type(strategy).__name__} ignores time= (--time), so the models would learn from the future. "
            "Use Forward() (--strategy forward), or leave out the time if the order does not matter."
        )


def _with_time(plan: SplitPlan, units: Units) -> SplitPlan:
    if units.time is not None:
        return replace(plan, time=units.time)
    text = "The rows were taken to be in time order. To give their times, pass time= (--time)."
    return replace(plan, time=np.arange(units.rows), findings=(Finding("row_order_as_time", text, in_verdict=True),))


def count_fits(strategy: Strategy | None, y: Any, groups: Any, n_models: int) -> int:
    """The most fits that `evaluate` makes. It refuses the same strategy, y and groups."""
    codes = read_target(y).codes
    units = Units(codes, read_groups(groups, len(codes))[0])
    limit = SizeLimit(int(codes.max()) + 1, n_models)
    return n_models * count_splits(strategy or default_strategy(units.count), units, limit)


def shuffled_date_findings(plan: SplitPlan, X: Any) -> list[Finding]:
    if plan.design.ordered or plan.design.tests_on_training_rows or not isinstance(X, pd.DataFrame | pd.Series):
        return []
    columns = X.dtypes.items() if isinstance(X, pd.DataFrame) else []
    places = [repr(name) for name, kind in columns if kind.kind == "M"]
    if isinstance(X.index, pd.DatetimeIndex | pd.PeriodIndex):
        places.append("its index")
    if not places:
        return []
    text = (
        f"X has dates in {listing(places)}, and this assumes that their order does not matter. "
        "If the models are to predict later rows, pass time=."
    )
    return [Finding("dates_ignored", text, in_verdict=True)]


def rare_class_findings(plan: SplitPlan, target: Target, units: Units) -> list[Finding]:
    if plan.design.kind == "resubstitution":
        return []
    counts, folds = units.per_class(), plan.design.folds
    findings = []
    if folds and (few := target.classes[counts < folds].tolist()):
        text = f"{_classes_have(few)} fewer {units.noun}s than the {folds} folds, so some test folds hold none."
        findings.append(Finding("class_smaller_than_folds", text, {"classes": few, "folds": folds}))
    if lone := target.classes[counts == 1].tolist():
        text = f"{_classes_have(lone)} only one {units.noun}, so no model is both trained and tested on it."
        findings.append(Finding("class_seen_once", text, {"classes": lone}))
    return findings


def _classes_have(labels: list[object]) -> str:
    names = listing(map(repr, labels))
    return f"Class {names} has" if len(labels) == 1 else f"Classes {names} each have"


def _check_type(strategy: Any) -> None:
    if isinstance(strategy, type):
        raise EvalstatsError(f"strategy= is the class {strategy.__name__}. Call it: {strategy.__name__}().")
    if type(strategy) is int:
        raise EvalstatsError(f"strategy= is the number {strategy}. For that many folds, pass KFold({strategy}).")
    if isinstance(strategy, str | bytes) or not (
        isinstance(strategy, Strategy | Iterable) or hasattr(strategy, "split")
    ):
        raise EvalstatsError(
            f"strategy= is {shown(strategy)}. Pass Resubstitution(), Holdout(), KFold(), LeaveOneOut(), Bootstrap() or "
            "Forward() from evalstats, a scikit-learn splitter, or a list of (train, test) index arrays."
        )
