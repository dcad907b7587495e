"""Get every fit from its cheapest source (a closed form, the cache or a real fit), and collect the predictions."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from textwrap import shorten

import numpy as np
from scipy.special import logit
from tqdm import tqdm

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.fitting import HALVES, ModelFitting, Refit, halves_missing, model_failed
from evalstats.core.label_sets import Sparse, stacked
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import ModelPredictions, Selection
from evalstats.core.splits import Splits
from evalstats.running.estimators.inner_splits import DuplicatesSeparatedWarning
from evalstats.running.fitting.cache import FitCache
from evalstats.running.fitting.closed_form import leave_one_out
from evalstats.running.fitting.job import Fit, FitError, Job
from evalstats.running.fitting.scheduling import run_fits
from evalstats.running.planning.split_plan import NoHalvesError

SLOW_SECONDS = 2  # after which progress shows by itself
ROUNDING = 1e-6  # by which a probability may lie outside 0 to 1
ROUNDING_PER_CLASS = 0.005  # by which a row's sum may miss 1, as when two decimals are kept
MAX_ROUNDING = 0.1  # of a row's sum, however many the classes


class FitRunner:
    def __init__(
        self,
        job: Job,
        metrics: Sequence[Metric],
        n_jobs: int | None,
        shortcuts: bool,
        progress: bool | None,
        record: bool,
    ) -> None:
        self.job, self.n_jobs, self.shortcuts, self.progress = job, n_jobs, shortcuts, progress
        self._record = record
        self.failures: dict[str, str] = {}
        plan = job.plan
        self.collectors = {model: FitCollector(job, model, metrics, plan.needed_splits) for model in job.learners}
        # The halves are gathered apart, so that nothing that happens on them touches the scores or the warnings.
        self._halves: dict[str, FitCollector] = {}
        if plan.halves is not None:
            split_sets = [plan.halves.splits]
            self._halves = {model: FitCollector(job, model, (), split_sets, plan.needed_fits) for model in job.learners}
        self._findings: list[Finding] = []

    def finish(self, cache: FitCache | None) -> None:
        """Make or fetch every fit of every model."""
        if self.shortcuts and self.job.plan.design.kind == "loo":
            for model, learner in self.job.learners.items():
                with self._going_on():
                    if found := leave_one_out(learner, self.job.data, partial(self._fit_now, model)):
                        self.collectors[model].add_left_out(*found)
        while cache and (unchecked := [each for each in self.collectors if cache.check_number in self._missing(each)]):
            with self._going_on():
                checks = dict.fromkeys(unchecked, (cache.check_number,))
                self._fit(checks, partial(self._load_cached, cache), "Checking the cache")
        while any(map(self._missing, self.collectors)):
            with self._going_on():
                self._fit_missing(cache)

    def results(self) -> tuple[dict[str, ModelPredictions], dict[str, Refit], list[Finding]]:
        """The predictions on the main splits, the refits, and what was noticed."""
        plan = self.job.plan
        split_sets = zip(*(collector.predictions() for collector in self.collectors.values()), strict=True)
        main, *others = (dict(zip(self.collectors, part, strict=True)) for part in split_sets)
        refits = {
            name: replace(plan.refits[name], by_model=part) for name, part in zip(plan.refits, others, strict=True)
        }
        halves = {model: collector.predictions()[0] for model, collector in self._halves.items()}
        if poorer := [model for model, own in halves.items() if _lacks_scores(own, main[model])]:
            self._drop_halves(f"{poorer[0]!r} gave another kind of class scores on a half")
        elif halves and plan.halves is not None:
            refits[HALVES] = replace(plan.halves, by_model=halves)
        noticed = [finding for collector in self.collectors.values() for finding in collector.findings()]
        failed = [model_failed(model, self.failures[model]) for model in self.job.learners if model in self.failures]
        return main, refits, failed + noticed + self._findings

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """Give up on what failed, if the run can go on without it. The fits that were made so far are kept."""
        try:
            yield
        except NoHalvesError as reason:
            self._drop_halves(str(reason))
        except FitError as error:
            if not self._record:
                raise
            for model in error.models:
                self.failures[model] = error.reason
                del self.collectors[model]
                self._halves.pop(model, None)
            if not self.collectors:
                reasons = " ".join(f"{model!r} {reason}." for model, reason in self.failures.items())
                message = f"Every model failed. {reasons} Change the models or the data."
                raise EvalstatsError(message, code="fit_failed") from None

    def _drop_halves(self, reason: str) -> None:
        self._halves = {}
        self._findings.append(halves_missing(reason))

    def _missing(self, model: str) -> list[int]:
        return self.collectors[model].missing + (self._halves[model].missing if self._halves else [])

    def _add(self, fit: Fit) -> None:
        collectors = self._halves if self.job.plan.is_half(fit.number) else self.collectors
        collectors[fit.model].add(fit)

    def _fit_now(self, model: str, number: int) -> Fit:
        (fit,) = self.job.run((number, (model,)))
        self._add(fit)
        return fit

    def _load_cached(self, cache: FitCache, check: Fit) -> None:
        self._add(check)
        for fit in cache.load(check, self._missing(check.model)):
            self._add(fit)

    def _fit_missing(self, cache: FitCache | None) -> None:
        def keep(fit: Fit) -> None:
            if cache is not None:
                cache.save(fit)
            self._add(fit)

        self._fit({model: self._missing(model) for model in self.collectors}, keep, "Fitting")

    def _fit(self, wanted: Mapping[str, Sequence[int]], receive: Callable[[Fit], None], title: str) -> None:
        watched = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
        bar = tqdm(
            desc=title,
            total=sum(map(len, wanted.values())),
            unit="fit",
            disable=not (watched if self.progress is None else self.progress),
            delay=0 if self.progress else SLOW_SECONDS,
            smoothing=0,  # fits differ in length, so the time left comes from the average of all so far
            leave=False,
        )
        with bar, closing(run_fits(self.job, wanted, self.n_jobs, self.shortcuts)) as fits:
            for fit in fits:
                receive(fit)
                bar.update()


def _lacks_scores(half: ModelPredictions, main: ModelPredictions) -> bool:
    """Whether some metric could be computed on the main splits and not on the halves."""
    return (main.scores is not None and half.scores is None) or (main.probabilities and not half.probabilities)


class FitCollector:
    """For the fits on some consecutive sets of splits, the first of which has the number `first`."""

    def __init__(
        self, job: Job, model: str, metrics: Sequence[Metric], split_sets: list[Splits], first: int = 0
    ) -> None:
        self.model, self._metrics, self._split_sets, self._first = model, metrics, split_sets, first
        self._learner = job.learners[model]
        sets = job.data.target.sets
        self._classes = sets.known if sets else len(job.data.target.classes)
        self._sets: dict[int, Sparse] = {}  # multi-label data: by fit, in place of the labels
        sizes = [np.diff(splits.test_edges) for splits in split_sets]
        self._edges = np.append(0, np.concatenate(sizes).cumsum())
        self._labels = np.empty(self._edges[-1], dtype=job.data.target.codes.dtype)
        self._scores: FloatArray | None = None
        self._decision_values: FloatArray | None = None
        self._problems: set[str] = set()  # what predict_proba gave in place of probabilities
        self._kinds: set[tuple[bool, bool]] = set()  # whether a fit gave scores, and whether probabilities
        self._seconds = np.full(len(self._edges) - 1, np.nan)
        self._warned: Counter[str] = Counter()
        self._first_warnings: dict[str, tuple[int, str]] = {}
        self._shortcut: str | None = None
        self._choices: dict[int, Mapping[str, str]] = {}

    @property
    def missing(self) -> list[int]:
        return (self._first + np.flatnonzero(np.isnan(self._seconds))).tolist()

    def add(self, fit: Fit) -> None:
        position = fit.number - self._first
        if fit.output.sets is not None:
            self._sets[position] = fit.output.sets
        self._store(slice(self._edges[position], self._edges[position + 1]), fit.output)
        self._seconds[position] = fit.seconds
        if fit.choices:
            self._choices[position] = fit.choices
        for kind, message in fit.warnings.items():
            self._warned[kind] += 1
            warning = fit.number, message
            self._first_warnings[kind] = min(warning, self._first_warnings.get(kind, warning))

    def add_left_out(self, output: ModelPredictions, reliable: BoolArray, shortcut: str) -> None:
        """Store a closed form's predictions for the `reliable` rows. Their fit time is the median of the real fits."""
        rows = np.flatnonzero(reliable & np.isnan(self._seconds[: len(reliable)]))
        self._store(rows, output.take(rows))
        self._seconds[rows] = np.nanmedian(self._seconds)
        self._shortcut = shortcut

    def _store(self, places: Selection, output: ModelPredictions) -> None:
        if output.labels is not None:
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
        wrong_sums = sums[np.abs(sums - 1) > min(ROUNDING_PER_CLASS * self._classes, MAX_ROUNDING) + ROUNDING]
        if low < -ROUNDING or high > 1 + ROUNDING:
            self._problems.add("numbers outside 0 to 1")
            example = f"{low if low < -ROUNDING else high:.6g}"
        elif len(wrong_sums) and not self._sets:
            self._problems.add("rows that do not sum to 1")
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
        labels = None if self._sets else self._labels
        sets = stacked([self._sets[fit] for fit in sorted(self._sets)]) if self._sets else None
        if self._scores is None:
            return ModelPredictions(labels, sets=sets)
        decision_values = self._decision_values
        if decision_values is not None:
            # A search may pick a model with a decision function in some fits only. The others rank by probability.
            missing = np.isnan(decision_values)
            second = self._scores[missing, 1].astype(float)
            decision_values[missing] = second if self._problems else logit(second.clip(0, 1)).clip(-1e3, 1e3)
        probabilities = self._kinds == {(True, True)} and not self._problems
        return ModelPredictions(labels, self._scores, probabilities, decision_values, sets=sets)

    def predictions(self) -> list[ModelPredictions]:
        """For each set of splits."""
        ends = np.cumsum([0, *(len(splits.test_rows) for splits in self._split_sets)])
        joined = self._joined()
        return [joined.take(slice(start, end)) for start, end in pairwise(ends)]

    def fitting(self) -> ModelFitting:
        description, iterations = self._learner.description, len(self._split_sets[0])
        choices = tuple(self._choices.get(each, {}) for each in range(iterations)) if self._choices else ()
        return ModelFitting(self._seconds[:iterations], description, self._shortcut, description, choices)

    def findings(self) -> list[Finding]:
        model, fits, findings = self.model, len(self._seconds), []
        for kind, (_, message) in sorted(self._first_warnings.items()):
            if kind == DuplicatesSeparatedWarning.__name__:
                statement, _, remedy = message.partition("\n")
                text, about = f"In {model!r}, the {statement}", {"model": model}
                findings.append(Finding("copies_in_inner_splits", text, about, remedy=remedy, level="assumption"))
                continue
            warned, summary = self._warned[kind], _first_paragraph(message)
            text = f"{model!r} gave a warning in {warned:,} of {counted(fits, 'fit')}: {kind}: {summary}."
            values = {"model": model, "category": kind, "message": summary, "warned": warned, "fits": fits}
            findings.append(Finding("fit_warning", text, values))
        if len(self._kinds) > 1:
            text = f"{model!r} gave different kinds of class scores in different fits, so none are kept."
            findings.append(Finding("mixed_class_scores", text, {"model": model}))
        elif self._problems:
            problems = " and ".join(sorted(self._problems))
            text = f"The predict_proba of {model!r} gave {problems}. They serve only to rank the rows."
            findings.append(Finding("not_probabilities", text, {"model": model}))
        return findings


def _first_paragraph(message: str) -> str:
    return shorten(message.strip().partition("\n\n")[0], 200, placeholder=" [...]").rstrip(".:")
