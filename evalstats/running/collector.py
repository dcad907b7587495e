"""One model's fits, gathered in any order straight into the arrays that the run keeps."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from textwrap import shorten

import numpy as np
from scipy.special import logit

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.fitting import ModelFitting
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import ModelPredictions, Selection
from evalstats.core.splits import Splits
from evalstats.running.fitting import Fit, Job
from evalstats.running.inner_splits import CopiesSeparatedWarning

ROUNDING = 1e-6  # by which a probability may lie outside 0 to 1
ROUNDING_PER_CLASS = 0.005  # by which a row's sum may miss 1, as when two decimals are kept
MOST_ROUNDING = 0.1  # of a row's sum, however many the classes


class FitCollector:
    """For the fits on some consecutive sets of splits, the first of which has the number `first`."""

    def __init__(self, job: Job, model: str, metrics: Sequence[Metric], parts: list[Splits], first: int = 0) -> None:
        self.model, self._metrics, self._parts, self._first = model, metrics, parts, first
        self._learner = job.learners[model]
        self._classes = len(job.data.target.classes)
        sizes = [np.diff(splits.test_edges) for splits in parts]
        self._edges = np.append(0, np.concatenate(sizes).cumsum())
        self._labels = np.empty(self._edges[-1], dtype=job.data.target.codes.dtype)
        self._scores: FloatArray | None = None
        self._decision_values: FloatArray | None = None
        self._flaws: set[str] = set()  # what predict_proba gave in place of probabilities
        self._kinds: set[tuple[bool, bool]] = set()  # whether a fit gave scores, and whether probabilities
        self._seconds = np.full(len(self._edges) - 1, np.nan)
        self._warned: Counter[str] = Counter()
        self._first_warnings: dict[str, tuple[int, str]] = {}
        self._shortcut: str | None = None

    @property
    def missing(self) -> list[int]:
        return (self._first + np.flatnonzero(np.isnan(self._seconds))).tolist()

    def add(self, fit: Fit) -> None:
        position = fit.number - self._first
        self._store(slice(self._edges[position], self._edges[position + 1]), fit.output)
        self._seconds[position] = fit.seconds
        for kind, message in fit.warnings.items():
            self._warned[kind] += 1
            warning = fit.number, message
            self._first_warnings[kind] = min(warning, self._first_warnings.get(kind, warning))

    def add_left_out(self, output: ModelPredictions, sure: BoolArray, shortcut: str) -> None:
        """Store a closed form's predictions for the `sure` rows. Their fit time is the median of the real fits."""
        rows = np.flatnonzero(sure & np.isnan(self._seconds[: len(sure)]))
        self._store(rows, output.take(rows))
        self._seconds[rows] = np.nanmedian(self._seconds)
        self._shortcut = shortcut

    def _store(self, places: Selection, output: ModelPredictions) -> None:
        self._labels[places] = output.labels
        if (kind := (output.scores is not None, output.probabilities)) not in self._kinds:
            self._kinds.add(kind)
            scores = kind[0] and len(self._kinds) == 1
            for metric in self._metrics:
                metric.check_model(self.model, labels=True, scores=scores, probabilities=scores and kind[1])
        if output.scores is None or len(self._kinds) > 1:
            self._scores = None
            return
        if self._scores is None:
            self._scores = np.zeros((len(self._labels), self._classes), dtype=output.scores.dtype)
        self._scores = self._scores.astype(np.result_type(self._scores, output.scores), copy=False)
        self._scores[places] = output.scores
        if output.probabilities:
            self._check_probabilities(output.scores)
        if output.decision_values is not None:
            if self._decision_values is None:
                self._decision_values = np.full(len(self._labels), np.nan)
            self._decision_values[places] = output.decision_values

    def _check_probabilities(self, probabilities: FloatArray) -> None:
        low, high = probabilities.min(initial=0), probabilities.max(initial=1)
        sums = np.einsum("ij->i", probabilities, dtype=float, casting="same_kind")  # far quicker than sum(axis=1)
        wrong_sums = sums[np.abs(sums - 1) > min(ROUNDING_PER_CLASS * self._classes, MOST_ROUNDING) + ROUNDING]
        if low < -ROUNDING or high > 1 + ROUNDING:
            self._flaws.add("numbers outside 0 to 1")
            example = f"{low if low < -ROUNDING else high:.6g}"
        elif len(wrong_sums):
            self._flaws.add("rows that do not sum to 1")
            example = f"a row that sums to {wrong_sums[0]:.6g}"
        else:
            return
        for metric in self._metrics:
            if metric.needs == "probabilities":
                raise EvalstatsError(
                    f"{metric.name} needs probabilities, but the predict_proba of {self.model!r} gave {example}. "
                    "Make it give numbers from 0 to 1 that sum to 1 in each row, or use another metric."
                )

    def _joined(self) -> ModelPredictions:
        if self._scores is None:
            return ModelPredictions(self._labels)
        decision_values = self._decision_values
        if decision_values is not None:
            # A search may pick a model with a decision function in some fits only. The others rank by probability.
            missing = np.isnan(decision_values)
            second = self._scores[missing, 1].astype(float)
            decision_values[missing] = second if self._flaws else logit(second.clip(0, 1)).clip(-1e3, 1e3)
        probabilities = self._kinds == {(True, True)} and not self._flaws
        return ModelPredictions(self._labels, self._scores, probabilities, decision_values)

    def predictions(self) -> list[ModelPredictions]:
        """For each set of splits."""
        ends = np.cumsum([0, *(len(splits.test_rows) for splits in self._parts)])
        joined = self._joined()
        return [joined.take(slice(start, end)) for start, end in pairwise(ends)]

    def fitting(self) -> ModelFitting:
        description = self._learner.description
        return ModelFitting(self._seconds[: len(self._parts[0])], description, self._shortcut, description)

    def findings(self) -> list[Finding]:
        model, fits, findings = self.model, len(self._seconds), []
        for kind, (_, message) in sorted(self._first_warnings.items()):
            if kind == CopiesSeparatedWarning.__name__:
                text = f"In {model!r}, the {message}"
                findings.append(Finding("copies_in_inner_splits", text, {"model": model}, in_verdict=True))
                continue
            warned, summary = self._warned[kind], _first_paragraph(message)
            text = f"{model!r} gave a warning in {warned:,} of {counted(fits, 'fit')}: {kind}: {summary}."
            values = {"model": model, "category": kind, "message": summary, "warned": warned, "fits": fits}
            findings.append(Finding("fit_warning", text, values))
        if len(self._kinds) > 1:
            text = f"{model!r} gave different kinds of class scores in different fits, so none are kept."
            findings.append(Finding("mixed_class_scores", text, {"model": model}))
        elif self._flaws:
            flaws = " and ".join(sorted(self._flaws))
            text = f"The predict_proba of {model!r} gave {flaws}. They serve only to rank the rows."
            findings.append(Finding("not_probabilities", text, {"model": model}))
        return findings


def _first_paragraph(message: str) -> str:
    return shorten(message.strip().partition("\n\n")[0], 200, placeholder=" [...]").rstrip(".:")
