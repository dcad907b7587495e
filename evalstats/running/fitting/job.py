"""Fit some models on one split. This is all that runs in a worker."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from textwrap import shorten
from time import perf_counter
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context, get_config
from sklearn.utils import _safe_indexing

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.redaction import redact
from evalstats.running.data import Data, is_finite
from evalstats.running.estimators.description import choices_of, redacted_error
from evalstats.running.estimators.inner_splits import DuplicatesSeparatedWarning, bind_splitters, check_duplicates
from evalstats.running.estimators.learner import Learner
from evalstats.running.estimators.steps import Step, for_training, state_of
from evalstats.running.fitting.isolation import (
    collecting_warnings,
    generator_states,
    holding_generators,
    isolated,
    one_openmp_thread,
    seed_generators,
    set_generators,
)
from evalstats.running.fitting.predicting import predict
from evalstats.running.label_sets import predict_label_sets
from evalstats.running.planning.split_plan import NoHalvesError, SplitPlan

Task = tuple[int, tuple[str, ...]]  # a fit's number in the plan, and models that share their first step


@dataclass(frozen=True, eq=False)
class Fit:
    model: str
    number: int
    output: ModelPredictions
    seconds: float
    warnings: Mapping[str, str]  # the first message of each kind
    choices: Mapping[str, str]  # of a search


class FitError(EvalstatsError):
    """Some models, which shared a step, failed on a split."""

    models: Sequence[str]
    reason: str  # a clause, without the models' text


@dataclass(frozen=True, eq=False)
class Job:
    data: Data
    plan: SplitPlan
    learners: Mapping[str, Learner]
    seed: int
    config: Mapping[str, Any] = field(default_factory=get_config)  # scikit-learn's, which workers do not inherit

    def run(self, task: Task) -> list[Fit]:
        number, names = task
        learners = [self.learners[name] for name in names]
        thread_safe = all(learner.thread_safe for learner in learners)
        with isolated(), holding_generators(wait=not thread_safe) as seeded, config_context(**self.config):
            return list(_Fold(self, number, seeded).fits(learners))


def branches(learners: Iterable[Learner], depth: int) -> list[list[Learner]]:
    """The learners in sets that share the step at this depth."""
    found: dict[object, list[Learner]] = {}
    for learner in learners:
        found.setdefault(learner.branch(depth), []).append(learner)
    return list(found.values())


@dataclass
class _Stage:
    """Learners that have shared `depth` steps, and what those steps made and cost."""

    learners: Sequence[Learner]
    train: Any
    test: Any
    depth: int = 0
    seconds: float = 0
    generators: Any = None  # the states in which those steps left the global generators
    warnings: dict[str, str] = field(default_factory=dict)

    @property
    def step(self) -> Step:
        return self.learners[0].steps[self.depth]


class _Fold:
    """The fits on one split. Unless `seeded`, the global generators belong to another thread."""

    def __init__(self, job: Job, number: int, seeded: bool) -> None:
        self.job, self.number, self.seeded = job, number, seeded
        splits, position = job.plan.locate(number)
        self.train, self.test = splits[position]
        classes, codes = job.data.target.classes, job.data.target.codes[self.train]
        if job.data.target.sets:
            self.labels, self.trained_classes = _safe_indexing(job.data.label_matrix, self.train), classes
        else:
            self.labels, self.trained_classes = classes[codes], classes[np.flatnonzero(np.bincount(codes))]
        self.waiting: list[_Stage] = []

    def fits(self, learners: Sequence[Learner]) -> Iterator[Fit]:
        for learner in learners:
            if learner.whole.may_split:
                check_duplicates(learner.name, learner.model, self.train)
        self.waiting.append(self._first_stage(learners))
        while self.waiting:
            stage = self.waiting.pop()
            if stage.depth + 1 == len(stage.learners[0].steps):
                yield self._classify(stage)
            elif self._transform(stage):
                for sharing in reversed(branches(stage.learners, stage.depth + 1)):
                    self.waiting.append(
                        replace(stage, learners=sharing, depth=stage.depth + 1, warnings={**stage.warnings})
                    )
            else:
                for learner in stage.learners:
                    yield self._classify(self._first_stage([replace(learner, steps=(learner.whole,))]))

    def _first_stage(self, learners: Sequence[Learner]) -> _Stage:
        columns = self.train if learners[0].pairwise else None
        return _Stage(learners, self.job.data.take(self.train, columns), self.job.data.take(self.test, columns))

    def _transform(self, stage: _Stage) -> bool:
        """Fit and apply the step. False if it was random on the test rows: then only the whole pipeline is exact."""
        step = stage.step
        with self._running(stage):
            transformer, train, y = self._unfitted(step), self._input(stage, stage.train), self._y(step)
            start = perf_counter()
            if hasattr(transformer, "fit_transform"):
                stage.train = transformer.fit_transform(train, y)
            else:
                stage.train = transformer.fit(train, y).transform(train)
            stage.seconds += perf_counter() - start
            del train
            stage.generators = generator_states()
            state = state_of(transformer) if step.may_be_random else None
            stage.test = transformer.transform(self._input(stage, stage.test))
        if not step.may_be_random:
            return True
        return state is not None and state == state_of(transformer) and stage.generators == generator_states()

    def _classify(self, stage: _Stage) -> Fit:
        learner, step, data = stage.learners[0], stage.step, self.job.data
        arguments = {} if data.groups is None else dict.fromkeys(learner.group_arguments, data.groups[self.train])
        with self._running(stage):
            arguments |= for_training(step.arguments, self.train, data.rows)
            model, train, y = self._unfitted(step), self._input(stage, stage.train), self._y(step)
            start = perf_counter()
            model.fit(train, y, **arguments)
            seconds = stage.seconds + perf_counter() - start
            test = partial(_protected, stage.test, step)
            if data.target.sets:
                output = predict_label_sets(model, test, self.test, data.target.sets.known)
            else:
                output = predict(model, step.pure_sklearn, test, self.test, data.target.classes, self.trained_classes)
        warnings = {
            kind: message if kind == DuplicatesSeparatedWarning.__name__ else redact(message, learner.private_texts)
            for kind, message in stage.warnings.items()
        }
        choices = choices_of(model) if step.may_split or not step.pure_sklearn else {}
        return Fit(learner.name, self.number, output, seconds, warnings, choices)

    def _finite(self, stage: _Stage) -> bool:
        return self.job.data.finite if stage.depth == 0 else is_finite(stage.train) and is_finite(stage.test)

    def _unfitted(self, step: Step) -> Any:
        estimator = step.unfitted()
        if step.may_split:
            bind_splitters(estimator, self.train, self.job.data.groups, self.job.data.duplicates)
        return estimator

    def _input(self, stage: _Stage, features: Any) -> Any:
        return _protected(features, stage.step) if self.waiting else features

    def _y(self, step: Step) -> Any:
        """scikit-learn's own steps are quickest on an array; other code may count on the Series that it was given."""
        if self.job.data.target.sets:
            return self.labels.copy()
        if step.object_labels and self.labels.dtype.kind == "U":
            return self.labels.astype(object)
        if step.pure_sklearn:
            return self.labels
        series = self.job.data.series
        return self.labels.copy() if series is None else series.take(self.train)

    @contextmanager
    def _running(self, stage: _Stage) -> Iterator[None]:
        step = stage.step
        with ExitStack() as stack:
            stack.enter_context(collecting_warnings(stage.warnings))
            if step.one_thread:
                stack.enter_context(one_openmp_thread())
            if step.validated:
                finite = self._finite(stage) and not step.arguments
                stack.enter_context(config_context(skip_parameter_validation=True, assume_finite=finite or None))
            if stage.learners[0].routed:
                stack.enter_context(config_context(enable_metadata_routing=True))
            # Some steps have no random_state and draw from a global generator. Each goes on from the last.
            if self.seeded and stage.generators is None:
                seed_generators(self.job.seed, self.number)
            elif self.seeded:
                set_generators(stage.generators)
            try:
                yield
            except Exception as error:
                if isinstance(error, EvalstatsError):
                    raise self._failure(stage, str(error)) from error
                message, cause = redacted_error(
                    error, *(each.model for each in stage.learners), *step.arguments.values()
                )
                raise self._failure(stage, message) from cause
        step.validated = step.pure_sklearn

    def _failure(self, stage: _Stage, cause: str) -> EvalstatsError:
        names = listing(repr(learner.name) for learner in stage.learners)
        remedy = "Change the model or the data, or let the others finish with on_error='record' (--on-error record)."
        if len(self.trained_classes) == 1:
            only = self.trained_classes.tolist()[0]
            remedy = f"Its training rows hold a single class, {only!r}. Add rows of the others, or split differently."
        lines = cause.strip().splitlines() or [""]
        # A search's error quotes the tracebacks of its own fits, which end in the cause.
        summary = (f"{lines[0]} {lines[-1]}" if "Traceback" in cause else lines[0]).rstrip(".:")
        if self.job.plan.is_half(self.number):
            return NoHalvesError(f"{names} failed on a half ({summary})")
        where = f"failed in {self.job.plan.name(self.number)}"
        error = FitError(f"{names} {where}: {summary}. {remedy}", code="fit_failed")
        error.models = [learner.name for learner in stage.learners]
        # This is saved, so even a message of our own must not quote the models' text.
        summary = redact(summary, (text for learner in stage.learners for text in learner.private_texts))
        error.reason = f"{where}: {shorten(summary, 200, placeholder=' [...]')}"
        return error


def _protected(features: Any, step: Step) -> Any:
    """A copy, unless the step is known to leave them alone. Even scikit-learn reorders a sparse matrix's entries."""
    return features if step.pure_sklearn and not issparse(features) else deepcopy(features)
