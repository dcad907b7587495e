"""The tables that describe one test set, lined up by their ids."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import pandas as pd

from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.spelling import loose
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, quoted


@dataclass(frozen=True, eq=False)
class Joined:
    """Tables whose rows are in the same order, and the ids of those rows."""

    tables: Mapping[str, Table]  # by model
    ids: Text | None

    @classmethod
    def on(cls, tables: Mapping[str, Table], id: str | None) -> Self:
        if id is None:
            return cls(tables, None)
        ids = {model: _read_ids(table, table.require(id, "id")) for model, table in tables.items()}
        reference, *others = tables
        order = pd.Index(ids[reference].cells, dtype=object)
        aligned = dict(tables)
        for model in others:
            own = pd.Index(ids[model].cells, dtype=object)
            if own.equals(order):
                continue
            rows = own.get_indexer(order)
            if (rows < 0).any():
                raise _unmatched(model, reference, order[rows < 0], tables[reference].place(first(rows < 0)))
            if len(own) > len(order):
                extra = ~own.isin(order)
                raise _unmatched(reference, model, own[extra], tables[model].place(first(extra)))
            aligned[model] = tables[model].take(rows)
        return cls(aligned, ids[reference])

    def column(self, name: str, argument: str) -> tuple[Table, str]:
        """The first table that has a column, and its header there. All that have it must agree on it."""
        tables = list(self.tables.values())
        reference, *others = [table for table in tables if table.find(name)] or tables
        header = reference.require(name, argument)
        for table in others:
            own = table.require(name, argument)
            ours, theirs = reference.text(header).map(loose), table.text(own).map(loose)
            differ = pd.Index(ours.values).get_indexer(theirs.values)[theirs.codes] != ours.codes
            if differ.any() and self.ids is not None:
                row = first(differ)
                raise EvalstatsError(
                    f"The files disagree on id {self.ids.at(row)}: {reference.cell(header, row)}, but "
                    f"{table.cell(own, row)} ({counted(int(differ.sum()), 'row')} in all). "
                    "Score every model on the same test set."
                )
        return reference, header


def _read_ids(table: Table, header: str) -> Text:
    ids = table.filled(header)
    if not ids.unique:
        raise EvalstatsError(
            f"{table.cell(header, first(pd.Index(ids.codes).duplicated()))} for the second time. Each row needs its "
            "own id: remove the repeat, or name the column in groups= (--groups) if such rows belong together."
        )
    return ids


def _unmatched(model: str, holder: str, ids: pd.Index, place: str) -> EvalstatsError:
    return EvalstatsError(
        f"{model!r} lacks {counted(len(ids), 'id')} that {holder!r} has, starting with {listing(quoted(ids[:3]))} "
        f"({place}). Score every model on the same rows. Ids match as text, so 007 is not 7."
    )
