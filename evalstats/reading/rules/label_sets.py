"""Whether the truth is multi-label, and how the rules for classes can then find the other columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np

from evalstats.core.arrays import owners
from evalstats.core.errors import EvalstatsError
from evalstats.core.label_sets import Sparse, as_sparse, indicators, is_one_hot, is_sparse
from evalstats.reading.label_cells import holds_label_lists, is_list, likely_separator, split_cell
from evalstats.reading.labels import Classes, is_gap
from evalstats.reading.names import names_id, names_truth
from evalstats.reading.options import Options
from evalstats.reading.schema import Column, Input, Origin, Role
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, quoted

MATRIX = "labels"  # the column that a column per label is joined into


@dataclass(frozen=True, eq=False)
class Coding:
    """How the tables write sets of labels."""

    labels: Classes  # those of the truth
    names: Sequence[str]  # the same, in the order of a matrix's columns
    separator: str | None
    by_position: bool  # whether the truth is a matrix

    @classmethod
    def of(cls, inputs: Sequence[Input], options: Options) -> Self | None:
        """None where each row has one class."""
        truths = [(each.table, each.roles[Role.TRUTH]) for each in inputs if Role.TRUTH in each.roles]
        if not truths:
            return None
        table, header = truths[0]
        if options.separator == "" and isinstance(table.columns[header], Text):
            return None
        if (matrix := _truth_matrix(table, header)) is not None:
            names = list(table.levels.get(header, map(str, range(matrix.shape[1]))))
            return cls(Classes(str, {}).including(names), names, options.separator, by_position=True)
        if not options.separator and not _are_lists(table, header):
            return None
        # A word such as NA is a label only if it also stands beside another.
        cells = (cell for table, header in truths for cell in table.text(header).values if not is_gap(cell))
        found = Counter(label for cell in cells for label in split_cell(cell, options.separator))
        if not found:
            raise EvalstatsError(f"{header!r} in {table.name} holds no label. Name the true labels.", code="bad_truth")
        labels = Classes.of(Text.of(np.array(list(found.elements()), dtype=object)))
        return cls(labels, list(labels.spellings.values()), options.separator, by_position=False)

    def matrix(self, table: Table, header: str) -> Any:
        """A column's matrix with a column per label, if it holds one and not lists of the labels' numbers."""
        matrix = table.matrix(header)
        if matrix is None or is_sparse(matrix):
            return matrix
        are_whole = matrix.dtype.kind in "iu" or (matrix.dtype.kind == "f" and not (matrix[:1000] % 1).any())
        if are_whole and matrix.max() > 1 and all(str(int(number)) in self.labels for number in matrix[0]):
            return None if matrix.shape[1] < len(self.names) else matrix
        return matrix

    def sets(self, table: Table, header: str) -> list[list[str]]:
        """The labels in each of a column's distinct cells."""
        text = table.text(header)
        unclear = text.where(lambda cell: is_gap(cell) and not (self.separator and (not cell or cell in self.labels)))
        if unclear.any():
            raise EvalstatsError(
                f"{table.cell(header, first(unclear))}. Fill it in or remove the row. For a row without labels, "
                f"{'leave the cell empty' if self.separator else 'write []'}.",
                code="missing_prediction",
            )
        return [split_cell(cell, self.separator) for cell in text.values]

    def with_columns_joined(self, each: Input) -> Input:
        """A model's table with a column per label: named after it, or else in the order of a truth without names."""
        if each.is_array or each.only_truth or each.results:
            return each
        if set(self.names) <= set(each.free):
            return _joined(each, self.names, Role.PREDICTION)
        is_in_order = self.by_position and all(map(str.isdecimal, self.names)) and Role.MODEL in each.keys
        if is_in_order and len(each.free) == len(self.names) and all(map(each.table.holds_numbers, each.free)):
            return _joined(each, each.free, Role.PREDICTION)
        return each

    def stand_in(self, each: Input) -> Input:
        """The table with one label in place of each set, so that it looks like a table of classes."""
        if each.is_array and not each.only_truth:
            return each
        found = {header: self._one_label(each.table, header) for header in each.table.columns}
        if Role.TRUTH in each.roles and found[truth := each.roles[Role.TRUTH]] is None:
            found[truth] = each.table.text(truth).map(lambda cell: cell or self.names[0])
        return replace(each, table=each.table.with_columns({h: text for h, text in found.items() if text is not None}))

    def _one_label(self, table: Table, header: str) -> Text | None:
        """The first label of each set. None for a column of anything else."""
        if (matrix := self.matrix(table, header)) is not None:
            ones = indicators(matrix) if matrix.shape[1] == len(self.names) else None
            if ones is None:
                return None
            firsts = np.zeros(ones.shape[0], dtype=int)
            firsts[owners(ones.indptr)[::-1]] = ones.indices[::-1]
            return Text(firsts, np.array(self.names, dtype=object))[np.arange(len(firsts))]
        if not isinstance(table.columns[header], Text) and table.matrix(header) is None:
            return None
        cells = table.sample().text(header).values
        if not any(self.separator in cell if self.separator else is_list(cell) for cell in cells):
            return None
        is_known = cache(self.labels.__contains__)
        known = [is_known(label) for cell in cells for label in split_cell(cell, self.separator)]
        if known and np.mean(known) < 0.5:
            return None

        def first_known(cell: str) -> str:
            return min(filter(is_known, split_cell(cell, self.separator)), default=self.names[0])

        return table.text(header).map(first_known)


def restored(stand_in: Input, original: Input) -> Input:
    """With the roles that the rules found, and the sets of labels back in place."""
    assert len(stand_in.table) == len(original.table)
    columns = {header: own for header, own in original.table.columns.items() if header in stand_in.table.columns}
    return replace(stand_in, table=stand_in.table.with_columns(columns))


def as_matrix(sets: Sequence[Sequence[int]], labels: int) -> Sparse:
    """From the positions of each row's labels, which may repeat."""
    edges = np.cumsum([0, *map(len, sets)])
    positions = np.fromiter((label for own in sets for label in own), int, edges[-1])
    matrix = as_sparse((np.ones(len(positions), dtype=bool), positions, edges), shape=(len(sets), labels))
    matrix.sum_duplicates()
    return matrix.astype(np.int8)


def with_label_columns_joined(inputs: list[Input]) -> list[Input]:
    """A table of the truth with a column of zeros and ones per label, if the models' tables have the same columns."""
    truth = next((each for each in inputs if each.only_truth and not each.is_array and not each.has(Role.TRUTH)), None)
    if truth is None:
        return inputs
    headers = [header for header in truth.free if truth.table.distinct(header) <= 2 or not names_id(header)]
    others = [each for each in inputs if not each.is_array]
    in_all = all(header in each.free for each in others for header in headers)
    are_flags = len(headers) > 1 and all(np.isin(_numbers(truth.table, header), (0, 1)).all() for header in headers)
    is_named = sum(map(names_truth, headers)) == 1 and not any(each is not truth for each in others)
    if not (are_flags and in_all) or is_named:
        return inputs

    return [_joined(each, headers, Role.TRUTH) if each is truth else each for each in inputs]


def _joined(each: Input, headers: Sequence[str], role: Role) -> Input:
    matrix = np.column_stack([_numbers(each.table, header) for header in headers])
    table = each.table.with_columns({MATRIX: matrix}, without=headers)
    table = replace(table, levels={MATRIX: dict.fromkeys(headers, "")})
    return replace(each, table=table).add(Column(MATRIX, role, Origin.DECLARED))


def _numbers(table: Table, header: str) -> np.ndarray:
    column = table.columns[header]
    if isinstance(column, Text) and set(column.values) <= {"True", "False"}:
        return column.where("True".__eq__)
    return table.parsed(header).values


def _truth_matrix(table: Table, header: str) -> Sparse | None:
    column, matrix = table.columns[header], table.matrix(header)
    ones = None if matrix is None else indicators(matrix)
    if isinstance(column, Text):  # other lists are of labels, or are classes
        return None if ones is None or is_one_hot(ones) else ones
    if matrix is not None and (ones is None or is_one_hot(ones)):
        raise EvalstatsError(
            "The truth has several columns. Give a class per row; for one-hot rows, their argmax; and for multi-label "
            "data, zeros and ones with a column per label.",
            code="bad_truth",
        )
    return ones


def _are_lists(table: Table, header: str) -> bool:
    """Cells that only look like sets are asked about."""
    text = table.columns[header]
    if not isinstance(text, Text) or text.declared:
        return False
    if holds_label_lists(text):
        return True
    if separator := likely_separator(text):
        example = next(cell for cell in text.values if separator in cell)
        raise EvalstatsError(
            f"{header!r} in {table.name} seems to hold several labels in a cell, as in {quoted([example])[0]}. If so, "
            "name the character between them with separator= (--separator). If each cell is one class, give it as ''.",
            code="sets_of_labels",
            offers=[{"separator": separator}, {"separator": ""}],
        )
    return False


def with_empty_sets(each: Input) -> Input:
    """Where a separator joins labels, a row of empty cells is no blank line: it has no labels, and is given none."""
    table, empty = each.table, each.table.empty_lines
    if not empty or table.index is not None:
        return each
    texts = {header: table.text(header) for header in table.columns}
    lines = np.append(table.lines, empty)
    padded = {header: Text.of(np.append(text.cells, [""] * len(empty))) for header, text in texts.items()}
    return replace(each, table=replace(table, columns=padded, lines=lines).take(np.argsort(lines)))
