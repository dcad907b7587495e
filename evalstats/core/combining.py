"""Joining runs that were fitted apart, so that a new model needs no refit of the others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError
from evalstats.core.run import Fits, Run
from evalstats.core.source import Source


def combine(runs: Sequence[Run]) -> Run:
    """One run with the models of all. They must share their data and their splits."""
    first = runs[0]
    fits: dict[str, Fits] = {}
    for number, run in enumerate(runs):
        _check_paired(first, run, f"{_name(first, 0)} and {_name(run, number)}")
        for model, new in run.fits.items():
            old = fits.setdefault(model, new).output
            if not all(map(np.array_equal, (old.labels, old.scores), (new.output.labels, new.output.scores))):  # type: ignore[arg-type]
                raise EvalstatsError(
                    f"Two runs hold a model named {model!r}, with different predictions. "
                    "Give each model its own name when you run it."
                )
    metrics = {metric.name: metric for run in runs for metric in run.metrics}
    # A custom metric serves all models if some run has its function, or if every run has its values.
    metrics |= {metric.name: metric for run in runs for metric in run.metrics if metric.function is not None}
    stored = {
        # Resamples that were drawn for separate runs do not pair.
        name: {model: replace(each, resamples=None) for run in runs for model, each in run.stored[name].items()}
        for name, metric in metrics.items()
        if metric.function is None and all(name in run.stored for run in runs)
    }
    paths = tuple(path for run in runs for path in run.source.paths)
    return replace(
        first,
        target=next((run.target for run in runs if run.target.positive is not None), first.target),
        fits=fits,
        metrics=tuple(metrics.values()),
        versions=_versions(runs),
        findings=tuple(dict.fromkeys(finding for run in runs for finding in run.findings)),
        source=Source(f"{len(runs)} runs on the same data and splits", paths),
        stored=stored,
    )


def _check_paired(first: Run, other: Run, names: str) -> None:
    if first.data_fingerprint != other.data_fingerprint:
        raise EvalstatsError(
            f"{names} were run on different data (fingerprints {first.data_fingerprint} and "
            f"{other.data_fingerprint}), so they cannot be paired. Run them on the same rows and columns, "
            "or use rank to compare models over several data sets."
        )
    if _split_fingerprints(first) != _split_fingerprints(other):
        raise EvalstatsError(
            f"{names} have different splits ({first.design}, seed {first.seed}; {other.design}, seed {other.seed}), "
            "so they cannot be paired. Run them with the same strategy and random_state= (--seed)."
        )
    if len({first.target.positive, other.target.positive} - {None}) > 1:
        raise EvalstatsError(f"{names} name different positive classes. Run them with the same positive= (--positive).")


def _split_fingerprints(run: Run) -> list[str]:
    return [splits.fingerprint for splits in (run.splits, run.extra_splits) if splits is not None]


def _name(run: Run, number: int) -> str:
    return run.source.paths[0].name if run.source.paths else f"run {number + 1}"


def _versions(runs: Sequence[Run]) -> dict[str, str]:
    libraries = dict.fromkeys(library for run in runs for library in run.versions)
    return {
        library: " and ".join(dict.fromkeys(run.versions[library] for run in runs if library in run.versions))
        for library in libraries
    }
