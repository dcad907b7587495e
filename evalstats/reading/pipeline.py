"""The one way from a source to results: load the tables, settle what each column is, then read the values."""

from dataclasses import replace
from functools import partial

from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.reading.declared import select, select_dataset, with_declared_roles
from evalstats.reading.labels import Classes
from evalstats.reading.options import Kind, Options
from evalstats.reading.per_row.items import to_items
from evalstats.reading.per_row.label_sets import to_label_sets
from evalstats.reading.per_row.predictions import to_predictions
from evalstats.reading.rules.item_columns import could_score, with_item_columns
from evalstats.reading.rules.kind import declared_kind, find_kind, held_out_rows, refuse_other_export, refuse_test_rows
from evalstats.reading.rules.label_sets import Coding, restored, with_empty_sets, with_label_columns_joined
from evalstats.reading.rules.model_names import with_file_names
from evalstats.reading.rules.outputs import could_be_labels
from evalstats.reading.rules.prediction_columns import with_predictions
from evalstats.reading.rules.row_keys import with_row_keys, with_shared_ids
from evalstats.reading.rules.score_columns import with_score_columns
from evalstats.reading.rules.score_keys import refuse_checkpoints, refuse_missing_key, with_score_keys
from evalstats.reading.rules.summaries import without_totals
from evalstats.reading.rules.truth import classes_of, with_truth
from evalstats.reading.schema import Input
from evalstats.reading.scores.build import to_scores
from evalstats.reading.sources import load, pair_by_index, with_truth_files


def read_results(source: object, options: Options, kind: Kind | None) -> Predictions | Scores:
    kind = kind or declared_kind(source, options)
    if kind:
        options.check_for(kind)
    inputs = pair_by_index(with_truth_files(load(source, options, kind), options))
    inputs = [*map(with_empty_sets, inputs)] if options.separator else inputs
    declared = with_declared_roles(select(inputs, options), options)
    if options.use:  # no other columns are left, so the rules can only choose among declared ones
        options = replace(options, infer=True)
    if options.infer:
        declared = [each if each.export else held_out_rows(each, options) for each in declared]
    kind = kind or find_kind(declared, options)
    for each in declared:
        refuse_other_export(each, kind)
    if kind == "scores":
        return to_scores(_scores_schema(declared, options), options)
    options.check_for(kind)
    if kind == "items":
        return to_items(_items_schema(declared, options), options)
    inputs = with_truth(with_label_columns_joined(declared), options)
    if coding := Coding.of(inputs, options):
        return to_label_sets(_label_sets_schema(inputs, options, coding), options, coding)
    return to_predictions(_named(_predictions_schema(inputs, options, classes_of(inputs, options)), options), options)


def _scores_schema(inputs: list[Input], options: Options) -> list[Input]:
    for each in inputs:
        refuse_test_rows(each, options)
    options.check_for("scores")
    alone = len(inputs) == 1
    inputs = [
        _as_scores(each) if each.export and not each.export.wide else with_score_keys(each, options, alone=alone)
        for each in inputs
    ]
    inputs = [with_score_columns(each, options, alone=alone) for each in inputs]
    for each in inputs:
        if not each.export and options.infer:
            refuse_checkpoints(each)
            refuse_missing_key(each)
    return select_dataset(with_file_names(inputs, options, "scores"), options.dataset)


def _as_scores(each: Input) -> Input:
    """Some tools' predictions are compared by their scores."""
    export = each.export and each.export.as_scores
    if not export:
        return each
    columns = tuple(column for column in each.columns if column.role in export.columns)
    return replace(each, table=export.table, export=export, columns=columns)


def _items_schema(inputs: list[Input], options: Options) -> list[Input]:
    if options.infer:
        inputs = [replace(each, table=without_totals(each.table)) for each in inputs]
        inputs = with_shared_ids([with_row_keys(each, options, "items", could_score) for each in inputs])
    inputs = [with_item_columns(each, options, alone=len(inputs) == 1) for each in inputs]
    return select_dataset(with_file_names(inputs, options, "items"), options.dataset)


def _label_sets_schema(inputs: list[Input], options: Options, coding: Coding) -> list[Input]:
    inputs = [*map(coding.with_columns_joined, inputs)]
    stand_ins = _predictions_schema([*map(coding.stand_in, inputs)], options, coding.labels)
    return _named([*map(restored, stand_ins, inputs)], options)


def _predictions_schema(inputs: list[Input], options: Options, classes: Classes) -> list[Input]:
    if options.infer:
        could_predict = partial(could_be_labels, classes=classes, labels=options.labels)
        inputs = with_shared_ids([with_row_keys(each, options, "predictions", could_predict) for each in inputs])
    return with_predictions(inputs, options, classes)


def _named(inputs: list[Input], options: Options) -> list[Input]:
    return select_dataset(with_file_names(inputs, options, "predictions"), options.dataset)
