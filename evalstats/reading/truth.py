"""The true classes of a reader's rows, from a column of the tables or from an array."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.spelling import loose
from evalstats.reading.column_names import named_like_truth
from evalstats.reading.labels import Classes, Truth, read_labels, without_totals
from evalstats.reading.per_row.alignment import Alignment, Block
from evalstats.reading.per_row.assembly import headers_of
from evalstats.reading.per_row.inputs import Input
from evalstats.reading.per_row.rows import Rows
from evalstats.reading.raw_predictions import RawPredictions
from evalstats.reading.roles import flag, unsettled
from evalstats.reading.tables.arrays import is_array, read_array
from evalstats.reading.tables.text import first, plain

_FEWEST_FOR_NEAR_COPY = 20


def find_truth(inputs: list[Input], truth: object) -> tuple[list[Input], Classes]:
    """Give the role of the truth to a column, or add the array that holds it. Also gives the true classes."""
    name = "truth" if is_array(truth) else str(truth)
    for each in inputs:
        if each.is_array and each.model == name and not is_array(truth):
            _take_as_truth(each)
        elif "truth" not in each.roles and (header := each.table.find(name)):
            each.assign("truth", header)
    if is_array(truth):
        array = Input(read_array(truth, "the truth"), "truth", is_array=True)
        _take_as_truth(array)
        _refuse_reordered([array, *inputs])
        if inputs[0].alone and len(inputs[0].table) == len(array.table) and "truth" not in inputs[0].roles:
            inputs[0].table = replace(inputs[0].table, columns={**inputs[0].table.columns, **array.table.columns})
            inputs[0].assign("truth", "truth")
        else:
            inputs = [*inputs, array]
    holders = headers_of(inputs, "truth")
    if not holders:
        each = inputs[0]
        if each.is_array:
            raise EvalstatsError("Arrays do not hold the true classes. Pass them as truth=y (--truth FILE.npy).")
        likely = (h for h in each.free if named_like_truth(h) or plain(h) in ("label", "class", "outcome"))
        remedy = f"Name it with truth= (--truth), as in {flag('truth', next(likely, 'COLUMN'))}."
        raise unsettled(f"{each.table.name} has no column of true classes.", each.table, each.taken_for, remedy)
    for each, header in holders.items():
        each.table = without_totals(each.table, header)
    texts = [read_labels(each.table, header) for each, header in holders.items()]
    return inputs, Classes.of(texts[0]).including(label for text in texts for label in text.values)


def _take_as_truth(array: Input) -> None:
    if len(array.table.columns) > 1:
        raise EvalstatsError("The truth has several columns. Give a class per row; for one-hot rows, their argmax.")
    array.table = replace(array.table, columns={"truth": array.table.columns["0"]})
    array.assign("truth", "truth")


def _refuse_reordered(inputs: list[Input]) -> None:
    """Arrays pair by position, which is wrong for Series that have one index in two orders."""
    indexed = [(each.table.name, each.table.index) for each in inputs if each.table.index is not None]
    for (name, index), (other, own) in pairwise(indexed):
        if set(index.values) == set(own.values) and not np.array_equal(index.cells, own.cells):
            raise EvalstatsError(f"The index of {other} is that of {name} in another order. Sort both alike.")


def check_pairing(alignment: Alignment) -> None:
    """Tables without ids pair by position only if each has the truth, which must then agree row by row."""
    rows, inputs = alignment.rows, list(alignment.rows.of_lines)
    tables = [each for each in inputs if not each.is_array]
    if rows.ids is not None or not tables:
        return
    if (ids := headers_of(tables, "id")) and all(rows.of_lines[each].max() + 1 == rows.count for each in ids):
        rows.text(ids)  # those that there are must agree
    if len(tables) == 1 and not tables[0].roles.keys() & {"model", "seed"}:
        return
    if not any(each.is_array and "truth" in each.roles for each in inputs):
        for each in tables:
            if "truth" not in each.roles:
                lacking = next((table for table in tables if "id" not in table.roles), each)
                problem = "Several files are joined on a column of row ids, or by position if each holds the truth."
                raise unsettled(problem, lacking.table, lacking.taken_for, "Name the ids with id= (--id).")
    text = "Without ids, rows were paired by their position. To pair them by a column, name it in id= (--id)."
    tables[0].findings.append(Finding("paired_by_position", text, in_verdict=True))


def read_truth(rows: Rows) -> Truth:
    return Truth.of(rows.text(headers_of(list(rows.of_lines), "truth")))


def refuse_copy(block: Block, raw: RawPredictions, truth: Truth) -> None:
    """Refuse a column that was only guessed to hold the predictions, if it equals the truth or nearly does."""
    each, header = block.input, block.columns.get("prediction", "")
    guessed = any(finding.code == "prediction_column_guessed" for finding in each.findings)
    if not guessed or raw.labels is None:
        return
    rows, differing = len(truth.codes), int((truth.classes.codes(raw.labels) != truth.codes).sum())
    # These names suit the truth too, and an older copy of it differs where labels were corrected.
    nearly = plain(header) in ("label", "class") and rows >= _FEWEST_FOR_NEAR_COPY and differing <= max(1, rows / 50)
    if differing and not nearly:
        return
    where = f"all but {counted(differing, 'row')}" if differing else "every row"
    problem = f"{header!r} in {each.table.name} equals the truth on {where}, so it may be a copy of it."
    remedy = (
        f"If it is, pass {flag('keep', header)} (keep=). "
        f"If it holds the model's labels, pass {flag('column', f'prediction={header}')}."
    )
    raise unsettled(problem, each.table, each.taken_for | {header: "?"}, remedy)


def refuse_unpredicted_gaps(rows: Rows, predicted: Iterable[str]) -> None:
    """Refuse 'NA' and its like in the truth as missing values, unless a model predicts them."""
    known = set(map(loose, predicted))
    for each, header in headers_of(list(rows.of_lines), "truth").items():
        text = each.table.text(header)
        if gaps := {label for label in text.values if text.is_missing(label) and loose(label) not in known}:
            raise EvalstatsError(
                f"{each.table.cell(header, first(text.where(gaps.__contains__)))}, which no model predicts. "
                "Remove the rows without a true class, or rename the class if it is one."
            )
