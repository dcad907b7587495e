"""Pairing pandas Series by their index. Other arrays pair by position."""

from dataclasses import replace

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.text import spell

_BY_POSITION = "To pair the rows by position, pass arrays, as with .to_numpy()."


def pair_by_index(inputs: list[Input]) -> list[Input]:
    """Put each Series in the order of the truth, or else of the first Series. Refuse indexes that conflict."""
    series = [each for each in inputs if each.is_array and each.index is not None]
    if not series:
        return inputs
    leader = next((each for each in series if each.only_truth or each.keys.get(Role.MODEL) == "truth"), series[0])
    for each in inputs:
        if not each.is_array and _has_another_order(each, leader.index):
            raise _another_order(each, leader.table.name)
    # Nothing says which of several orders a plain array or a file has, unless the truth sets it.
    has_one_order = leader.only_truth or all(each.index is not None for each in inputs)
    return [_in_order(each, leader, has_one_order=has_one_order) if each in series else each for each in inputs]


def _in_order(each: Input, leader: Input, *, has_one_order: bool) -> Input:
    index: pd.Index = each.index
    order: pd.Index = leader.index
    if index.equals(order):
        return each
    if not _is_reordered(index, order):
        raise EvalstatsError(
            f"The index of {each.table.name} has other labels than that of {leader.table.name}"
            f"{_example(index, order)}. Score every model on the same rows. {_BY_POSITION}",
            code="index_conflict",
        )
    # A Series that was made from an array has row numbers, which look like the labels of a shuffled truth.
    if not (has_one_order and index.is_unique) or index.equals(pd.RangeIndex(len(index))):
        raise _another_order(each, leader.table.name)
    text = "Series with the same index in another order were paired by that index."
    each = replace(each, table=each.table.take(index.get_indexer(order)))
    return each.note(Finding("paired_by_index", text, remedy=_BY_POSITION, level="assumption"))


def _has_another_order(each: Input, order: pd.Index) -> bool:
    """Whether a table has these labels in another order: in the column that they are named after, or in its index."""
    if order.name is not None and (header := each.table.find(order.name)):
        return _is_reordered(pd.Index(each.table.text(header).cells), order.map(spell))
    # A frame's index is often only its row numbers, so other labels are no conflict.
    return each.index is not None and _is_reordered(each.index, order)


def _is_reordered(index: pd.Index, order: pd.Index) -> bool:
    if len(index) != len(order) or index.nlevels != order.nlevels or index.equals(order):
        return False
    return bool(index.isin(order).all() and order.isin(index).all())


def _example(index: pd.Index, order: pd.Index) -> str:
    unshared = index.to_flat_index().symmetric_difference(order.to_flat_index(), sort=False)
    return f": only one has {unshared[:1].tolist()[0]!r}" if len(unshared) else ""


def _another_order(each: Input, name: str) -> EvalstatsError:
    return EvalstatsError(
        f"The rows of {each.table.name} are those of {name} in another order. Sort both alike. {_BY_POSITION}",
        code="index_conflict",
    )
