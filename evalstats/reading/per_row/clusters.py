"""Stopping at an unused column that seems to group the rows. Taken as independent, such rows give narrow intervals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.reading.column_names import LABELS, named_like_bookkeeping, named_like_truth_or_metric
from evalstats.reading.identifiers import named_like_cluster
from evalstats.reading.model_columns import has_fractions
from evalstats.reading.per_row.alignment import Alignment
from evalstats.reading.per_row.inputs import Input
from evalstats.reading.per_row.key_columns import ask_about_groups, groups_rows
from evalstats.reading.tables.text import Text, plain

_FEWEST_NAMED = 5  # values of a column named like a cluster; fewer are slices
_FEWEST_UNNAMED = 10
_MOST_ROWS_EACH = 50  # on average, in the clusters of a column with any other name
_LEAST_CORRELATION = 0.1
_LEAST_STANDARD_ERRORS = 5  # by which the spread between clusters must exceed that of chance
_FEWEST_ERRORS = 5


def refuse_unused_clusters(alignment: Alignment, target: Target, by_model: Mapping[str, ModelPredictions]) -> None:
    """Refuse a column whose values repeat, if it is named like a cluster or rows that share a value fare alike."""
    inputs = [each for each in alignment.rows.of_lines if each.free and not each.export]
    allowed_for = any(each.roles.keys() & {"groups", "time"} for each in alignment.rows.of_lines)
    outcomes = None
    for each in inputs:
        rows, lines = np.unique(alignment.rows.of_lines[each], return_index=True)
        for header in each.free:
            clusters = _codes(each, header, lines)
            count = int(clusters.max()) + 1
            if not _FEWEST_NAMED <= count < len(rows) or has_fractions(each.table, header):
                continue
            if named_like_cluster(header) and groups_rows(each, header):
                raise ask_about_groups(each, header, "its values repeat")
            small = count >= _FEWEST_UNNAMED and 1.5 <= len(rows) / count <= _MOST_ROWS_EACH
            if allowed_for or not small or _has_another_meaning(header):
                continue
            if outcomes is None:
                outcomes = _outcomes(alignment, target, by_model)
            if any(_are_alike(own[rows], clusters) for own in outcomes) and groups_rows(each, header):
                raise ask_about_groups(each, header, "the models fare alike on rows that share a value")


def _codes(each: Input, header: str, lines: IntArray) -> IntArray:
    """A number for each value on these lines."""
    column = each.table.columns[header]
    return pd.factorize((column.codes if isinstance(column, Text) else column)[lines], use_na_sentinel=False)[0]


def _has_another_meaning(header: str) -> bool:
    is_answer = plain(header) in (*LABELS, "answer", "output", "response")
    return is_answer or named_like_bookkeeping(header) or named_like_truth_or_metric(header)


def _outcomes(alignment: Alignment, target: Target, by_model: Mapping[str, ModelPredictions]) -> list[FloatArray]:
    """How each model fared on each row, and its difference from the first, beyond what the row's class explains."""
    slots = np.arange(alignment.size) if alignment.iterations is None else alignment.tested[1]
    outcomes = []
    for own in by_model.values():
        values = next(each for each in (own.item_values, own.labels, own.scores) if each is not None)
        rows = np.resize(slots, len(values))  # a model's seeds lie end to end
        if values is own.labels:
            values = values != target.codes[rows]
        elif values is own.scores:
            values = values[np.arange(len(rows)), target.codes[rows]]  # the score of the true class
        outcomes.append(_means(values.astype(float), rows))
    outcomes += [own - outcomes[0] for own in outcomes[1:]]
    varied = [own for own in outcomes if (own != np.median(own)).sum() >= _FEWEST_ERRORS]
    return [own - _means(own, target.codes)[target.codes] for own in varied]


def _means(values: FloatArray, codes: IntArray) -> FloatArray:
    return np.bincount(codes, values) / np.maximum(np.bincount(codes), 1)


def _are_alike(values: FloatArray, clusters: IntArray) -> bool:
    """Whether the correlation within clusters, from the share of variance between them, is large and beyond chance."""
    rows, count = len(values), int(clusters.max()) + 1
    if values.var() < 1e-12:
        return False
    between = _means(values, clusters)[clusters].var() / values.var()
    by_chance = (count - 1) / (rows - 1)
    standard_error = np.sqrt(2 * by_chance * (1 - by_chance) / (rows + 1))  # of a beta distribution
    excess = between - by_chance
    return bool(excess >= _LEAST_CORRELATION * (1 - by_chance) and excess >= _LEAST_STANDARD_ERRORS * standard_error)
