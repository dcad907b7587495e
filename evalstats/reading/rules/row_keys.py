"""Which columns are keys, in a table with a line per test row: a key has both the name and the values of one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.reading import names
from evalstats.reading.declared import INDEX, with_column, with_joined_key
from evalstats.reading.options import Kind, Options
from evalstats.reading.row_values import holds_dates, is_numbered_clock
from evalstats.reading.schema import RUN_KEYS, SPLIT_KEYS, Column, Input, Role
from evalstats.reading.tables.table import Table, blank
from evalstats.reading.tables.text import plain, quoted

CouldBeResults = Callable[[Table, str], bool]  # whether a column's values could be a model's
_FEWEST_TO_COUNT = 5  # rows; fewer whole numbers may lack a gap by chance
_LINE_KEYS = (*RUN_KEYS, Role.SAMPLE)
_FEWEST_IN_STACK = 10


def with_row_keys(each: Input, options: Options, kind: Kind, could_be_results: CouldBeResults) -> Input:
    """The table with its data set, splits, model, seed, time and id, as far as nobody has declared them."""
    if each.is_array or each.export:
        return each
    table = each.table
    models = [header for name in options.models if (header := table.find(name))]
    # Slicing by the folds or the data sets does not take them out of the design.
    sliced = [header for name in options.by if (header := table.find(name))]
    free = [h for h in dict.fromkeys([*each.free, *sliced]) if h not in (*models, *each.roles.values())]
    free = [header for header in free if not table.has_fractions(header)]

    def is_id(header: str) -> bool:
        is_plain = plain(header) == Role.ID and (table.distinct(header) > 2 or len(table) < 2 * _FEWEST_IN_STACK)
        return is_plain or (names.names_id(header) and not could_be_results(table, header))

    def is_key(header: str, role: Role) -> bool:
        if header == row or _role_of(header) != role:
            return False
        # Two seeds, numbered 0 and 1, look like labels.
        is_plain = plain(header) == role or role in (Role.SEED, Role.REPEAT)
        return (is_plain or not could_be_results(table, header)) and _behaves_like(each, role, header, row)

    ids = sorted(filter(is_id, free), key=lambda header: (plain(header) != Role.ID, -table.distinct(header)))
    row = each.roles.get(Role.ID) or next((header for header in ids if not names.key_role(header)), None)
    for role in (Role.DATASET, Role.FOLD, Role.ITERATION, Role.MODEL, Role.SEED, Role.REPEAT):
        if options.infers(role) and not each.has(role) and not (role == Role.MODEL and models):
            each = _with_key(each, role, [header for header in free if is_key(header, role)])
    if kind == "items" and options.infers(Role.SAMPLE) and row:
        named = [header for header in each.free if plain(header) in names.SAMPLE_KEYS]
        each = _with_key(each, Role.SAMPLE, [header for header in named if table.distinct(header) <= len(table) / 2])
    each = _settle_repeats(each, options, kind)
    if options.infers(Role.TIME):
        each = _with_time(each, [header for header in each.free if header not in models])
    if options.infers(Role.ID):
        each = _with_id(each, [header for header in ids if header in each.free], kind)
    return each


def _role_of(header: str) -> Role | None:
    """Among test rows, task_id numbers the rows and 'data' or 'problem' is their text."""
    role, name = names.key_role(header), plain(header)
    names_dataset = "dataset" in name or name in ("task", "taskname", "benchmark")
    return None if role == Role.DATASET and not names_dataset else role


def _with_key(each: Input, role: Role, headers: list[str]) -> Input:
    """Of several columns for one key, such as seed and data_seed, those that tell more lines apart are joined."""
    needed: list[str] = []
    for header in sorted(headers, key=lambda header: (each.table.distinct(header) == 1, plain(header) != role)):
        if not needed or each.count(RUN_KEYS, *needed, header) > each.count(RUN_KEYS, *needed):
            needed.append(header)
    return with_joined_key(each, role, needed) if needed else each


def _behaves_like(each: Input, role: Role, header: str, row: str | None) -> bool:
    """Whether a column has the values of this key. `row` is the column that seems to hold the ids."""
    table = each.table
    count = table.distinct(header)
    if count == 1:
        return names.is_exact_key(header) and not blank(table.columns[header]).all()
    if role == Role.DATASET:
        has_several_rows = count <= len(table) / 2 and (row is None or table.distinct(header, row) > count)
        return has_several_rows and not blank(table.columns[header]).any()
    if role in (Role.FOLD, Role.ITERATION):
        return _tells_splits(table, header, role)
    if row is not None and each.count([Role.DATASET], row) < len(table) and _covers_same_ids(each, header, row):
        return True
    if row is not None and table.distinct(row) == len(table) and plain(header) != Role.MODEL:
        return False
    if names.is_exact_key(header) and _is_stacked(table, header):
        return True
    # Equal shares of the classes come about by chance, which a name such as 'method' is too common to rule out.
    is_doubtful = role == Role.MODEL != plain(header) and Role.TRUTH in each.roles
    return truths_in_order(each, header) is not None if is_doubtful else _has_same_classes(each, header)


def truths_in_order(each: Input, header: str) -> IntArray | None:
    """The truths that the lines of every value of a column have, if they are the same and in the same order."""
    codes = each.table.codes(header)
    counts = np.bincount(codes)
    if np.ptp(counts):
        return None
    truths = each.table.codes(each.roles[Role.TRUTH])[np.argsort(codes, kind="stable")].reshape(len(counts), -1)
    return truths[0] if (truths == truths[0]).all() else None


def _tells_splits(table: Table, header: str, role: Role) -> bool:
    """Splits are numbered from 0 or 1, perhaps with one missing, or are named and about equally large.

    Only folds may have any words for names, since 'split' and 'cv' mean other things too.
    """
    text = table.text(header)
    numbered = [found for value in text.values if (found := names.split_number(value))]
    if len(numbered) == len(text.values):
        prefixes, numbers = zip(*numbered, strict=True)
        are_splits = role == Role.FOLD or all(len(prefix) < 2 or prefix in names.KEY_NAMES for prefix in prefixes)
        return are_splits and -1 <= min(numbers) <= 1 and max(numbers) - min(numbers) <= len(numbers)
    are_splits = role == Role.FOLD or all(len(value) == 1 or names.split_run(value)[1] for value in text.values)
    are_even = 1 < text.counts.max() / 2 <= text.counts.min()
    return are_splits and are_even and names.is_exact_key(header) and not text.blank.any()


def _covers_same_ids(each: Input, header: str, row: str) -> bool:
    """Whether the ids recur under the column's values, each time with the same truth."""
    ids, pairs = each.count([Role.DATASET], row), each.count([Role.DATASET], row, header)
    same_truth = each.count([Role.DATASET, Role.TRUTH], row) <= 1.1 * ids
    is_holdout = names.key_role(header) != Role.MODEL and np.ptp(np.bincount(each.table.codes(header))) == 0
    return same_truth and pairs > ids and (is_holdout or pairs >= ids * each.table.distinct(header) / 2)


def _has_same_classes(each: Input, header: str) -> bool:
    """Whether each value of a column has the same classes in the same shares, as one test set scored again has."""
    if Role.TRUTH not in each.roles:
        counts = np.bincount(each.table.codes(header))
        return bool(np.ptp(counts) == 0 and counts[0] > 1)
    table, truth = each.table, each.roles[Role.TRUTH]
    shape = table.distinct(header), table.distinct(truth)
    if shape[0] * shape[1] > len(table):
        return False
    counts = np.bincount(
        np.ravel_multi_index([table.codes(header), table.codes(truth)], shape), minlength=np.prod(shape)
    )
    counts = counts.reshape(shape)
    return np.array_equal(counts * len(table), np.outer(counts.sum(axis=1), counts.sum(axis=0)))


def _is_stacked(table: Table, header: str) -> bool:
    """Whether the lines of each value stand together, in blocks of about one size."""
    codes = table.codes(header)
    counts = np.bincount(codes)
    blocks = np.count_nonzero(np.diff(codes)) + 1
    return bool(len(table) >= blocks * _FEWEST_IN_STACK and counts.min() >= 0.9 * counts.max())


def _settle_repeats(each: Input, options: Options, kind: Kind) -> Input:
    """Without folds, a column of runs numbers seeds, and one of repeats numbers the samples of an item."""
    header = each.roles.get(Role.REPEAT)
    if header is None or Role.REPEAT in options.columns or each.has(Role.FOLD, Role.ITERATION):
        return each
    if each.has(Role.SEED) and each.determines([Role.MODEL, Role.SEED], header):
        return each.without(Role.REPEAT)
    if not each.has(Role.SEED) and plain(header).endswith(("run", "trial", "runid", "runnumber")):
        each = each.without(Role.REPEAT).add(Column(header, Role.SEED))
        if each.determines([Role.MODEL], header):
            return each
        text = f"Each {header!r} was taken for a retraining with another seed."
        remedy = "If it is none, say what it is with --column."
        return each.assume("runs_read_as_seeds", text, remedy, column=header)
    if kind == "items" and not each.has(Role.SAMPLE):
        return each.without(Role.REPEAT).add(Column(header, Role.SAMPLE))
    return each


def time_columns(table: Table, headers: Sequence[str]) -> list[str]:
    """Those that hold real dates, or else those that have the name and the values of a clock."""
    dates = [header for header in headers if holds_dates(table, header)]
    return dates or [header for header in headers if is_numbered_clock(table, header)]


def _with_time(each: Input, headers: list[str]) -> Input:
    # A date that the model and seed determine says when the run was made.
    runs = [Role.MODEL, Role.SEED, *(SPLIT_KEYS if Role.REPEAT in each.roles else ())]
    clocks = [header for header in time_columns(each.table, headers) if not each.determines(runs, header)]
    if not clocks:
        return each
    if len(clocks) > 1:
        raise EvalstatsError(
            f"{listing(quoted(clocks))} could each put the rows in time order. Say which does, or drop them.",
            code="ambiguous_time",
            offers=[*({"time": header} for header in clocks[:2]), {"drop": clocks}],
        )
    text = f"{clocks[0]!r} was taken to put the rows in time order, so that nearby rows may be alike."
    remedy = f"If they are independent, pass --keep {clocks[0]} (keep=)."
    return each.add(Column(clocks[0], Role.TIME)).assume("assumed_time", text, remedy, column=clocks[0])


def _with_id(each: Input, headers: list[str], kind: Kind) -> Input:
    """The id tells a model's lines apart. That of an item may repeat, because an item may have several samples."""
    for header in headers:
        if plain(header) == "id" or each.count(_LINE_KEYS, header) == len(each.table):
            return each.add(Column(header, Role.ID))
    repeating = [header for header in headers if kind == "items" and not names.names_cluster(header)]
    return each.add(Column(repeating[0], Role.ID)) if repeating else each


def with_shared_ids(inputs: list[Input]) -> list[Input]:
    """Tables without ids are joined on a column, or the index, that names the same rows once in each of them."""
    if len(inputs) < 2 or any(each.is_array for each in inputs) or all(Role.ID in each.roles for each in inputs):
        return inputs
    for name in (INDEX, *inputs[0].free):
        tables = [with_column(each.table, name) for each in inputs]
        if not all(name in table.columns and _names_rows(table, name) for table in tables):
            continue
        first, *others = (table.text(name) for table in tables)
        if all(set(other.values) == set(first.values) for other in others):
            joined = [replace(each, table=table) for each, table in zip(inputs, tables, strict=True)]
            return [each.without(Role.ID).add(Column(name, Role.ID)) for each in joined]
    return inputs


def _names_rows(table: Table, header: str) -> bool:
    """A column that counts the lines in their order says no more than their position."""
    if table.has_fractions(header) or table.distinct(header) < len(table):
        return False
    is_position = table.counts_rows(header) and (np.diff(table.parsed(header).values) == 1).all()
    return not is_position and not table.holds_lists(header)


def is_row_number(table: Table, header: str) -> bool:
    return len(table) >= _FEWEST_TO_COUNT and table.counts_rows(header)
