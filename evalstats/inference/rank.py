"""Which models are better over several data sets."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import counted, listing, unknown
from evalstats.core.metrics.metric import Metric
from evalstats.inference.arguments import check_alpha, check_distance, choose_pairs, find_correction, find_model
from evalstats.inference.collection import ManyResults, collect
from evalstats.inference.ranking import Ranking
from evalstats.inference.verdicts import ROPE_COLUMNS, add_verdicts
from evalstats.stats import bayesian_signed_rank as bayesian
from evalstats.stats.corrections import adjust
from evalstats.stats.friedman import critical_difference, friedman, nemenyi
from evalstats.stats.signed_ranks import sign_test, wilcoxon
from evalstats.stats.ties import merge_ties, tied_differences, tolerance

TESTS = ("wilcoxon", "nemenyi", "sign")


def rank(
    results: ManyResults,
    *,
    metric: str | Metric | None = None,
    baseline: str | None = None,
    alpha: float = 0.05,
    test: str = "wilcoxon",
    correction: str = "holm",
    rope: float | None = None,
) -> Ranking:
    """Rank models over data sets: a mapping of name to Run, a list of runs, or what `read_scores` returned.

    `baseline` keeps only the pairs with that model. `rope` is the largest difference that does not matter;
    with it, each pair also gets the probabilities of the Bayesian signed-rank test.
    """
    check_alpha(alpha)
    if test not in TESTS:
        raise unknown("test", test, TESTS)
    correction = find_correction(correction, baseline)
    correction = "none" if test == "nemenyi" else correction  # its p-values already allow for all pairs
    collection = collect(results, metric)
    rope = None if rope is None else check_distance(rope, "rope= (--rope)", collection.metric)
    means = collection.means
    baseline = None if baseline is None else find_model(baseline, list(means.columns))
    merits = collection.metric.sign * means.to_numpy(float)
    noise = tolerance(merits)
    ranks = rankdata(-merge_ties(merits, noise), axis=1)

    pairs = pd.DataFrame(choose_pairs(list(means.columns), baseline), columns=["a", "b"])
    a, b = (means.columns.get_indexer(pairs[side]) for side in "ab")
    gains = tied_differences(merits.T[a] - merits.T[b], noise)
    pairs["difference"] = collection.metric.sign * (merits.mean(axis=0)[a] - merits.mean(axis=0)[b])
    pairs["wins"], pairs["ties"], pairs["losses"] = ((np.sign(gains) == sign).sum(axis=1) for sign in (1, 0, -1))
    pairs["p_value"], lean = _post_hoc(test, gains, ranks.mean(axis=0)[b] - ranks.mean(axis=0)[a], len(means.columns))
    pairs["p_adjusted"] = adjust(pairs["p_value"].to_numpy(), correction)
    if rope is not None:
        weights = bayesian.dirichlet_weights(len(means))
        pairs[ROPE_COLUMNS] = [bayesian.probabilities(bayesian.posterior(pair, rope, weights, noise)) for pair in gains]
        pairs.loc[~gains.any(axis=1), ROPE_COLUMNS] = np.nan  # one model's scores may have been entered twice
    add_verdicts(pairs, lean, alpha)

    summary = pd.DataFrame({"mean_rank": ranks.mean(axis=0), "mean": means.mean(), "median": means.median()})
    summary = summary.rename_axis("model").sort_values(["mean_rank", "model"])
    needed = _datasets_needed(test, correction, len(summary), len(pairs), len(means), alpha)
    table = pd.DataFrame(ranks, means.index, means.columns)
    ranking = Ranking(
        summary, friedman(ranks), pairs, table, test, alpha, correction, baseline, rope, needed, (), collection
    )
    return replace(ranking, notes=tuple(_notes(ranking)))


def _post_hoc(test: str, gains: FloatArray, rank_gains: FloatArray, models: int) -> tuple[FloatArray, FloatArray]:
    if test == "nemenyi":
        return nemenyi(rank_gains, models, gains.shape[1]), rank_gains
    return wilcoxon(gains) if test == "wilcoxon" else sign_test(gains)


def _datasets_needed(test: str, correction: str, models: int, pairs: int, datasets: int, alpha: float) -> int | None:
    """The fewest data sets with which a clean sweep would reach alpha, if there are fewer than that."""

    def enough(number: int) -> bool:
        if test == "nemenyi":
            return critical_difference(models, number, alpha) < models - 1
        return bool(adjust(np.full(pairs, 2.0 ** (1 - number)), correction).min() < alpha)

    return None if enough(datasets) else next(filter(enough, count(datasets)))


def _notes(ranking: Ranking) -> Iterator[str]:
    if left_out := ranking.collection.left_out:
        yield (
            f"{counted(len(left_out), 'data set')} that not all models have scores for "
            f"{'was' if len(left_out) == 1 else 'were'} left out: {listing(left_out, len(left_out))}."
        )
    if ranking.datasets_needed:
        yield (
            f"{len(ranking.scores)} data sets are too few for any pair to reach alpha = {ranking.alpha:g}, "
            f"even if one model won on all. It would take at least {ranking.datasets_needed}."
        )
    if len(ranking.order) > 2 and ranking.omnibus["p_value"] >= ranking.alpha and ranking.pairs["better"].notna().any():
        yield "Friedman's test shows no overall difference, although some pairs differ. It looks only at ranks."
    yield from ranking.collection.notes
