"""Whether a candidate may replace a baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import nan

import pandas as pd

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import plain_name
from evalstats.core.numbers import Scale
from evalstats.core.outcomes import Label
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.inference.arguments import check_alpha, check_distance, check_looks, find_model
from evalstats.inference.evidence import Evidence, gather
from evalstats.inference.findings import evidence_findings, spread_findings
from evalstats.inference.gate.check import Check, next_looks
from evalstats.inference.gate.decision import Decision
from evalstats.inference.gate.requirements import Requirement, rare_class_requirement, slice_requirements
from evalstats.inference.inputs import Results, as_results
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.select import select, select_for_fixed_models
from evalstats.inference.slices import column_names
from evalstats.stats.sample_size import POWER

Named = str | Metric
Distance = float | Mapping[Named, float]
_COLUMNS = [
    "metric", "slice", "gain", "low", "high", "threshold", "status", "rows_needed", "by", "rows", "test",
    "candidate_score", "baseline_score", "positives", "rows_needed_low", "rows_needed_high", "detectable",
    "worse_on_rows",
]  # fmt: skip
_COUNTS = ["rows", "positives", "rows_needed", "rows_needed_low", "rows_needed_high"]


def gate(
    results: Predictions | Scores | Sequence[Predictions],
    candidate: str,
    baseline: str,
    *,
    margin: Distance | None = None,
    min_gain: Distance | None = None,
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
    baseline : str
        The model that it would replace.
    margin : float or mapping of metric to float, optional
        The non-inferiority margin: the most that the candidate may be worse, on the metric's own scale.
        Give this or `min_gain`.
    min_gain : float or mapping of metric to float, optional
        The least that the candidate must be better.
    metric : str, Metric or list of them, optional
        What to check. By default, the results' own metric, and balanced accuracy too where a class is rare.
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
    if (margin is None) == (min_gain is None):
        raise EvalstatsError(
            "Give exactly one of margin= (--margin), the most that the candidate may be worse, "
            "and min_gain= (--min-gain), the least that it must be better.",
            code="no_margin",
            offers=[] if margin is None else [{"min_gain": None}, {"margin": None}],
        )
    columns = column_names(by)
    if not columns and (slice_margin is not None or require_slices):
        raise EvalstatsError(
            "There are no slices without by= (--by). Name the column to slice by.", code="argument_does_not_apply"
        )
    argument, sign = ("margin= (--margin)", -1) if min_gain is None else ("min_gain= (--min-gain)", 1)
    wanted = _per_metric(min_gain if margin is None else margin, metric)
    results = as_results(results, positive)
    candidate, baseline = (find_model(name, results.models) for name in (candidate, baseline))
    results = _two_models(results, candidate, baseline)
    requirements = []
    for named, distance in wanted:
        evidence = gather(results, named)
        threshold = sign * check_distance(distance, argument, evidence.metric) + 0.0
        requirements.append(Requirement(evidence.metric.name, threshold, results, evidence))
    methods = tuple(select(requirement.evidence) for requirement in requirements if requirement.evidence)
    if len({requirement.metric for requirement in requirements}) < len(requirements):
        raise EvalstatsError(f"{argument} names one metric twice. Give each metric once.", code="bad_argument")
    requirements += [
        each for column in columns for each in slice_requirements(results, column, requirements, slice_margin)
    ]
    rare = rare_class_requirement(requirements[0], slice_margin) if wanted[0][0] is None else None
    if rare is not None:
        requirements.insert(1, rare)
    # Every check must pass, so a pass needs no adjustment; any one can fail, so a failure does.
    tails = alpha, alpha / sum(1 + (requirement.backstop is not None) for requirement in requirements)
    records = [_record(requirement, candidate, baseline, tails, looks) for requirement in requirements]
    table = {column: [record.get(column, nan) for record in records] for column in _COLUMNS}
    checks = pd.DataFrame(table | {column: pd.array(table[column], "Int64") for column in _COUNTS})
    decision = Decision(
        checks=checks,
        overall=pd.DataFrame([_overall(method, candidate, baseline, alpha / looks) for method in methods]),
        candidate=candidate,
        baseline=baseline,
        alpha=alpha,
        looks=int(looks),
        by=columns,
        require_slices=require_slices,
        methods=methods,
    )
    return replace(decision, findings=tuple(dict.fromkeys(_findings(decision))))


def _per_metric(distance: object, metric: Named | Sequence[Named] | None) -> list[tuple[Named | None, object]]:
    metrics = [] if metric is None else [metric] if isinstance(metric, str | Metric) else list(metric)
    if not isinstance(distance, Mapping):
        return [(each, distance) for each in metrics] or [(None, distance)]
    # A custom metric comes through metric=, and its number under its name.
    by_name = {_key(each): each for each in metrics}
    if not distance or set(by_name) - set(map(_key, distance)):
        raise EvalstatsError(
            "Some metric has no margin or gain. Give a number for each, as in {'error': 0.01}.", code="no_margin"
        )
    return [(by_name.get(_key(named), named), number) for named, number in distance.items()]


def _key(metric: Named) -> str:
    return plain_name(metric.name if isinstance(metric, Metric) else str(metric))


def _two_models(results: Results, candidate: str, baseline: str) -> Results:
    if candidate == baseline:
        raise EvalstatsError(
            f"{candidate!r} is both the candidate and the baseline. Name two different models.", code="same_model"
        )
    if results.design.tests_on_training_rows:
        raise EvalstatsError(
            "Resubstitution rewards overfitting, so it cannot gate a model. Use cross-validation.",
            code="resubstitution",
        )
    return results.select_models([candidate, baseline])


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


def _record(
    requirement: Requirement, candidate: str, baseline: str, tails: tuple[float, float], looks: int
) -> dict[str, object]:
    keys = ("metric", "by", "slice", "threshold", "rows", "positives")
    record: dict[str, object] = {key: getattr(requirement, key) for key in keys}
    record |= {"status": "inconclusive", "worse_on_rows": False}
    arguments = candidate, baseline, requirement.threshold, *tails, looks
    if requirement.evidence is not None:
        record |= Check(select(requirement.evidence), *arguments).record()
    if requirement.on_rows is not None and record["status"] != "fail":
        on_rows = Check(select_for_fixed_models(requirement.on_rows), *arguments)
        record["worse_on_rows"] = on_rows.fails()
        # A single group has scores but no bounds. A data set with one group is left out of a check that has bounds.
        if requirement.evidence is None or (record["worse_on_rows"] and record["status"] == "pass"):
            record |= on_rows.scores() | {"status": "inconclusive", "low": nan, "high": nan}
    if requirement.backstop is not None and record["status"] == "inconclusive":
        backstop = _record(requirement.backstop, candidate, baseline, tails, looks)
        if backstop["status"] == "fail" or backstop["worse_on_rows"]:
            return backstop
    return record


def _findings(decision: Decision) -> Iterator[Finding]:
    checks, pair = decision.checks, [decision.candidate, decision.baseline]
    check = decision.deciding_check if decision.status == "inconclusive" else {}
    if pd.notna(check.get("detectable")):
        size = check["detectable"]
        gap = Scale.of(decision.metric_named(check["metric"]), [size]).showing(size).gap(size)
        text = (
            f"With {POWER:.0%} power, these data can decide only a gain that is about {gap} or more from the threshold."
        )
        yield Finding("detectable", text, {"detectable": size, "power": POWER}, level="detail")
    if pd.notna(check.get("rows_needed")):
        yield _next_look(decision.looks)
    for place in checks.index[checks["slice"].isna() & ~decision.required]:
        status, effect = checks["status"][place], "blocks" if decision.blocking[place] else "does not block"
        outcome = {"pass": "It passes", "fail": "It fails"}.get(status, f"It is inconclusive, which {effect} a pass")
        text = f"A class is rare and no metric was named, so balanced accuracy is checked too. {outcome}."
        yield Finding("rare_class_check", text, {"status": status}, level="assumption")
    for method, p_value in zip(decision.methods, decision.overall["p_value"], strict=True):
        yield from evidence_findings(method)
        yield from _worse_datasets(decision, method.evidence)
        columns = {"a": pair[:1], "b": pair[1:], "p_value": p_value, **method.columns([(pair[0], pair[1])])}
        yield from method.findings(pd.DataFrame(columns))
    if decision.evidence[0].predictions is None:
        identical = sum(evidence.identical(*pair) for evidence in decision.evidence)
        yield from spread_findings(
            [pair] if checks["low"].isna().sum() > identical else [], [pair] if identical else []
        )


def _worse_datasets(decision: Decision, evidence: Evidence) -> Iterator[Finding]:
    """The mean over data sets can pass while one of them loses more than the margin."""
    if not evidence.by_dataset or "dataset" in decision.by:
        return
    threshold = min(decision.checks.loc[decision.checks["metric"] == evidence.metric.name, "threshold"].iloc[0], 0)
    tail, pair = decision.alpha / len(evidence.by_dataset), (decision.candidate, decision.baseline)
    checks = {
        name: Check(select(dataset), *pair, threshold, tail, tail) for name, dataset in evidence.by_dataset.items()
    }
    if worse := [name for name, check in checks.items() if check.fails()]:
        text = (
            f"The gate judged the mean over the data sets, but on {listing(worse)} the {evidence.metric.label} of "
            f"{decision.candidate} is worse by more than the margin."
        )
        remedy = "To hold each data set to the margin, pass by='dataset' (--by dataset)."
        values = {"metric": evidence.metric.name, "where": worse}
        yield Finding("worse_task", text, values, remedy=remedy, level="warning")


def _next_look(looks: int) -> Finding:
    again = next_looks(looks)
    if looks > 1:
        remedy = (
            f"If you add rows, keep looks={looks} (--looks {looks}), and run the gate at most {looks} times in all."
        )
    else:
        remedy = f"If you add rows, run the gate just once more, with looks={again} (--looks {again})."
    text = "Each further look at a growing test set is another chance of a false pass, so the looks must share α."
    return Finding("next_look", text, {"looks": again}, remedy=remedy, level="assumption")
