"""Every model on the handful of metrics that suit the data."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil

from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import MISSING, Scale, capital, level
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.reporting.document import Cell, Column, ReportTable
from evalstats.reporting.sections import columns as col
from evalstats.reporting.selection import is_tested

MODELS_IN_A_TABLE = 3
_NO_INTERVAL = f" ({MISSING})"
_IDEALS = {"calibration_slope": "(ideal 1)", "calibration_intercept": "(ideal 0)"}


def scorecard(comparison: Comparison) -> Iterator[ReportTable]:
    """A row per metric and a column per model. With one metric, the table of models says it all."""
    metrics = comparison.scorecard_metrics
    if len(metrics) < 2:
        return
    models, rows, titles = comparison.order[: 3 * MODELS_IN_A_TABLE], [], []
    for name, metric in metrics.items():
        own = comparison.scorecard[comparison.scorecard["metric"] == name].set_index("model").reindex(models)
        chosen = name == comparison.metric
        scale = scale_of(comparison) if chosen else Scale.of(metric, [(own["ci_high"] - own["ci_low"]).median()])
        titles.append(Cell(f"{capital(metric.label)}{scale.score_unit} {_aim(metric)}", bold=chosen))
        cells = col.estimates(name, own[["value", "ci_low", "ci_high"]], scale).cells
        rows.append([_with_dash(cell) for cell in cells] if comparison.test else cells)
    columns = [Column(model, cells, numeric=True) for model, cells in zip(models, zip(*rows, strict=True), strict=True)]
    caption = "Each model on several metrics"
    if comparison.test:
        caption += f", with {level(comparison.alpha)} intervals"
    if is_tested(comparison):
        caption += (
            f". Only {comparison.evidence.metric.label} carries the verdict; "
            "the intervals of two models can overlap although one is better"
        )
    if any(cell.interval == _NO_INTERVAL for row in rows for cell in row):
        caption += ". A dash in brackets means no interval, from too little data"
    caption += ". Arrows point toward better." + col.first_of(len(models), len(comparison.order), "model")
    size = ceil(len(columns) / ceil(len(columns) / MODELS_IN_A_TABLE))
    yield ReportTable("scorecard", caption, [Column("Metric", titles), *columns[:size]])
    for number, start in enumerate(range(size, len(columns), size), start=2):
        part = [Column("Metric", titles), *columns[start : start + size]]
        yield ReportTable(f"scorecard-{number}", "The same for the next models.", part, folded=number > 2)


def _with_dash(cell: Cell) -> Cell:
    """A score without an interval gets a dash in its place."""
    if cell.interval or cell.value is None:
        return cell
    return replace(cell, text=cell.text + _NO_INTERVAL, interval=_NO_INTERVAL)


def _aim(metric: Metric) -> str:
    return _IDEALS.get(metric.name, "↑" if metric.higher_is_better else "↓")
