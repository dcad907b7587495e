"""Fit some models on one split. This is all that runs in a worker."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context, get_config

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.outcomes import ModelPredictions
from evalstats.running.data import Data
from evalstats.running.isolation import collecting_warnings, controlled, one_openmp_thread
from evalstats.running.learners import Learner
from evalstats.running.pipeline import Step
from evalstats.running.predicting import Vocabulary, ask
from evalstats.running.strategies import Plan

Task = tuple[int, tuple[str, ...]]  # a fit's number in the plan, and models that share their first step


@dataclass(frozen=True, eq=False)
class Fit:
    model: str
    number: int
    output: ModelPredictions
    seconds: float
    warnings: Mapping[str, str]  # the first message of each kind


@dataclass(frozen=True, eq=False)
class Job:
    data: Data
    plan: Plan
    learners: Mapping[str, Learner]
    seed: int
    config: Mapping[str, Any] = field(default_factory=get_config)  # scikit-learn's, which workers do not inherit

    def run(self, task: Task) -> list[Fit]:
        number, names = task
        with controlled(), config_context(**self.config):
            return list(_Fold(self, number, [self.learners[name] for name in names]).fits())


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
    chance: Any = None  # the state of numpy's global generator
    warnings: dict[str, str] = field(default_factory=dict)

    @property
    def step(self) -> Step:
        return self.learners[0].steps[self.depth]

    @property
    def finite(self) -> bool:
        """Whether all features are finite, even in single precision. scikit-learn's own check costs far more."""
        return all(
            type(part) is np.ndarray
            and part.dtype.kind == "f"
            and part.size
            and -1e38 < part.min() <= part.max() < 1e38
            for part in (self.train, self.test)
        )


class _Fold:
    def __init__(self, job: Job, number: int, learners: Sequence[Learner]) -> None:
        self.job, self.number = job, number
        splits, position = job.plan.locate(number)
        self.train, self.test = splits[position]
        data, first = job.data, learners[0]
        self.vocabulary = Vocabulary(data.target.classes, data.target.codes[self.train], first.encoded)
        self.series = None if first.encoded else data.series
        columns: IntArray | None = self.train if first.pairwise else None
        self.waiting = [_Stage(learners, data.take(self.train, columns), data.take(self.test, columns))]

    def fits(self) -> Iterator[Fit]:
        while self.waiting:
            stage = self.waiting.pop()
            if stage.depth + 1 < len(stage.learners[0].steps):
                self._transform(stage)
            else:
                yield self._classify(stage)

    def _transform(self, stage: _Stage) -> None:
        with self._running(stage):
            transformer, train, y = stage.step.unfitted(), self._input(stage, stage.train), self._y(stage.step)
            start = perf_counter()
            if hasattr(transformer, "fit_transform"):
                stage.train = transformer.fit_transform(train, y)
            else:
                stage.train = transformer.fit(train, y).transform(train)
            stage.seconds += perf_counter() - start
            del train
            stage.test = transformer.transform(self._input(stage, stage.test))
        kind, key, *position = np.random.get_state()  # noqa: NPY002
        stage.chance = kind, np.asarray(key).tolist(), *position  # a list is restored faster
        for learners in reversed(branches(stage.learners, stage.depth + 1)):
            self.waiting.append(replace(stage, learners=learners, depth=stage.depth + 1, warnings={**stage.warnings}))

    def _classify(self, stage: _Stage) -> Fit:
        learner, step, groups = stage.learners[0], stage.step, self.job.data.groups
        arguments = {} if groups is None else dict.fromkeys(learner.group_arguments, groups[self.train])
        with self._running(stage):
            model, train, y = step.unfitted(), self._input(stage, stage.train), self._y(step)
            start = perf_counter()
            model.fit(train, y, **arguments)
            seconds = stage.seconds + perf_counter() - start
            output = ask(model, step.stock, lambda: _protected(stage.test, step), self.test, self.vocabulary)
        return Fit(learner.name, self.number, output, seconds, stage.warnings)

    def _input(self, stage: _Stage, features: Any) -> Any:
        return _protected(features, stage.step) if self.waiting else features

    def _y(self, step: Step) -> Any:
        """scikit-learn's own steps are quickest on an array; other code may count on the Series that it was given."""
        if step.stock:
            return self.vocabulary.train_labels
        return self.vocabulary.train_labels.copy() if self.series is None else self.series.take(self.train)

    @contextmanager
    def _running(self, stage: _Stage) -> Iterator[None]:
        step = stage.step
        with ExitStack() as stack:
            stack.enter_context(collecting_warnings(stage.warnings))
            if step.one_thread:
                stack.enter_context(one_openmp_thread())
            if step.validated:
                stack.enter_context(config_context(skip_parameter_validation=True, assume_finite=stage.finite or None))
            # Some steps have no random_state and draw from numpy's global generator. Each goes on from the last.
            if stage.chance is None:
                np.random.seed([self.job.seed, self.number])  # noqa: NPY002
            else:
                np.random.set_state(stage.chance)  # noqa: NPY002
            try:
                yield
            except Exception as error:
                raise self._failure(stage, error) from error
        step.validated = step.stock

    def _failure(self, stage: _Stage, error: Exception) -> EvalstatsError:
        names = listing(repr(learner.name) for learner in stage.learners)
        cause = str(error) if isinstance(error, EvalstatsError) else f"{type(error).__name__}: {error}"
        remedy = "Change the model or the data, or leave the model out."
        if len(self.vocabulary.labels) == 1:
            only = self.job.data.target.classes.tolist()[self.job.data.target.codes[self.train[0]]]
            remedy = f"Its training rows hold a single class, {only!r}. Add rows of the others, or split differently."
        lines = cause.strip().splitlines() or [""]
        # A search's error quotes the tracebacks of its own fits, which end in the cause.
        summary = (f"{lines[0]} {lines[-1]}" if "Traceback" in cause else lines[0]).rstrip(".:")
        return EvalstatsError(f"{names} failed in {self.job.plan.name(self.number)}: {summary}. {remedy}")


def _protected(features: Any, step: Step) -> Any:
    """A copy, unless the step is known to leave them alone. Even stock steps reorder a sparse matrix's entries."""
    return features if step.stock and not issparse(features) else deepcopy(features)
