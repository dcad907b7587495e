"""The result of `compare`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.inference.compare.scorecard import calibration_curves, scorecard, suited_metrics
from evalstats.inference.evidence import Evidence
from evalstats.inference.labels import LabelTests
from evalstats.inference.methods.method import Claim, Method, Scope
from evalstats.inference.methods.select import published_test
from evalstats.inference.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """Each model's score, and each pair's difference and verdict.

    Attributes
    ----------
    summary : DataFrame
        By model: ``mean``, ``sd`` over iterations, and the interval ``ci_low`` to ``ci_high``. A bootstrap's error
        or accuracy also has ``point632`` and ``point632_plus``. The best model has ``picked_low`` and ``picked_high``,
        bounds that allow for its having been picked. ``t_low`` to ``t_high`` is the textbook's t interval of the mean
        over iterations, which takes them to be independent.
    pairs : DataFrame
        A row per pair: ``a``, ``b``, ``difference`` (a − b), ``ci_low``, ``ci_high``, ``statistic``, ``df``,
        ``p_value``, ``p_adjusted``, and ``better``, which is missing unless ``p_adjusted`` is below alpha.
        ``joint_low`` and ``joint_high`` hold for all pairs at once, and ``detectable`` is about the smallest true
        difference that the test would detect with 80% power. Some tests, and ``rope=``, add columns.
    contenders : list of str
        The best model, and those that are not significantly worse than it or than the baseline, best mean first.
    scorecard : DataFrame
        Every model on the metrics that suit the data: ``model``, ``metric``, ``value``, ``ci_low``, ``ci_high``.
        It takes longer than the verdict, so it is computed when first used.
    slices : DataFrame or None
        With ``by=``, each pair in each slice, worst first for the model that leads overall: ``by``, ``slice``,
        ``rows``, each model's ``mean_a`` with ``low_a`` and ``high_a`` (and the same for b), and the columns of
        `pairs`, and the ``method`` that tested it. The verdicts and the joint intervals allow for all slices.
    tasks : DataFrame or None
        The same for each ``dataset``, where there are several.
    labels : DataFrame or None
        For multi-label data, the same for the leading pair on each ``label``, by its F1 or by the part that it has in
        the metric. ``rows`` counts those that have the label. With many labels it is computed when first used.
    over_time : DataFrame or None
        For rows in time order, the leading pairs' ``difference`` in each period: ``a``, ``b``, ``time``, ``rows``.
    calibration : DataFrame or None
        For probabilities of two classes, the calibration curves: ``model``, and for each bin the mean ``predicted``
        probability, the ``observed`` share and its interval, ``low`` to ``high``. It is computed when first used.
    published : DataFrame or None
        Where the test is one of evalstats' own, each pair's unadjusted ``p_value`` by the published ``test`` for the
        design, with ``a`` and ``b``. It is computed when first used.
    order : list of str
        The models, best mean first.
    test : str or None
        The test's name. Resubstitution has none.
    metric : str
        The metric's name.
    claim : str or None
        What the verdict is about: "fitted_models", "these_rows", "retraining" or "learning_methods".
        None for resubstitution, and for the paired t-test on iterations, which supports none of these.
    omnibus : dict or None
        Cochran's ``q``, ``df`` and ``p_value``, for the errors of three or more models on one test set.
    majority_score : float or None
        The error or accuracy of always answering the commonest class.
    alpha : float
        As given to `compare`.
    correction : str
        The adjustment that was used.
    baseline : str or None
        As given to `compare`.
    rope : float or None
        As given to `compare`.
    method, default_method : Method
        The test behind `pairs`, and the design's default test, which is behind `summary` unless the test is
        "paired_t".
    label_tests : LabelTests or None
        What is behind `labels`.
    findings : tuple of Finding
        What the reader should know.
    notes : tuple of str
        The findings' sentences.

    Examples
    --------
    >>> scores = {"old": [0.81, 0.84, 0.80, 0.82, 0.79], "new": [0.86, 0.88, 0.86, 0.88, 0.83]}
    >>> comparison = es.compare(es.read_scores(scores, metric="accuracy", folds=5))
    >>> comparison.order, comparison.contenders
    (['new', 'old'], ['new'])
    """

    summary: pd.DataFrame
    pairs: pd.DataFrame
    contenders: list[str]
    slices: pd.DataFrame | None
    tasks: pd.DataFrame | None
    over_time: pd.DataFrame | None = None
    label_tests: LabelTests | None = None
    alpha: float
    correction: str
    baseline: str | None
    rope: float | None
    omnibus: Mapping[str, float] | None
    method: Method
    default_method: Method
    majority_score: float | None
    findings: tuple[Finding, ...] = ()

    @property
    def evidence(self) -> Evidence:
        """The results, seen through the metric."""
        return self.method.evidence

    @property
    def test(self) -> str | None:
        return self.method.name

    @property
    def metric(self) -> str:
        return self.evidence.metric.name

    @property
    def scope(self) -> Scope:
        """The claim, with its assumptions."""
        return self.method.scope()

    @property
    def claim(self) -> Claim | None:
        return self.scope.claim

    @property
    def order(self) -> list[str]:
        return self.evidence.best_first

    @property
    def labels(self) -> pd.DataFrame | None:
        return None if self.label_tests is None else self.label_tests.table

    @cached_property
    def scorecard(self) -> pd.DataFrame:
        return scorecard(self.evidence, self.summary, self.alpha)

    @property
    def scorecard_metrics(self) -> dict[str, Metric]:
        """The scorecard's metrics by name, in its order."""
        suited = suited_metrics(self.evidence)
        return {name: suited[name] for name in self.scorecard["metric"].unique()}

    @cached_property
    def calibration(self) -> pd.DataFrame | None:
        return calibration_curves(self.evidence, self.order, self.alpha)

    @cached_property
    def published_method(self) -> Method | None:
        """The test behind `published`.

        :meta private:
        """
        return published_test(self.method)

    @cached_property
    def published(self) -> pd.DataFrame | None:
        if (method := self.published_method) is None or self.pairs.empty:
            return None
        pairs = self.pairs[["a", "b"]]
        p_values = method.differences(list(zip(pairs["a"], pairs["b"], strict=True))).p_value
        return pairs.assign(test=method.name, p_value=p_values)

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.evidence.results.source.paths

    def _contents(self) -> dict[str, object]:
        keys = ("test", "metric", "claim", "alpha", "correction", "baseline", "rope")
        return {
            "input": self.evidence.input_facts(),
            **{key: getattr(self, key) for key in keys},
            "formula_versions": self.method.formula_versions(),
            "summary": self.summary.reset_index(),
            **{key: getattr(self, key) for key in ("pairs", "contenders", "omnibus", "majority_score")},
            **{key: getattr(self, key) for key in ("scorecard", "slices", "tasks", "over_time", "calibration")},
            **({"labels": self.labels} if self.label_tests else {}),
            "published": self.published,
        }
