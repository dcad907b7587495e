"""Cross-validations within disjoint halves of the rows. How far two halves disagree shows what training does."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from evalstats.core.arrays import BoolArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.fitting import Refit
from evalstats.core.splits import Split, Splits
from evalstats.running.units import Units

FOLDS = 5  # in each half
FEWEST_UNITS = 20
FEWEST_PER_CLASS = 2  # units in each half, so that every training set can hold the class
TRIES = 100  # for each halving


class NoHalvesError(EvalstatsError):
    """The halves cannot be split or fitted. The message is a clause that says why."""


def split_halves(units: Units, halvings: int, stratify: bool, random: Generator) -> Refit:
    """The splits come halving by halving, then half by half, then fold by fold."""
    if units.count < FEWEST_UNITS:
        raise NoHalvesError(f"there are fewer than {FEWEST_UNITS} {units.noun}s")
    if units.per_class().min() < 2 * FEWEST_PER_CLASS:
        raise NoHalvesError(f"a class has fewer than {2 * FEWEST_PER_CLASS} {units.noun}s")
    halves = (half for _ in range(halvings) for half in _halving(units, random))
    pairs = (pair for half in halves for pair in _folds(units, half, stratify, random))
    return Refit(Splits.of(units.rows, pairs), repeat=np.repeat(np.arange(2 * halvings), FOLDS))


def _halving(units: Units, random: Generator) -> tuple[BoolArray, BoolArray]:
    """Which rows each half holds. Their classes' shares are left to vary, as they do between samples."""
    per_class = units.per_class()
    for _ in range(TRIES):
        first = units.by_row(random.permutation(units.count)) < units.count // 2
        in_first = np.zeros_like(per_class)
        found = units.take(first).per_class()
        in_first[: len(found)] = found
        if np.minimum(in_first, per_class - in_first).min() >= FEWEST_PER_CLASS:
            return first, ~first
    raise NoHalvesError(f"some classes are too rare to give each half {FEWEST_PER_CLASS} {units.noun}s of each")


def _folds(units: Units, half: BoolArray, stratify: bool, random: Generator) -> Iterator[Split]:
    rows = np.flatnonzero(half)
    folds = units.take(half).folds(FOLDS, random, stratify)
    return ((rows[folds != fold], rows[folds == fold]) for fold in range(FOLDS))
