"""The ways to split rows into training and test sets."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from itertools import pairwise
from math import ceil, e
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.random import Generator

from evalstats.core.arrays import BoolArray, IntArray, compact
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.fitting import ALL_ROWS, FIVE_FOLD, Refit, halves_missing
from evalstats.core.splits import Split, Splits
from evalstats.running.planning.split_plan import NoHalvesError, SamplingUnits, SplitPlan

MAX_COUNT = 100_000  # folds, repeats or draws
MIN_HALVES = 5  # fewer estimate the variance too roughly for a test
FOLDS_PER_HALF = 5  # in each half
MIN_UNITS = 20
MIN_PER_CLASS = 2  # units in each half, so that every training set can hold the class
MAX_TRIES = 100  # for each halving


class Strategy(ABC):
    """A way to split rows into training and test sets. Its private methods serve the planner."""

    @abstractmethod
    def _size(self, units: SamplingUnits) -> tuple[int, int]:
        """The number of splits and about how many test rows they hold in all, without making them."""

    @abstractmethod
    def _plan(self, units: SamplingUnits, random: Generator) -> SplitPlan:
        """Make the splits."""


@dataclass(frozen=True)
class Resubstitution(Strategy):
    """Train and test on all rows.

    This rewards overfitting, so it shows how optimistic the training error is and gives no verdict.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> run = es.evaluate({"bayes": GaussianNB()}, X, y, strategy=es.Resubstitution())
    >>> print(run.design)
    resubstitution
    """

    def _size(self, units: SamplingUnits) -> tuple[int, int]:
        return 1, units.rows

    def _plan(self, units: SamplingUnits, random: Generator) -> SplitPlan:
        rows = np.arange(units.rows)
        return SplitPlan(Design("resubstitution"), Splits.of(units.rows, [(rows, rows)]))


@dataclass(frozen=True)
class Holdout(Strategy):
    """Test on a random share of the rows, and train on the rest.

    Parameters
    ----------
    test_size : float, default 1/3
        The share of the rows, or of the groups, to test on.
    repeats : int, default 1
        How many times to draw the test set. More than one is also called random subsampling.
    stratify : bool, default True
        Whether each test set keeps the classes' shares.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> run = es.evaluate({"bayes": GaussianNB()}, X, y, strategy=es.Holdout(0.2))
    >>> print(run.design)
    stratified holdout of 20%
    """

    test_size: float = 1 / 3
    repeats: int = 1
    _: KW_ONLY
    stratify: bool = True

    def __post_init__(self) -> None:
        if not (isinstance(self.test_size, Real) and 0 < self.test_size < 1):
            raise EvalstatsError(
                f"test_size= (--test-size) is {self.test_size!r}. Give a share between 0 and 1, such as 0.25."
            )
        _check_count(self.repeats, "repeats= (--repeats)", least=1)

    def _size(self, units: SamplingUnits) -> tuple[int, int]:
        return int(self.repeats), int(self.repeats) * self._tested(units) * units.rows // units.count

    def _tested(self, units: SamplingUnits) -> int:
        tested = max(1, ceil(round(self.test_size * units.count, 9)))
        if tested >= units.count:
            raise EvalstatsError(
                f"Testing on {self.test_size:.0%} of {counted(units.count, units.noun)} leaves none to train on. "
                "Lower test_size= (--test-size)."
            )
        return tested

    def _plan(self, units: SamplingUnits, random: Generator) -> SplitPlan:
        tested = self._tested(units)
        pairs = ((None, self._test_rows(units, tested, random)) for _ in range(self.repeats))
        design = Design("holdout", None, int(self.repeats), float(self.test_size), bool(self.stratify), units.grouped)
        return SplitPlan(design, Splits.of(units.rows, pairs))

    def _test_rows(self, units: SamplingUnits, tested: int, random: Generator) -> IntArray:
        evenly_spaced = (np.arange(tested) * units.count + random.integers(units.count)) // tested
        chosen = units.shuffled(random, self.stratify)[evenly_spaced]
        return np.flatnonzero(units.by_row(np.bincount(chosen, minlength=units.count)))


@dataclass(frozen=True)
class KFold(Strategy):
    """k-fold cross-validation: divide the rows into k folds, and test on each after training on the others.

    Parameters
    ----------
    k : int, default 10
        The number of folds.
    repeats : int, default 1
        How many times to shuffle and divide the rows. The run's iterations come repeat by repeat.
    stratify : bool, default True
        Whether each test set keeps the classes' shares.
    halves : int, default 0
        How many times to also cut the rows into two halves, and run a 5-fold cross-validation in each: 0, or 5 or
        more. Each time takes ten more fits per model, on 40% of the rows. They change no score. The test
        ``half_sample_t`` learns from them how much the result would vary with another sample.

    Notes
    -----
    With groups, the folds hold equal numbers of groups, not of rows, and whole groups are halved.

    The halves are not stratified, since the classes' shares vary between samples too. The run goes on without them,
    and says why, if there are under 20 rows or groups, if a class is too rare to give each half two, or if a model
    fails on a half. A run's scores, splits, predictions and warnings are those of the main iterations only.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> run = es.evaluate({"bayes": GaussianNB()}, X, y, strategy=es.KFold(3, repeats=2))
    >>> print(run.design)
    stratified 2 × 3-fold cross-validation
    """

    k: int = 10
    repeats: int = 1
    _: KW_ONLY
    stratify: bool = True
    halves: int = 0

    def __post_init__(self) -> None:
        _check_count(self.k, "k= (--folds)", least=2)
        _check_count(self.repeats, "repeats= (--repeats)", least=1)
        if not _is_count(self.halves, least=0) or 0 < self.halves < MIN_HALVES:
            raise EvalstatsError(
                f"halves= (--halves) is {self.halves!r}. Give 0, or a whole number from {MIN_HALVES} to {MAX_COUNT:,}."
            )

    def _size(self, units: SamplingUnits) -> tuple[int, int]:
        if self.k > units.count:
            raise EvalstatsError(
                f"There are more folds ({self.k:,}) than {units.noun}s ({units.count:,}). "
                "Lower k= (--folds), or use LeaveOneOut() (--strategy loo)."
            )
        repeats, halves = int(self.repeats), int(self.halves)
        return int(self.k) * repeats + 2 * FOLDS_PER_HALF * halves, (repeats + halves) * units.rows

    def _plan(self, units: SamplingUnits, random: Generator) -> SplitPlan:
        repeats = (units.folds(self.k, random, self.stratify) for _ in range(self.repeats))
        pairs = ((None, np.flatnonzero(folds == fold)) for folds in repeats for fold in range(self.k))
        design = Design("kfold", int(self.k), int(self.repeats), None, bool(self.stratify), units.grouped)
        splits = Splits.of(units.rows, pairs)
        repeat, fold = np.divmod(np.arange(len(splits)), int(self.k))
        plan = SplitPlan(design, splits, repeat=repeat, fold=fold)
        if not self.halves:
            return plan
        try:
            return replace(plan, halves=_split_halves(units, int(self.halves), self.stratify, random))
        except NoHalvesError as reason:
            return replace(plan, findings=(halves_missing(str(reason)),))


@dataclass(frozen=True)
class LeaveOneOut(Strategy):
    """Test on each row in turn, after training on all the others. With groups, test on each group.

    One 5-fold run is made too, which shows how much a model varies with its training rows.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> run = es.evaluate({"bayes": GaussianNB()}, X, y, strategy=es.LeaveOneOut())
    >>> print(run.design)
    leave-one-out cross-validation
    """

    def _size(self, units: SamplingUnits) -> tuple[int, int]:
        return units.count + min(5, units.count), units.rows

    def _plan(self, units: SamplingUnits, random: Generator) -> SplitPlan:
        owner = units.by_row(np.arange(units.count))
        test_rows = compact(np.argsort(owner, kind="stable"), units.rows)
        test_edges = np.append(0, np.bincount(owner).cumsum())
        splits = Splits(units.rows, test_rows, test_edges, test_rows[:0], np.zeros_like(test_edges))
        # Training sets that barely differ hide how much a model depends on them; five folds show it.
        five_folds = KFold(min(5, units.count))._plan(units, random).splits
        return SplitPlan(Design("loo", grouped=units.grouped), splits, {FIVE_FOLD: Refit(five_folds)})


@dataclass(frozen=True)
class Bootstrap(Strategy):
    """Train on n rows drawn with replacement, and test on the rows not drawn.

    One fit on all rows is made too, for the .632+ estimate.

    Parameters
    ----------
    iterations : int, default 200
        The number of draws.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> run = es.evaluate({"bayes": GaussianNB()}, X, y, strategy=es.Bootstrap(10))
    >>> print(run.design)
    10 bootstrap draws
    """

    iterations: int = 200

    def __post_init__(self) -> None:
        _check_count(self.iterations, "iterations= (--iterations)", least=1)

    def _size(self, units: SamplingUnits) -> tuple[int, int]:
        return int(self.iterations) + 1, ceil(int(self.iterations) * units.rows / e)  # a draw misses 1/e of the rows

    def _plan(self, units: SamplingUnits, random: Generator) -> SplitPlan:
        splits = Splits.of(units.rows, (self._draw(units, random) for _ in range(self.iterations)))
        design = Design("bootstrap", repeats=int(self.iterations), grouped=units.grouped)
        return SplitPlan(design, splits, {ALL_ROWS: Refit(Resubstitution()._plan(units, random).splits)})

    def _draw(self, units: SamplingUnits, random: Generator) -> Split:
        while True:
            drawn = random.integers(units.count, size=units.count)
            times = units.by_row(np.bincount(drawn, minlength=units.count))
            if not times.all():
                return np.repeat(np.arange(units.rows), times), np.flatnonzero(times == 0)


@dataclass(frozen=True)
class Forward(Strategy):
    """Train on the past and test on what follows. This is the default where `evaluate` is given ``time=``.

    The rows are cut, in time order, into one more period than there are splits. Each period but the first is tested
    after training on all before it. Rows with the same time stay together, and a group may return in later periods.
    Where all times differ, the splits are those of scikit-learn's ``TimeSeriesSplit``. Models get their training rows
    in time order. Without ``time=``, the rows are taken to be in time order.

    Parameters
    ----------
    splits : int, default 5
        The number of periods to test on.
    gap : int, default 0
        How many distinct times to leave out between training and testing: days, for daily data. Use it where a row's
        class becomes known only later.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> days = [1, 1, 2, 2, 3, 3]
    >>> run = es.evaluate({"majority": DummyClassifier()}, np.eye(6), [0, 1] * 3, time=days, strategy=es.Forward(2))
    >>> [(train.tolist(), test.tolist()) for train, test in run.splits]
    [([0, 1], [2, 3]), ([0, 1, 2, 3], [4, 5])]
    """

    splits: int = 5
    gap: int = 0

    def __post_init__(self) -> None:
        _check_count(self.splits, "splits= (--splits)", least=1)
        _check_count(self.gap, "gap= (--gap)", least=0)

    def _size(self, units: SamplingUnits) -> tuple[int, int]:
        return int(self.splits), units.rows + int(self.splits) * units.rows // 8  # its stored training rows count too

    def _plan(self, units: SamplingUnits, random: Generator) -> SplitPlan:
        time = np.arange(units.rows) if units.time is None else units.time
        # Models get their rows in time order, which an inner TimeSeriesSplit counts on.
        order = np.argsort(time, kind="stable")
        starts = np.append(np.unique(time[order], return_index=True)[1], units.rows)
        cuts = self._cuts(starts)
        if cuts[0] <= self.gap:
            raise EvalstatsError(
                f"A gap of {counted(self.gap, 'time')} leaves no row to train on: the first period has only "
                f"{cuts[0]:,}. Lower gap= (--gap) or splits= (--splits)."
            )
        pairs = ((order[: starts[cut - self.gap]], order[starts[cut] : starts[end]]) for cut, end in pairwise(cuts))
        design = Design("forward", repeats=int(self.splits), grouped=units.grouped, ordered=True)
        return SplitPlan(design, Splits.of(units.rows, pairs))

    def _cuts(self, starts: IntArray) -> list[int]:
        """The times at which the periods end, so that their rows are as near to equal as the times allow."""
        times, rows, splits = len(starts) - 1, int(starts[-1]), int(self.splits)
        if times <= splits:
            raise EvalstatsError(
                f"{counted(splits, 'split')} forward in time would take {splits + 1:,} different times, and the rows "
                f"have {times:,}. Lower splits= (--splits), or give finer times."
            )
        wanted = rows - rows // (splits + 1) * np.arange(1, splits + 1)  # from the last, as in TimeSeriesSplit
        cuts = [times]
        for nearest in np.interp(wanted, starts, np.arange(times + 1)).round():
            earlier_periods = splits + 1 - len(cuts)  # each of which needs a time of its own
            cuts.append(min(max(int(nearest), earlier_periods), cuts[-1] - 1))
        return cuts[::-1]


def is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _is_count(value: Any, least: int) -> bool:
    return is_whole(value) and least <= value <= MAX_COUNT


def _check_count(value: object, argument: str, least: int) -> None:
    if not _is_count(value, least):
        raise EvalstatsError(f"{argument} is {value!r}. Give a whole number from {least} to {MAX_COUNT:,}.")


def _split_halves(units: SamplingUnits, halvings: int, stratify: bool, random: Generator) -> Refit:
    """Cross-validations within disjoint halves of the rows. How far two halves differ measures the sampling variance.

    The splits come halving by halving, then half by half, then fold by fold.
    """
    if units.count < MIN_UNITS:
        raise NoHalvesError(f"there are fewer than {MIN_UNITS} {units.noun}s")
    if units.per_class().min() < 2 * MIN_PER_CLASS:
        raise NoHalvesError(f"a class has fewer than {2 * MIN_PER_CLASS} {units.noun}s")
    halves = (half for _ in range(halvings) for half in _halving(units, random))
    pairs = (pair for half in halves for pair in _folds(units, half, stratify, random))
    return Refit(Splits.of(units.rows, pairs), repeat=np.repeat(np.arange(2 * halvings), FOLDS_PER_HALF))


def _halving(units: SamplingUnits, random: Generator) -> tuple[BoolArray, BoolArray]:
    """Which rows each half holds. Their classes' shares are left to vary, as they do between samples."""
    per_class = units.per_class()
    for _ in range(MAX_TRIES):
        first = units.by_row(random.permutation(units.count)) < units.count // 2
        in_first = np.zeros_like(per_class)
        found = units.take(first).per_class()
        in_first[: len(found)] = found
        if np.minimum(in_first, per_class - in_first).min() >= MIN_PER_CLASS:
            return first, ~first
    raise NoHalvesError(f"some classes are too rare to give each half {MIN_PER_CLASS} {units.noun}s of each")


def _folds(units: SamplingUnits, half: BoolArray, stratify: bool, random: Generator) -> Iterator[Split]:
    rows = np.flatnonzero(half)
    folds = units.take(half).folds(FOLDS_PER_HALF, random, stratify)
    return ((rows[folds != fold], rows[folds == fold]) for fold in range(FOLDS_PER_HALF))
