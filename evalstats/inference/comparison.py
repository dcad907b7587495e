"""The result of `compare`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evalstats.core.findings import Finding
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.method import Method
from evalstats.inference.pairs import contenders
from evalstats.inference.result import Result
from evalstats.inference.scopes import Claim, Scope


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """Each model's score, and each pair's difference and verdict.

    Attributes
    ----------
    summary : DataFrame
        By model: ``mean``, ``sd`` over iterations, and the interval ``ci_low`` to ``ci_high``. A bootstrap's error
        or accuracy also has ``point632`` and ``point632_plus``.
    pairs : DataFrame
        A row per pair: ``a``, ``b``, ``difference`` (a − b), ``ci_low``, ``ci_high``, ``statistic``, ``df``,
        ``p_value``, ``p_adjusted``, and ``better``, which is missing unless ``p_adjusted`` is below alpha.
        Some tests, and ``rope=``, add columns.
    contenders : list of str
        The model with the best mean, and those that were tested against it and not shown to be worse.
    order : list of str
        The models, best mean first.
    test : str or None
        The test's name. Resubstitution has none.
    metric : str
        The metric's name.
    claim : str or None
        What the verdict is about: "fitted_models", "these_rows", "retraining" or "learning_methods".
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
        The test behind `pairs`, and the design's default test, which is behind `summary`.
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
    alpha: float
    correction: str
    baseline: str | None
    rope: float | None
    omnibus: Mapping[str, float] | None
    method: Method
    default_method: Method
    majority_score: float | None = None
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
        return self.default_method.scope()

    @property
    def claim(self) -> Claim | None:
        return self.scope.claim

    @property
    def order(self) -> list[str]:
        return self.evidence.best_first

    @property
    def contenders(self) -> list[str]:
        return contenders(self.pairs, self.order) if self.test else []

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.evidence.results.source.paths

    def _contents(self) -> dict[str, object]:
        keys = ("test", "metric", "claim", "alpha", "correction", "baseline", "rope")
        return {
            "input": self.evidence.input_facts(),
            **{key: getattr(self, key) for key in keys},
            "summary": self.summary.reset_index(),
            "pairs": self.pairs,
            "contenders": self.contenders,
            "omnibus": self.omnibus,
            "majority_score": self.majority_score,
        }
