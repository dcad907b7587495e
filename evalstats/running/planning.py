"""From whatever was passed as `strategy=` to its splits."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn import model_selection

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import Target
from evalstats.running.labels import read_groups, read_target
from evalstats.running.limits import SizeLimit
from evalstats.running.own_splits import plan_own_splits
from evalstats.running.parts import seeded_copy
from evalstats.running.plan import Plan
from evalstats.running.strategies import KFold, LeaveOneOut, Strategy, plan_strategy
from evalstats.running.units import Units

MANY_UNITS = 5000  # from here on, fewer halves serve as well


def default_strategy(units: int) -> KFold:
    """For this many rows, or groups if there are any."""
    return KFold(5, repeats=5, halves=10 if units < MANY_UNITS else 6)


def make_plan(strategy: Any, given: tuple[Any, Any, Any], units: Units, seed: int, models: int = 1) -> Plan:
    """`given` is the user's X, y and groups, for their own splitter."""
    if strategy is None:
        strategy = default_strategy(units.count)
    _check_type(strategy)
    leaves_group_out = type(strategy) is model_selection.LeaveOneGroupOut and units.grouped
    if leaves_group_out or type(strategy) is model_selection.LeaveOneOut:
        strategy = LeaveOneOut()
    limit = SizeLimit(int(units.codes.max()) + 1, models)
    if not isinstance(strategy, Strategy):
        source = seeded_copy(strategy, seed) if hasattr(strategy, "split") else strategy
        return plan_own_splits(source, given, units, limit)
    return plan_strategy(strategy, units, np.random.default_rng(seed), limit)


def count_fits(strategy: Any, y: Any, groups: Any, n_models: int) -> int:
    """The fits that `evaluate` makes without shortcuts. It refuses the same strategy, y and groups."""
    codes = read_target(y).codes
    units = Units(codes, read_groups(groups, len(codes)))
    return n_models * make_plan(strategy, (np.zeros((units.rows, 1)), y, groups), units, 0, n_models).size


def rare_class_findings(plan: Plan, target: Target, units: Units) -> list[Finding]:
    if plan.design.kind == "resubstitution":
        return []
    counts, folds = units.per_class(), plan.design.folds
    findings = []
    if folds and (few := target.classes[counts < folds].tolist()):
        text = f"{_classes_have(few)} fewer {units.noun}s than the {folds} folds, so some test folds hold none."
        findings.append(Finding("class_smaller_than_folds", text, {"classes": few, "folds": folds}))
    if lone := target.classes[counts == 1].tolist():
        text = f"{_classes_have(lone)} only one {units.noun}, so no model is both trained and tested on it."
        findings.append(Finding("class_seen_once", text, {"classes": lone}))
    return findings


def _classes_have(labels: list[object]) -> str:
    names = listing(map(repr, labels))
    return f"Class {names} has" if len(labels) == 1 else f"Classes {names} each have"


def _check_type(strategy: Any) -> None:
    if isinstance(strategy, type):
        raise EvalstatsError(f"strategy= is the class {strategy.__name__}. Call it: {strategy.__name__}().")
    if type(strategy) is int:
        raise EvalstatsError(f"strategy= is the number {strategy}. For that many folds, pass KFold({strategy}).")
    if isinstance(strategy, str | bytes) or not (
        isinstance(strategy, Strategy | Iterable) or hasattr(strategy, "split")
    ):
        raise EvalstatsError(
            f"strategy= is {strategy!r}. Pass Resubstitution(), Holdout(), KFold(), LeaveOneOut() or Bootstrap() "
            "from evalstats, a scikit-learn splitter, or a list of (train, test) index arrays."
        )
