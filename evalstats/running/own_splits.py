"""A scikit-learn splitter or a list of splits, checked and made into a plan."""

import warnings
from collections.abc import Iterable, Iterator
from textwrap import shorten
from typing import Any

import numpy as np

from evalstats.core.arrays import IntArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.core.splits import Split, Splits
from evalstats.running.describing import redacted_error, shown
from evalstats.running.duplicates import OPT_OUT
from evalstats.running.limits import SizeLimit
from evalstats.running.split_plan import SplitPlan
from evalstats.running.units import Units


def plan_own_splits(source: Any, arguments: tuple[Any, Any, Any], units: Units, limit: SizeLimit) -> SplitPlan:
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


def _ordered(splits: Splits, units: Units) -> bool:
    """Whether every split tests on later rows than it trains on. With times, it must."""
    time = np.arange(units.rows) if units.time is None else units.time
    for number, (train, test) in enumerate(splits):
        if time[train].max() >= time[test].min():
            if units.time is None:
                return False
            raise _bad(
                number,
                "trains on rows that are no earlier than some test rows, which would flatter the models. "
                "Use evalstats.Forward, or leave out time= if the order does not matter.",
            )
    return True


def check_apart(splits: Splits, units: Units, groups_may_return: bool) -> None:
    """Refuse splits that have a group, or the copies of a row, on both sides."""
    together = units.copies if groups_may_return else units.groups
    if together is None:
        return
    for number, (train, test) in enumerate(splits):
        if not np.isin(together[test], together[train]).any():
            continue
        if groups_may_return:
            raise EvalstatsError(
                "Some test rows are copies of earlier training rows, which would flatter the models. "
                f"Remove the copies. {OPT_OUT}"
            )
        if units.copies is not None:
            raise _bad(
                number,
                "has copies of one row, or rows of one group, on both sides, which would flatter the models. "
                f"Remove the copies, or use evalstats.KFold, which keeps them together. {OPT_OUT}",
            )
        raise _bad(
            number,
            "has rows of one group on both sides, which would flatter the models. "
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


def _checked(pairs: Iterable[Any], units: Units) -> Iterator[Split]:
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
                f"both trains and tests on row {train[tested[train].argmax()]}, which would flatter the models. "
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
