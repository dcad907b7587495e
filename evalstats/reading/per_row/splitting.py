"""The design of a cross-validation done elsewhere, from the rows that each of its iterations tested."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalstats.core.arrays import IntArray, compact
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.keys import Keys
from evalstats.core.splits import Splits
from evalstats.reading.per_row.alignment import Alignment
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.text import first, quoted


@dataclass(frozen=True, eq=False)
class Splitting:
    design: Design
    splits: Splits
    repeat: IntArray | None = None
    fold: IntArray | None = None
    findings: tuple[Finding, ...] = ()


class _ForwardSplits(Splits):
    """Splits forward in time, of which a table shows only the test rows."""

    @cached_property
    def test_train_ratio(self) -> float:
        """The first training period is taken to be as long as the first test period."""
        trained = self.test_edges[1] + self.test_edges[:-1]
        return len(self.test_rows) / int(trained.sum())


def find_splitting(alignment: Alignment, main: Input, keys: Keys, test_size: float | None) -> Splitting:
    """`main` is the table that messages speak of."""
    splitting = _from_tested_rows(alignment, main, keys.time, test_size)
    if keys.group is not None and not splitting.design.ordered:  # forward in time, a group may return
        _refuse_split_groups(alignment, main, keys)
    return splitting


def _from_tested_rows(
    alignment: Alignment, main: Input, time: NDArray[Any] | None, test_size: float | None
) -> Splitting:
    (iteration, row), rows = alignment.tested, alignment.rows.count
    sizes = np.bincount(iteration)
    edges = np.append(0, sizes.cumsum())
    splits = Splits(rows, compact(row, rows), edges, np.empty(0, dtype=int), np.zeros(len(edges), dtype=int))
    stated = (main.export.design if main.export else None) or Design("unknown")
    _refuse_unusable(alignment, main, sizes, stated)
    if time is not None and len(row) == rows and _follow_each_other(time[row], edges):
        forward = _ForwardSplits(rows, splits.test_rows, edges, splits.train_rows, splits.train_edges)
        return Splitting(Design("forward", repeats=len(sizes), ordered=True), forward)
    if stated.ordered:
        raise EvalstatsError(
            f"{main.table.name} holds splits forward in time. Add each row's time, and pass --time.", code="no_time"
        )

    repeat = edges[:-1] // rows
    covered = np.bincount(repeat[iteration] * rows + row, minlength=(repeat[-1] + 1) * rows)
    if test_size or stated.kind == "holdout" or not (covered == 1).all():
        return _holdouts(alignment, main, splits, test_size or stated.test_size)
    folds = np.bincount(repeat)
    design = Design("kfold", folds=int(folds[0]), repeats=len(folds), stratified=stated.stratified)
    if np.ptp(folds):
        design = Design("splits", repeats=len(sizes), splitter="a table")
    _refuse_gaps_in_folds(alignment, main)
    splitting = Splitting(design, splits, repeat, np.arange(len(sizes)) - np.searchsorted(repeat, repeat))
    if alignment.rows.ids is not None:
        return splitting
    text = "Without ids, each line was taken for another row."
    remedy = "If the folds repeat rows, add ids (--id)."
    return replace(splitting, findings=(Finding("assumed_one_repeat", text, level="assumption", remedy=remedy),))


def _refuse_unusable(alignment: Alignment, main: Input, sizes: IntArray, stated: Design) -> None:
    assert alignment.iterations is not None
    roles, name = list(alignment.iterations.columns), main.table.name
    if alignment.rows.ids is None and roles != ["fold"]:
        problem = f"{name} has several {roles[0]}s, but no ids that say which of their rows are the same."
        raise EvalstatsError(f"{problem} Add a column of ids, or name it with id= (--id).", code="no_ids")
    if sizes.min() == alignment.rows.count:
        header = main.roles.get(Role(roles[-1]), roles[-1])
        raise EvalstatsError(
            f"Every {header!r} has all the rows. If each is a retraining scored on one test set, it is a seed. "
            "If each is a whole cross-validation, add the column of folds.",
            code="missing_key",
            offers=[{"columns": {"seed": header}}],
        )
    if stated.kind == "bootstrap" or sizes.max() == 1:
        kind = "bootstrap" if stated.kind == "bootstrap" else "leave-one-out"
        raise EvalstatsError(
            f"{name} holds {kind} predictions, and a test of those needs more than a table shows. "
            "Use k-fold cross-validation; or, if they come from evaluate, compare the run itself.",
            code="design_not_supported",
        )


def _refuse_split_groups(alignment: Alignment, main: Input, keys: Keys) -> None:
    """An iteration that tests only some rows of a group has trained on the others."""
    assert keys.group is not None and keys.group_names is not None
    iteration, row = alignment.tested
    groups = keys.group.astype(np.int64)
    if keys.dataset is not None:  # each data set is split by itself
        groups = np.unique(groups * len(keys.dataset.categories) + keys.dataset.codes, return_inverse=True)[1]
    sizes = np.bincount(groups)
    _, slots, tested = np.unique(iteration * len(sizes) + groups[row], return_index=True, return_counts=True)
    is_split = tested < sizes[groups[row[slots]]]
    if is_split.any():
        slot = slots[first(is_split)]
        raise EvalstatsError(
            f"In {main.table.name}, {alignment.describe_iteration(iteration[slot])} tests only "
            f"{tested[first(is_split)]} of the {sizes[groups[row[slot]]]} rows of the group "
            f"{keys.group_names[keys.group[row[slot]]]!r}, so its models trained on the others. That leak flatters "
            "them. Split by whole groups, as GroupKFold does. If the folds follow each other in time, pass --time.",
            code="leaking_groups",
        )


def _follow_each_other(times: NDArray[Any], edges: IntArray) -> bool:
    starts, ends = np.minimum.reduceat(times, edges[:-1]), np.maximum.reduceat(times, edges[:-1])
    return bool((starts[1:] >= ends[:-1]).all() and starts[-1] > starts[0])


def _refuse_gaps_in_folds(alignment: Alignment, main: Input) -> None:
    assert alignment.iterations is not None
    folds = alignment.iterations.get("fold")
    if folds is not None and folds.str.isdigit().all():
        numbers = np.unique(folds.astype(int))
        if (np.diff(numbers) == 2).any() and np.median(np.diff(numbers)) <= 1.5:
            missing = numbers[first(np.diff(numbers) == 2)] + 1
            raise EvalstatsError(
                f"No model has fold {missing} in {main.table.name}. Add it, or renumber the folds.", code="missing_rows"
            )


def _holdouts(alignment: Alignment, main: Input, splits: Splits, test_size: float | None) -> Splitting:
    assert alignment.iterations is not None
    sizes, table = np.diff(splits.test_edges), alignment.iterations
    if "fold" in table and len(table.columns) > 1:
        iteration, row = alignment.tested
        repeats = table.groupby([role for role in table if role != "fold"], sort=False).ngroup().to_numpy()
        counts = np.bincount(repeats[iteration] * splits.rows + row, minlength=(repeats.max() + 1) * splits.rows)
        if (counts != 1).any():
            repeat, bad = divmod(first(counts != 1), splits.rows)
            where = alignment.describe_iteration(first(repeats == repeat)).rpartition(", fold")[0]
            models, times = listing(quoted(alignment.series), last="or"), counts[first(counts != 1)]
            lacking = table["fold"][~table["fold"].isin(table["fold"][repeats == repeat])]
            if times > 1:
                folds = table["fold"].iloc[iteration[(row == bad) & (repeats[iteration] == repeat)]]
                problem = (
                    f"In {where}, {alignment.rows.describe(bad)} is tested {times} times: in folds {listing(folds)}."
                )
            elif len(lacking):
                problem = f"{main.table.name} has no predictions of {models} for {where}, fold {lacking.iloc[0]}."
            else:
                problem = f"In {where}, no fold has a prediction of {models} for {alignment.rows.describe(bad)}."
            raise EvalstatsError(
                f"{problem} Give every repeat all its folds, which together test each row once.", code="missing_rows"
            )
    could_be_holdouts = np.ptp(sizes) <= 1 or main.has(Role.GROUPS) or alignment.rows.datasets is not None
    if test_size and could_be_holdouts:
        return Splitting(Design("holdout", repeats=len(sizes), test_size=float(test_size)), splits)
    remedy = "For splits forward in time, pass --time. Bootstrap draws cannot be tested from a table."
    if could_be_holdouts:
        remedy = f"If they are random holdouts, give the tested share with test_size= (--test-size). {remedy}"
    if main.export and main.export.design and main.export.design.kind == "holdout":
        header, share = main.roles[Role.ITERATION], round(float(sizes.mean() / splits.rows), 2)
        if sizes.sum() == splits.rows:  # nothing tells the rows apart, so offer Orange's default
            share = 0.34
        raise EvalstatsError(
            f"{main.export.tool} numbers both random holdouts and folds in {header!r}. Give the share of the rows "
            "that each holdout tested, or declare the folds.",
            code="no_design",
            offers=[{"test_size": share}, {"columns": {"fold": header}}],
        )
    problem = "The iterations do not test every row once per repeat, so they are no k-fold cross-validation."
    offers = [{"test_size": round(float(sizes.mean() / splits.rows), 2)}] if could_be_holdouts else []
    raise EvalstatsError(f"{problem} {remedy}", code="no_design", offers=offers)
