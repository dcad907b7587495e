"""Several data sets' results, brought to one table of means."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.combining import are_runs, combine, fitting_of
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source
from evalstats.inference.evidence import Evidence
from evalstats.inference.inputs import Results, as_results, with_shared_items
from evalstats.inference.methods.dataset_mean import DatasetMean
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.select import select

Runs = Mapping[str, Predictions] | Sequence[Predictions]


@dataclass(frozen=True, eq=False)
class Collection:
    means: pd.DataFrame  # a row per shared data set, a column per model
    spread: pd.DataFrame  # the same, with the standard deviation over folds or seeds
    runs: FloatArray  # by model, seed and data set; NaN for a seed that one lacks, and the mean where there are none
    left_out: Mapping[str, list[str]]  # data sets that are not shared, and the models that lack each
    metric: Metric
    by_dataset: Mapping[str, Evidence]  # on each shared data set, even one with too little for a test
    whole: Predictions | None  # where they came in one table, whose groups and times may span them
    source: Source
    findings: tuple[Finding, ...]

    @property
    def results(self) -> dict[str, Results]:
        return {name: each.results for name, each in self.by_dataset.items()}

    @property
    def designs(self) -> list[str]:
        return list(dict.fromkeys(str(each.design) for each in self.results.values() if each.design.kind != "unknown"))

    @cached_property
    def methods(self) -> dict[str, Method]:
        """The default test of each data set that has one."""
        methods = {}
        for name, evidence in self.by_dataset.items():
            with suppress(EvalstatsError):  # one score, no design, or too few rows
                evidence.check_testable()
                methods[name] = select(evidence)
        return methods

    @cached_property
    def mean_test(self) -> DatasetMean | None:
        """The test of the mean over the data sets, where all have rows and a test of their own."""
        if len(self.methods) < len(self.by_dataset) or not all(each.predictions for each in self.by_dataset.values()):
            return None
        return self._mean_of_testable

    @cached_property
    def _mean_of_testable(self) -> DatasetMean:
        tested = {name: method.evidence for name, method in self.methods.items()}
        whole = self.whole.of_datasets(list(tested)) if self.whole and self.left_out else self.whole
        return DatasetMean(
            Evidence.over(whole or next(iter(tested.values())).results, self.metric, tested), self.methods
        )

    @property
    def shares_rows(self) -> bool:
        """Whether some items or groups occur in several data sets."""
        return self._correlated is not None

    def covariance(self, a: str, b: str) -> float:
        """Between two data sets' differences a − b, on average, from the rows that they share."""
        if self._correlated is None:
            return 0.0
        datasets = len(self._correlated.by_dataset)
        return self._correlated.covariance(a, b) * datasets / (datasets - 1)

    @cached_property
    def _correlated(self) -> DatasetMean | None:
        """The test of the mean over the data sets that can be tested, if they share rows."""
        keys = [each.per_row.keys for each in self.results.values() if each.per_row is not None]
        if all(each.item is None and each.group is None for each in keys) or len(self.methods) < 2:
            return None
        return self._mean_of_testable if self._mean_of_testable.clusters else None

    @cached_property
    def facts(self) -> pd.DataFrame:
        """What is known of each data set."""
        table = pd.DataFrame([_facts(each) for each in self.by_dataset.values()], self.means.index)
        return table.astype(dict.fromkeys(["rows", "classes", "features", "seeds"], "Int64"))


def collect(results: Results | Runs, metric: str | Metric | None) -> Collection:
    by_dataset: Mapping[str, Results]
    if isinstance(results, Results):
        results = as_results(results)
        found, source, findings = results.find_metric(metric), results.source, results.findings
        by_dataset, whole = results.by_dataset(found), results.per_row
    else:
        named = _runs_by_name(results)
        by_dataset, whole = dict(zip(named, with_shared_items(list(named.values())), strict=True)), None
        found = _shared_metric(by_dataset, metric)
        source = Source("runs", tuple(path for run in by_dataset.values() for path in run.source.paths))
        findings = tuple(
            replace(finding, statement=f"{name}: {finding.statement}", values={**finding.values, "dataset": name})
            for name, run in by_dataset.items()
            for finding in run.findings
        )
    names = sorted(by_dataset, key=lambda name: str(name).casefold())
    # Each saved run has its own copy of a custom metric.
    evidence = {name: Evidence.of(by_dataset[name], by_dataset[name].find_metric(metric)) for name in names}
    models = list(dict.fromkeys(model for each in by_dataset.values() for model in each.models))
    moments = np.array([[_moments(evidence[name].all_values.get(model)) for model in models] for name in names])
    means, spread = (pd.DataFrame(moments[..., part], pd.Index(names, name="dataset"), models) for part in (0, 1))
    lacking = means.isna()
    left_out = {name: list(means.columns[gaps]) for name, gaps in lacking[lacking.any(axis=1)].iterrows()}
    means = means.dropna()
    if len(means) < 2:
        raise EvalstatsError(
            f"Ranking needs at least 2 data sets that all models share, and these results have {len(means)}. "
            "Add a dataset column or more runs, or use compare for one data set.",
            code="too_few_datasets",
            offers=[{"command": "compare"}] if len(names) == 1 else [],
        )
    if len(means.columns) < 2:
        raise EvalstatsError(
            f"Ranking needs at least 2 models, and there is only {means.columns[0]!r}. Add another.",
            code="too_few_models",
        )
    shared = {name: evidence[name] for name in means.index}
    runs = means.to_numpy().T[:, None]
    if all(each.design.over_seeds for each in shared.values()):
        by_seed = pd.concat(
            {name: each.results.labelled(found, each.all_values) for name, each in shared.items()}, names=["dataset"]
        )
        runs = np.array([by_seed[model].unstack("dataset")[means.index].to_numpy(float) for model in models])
    return Collection(means, spread.loc[means.index], runs, left_out, found, shared, whole, source, findings)


def _moments(values: FloatArray | None) -> tuple[float, float]:
    """The mean and the standard deviation, or NaN where there are too few values."""
    defined = np.empty(0) if values is None else values[~np.isnan(values)]
    if len(defined) < 2:
        return defined[0] if len(defined) else np.nan, np.nan
    return defined.mean(), defined.std(ddof=1)


def _facts(evidence: Evidence) -> dict[str, object]:
    results, predictions, design = evidence.results, evidence.predictions, evidence.design
    return {
        "rows": None if predictions is None else len(predictions.target.codes),
        "classes": None if predictions is None else len(predictions.target.classes) or None,
        "features": results.fitting.features if results.fitting else None,
        "design": None if design.kind == "unknown" else str(design),
        "seeds": max(map(len, evidence.all_values.values())) if design.over_seeds else None,
    }


def _runs_by_name(results: Runs) -> dict[str, Predictions]:
    runs = list(results.values()) if isinstance(results, Mapping) else results
    read = isinstance(results, Mapping) and runs and all(isinstance(run, Predictions) for run in runs)
    if not (read or are_runs(runs)):
        raise EvalstatsError(
            f"A {type(results).__name__} cannot be ranked as it is. Pass a mapping of data set name to Run, "
            "a list of runs, or what a reader returns for a table with a dataset column.",
            code="wrong_kind",
        )
    if any(run.datasets for run in runs):
        raise EvalstatsError(
            "These predictions cover several data sets already. Pass them to rank as they are.", code="wrong_kind"
        )
    if any(run.design.tests_on_training_rows for run in runs):
        raise EvalstatsError(
            "Resubstitution rewards overfitting, so it cannot rank models. Use cross-validation.", code="resubstitution"
        )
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
            "Choose one with metric= (--metric).",
            code="ambiguous_metric",
            offers=[{"metric": name} for name in found],
        )
    return next(iter(found.values()))
