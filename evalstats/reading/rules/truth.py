"""Finding the true classes: in a column of the tables, in a file of their own, or in an array."""

from collections.abc import Sequence
from dataclasses import replace

from evalstats.core.errors import EvalstatsError, Offer
from evalstats.reading.labels import Classes, read_labels
from evalstats.reading.names import is_exact_key, names_id, names_truth, preferring
from evalstats.reading.options import Options
from evalstats.reading.rules.summaries import without_totals
from evalstats.reading.schema import Column, Input, Origin, Role
from evalstats.reading.tables.read import VALUES
from evalstats.reading.tables.table import Table

TRUTH = "truth"  # the column that needs no naming


def with_truth(inputs: list[Input], options: Options) -> list[Input]:
    """The tables, with the role of the truth given to a column of those that hold it."""
    names = options.truth if isinstance(options.truth, list) else [TRUTH] * (options.truth is None)
    if options.truth is None:
        inputs = [_with_usual_truth(each) for each in inputs]
    inputs = [
        _in_own_file(each) if each.only_truth or (each.is_array and each.keys.get(Role.MODEL) in names) else each
        for each in inputs
    ]
    if inputs[-1].only_truth and inputs[-1].is_array:
        only, array = inputs[0], inputs[-1].table
        if len(inputs) == 2 and not only.is_array and len(only.table) == len(array) and not only.has(Role.TRUTH):
            only = replace(only, table=only.table.with_columns(array.columns))
            inputs = [only.add(Column(TRUTH, Role.TRUTH, Origin.DECLARED))]
    if not any(Role.TRUTH in each.roles for each in inputs):
        raise _no_truth(inputs, options)
    return [_without_totals(each) for each in inputs]


def _with_usual_truth(each: Input) -> Input:
    header = None if Role.TRUTH in each.roles else each.table.find(TRUTH)
    return each.add(Column(header, Role.TRUTH)) if header else each


def classes_of(inputs: Sequence[Input]) -> Classes:
    texts = [read_labels(each.table, each.roles[Role.TRUTH]) for each in inputs if Role.TRUTH in each.roles]
    return Classes.of(texts[0]).including(label for text in texts for label in text.values)


def could_be_classes(table: Table, header: str) -> bool:
    """Whether a column has several values, which repeat and are no fractions."""
    sample = table.sample()
    return not table.has_fractions(header) and 1 < sample.distinct(header) <= max(len(sample) / 2, 2)


def truth_offers(table: Table, headers: Sequence[str]) -> list[Offer]:
    """The columns that could hold true classes; only those that are named so, if any are."""
    could = [header for header in headers if could_be_classes(table, header) and not is_exact_key(header)]
    return [{"truth": header} for header in preferring(could, names_truth)]


def _without_totals(each: Input) -> Input:
    if Role.TRUTH not in each.roles:
        return each
    return replace(each, table=without_totals(each.table, each.roles[Role.TRUTH]))


def _in_own_file(each: Input) -> Input:
    """Such a table says nothing of any model."""
    table = each.table
    if each.is_array:
        if table.matrix(VALUES) is not None:
            message = "The truth has several columns. Give a class per row; for one-hot rows, their argmax."
            raise EvalstatsError(message, code="bad_truth")
        each = replace(each, table=replace(table, columns={TRUTH: table.columns[VALUES]}))
    if Role.TRUTH not in each.roles:
        others = [header for header in each.free if not names_id(header)]
        headers = preferring(others, names_truth)
        if len(headers) != 1:
            offers = [{"truth": [table.name, header]} for header in headers]
            raise EvalstatsError(f"Name the column of true classes in {table.name}.", code="no_truth", offers=offers)
        each = each.add(Column(headers[0], Role.TRUTH, Origin.DECLARED))
    keys: dict[Role, str] = {role: value for role, value in each.keys.items() if role != Role.MODEL}
    return replace(each, keys=keys, only_truth=True)


def _no_truth(inputs: Sequence[Input], options: Options) -> EvalstatsError:
    each = inputs[0]
    if each.is_array:
        message = "Arrays do not hold the true classes. Pass them as truth=y (--truth FILE.npy)."
        return EvalstatsError(message, code="no_truth")
    missing = f"no column {options.truth[0]!r}" if isinstance(options.truth, list) else "no column of true classes"
    offers = [offer for each in inputs[:3] for offer in truth_offers(each.table, each.free)]
    message = f"{each.table.name} has {missing}. Name the true classes with truth= (--truth)."
    return EvalstatsError(message, code="no_truth", offers=offers)
