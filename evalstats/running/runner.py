"""Get every fit from its cheapest source: a closed form, the cache, or a real fit."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from tqdm import tqdm

from evalstats.core.findings import Finding
from evalstats.core.fitting import HALVES, Refit, halves_missing
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import ModelPredictions
from evalstats.running.cache import CacheFolder, FitCache, witness_number
from evalstats.running.collector import FitCollector
from evalstats.running.exact.shortcut import fill_left_out
from evalstats.running.fitting import Fit, Job
from evalstats.running.halves import NoHalvesError
from evalstats.running.scheduling import run_fits

SLOW_SECONDS = 2  # after which progress shows by itself


class FitRunner:
    def __init__(
        self, job: Job, metrics: Sequence[Metric], n_jobs: int | None, shortcuts: bool, progress: bool | None
    ) -> None:
        self.job, self.n_jobs, self.shortcuts, self.progress = job, n_jobs, shortcuts, progress
        plan = job.plan
        self.collectors = {model: FitCollector(job, model, metrics, plan.needed_splits) for model in job.learners}
        # The halves are gathered apart, so that nothing that happens on them touches the scores or the warnings.
        self._halves: dict[str, FitCollector] = {}
        if plan.halves is not None:
            parts = [plan.halves.splits]
            self._halves = {model: FitCollector(job, model, (), parts, plan.needed_fits) for model in job.learners}
        self._caches: dict[str, FitCache] = {}
        self._findings: list[Finding] = []

    def finish(self, cache: CacheFolder | None) -> None:
        if self.shortcuts:
            for collector in self.collectors.values():
                fill_left_out(self.job, collector)
        if cache is not None:
            witnesses = dict.fromkeys(self.collectors, (witness_number(self.job),))
            self._fit(witnesses, lambda fit: self._open_cache(cache, fit), "Checking the cache")
        try:
            self._fit_missing()
        except NoHalvesError as reason:
            self._drop_halves(str(reason))
            self._fit_missing()

    def results(self) -> tuple[dict[str, ModelPredictions], dict[str, Refit], list[Finding]]:
        """The predictions on the main splits, the refits, and what was noticed."""
        plan = self.job.plan
        parts = zip(*(collector.predictions() for collector in self.collectors.values()), strict=True)
        main, *others = (dict(zip(self.collectors, part, strict=True)) for part in parts)
        refits = {
            name: replace(plan.refits[name], by_model=part) for name, part in zip(plan.refits, others, strict=True)
        }
        halves = {model: collector.predictions()[0] for model, collector in self._halves.items()}
        if poorer := [model for model, own in halves.items() if _lacks_scores(own, main[model])]:
            self._drop_halves(f"{poorer[0]!r} gave another kind of class scores on a half")
        elif halves and plan.halves is not None:
            refits[HALVES] = replace(plan.halves, by_model=halves)
        noticed = [finding for collector in self.collectors.values() for finding in collector.findings()]
        return main, refits, noticed + self._findings

    def _drop_halves(self, reason: str) -> None:
        self._halves = {}
        self._findings.append(halves_missing(reason))

    def _missing(self, model: str) -> list[int]:
        return self.collectors[model].missing + (self._halves[model].missing if self._halves else [])

    def _add(self, fit: Fit) -> None:
        collectors = self._halves if self.job.plan.is_half(fit.number) else self.collectors
        collectors[fit.model].add(fit)

    def _open_cache(self, cache: CacheFolder, witness: Fit) -> None:
        fit_cache = self._caches[witness.model] = FitCache(cache, self.job, witness)
        self._add(witness)
        for number in self._missing(witness.model):
            if fit := fit_cache.load(number):
                self._add(fit)

    def _fit_missing(self) -> None:
        self._fit({model: self._missing(model) for model in self.collectors}, self._keep, "Fitting")

    def _keep(self, fit: Fit) -> None:
        if self._caches:
            self._caches[fit.model].save(fit)
        self._add(fit)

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
