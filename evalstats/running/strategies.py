"""The ways to split rows into training and test sets."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, replace
from itertools import pairwise
from math import ceil, e
from numbers import Integral, Real

import numpy as np
from numpy.random import Generator

from evalstats.core.arrays import IntArray, compact
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.fitting import ALL_ROWS, FIVE_FOLD, Refit, halves_missing
from evalstats.core.splits import Split, Splits
from evalstats.running.halves import FOLDS, NoHalvesError, split_halves
from evalstats.running.limits import SizeLimit
from evalstats.running.split_plan import SplitPlan
from evalstats.running.units import Units

MOST = 100_000  # folds, repeats or draws
FEWEST_HALVES = 5  # fewer say too little of the variance to test with


class Strategy(ABC):
    """A way to split rows into training and test sets."""

    @abstractmethod
    def _size(self, units: Units) -> tuple[int, int]:
        """The number of splits and about how many test rows they hold in all, without making them."""

    @abstractmethod
    def _plan(self, units: Units, random: Generator) -> SplitPlan:
        """Make the splits."""


def count_splits(strategy: Strategy, units: Units, limit: SizeLimit) -> int:
    """At most this many, the extra ones included. It refuses a strategy that is too large, and makes no split."""
    splits, predictions = strategy._size(units)
    limit.check(splits, predictions)
    return splits


def plan_strategy(strategy: Strategy, units: Units, random: Generator) -> SplitPlan:
    """Call `count_splits` first."""
    return strategy._plan(units, random)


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

    def _size(self, units: Units) -> tuple[int, int]:
        return 1, units.rows

    def _plan(self, units: Units, random: Generator) -> SplitPlan:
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

    def _size(self, units: Units) -> tuple[int, int]:
        return int(self.repeats), int(self.repeats) * self._tested(units) * units.rows // units.count

    def _tested(self, units: Units) -> int:
        tested = max(1, ceil(round(self.test_size * units.count, 9)))
        if tested >= units.count:
            raise EvalstatsError(
                f"Testing on {self.test_size:.0%} of {counted(units.count, units.noun)} leaves none to train on. "
                "Lower test_size= (--test-size)."
            )
        return tested

    def _plan(self, units: Units, random: Generator) -> SplitPlan:
        tested = self._tested(units)
        pairs = ((None, self._test_rows(units, tested, random)) for _ in range(self.repeats))
        design = Design("holdout", None, int(self.repeats), float(self.test_size), bool(self.stratify), units.grouped)
        return SplitPlan(design, Splits.of(units.rows, pairs))

    def _test_rows(self, units: Units, tested: int, random: Generator) -> IntArray:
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
        if not _is_count(self.halves, least=0) or 0 < self.halves < FEWEST_HALVES:
            raise EvalstatsError(
                f"halves= (--halves) is {self.halves!r}. Give 0, or a whole number from {FEWEST_HALVES} to {MOST:,}."
            )

    def _size(self, units: Units) -> tuple[int, int]:
        if self.k > units.count:
            raise EvalstatsError(
                f"There are more folds ({self.k:,}) than {units.noun}s ({units.count:,}). "
                "Lower k= (--folds), or use LeaveOneOut() (--strategy loo)."
            )
        repeats, halves = int(self.repeats), int(self.halves)
        return int(self.k) * repeats + 2 * FOLDS * halves, (repeats + halves) * units.rows

    def _plan(self, units: Units, random: Generator) -> SplitPlan:
        repeats = (units.folds(self.k, random, self.stratify) for _ in range(self.repeats))
        pairs = ((None, np.flatnonzero(folds == fold)) for folds in repeats for fold in range(self.k))
        design = Design("kfold", int(self.k), int(self.repeats), None, bool(self.stratify), units.grouped)
        splits = Splits.of(units.rows, pairs)
        repeat, fold = np.divmod(np.arange(len(splits)), int(self.k))
        plan = SplitPlan(design, splits, repeat=repeat, fold=fold)
        if not self.halves:
            return plan
        try:
            return replace(plan, halves=split_halves(units, int(self.halves), self.stratify, random))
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

    def _size(self, units: Units) -> tuple[int, int]:
        return units.count + min(5, units.count), units.rows

    def _plan(self, units: Units, random: Generator) -> SplitPlan:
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

    def _size(self, units: Units) -> tuple[int, int]:
        return int(self.iterations) + 1, ceil(int(self.iterations) * units.rows / e)  # a draw misses 1/e of the rows

    def _plan(self, units: Units, random: Generator) -> SplitPlan:
        splits = Splits.of(units.rows, (self._draw(units, random) for _ in range(self.iterations)))
        design = Design("bootstrap", repeats=int(self.iterations), grouped=units.grouped)
        return SplitPlan(design, splits, {ALL_ROWS: Refit(Resubstitution()._plan(units, random).splits)})

    def _draw(self, units: Units, random: Generator) -> Split:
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
    Without ``time=``, the rows are taken to be in time order.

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

    def _size(self, units: Units) -> tuple[int, int]:
        return int(self.splits), units.rows + int(self.splits) * units.rows // 8  # its stored training rows count too

    def _plan(self, units: Units, random: Generator) -> SplitPlan:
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


def _is_count(value: object, least: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= MOST


def _check_count(value: object, argument: str, least: int) -> None:
    if not _is_count(value, least):
        raise EvalstatsError(f"{argument} is {value!r}. Give a whole number from {least} to {MOST:,}.")
