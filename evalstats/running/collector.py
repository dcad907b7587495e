"""One model's fits, gathered in any order straight into the arrays that the run keeps."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.core.errors import counted
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import ModelPredictions, Selection
from evalstats.core.run import Fits
from evalstats.running.describing import describe
from evalstats.running.fitting import Fit, Job


class FitCollector:
    def __init__(self, job: Job, model: str, metrics: Sequence[Metric]) -> None:
        self.model, self._metrics, self._plan = model, metrics, job.plan
        self._parameters = describe(job.learners[model].model)
        self._classes = len(job.data.target.classes)
        # The extra splits' predictions follow the others'.
        sizes = [np.diff(splits.test_edges) for splits in (job.plan.splits, job.plan.extra_splits) if splits]
        self._edges = np.append(0, np.concatenate(sizes).cumsum())
        self._labels = np.empty(self._edges[-1], dtype=job.data.target.codes.dtype)
        self._scores: FloatArray | None = None
        self._kinds: set[tuple[bool, bool]] = set()  # whether a fit gave scores, and whether probabilities
        self._seconds = np.full(job.plan.size, np.nan)
        self._warned: Counter[str] = Counter()
        self._first_warnings: dict[str, tuple[int, str]] = {}
        self._shortcut: str | None = None

    @property
    def missing(self) -> list[int]:
        return np.flatnonzero(np.isnan(self._seconds)).tolist()

    def add(self, fit: Fit) -> None:
        self._store(slice(self._edges[fit.number], self._edges[fit.number + 1]), fit.output)
        self._seconds[fit.number] = fit.seconds
        for kind, message in fit.warnings.items():
            self._warned[kind] += 1
            warning = fit.number, message
            self._first_warnings[kind] = min(warning, self._first_warnings.get(kind, warning))

    def add_left_out(self, output: ModelPredictions, sure: BoolArray, shortcut: str) -> None:
        """Leave-one-out's answers for all rows. Their fit time is that of the real fits made so far."""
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

    def fits(self) -> Fits:
        iterations = len(self._plan.splits)
        end = self._edges[iterations]
        output = ModelPredictions(self._labels, self._scores, self._kinds == {(True, True)})
        extra = output.take(slice(end, None)) if self._plan.extra_splits else None
        return Fits(output.take(slice(end)), extra, self._seconds[:iterations], self._parameters, self._shortcut)

    def notes(self) -> list[str]:
        notes = [
            f"{self.model!r} gave a warning in {self._warned[kind]:,} of {counted(self._plan.size, 'fit')}: "
            f"{kind}: {_first_paragraph(message)}."
            for kind, (_, message) in sorted(self._first_warnings.items())
        ]
        if len(self._kinds) > 1:
            notes.append(f"{self.model!r} gave different kinds of class scores in different fits, so none are kept.")
        return notes


def _first_paragraph(message: str) -> str:
    return shorten(message.strip().partition("\n\n")[0], 200, placeholder=" [...]").rstrip(".:")
