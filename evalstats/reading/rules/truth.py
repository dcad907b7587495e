"""Finding the true classes: in a column of the tables, in a file of their own, or in an array."""

from collections.abc import Sequence
from dataclasses import replace

from evalstats.core.errors import EvalstatsError, Offer
from evalstats.core.label_sets import is_sparse
from evalstats.reading.labels import Classes, read_labels, translate, unlabelled_error
from evalstats.reading.names import OUTPUTS, is_exact_key, names_id, names_truth, preferring
from evalstats.reading.options import Options
from evalstats.reading.rules.summaries import without_totals
from evalstats.reading.schema import Column, Input, Origin, Role
from evalstats.reading.tables.read import VALUES
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, words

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
        if options.unlabelled != "random" or options.truth is not None:
            raise _no_truth(inputs, options)
        return inputs
    return [_without_totals(_with_blank_gaps(each, inputs) if options.unlabelled else each) for each in inputs]


def _with_blank_gaps(each: Input, inputs: Sequence[Input]) -> Input:
    """'NA' and its like mark an unlabelled row, unless another column has it too, where it may be a class."""
    if Role.TRUTH not in each.roles or each.table.holds_lists(each.roles[Role.TRUTH]):
        return each
    text = each.table.text(each.roles[Role.TRUTH])
    gaps = set(filter(text.is_missing, text.values)) - {""}
    for column in (other.table.columns[header] for other in inputs for header in other.table.columns if gaps):
        if isinstance(column, Text) and column is not text:
            gaps -= set(column.values)
    blanked = {each.roles[Role.TRUTH]: text.map(lambda label: "" if label in gaps else label)}
    return replace(each, table=each.table.with_columns(blanked)) if gaps else each


def _with_usual_truth(each: Input) -> Input:
    header = None if Role.TRUTH in each.roles else each.table.find(TRUTH)
    return each.add(Column(header, Role.TRUTH)) if header else each


def classes_of(inputs: Sequence[Input], options: Options) -> Classes:
    if sparse := [each.table.name for each in inputs if any(map(is_sparse, each.table.columns.values()))]:
        message = f"{sparse[0]} is sparse, which only multi-label data may be. Give it as a dense array."
        raise EvalstatsError(message, code="bad_array")
    texts = [_labels(each.table, each.roles[Role.TRUTH], options) for each in inputs if Role.TRUTH in each.roles]
    classes = Classes.of(texts[0] if texts else Text.constant("", 0))
    classes = classes.including(label for text in texts for label in text.values)
    if options.unlabelled != "random":
        return classes
    # A few labels need not hold every class, so those of the columns that are named as predictions count too.
    for each in inputs:
        declared = [*map(each.table.find, options.models), each.roles.get(Role.PREDICTION)]
        for header in each.table.columns:
            is_named = not OUTPUTS.isdisjoint(words(header))
            if (header in declared or (is_named and not any(declared))) and could_be_classes(each.table, header):
                classes = classes.including(filter(None, translate(each.table.text(header), options.labels).values))
    return classes.at_least_two(options.positive)


def _labels(table: Table, header: str, options: Options) -> Text:
    blank = table.text(header).blank
    if not blank.any():
        return read_labels(table, header)
    if options.unlabelled is None:
        raise unlabelled_error(f"{header!r} is empty on {table.place(first(blank))}")
    return table.text(header)[~blank] if blank.all() else read_labels(table.take(~blank), header)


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
