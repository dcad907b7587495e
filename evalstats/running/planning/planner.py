"""From whatever was passed as `strategy=` to checked splits: a strategy, a splitter or a list of splits."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection

from evalstats.core.arrays import IntArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import Target
from evalstats.core.splits import Split, Splits
from evalstats.running.columns import read_groups, read_target
from evalstats.running.estimators.description import redacted_error, shown
from evalstats.running.estimators.inspection import seeded_copy
from evalstats.running.planning.split_plan import SamplingUnits, SizeLimit, SplitPlan
from evalstats.running.planning.strategies import Forward, KFold, LeaveOneOut, Strategy

GROUPING_OPT_OUT = "If the repeats are separate observations, pass group_duplicates=False (--no-group-duplicates)."
MANY_UNITS = 5000  # from here on, fewer halves serve as well
MANY_FITS = 10_000  # from here on, a run says beforehand what is coming


def default_strategy(units: int) -> KFold:
    """For this many rows, or groups if there are any."""
    return KFold(5, repeats=5, halves=10 if units < MANY_UNITS else 6)


def make_plan(
    strategy: Any, given: tuple[Any, Any, Any], units: SamplingUnits, seed: int, models: int = 1, announce: bool = False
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
        splits = _count_splits(strategy, units, limit)
        if announce:  # before the splits are made, which itself takes a while
            _announce(splits, models)
        plan = strategy._plan(units, np.random.default_rng(seed))
        if not isinstance(strategy, Forward):
            return plan
    else:
        source = seeded_copy(strategy, seed) if hasattr(strategy, "split") else strategy
        plan = _plan_user_splits(source, given, units, limit)
        if announce:
            _announce(plan.size, models)
    # One split of the first rows from the last is no evidence that they are in time order.
    in_time = plan.design.ordered and (isinstance(strategy, Forward) or units.time is not None or len(plan.splits) > 1)
    _check_no_leak(plan.splits, units, groups_may_return=in_time)
    return _with_time(plan, units) if in_time else plan


def _count_splits(strategy: Strategy, units: SamplingUnits, limit: SizeLimit) -> int:
    """At most this many, the extra ones included. It refuses a strategy that is too large, and makes no split."""
    splits, predictions = strategy._size(units)
    limit.check(splits, predictions)
    return splits


def _announce(splits: int, models: int) -> None:
    """A progress bar would not show in a log."""
    if splits * models >= MANY_FITS and sys.stderr is not None:
        size = f"{splits * models:,} fits: {counted(models, 'model')} on {counted(splits, 'split')}"
        print(f"This run takes up to {size}.", file=sys.stderr, flush=True)


def _check_keeps_order(strategy: Strategy, units: SamplingUnits) -> None:
    if units.time is not None and not isinstance(strategy, Forward):
        raise EvalstatsError(
            f"{type(strategy).__name__} ignores time= (--time), so the models would learn from the future. "
            "Use Forward() (--strategy forward), or leave out the time if the order does not matter."
        )


def _with_time(plan: SplitPlan, units: SamplingUnits) -> SplitPlan:
    if units.time is not None:
        return replace(plan, time=units.time)
    text, remedy = "The rows were taken to be in time order.", "To give their times, pass time= (--time)."
    finding = Finding("row_order_as_time", text, remedy=remedy, level="assumption")
    return replace(plan, time=np.arange(units.rows), findings=(finding,))


def count_fits(strategy: Strategy | None, y: Any, groups: Any, n_models: int) -> int:
    """The most fits that `evaluate` makes. It refuses the same strategy, y and groups."""
    codes = read_target(y).codes
    units = SamplingUnits(codes, read_groups(groups, len(codes))[0])
    limit = SizeLimit(int(codes.max()) + 1, n_models)
    return n_models * _count_splits(strategy or default_strategy(units.count), units, limit)


def shuffled_date_findings(plan: SplitPlan, X: Any) -> list[Finding]:
    if plan.design.ordered or plan.design.tests_on_training_rows or not isinstance(X, pd.DataFrame | pd.Series):
        return []
    columns = X.dtypes.items() if isinstance(X, pd.DataFrame) else []
    places = [repr(name) for name, kind in columns if kind.kind == "M"]
    if isinstance(X.index, pd.DatetimeIndex | pd.PeriodIndex):
        places.append("its index")
    if not places:
        return []
    text = f"X has dates in {listing(places)}, and this assumes that their order does not matter."
    remedy = "If the models are to predict later rows, pass time=."
    return [Finding("dates_ignored", text, remedy=remedy, level="assumption")]


def rare_class_findings(plan: SplitPlan, target: Target, units: SamplingUnits) -> list[Finding]:
    if plan.design.kind == "resubstitution" or target.sets:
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


def _plan_user_splits(
    source: Any, arguments: tuple[Any, Any, Any], units: SamplingUnits, limit: SizeLimit
) -> SplitPlan:
    """`source` yields (train, test) pairs, or has a `split` method that takes `arguments`: X, y and groups."""
    is_splitter = hasattr(source, "split")
    try:
        # Splitters warn of rare classes and ignored groups. The first is a finding here, the second an error.
        with warnings.catch_warnings(action="ignore"):
            pairs = source.split(*arguments) if is_splitter else source
            announced = source.get_n_splits(*arguments) if hasattr(source, "get_n_splits") else 0
            splits = Splits.of(units.rows, _within_limit(_checked(pairs, units), announced or 0, limit))
    except EvalstatsError:
        raise
    except Exception as error:
        message, cause = redacted_error(error, source if is_splitter else None)
        raise EvalstatsError(
            f"strategy= could not split the data: {message} "
            "Check the splitter's arguments, and pass groups= if it needs them."
        ) from cause
    design = Design(
        "splits",
        repeats=len(splits),
        grouped=units.grouped,
        ordered=_ordered(splits, units),
        splitter=shorten(shown(source), 120, placeholder=" ...)") if is_splitter else None,
    )
    return SplitPlan(design, splits)


def _ordered(splits: Splits, units: SamplingUnits) -> bool:
    """Whether every split tests on later rows than it trains on. With times, it must."""
    time = np.arange(units.rows) if units.time is None else units.time
    for number, (train, test) in enumerate(splits):
        if time[train].max() >= time[test].min():
            if units.time is None:
                return False
            raise _bad(
                number,
                "trains on rows that are no earlier than some test rows, which would bias the scores. "
                "Use evalstats.Forward, or leave out time= if the order does not matter.",
            )
    return True


def _check_no_leak(splits: Splits, units: SamplingUnits, groups_may_return: bool) -> None:
    """Refuse splits that have a group, or duplicate rows, on both sides."""
    together = units.duplicates if groups_may_return else units.groups
    if together is None:
        return
    for number, (train, test) in enumerate(splits):
        if not np.isin(together[test], together[train]).any():
            continue
        if groups_may_return:
            raise EvalstatsError(
                "Some test rows are duplicates of earlier training rows, which would bias the scores. "
                f"Remove the duplicates. {GROUPING_OPT_OUT}"
            )
        if units.duplicates is not None:
            raise _bad(
                number,
                "has duplicate rows, or rows of one group, on both sides, which would bias the scores. "
                f"Remove the duplicates, or use evalstats.KFold, which keeps them together. {GROUPING_OPT_OUT}",
            )
        raise _bad(
            number,
            "has rows of one group on both sides, which would bias the scores. "
            "Use a splitter that moves whole groups, such as evalstats.KFold or GroupKFold, or leave out groups=.",
        )


def _within_limit(pairs: Iterable[Split], announced: int, limit: SizeLimit) -> Iterator[Split]:
    predictions = 0
    for count, (train, test) in enumerate(pairs, start=1):
        predictions += len(test)
        limit.check(count, predictions)
        if count == 100:  # enough to tell the size of the rest
            limit.check(announced, predictions * announced // count)
        yield train, test


def _checked(pairs: Iterable[Any], units: SamplingUnits) -> Iterator[Split]:
    number = -1
    for number, pair in enumerate(pairs):
        if not (isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2):
            raise _bad(number, "is not a pair. Give a list of (train, test) index arrays.")
        train, test = (_positions(part, units.rows, number) for part in pair)
        tested = np.bincount(test, minlength=units.rows)
        if tested.max() > 1:
            raise _bad(number, f"tests row {tested.argmax()} more than once. List each test row once.")
        if tested[train].any():
            raise _bad(
                number,
                f"both trains and tests on row {train[tested[train].argmax()]}, which would bias the scores. "
                "Keep the two sets apart, or use Resubstitution().",
            )
        yield train, test
    if number < 0:
        raise EvalstatsError("strategy= holds no splits. A generator can be used only once: make it a list.")


def _positions(part: Any, rows: int, number: int) -> IntArray:
    positions = np.asarray(part)
    if positions.dtype == bool and positions.shape == (rows,):
        positions = np.flatnonzero(positions)
    if not positions.size:
        raise _bad(number, "has an empty training or test set. Give both at least one row.")
    if positions.ndim != 1 or positions.dtype.kind not in "iu":
        raise _bad(number, "does not hold row positions. Give a list of (train, test) arrays of whole numbers.")
    if positions.min() < 0 or positions.max() >= rows:
        outside = positions.min() if positions.min() < 0 else positions.max()
        raise _bad(number, f"names row {outside}. Give positions from 0 to {rows - 1}, not index labels.")
    return positions.astype(np.intp)


def _bad(number: int, problem: str) -> EvalstatsError:
    return EvalstatsError(f"Split {number} of strategy= {problem}")
