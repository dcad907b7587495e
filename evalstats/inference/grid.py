"""The numbers of a paper's main table: each model on each data set or metric, and where it differs significantly."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypeVar

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.metric import Metric
from evalstats.core.scores import Scores
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.scorecard import CALIBRATION, suited_metrics
from evalstats.inference.datasets import failed_models
from evalstats.inference.evidence import Evidence, gather
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.select import select
from evalstats.inference.rank.ranking import Ranking
from evalstats.stats.multiplicity import adjust
from evalstats.stats.ties import merge_ties

Value = TypeVar("Value")
Wins = set[tuple[str, str]]  # a winner and a loser


@dataclass(frozen=True)
class Line:
    """The models' values on one data set, on one metric, or in a summary. A model that has none is left out."""

    name: str
    metric: Metric
    values: Mapping[str, float]
    sd: Mapping[str, float] = field(default_factory=dict)
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    wins: Wins = field(default_factory=set)  # the significant ones
    test: str = ""  # the title of the test behind `wins`
    failures: Mapping[str, str] = field(default_factory=dict)

    def best(self, models: Sequence[str]) -> list[str]:
        """Those of the models that share the best value. No test enters."""
        scored = [model for model in models if model in self.values]
        if not scored:
            return []
        merits = merge_ties(self.metric.sign * np.array([[self.values[model] for model in scored]]))[0]
        return [model for model, merit in zip(scored, merits, strict=True) if merit == merits.max()]


def all_models(result: Comparison | Ranking) -> list[str]:
    """Best first. A comparison leaves out the models that failed, and a table shows them last."""
    if isinstance(result, Ranking):
        return result.order
    return list(dict.fromkeys([*result.order, *failed_models(result.evidence.results, result.evidence.metric)]))


def dataset_lines(ranking: Ranking, with_intervals: bool) -> Iterator[Line]:
    collection = ranking.collection
    means, spread, failures = (each.to_dict("index") for each in (ranking.scores, ranking.spread, ranking.failures))
    for name in ranking.scores.index:
        values, method = _known(means[name]), collection.methods.get(name)
        yield Line(
            name,
            collection.metric,
            values,
            sd=_known(spread[name]),
            intervals=_intervals(method, ranking.alpha) if method and with_intervals else {},
            wins=_wins_on_dataset(ranking, name, method) if method else set(),
            test=method.title if method else "",
            failures=_known(failures[name]),
        )


def summary_line(ranking: Ranking, kind: str, lines: Sequence[Line], models: Sequence[str]) -> Line:
    """The "mean", the mean "rank", or the "wins" of these models on the data sets' `lines`."""
    summary = ranking.summary
    if kind == "mean":
        intervals = {model: (low, high) for model, low, high in summary[["ci_low", "ci_high"]].dropna().itertuples()}
        return Line(kind, ranking.collection.metric, _known(summary["mean"].to_dict()), intervals=intervals)
    if kind == "rank":
        ranks, wins = _known(summary["mean_rank"].to_dict()), _verdicts(ranking.pairs)
        return Line(kind, Metric(kind, None, False), ranks, wins=wins, test=ranking.method.title)
    ranked_on = set(ranking.ranked_on)
    winners = [model for line in lines if line.name in ranked_on for model in line.best(models)]
    return Line(kind, Metric(kind, None, True), {model: winners.count(model) for model in models})


def metric_lines(comparison: Comparison, with_intervals: bool) -> Iterator[Line]:
    """Only the chosen metric is tested."""
    evidence, summary = comparison.evidence, comparison.summary
    yield Line(
        evidence.metric.name,
        evidence.metric,
        evidence.means,
        sd=_known(summary["sd"].to_dict()),
        intervals={model: (low, high) for model, low, high in summary[["ci_low", "ci_high"]].dropna().itertuples()},
        wins=_verdicts(comparison.pairs),
        test=comparison.method.title if comparison.test else "",
        failures=failed_models(evidence.results, evidence.metric),
    )
    for metric, models in _other_metrics(evidence):
        with suppress(EvalstatsError):  # too few rows of some class to define it
            other = gather(evidence.results.select_models(models), metric)
            sd = {model: values.std(ddof=1) for model, values in other.values.items() if len(values) > 1}
            intervals = _intervals(select(other), comparison.alpha) if with_intervals else {}
            yield Line(
                metric.name, metric, other.means, sd, intervals, failures=failed_models(evidence.results, metric)
            )


def _other_metrics(evidence: Evidence) -> Iterator[tuple[Metric, list[str]]]:
    """With the models that have each: the metrics of a score table, those named for a run, or else the usual ones."""
    results = evidence.results
    if isinstance(results, Scores):
        found = [(table.metric, list(table.values)) for table in results.tables.values()]
    else:
        usual = [metric for metric in suited_metrics(evidence).values() if metric not in CALIBRATION]
        metrics = results.metrics if len(results.metrics) > 1 else usual
        found = [(metric, [model for model in evidence.models if results.gives(model, metric)]) for metric in metrics]
    return ((metric, models) for metric, models in found if models and metric.name != evidence.metric.name)


def _wins_on_dataset(ranking: Ranking, name: str, method: Method) -> Wins:
    """Against a baseline, the ranking's own marks. Otherwise, the verdicts of `compare` on this data set alone."""
    if ranking.baseline is not None:
        marks = {} if ranking.marks is None else ranking.marks.loc[name].dropna().to_dict()
        pairs, leads = [(model, ranking.baseline) for model in marks], list(marks.values())
    else:
        pairs = list(combinations(method.evidence.best_first, 2))
        leads = (adjust(method.differences(pairs).p_value, "holm") < ranking.alpha).tolist() if pairs else []
    return {(a, b) if lead > 0 else (b, a) for (a, b), lead in zip(pairs, leads, strict=True) if lead}


def _verdicts(pairs: pd.DataFrame) -> Wins:
    decided = pairs.loc[pairs["better"].notna(), ["a", "b", "better"]]
    return {(a, b) if better == a else (b, a) for a, b, better in decided.to_numpy()}


def _intervals(method: Method, alpha: float) -> dict[str, tuple[float, float]]:
    found = {model: method.interval(model, alpha) for model in method.evidence.models}
    return {model: interval for model, interval in found.items() if not np.isnan(interval[0])}


def _known(values: Mapping[str, Value]) -> dict[str, Value]:
    return {model: value for model, value in values.items() if pd.notna(value)}
