"""Stopping at an unused column that says that the rows are not independent. No value can settle whether it matters."""

from collections.abc import Iterator, Mapping

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, Offer
from evalstats.core.findings import Finding
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.reading import names
from evalstats.reading.declared import INDEX
from evalstats.reading.per_row.alignment import Alignment
from evalstats.reading.per_row.rows import Rows
from evalstats.reading.rules.row_keys import time_columns, truths_in_order
from evalstats.reading.schema import RUN_KEYS, Column, Input, Role
from evalstats.reading.tables.text import plain, words

_FEWEST_CLUSTERS = 5  # fewer values are slices, unless they are ids
_FEWEST_UNNAMED = 10
_MOST_ROWS_EACH = 50  # on average, in the clusters of a column with any other name
_LEAST_CORRELATION = 0.1
_LEAST_STANDARD_ERRORS = 5  # by which the spread between clusters must exceed that of chance
_FEWEST_CHANGES = 10  # from row to row, for a pattern to be no accident


def refuse_unused_structure(alignment: Alignment, target: Target, by_model: Mapping[str, ModelPredictions]) -> None:
    inputs = [each for each in alignment.rows.of_lines if not each.export]
    allowed_for = any(each.has(Role.GROUPS, Role.TIME) for each in alignment.rows.of_lines)
    for each in inputs:
        table = each.table
        for header in each.free:
            if table.has_fractions(header) or table.holds_lists(header):
                continue
            if Role.ID not in each.roles and _stacks_test_sets(each, header):
                raise _stacked(each, header)
            if is_repeating_id(table.distinct(header), header) and _groups_rows(each, header, alignment.rows):
                raise _clusters(each, header, "is an id that repeats")
            if not allowed_for and _may_be_clusters(each, header, alignment.rows.count):
                rows, lines = np.unique(alignment.rows.of_lines[each], return_index=True)
                clusters = np.unique(table.codes(header)[lines], return_inverse=True)[1]
                alike = (_are_alike(own[rows], clusters) for own in _differences(alignment, target, by_model))
                if any(alike) and _groups_rows(each, header, alignment.rows):
                    raise _clusters(each, header, "groups rows on which the models differ alike")
        if _repeats_index(each):
            raise EvalstatsError(
                f"The index of {table.name} repeats with the same truths, as if one test set were stacked. Add the "
                "column of seeds or models, or name the index in --groups; if the rows are independent, drop it.",
                code="repeated_id",
                offers=[{"groups": INDEX}],
            )


def _repeats_index(each: Input) -> bool:
    """Whether a table without keys has each value of its index several times, always with the same truth."""
    index = each.table.index
    if index is None or Role.TRUTH not in each.roles or each.has(Role.ID, Role.GROUPS) or each.count(RUN_KEYS) > 1:
        return False
    if not _FEWEST_UNNAMED <= len(index.values) <= len(index) / 2:
        return False
    table, truth = each.table.with_columns({"": index}), each.roles[Role.TRUTH]
    return table.distinct("", truth) == len(index.values) > table.distinct(truth) > 1


def is_repeating_id(distinct: int, header: str) -> bool:
    """Whether a column with so many values, some of which repeat, has the name and the values of an id."""
    says_id = plain(header).endswith(("id", "no", "nr", "num", "number")) or words(header)[:1] == ["id"]
    if says_id and names.names_id(header):
        return distinct > 2
    return names.names_cluster(header) and distinct >= _FEWEST_CLUSTERS


def _groups_rows(each: Input, header: str, rows: Rows) -> bool:
    """Whether several of a model's rows share a value, and the groups that were given do not hold them together."""
    if each.determines(RUN_KEYS, header) or each.table.distinct(header) == len(each.table):
        return False
    distinct = each.table.distinct(header)
    within_groups = Role.GROUPS in each.roles and each.count([Role.GROUPS], header) == distinct
    classes = [column.header for column in each.columns if column.role in (Role.TRUTH, Role.PREDICTION)]
    if within_groups or any(
        each.table.distinct(own, header) == distinct == each.table.distinct(own) for own in classes
    ):
        return False
    try:
        rows.text({other: header for other in rows.of_lines if header in other.table.columns})
    except EvalstatsError:
        return False  # it differs between the models, so it is about their answers and not about the rows
    runs = [Role.MODEL, Role.SEED, Role.DATASET]
    return each.count(runs, header) < (each.count([*runs, Role.ID]) if Role.ID in each.roles else len(each.table))


def _may_be_clusters(each: Input, header: str, rows: int) -> bool:
    """Text, or numbers whose rows stand together as an id's do, with few rows for each of many values."""
    table = each.table
    count = table.distinct(header)
    if not (count >= _FEWEST_UNNAMED and 1.5 <= rows / count <= _MOST_ROWS_EACH):
        return False
    stand_together = np.count_nonzero(np.diff(table.codes(header))) < len(table) / 2
    return (stand_together or not table.holds_numbers(header)) and plain(header) not in (*names.LABELS, "answer")


def _differences(
    alignment: Alignment, target: Target, by_model: Mapping[str, ModelPredictions]
) -> Iterator[FloatArray]:
    """How much better each model fared than the first on each row, beyond what the row's class explains."""
    slots = np.arange(alignment.size) if alignment.iterations is None else alignment.tested[1]
    outcomes = []
    for own in by_model.values():
        held = next(name for name in ("item_values", "labels", "scores") if name in own.held)
        values: np.ndarray = getattr(own, held)
        rows = np.resize(slots, len(values))  # a model's seeds lie end to end
        if held == "scores":  # as many rows are called positive as there are
            values = values[:, -1] > np.quantile(values[:, -1], np.mean(target.codes == 0))
        outcomes.append(_means(values if held == "item_values" else values != target.codes[rows], rows))
    for gain in [outcome - outcomes[0] for outcome in outcomes[1:]] or outcomes:
        if (gain != np.median(gain)).sum() >= _FEWEST_CLUSTERS:
            yield gain - _means(gain, target.codes)[target.codes]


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


def _clusters(each: Input, header: str, reason: str) -> EvalstatsError:
    offers: list[Offer] = [{"groups": header}, {"keep": [header]}]
    if each.table.distinct(header) <= len(each.table) / _MOST_ROWS_EACH:
        offers.append({"columns": {"dataset": header}})
    return EvalstatsError(
        f"{header!r} in {each.table.name} {reason}. If rows that share a value belong together, name it in --groups; "
        "if they are independent, in --keep; if each value is a data set, in --column.",
        code="repeated_id",
        offers=offers,
    )


def _stacks_test_sets(each: Input, header: str) -> bool:
    """Whether the lines of each value of a column have the same truths in the same order."""
    sample = each.table.sample()
    if Role.TRUTH not in each.roles or not 1 < sample.distinct(header) < len(sample) / _FEWEST_CHANGES:
        return False
    if (truths := truths_in_order(each, header)) is None:
        return False
    changes = np.flatnonzero(np.diff(truths))
    # Classes that are sorted or take turns can repeat by design.
    return len(changes) >= _FEWEST_CHANGES and len(np.unique(np.diff(changes))) > 2


def _stacked(each: Input, header: str) -> EvalstatsError:
    return EvalstatsError(
        f"Each {header!r} in {each.table.name} has the same truths in the same order, as if on one test set. "
        "Say whether it is the model, the seed or the data set.",
        code="missing_key",
        offers=each.role_offers(header, [role for role in (Role.MODEL, Role.SEED, Role.DATASET) if not each.has(role)]),
    )


def unused_column_findings(each: Input) -> Iterator[Finding]:
    """What the user may have meant to be weights, or has kept from being a key."""
    for header in each.free:
        if plain(header).removesuffix("s") in ("sampleweight", "caseweight") and not each.has(Role.WEIGHTS):
            text = f"All rows count alike, whatever their {header!r}."
            remedy = f"To weigh them, pass --weights {header}."
            yield Finding("weights_unused", text, {"column": header}, level="assumption", remedy=remedy)
    if (task := each.roles.get(Role.DATASET)) and Column(task, Role.DATASET) in each.columns:
        sizes = np.bincount(each.table.codes(task))
        if sizes.max() > 2 * sizes.min():
            text = f"Each {task!r} was read as a data set, and they count alike, although their sizes differ."
            remedy = f"To let all rows count alike, pass --keep {task}."
            yield Finding("assumed_datasets", text, {"column": task}, level="assumption", remedy=remedy)
    for header in (column.header for column in each.columns if column.role == Role.KEPT):
        role = Role.TIME if time_columns(each.table, [header]) else names.key_role(header)
        numbers_splits = role == Role.ITERATION and each.table.holds_numbers(header)
        if role and (numbers_splits or role in (Role.TIME, Role.SEED, Role.FOLD, Role.REPEAT)) and not each.has(role):
            use = f"--time {header}" if role == Role.TIME else f"--column {role}={header}"
            text = f"{header!r} only slices the rows, which were taken to be independent."
            remedy = f"To allow for it, pass {use}."
            yield Finding("key_only_kept", text, {"column": header}, level="assumption", remedy=remedy)
