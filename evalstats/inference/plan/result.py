"""The result of `plan`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.source import Source
from evalstats.inference.result import Result

SIZES = [f"{unit}{end}" for unit in ("rows", "seeds", "datasets", "times") for end in ("", "_low", "_high")]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Plan(Result):
    """How much data it takes to find a stated difference.

    Each size is what would do if all else stayed as in the pilot. It is None where the design has no such thing, or
    where no number would do. Its range is an 80% interval, since a pilot shows its variance only roughly.

    Attributes
    ----------
    rows, rows_low, rows_high : int or None
        The rows needed, with its range.
    seeds, seeds_low, seeds_high : int or None
        The seeds needed for each model, with its range.
    datasets, datasets_low, datasets_high : int or None
        The data sets needed for `rank`, with its range.
    times, times_low, times_high : float or None
        How many times the pilot it takes: where its rows are unknown, or where only more rows and more seeds
        together would do.
    detectable : float
        The smallest difference that the pilot's own size would find with this power.
    curve : DataFrame
        The power curves: ``unit`` ("rows", "seeds", "datasets" or "times"), ``size``, ``power``, and its range
        ``power_low`` to ``power_high``.
    pilot : dict
        The pilot's own size in each unit.
    models : list of str
        The two models whose difference is planned for, or the one that must meet the floor.
    floor : float or None
        The level given as ``require``. Then `difference` is the pilot's distance from it.
    difference, power, alpha : float
        As given to `plan`.
    metric : str
        The metric's name.
    measure : Metric
        The metric itself.
    design : str
        The pilot's design, in words.
    source : Source
        The layout and the files that were read.
    headline : str
        The answer in one sentence.
    findings : tuple of Finding
        What the reader should know.
    notes : tuple of str
        The findings' sentences.

    Examples
    --------
    >>> pilot = pd.DataFrame({"seed": range(4), "old": [0.81, 0.83, 0.80, 0.82], "new": [0.82, 0.84, 0.81, 0.83]})
    >>> plan = es.plan(es.read_scores(pilot, metric="accuracy"), difference=0.01)
    >>> plan.seeds, plan.rows
    (36, None)
    """

    rows: int | None = None
    rows_low: int | None = None
    rows_high: int | None = None
    seeds: int | None = None
    seeds_low: int | None = None
    seeds_high: int | None = None
    datasets: int | None = None
    datasets_low: int | None = None
    datasets_high: int | None = None
    times: float | None = None
    times_low: float | None = None
    times_high: float | None = None
    detectable: float
    curve: pd.DataFrame
    pilot: Mapping[str, int]
    models: list[str]
    difference: float
    floor: float | None = None
    power: float
    alpha: float
    measure: Metric
    design: str
    source: Source
    headline: str
    findings: tuple[Finding, ...]

    @property
    def metric(self) -> str:
        return self.measure.name

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.source.paths

    def _contents(self) -> dict[str, object]:
        facts = {"layout": self.source.layout, "models": self.models, "design": self.design, **self.pilot}
        keys = ["metric", "difference", "power", "alpha", *SIZES, "detectable", "curve"]
        keys += [] if self.floor is None else ["floor"]
        return {"input": facts, **{key: getattr(self, key) for key in keys}}
