"""A gate's check where most rows lack a label: its bounds, and how many more labels would decide it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from evalstats.core.errors import EvalstatsError
from evalstats.core.predictions import Predictions
from evalstats.inference.evidence import RARE_SHARE
from evalstats.inference.gate.check import next_looks
from evalstats.inference.methods.few_labels import DoubleSampling, predicted_labels
from evalstats.stats.few_labels import DoubleSample
from evalstats.stats.sample_size import detectable


def refuse_unknowable(
    predictions: Predictions, baseline: str | None, by: Sequence[str], *, has_floors: bool, names_metric: bool
) -> None:
    """Refuse the checks that depend on the truth of the rows where the models agree."""
    remedy = "Leave it out, or label a random sample of all rows and pass unlabelled='drop' (--unlabelled drop)."
    if has_floors or baseline is None:
        message = (
            f"With unlabelled rows a model's own score is unknown, so require= (--require) cannot be checked. {remedy}"
        )
        raise EvalstatsError(message, code="needs_labels")
    if (predictions.target_name or "truth").strip().casefold() in [str(each).strip().casefold() for each in by]:
        message = f"Unlabelled rows have no true class for by= (--by) to slice by. {remedy}"
        raise EvalstatsError(message, code="needs_labels")
    if names_metric:
        return
    first, second = (predicted_labels(predictions, model) for model in predictions.models)
    counts = np.bincount(predicted_labels(predictions, baseline), minlength=len(predictions.target.classes))
    counts = counts[predictions.target.real_classes]
    if counts.min() < RARE_SHARE * counts.mean() and (first != second).any():
        raise EvalstatsError(
            f"{baseline!r} seldom predicts some class, so error could hide the loss of that class. A gate would check "
            "balanced accuracy too, which it cannot with unlabelled rows. Name what to check with metric= (--metric): "
            "error, or a cost such as cost:1:10.",
            code="rare_class_unchecked",
            offers=[{"metric": "error"}],
        )


@dataclass(frozen=True)
class LabelCheck:
    method: DoubleSampling
    candidate: str
    threshold: float
    low_tail: float
    high_tail: float
    looks: int = 1  # the tails are shared among these

    def record(self) -> dict[str, object]:
        method, gain = self.method, self._as_gain(self.method.sample)
        low, high = gain.bounds(self.low_tail / self.looks)[0], gain.bounds(self.high_tail / self.looks)[1]
        status = "pass" if low > self.threshold else "fail" if high < self.threshold else "inconclusive"
        record = {"gain": gain.value, "low": low, "high": high, "status": status, "test": method.name}
        record |= {"disagreements": int(gain.sizes.sum()), "labels": int(gain.labels.sum())}
        if status != "inconclusive":
            return record
        # Where some pairs of predictions have no label, a fresh draw may decide sooner than filling them all.
        samples = {method.sample, method.sample if gain.labels.all() else method.drawn}
        needed = filter(None, (self._labels_needed(self._as_gain(sample)) for sample in samples))
        return record | {"labels_needed": min(needed, default=None)}

    def _as_gain(self, sample: DoubleSample) -> DoubleSample:
        evidence = self.method.evidence
        return sample if (evidence.models[0] == self.candidate) == evidence.metric.higher_is_better else sample.mirrored

    def _labels_needed(self, gain: DoubleSample) -> int | None:
        """Further ones, if the observed gain holds, or without labels a gain of 0. None if all would not do."""
        # A gate that has seen no label has taken no look.
        looks = next_looks(self.looks) if self.method.sample.labels.any() else self.looks

        def decides(more: int) -> bool:
            grown = gain.with_labels(more)
            if grown.value > self.threshold:
                half_width = grown.value - grown.bounds(self.low_tail / looks)[0]
            else:
                half_width = grown.bounds(self.high_tail / looks)[1] - grown.value
            return detectable(half_width, grown.standard_error) < abs(grown.value - self.threshold)

        most = ceil(gain.unlabelled)
        if not most or not decides(most):
            return None
        return 1 + bisect_left(range(1, most), True, key=decides)
