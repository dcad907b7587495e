"""Several data sets' results, brought to one table of means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalstats.core.combining import are_runs, combine, fitting_of
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.core.source import Source
from evalstats.inference.inputs import Results

Runs = Mapping[str, Predictions] | Sequence[Predictions]


@dataclass(frozen=True, eq=False)
class Collection:
    means: pd.DataFrame  # a row per shared data set, a column per model
    left_out: Mapping[str, list[str]]  # data sets that are not shared, and the models that lack each
    metric: Metric
    results: Mapping[str, Results]  # by shared data set
    source: Source
    findings: tuple[Finding, ...]

    @property
    def designs(self) -> list[str]:
        return list(dict.fromkeys(str(each.design) for each in self.results.values() if each.design.kind != "unknown"))


def collect(results: Scores | Runs, metric: str | Metric | None) -> Collection:
    by_dataset: Mapping[str, Results]
    if isinstance(results, Scores):
        found, source, findings = results.find_metric(metric), results.source, results.findings
        by_dataset = results.by_dataset(found)
    else:
        by_dataset = _runs_by_name(results)
        found = _shared_metric(by_dataset, metric)
        source = Source("runs", tuple(path for run in by_dataset.values() for path in run.source.paths))
        findings = tuple(
            replace(finding, text=f"{name}: {finding.text}", values={**finding.values, "dataset": name})
            for name, run in by_dataset.items()
            for finding in run.findings
        )
    names = sorted(by_dataset, key=lambda name: str(name).casefold())
    means = pd.DataFrame([_means(by_dataset[name], metric) for name in names], pd.Index(names, name="dataset"))
    means = means[list(dict.fromkeys(model for each in by_dataset.values() for model in each.models))]
    lacking = means.isna()
    left_out = {name: list(means.columns[gaps]) for name, gaps in lacking[lacking.any(axis=1)].iterrows()}
    means = means.dropna()
    if len(means) < 2:
        raise EvalstatsError(
            f"Ranking needs at least 2 data sets that all models share, and these results have {len(means)}. "
            "Add a dataset column or more runs, or use compare for one data set."
        )
    if len(means.columns) < 2:
        raise EvalstatsError(f"Ranking needs at least 2 models, and there is only {means.columns[0]!r}. Add another.")
    return Collection(means, left_out, found, {name: by_dataset[name] for name in means.index}, source, findings)


def _means(results: Results, metric: str | Metric | None) -> dict[str, float]:
    """NaN for a model with no value."""
    defined = {
        model: values[~np.isnan(values)] for model, values in results.values(results.find_metric(metric)).items()
    }
    return {model: values.mean() if len(values) else np.nan for model, values in defined.items()}


def _runs_by_name(results: Runs) -> dict[str, Predictions]:
    runs = list(results.values()) if isinstance(results, Mapping) else results
    if not are_runs(runs):
        raise EvalstatsError(
            f"A {type(results).__name__} cannot be ranked as it is. Pass a mapping of data set name to Run, "
            "a list of runs, or what read_scores returns."
        )
    if any(run.design.tests_on_training_rows for run in runs):
        raise EvalstatsError("Resubstitution rewards overfitting, so it cannot rank models. Use cross-validation.")
    if isinstance(results, Mapping):
        return {str(name): run for name, run in results.items()}
    by_data: dict[str, list[Predictions]] = {}
    for run in runs:
        by_data.setdefault(fitting_of(run).data_fingerprint, []).append(run)
    named: dict[str, Predictions] = {}
    for fingerprint, alike in by_data.items():
        name = alike[0].name or next((path.stem for path in alike[0].source.paths), fingerprint)
        named[f"{name} ({fingerprint[:6]})" if name in named else name] = combine(alike)
    return named


def _shared_metric(runs: Mapping[str, Results], metric: str | Metric | None) -> Metric:
    found = {each.name: each for each in (run.find_metric(metric) for run in runs.values())}
    if len(found) > 1:
        raise EvalstatsError(
            f"The runs have {counted(len(found), 'default metric')}: {listing(found)}. "
            "Choose one with metric= (--metric)."
        )
    return next(iter(found.values()))
