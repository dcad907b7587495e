"""What the rows are: scores, predictions or items, and held out or trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evalstats.core.errors import EvalstatsError, Offer, listing
from evalstats.core.findings import Finding
from evalstats.core.spelling import loose
from evalstats.reading import names
from evalstats.reading.exports.steps import only_training
from evalstats.reading.names import PARTS, key_role
from evalstats.reading.options import Kind, Options
from evalstats.reading.row_values import which_part
from evalstats.reading.rules.item_columns import kind_of_numbers
from evalstats.reading.rules.truth import TRUTH, could_be_classes, truth_offers
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.numbers import first_number, is_number
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, quoted, words

_MOST_PARTS = 4
_FEWEST_ROWS = 10  # fewer ones and zeros could be the scores of splits


def declared_kind(source: object, options: Options) -> Kind | None:
    roles = {Role.TRUTH, Role.PREDICTION, Role.SCORE, Role.CONFIDENCE}
    has_truth = options.truth is not None or (isinstance(source, Mapping) and TRUTH in source)
    return "predictions" if has_truth or options.unlabelled == "random" or roles & options.columns.keys() else None


def find_kind(inputs: Sequence[Input], options: Options) -> Kind:
    if export := inputs[0].export:
        # Several splits without ids share no rows, so only their scores can be paired.
        splits = {each.table.text(each.roles[Role.ITERATION]).at(0) for each in inputs if Role.ITERATION in each.roles}
        return "scores" if export.as_scores and len(splits) > 1 else export.holds
    has_truth = any(each.table.find(TRUTH) or each.keys.get(Role.MODEL) == TRUTH for each in inputs)
    return "predictions" if (options.infer and has_truth) or any(each.is_array for each in inputs) else "scores"


def refuse_other_export(each: Input, kind: Kind) -> None:
    export = each.export
    if export and export.holds != kind and not (export.as_scores and kind == "scores"):
        raise EvalstatsError(
            f"{each.table.name} holds {export.holds} from {export.tool}. Read it with read or read_{export.holds}.",
            code="wrong_kind",
            offers=[{"items": None, "truth": None}],
        )


def refuse_test_rows(each: Input, options: Options) -> None:
    """Stop where a table that is read as scores has a line per test row. As splits, such lines get a wrong test."""
    if each.export or each.results or not options.infer:
        return
    table = each.table
    for header in each.free:
        if names.names_truth(header) and could_be_classes(table, header) and _is_predicted(each, header):
            raise _test_rows(each, f"has a column {header!r}, so it seems to hold predictions", [])
    kinds = {header: kind for header in each.free if (kind := kind_of_numbers(table, header))}
    has_scores = any(table.has_fractions(header) and not names.names_measure(header) for header in each.free)
    if len(table) < _FEWEST_ROWS or has_scores or options.folds == len(table):
        return
    results = [header for header in kinds if not (names.key_role(header) or table.counts_rows(header))]
    if any(kinds[header] == "right or wrong" and table.distinct(header) > 1 for header in results):
        problem = "has only ones and zeros for scores, so its rows seem to be test items"
        raise _test_rows(each, problem, [{"items": True}])
    as_printed = (
        table.sample().text(header).map(first_number).where(is_number) for header in each.free if header not in kinds
    )
    if not results and not any(own.mean() > 0.5 for own in as_printed):  # 85.3 ± 0.4
        raise _test_rows(each, "holds words and no scores, so they seem to be answers", [{"items": True}])


def _is_predicted(each: Input, header: str) -> bool:
    """Whether the other columns seem to predict this one, which may also be the class that each score is about."""
    table, others = each.table.sample(), [other for other in each.free if other != header]
    classes = set(table.text(header).values)
    has_labels = any(table.distinct(other) > 1 and set(table.text(other).values) <= classes for other in others)
    has_marked = any(not (names.OUTPUTS - {"p"}).isdisjoint(words(other)) for other in others)
    has_scores = len(classes) == 2 and len(table) > 5 * _FEWEST_ROWS and not any(map(names.metric_in, others))
    return has_labels or has_marked or has_scores or plain(header) == TRUTH


def _test_rows(each: Input, problem: str, offers: list[Offer]) -> EvalstatsError:
    truths = truth_offers(each.table, each.free)
    is_named = bool(truths) and names.names_truth(truths[0]["truth"])
    # Two columns of ones and zeros are two models. Of three, one may be the truth.
    offers = [*truths, *offers] if is_named else [*offers, *(truths[:1] if len(truths) > 2 else [])]
    return EvalstatsError(
        f"{each.table.name} {problem}. For predictions, name the true classes with --truth (read_predictions); "
        "for a score per item, pass --items (read_items).",
        code="wrong_kind",
        offers=[{**offer, "folds": None} for offer in offers],
    )


def held_out_rows(each: Input, options: Options) -> Input:
    """Where a column says 'train', 'validation' or 'test', keep the test rows, or else the validation rows."""
    table = each.table
    selected = {table.find(name.removesuffix("!")) for name in options.where}
    for header in each.free:
        if header not in selected:
            _refuse_flagged_rows(table, header)
        column = table.columns[header]
        if not isinstance(column, Text) or len(column.values) > _MOST_PARTS:
            continue
        parts = column.map(lambda value: PARTS.get(plain(value), ""))
        known, names_split = set(parts.values) - {""}, key_role(header) == Role.ITERATION
        if "" not in parts.values:
            table = table if header in selected else _best_part(table, header, parts)
            return replace(each, table=table.with_columns({}, without=[header]))
        if header not in selected and (len(known) > 1 or (names_split and "training" in known)):
            raise which_part(table, header)
    return each


def _best_part(table: Table, header: str, parts: Text) -> Table:
    if list(parts.values) == ["training"] and key_role(header) == Role.ITERATION:
        raise only_training(table.name)
    if len(parts.values) == 1:
        return table
    best = "test" if "test" in parts.values else "validation"
    rows = parts.where(best.__eq__)
    others = listing(quoted(table.text(header)[~rows].values), last="or")
    text = f"Only the {best} rows of {table.name} were read, and not those whose {header!r} is {others}."
    values, remedy = {"column": header, "kept": best}, "To choose others, use --where."
    return table.take(rows, Finding("held_out_rows", text, values, level="assumption", remedy=remedy))


def _refuse_flagged_rows(table: Table, header: str) -> None:
    """A flag such as is_test may mark the held-out rows, or mean something else."""
    held_out = {"istrain": "0", "istraining": "0", "istest": "1"}.get(plain(header))
    if held_out is None or table.distinct(header) != 2:
        return
    if values := [value for value in table.text(header).values if loose(value) == held_out]:
        raise EvalstatsError(
            f"{header!r} in {table.name} seems to mark training rows. Keep only the held-out ones, or drop the column.",
            code="training_results",
            offers=[{"where": {header: values[0]}}],
        )
