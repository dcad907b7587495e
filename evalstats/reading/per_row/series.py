"""Pairing pandas Series by their index. Other arrays pair by position."""

from collections.abc import Sequence

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.reading.per_row.inputs import Input
from evalstats.reading.tables.text import spell

_BY_POSITION = "To pair the rows by position, pass arrays, as with .to_numpy()."


def pair_by_index(inputs: Sequence[Input], truth: object = None) -> None:
    """Put each Series in the order of the truth, or else of the first Series. Refuse indexes that conflict."""
    series = [(each, each.index) for each in inputs if each.is_array and each.index is not None]
    if isinstance(truth, pd.Series):
        name, order = "the truth", truth.index
    elif series:
        leader, order = next((own for own in series if own[0].model == "truth"), series[0])
        name = leader.table.name
    else:
        return
    for each in inputs:
        if not each.is_array and _has_another_order(each, order):
            raise _another_order(each, name)
    # Nothing says which of several orders a plain array or a file has, unless the truth sets it.
    has_one_order = name == "the truth" or (
        (truth is None or isinstance(truth, str)) and all(each.index is not None for each in inputs)
    )
    for each, index in series:
        if index.equals(order):
            continue
        if not _is_reordered(index, order):
            raise EvalstatsError(
                f"The index of {each.table.name} has other labels than that of {name}{_example(index, order)}. "
                f"Score every model on the same rows. {_BY_POSITION}"
            )
        # A Series that was made from an array has row numbers, which look like the labels of a shuffled truth.
        if not (has_one_order and index.is_unique) or index.equals(pd.RangeIndex(len(index))):
            raise _another_order(each, name)
        each.table = each.table.take(index.get_indexer(order))
        text = f"Series with the same index in another order were paired by that index. {_BY_POSITION}"
        each.findings.append(Finding("paired_by_index", text, in_verdict=True))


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
        f"The rows of {each.table.name} are those of {name} in another order. Sort both alike. {_BY_POSITION}"
    )
