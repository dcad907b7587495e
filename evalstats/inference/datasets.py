"""Several data sets' results, brought to one table of means."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.core.source import Source
from evalstats.inference.evidence import Evidence
from evalstats.inference.inputs import Results, as_results, findings_by_dataset
from evalstats.inference.methods.dataset_mean import DatasetMean
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.select import allowing_for_bias, select
from evalstats.inference.separate_runs import Runs, runs_by_name, shared_metric


@dataclass(frozen=True, eq=False)
class Collection:
    means: pd.DataFrame  # a row per data set, a column per model; NaN where it failed or was not run
    spread: pd.DataFrame  # the same, with the standard deviation over folds or seeds
    failures: pd.DataFrame  # the same, with the text that stands for a failure, and otherwise None
    runs: FloatArray  # by model, seed and data set; NaN for a seed that one lacks, and the mean where there are none
    metric: Metric
    by_dataset: Mapping[str, Evidence]  # of the models that have scores there, even if too few for a test
    whole: Predictions | None  # where they came in one table, whose groups and times may span them
    source: Source
    findings: tuple[Finding, ...]
    _mean_tests: dict[tuple[str, ...], DatasetMean] = field(default_factory=dict, init=False)

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """True where a model was not run."""
        return self.means.isna() & self.failures.isna()

    @cached_property
    def ranked_on(self) -> list[str]:
        """The data sets on which every model was run."""
        return list(self.means.index[~self.gaps.any(axis=1)])

    @property
    def left_out(self) -> dict[str, list[str]]:
        """The other data sets, and the models that were not run on each."""
        gaps = self.gaps
        return {str(name): list(gaps.columns[own]) for name, own in gaps[gaps.any(axis=1)].iterrows()}

    @cached_property
    def merits(self) -> pd.DataFrame:
        """The means with higher better, −∞ for a failure, and NaN for a gap."""
        return (self.metric.sign * self.means).mask(self.failures.notna(), -np.inf)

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
    def mean_test(self) -> Method | None:
        """The test of the mean over the data sets without gaps, where all have rows and a test of their own."""
        if not all(name in self.methods and self.by_dataset[name].predictions for name in self.ranked_on):
            return None
        return allowing_for_bias(self._mean_over(self.ranked_on))

    def _mean_over(self, names: Iterable[str]) -> DatasetMean:
        if (key := tuple(names)) not in self._mean_tests:
            methods = {name: self.methods[name].plain for name in key}
            tested = {name: method.evidence for name, method in methods.items()}
            whole = self.whole.of_datasets(key) if self.whole and len(key) < len(self.whole.datasets) else self.whole
            evidence = Evidence.over(whole or tested[key[0]].results, self.metric, tested)
            self._mean_tests[key] = DatasetMean(evidence, methods)
        return self._mean_tests[key]

    @cached_property
    def shares_rows(self) -> bool:
        """Whether some items or groups occur in several of the data sets that can be tested."""
        keys = [each.per_row.keys for each in self.results.values() if each.per_row is not None]
        if all(each.item is None and each.group is None for each in keys) or len(self.methods) < 2:
            return False
        return self._mean_over(self.methods).clusters is not None

    def covariance(self, a: str, b: str) -> float:
        """Between two data sets' differences a − b, on average, from the rows that they share."""
        if not self.shares_rows:
            return 0.0
        names = [name for name, method in self.methods.items() if {a, b} <= set(method.evidence.models)]
        if len(names) < 2 or not (test := self._mean_over(names)).clusters:
            return 0.0
        return test.covariance(a, b) * len(names) / (len(names) - 1)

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
        by_dataset, whole = runs_by_name(results), None
        found = shared_metric(by_dataset, metric)
        source = Source("runs", tuple(path for run in by_dataset.values() for path in run.source.paths))
        findings = tuple(
            # The ranking itself says which models failed, so their messages are notes.
            replace(finding, level="note") if finding.code == "model_failed" else finding
            for finding in findings_by_dataset(by_dataset)
        )
    names = sorted(by_dataset, key=lambda name: str(name).casefold())
    # Each saved run has its own copy of a custom metric.
    evidence = {name: _of_scored_models(by_dataset[name], metric) for name in names}
    failed = {name: failed_models(each, found) for name, each in by_dataset.items()}
    models = list(dict.fromkeys(model for name, each in by_dataset.items() for model in (*each.models, *failed[name])))
    moments = np.array([[_moments(evidence[name].all_values.get(model)) for model in models] for name in names])
    means, spread = (pd.DataFrame(moments[..., part], pd.Index(names, name="dataset"), models) for part in (0, 1))
    if undefined := list(means.index[means.isna().all(axis=1)]):
        text = f"Left out, as no model has {found.name} there: {listing(undefined, len(undefined))}."
        findings += (Finding("datasets_without_scores", text, {"datasets": undefined}, level="assumption"),)
        means = means.drop(undefined)
    evidence = {name: evidence[name] for name in means.index}
    texts = [[failed[name].get(model) for model in models] for name in evidence]
    failures = pd.DataFrame(texts, means.index, models, dtype=object)
    runs = means.to_numpy().T[:, None]
    if evidence and all(each.design.over_seeds for each in evidence.values()):
        by_seed = pd.concat(
            {name: each.results.labelled(found, each.all_values) for name, each in evidence.items()}, names=["dataset"]
        ).reindex(columns=models)
        runs = np.array([by_seed[model].unstack("dataset")[means.index].to_numpy(float) for model in models])
    collection = Collection(means, spread.loc[means.index], failures, runs, found, evidence, whole, source, findings)
    _check_rankable(collection)
    return collection


def _of_scored_models(results: Results, metric: str | Metric | None) -> Evidence:
    evidence = Evidence.of(results, results.find_metric(metric))
    return replace(evidence, all_values={model: own for model, own in evidence.all_values.items() if len(own)})


def failed_models(results: Results, metric: Metric) -> Mapping[str, str]:
    if isinstance(results, Scores):
        return results.failed(metric)
    return dict.fromkeys(results.fitting.failures if results.fitting else (), "failed")


def _check_rankable(collection: Collection) -> None:
    models, shared = collection.means.columns, len(collection.ranked_on)
    if shared < 2 <= len(collection.means):
        gaps = collection.gaps.sum().sort_values(kind="stable")
        keep = [model for n, model in enumerate(gaps.index) if _shared(collection, gaps.index[: n + 1]) > 1]
        raise EvalstatsError(
            f"Mean ranks need at least 2 data sets that all models were run on, and these results have {shared}. "
            f"{gaps.index[-1]!r} lacks {gaps.iloc[-1]} of {len(collection.means)}. Add results, or leave models out.",
            code="too_few_datasets",
            offers=[{"models": keep}] if len(keep) > 1 else [],
        )
    if shared < 2:
        raise EvalstatsError(
            f"Ranking needs at least 2 data sets, and these results have {shared}. "
            "Add a dataset column or more runs, or use compare for one data set.",
            code="too_few_datasets",
            offers=[{"command": "compare"}],
        )
    if len(models) < 2:
        raise EvalstatsError(
            f"Ranking needs at least 2 models, and there is only {models[0]!r}. Add another.", code="too_few_models"
        )


def _shared(collection: Collection, models: pd.Index) -> int:
    return int((~collection.gaps[models].any(axis=1)).sum())


def _moments(values: FloatArray | None) -> tuple[float, float]:
    """The mean and the standard deviation, or NaN where there are too few values."""
    if values is None or len(values) == 1:
        return np.nan if values is None else values[0], np.nan
    defined = values[~np.isnan(values)]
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
