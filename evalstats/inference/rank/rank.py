"""Which models are better over several data sets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.findings import Finding
from evalstats.core.metrics.formulas import ratio
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import Scale
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.inference.arguments import check_alpha, check_distance, find_correction, find_model, refuse_biased_metric
from evalstats.inference.datasets import Collection, collect
from evalstats.inference.findings import net_benefit_findings
from evalstats.inference.pairs import ROPE_COLUMNS, add_verdicts, leading
from evalstats.inference.rank.holes import by_shared_datasets, hole_findings, with_finite_failures
from evalstats.inference.rank.intervals import IMPROVEMENT_COLUMNS, RankIntervals
from evalstats.inference.rank.methods import RankTest, find_rank_test
from evalstats.inference.rank.ranking import Ranking
from evalstats.inference.result import repeatable
from evalstats.stats import bayesian_signed_rank as bayesian
from evalstats.stats.dataset_scores import correlated_p_value
from evalstats.stats.multiplicity import adjust
from evalstats.stats.ranks import critical_difference, friedman
from evalstats.stats.sample_size import POWER, detectable_over_datasets
from evalstats.stats.ties import merge_ties, tied_differences

_NO_P_VALUES = {"p_value": np.nan, "f_p_value": np.nan}


@repeatable
def rank(
    results: Scores | Predictions | Mapping[str, Predictions] | Sequence[Predictions],
    *,
    metric: str | Metric | None = None,
    baseline: str | None = None,
    alpha: float = 0.05,
    test: str = "wilcoxon",
    correction: str = "holm",
    rope: float | None = None,
) -> Ranking:
    """Rank models over several data sets.

    Parameters
    ----------
    results : Scores, Predictions, mapping of str to Run, or list of Run
        Scores, predictions or items with a column of data sets, or a run for each data set. A model that failed on
        a data set ranks last there. Where one was not run, each pair is tested on the data sets that both have.
    metric : str or Metric, optional
        By default, the results' own.
    baseline : str, optional
        Compare each model with this one only.
    alpha : float, default 0.05
        The rate of false verdicts to allow.
    test : {"wilcoxon", "nemenyi", "sign"}, default "wilcoxon"
        The test of each pair.
    correction : str, default "holm"
        How p-values allow for the number of pairs, as in `compare`. Nemenyi's test needs none.
    rope : float, optional
        The largest difference that does not matter. With it, each pair also gets the probabilities of the Bayesian
        signed-rank test.

    Returns
    -------
    Ranking
        It prints its verdict, and `report` writes it to a file.

    Examples
    --------
    >>> old = np.linspace(0.6, 0.9, 8)
    >>> table = pd.DataFrame({"dataset": list("abcdefgh"), "old": old, "new": old + np.arange(1, 9) / 200})
    >>> es.rank(es.read_scores(table, metric="accuracy")).pairs["better"].tolist()
    ['new']
    """
    check_alpha(alpha)
    method = find_rank_test(test)
    correction = find_correction(correction, baseline)
    if method.uses_critical_difference:
        correction = "none"
    collection = collect(results, metric)
    refuse_biased_metric(collection.metric)
    rope = None if rope is None else check_distance(rope, "rope= (--rope)", collection.metric)
    means = collection.means.loc[collection.ranked_on]
    datasets, models = means.shape
    baseline = None if baseline is None else find_model(baseline, list(means.columns))
    merits = collection.merits.loc[means.index].to_numpy(float)
    tied = merge_ties(collection.metric.sign * means.to_numpy(float))
    ranks = rankdata(-np.where(np.isinf(merits), merits, tied), axis=1)

    if baseline is None:
        a, b = np.triu_indices(models, 1)
    else:
        a, b = np.flatnonzero(means.columns != baseline), np.full(models - 1, means.columns.get_loc(baseline))
    each_alpha = alpha if correction == "none" and not method.uses_critical_difference else alpha / len(a)
    rank_gains = ranks.mean(axis=0)[b] - ranks.mean(axis=0)[a]
    batches = by_shared_datasets(collection, a, b)
    if method.uses_critical_difference:
        batches = iter([(np.arange(len(a)), collection.means.index.isin(means.index))])
    columns: dict[str, Any] = {"a": means.columns[a], "b": means.columns[b]}
    for lines, shared in batches:
        tested = _tested(collection, a[lines], b[lines], shared, method, rank_gains[lines], rope, each_alpha)
        for name, values in tested.items():
            columns.setdefault(name, np.empty(len(a), values.dtype))[lines] = values
    pairs = pd.DataFrame(columns, copy=False)
    pairs.insert(list(pairs).index("p_value") + 1, "p_adjusted", adjust(pairs["p_value"].to_numpy(), correction))
    add_verdicts(pairs, pairs.pop("lead"), alpha)
    if rope is not None:
        pairs["equivalent"] &= _sizes(pairs) >= bayesian.FEWEST_FOR_EQUIVALENCE
    intervals = RankIntervals(collection, alpha)
    pairs[IMPROVEMENT_COLUMNS] = intervals.improvement(a, b)

    median = collection.metric.sign * np.median(merits, axis=0)
    summary = pd.DataFrame({"mean_rank": ranks.mean(axis=0), "mean": means.mean(skipna=False)})
    summary["median"] = np.where(np.isinf(median), np.nan, median)
    summary = summary.join(intervals.summary()).rename_axis("model").sort_values(["mean_rank", "model"])
    most = int(_sizes(pairs).max())
    needed = next(size for size in count(most) if method.can_decide(size, models, len(pairs), correction, alpha))
    marks, mark_tests = (None, []) if baseline is None else _marks(collection, baseline, alpha)
    ranking = Ranking(
        summary=summary,
        omnibus=friedman(ranks) | (_NO_P_VALUES if collection.shares_rows else {}),
        pairs=pairs,
        ranks=pd.DataFrame(ranks, means.index, means.columns).reindex(collection.means.index),
        critical_difference=critical_difference(models, datasets, alpha),
        marks=marks,
        mark_tests=mark_tests,
        method=method,
        alpha=alpha,
        correction=correction,
        baseline=baseline,
        rope=rope,
        datasets_needed=needed if needed > most else None,
        collection=collection,
        profile=intervals.profile(),
        interval_scope=intervals.scope,
        share_scope=intervals.share_scope,
    )
    return replace(ranking, findings=tuple(_findings(ranking)))


def _tested(
    collection: Collection,
    a: IntArray,
    b: IntArray,
    shared: BoolArray,
    method: RankTest,
    rank_gains: FloatArray,
    rope: float | None,
    each_alpha: float,
) -> dict[str, NDArray[Any]]:
    """These pairs on the data sets that they share. The column `lead` is positive where a is ahead."""
    merits, names = np.ascontiguousarray(collection.merits.to_numpy(float)[shared].T), collection.means.columns
    first, second = merits[a], merits[b]
    scored = np.isfinite(first) & np.isfinite(second)
    first, second = with_finite_failures(first, second, rope)
    gains, datasets = tied_differences(first, second), int(shared.sum())
    p_values, lead = method.test(gains, rank_gains, len(merits))
    covariances = np.zeros(len(a))
    if collection.shares_rows:  # the tests of ranks assume independent data sets
        covariances[:] = list(map(collection.covariance, names[a], names[b]))
        agree = np.sign(lead) == np.sign(gains.mean(axis=1))
        p_values = np.maximum(p_values, np.where(agree, correlated_p_value(gains, covariances), 1))
    both, wins, losses = scored.sum(axis=1), (gains > 0).sum(axis=1), (gains < 0).sum(axis=1)
    columns = {
        "difference": collection.metric.sign * ratio(np.einsum("ij,ij->i", first - second, scored), both),
        "wins": wins,
        "ties": datasets - wins - losses,
        "losses": losses,
        "p_value": p_values,
        "lead": lead,
    }
    if rope is not None:
        weights = bayesian.dirichlet_weights(datasets)
        chances = np.array(
            [
                bayesian.probabilities(bayesian.posterior(one, other, rope, weights, covariance))
                for one, other, covariance in zip(first, second, covariances, strict=True)
            ]
        )
        chances[~gains.any(axis=1)] = np.nan  # one model's scores may have been entered twice
        columns |= zip(ROPE_COLUMNS, chances.T, strict=True)
    least = detectable_over_datasets(1, datasets, each_alpha)
    spread = np.sqrt(gains.var(axis=1, ddof=1) + datasets * covariances)
    columns["detectable"] = np.where(both == datasets, least if isfinite(least) else np.nan, np.nan) * spread
    return columns


def _sizes(pairs: pd.DataFrame) -> pd.Series:
    """The number of data sets that each pair was tested on."""
    return pairs["wins"] + pairs["ties"] + pairs["losses"]


def _marks(collection: Collection, baseline: str, alpha: float) -> tuple[pd.DataFrame | None, list[str]]:
    """Each model against the baseline on each data set, by that design's default test; and those tests' titles."""
    others = collection.means.columns.drop(baseline)
    marks, titles = {}, []
    for name, method in collection.methods.items():
        if baseline not in method.evidence.models:
            continue
        estimates = {model: method.difference(model, baseline) for model in others if model in method.evidence.models}
        signs = {model: np.sign(each.value) if each.p_value < alpha else 0 for model, each in estimates.items()}
        marks[name] = [collection.metric.sign * signs.get(model, np.nan) + 0.0 for model in others]
        titles.append(method.title)
    if not marks:
        return None, []
    table = pd.DataFrame.from_dict(marks, orient="index", columns=others).reindex(collection.means.index)
    return table, list(dict.fromkeys(titles))


def _detectable(ranking: Ranking) -> Iterator[Finding]:
    pairs = leading(ranking)
    for pair in pairs[pairs["better"].isna() & (pairs["detectable"] > 0)].head(1).itertuples():
        gap = Scale.of(ranking.collection.metric, [pair.detectable]).gap(pair.detectable)
        yield Finding(
            "detectable",
            f"Between {pair.a} and {pair.b}, {pair.wins + pair.ties + pair.losses} data sets would detect a true "
            f"difference of about {gap} with {POWER:.0%} power.",
            {"a": pair.a, "b": pair.b, "detectable": pair.detectable},
            level="detail",
        )


def _findings(ranking: Ranking) -> Iterator[Finding]:
    yield from hole_findings(ranking.collection, ranking.method.uses_critical_difference)
    datasets = int(_sizes(ranking.pairs).max())
    if ranking.collection.shares_rows:
        yield Finding(
            "shared_rows",
            "The data sets share rows, so they are not independent. Each p-value is at least that of a t-test that "
            "allows for this, and Friedman's test is not given.",
            level="assumption",
        )
    if ranking.datasets_needed:
        yield Finding(
            "too_few_datasets",
            f"{datasets} data sets are too few for a significant difference at α = {ranking.alpha:g}, "
            f"even if one model won on all. It would take at least {ranking.datasets_needed}.",
            {"datasets": datasets, "needed": ranking.datasets_needed},
            level="assumption",
        )
    if (mean_test := ranking.collection.mean_test) and ranking.order[0] in mean_test.evidence.models:
        yield from net_benefit_findings(mean_test.evidence, ranking.order[0])
    yield from _detectable(ranking)
    if ranking.rope is not None and datasets < bayesian.FEWEST_FOR_EQUIVALENCE:
        yield Finding(
            "too_few_for_equivalence",
            f"{datasets} data sets are too few to call any pair practically equivalent, whatever its "
            f"probability. It takes at least {bayesian.FEWEST_FOR_EQUIVALENCE}.",
            {"datasets": datasets, "needed": bayesian.FEWEST_FOR_EQUIVALENCE},
            level="assumption",
        )
    if len(ranking.order) > 2 and ranking.omnibus["p_value"] >= ranking.alpha and ranking.pairs["better"].notna().any():
        yield Finding(
            "friedman_disagrees",
            "Friedman's test, which uses only the ranks, is not significant, although some pairs differ significantly.",
        )
    yield from ranking.collection.findings
