"""Whether a candidate may replace a baseline."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import plain_name
from evalstats.core.predictions import Predictions
from evalstats.core.run import Run
from evalstats.inference.arguments import check_alpha, check_distance, check_looks, find_model
from evalstats.inference.caveats import evidence_caveats, spread_caveats
from evalstats.inference.check import Check
from evalstats.inference.decision import Decision
from evalstats.inference.estimates import identical
from evalstats.inference.evidence import Evidence, Results, as_results, gather, models_of, only
from evalstats.inference.slices import Subject, rare_class_subject, slice_subjects

Named = str | Metric
Distance = float | Mapping[Named, float]
_COLUMNS = "metric slice gain low high threshold status rows_needed by rows test candidate_score baseline_score"


def gate(
    results: Results | Sequence[Run],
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
    positive: object = None,
) -> Decision:
    """Pass on evidence that the candidate is good enough, fail on evidence that it is not.

    Give `margin` (it may be worse by at most this) or `min_gain` (it must be better by more than this),
    as a number or a mapping of metric to number. `by` names a column, or several, whose every value is checked too.
    `looks` is the number of times that the test set may be judged as it grows; each look gets an equal share of alpha.
    """
    check_alpha(alpha)
    check_looks(looks)
    if (margin is None) == (min_gain is None):
        raise EvalstatsError(
            "Give exactly one of margin= (--margin), the most that the candidate may be worse, "
            "and min_gain= (--min-gain), the least that it must be better."
        )
    columns = tuple(dict.fromkeys([by] if isinstance(by, str) else by or ()))
    if not columns and (slice_margin is not None or require_slices):
        raise EvalstatsError("There are no slices without by= (--by). Name the column to slice by.")
    argument, sign = ("margin= (--margin)", -1) if min_gain is None else ("min_gain= (--min-gain)", 1)
    wanted = _per_metric(min_gain if margin is None else margin, metric)
    results = as_results(results, positive)
    candidate, baseline = (find_model(name, models_of(results, wanted[0][0])) for name in (candidate, baseline))
    results = _two_models(results, candidate, baseline, wanted[0][0])
    subjects = []
    for named, distance in wanted:
        evidence = gather(results, named)
        threshold = sign * check_distance(distance, argument, evidence.metric) + 0.0
        subjects.append(Subject(evidence.metric.name, threshold, evidence.rows, evidence))
    whole = tuple(subject.evidence for subject in subjects if subject.evidence)
    if len({subject.metric for subject in subjects}) < len(subjects):
        raise EvalstatsError(f"{argument} names one metric twice. Give each metric once.")
    if columns:
        if not isinstance(results, Predictions):
            raise EvalstatsError(
                "Runs and scores have no columns for by= (--by). Leave it out, or gate a prediction table "
                "that holds the truth, both models' predictions on one test set, and those columns."
            )
        subjects += [each for column in columns for each in slice_subjects(results, column, subjects, slice_margin)]
    rare = rare_class_subject(subjects[0], slice_margin) if wanted[0][0] is None else None
    if rare is not None:
        subjects.insert(1, rare)
    # Every check must pass, so a pass needs no adjustment; any one can fail, so a failure does.
    tails = alpha, alpha / sum(1 + (subject.backstop is not None) for subject in subjects)
    records = [_record(subject, candidate, baseline, tails, looks) for subject in subjects]
    checks = pd.DataFrame(records, columns=_COLUMNS.split()).astype({"rows_needed": "Int64", "rows": "Int64"})
    notes = tuple(dict.fromkeys(_notes(whole, checks, candidate, baseline)))
    return Decision(checks, candidate, baseline, alpha, columns, require_slices, notes, whole, int(looks))


def _per_metric(distance: object, metric: Named | Sequence[Named] | None) -> list[tuple[Named | None, object]]:
    metrics = [] if metric is None else [metric] if isinstance(metric, str | Metric) else list(metric)
    if not isinstance(distance, Mapping):
        return [(each, distance) for each in metrics] or [(None, distance)]
    # A custom metric comes through metric=, and its number under its name.
    by_name = {_key(each): each for each in metrics}
    if not distance or set(by_name) - set(map(_key, distance)):
        raise EvalstatsError("Some metric has no margin or gain. Give a number for each, as in {'error': 0.01}.")
    return [(by_name.get(_key(named), named), number) for named, number in distance.items()]


def _key(metric: Named) -> str:
    return plain_name(metric.name if isinstance(metric, Metric) else str(metric))


def _two_models(results: Results, candidate: str, baseline: str, metric: Named | None) -> Results:
    if candidate == baseline:
        raise EvalstatsError(f"{candidate!r} is both the candidate and the baseline. Name two different models.")
    if results.design.kind == "resubstitution":
        raise EvalstatsError("Resubstitution rewards overfitting, so it cannot gate a model. Use cross-validation.")
    return only(results, [candidate, baseline], metric)


def _record(
    subject: Subject, candidate: str, baseline: str, tails: tuple[float, float], looks: int
) -> dict[str, object]:
    record: dict[str, object] = {key: getattr(subject, key) for key in ("metric", "by", "slice", "threshold", "rows")}
    record["status"] = "inconclusive"
    if subject.evidence is not None:
        record |= Check(subject.evidence, candidate, baseline, subject.threshold, *tails, looks).record()
    if subject.backstop is not None and record["status"] == "inconclusive":
        backstop = _record(subject.backstop, candidate, baseline, tails, looks)
        return backstop if backstop["status"] == "fail" else record
    return record


def _notes(whole: Sequence[Evidence], checks: pd.DataFrame, candidate: str, baseline: str) -> Iterator[str]:
    for evidence in whole:
        yield from evidence_caveats(evidence)
    if whole[0].trial is None:
        pair, same = f"{candidate} and {baseline}", sum(identical(each, candidate, baseline) for each in whole)
        yield from spread_caveats([pair] if checks["low"].isna().sum() > same else [], [pair] if same else [])
