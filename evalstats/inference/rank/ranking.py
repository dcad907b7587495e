"""The result of `rank`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.inference.datasets import Collection
from evalstats.inference.rank.holes import with_finite_failures
from evalstats.inference.rank.methods import RankTest
from evalstats.inference.result import Result
from evalstats.stats import bayesian_signed_rank as bayesian
from evalstats.stats.ranks import maximal_cliques

MOST_GROUPS = 20_000
MOST_GROUPED = 200  # models, in JSON; more overlap in too many ways


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(Result):
    """Models ranked over several data sets.

    Attributes
    ----------
    summary : DataFrame
        By model, best first: ``mean_rank`` (1 is best), ``mean`` and ``median``; the mean's interval ``ci_low`` to
        ``ci_high``; and the model's ``rank`` by that mean, with its interval ``rank_low`` to ``rank_high``.
        They rest on `ranked_on`. A model that failed on one of those data sets has no mean.
    pairs : DataFrame
        A row per pair: ``a``, ``b``, ``difference`` (a − b), the ``wins``, ``ties`` and ``losses`` of a, ``p_value``,
        ``p_adjusted``, and ``better``, which is missing unless ``p_adjusted`` is below alpha. ``p_improvement`` is the
        chance that a run of a beats one of b on one of the data sets, between ``improvement_low`` and
        ``improvement_high``. ``detectable`` is about the smallest true difference that so many data sets would detect.
    profile : DataFrame
        The performance profile: for each ``model`` and ``threshold``, the ``share`` of its runs that score better,
        with its interval ``low`` to ``high``.
    interval_scope : str
        What the intervals in `summary` allow for.
    share_scope : str
        What those of `profile` and of the chance of improvement allow for.
    omnibus : dict
        Friedman's ``chi2`` and ``p_value``, and Iman and Davenport's ``f`` and ``f_p_value``. The p-values are NaN
        where the data sets share rows.
    order : list of str
        The models, best mean rank first.
    contenders : list of str
        The first of them, and those that were tested against it and are not significantly worse.
    groups : list of list of str
        The largest sets of models with no significant pair inside, best first. With a baseline: it and the models
        that do not differ from it, then each other model alone.
    critical_difference : float
        Nemenyi's distance in mean rank.
    scores : DataFrame
        Each model's mean on each data set. NaN where it failed or was not run.
    failures : DataFrame
        The text that stands for a failure there, such as "OOM", and otherwise None.
    gaps : DataFrame
        True where a model was not run.
    ranked_on : list of str
        The data sets without a gap.
    spread : DataFrame
        Its standard deviation over the folds or seeds there.
    datasets : DataFrame
        Each data set's ``rows``, ``classes``, ``features``, ``design`` and ``seeds``, where they are known.
    ranks : DataFrame
        Each model's rank on each data set, with failures last. NaN on a data set with a gap.
    marks : DataFrame or None
        With a baseline, 1 or −1 where a model is significantly better or worse on one data set, by that design's
        default test and unadjusted, as in Weka. NaN where the folds are not known.
    datasets_needed : int or None
        Where the data sets are too few for a significant difference, the least number that could give one.
    test : str
        The test's name.
    metric : str
        The metric's name.
    alpha : float
        As given to `rank`.
    correction : str
        The adjustment that was used.
    baseline : str or None
        As given to `rank`.
    rope : float or None
        As given to `rank`.
    mark_tests : list of str
        The titles of the tests behind `marks`.
    method : RankTest
        The test behind `pairs`.
    collection : Collection
        The results on each data set.
    findings : tuple of Finding
        What the reader should know.
    notes : tuple of str
        The findings' sentences.

    Examples
    --------
    >>> table = pd.DataFrame({"dataset": ["a", "b", "c"], "old": [0.7, 0.8, 0.9], "new": [0.75, 0.82, 0.88]})
    >>> es.rank(es.read_scores(table, metric="accuracy")).order
    ['new', 'old']
    """

    summary: pd.DataFrame
    omnibus: Mapping[str, float]
    pairs: pd.DataFrame
    ranks: pd.DataFrame
    critical_difference: float
    marks: pd.DataFrame | None
    mark_tests: list[str]
    method: RankTest
    alpha: float
    correction: str
    baseline: str | None
    rope: float | None
    datasets_needed: int | None
    collection: Collection
    profile: pd.DataFrame
    interval_scope: str
    share_scope: str
    findings: tuple[Finding, ...] = ()

    @property
    def test(self) -> str:
        return self.method.name

    @property
    def metric(self) -> str:
        return self.collection.metric.name

    @cached_property
    def order(self) -> list[str]:
        return list(self.summary.index)

    @property
    def contenders(self) -> list[str]:
        best, pairs = self.order[0], self.pairs
        not_beaten = pairs[((pairs["a"] == best) | (pairs["b"] == best)) & (pairs["better"] != best)]
        names = {best, *not_beaten["a"], *not_beaten["b"]}
        return [model for model in self.order if model in names]

    @property
    def scores(self) -> pd.DataFrame:
        return self.collection.means

    @property
    def failures(self) -> pd.DataFrame:
        return self.collection.failures

    @property
    def gaps(self) -> pd.DataFrame:
        return self.collection.gaps

    @property
    def ranked_on(self) -> list[str]:
        return self.collection.ranked_on

    @property
    def spread(self) -> pd.DataFrame:
        return self.collection.spread

    @property
    def datasets(self) -> pd.DataFrame:
        return self.collection.facts

    @cached_property
    def groups(self) -> list[list[str]]:
        alike, models = self.pairs[self.pairs["better"].isna()], self.summary.index
        linked = np.zeros((len(models), len(models)), dtype=bool)
        linked[models.get_indexer(alike["a"]), models.get_indexer(alike["b"])] = True
        linked |= linked.T
        if self.baseline is None:
            groups = list(islice(maximal_cliques(linked), MOST_GROUPS + 1))
        else:
            with_baseline = linked[models.get_loc(self.baseline)] | (models == self.baseline)
            groups = [np.flatnonzero(with_baseline).tolist(), *np.argwhere(~with_baseline).tolist()]
        if len(groups) > MOST_GROUPS:
            raise EvalstatsError(
                f"The models form over {MOST_GROUPS:,} overlapping groups. "
                "Rank fewer models, or name a baseline= (--baseline).",
                code="too_many_groups",
            )
        return [list(models[group]) for group in sorted(groups)]

    def posterior(self, a: str, b: str) -> FloatArray:
        """Draw from the Bayesian signed-rank test's posterior for two models. It needs ``rope=``.

        Parameters
        ----------
        a, b : str
            The models.

        Returns
        -------
        ndarray
            A line per draw: the chances that a is better, that the two are equivalent, and that b is better.

        Examples
        --------
        >>> table = pd.DataFrame({"dataset": ["a", "b", "c"], "old": [0.7, 0.8, 0.9], "new": [0.75, 0.82, 0.88]})
        >>> es.rank(es.read_scores(table, metric="accuracy"), rope=0.01).posterior("new", "old").shape
        (50000, 3)
        """
        if self.rope is None:
            raise EvalstatsError("This ranking has no posterior. Pass rope= (--rope) to rank.", code="no_rope")
        merits = self.collection.merits.loc[self.ranked_on if self.method.uses_critical_difference else slice(None)]
        merits = merits[[a, b]].dropna().to_numpy()
        first, second = with_finite_failures(merits[:, 0], merits[:, 1], self.rope)
        weights = bayesian.dirichlet_weights(len(first))
        return bayesian.posterior(first, second, self.rope, weights, self.collection.covariance(a, b))

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.collection.source.paths

    def _contents(self) -> dict[str, object]:
        collection = self.collection
        facts = {
            "layout": collection.source.layout,
            "models": list(self.scores.columns),
            "higher_is_better": collection.metric.higher_is_better,
            "designs": collection.designs,
            "datasets": list(self.scores.index),
            "left_out": collection.left_out,
            "failures": {name: dict(own.dropna()) for name, own in self.failures.dropna(how="all").iterrows()},
        }
        keys = "test metric alpha correction baseline rope omnibus critical_difference pairs"
        keys += " interval_scope share_scope"
        return {
            "input": facts,
            "groups": self.groups if len(self.order) <= MOST_GROUPED or self.baseline else None,
            "summary": self.summary.reset_index(),
            **{key: getattr(self, key) for key in keys.split()},
        }
