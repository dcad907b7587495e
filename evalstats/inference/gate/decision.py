"""The result of `gate`."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray, IntArray
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import find_metric
from evalstats.inference.evidence import Evidence
from evalstats.inference.labels import LabelTests
from evalstats.inference.methods.method import Method, Scope
from evalstats.inference.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Decision(Result):
    """Whether a candidate may replace a baseline. Only a pass is true, so ``assert decision`` works.

    Attributes
    ----------
    status : {"pass", "fail", "inconclusive"}
        The outcome.
    checks : DataFrame
        A row per check: ``metric``, ``by`` and ``slice`` (missing for all rows), ``rows``, ``positives``, the
        candidate's ``gain`` with its one-sided bounds ``low`` and ``high``, ``threshold``, ``status``, ``test``,
        ``candidate_score`` and ``baseline_score``. An undecided check has the ``rows_needed`` to decide it, with the
        range ``rows_needed_low`` to ``rows_needed_high`` (missing where there is no upper end), and ``detectable``,
        the least distance from the threshold that these rows would decide with 80% power. ``worse_on_rows`` marks an
        undecided check whose rows alone show a loss beyond its margin, which blocks a pass. The check of a ``floor``
        has that level; its gain is over the floor, and its threshold is 0. ``groups`` counts the groups, and
        ``datasets`` the data sets that the scores are a mean over.
        With unlabelled rows the scores are unknown, and a check has the number of ``disagreements``, the ``labels`` on
        them that it used, and the further ``labels_needed``.
    labels_needed : int or None
        With unlabelled rows: how many more from `rows_to_label` would decide every check that blocks a pass.
    rows_needed : int or None
        The size of test set that would decide every check that blocks a pass, where there is one.
    unchanged : bool
        Whether the two models give the same continuous scores on every row, so that the gain is exactly 0.
    overall : DataFrame
        For each ``metric`` with a margin, whether either model wins: the ``gain`` with its two-sided interval ``low``
        to ``high``, the ``p_value``, and the ``better`` model, if the difference is significant.
    candidate : str
        The new model.
    baseline : str or None
        The model that it would replace.
    alpha : float
        As given to `gate`.
    looks : int
        As given to `gate`.
    by : tuple of str
        The columns that were sliced by.
    require_slices : bool
        As given to `gate`.
    methods : tuple of Method
        The test on all rows, for each metric that was asked for.
    labels : DataFrame or None
        For multi-label data, the candidate (``a``) against the baseline on each label, as in `Comparison`.
        It does not bear on the status.
    label_tests : LabelTests or None
        What is behind `labels`.
    findings : tuple of Finding
        What the reader should know.
    notes : tuple of str
        The findings' sentences.

    Examples
    --------
    >>> truth = np.arange(400) % 2
    >>> table = pd.DataFrame({"truth": truth, "old": truth, "new": truth ^ (np.arange(400) < 40)})
    >>> decision = es.gate(es.read_predictions(table), "new", "old", margin=0.01)
    >>> decision.status, bool(decision)
    ('fail', False)
    """

    checks: pd.DataFrame
    overall: pd.DataFrame
    candidate: str
    baseline: str | None
    alpha: float
    looks: int
    by: tuple[str, ...]
    require_slices: bool
    methods: tuple[Method, ...]
    unchanged: bool = False
    label_tests: LabelTests | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """The results on all rows, seen through each metric."""
        return tuple(method.evidence for method in self.methods)

    @property
    def scope(self) -> Scope:
        """What the outcome is a claim about."""
        return self.methods[0].scope()

    @property
    def labels(self) -> pd.DataFrame | None:
        return None if self.label_tests is None else self.label_tests.table

    @cached_property
    def required(self) -> pd.Series:
        """For each check, whether it must pass. The others stop the gate only by showing a loss."""
        on_all_rows = self.checks["metric"].isin(self.overall["metric"]) | self.checks["floor"].notna()
        return pd.Series(np.where(self._sliced, self.require_slices, on_all_rows), self.checks.index)

    @cached_property
    def blocking(self) -> pd.Series:
        """For each check, whether it stands in the way of a pass."""
        stops = (self._statuses == "fail") | self._worse_on_rows
        return pd.Series(stops | (self.required.to_numpy() & (self._statuses != "pass")), self.checks.index)

    @cached_property
    def status(self) -> str:
        if "fail" in self._statuses:
            return "fail"
        return "inconclusive" if self.blocking.any() else "pass"

    @cached_property
    def rows_needed(self) -> int | None:
        blocking = self.checks[self.blocking]
        if self.status != "inconclusive" or blocking["rows_needed"].isna().any():
            return None
        # A slice gets only its share of the rows that are added.
        return ceil((blocking["rows_needed"] / blocking["rows"]).max() * self.checks["rows"].iloc[0] - 1e-6)

    @cached_property
    def labels_needed(self) -> int | None:
        blocking = self.checks[self.blocking]
        if self.status != "inconclusive" or blocking["labels_needed"].isna().any():
            return None
        predictions = self.evidence[0].per_row
        first, second = (own.labels for own in predictions.by_model.values())
        unlabelled = np.count_nonzero((first != second) & (predictions.target.codes < 0))
        # A slice gets only its share of the rows that are drawn.
        share = (blocking["labels_needed"] / (blocking["disagreements"] - blocking["labels"])).max()
        return ceil(share * unlabelled - 1e-6)

    @property
    def worst_first(self) -> pd.DataFrame:
        """Failures, losses on the rows, undecided checks, passes; all rows before slices; then by shortfall."""
        return self.checks.iloc[self._worst_first]

    @property
    def deciding_check(self) -> pd.Series:
        """The worst check behind the status. For a pass, that is one on all rows."""
        deciding = self.required.to_numpy() & ~self._sliced if self else self.blocking.to_numpy()
        return self.checks.iloc[next(place for place in self._worst_first if deciding[place])]

    def metric_named(self, name: str) -> Metric:
        """The metric of a check. One that was not asked for is a built-in one.

        :meta private:
        """
        return find_metric(name, [each.metric for each in self.evidence])

    @cached_property
    def _statuses(self) -> np.ndarray:
        return self.checks["status"].to_numpy()

    @cached_property
    def _worse_on_rows(self) -> BoolArray:
        return self.checks["worse_on_rows"].to_numpy(bool)

    @cached_property
    def _sliced(self) -> BoolArray:
        return pd.notna(self.checks["slice"].to_numpy())

    @cached_property
    def _worst_first(self) -> IntArray:
        room = self.checks["gain"].to_numpy(float) - self.checks["threshold"].to_numpy(float)
        return np.lexsort(
            (room, self._sliced, self._statuses == "pass", ~self._worse_on_rows, self._statuses != "fail")
        )

    def __bool__(self) -> bool:
        return self.status == "pass"

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.evidence[0].results.source.paths

    def _contents(self) -> dict[str, object]:
        facts = self.evidence[0].input_facts()
        facts["higher_is_better"] = {each.metric.name: each.metric.higher_is_better for each in self.evidence}
        keys: tuple[str, ...] = (
            "status",
            "candidate",
            "baseline",
            "alpha",
            "looks",
            "by",
            "require_slices",
            "overall",
            "checks",
        )
        keys += ("labels",) if self.label_tests else ()
        keys += ("rows_needed", "unchanged")
        versions = dict(each for method in self.methods for each in method.formula_versions().items())
        contents = {"input": facts, "formula_versions": versions, **{key: getattr(self, key) for key in keys}}
        if self.checks["labels"].notna().any():
            return contents | {"labels_needed": self.labels_needed}
        return contents | {"checks": self.checks.drop(columns=["disagreements", "labels", "labels_needed"])}
