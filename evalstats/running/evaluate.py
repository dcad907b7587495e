"""Fit every model on every split, and keep what they predict."""

from collections.abc import Iterable, Mapping
from typing import Any

from evalstats.core.files import PathLike
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.run import Run
from evalstats.running.arguments import check_options, check_size, read_metrics
from evalstats.running.cache import check_folder
from evalstats.running.collector import FitCollector
from evalstats.running.data import Data
from evalstats.running.fitting import Job
from evalstats.running.learners import prepare
from evalstats.running.planning import make_plan, rare_class_notes
from evalstats.running.provenance import data_fingerprint, versions
from evalstats.running.runner import FitRunner
from evalstats.running.units import Units


def evaluate(
    models: Mapping[str, Any],
    X: Any,
    y: Any,
    *,
    strategy: Any = None,
    metrics: str | Metric | Iterable[str | Metric] = "error",
    positive: object = None,
    groups: Any = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
    name: str | None = None,
    cache: PathLike | None = None,
    shortcuts: bool = True,
) -> Run:
    """Fit copies of the `models` on the same splits of `X` and `y`, and keep every prediction.

    `strategy` is one of the five strategies, a scikit-learn splitter or a list of (train, test) index arrays;
    the default is `KFold(5, repeats=5)`. With `groups`, whole groups move between training and testing.
    The first of the `metrics` is the default for `compare`; `positive` names the class that a binary one is about.
    `random_state` seeds the splits and every model whose own is None, so `n_jobs` does not change the numbers.
    `cache` is a folder in which finished fits are kept. `shortcuts=False` refits every model whole on every split.
    """
    check_options(random_state, n_jobs, name, progress=progress, shortcuts=shortcuts)
    seed = int(random_state)
    folder = None if cache is None else check_folder(cache)
    data = Data.of(X, y, groups, positive)
    found = read_metrics(metrics, data.target)
    learners = prepare(models, data, found, seed, shortcuts)
    units = Units(data.target.codes, data.groups)
    plan = make_plan(strategy, (data.X, y, groups), units, seed)
    check_size(plan, data.target)

    job = Job(data, plan, {learner.name: learner for learner in learners}, seed)
    collectors = {model: FitCollector(job, model, found) for model in job.learners}
    fingerprint = data_fingerprint(data)
    FitRunner(job, collectors, n_jobs, shortcuts, progress).finish(folder, fingerprint)

    notes = [*data.notes(), *rare_class_notes(plan, data.target, units)]
    return Run(
        target=data.target,
        splits=plan.splits,
        design=plan.design,
        fits={model: collector.fits() for model, collector in collectors.items()},
        metrics=found,
        groups=data.groups,
        extra_splits=plan.extra_splits,
        name=name,
        seed=seed,
        features=data.features,
        data_fingerprint=fingerprint,
        versions=versions([learner.model for learner in learners]),
        findings=tuple(
            Finding("note", note) for note in (*notes, *(note for each in collectors.values() for note in each.notes()))
        ),
    )
