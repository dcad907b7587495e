"""Whether a candidate may replace a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import plain_name
from evalstats.core.outcomes import Label
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.inference.arguments import check_alpha, check_distance, check_floor, check_looks
from evalstats.inference.evidence import Evidence, gather
from evalstats.inference.gate.check import Check, ThresholdCheck
from evalstats.inference.gate.decision import Decision
from evalstats.inference.gate.few_labels import LabelCheck, refuse_unknowable
from evalstats.inference.gate.findings import gate_findings
from evalstats.inference.gate.floor import Floor
from evalstats.inference.gate.missing import refuse_gain_by_omission
from evalstats.inference.gate.requirements import (
    Requirement,
    rare_class_requirement,
    slice_requirements,
    whole_requirement,
)
from evalstats.inference.gate.unchanged import is_unchanged
from evalstats.inference.inputs import Results, as_results, find_scored_model
from evalstats.inference.labels import LabelTests
from evalstats.inference.methods.few_labels import DoubleSampling, has_unlabelled, partly_labelled
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.select import select, select_for_fixed_models
from evalstats.inference.result import repeatable
from evalstats.inference.slices import column_names

Named = str | Metric
Distance = float | Mapping[Named, float]
_COLUMNS = [
    "metric", "slice", "gain", "low", "high", "threshold", "status", "rows_needed", "by", "rows", "test",
    "candidate_score", "baseline_score", "positives", "rows_needed_low", "rows_needed_high", "detectable",
    "worse_on_rows", "floor", "groups", "datasets", "disagreements", "labels", "labels_needed",
]  # fmt: skip
_COUNTS = [
    "rows",
    "positives",
    "rows_needed",
    "rows_needed_low",
    "rows_needed_high",
    "groups",
    "datasets",
    "disagreements",
    "labels",
    "labels_needed",
]
_OVERALL = ["metric", "gain", "low", "high", "p_value", "better"]


@repeatable
def gate(
    results: Predictions | Scores | Sequence[Predictions],
    candidate: str,
    baseline: str | None = None,
    *,
    margin: Distance | None = None,
    min_gain: Distance | None = None,
    require: Distance | None = None,
    metric: Named | Sequence[Named] | None = None,
    by: str | Sequence[str] | None = None,
    slice_margin: Distance | None = None,
    require_slices: bool = False,
    alpha: float = 0.05,
    looks: int = 1,
    positive: Label | None = None,
) -> Decision:
    """Pass on evidence that the candidate is good enough, fail on evidence that it is not.

    With `margin` this is a non-inferiority test, and with `min_gain` a superiority test.

    Parameters
    ----------
    results : Run, Predictions, Scores or list of Run
        Anything that `compare` takes.
    candidate : str
        The new model.
    baseline : str, optional
        The model that it would replace. With only `require`, none is needed.
    margin : float or mapping of metric to float, optional
        The non-inferiority margin: the most that the candidate may be worse, on the metric's own scale.
        It excludes `min_gain`.
    min_gain : float or mapping of metric to float, optional
        The least that the candidate must be better.
    require : float or mapping of metric to float, optional
        A floor: the level that the candidate's own score must be shown to meet, as in ``{"roc_auc": 0.7}``. Where
        lower is better, it is the most that the score may be. Slices are held to it too.
    metric : str, Metric or list of them, optional
        What to check. By default, the results' own metric, and balanced accuracy too where a class is rare
        (macro F1 where a label is).
    by : str or list of str, optional
        Columns whose every value is checked as a slice. A slice can fail the gate.
    slice_margin : float or mapping of metric to float, optional
        The slices' margin. By default `margin`, or 0 beside `min_gain`.
    require_slices : bool, default False
        Whether every undecided slice blocks a pass. One whose rows show a loss beyond its margin always does.
    alpha : float, default 0.05
        The rate of false passes, and of false failures, to allow.
    looks : int, default 1
        The number of times that the test set may be judged as it grows. Each look gets an equal share of alpha.
    positive : str, int or bool, optional
        The class that a run's binary metrics are about, if `evaluate` did not name it.

    Returns
    -------
    Decision
        True only for a pass.

    Examples
    --------
    >>> truth = np.arange(400) % 2
    >>> table = pd.DataFrame({"truth": truth, "old": truth ^ (np.arange(400) < 40), "new": truth})
    >>> es.gate(es.read_predictions(table), "new", "old", margin=0.01).status
    'pass'
    """
    check_alpha(alpha)
    check_looks(looks)
    _check_aims(baseline, margin, min_gain, require, slice_margin)
    columns = column_names(by)
    if not columns and (slice_margin is not None or require_slices):
        raise EvalstatsError(
            "There are no slices without by= (--by). Name the column to slice by.", code="argument_does_not_apply"
        )
    argument, sign = ("margin= (--margin)", -1) if min_gain is None else ("min_gain= (--min-gain)", 1)
    wanted, floors = _per_metric(metric, min_gain if margin is None else margin, require)
    results = as_results(results, positive)
    candidate = find_scored_model(candidate, results)
    baseline = None if baseline is None else find_scored_model(baseline, results)
    results = _gated_models(results, candidate, baseline)
    if has_unlabelled(results):
        refuse_unknowable(
            results, baseline, columns, has_floors=bool(floors), names_metric=not wanted or wanted[0][0] is not None
        )
    refuse_gain_by_omission(results, candidate, [results.find_metric(named) for named, _ in (*wanted, *floors)])
    requirements = []
    for named, distance in wanted:
        evidence = (
            partly_labelled(results, results.find_metric(named)) if has_unlabelled(results) else gather(results, named)
        )
        requirements.append(
            whole_requirement(evidence, sign * check_distance(distance, argument, evidence.metric) + 0.0)
        )
    for named, level in floors:
        evidence = gather(results, named)
        requirements.append(whole_requirement(evidence, 0.0, check_floor(level, evidence.metric)))
    if len({(each.metric, each.floor is None) for each in requirements}) < len(requirements):
        raise EvalstatsError("A metric has two margins or two floors. Give each metric once.", code="bad_argument")
    method_for = DoubleSampling if has_unlabelled(results) else select
    methods = tuple({each.metric: method_for(each.evidence) for each in requirements if each.evidence}.values())
    requirements += [
        each for column in columns for each in slice_requirements(results, column, requirements, slice_margin)
    ]
    rare = rare_class_requirement(requirements[0], slice_margin) if wanted and wanted[0][0] is None else None
    if rare is not None:
        requirements.insert(1, rare)
    # Every check must pass, so a pass needs no adjustment; any one can fail, so a failure does.
    tails = alpha, alpha / sum(1 + (requirement.backstop is not None) for requirement in requirements)
    unchanged = baseline is not None and is_unchanged(results, candidate, baseline)
    records = [
        _without_change(each, candidate, needs_gain=min_gain is not None)
        if unchanged and each.floor is None
        else _record(each, candidate, baseline, tails, looks)
        for each in requirements
    ]
    overall = [_overall(each, candidate, baseline, alpha / looks) for each in methods[: len(wanted)] if baseline]
    table = {column: [record.get(column, nan) for record in records] for column in _COLUMNS}
    checks = pd.DataFrame(table | {column: pd.array(table[column], "Int64") for column in _COUNTS})
    decision = Decision(
        checks=checks,
        overall=pd.DataFrame(overall, columns=_OVERALL),
        candidate=candidate,
        baseline=baseline,
        alpha=alpha,
        looks=int(looks),
        by=columns,
        require_slices=require_slices,
        methods=methods,
        label_tests=LabelTests.of(methods[0].evidence, None if baseline is None else (candidate, baseline), alpha),
        unchanged=unchanged,
    )
    return replace(decision, findings=tuple(dict.fromkeys(gate_findings(decision))))


def _check_aims(baseline: str | None, margin: object, min_gain: object, require: object, slice_margin: object) -> None:
    if margin is not None and min_gain is not None:
        raise EvalstatsError(
            "Give only one of margin= (--margin), the most that the candidate may be worse, "
            "and min_gain= (--min-gain), the least that it must be better.",
            code="no_margin",
            offers=[{"min_gain": None}, {"margin": None}],
        )
    if margin is not None or min_gain is not None:
        if baseline is None:
            raise EvalstatsError(
                "A margin or gain is relative to another model. Name it with baseline= (--baseline), "
                "or give a level for the candidate alone with require= (--require).",
                code="no_baseline",
            )
    elif require is None:
        raise EvalstatsError(
            "Give margin= (--margin), the most that the candidate may be worse; min_gain= (--min-gain), "
            "the least that it must be better; or require= (--require), a level that it must meet.",
            code="no_margin",
        )
    elif slice_margin is not None:
        raise EvalstatsError(
            "slice_margin= (--slice-margin) needs margin= (--margin) or min_gain= (--min-gain). "
            "Slices are held to the same floor as all rows.",
            code="argument_does_not_apply",
        )


def _per_metric(metric: Named | Sequence[Named] | None, *arguments: object) -> list[list[tuple[Named | None, object]]]:
    """Each argument's metrics with their numbers. A plain number is for all of `metric`, or else for the default."""
    metrics: list[Named] = [] if metric is None else [metric] if isinstance(metric, str | Metric) else list(metric)
    # A custom metric comes through metric=, and its number under its name.
    by_name = {_key(each): each for each in metrics}
    found: list[list[tuple[Named | None, object]]] = []
    for numbers in arguments:
        if isinstance(numbers, Mapping):
            found.append([(by_name.get(_key(named), named), number) for named, number in numbers.items()])
        else:
            found.append([] if numbers is None else [(each, numbers) for each in metrics] or [(None, numbers)])
    if {} in arguments or set(by_name) - {_key(named) for each in found for named, _ in each if named}:
        raise EvalstatsError(
            "Some metric has no margin, gain or floor. Give a number for each, as in {'error': 0.01}.", code="no_margin"
        )
    return found


def _key(metric: Named) -> str:
    return plain_name(metric.name if isinstance(metric, Metric) else str(metric))


def _gated_models(results: Results, candidate: str, baseline: str | None) -> Results:
    if candidate == baseline:
        raise EvalstatsError(
            f"{candidate!r} is both the candidate and the baseline. Name two different models.", code="same_model"
        )
    if results.design.tests_on_training_rows:
        raise EvalstatsError(
            "Resubstitution rewards overfitting, so it cannot gate a model. Use cross-validation.",
            code="resubstitution",
        )
    return results.select_models([candidate] if baseline is None else [candidate, baseline])


def _overall(method: Method, candidate: str, baseline: str, alpha: float) -> dict[str, object]:
    """Whether either model wins on all rows, by the two-sided test that `compare` uses."""
    metric = method.evidence.metric
    estimate = (
        method.difference(candidate, baseline) if metric.higher_is_better else method.difference(baseline, candidate)
    )
    low, high = metric.clip_difference(estimate.bounds(alpha / 2))
    leader = candidate if estimate.value > 0 else baseline
    better = leader if estimate.p_value < alpha else None
    return {
        "metric": metric.name,
        "gain": estimate.value,
        "low": low,
        "high": high,
        "p_value": estimate.p_value,
        "better": better,
    }


def _facts(requirement: Requirement) -> dict[str, object]:
    keys = ("metric", "by", "slice", "threshold", "rows", "positives", "groups")
    floor = nan if requirement.floor is None else requirement.floor
    return {key: getattr(requirement, key) for key in keys} | {
        "floor": floor,
        "datasets": _datasets(requirement.evidence),
        "status": "inconclusive",
        "worse_on_rows": False,
    }


def _datasets(evidence: Evidence | None) -> int | None:
    return len(evidence.by_dataset) if evidence and evidence.by_dataset else None


def _without_change(requirement: Requirement, candidate: str, needs_gain: bool) -> dict[str, object]:
    """The gain of an unchanged model is known to be 0: within any margin, and short of any minimum gain."""
    score = requirement.evidence.mean(candidate) if requirement.evidence else nan
    fails = needs_gain and requirement.slice is None and requirement.threshold >= 0
    scores = {"gain": 0.0, "low": 0.0, "high": 0.0, "candidate_score": score, "baseline_score": score}
    return _facts(requirement) | scores | {"status": "fail" if fails else "pass", "test": "unchanged"}


def _record(
    requirement: Requirement, candidate: str, baseline: str | None, tails: tuple[float, float], looks: int
) -> dict[str, object]:
    def check(method: Method) -> ThresholdCheck:
        if requirement.floor is not None:
            return Floor(method, candidate, baseline, 0.0, *tails, looks, floor=requirement.floor)
        assert baseline is not None
        return Check(method, candidate, baseline, requirement.threshold, *tails, looks)

    record = _facts(requirement)
    if requirement.evidence is not None and has_unlabelled(requirement.results):
        method = DoubleSampling(requirement.evidence)
        return record | LabelCheck(method, candidate, requirement.threshold, *tails, looks).record()
    if requirement.evidence is not None:
        record |= check(select(requirement.evidence)).record()
    if requirement.on_rows and record["status"] != "fail":
        on_rows = [check(select_for_fixed_models(each)) for each in requirement.on_rows]
        loss = next((each for each in on_rows if each.fails()), None)
        record["worse_on_rows"] = loss is not None
        # A single group has scores but no bounds. A loss on other terms than the check's takes its place.
        if requirement.evidence is None or (loss and (record["status"] == "pass" or loss is not on_rows[0])):
            shown = loss or on_rows[0]
            record = _facts(requirement) | shown.scores() | {"datasets": _datasets(shown.evidence)}
            record["worse_on_rows"] = loss is not None
    if requirement.backstop is not None and record["status"] == "inconclusive":
        backstop = _record(requirement.backstop, candidate, baseline, tails, looks)
        if backstop["status"] == "fail" or backstop["worse_on_rows"]:
            return backstop
    return record
