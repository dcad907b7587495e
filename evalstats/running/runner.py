"""Get every fit from its cheapest source: a closed form, the cache, or a real fit."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from tqdm import tqdm

from evalstats.running.cache import CacheFolder, FitCache, witness_number
from evalstats.running.collector import FitCollector
from evalstats.running.exact.shortcut import fill_left_out
from evalstats.running.fitting import Fit, Job
from evalstats.running.scheduling import run_fits

SLOW_SECONDS = 2  # after which progress shows by itself


@dataclass(frozen=True, eq=False)
class FitRunner:
    job: Job
    collectors: Mapping[str, FitCollector]
    n_jobs: int | None
    shortcuts: bool
    progress: bool | None
    caches: dict[str, FitCache] = field(default_factory=dict)

    def finish(self, cache: CacheFolder | None, data_fingerprint: str) -> None:
        if self.shortcuts:
            for collector in self.collectors.values():
                fill_left_out(self.job, collector)
        if cache is not None:
            witnesses = dict.fromkeys(self.collectors, (witness_number(self.job),))
            self._fit(witnesses, lambda fit: self._open_cache(cache, data_fingerprint, fit), "Checking the cache")
        self._fit({model: collector.missing for model, collector in self.collectors.items()}, self._keep, "Fitting")

    def _open_cache(self, cache: CacheFolder, data_fingerprint: str, witness: Fit) -> None:
        fit_cache = self.caches[witness.model] = FitCache(cache, self.job, data_fingerprint, witness)
        collector = self.collectors[witness.model]
        collector.add(witness)
        for number in collector.missing:
            if fit := fit_cache.load(number):
                collector.add(fit)

    def _keep(self, fit: Fit) -> None:
        if self.caches:
            self.caches[fit.model].save(fit)
        self.collectors[fit.model].add(fit)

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
