"""What a gate checks besides the metrics on all rows: each slice, and a rare class."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.metrics.formulas import FromCounts
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS, plain_name
from evalstats.core.predictions import Predictions
from evalstats.inference.arguments import check_distance
from evalstats.inference.evidence import RARE_SHARE, Evidence, rare_class
from evalstats.inference.inputs import Results
from evalstats.inference.methods.few_labels import partly_labelled
from evalstats.inference.slices import slice_evidence, slices_of


@dataclass(frozen=True)
class Requirement:
    """What one check is about."""

    metric: str
    threshold: float
    results: Results  # all rows, or the slice
    evidence: Evidence | None  # None where the slice is too small or one-sided to measure
    by: str | None = None
    slice: str | None = None
    backstop: "Requirement | None" = None  # takes the check's place if it shows a loss
    floor: float | None = None  # a level for the candidate's own score, in place of a gain over the baseline
    # The evidence without the structure that could hide a loss. A loss in any of these blocks the pass.
    on_rows: tuple[Evidence, ...] = ()

    @property
    def rows(self) -> int | None:
        return None if self.results.per_row is None else self.results.per_row.row_count

    @property
    def positives(self) -> int | None:
        predictions = self.results.per_row
        if predictions is None or predictions.target.positive is None or predictions.target.has_unlabelled:
            return None
        return int(predictions.class_counts[predictions.target.positive])

    @property
    def groups(self) -> int | None:
        predictions = self.results.per_row
        return predictions.unit_count if predictions is not None and predictions.grouped else None


def whole_requirement(evidence: Evidence, threshold: float, floor: float | None = None) -> Requirement:
    """On all rows."""
    on_rows = () if evidence.predictions is None else _on_rows(evidence.predictions, evidence.metric, evidence)
    return Requirement(evidence.metric.name, threshold, evidence.results, evidence, floor=floor, on_rows=on_rows)


def slice_requirements(results: Results, by: str, whole: Sequence[Requirement], margin: object) -> list[Requirement]:
    slices, predictions = slices_of(results, by), results.per_row
    assert predictions is not None
    gains = [each for each in whole if each.floor is None]
    classes = all(own.labels is not None for own in predictions.by_model.values()) and _are_the_classes(
        predictions, slices
    )
    floors = [
        _slice_floor(each, part, by, value, classes)
        for each in whole
        if each.floor is not None
        for value, part in slices.items()
    ]
    return [*_slice_gains(slices, by, gains, margin, classes), *floors]


def _slice_floor(whole: Requirement, part: Predictions, by: str, value: str, classes: bool) -> Requirement:
    assert whole.evidence is not None
    metric = whole.evidence.metric
    if classes and metric.name == "recall":
        return replace(_share_right(part, 0.0, by, value), floor=whole.floor)
    # F1 and its like count an absent class as 0, which is no fault of the model. Recall needs only its positives.
    if isinstance(metric.function, FromCounts) and metric.name != "recall" and not part.target.has_every_class:
        return Requirement(metric.name, 0.0, part, None, by, value, floor=whole.floor)
    return replace(_requirement(metric.name, 0.0, part, metric, by, value), floor=whole.floor)


def _slice_gains(
    slices: Mapping[str, Predictions], by: str, whole: Sequence[Requirement], margin: object, classes: bool
) -> list[Requirement]:
    """`classes` says whether the slices are the true classes."""
    metrics = {each.metric: each.evidence.metric for each in whole if each.evidence}
    margins = _margins(margin, [*metrics, "recall"])
    thresholds = {each.metric: min(each.threshold, 0) for each in whole}
    for name, given in margins.items():
        metric = metrics.get(name, METRICS["recall"])
        thresholds[name] = 0.0 - check_distance(given, "slice_margin= (--slice-margin)", metric)
    # A margin carries over to a class's recall only from a metric on the same scale.
    alike = [name for name, metric in metrics.items() if metric.bounds in ((0, 1), (-1, 1))]
    if classes and (alike or "recall" in thresholds):
        source = next(name for name in ("recall", *sorted(alike, key=lambda n: n not in margins)) if name in thresholds)
        return [_share_right(part, thresholds[source], by, value) for value, part in slices.items()]
    requirements = []
    for name, metric in metrics.items():
        for value, part in slices.items():
            requirement = _requirement(name, thresholds[name], part, metric, by, value)
            # F1 and its like say little where a class is absent, and must not hide a collapse there.
            if isinstance(metric.function, FromCounts) and not part.target.counts.all():
                one_sided = np.count_nonzero(part.target.counts) == 1 and name != "recall"
                backstop = _share_right(part, requirement.threshold, by, value)
                requirement = replace(requirement, evidence=None, on_rows=()) if one_sided else requirement
                requirement = replace(requirement, backstop=backstop)
            requirements.append(requirement)
    return requirements


def rare_class_requirement(whole: Requirement, margin: object) -> Requirement | None:
    """Balanced accuracy or macro F1, held to a slice's margin, where error would hide a rare class or label."""
    evidence, metric = whole.evidence, METRICS["balanced_accuracy"]
    if evidence is None or evidence.predictions is None or not evidence.metric.traits.share_of:
        return None
    if evidence.per_row.target.has_unlabelled:  # the gate has refused those with a rare class
        return None
    results = evidence.per_row
    if sets := results.target.sets:
        metric = results.find_metric("f1_macro")
        if sets.counts()[: sets.known].min() >= RARE_SHARE / 2 * len(results.target.codes):
            return None
    elif evidence.by_dataset:  # the others would only dilute the loss
        rare = [name for name, dataset in evidence.by_dataset.items() if rare_class(dataset) is not None]
        if not rare:
            return None
        results = evidence.per_row.of_datasets(rare)
    elif rare_class(evidence) is None:
        return None
    threshold = min(whole.threshold, 0)
    if (given := _margins(margin, [whole.metric, "recall"]).get(whole.metric)) is not None:
        threshold = 0.0 - check_distance(given, "slice_margin= (--slice-margin)", metric)
    return _requirement(metric.name, threshold, results, metric)


def _share_right(part: Predictions, threshold: float, by: str, value: str) -> Requirement:
    """Within one class, accuracy is that class's recall."""
    name = "recall" if np.count_nonzero(part.target.counts) == 1 else "accuracy"
    return _requirement(name, threshold, part, METRICS["accuracy"], by, value)


def _are_the_classes(predictions: Predictions, slices: Mapping[str, Predictions]) -> bool:
    pure = all(np.count_nonzero(part.target.counts) == 1 for part in slices.values())
    return pure and len(slices) == np.count_nonzero(predictions.target.counts) and not predictions.target.has_unlabelled


def _margins(margin: object, metrics: Sequence[str]) -> dict[str, object]:
    if not isinstance(margin, Mapping):
        return {} if margin is None else dict.fromkeys(metrics, margin)
    known = {plain_name(name): name for name in metrics}
    names = [str(getattr(named, "name", named)) for named in margin]
    for name in names:
        if plain_name(name) not in known:
            raise unknown("gated metric", name, metrics)
    return {known[plain_name(name)]: number for name, number in zip(names, margin.values(), strict=True)}


def _requirement(
    name: str, threshold: float, part: Predictions, metric: Metric, by: str | None = None, value: str | None = None
) -> Requirement:
    evidence = partly_labelled(part, metric) if part.target.has_unlabelled else slice_evidence(part, metric)
    return Requirement(name, threshold, part, evidence, by, value, on_rows=_on_rows(part, metric, evidence))


def _on_rows(part: Predictions, metric: Metric, evidence: Evidence | None) -> tuple[Evidence, ...]:
    if part.stored(metric):  # a saved run holds no more of a custom metric than its own design needs
        return ()
    rows = independent_rows(part)
    found = [slice_evidence(rows, metric) if part.grouped or part.keys.time is not None else evidence]
    if part.datasets and not part.source.datasets_are_declared:
        with suppress(EvalstatsError):  # data sets with different classes may have no pooled score
            found.append(slice_evidence(replace(rows, keys=replace(rows.keys, dataset=None, item=None)), metric))
    return tuple(each for each in found if each is not None)


def independent_rows(predictions: Predictions) -> Predictions:
    """Without times or groups, which widen the bounds and so could hide a loss."""
    keys = replace(predictions.keys, time=None, group=None, group_names=None)
    return replace(predictions, keys=keys, design=replace(predictions.design, grouped=False))
