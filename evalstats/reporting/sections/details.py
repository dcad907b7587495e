"""The tables that follow a comparison's verdict: by metric, by slice, by data set and by iteration."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil

import pandas as pd

from evalstats.core.errors import counted
from evalstats.core.fitting import Fitting
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import MISSING, Scale, capital, fixed, level
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.reporting import selection
from evalstats.reporting.document import Block, Cell, Column, Figure, Heading, Paragraph, ReportTable
from evalstats.reporting.labels import iteration_noun
from evalstats.reporting.sections import columns as col

MODELS_IN_A_TABLE = 4
_NO_INTERVAL = f" ({MISSING})"
_IDEALS = {"calibration_slope": "(ideal 1)", "calibration_intercept": "(ideal 0)"}
MOST_IN_BRIEF = 10
MOST_MODELS_BY_ITERATION = 6


# The scorecard: every model on the few metrics that suit the data.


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
        caption += f", with {level(comparison.alpha)} confidence intervals"
    if selection.is_tested(comparison):
        caption += (
            f". Only {comparison.evidence.metric.label} carries the verdict; "
            "the intervals of two models can overlap although their difference is significant"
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


# The comparison within each slice and on each data set.


def parts(comparison: Comparison, brief: bool = False) -> Iterator[Block]:
    """A table for each leading pair. `brief` keeps the top pair's, and its worst slices."""
    for key, noun, table in selection.part_tables(comparison):
        if noun == "group" and selection.has_iterations(comparison.evidence) and not brief:
            continue  # the table of iterations has every group
        if not brief:
            yield Heading(f"Each {noun}")
        if key == "tasks" and len(comparison.order) > 2:
            yield from _task_scores(comparison)
        most = MOST_IN_BRIEF if brief and key == "slices" else selection.MOST_PAIRS_LISTED
        for number, pair in enumerate(selection.spoken(comparison).head(1 if brief else None).itertuples(), start=1):
            own = selection.worst_first(comparison, table, (pair.a, pair.b))
            of_interest = number == 1 or (own["better"] == pair.b).any()
            folded = not brief and (len(own) > 2 * col.FOLD_ABOVE or not of_interest)
            caption, columns = _contents(comparison, own, noun, most)
            yield ReportTable(key if number == 1 else f"{key}-{number}", caption, columns, folded=folded)
            if key == "slices" and number == 1 and not brief and own["low_a"].notna().any():
                yield _slice_scores(comparison, own)


def _slice_scores(comparison: Comparison, table: pd.DataFrame) -> ReportTable:
    shown, scale = table.sort_values(["by", "slice"]).head(selection.MOST_PAIRS_LISTED), scale_of(comparison)
    columns = [col.words("Slice", shown["name"])]
    for side in "ab":
        own = shown[[f"mean_{side}", f"low_{side}", f"high_{side}"]]
        columns.append(col.estimates(shown[side].iloc[0], own, scale))
    caption = (
        f"Each model's own {comparison.evidence.metric.label}{scale.score_unit} by slice. "
        f"The {level(comparison.alpha)} confidence intervals are not adjusted for the number of slices."
    )
    caption += col.first_of(len(shown), len(table), "slice", "first")
    return ReportTable("slice-scores", caption, columns, folded=len(shown) > col.FOLD_ABOVE)


def _task_scores(comparison: Comparison) -> Iterator[ReportTable]:
    evidence, scale = comparison.evidence, scale_of(comparison)
    models, tasks = (
        comparison.order[: selection.MOST_SIDE_BY_SIDE],
        list(evidence.by_dataset.items())[: selection.MOST_PAIRS_LISTED],
    )
    names = col.words("Data set", [*(name for name, _ in tasks), "(mean)"])
    columns = [
        col.scaled(model, [*(task.means[model] for _, task in tasks), evidence.means[model]], scale) for model in models
    ]
    caption = f"Each model's {evidence.metric.label}{scale.score_unit} on each data set."
    caption += col.first_of(len(models), len(comparison.order), "model")
    caption += col.first_of(len(tasks), len(evidence.by_dataset), "data set", "first")
    yield from col.page_wide("datasets", caption, names, columns)


def _contents(comparison: Comparison, table: pd.DataFrame, noun: str, most: int) -> tuple[str, list[Column]]:
    shown, metric, scale = table.head(most), comparison.evidence.metric, scale_of(comparison)
    a, b = table.iloc[0][["a", "b"]]
    columns = [
        col.words(capital(noun), shown["name"]),
        col.counts("Rows", shown["rows"]),
        col.scaled(a, shown["mean_a"], scale),
        col.scaled(b, shown["mean_b"], scale),
        col.estimates(f"Gain{scale.gap_unit}", shown[["gain", "low", "high"]], scale, signed=True),
    ]
    caption = f"The {metric.label}{scale.score_unit} by {noun}, and how much better {a} is than {b}, worst first."
    if shown["p_adjusted"].notna().any():
        columns += [
            col.p_values("Adjusted p", shown["p_adjusted"], comparison.alpha),
            col.winners(shown["better"], shown["p_adjusted"]),
        ]
        caption += f" The {level(comparison.alpha)} confidence intervals hold for all {noun}s at once."
    if shown["p_adjusted"].isna().any():
        caption += f" A {noun} without an interval has too little data for a test."
    return caption + col.first_of(len(shown), len(table), noun, "worst"), columns


# The single iterations or seeds behind the means, and the time that fitting took.


def iterations(comparison: Comparison) -> Iterator[Block]:
    evidence = comparison.evidence
    if not selection.has_iterations(evidence):
        return
    values = evidence.results.labelled(evidence.metric, evidence.all_values)
    unit = iteration_noun(evidence)
    shown, scale = values.head(selection.MOST_DOTS), scale_of(comparison)
    remark = col.first_of(len(shown), len(values), unit, "first")
    yield Heading(f"Each {unit}")
    if "seed_share" in comparison.pairs and comparison.pairs["seed_share"].notna().any():
        yield _variance_shares(comparison)
    paired = selection.is_paired(evidence) and len(comparison.pairs) > 0
    if paired:
        a, b = selection.top_pair(comparison)
        caption = (
            f"The {evidence.metric.label} of {a} and {b}, {unit} by {unit} in the table's order. "
            f"A line has the colour of the model that did better.{remark}"
        )
        yield Figure("iterations", caption, "iterations", comparison, (a, b), wide=len(shown) > 40)
    models = comparison.order[: 4 if selection.has_long_names(comparison) else MOST_MODELS_BY_ITERATION]
    columns = [col.words(str(key).capitalize(), shown.index.get_level_values(key)) for key in shown.index.names]
    columns += [col.scaled(model, shown[model], scale) for model in models]
    caption = f"The {evidence.metric.label}{scale.score_unit} in each {unit}."
    if paired:
        columns.append(col.scaled("Difference", shown[a] - shown[b], scale, signed=True))
        caption += f" The difference is {a} − {b}."
    caption += remark + col.first_of(len(models), len(comparison.order), "model")
    yield ReportTable("iterations", caption, columns, folded=len(shown) > col.FOLD_ABOVE)


def fit_times(comparison: Comparison) -> Iterator[Block]:
    fitting, models = comparison.evidence.results.fitting, comparison.order
    if fitting is None:
        return
    yield Heading("Fit times")
    if len(models) > 1:
        caption = f"Each model's {comparison.evidence.metric.label} against the time that one fit takes."
        caption += col.first_of(selection.MOST_SIDE_BY_SIDE, len(models), "model")
        yield Figure("cost", caption, "fit_times", comparison)
    yield _fit_times_table(fitting, models)


def _variance_shares(comparison: Comparison) -> ReportTable:
    pairs, units = selection.featured(comparison), comparison.evidence.design.units
    columns = [
        col.decimals("Seeds (%)", 100 * pairs["seed_share"], 0),
        col.decimals(f"Test {units} (%)", 100 - 100 * pairs["seed_share"], 0),
    ]
    caption = (
        "Each source's share of the variance of a difference. "
        f"More seeds shrink only the first, and more test {units} the second."
    )
    return col.pair_table(comparison, "variance", caption, pairs, columns)


def _fit_times_table(fitting: Fitting, models: list[str]) -> ReportTable:
    shown = models[: 2 * selection.MOST_IN_A_FIGURE]
    seconds = [fitting.by_model[model].seconds for model in shown]
    columns = [
        col.words("Model", shown),
        col.numbers("Per fit (ms)", [each.mean() for each in seconds], lambda value: fixed(1000 * value, 1), 1000),
        col.decimals("Total (s)", [each.sum() for each in seconds], 2),
    ]
    if any(fitting.by_model[model].shortcut for model in shown):
        columns.append(col.words("Shortcut", [fitting.by_model[model].shortcut for model in shown]))
    caption = f"Time to fit, over {counted(len(seconds[0]), 'iteration')}."
    caption += col.first_of(len(shown), len(models), "model")
    return ReportTable("fit-times", caption, columns, folded=len(shown) > col.FOLD_ABOVE)


# The textbook paired t-test, step by step, beside the corrected one.


def textbook(comparison: Comparison) -> Iterator[Block]:
    evidence, pairs = comparison.evidence, selection.featured(comparison)
    if "p_paired_t" not in pairs:
        return
    iterations = len(evidence.series(comparison.order[0], None)[0])
    scale = scale_of(comparison)
    fine = replace(scale, decimals=scale.decimals + 2)
    chosen = comparison.method.textbook_column == "p_paired_t"
    reason = "It was asked for here, but" if chosen else "The verdict does not rest on it, because"
    yield Heading("The textbook paired t-test", folded=True)
    yield Paragraph(
        [
            f"The textbook test takes the J = {iterations:,} differences, with mean m and standard deviation s, and "
            f"compares t = m / (s / √J) with Student's t on {iterations - 1:,} degrees of freedom. {reason} "
            "it takes the iterations to be independent. They share training rows, so its false positive rate is "
            "too high, and more repeats make that worse."
        ],
        explains="textbook",
    )
    columns = [
        col.scaled("m", pairs["difference"], fine, signed=True),
        col.scaled("s", pairs["sd"], fine),
        col.decimals("t", pairs["t_paired"], 2),
        col.p_values("Textbook p", pairs["p_paired_t"], comparison.alpha),
        col.p_values("Corrected p", pairs["p_corrected_t"], comparison.alpha),
    ]
    caption = f"The textbook and the corrected t-test of A − B{fine.gap_unit}, before any adjustment."
    if comparison.method.textbook_column is None:
        columns.append(col.p_values("p used", pairs["p_value"], comparison.alpha))
        caption += f" {capital(comparison.method.title)} gives the p that is used."
    yield col.pair_table(comparison, "textbook", caption, pairs, columns)
