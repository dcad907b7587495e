"""From a pilot to the rows, seeds or data sets that it takes to find a stated difference."""

from collections.abc import Iterator, Mapping, Sequence
from math import comb, isfinite, isnan
from numbers import Real
from typing import Any

import pandas as pd

from evalstats.core.combining import are_runs, fitting_of
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import Scale, about
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.inference.arguments import check_alpha, check_distance, check_floor, find_model, refuse_biased_metric
from evalstats.inference.datasets import collect
from evalstats.inference.evidence import Evidence, gather
from evalstats.inference.gate.floor import Floor
from evalstats.inference.inputs import Results, as_results, select_models
from evalstats.inference.methods.select import select
from evalstats.inference.plan.power import Growth, growths, over_datasets, toward_floor
from evalstats.inference.plan.result import Plan
from evalstats.inference.result import repeatable

Pilot = Predictions | Scores | Sequence[Predictions] | Mapping[str, Predictions]
_NOUNS = {"rows": "rows", "seeds": "seeds for each model", "datasets": "data sets", "times": "times the pilot"}


@repeatable
def plan(
    results: Pilot,
    *,
    difference: float | None = None,
    require: float | Mapping[str | Metric, float] | None = None,
    power: float = 0.8,
    alpha: float = 0.05,
    metric: str | Metric | None = None,
    models: Sequence[str] | None = None,
) -> Plan:
    """Say how many rows, seeds or data sets it takes to find a difference, from the variance in a pilot.

    Parameters
    ----------
    results : Run, Predictions, Scores, or a list or mapping of runs
        The pilot: anything that `compare` or `rank` takes.
    difference : float, optional
        The true difference that should be found, on the metric's own scale. Give the smallest that would matter,
        not the one that the pilot happened to show.
    require : float or mapping of one metric to float, optional
        In place of `difference`: a floor, as in `gate`. The plan is for a test set on which the leading model would
        pass it, if its score in the pilot is the true one.
    power : float, default 0.8
        The share of studies of the planned size that should find it.
    alpha : float, default 0.05
        The rate of false verdicts that the study will allow.
    metric : str or Metric, optional
        By default, the results' own.
    models : list of str, optional
        The models that the study will compare; by default all. The plan is for the two that lead in the pilot, and
        allows for the number of pairs.

    Returns
    -------
    Plan
        It prints its answer, and `report` writes it to a file with the power curve.

    Notes
    -----
    The test's standard error is scaled to the new size, until its confidence interval excludes zero with the stated
    power. It is first raised a little, by the noncentral t's quantile on the pilot's degrees of freedom, because a
    pilot that understates the variance costs more power than one that overstates it gains. So the plan's
    ``detectable`` is a little larger than a comparison's.

    For error, F1 and other rates, models that differ by the stated amount must disagree on about that share of the
    rows, so a pilot without disagreements still gives a plan. For data sets, the size is the paired t-test's times
    π/3, the cost of Wilcoxon's test where differences are normal.

    New rows are taken to have the pilot's shares of classes and sizes of groups. After a holdout or `Forward`,
    ``rows`` counts the test rows, and the training rows come on top.

    Examples
    --------
    >>> row = np.arange(500)
    >>> table = pd.DataFrame({"truth": row % 2, "old": row % 2 ^ (row < 30), "new": row % 2 ^ (row >= 475)})
    >>> plan = es.plan(es.read_predictions(table), difference=0.02)
    >>> plan.rows_low < plan.rows < plan.rows_high, round(plan.rows, -2)
    (True, 2300)
    """
    check_alpha(alpha)
    if not (isinstance(power, Real) and 0.5 <= power < 1):
        raise EvalstatsError(
            f"power= (--power) is {power!r}. Give a share from 0.5 up to but not 1, such as 0.8.", code="bad_argument"
        )
    if require is not None and difference is None:
        return _plan_for_floor(results, require, power, alpha, metric, models)
    if difference is None or require is not None:
        raise EvalstatsError(
            "Give one of difference= (--difference), the smallest difference that matters, "
            "and require= (--require), a level that one model must be shown to meet.",
            code="bad_argument",
        )
    return _plan_for_difference(results, difference, power, alpha, metric, models)


def _plan_for_difference(
    results: Pilot,
    difference: float,
    power: float,
    alpha: float,
    metric: str | Metric | None,
    models: Sequence[str] | None,
) -> Plan:
    found: list[Growth] = []
    if not (isinstance(results, Mapping) or _is_for_rank(results)):
        evidence = _pilot_evidence(as_results(results), metric)
        measure, source, design = evidence.metric, evidence.results.source, str(evidence.design)
        _check_difference(difference, measure)
        (a, b), pairs = _leading_pair(evidence.best_first, models)
        found += growths(select(evidence), a, b, difference, alpha / pairs)
        if evidence.by_dataset:
            found.append(over_datasets(evidence.values[a] - evidence.values[b], alpha / pairs))
        assumed = [finding for finding in evidence.results.findings if finding.level != "note"]
        if evidence.resampled and evidence.rows and evidence.rows < len(evidence.per_row.target.codes):
            text = "The plan counts the rows that are tested. Those that only train come on top."
            assumed.append(Finding("test_rows", text, level="assumption"))
        if evidence.design.ordered:
            text = "The rows are in time order, so more rows must mean a longer record, not a denser one."
            assumed.append(Finding("longer_record", text, level="assumption"))
    else:
        collection = collect(results, metric)
        refuse_biased_metric(collection.metric)
        measure, source, design, means = collection.metric, collection.source, "several data sets", collection.means
        _check_difference(difference, measure)
        merits = collection.merits.loc[collection.ranked_on].mean()
        (a, b), pairs = _leading_pair(list((-merits).sort_values(kind="stable").index), models)
        if len(differences := (means[a] - means[b]).dropna()) < 2:
            message = f"{a!r} and {b!r} both have scores on fewer than 2 data sets. Use a larger pilot."
            raise EvalstatsError(message, code="too_few_datasets")
        found.append(over_datasets(differences.to_numpy(), alpha / pairs))
        assumed = [finding for finding in collection.findings if finding.level != "note"]
    if not found[0].detectable(1000, power) > 0:
        raise EvalstatsError(
            f"This pilot does not show how the difference between {a!r} and {b!r} varies, because it never does. "
            "Use a larger pilot, or each row's predictions.",
            code="no_variance",
        )
    sizes: dict[str, Any] = {key: size for each in found for key, size in each.needed(difference, power).items()}
    if sizes.get("rows") or sizes.get("seeds"):  # then there is no need to grow both
        found = [each for each in found if each.unit != "times"]
        sizes = {key: size for key, size in sizes.items() if not key.startswith("times")}
    least = found[0].least(1, power)
    scale = Scale.of(measure, [difference]).showing(difference)
    aim = (
        f"detect a difference of {scale.gap(difference)} in {measure.label} between {a} and {b} with {power:.0%} power"
    )
    return Plan(
        **sizes,
        detectable=least,
        curve=pd.concat([each.curve(difference, power, sizes[each.unit]) for each in found], ignore_index=True),
        pilot={each.unit: each.size for each in found},
        models=[a, b],
        difference=float(difference),
        power=float(power),
        alpha=alpha,
        measure=measure,
        design=design,
        source=source,
        headline=_headline(aim, found, sizes),
        findings=(*_findings(found, sizes, pairs, power, least, scale), *assumed),
    )


def _plan_for_floor(
    pilot: Pilot, require: object, power: float, alpha: float, metric: str | Metric | None, models: Sequence[str] | None
) -> Plan:
    floors = require if isinstance(require, Mapping) else {None: require}
    if len(floors) != 1 or isinstance(pilot, Mapping):
        raise EvalstatsError("A plan takes one floor and one pilot. Plan for each in turn.", code="bad_argument")
    ((named, level),), results = floors.items(), as_results(pilot)
    if models:
        results = select_models(results, [models] if isinstance(models, str) else models)
    evidence = _pilot_evidence(results, metric if isinstance(metric, Metric) else named or metric)
    measure, model = evidence.metric, evidence.best_first[0]
    check = Floor(select(evidence), model, None, 0.0, alpha, alpha, floor=check_floor(level, measure))
    scale = Scale.of(measure).showing(check.gain)
    score, floor = scale.score(evidence.mean(model)), scale.score(check.floor)
    if not check.gain > 0:
        raise EvalstatsError(
            f"In the pilot, the {measure.label} of {model!r} is {score}, which is no better than {floor}. "
            "More rows would not show that it meets that level: improve the model, or require less.",
            code="floor_not_met",
        )
    growth = toward_floor(check)
    if isnan(least := growth.least(1, power)):
        raise EvalstatsError(
            f"This pilot does not show how the score of {model!r} varies. Use a larger one, or its predictions.",
            code="no_variance",
        )
    sizes: dict[str, Any] = growth.needed(check.gain, power)
    aim = f"that {model} meets the required {measure.label} of {floor} with {power:.0%} power"
    text = f"The plan assumes that the pilot's score of {score} is the true one. The range allows for its uncertainty."
    return Plan(
        **sizes,
        detectable=least,
        curve=growth.curve(check.gain, power, sizes[growth.unit]),
        pilot={growth.unit: growth.size},
        models=[model],
        difference=check.gain,
        floor=check.floor,
        power=float(power),
        alpha=alpha,
        measure=measure,
        design=str(evidence.design),
        source=results.source,
        headline=_headline(f"show {aim}", [growth], sizes),
        findings=(
            Finding("like_the_pilot", text, {"score": evidence.mean(model)}, level="assumption"),
            *(finding for finding in results.findings if finding.level != "note"),
        ),
    )


def _pilot_evidence(results: Results, metric: str | Metric | None) -> Evidence:
    evidence = gather(results, metric)
    if evidence.design.tests_on_training_rows:
        raise EvalstatsError(
            "Resubstitution allows no test, so it cannot be a pilot. Use cross-validation.", code="resubstitution"
        )
    return evidence


def _is_for_rank(results: Pilot) -> bool:
    if isinstance(results, Sequence) and are_runs(results):
        return len({fitting_of(run).data_fingerprint for run in results}) > 1
    return isinstance(results, Scores) and bool(results.datasets)


def _check_difference(difference: float, metric: Metric) -> None:
    if not check_distance(difference, "difference= (--difference)", metric):
        raise EvalstatsError(
            "difference= (--difference) is 0, which no study can find. Give the least that matters.",
            code="bad_argument",
        )


def _leading_pair(best_first: list[str], models: Sequence[str] | None) -> tuple[list[str], int]:
    """The two best of the wanted models, and the number of pairs among all of those."""
    if isinstance(models, Real):
        raise EvalstatsError(f"models= takes names, such as {best_first[:2]}, and not a number.", code="bad_argument")
    names = [models] if isinstance(models, str) else models or best_first
    wanted = {find_model(name, best_first) for name in names}
    if len(wanted) < 2:
        raise EvalstatsError(
            "A plan is for a difference, so it needs two models. Name two in models= (--models).", code="too_few_models"
        )
    return [model for model in best_first if model in wanted][:2], comb(len(wanted), 2)


def _headline(aim: str, found: list[Growth], sizes: Mapping[str, Any]) -> str:
    answers = []
    for unit in (each.unit for each in found if sizes[each.unit]):
        low, high = sizes[f"{unit}_low"], sizes[f"{unit}_high"]
        span = f"{about(low)} to {about(high)}" if high else f"{about(low)} or more, perhaps with no upper end"
        answer = f"about {about(sizes[unit])} {_NOUNS[unit]}"
        answers.append(answer if high and about(low) == about(high) else f"{answer} ({span})")
    if not answers:
        return f"No study of a practical size would {aim}."
    return f"To {aim} takes {', or '.join(answers)}."


def _findings(
    found: list[Growth], sizes: Mapping[str, Any], pairs: int, power: float, least: float, scale: Scale
) -> Iterator[Finding]:
    units = {each.unit: each for each in found}
    pilot = " and ".join(f"{each.size:,} {_NOUNS[unit]}" for unit, each in units.items() if unit != "times")
    pilot = f"The pilot's {pilot}" if pilot else "The pilot"
    outcome = f"would detect about {scale.gap(least)}" if isfinite(least) else "are too few to detect any difference"
    yield Finding("detectable", f"{pilot} {outcome}.", {"detectable": least, "power": power}, level="detail")
    if {"rows", "seeds"} <= set(units):
        rows, seeds = (min(units[unit].least(2, power), least) for unit in ("rows", "seeds"))
        more, other = ("rows", "seeds") if rows < seeds else ("seeds", "rows")
        text = (
            f"At first, adding {more} helps more than adding {other}: twice the rows would detect {scale.gap(rows)}, "
            f"and twice the seeds {scale.gap(seeds)}."
        )
        if useless := [unit for unit in ("rows", "seeds") if not sizes[unit]]:
            text += f" No number of {' or of '.join(useless)} would do alone."
        if "times" in units and sizes["times"]:
            text += " Both must grow by that factor."
        yield Finding(
            "rows_or_seeds", text, {"helps_more": more, "twice_rows": rows, "twice_seeds": seeds}, level="assumption"
        )
    elif "seeds" in units:
        text = "Scores of seeds say nothing of the test rows, so the plan holds for this test set only."
        yield Finding("seeds_only", text, level="assumption")
    if {"rows", "datasets"} <= set(units):
        text = "More rows add power for the mean over these data sets, and more data sets for a ranking over others."
        yield Finding("rows_or_datasets", text, level="assumption")
    if pairs > 1:
        text = f"The plan adjusts for {counted(pairs, 'pair')}."
        remedy = "If two models are enough, name them in models= (--models)."
        yield Finding("several_pairs", text, {"pairs": pairs}, remedy=remedy, level="assumption")
    text = "The plan assumes the pilot's variance. Models that train on more rows may differ by more, or by less."
    yield Finding("like_the_pilot", text)
